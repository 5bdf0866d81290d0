#include "operations/fft/tables.h"

#include <string.h>

#include "operations/fft/roots.h"

static int64_t coarse_rows(int64_t columns)
{
    return (columns + FFT_FINE_COLUMNS - 1) / FFT_FINE_COLUMNS;
}

static int64_t table_length(const fft_table *table)
{
    switch (table->kind) {
    case FFT_TABLE_STAGE: return (table->length - 1) * table->columns;
    case FFT_TABLE_COARSE: return coarse_rows(table->columns) * table->length;
    case FFT_TABLE_FINE: return table->length * FFT_FINE_COLUMNS;
    case FFT_TABLE_CHIRP: return table->length;
    case FFT_TABLE_FILTER: break;
    }
    return fft_product(&table->factors);
}

static bool is_same_table(const fft_table *a, const fft_table *b)
{
    return a->kind == b->kind && a->length == b->length && a->columns == b->columns &&
           a->factors.count == b->factors.count &&
           memcmp(a->factors.values, b->factors.values, (size_t)a->factors.count * sizeof(int)) == 0;
}

static int64_t reserve(fft_tables *tables, fft_table table)
{
    for (size_t i = 0; i < tables->list.count; i++)
        if (is_same_table(&tables->list.items[i], &table))
            return tables->list.items[i].offset;
    table.offset = tables->length;
    LIST_PUSH(tables->arena, tables->list, table);
    /* Each table starts on a line of the cache. */
    tables->length += coarse_rows(table_length(&table)) * FFT_FINE_COLUMNS;
    return table.offset;
}

void fft_reserve_stages(fft_tables *tables, const fft_factors *radices, fft_stage *stages)
{
    for (int i = 0, span = 1; i < radices->count; span *= radices->values[i++]) {
        int radix = radices->values[i];

        stages[i] = (fft_stage){radix, span, 0};
        if (span > 1)
            stages[i].roots = reserve(tables, (fft_table){FFT_TABLE_STAGE, radix, .columns = span});
    }
}

fft_pass_tables fft_reserve_for_pass(fft_tables *tables, const fft_pass *pass)
{
    fft_pass_tables offsets = {0};

    if (pass->twiddles_in || pass->twiddles_out) {
        offsets.coarse =
            reserve(tables, (fft_table){FFT_TABLE_COARSE, pass->line.count, .columns = pass->columns});
        offsets.fine =
            reserve(tables, (fft_table){FFT_TABLE_FINE, pass->line.count, .columns = pass->columns});
    }
    if (pass->chirps_in || pass->chirps_out)
        offsets.chirp = reserve(tables, (fft_table){FFT_TABLE_CHIRP, .length = pass->axis_length});
    if (pass->convolves)
        offsets.filter =
            reserve(tables, (fft_table){FFT_TABLE_FILTER, pass->axis_length, .factors = pass->factors});
    return offsets;
}

static void store(bool is_double, void *out, int64_t index, unit_root value)
{
    if (is_double) {
        ((double *)out)[2 * index] = (double)value.re;
        ((double *)out)[2 * index + 1] = (double)value.im;
    } else {
        ((float *)out)[2 * index] = (float)value.re;
        ((float *)out)[2 * index + 1] = (float)value.im;
    }
}

/* Each square is the last plus an odd number, so none is ever large enough to overflow. */
void fft_fill_chirp(arena *arena, int64_t length, bool is_double, void *out)
{
    unit_roots roots = unit_roots_create(arena, 2 * length);

    for (int64_t j = 0, square = 0; j < length; j++) {
        store(is_double, out, j, unit_root_at(&roots, square));
        square = (square + 2 * j + 1) % roots.order;
    }
}

static unit_root twiddle_at(const fft_table *table, const unit_roots *roots, int64_t index)
{
    if (table->kind == FFT_TABLE_STAGE)
        return unit_root_at(roots, (index / table->columns + 1) * (index % table->columns));
    if (table->kind == FFT_TABLE_COARSE)
        return unit_root_at(roots, index / table->length * FFT_FINE_COLUMNS * (index % table->length));

    unit_root root =
        unit_root_at(roots, index / FFT_FINE_COLUMNS * (index % FFT_FINE_COLUMNS) % roots->order);
    return (unit_root){root.re - 1, root.im};
}

void fft_fill_tables(const fft_tables *tables, void *block)
{
    arena *scratch = arena_create_part(tables->arena);

    for (size_t i = 0; i < tables->list.count; i++) {
        const fft_table *table = &tables->list.items[i];
        void *out = (char *)block + (size_t)table->offset * fft_complex_size(tables->is_double);

        if (table->kind == FFT_TABLE_CHIRP) {
            fft_fill_chirp(scratch, table->length, tables->is_double, out);
        } else if (table->kind != FFT_TABLE_FILTER) {
            unit_roots roots = unit_roots_create(scratch, table->length * table->columns);

            for (int64_t index = 0, end = table_length(table); index < end; index++)
                store(tables->is_double, out, index, twiddle_at(table, &roots, index));
        }
        arena_release(scratch);
    }
}
