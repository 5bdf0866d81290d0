/* Compares transforms with the plain DFT, and their inverses with the input. It needs no Criterion, so it
 * also runs on a machine that only has a GPU.
 *
 * Usage: fft_sweep fallback|cpu|gpu|native|tiles|TARGET [brief|small]
 *
 * `gpu` runs a GPU's kernels on the OpenCL CPU device, and `native` on the best device. `tiles` runs the
 * host's code for each set of instructions that the processor has, and at every short length too. */
#include <float.h>
#include <gpucl/fft.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fft/sweep/examples.h"
#include "fft/sweep/reference.h"
#include "operations/fft/filter.h"
#include "operations/fft/host/host.h"
#include "os/aligned_memory.h"
#include "runtime/testing.h"

enum { CRAMPED_ROW = 128, CRAMPED_COLUMN = 32, EVERY_LENGTH_TO = 130, MOST_SMALL_ELEMENTS = 5000 };

/* In units of the precision's epsilon. FFTW's error at these lengths is up to about 3. */
static const double allowed_error = 4;

typedef struct trial {
    arena *arena;
    const example *example;
    int axes[4];
    size_t axis_count;
    bool is_double;
    /* The input is a view of `memory`, of `memory_count` elements, that starts at `offset`. */
    char *memory;
    int64_t memory_count, offset, strides[4];
    reference input, spectrum;
    void *got_spectrum, *got_input;
    size_t size; /* of each of those two */
} trial;

static void require(gpucl_status status)
{
    if (status != GPUCL_OK) {
        fprintf(stderr, "%s\n", gpucl_last_error());
        exit(EXIT_FAILURE);
    }
}

static uint64_t next_bits(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 32;
}

/* Integers have any bits, so that a wrong sign or width shows. */
static long double store_random(element_type element, void *out)
{
    uint64_t bits = next_bits();
    double real = ldexp((double)(int64_t)bits, -63);

    switch (element) {
    case ELEMENT_F32: return *(float *)out = (float)real;
    case ELEMENT_F64: return *(double *)out = real;
    case ELEMENT_F16: return half_to_float(*(uint16_t *)out = half_from_double(real));
    case ELEMENT_BOOL: return *(uint8_t *)out = real > 0;
    case ELEMENT_I8: return *(int8_t *)out = (int8_t)bits;
    case ELEMENT_U8: return *(uint8_t *)out = (uint8_t)bits;
    case ELEMENT_I16: return *(int16_t *)out = (int16_t)bits;
    case ELEMENT_U16: return *(uint16_t *)out = (uint16_t)bits;
    case ELEMENT_I32: return *(int32_t *)out = (int32_t)bits;
    case ELEMENT_U32: return *(uint32_t *)out = (uint32_t)bits;
    case ELEMENT_I64: return *(int64_t *)out = (int64_t)bits;
    case ELEMENT_U64: break;
    }
    return *(uint64_t *)out = bits;
}

static void arrange(trial *trial)
{
    const example *example = trial->example;
    int rank = trial->input.rank;
    int64_t stride = example->arrangement == BACKWARDS ? 2 : 1;

    for (int i = 0; i < rank; i++) {
        int axis = example->arrangement == TRANSPOSED ? i : rank - 1 - i;

        trial->strides[axis] = example->arrangement == BACKWARDS ? -stride : stride;
        stride *= example->shape[axis];
    }
    if (example->arrangement == REPEATED)
        trial->strides[0] = 0;
    trial->memory_count = stride;
    trial->offset = example->arrangement == BACKWARDS ? stride - 1 : 0;
}

static void fill_input(trial *trial, int64_t count)
{
    gpucl_type type = trial->example->type;
    size_t size = gpucl_type_size(type);
    long double complex *stored = ARENA_ARRAY(trial->arena, long double complex, (size_t)trial->memory_count);

    trial->memory = arena_allocate(trial->arena, (size_t)trial->memory_count, size);
    for (size_t i = 0; i < (size_t)trial->memory_count; i++) {
        stored[i] = store_random(type_element(type), trial->memory + i * size);
        if (type_is_complex(type))
            stored[i] += I * store_random(type_element(type), trial->memory + i * size + size / 2);
    }
    trial->input.values = ARENA_ARRAY(trial->arena, long double complex, (size_t)count);
    for (int64_t index = 0; index < count; index++) {
        int64_t place = trial->offset, rest = index;

        for (int axis = trial->input.rank - 1; axis >= 0; rest /= trial->input.lengths[axis--])
            place += rest % trial->input.lengths[axis] * trial->strides[axis];
        trial->input.values[index] = stored[place];
    }
}

static trial begin_trial(arena *arena, const example *example)
{
    trial trial = {arena, example, .is_double = type_element(example->type) == ELEMENT_F64};
    int64_t count = 1;

    for (int axis = 0; axis < 4 && example->shape[axis]; axis++, trial.input.rank++)
        count *= trial.input.lengths[axis] = trial.input.counts[axis] = example->shape[axis];
    arrange(&trial);
    fill_input(&trial, count);
    trial.spectrum = trial.input;
    for (const char *digit = example->axes; *digit; digit++) {
        trial.axes[trial.axis_count++] = *digit - '0';
        trial.spectrum = reference_transform(arena, &trial.spectrum, *digit - '0');
    }
    trial.size = (size_t)count * fft_complex_size(trial.is_double);
    trial.got_spectrum = arena_allocate(arena, trial.size, 1);
    trial.got_input = arena_allocate(arena, trial.size, 1);
    return trial;
}

/* Clears the results too, so that the next run cannot pass on these. */
static bool is_right(const trial *trial, const char *where)
{
    const example *example = trial->example;
    double epsilon = trial->is_double ? DBL_EPSILON : FLT_EPSILON;
    double error = reference_error(&trial->spectrum, trial->got_spectrum, trial->is_double) / epsilon;
    double return_error = reference_error(&trial->input, trial->got_input, trial->is_double) / epsilon;

    memset(trial->got_spectrum, 0, trial->size);
    memset(trial->got_input, 0, trial->size);
    if (error <= allowed_error && return_error <= 1.5 * allowed_error)
        return true;
    printf("%s: %s", where, gpucl_type_name(example->type));
    for (int axis = 0; axis < trial->input.rank; axis++)
        printf(" %lld", (long long)example->shape[axis]);
    printf(" along \"%s\" is off by %.3g epsilons, and by %.3g on its return\n", example->axes, error,
           return_error);
    return false;
}

static void run_in_context(const trial *trial, gpucl_context *context)
{
    gpucl_value host = gpucl_host_array(trial->example->type, trial->memory, &trial->memory_count, 1, NULL);
    gpucl_array *memory, *view, *spectrum, *back;

    require(gpucl_array_upload(context, host, &memory));
    require(gpucl_array_view(memory, trial->offset, trial->example->shape, (size_t)trial->input.rank,
                             trial->strides, &view));
    require(gpucl_array_fft(view, trial->axes, trial->axis_count, &spectrum));
    require(gpucl_array_ifft(spectrum, trial->axes, trial->axis_count, &back));
    require(gpucl_array_read(spectrum, trial->got_spectrum, trial->size));
    require(gpucl_array_read(back, trial->got_input, trial->size));
    gpucl_array_release(memory);
    gpucl_array_release(view);
    gpucl_array_release(spectrum);
    gpucl_array_release(back);
}

/* A GPU's limits on a pass follow from those on its groups. */
static bool check_in_context(const trial *trial, gpucl_context *context, const char *role)
{
    device_figures *device = testing_device_figures(context), whole = *device;

    if (trial->example->is_cramped)
        device->max_group_size = CRAMPED_ROW / 16;
    run_in_context(trial, context);
    *device = whole;
    return is_right(trial, role);
}

static void run_in_tiles(const trial *trial, const tile_loops *loops, gpucl_value input, void *out,
                         bool is_inverse)
{
    size_t size = fft_complex_size(trial->is_double);
    fft_tables tables = {.arena = trial->arena, .is_double = trial->is_double};
    fft_limits limits = fft_host_limits(loops);
    array_layout layout;

    if (trial->example->is_cramped)
        limits = (fft_limits){CRAMPED_ROW, CRAMPED_COLUMN, 1};
    require(
        layout_from_caller((gpucl_type)input.type, input.shape, (size_t)input.rank, input.strides, &layout));
    fft_passes passes = fft_decompose(trial->arena, &layout, trial->axes, trial->axis_count, limits);
    host_passes prepared = fft_host_prepare(&passes, loops, &tables);

    /* Each is of just the size asked for, so that a sanitizer sees what strays. */
    void *block = malloc((size_t)tables.length * size + 1);
    host_memory memory = {{(void *)input.data, out, malloc((size_t)passes.lengths[FFT_SPARE] * size + 1),
                           malloc((size_t)passes.lengths[FFT_PADDED] * size + 1)},
                          block,
                          aligned_allocate(CACHE_LINE_BYTES, prepared.workspace_size)};
    fft_fill_tables(&tables, block);
    require(fft_fill_filters(&tables, block));
    fft_host_run(NULL, &prepared, &memory, is_inverse);
    free(block);
    free(memory.buffers[FFT_SPARE]);
    free(memory.buffers[FFT_PADDED]);
    aligned_free(memory.workspace);
}

static bool check_in_tiles(const trial *trial)
{
    const example *example = trial->example;
    const char *first = trial->memory + (size_t)trial->offset * gpucl_type_size(example->type);
    size_t rank = (size_t)trial->input.rank;
    gpucl_value input = gpucl_host_array(example->type, first, example->shape, rank, trial->strides);
    gpucl_value spectrum = gpucl_host_array(trial->is_double ? GPUCL_COMPLEX128 : GPUCL_COMPLEX64,
                                            trial->got_spectrum, example->shape, rank, NULL);
    bool passes = true;

    for (int bytes = 16; bytes <= 64; bytes *= 2) {
        const tile_loops *loops = fft_tile_loops(trial->is_double, bytes);

        run_in_tiles(trial, loops, input, trial->got_spectrum, false);
        run_in_tiles(trial, loops, spectrum, trial->got_input, true);
        passes &= is_right(trial, arena_format(trial->arena, "vectors of %d bytes", loops->vector_bytes));
    }
    return passes;
}

/* With no context, it checks the tiles. */
static bool check(const example *example, gpucl_context *context, const char *role)
{
    arena *arena = arena_create();

    if (!arena || setjmp(arena->escape))
        exit(EXIT_FAILURE);
    trial trial = begin_trial(arena, example);
    bool passes = context ? check_in_context(&trial, context, role) : check_in_tiles(&trial);
    arena_destroy(arena);
    return passes;
}

static gpucl_context *open_context(const char *role)
{
    gpucl_mode mode = GPUCL_MODE_CPU;
    gpucl_context *context;

    if (strcmp(role, "tiles") == 0)
        return NULL;
    const char *target = strcmp(role, "gpu") == 0 ? "nvidia" : role;
    if (!target_named(target))
        require(gpucl_mode_from_name(strcmp(role, "native") == 0 ? "auto" : role, &mode));
    require(gpucl_context_create(mode, &context));
    testing_imitate(context, target);
    return context;
}

/* The small examples are those that a simulator has time for. */
static bool is_in_subset(const example *example, const char *subset)
{
    int64_t count = 1;

    for (int axis = 0; axis < 4 && example->shape[axis]; axis++)
        count *= example->shape[axis];
    return strcmp(subset, "small") == 0 ? count <= MOST_SMALL_ELEMENTS : example->is_brief;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: fft_sweep fallback|cpu|gpu|native|tiles [brief|small]\n", stderr);
        return EXIT_FAILURE;
    }
    gpucl_context *context = open_context(argv[1]);
    int failures = 0;

    for (size_t i = 0; i < example_count; i++)
        if (argc == 2 || is_in_subset(&examples[i], argv[2]))
            failures += !check(&examples[i], context, argv[1]);
    for (int length = 1; !context && length <= EVERY_LENGTH_TO; length++) {
        failures += !check(&(example){GPUCL_COMPLEX64, {17, length}, .axes = "1"}, NULL, argv[1]);
        failures += !check(&(example){GPUCL_COMPLEX128, {length}, .axes = "0"}, NULL, argv[1]);
    }
    gpucl_context_destroy(context);
    printf("%d failed\n", failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
