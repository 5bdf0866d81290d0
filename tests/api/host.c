/* Living in someone else's process: its signals, locale, children and OpenCL objects. */
#include <locale.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/harness.h"
#include "api/shims.h"
#include "cl/loader.h"

static void check_fractions(gpucl_context *gpu)
{
    gpucl_kernel *kernel =
        line_kernel(gpu, 2, GPUCL_JS(function(a) { return 2.5 * this.thread.x + this.constants.c + a; }));
    gpucl_array *result;

    OK(gpucl_context_set_cache(gpu, NULL));
    OK(gpucl_kernel_set_constant(kernel, "c", gpucl_number(0.25)));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(gpucl_number(0.125)), GPUCL_OUTS(&result)));
    HOLDS(result, 0.375F, 2.875F);
}

static volatile sig_atomic_t signals_taken;

static void take_signal(int number)
{
    (void)number;
    signals_taken++;
}

static void check_handlers(void)
{
    struct sigaction before[32], after;

    signal(SIGUSR1, take_signal);
    signal(SIGTERM, take_signal);
    for (int i = 1; i < 32; i++)
        sigaction(i, NULL, &before[i]);
    run_on(ON_POCL, check_fractions);
    for (int i = 1; i < 32; i++)
        cr_assert(sigaction(i, NULL, &after) == 0 && after.sa_handler == before[i].sa_handler, "signal %d",
                  i);
    raise(SIGUSR1);
    raise(SIGTERM);
    cr_assert_eq(signals_taken, 2);
}

Test(host, signal_handlers_stay)
{
    check_handlers();
}

Test(host, signal_handlers_stay_when_pocl_installs_its_own_late)
{
    setenv("POCL_SIGFPE_HANDLER", "0", 1);
    check_handlers();
}

#ifdef LOCALES
TestEach(host, a_decimal_comma_changes_nothing)
{
    char printed[8];

    setenv("LOCPATH", LOCALES, 1);
    cr_assert(setlocale(LC_NUMERIC, "de_DE"));
    check_fractions(gpu);
    snprintf(printed, sizeof printed, "%.1f", 1.5);
    cr_assert_str_eq(printed, "1,5");
}
#endif

Test(host, a_forked_child_is_told_rather_than_left_to_hang)
{
    gpucl_context *gpu = open_target(ON_POCL, 0), *own;
    int status;

    if (fork() == 0) {
        bool is_told = gpucl_context_wait(gpu) == GPUCL_ERROR_LOST &&
                       gpucl_context_create(GPUCL_MODE_GPU, &own) == GPUCL_ERROR_NO_DEVICE &&
                       strstr(gpucl_last_error(), "fork");
        gpucl_context_destroy(gpu);
        _exit(!is_told);
    }
    cr_assert(wait(&status) > 0 && status == 0);
    check_fractions(gpu);
    gpucl_context_destroy(gpu);
}

static cl_context context_of(cl_command_queue queue)
{
    cl_context context;

    cr_assert_eq(cl.GetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL), CL_SUCCESS);
    return context;
}

Test(host, queues_and_buffers_are_shared_in_both_directions)
{
    shim_opencl();
    gpucl_context *owner = open_target(ON_POCL, 0), *stranger = open_target(ON_POCL, 0), *guest;
    cl_command_queue queue;
    gpucl_array *input, *result;
    float data[] = {1, 2, 3, 4};
    cl_int error;
    int64_t offset;

    OK(gpucl_context_queue(owner, &queue));
    OK(gpucl_context_from_queue(queue, &guest));
    gpucl_context_destroy(owner);
    cl_mem buffer = cl.CreateBuffer(context_of(queue), CL_MEM_COPY_HOST_PTR, sizeof data, data, &error);
    FAILS(gpucl_array_from_buffer(guest, buffer, GPUCL_FLOAT32, 2, GPUCL_SHAPE(3), NULL, &input),
          GPUCL_ERROR_ARGUMENT, "outside");
    FAILS(gpucl_array_from_buffer(stranger, buffer, GPUCL_FLOAT32, 1, GPUCL_SHAPE(3), NULL, &input),
          GPUCL_ERROR_ARGUMENT, "another cl_context");
    OK(gpucl_array_from_buffer(guest, buffer, GPUCL_FLOAT32, 1, GPUCL_SHAPE(3), NULL, &input));
    cl.ReleaseMemObject(buffer);

    gpucl_kernel *negate = line_kernel(guest, 3, GPUCL_JS(function(a) { return -a[this.thread.x]; }));
    OK(gpucl_kernel_run(negate, GPUCL_ARGS(GPUCL_ARRAY(input)), GPUCL_OUTS(&result)));
    OK(gpucl_array_buffer(result, &buffer, &offset));
    cl.RetainMemObject(buffer);
    gpucl_array_release(result);
    FLOATS(guest, 7, 7, 7);
    cr_assert_eq(cl.EnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 3 * sizeof *data, data, 0, NULL, NULL), 0);
    cr_assert(offset == 0 && data[0] == -2 && data[2] == -4);
    cl.ReleaseMemObject(buffer);
    gpucl_context_destroy(guest);
    gpucl_context_destroy(stranger);
    cr_assert_eq(opencl_calls.live, 0);
}

Test(host, a_queue_out_of_order_or_no_queue_is_refused)
{
    gpucl_context *gpu = open_target(ON_POCL, 0), *loop = open_target(ON_C_LOOP, 0), *guest;
    cl_command_queue queue;
    cl_device_id device;

    FAILS(gpucl_context_queue(loop, &queue), GPUCL_ERROR_UNSUPPORTED, "C loop");
    OK(gpucl_context_queue(gpu, &queue));
    cl.GetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    queue = cl.CreateCommandQueue(context_of(queue), device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    FAILS(gpucl_context_from_queue(queue, &guest), GPUCL_ERROR_ARGUMENT, "out of order");
    cl.ReleaseCommandQueue(queue);
    gpucl_context_destroy(loop);
    gpucl_context_destroy(gpu);
}
