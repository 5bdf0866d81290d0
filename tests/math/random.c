/* Math.random() against a plain Philox4x32-10, and that against the vectors published with Random123. */
#include <criterion/criterion.h>
#include <gpucl/gpucl.h>

typedef struct words {
    uint32_t at[4];
} words;

static words philox(words counter, uint64_t key)
{
    uint32_t key0 = (uint32_t)key, key1 = (uint32_t)(key >> 32);

    for (int round = 0; round < 10; round++, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
        uint64_t first = (uint64_t)counter.at[0] * 0xd2511f53, second = (uint64_t)counter.at[2] * 0xcd9e8d57;

        counter = (words){{(uint32_t)(second >> 32) ^ counter.at[1] ^ key0, (uint32_t)second,
                           (uint32_t)(first >> 32) ^ counter.at[3] ^ key1, (uint32_t)first}};
    }
    return counter;
}

Test(philox, gives_the_published_vectors)
{
    const struct {
        words counter;
        uint64_t key;
        words result;
    } vectors[] = {
        {{{0, 0, 0, 0}}, 0, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}},
        {{{~0U, ~0U, ~0U, ~0U}}, UINT64_MAX, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}},
        {{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}},
         0x299f31d0a4093822,
         {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}},
    };

    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        words result = philox(vectors[i].counter, vectors[i].key);

        cr_expect_arr_eq(result.at, vectors[i].result.at, sizeof result.at, "vector %zu", i);
    }
}

typedef struct stream {
    uint64_t seed;
    uint32_t run;
    int64_t row; /* of an output 2^20 cells wide */
} stream;

enum { WIDTH = 1 << 20, CELLS = 101, SLOTS = 3 };

static double expected_draw(stream source, int64_t x, uint32_t draw, gpucl_precision precision)
{
    uint64_t cell = (uint64_t)(source.row * WIDTH + x);
    words result =
        philox((words){{(uint32_t)cell, (uint32_t)(cell >> 32), draw / 2, source.run}}, source.seed);
    const uint32_t *pair = draw % 2 ? result.at + 2 : result.at;

    if (precision == GPUCL_PRECISION_SINGLE)
        return (pair[0] >> 8) * 0x1p-24;
    return (double)((uint64_t)pair[0] << 21 | pair[1] >> 11) * 0x1p-53;
}

static void expect_stream(gpucl_kernel *kernel, gpucl_precision precision, stream source)
{
    gpucl_box box = {{0, source.row, 0}, {CELLS, source.row + 1, 1}};
    gpucl_array *out;
    double got[CELLS][SLOTS];

    cr_assert_eq(gpucl_kernel_set_precision(kernel, precision), GPUCL_OK);
    cr_assert_eq(gpucl_kernel_set_seed(kernel, source.seed), GPUCL_OK);
    cr_assert_eq(
        gpucl_array_create(gpucl_kernel_context(kernel), GPUCL_FLOAT64, GPUCL_SHAPE(1, CELLS, SLOTS), &out),
        GPUCL_OK);
    cr_assert_eq(gpucl_kernel_enqueue_box(kernel, &box, source.run, GPUCL_NO_ARGS, &out, 1), GPUCL_OK, "%s",
                 gpucl_last_error());
    cr_assert_eq(gpucl_array_read(out, got, sizeof got), GPUCL_OK, "%s", gpucl_last_error());
    for (int x = 0; x < CELLS; x++) {
        const uint32_t draws[SLOTS] = {0, 1, 2 + (uint32_t)x % 5};

        for (int slot = 0; slot < SLOTS; slot++)
            cr_assert_eq(got[x][slot], expected_draw(source, x, draws[slot], precision), "cell %d, draw %u",
                         x, draws[slot]);
    }
    gpucl_array_release(out);
}

static void expect_streams(gpucl_mode mode)
{
    const stream streams[] = {
        {0, 0, 0}, {0x299f31d0a4093822, 0x03707344, 3}, {UINT64_MAX, UINT32_MAX, WIDTH - 1}};
    gpucl_context *context;
    gpucl_kernel *kernel;

    cr_assert_eq(gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context),
                 GPUCL_OK, "%s", gpucl_last_error());
    cr_assert_eq(gpucl_kernel_create(context, GPUCL_JS(function () {
        const first = Math.random(), second = Math.random();
        for (let i = 0; i < this.thread.x % 5; i++) Math.random();
        return [first, second, Math.random()];
    }), &kernel), GPUCL_OK);
    cr_assert_eq(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(WIDTH, WIDTH)), GPUCL_OK);
    for (size_t i = 0; i < sizeof streams / sizeof *streams; i++) {
        expect_stream(kernel, GPUCL_PRECISION_SINGLE, streams[i]);
        expect_stream(kernel, GPUCL_PRECISION_DOUBLE, streams[i]);
    }
    gpucl_context_destroy(context);
}

Test(random, is_philox_in_the_c_loop)
{
    expect_streams(GPUCL_MODE_FALLBACK);
}

Test(random, is_philox_on_opencl)
{
    expect_streams(GPUCL_MODE_CPU);
}
