/* Machines that a mock driver describes, and drivers that fail. */
#include <dlfcn.h>
#include <gpucl/operations.h>
#include <signal.h>

#include "api/harness.h"
#include "cl/loader.h"

static const char *vendors;

static void add_icd(const char *name, const char *library)
{
    char path[4096];

    if (!vendors) {
        vendors = scratch_folder();
        setenv("OCL_ICD_VENDORS", vendors, 1);
        unsetenv("OCL_ICD_FILENAMES");
        unsetenv("GPUCL_MODE");
        unsetenv("GPUCL_DEVICE");
    }
    snprintf(path, sizeof path, "%s/%s.icd", vendors, name);
    FILE *file = fopen(path, "w");
    cr_assert(file && fprintf(file, "%s\n", library) > 0 && fclose(file) == 0);
}

static void mock(const char *devices)
{
    add_icd("mock", MOCK_DRIVER);
    setenv("MOCK_DEVICES", devices, 1);
}

/* `expected` has the devices of the first turns. A single process must get the first of them. */
static void check_turns(const char *devices, const char *expected)
{
    mock(devices);
    for (int turn = GPUCL_ANY_DEVICE; turn < (int)strlen(expected) / 3; turn++) {
        gpucl_context *context;

        OK(gpucl_context_create_with(GPUCL_MODE_AUTO, turn, 0, turn < 0 ? 0 : GPUCL_DEVICE_IN_TURN,
                                     &context));
        const char *name = gpucl_device_name(gpucl_context_device(context));
        cr_assert_eq(strncmp(name, expected + (turn < 0 ? 0 : 3 * turn), 3), 0, "turn %d has %s", turn, name);
        gpucl_context_destroy(context);
    }
}

Test(choice, the_smallest_card_comes_before_any_integrated_gpu)
{
    check_turns("Ai9Ag1Ac8", "Ag1Ag1Ag1");
}

Test(choice, turns_keep_to_one_platform)
{
    check_turns("Ag8Ag2Bg7Bg3", "Ag8Ag2Ag8Ag2");
}

Test(choice, one_cpu_under_two_drivers_is_one_device_whatever_their_order)
{
    check_turns("Bc8Ac2", "Ac2Ac2");
}

Test(choice, devices_that_cannot_work_are_passed_over_but_keep_their_indices)
{
    gpucl_context *context;

    check_turns("Au9An8Ag2", "Ag2Ag2");
    cr_assert_str_eq(gpucl_device_name(gpucl_device_at(2)), "Ag2");
    FAILS(gpucl_context_create_with(GPUCL_MODE_GPU, 0, 0, 0, &context), GPUCL_ERROR_NO_DEVICE,
          "device 0, Au9, is not available");
}

Test(choice, a_core_limit_needs_no_sub_devices)
{
    gpucl_context *context;

    mock("Ac8");
    OK(gpucl_context_create_with(GPUCL_MODE_CPU, GPUCL_ANY_DEVICE, 2, GPUCL_REQUIRE_OPENCL, &context));
    cr_assert_eq(gpucl_device_compute_units(gpucl_context_device(context)), 2);
    gpucl_context_destroy(context);
}

static void check_cause(const char *words)
{
    gpucl_context *context;

    FAILS(gpucl_context_create(GPUCL_MODE_GPU, &context), GPUCL_ERROR_NO_DEVICE, words);
    cr_assert_null(strstr(gpucl_last_error(), "installed"), "%s", gpucl_last_error());
}

Test(causes, of_devices_that_cannot_work)
{
    mock("Au1An1");
    check_cause("Au1 is not available");
    check_cause("An1 has no compiler");
}

Test(causes, of_drivers_that_fail)
{
    mock("");
    add_icd("absent", "libabsent.so");
    add_icd("other", "libm.so.6");
    add_icd("empty", "");
    check_cause("mock.icd names, loads but offers no platform");
    check_cause("absent.icd names, does not load: libabsent.so: cannot open");
    check_cause("other.icd names, is not an OpenCL driver");
    check_cause("empty.icd names no library");
}

Test(causes, of_a_missing_gpu_beside_a_cpu)
{
    mock("Ac1");
    setenv("OCL_ICD_FILENAMES", "libfirst.so:libsecond.so", 1);
    check_cause("OpenCL has only Ac1; libfirst.so, which OCL_ICD_FILENAMES names, does not load");
    check_cause("; libsecond.so, which");
}

static void handle(int number)
{
    (void)number;
}

static void check_handler(int number, void (*expected)(int))
{
    struct sigaction now;

    cr_assert(sigaction(number, NULL, &now) == 0 && now.sa_handler == expected, "signal %d", number);
}

static void check_only_handled(int handled)
{
    const int taken[] = {SIGUSR1, SIGTERM, SIGRTMIN + 1};

    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++)
        check_handler(taken[i], taken[i] == handled ? handle : SIG_DFL);
}

static void handle_only(int number)
{
    signal(SIGUSR1, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(number, handle);
}

Test(signals, survive_an_unknown_driver_finding_and_opening_devices)
{
    gpucl_context *context;

    mock("Ag1");
    handle_only(SIGUSR1);
    cr_assert_eq(gpucl_device_count(), 1);
    check_only_handled(SIGUSR1);
    handle_only(SIGTERM);
    OK(gpucl_context_create(GPUCL_MODE_GPU, &context));
    check_only_handled(SIGTERM);
    gpucl_context_destroy(context);
}

static struct opencl_functions driver;

static void take_signals(void)
{
    void *address = dlsym(dlopen(MOCK_DRIVER, RTLD_NOW), "mock_take_signals");
    void (*take)(void);

    cr_assert(address);
    memcpy(&take, &address, sizeof address);
    take();
}

/* The host's handler for SIGUSR2 arrives meanwhile, as it could from another thread. */
static cl_int build_and_take(cl_program program, cl_uint count, const cl_device_id *devices,
                             const char *options, void (*notify)(cl_program, void *), void *data)
{
    take_signals();
    signal(SIGUSR2, handle);
    return driver.BuildProgram(program, count, devices, options, notify, data);
}

static cl_int launch_and_take(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint count, const cl_event *list,
                              cl_event *event)
{
    take_signals();
    return driver.EnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, count, list, event);
}

static void check_builds_and_launches(gpucl_context *gpu)
{
    gpucl_array *result, *sorted;

    driver = cl;
    cl.BuildProgram = build_and_take;
    cl.EnqueueNDRangeKernel = launch_and_take;
    handle_only(SIGUSR1);
    OK(gpucl_kernel_run(line_kernel(gpu, 3, GPUCL_JS(function() { return this.thread.x; })), GPUCL_NO_ARGS,
                                    GPUCL_OUTS(&result)));
    check_only_handled(SIGUSR1);
    check_handler(SIGUSR2, handle);
    OK(gpucl_array_sort(FLOATS(gpu, 3, 1, 2), 0, &sorted));
    HOLDS(sorted, 1, 2, 3);
    check_only_handled(SIGUSR1);
}

Test(signals, survive_builds_and_first_launches)
{
    run_on(ON_POCL, check_builds_and_launches);
}

Test(signals, survive_builds_and_first_launches_on_a_gpu)
{
    run_on(ON_POCL_AS_GPU, check_builds_and_launches);
}

Test(signals, survive_two_threads_whose_builds_overlap)
{
    signal_handlers first, second;

    handle_only(SIGUSR1);
    save_signal_handlers(&first);
    take_signals();
    save_signal_handlers(&second);
    restore_signal_handlers(&first);
    take_signals();
    restore_signal_handlers(&second);
    check_only_handled(SIGUSR1);
}
