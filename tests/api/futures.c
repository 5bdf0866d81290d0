/* Asynchronous runs and reads, and threads that share a context. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

#include "api/harness.h"

static gpucl_kernel *lookup_kernel(gpucl_context *gpu)
{
    gpucl_kernel *kernel =
        line_kernel(gpu, 1, GPUCL_JS(function(at) { return this.constants.table[at[0]]; }));

    OK(gpucl_kernel_set_constant(kernel, "table", GPUCL_ARRAY(FLOATS(gpu, 1, 2, 3, 4, 5, 6, 7, 8))));
    return kernel;
}

static gpucl_future *start(gpucl_kernel *kernel, gpucl_array *at, gpucl_array **result)
{
    gpucl_future *future;

    OK(gpucl_kernel_run_async(kernel, GPUCL_ARGS(GPUCL_ARRAY(at)), GPUCL_OUTS(result), &future));
    return future;
}

TestEach(futures, each_owns_its_error)
{
    gpucl_kernel *kernel = lookup_kernel(gpu);
    gpucl_array *spoilt, *fine, *chained;
    gpucl_future *failing = start(kernel, FLOATS(gpu, 9), &spoilt),
                 *also_failing = start(kernel, FLOATS(gpu, -1), NULL);
    gpucl_future *dependent = start(kernel, spoilt, NULL), *passing = start(kernel, FLOATS(gpu, 2), &fine);
    gpucl_future *last = start(kernel, fine, &chained);

    while (!gpucl_future_poll(last))
        sched_yield();
    OK(gpucl_future_wait(passing));
    cr_assert_str_empty(gpucl_future_error(last));
    HOLDS(chained, 4);
    FAILS(gpucl_future_wait(dependent), GPUCL_ERROR_RUN, "subscript 9");
    FAILS(gpucl_future_wait(also_failing), GPUCL_ERROR_RUN, "subscript -1");
    FAILS(gpucl_future_wait(failing), GPUCL_ERROR_RUN, "subscript 9");
    FAILS(gpucl_future_wait(failing), GPUCL_ERROR_RUN, "subscript 9");
    cr_assert(strstr(gpucl_future_error(also_failing), "subscript -1"));
    OK(gpucl_context_wait(gpu));
}

TestEach(futures, hundreds_can_be_under_way)
{
    enum { COUNT = 300 };
    gpucl_kernel *kernel = lookup_kernel(gpu);
    gpucl_array *good = FLOATS(gpu, 0), *bad = FLOATS(gpu, 8);
    gpucl_future *futures[COUNT];

    for (int i = 0; i < COUNT; i++)
        futures[i] = start(kernel, i % 7 ? good : bad, NULL);
    for (int i = COUNT; i-- > 0;)
        cr_assert_eq(gpucl_future_wait(futures[i]), i % 7 ? GPUCL_OK : GPUCL_ERROR_RUN);
}

TestEach(futures, a_read_sees_the_array_as_it_was)
{
    gpucl_kernel *zero = line_kernel(gpu, 4, GPUCL_JS(function() { return 0; }));
    gpucl_array *array = FLOATS(gpu, 1, 2, 3, 4), *odd, *spoilt;
    gpucl_future *whole, *strided, *failing;
    float all[4], some[2], none;

    OK(gpucl_array_view(array, 3, GPUCL_SHAPE(2), (int64_t[]){-2}, &odd));
    OK(gpucl_array_read_async(array, all, sizeof all, &whole));
    OK(gpucl_array_read_async(odd, some, sizeof some, &strided));
    OK(gpucl_kernel_enqueue(zero, GPUCL_NO_ARGS, GPUCL_INTO(array)));
    OK(gpucl_future_wait(strided));
    OK(gpucl_future_wait(whole));
    cr_assert(all[0] == 1 && all[3] == 4 && some[0] == 4 && some[1] == 2);

    gpucl_future_release(start(lookup_kernel(gpu), FLOATS(gpu, 8), &spoilt));
    OK(gpucl_array_read_async(spoilt, &none, sizeof none, &failing));
    FAILS(gpucl_future_wait(failing), GPUCL_ERROR_RUN, "subscript 8");
}

typedef struct report {
    sem_t called;
    gpucl_array *result;
    pthread_t thread;
    gpucl_status status;
    float value;
} report;

static void read_result(gpucl_future *future, gpucl_status status, void *user_data)
{
    report *report = user_data;

    (void)future;
    report->thread = pthread_self();
    report->status = status;
    gpucl_array_read(report->result, &report->value, sizeof report->value);
    sem_post(&report->called);
}

static void check_callbacks(target target)
{
    gpucl_context *gpu = open_target(target, 0);
    gpucl_kernel *kernel = lookup_kernel(gpu);
    report passed = {0}, failed = {0};

    sem_init(&passed.called, 0, 0);
    sem_init(&failed.called, 0, 0);
    gpucl_future *future = start(kernel, FLOATS(gpu, 5), &passed.result);
    OK(gpucl_future_wait(future));
    OK(gpucl_future_then(future, read_result, &passed));
    FAILS(gpucl_future_then(future, read_result, &passed), GPUCL_ERROR_ARGUMENT, "already");
    sem_wait(&passed.called);
    cr_assert(passed.status == GPUCL_OK && passed.value == 6 &&
              !pthread_equal(passed.thread, pthread_self()));

    future = start(kernel, FLOATS(gpu, 50), &failed.result);
    OK(gpucl_future_then(future, read_result, &failed));
    gpucl_future_release(future);
    gpucl_context_destroy(gpu);
    cr_assert(sem_trywait(&failed.called) == 0 && failed.status == GPUCL_ERROR_RUN);
    cr_assert_neq(sem_trywait(&passed.called), 0);
}

Test(futures, a_callback_may_block_on_pocl_with_one_worker)
{
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    check_callbacks(ON_POCL);
}

Test(futures, a_callback_may_block_on_c_loop)
{
    check_callbacks(ON_C_LOOP);
}

typedef struct worker {
    gpucl_kernel *shared;
    pthread_t thread;
    int number;
} worker;

static void *work(void *argument)
{
    const worker *worker = argument;
    gpucl_context *gpu = gpucl_kernel_context(worker->shared);
    gpucl_kernel *own = line_kernel(gpu, 1, GPUCL_JS(function(a, b) { return a[0] + b[0]; }));
    gpucl_array *total = FLOATS(gpu, 0), *good = FLOATS(gpu, (float)worker->number), *result;
    float bad = (float)worker->number + 100;
    char words[32];

    snprintf(words, sizeof words, "subscript %d ", worker->number + 100);
    for (int i = 0; i < 50; i++) {
        gpucl_future *future = start(worker->shared, good, &result);

        OK(gpucl_kernel_enqueue(own, GPUCL_ARGS(GPUCL_ARRAY(total), GPUCL_ARRAY(result)), GPUCL_INTO(total)));
        gpucl_array_release(result);
        FAILS(gpucl_kernel_run(worker->shared, GPUCL_ARGS(GPUCL_F32(&bad, 1)), GPUCL_OUTS(&result)),
              GPUCL_ERROR_RUN, words);
        OK(gpucl_future_wait(future));
        gpucl_future_release(future);
        HOLDS(total, (float)((i + 1) * (worker->number + 1)));
    }
    gpucl_kernel_release(own);
    return NULL;
}

TestEach(futures, eight_threads_share_a_context_and_a_kernel)
{
    gpucl_kernel *shared = lookup_kernel(gpu);
    worker workers[8];

    for (int i = 0; i < 8; i++) {
        workers[i] = (worker){.shared = shared, .number = i};
        cr_assert_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < 8; i++)
        pthread_join(workers[i].thread, NULL);
    cr_assert_eq(count_of(shared, GPUCL_RUNS), 800);
}
