#include "operations/fft/filter.h"

#include <limits.h>
#include <stdlib.h>

#include "base/error.h"
#include "operations/fft/host/host.h"
#include "os/aligned_memory.h"

/* These can be too large for an arena. */
typedef struct filter_memory {
    double *line;
    void *tables, *workspace;
} filter_memory;

/* The chirp's conjugate, at offsets on both sides of 0. The rest of the line is 0 already. */
static void fill_line(arena *arena, int64_t length, int64_t padded, double *line)
{
    fft_fill_chirp(arena, length, true, line);
    for (int64_t j = 1; j < length; j++) {
        line[2 * j + 1] = -line[2 * j + 1];
        line[2 * (padded - j)] = line[2 * j];
        line[2 * (padded - j) + 1] = line[2 * j + 1];
    }
}

static gpucl_status transform_chirp(arena *arena, const fft_table *filter, filter_memory *memory)
{
    if (setjmp(arena->escape))
        return FAIL_NO_MEMORY();

    int64_t padded = fft_product(&filter->factors);
    fft_passes passes = fft_decompose_filter(arena, &filter->factors);
    fft_tables tables = {.arena = arena, .is_double = true};
    host_passes prepared = fft_host_prepare(&passes, fft_tile_loops(true, INT_MAX), &tables);

    memory->line = calloc((size_t)padded, fft_complex_size(true));
    memory->tables = malloc((size_t)(tables.length + 1) * fft_complex_size(true));
    memory->workspace = aligned_allocate(CACHE_LINE_BYTES, prepared.workspace_size);
    if (!memory->line || !memory->tables || !memory->workspace)
        return FAIL_NO_MEMORY();
    fft_fill_tables(&tables, memory->tables);
    fill_line(arena, filter->length, padded, memory->line);

    host_memory line = {
        .buffers[FFT_OUTPUT] = memory->line, .tables = memory->tables, .workspace = memory->workspace};
    fft_host_run(NULL, &prepared, &line, false);
    return GPUCL_OK;
}

static gpucl_status fill_filter(const fft_table *filter, bool is_double, void *out)
{
    int64_t padded = fft_product(&filter->factors);
    filter_memory memory = {0};
    arena *arena = arena_create();
    gpucl_status status = arena ? transform_chirp(arena, filter, &memory) : FAIL_NO_MEMORY();

    for (int64_t i = 0; status == GPUCL_OK && i < 2 * padded; i++) {
        if (is_double)
            ((double *)out)[i] = memory.line[i] / (double)padded;
        else
            ((float *)out)[i] = (float)(memory.line[i] / (double)padded);
    }
    free(memory.line);
    free(memory.tables);
    aligned_free(memory.workspace);
    arena_destroy(arena);
    return status;
}

gpucl_status fft_fill_filters(const fft_tables *tables, void *block)
{
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; status == GPUCL_OK && i < tables->list.count; i++) {
        const fft_table *table = &tables->list.items[i];

        if (table->kind == FFT_TABLE_FILTER)
            status = fill_filter(table, tables->is_double,
                                 (char *)block + (size_t)table->offset * fft_complex_size(tables->is_double));
    }
    return status;
}
