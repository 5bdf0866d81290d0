/* The cost of one enqueue, of a new process's first result, and of a large copy. */
#include "overheads.h"

enum { ROUNDS = 15, LAUNCHES = 5000, COPY_ROUNDS = 3 };

typedef struct small_problem {
    gpucl_context *context;
    gpucl_kernel *axpy;
    gpucl_array *x, *y;
} small_problem;

static small_problem open_small(void)
{
    small_problem small = {.context = open_gpucl()};
    float ones[SMALL_COUNT];

    for (size_t i = 0; i < SMALL_COUNT; i++)
        ones[i] = 1;
    check(gpucl_kernel_create(small.context,
                              GPUCL_JS(function(a, x, y) { return a * x[this.thread.x] + y[this.thread.x]; }),
                                                &small.axpy));
    check(gpucl_kernel_set_output(small.axpy, GPUCL_EXTENT(SMALL_COUNT)));
    check(gpucl_array_upload(small.context, GPUCL_F32(ones, SMALL_COUNT), &small.x));
    check(gpucl_array_upload(small.context, GPUCL_F32(ones, SMALL_COUNT), &small.y));
    return small;
}

static void step(const small_problem *small)
{
    check(gpucl_kernel_enqueue(small->axpy,
                               GPUCL_ARGS(gpucl_number(2), GPUCL_ARRAY(small->x), GPUCL_ARRAY(small->y)),
                               GPUCL_INTO(small->y)));
}

static float result(const small_problem *small)
{
    float y[SMALL_COUNT];

    check(gpucl_array_read(small->y, y, sizeof y));
    return y[SMALL_COUNT - 1];
}

/* Of the OpenCL kernel that gpucl makes of it. */
static cl_uint count_arguments(const small_problem *small)
{
    gpucl_plan *plan;
    cl_uint count = 1;

    check(gpucl_kernel_plan(
        small->axpy, NULL, GPUCL_ARGS(gpucl_number(2), GPUCL_ARRAY(small->x), GPUCL_ARRAY(small->y)), &plan));
    const char *kernel = strstr(gpucl_plan_source(plan), "__kernel");
    const char *next = kernel ? strstr(kernel, " void ") : NULL;
    REQUIRE(next, "the plan has no OpenCL kernel");
    for (; *next != ')'; next++)
        count += *next == ',';
    gpucl_plan_release(plan);
    return count;
}

/* Microseconds for each of `launches`, with a wait after every `batch`. */
static void compare_launches(const char *title, const char *device, bool is_padded, int launches, int batch)
{
    small_problem small = open_small();
    cl_uint argument_count = is_padded ? count_arguments(&small) : BARE_ARGUMENTS;
    bare_program bare = bare_open(device, NULL, argument_count);
    double ours[ROUNDS], theirs[ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (int i = 1; i <= launches; i++) {
            step(&small);
            if (i % batch == 0)
                check(gpucl_context_wait(small.context));
        }
        ours[round] = (now() - start) * 1e6 / launches;

        start = now();
        for (int i = 1; i <= launches; i++) {
            bare_launch(&bare);
            if (i % batch == 0)
                check_cl(clFinish(bare.queue));
        }
        theirs[round] = (now() - start) * 1e6 / launches;
    }
    REQUIRE(result(&small) == bare_result(&bare), "gpucl and the baseline disagree");
    printf("%s: gpucl %.2f us, bare with %u arguments %.2f us, ratio %.2f\n", title, median(ours, ROUNDS),
           argument_count, median(theirs, ROUNDS), median(ours, ROUNDS) / median(theirs, ROUNDS));
    bare_close(&bare);
    gpucl_context_destroy(small.context);
}

/* A driver takes time over each argument, so the second baseline has as many as gpucl's own kernel. */
void measure_enqueue(const char *device)
{
    compare_launches("enqueue", device, false, LAUNCHES, LAUNCHES);
    compare_launches("enqueue", device, true, LAUNCHES, LAUNCHES);
    compare_launches("enqueue and wait", device, false, LAUNCHES / 10, 1);
}

void first_result_child(void)
{
    small_problem small = open_small();

    step(&small);
    say_result(result(&small), 0);
    gpucl_context_destroy(small.context);
}

void measure_startup(const char *device)
{
    enum { STARTS = 5 };
    const char *binary = bare_saved_binary(device);
    double ours[STARTS], theirs[STARTS];

    run_child("first-result", "", ""); /* fills the cache */
    for (int i = 0; i < STARTS; i++) {
        child_cost with = run_child("first-result", "", ""), without = run_child("bare", device, binary);

        REQUIRE(with.said == without.said, "gpucl and the baseline disagree");
        ours[i] = with.seconds * 1e3;
        theirs[i] = without.seconds * 1e3;
    }
    printf("first result: gpucl %.1f ms, bare %.1f ms, ratio %.2f\n", median(ours, STARTS),
           median(theirs, STARTS), median(ours, STARTS) / median(theirs, STARTS));
}

static void compare_copies(bool is_upload, gpucl_array *array, const bare_program *bare, cl_mem buffer,
                           void *host)
{
    size_t size = gpucl_array_size(array);
    double ours[COPY_ROUNDS], theirs[COPY_ROUNDS];

    for (int round = 0; round < COPY_ROUNDS; round++) {
        double start = now();
        check_cl(is_upload ? clEnqueueWriteBuffer(bare->queue, buffer, CL_TRUE, 0, size, host, 0, NULL, NULL)
                           : clEnqueueReadBuffer(bare->queue, buffer, CL_TRUE, 0, size, host, 0, NULL, NULL));
        check_cl(clFinish(bare->queue));
        theirs[round] = (double)size * 1e-9 / (now() - start);

        if (!is_upload)
            memset(host, 0, size);
        start = now();
        check(is_upload ? gpucl_array_write(array, host, size) : gpucl_array_read(array, host, size));
        ours[round] = (double)size * 1e-9 / (now() - start);
    }
    printf("%s 1 GiB: gpucl %.1f GB/s, bare %.1f GB/s, speed-up %.2f\n", is_upload ? "upload" : "download",
           median(ours, COPY_ROUNDS), median(theirs, COPY_ROUNDS),
           median(ours, COPY_ROUNDS) / median(theirs, COPY_ROUNDS));
}

void measure_transfer(const char *device)
{
    const uint32_t count = 1 << 28;
    gpucl_context *context = open_gpucl();
    bare_program bare = bare_open(device, NULL, BARE_ARGUMENTS);
    uint32_t *host = malloc(count * sizeof *host), right = 0;
    cl_mem buffer = clCreateBuffer(bare.context, CL_MEM_READ_WRITE, count * sizeof *host, NULL, NULL);
    gpucl_array *array;

    REQUIRE(host && buffer, "no memory for 1 GiB");
    for (uint32_t i = 0; i < count; i++)
        host[i] = i;
    check(gpucl_array_create(context, GPUCL_UINT32, GPUCL_SHAPE(count), &array));
    compare_copies(true, array, &bare, buffer, host);
    compare_copies(false, array, &bare, buffer, host);
    for (uint32_t i = 0; i < count; i++)
        right += host[i] == i;
    REQUIRE(right == count, "the data came back changed");
    free(host);
    clReleaseMemObject(buffer);
    bare_close(&bare);
    gpucl_context_destroy(context);
}
