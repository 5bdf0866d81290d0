/* Usage, from the repository's root: overheads [enqueue|startup|transfer|translation|memory]... */
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "overheads.h"

void give_up(const char *why)
{
    fprintf(stderr, "overheads: %s\n", why);
    exit(EXIT_FAILURE);
}

void check(gpucl_status status)
{
    REQUIRE(status == GPUCL_OK, gpucl_last_error());
}

void check_cl(cl_int error)
{
    REQUIRE(error == CL_SUCCESS, "an OpenCL call of the baseline failed");
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");

    REQUIRE(file && fseek(file, 0, SEEK_END) == 0, "cannot open a file; run this from the repository's root");
    *size = (size_t)ftell(file);
    char *contents = calloc(*size + 1, 1);
    REQUIRE(contents && fseek(file, 0, SEEK_SET) == 0 && fread(contents, 1, *size, file) == *size, path);
    fclose(file);
    return contents;
}

double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

gpucl_context *open_gpucl(void)
{
    gpucl_context *context;

    check(gpucl_context_create_with(GPUCL_MODE_AUTO, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context));
    return context;
}

/* The kernel's own count for a child starts from its parent's size, so the child reads its peak itself. */
static double own_peak_bytes(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    double kibibytes = (double)usage.ru_maxrss;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            kibibytes = strtod(line + strlen("VmHWM:"), NULL);
    if (status)
        fclose(status);
    return kibibytes * 1024;
}

void say_result(double number, double gpu_bytes)
{
    child_cost cost = {.peak_bytes = own_peak_bytes() + gpu_bytes, .said = number};

    REQUIRE(write(STDOUT_FILENO, &cost, sizeof cost) == sizeof cost, "cannot report to the parent");
}

child_cost run_child(const char *role, const char *first, const char *second)
{
    const char *words[] = {"overheads", "child", role, first, second, NULL};
    posix_spawn_file_actions_t actions;
    child_cost cost = {0};
    int ends[2], status = 0;
    pid_t child = 0;

    REQUIRE(pipe(ends) == 0, "cannot make a pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    double start = now();
    REQUIRE(posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char **)words, environ) == 0,
            "cannot spawn");
    close(ends[1]);
    REQUIRE(read(ends[0], &cost, sizeof cost) == sizeof cost, "a child gave no result");
    cost.seconds = now() - start;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0, "a child failed");
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    return cost;
}

static void be_child(const char *role, const char *first, const char *second)
{
    if (strcmp(role, "bare") == 0) {
        bare_program bare = bare_open(first, second, BARE_ARGUMENTS);

        bare_launch(&bare);
        say_result(bare_result(&bare), 0);
        bare_close(&bare);
    } else if (strcmp(role, "first-result") == 0) {
        first_result_child();
    } else {
        workload_child(first, strtod(second, NULL));
    }
}

static const struct {
    const char *name;
    void (*measure)(const char *device);
} parts[] = {{"startup", measure_startup},
             {"memory", measure_memory},
             {"translation", measure_translation},
             {"enqueue", measure_enqueue},
             {"transfer", measure_transfer}};

enum { PART_COUNT = sizeof parts / sizeof *parts };

int main(int count, char **words)
{
    bool is_asked[PART_COUNT] = {0};

    if (count == 5 && strcmp(words[1], "child") == 0) {
        be_child(words[2], words[3], words[4]);
        return EXIT_SUCCESS;
    }
    for (int i = 1; i < count; i++) {
        size_t part = 0;

        while (part < PART_COUNT && strcmp(words[i], parts[part].name) != 0)
            part++;
        if (part == PART_COUNT) {
            fputs("usage: overheads [startup|memory|translation|enqueue|transfer]...\n", stderr);
            return 2;
        }
        is_asked[part] = true;
    }

    gpucl_context *context = open_gpucl();
    char device[256];
    snprintf(device, sizeof device, "%s", gpucl_device_name(gpucl_context_device(context)));
    gpucl_context_destroy(context);
    printf("device: %s\n", device);
    for (size_t part = 0; part < PART_COUNT; part++) {
        if (count == 1 || is_asked[part])
            parts[part].measure(device);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
