/* Runs a job once, with progress, or many times against the clock. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "problem.h"
#include "steps.h"

/* The first run makes the outputs, and the second is the first to be given them. */
enum { WARM_UP_RUNS = 2 };

typedef struct progress_line {
    double start, last_shown;
} progress_line;

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void show_progress(double done, void *user_data)
{
    progress_line *line = user_data;
    double now = seconds_now();

    if (done <= 0 || done >= 1 || now - line->last_shown < 0.25)
        return;
    line->last_shown = now;
    fprintf(stderr, "\r%3.0f%% done, about %.0f s left\033[K", 100 * done,
            (now - line->start) * (1 - done) / done);
}

static bool run_with_progress(job *job, const runner *runner)
{
    double start = seconds_now();
    progress_line line = {start, start};

    if (!succeeded(gpucl_kernel_set_progress(job->kernel, show_progress, &line)))
        return false;
    gpucl_status status = runner->run(job);
    if (line.last_shown > start)
        fputs("\r\033[K", stderr);
    gpucl_kernel_set_progress(job->kernel, NULL, NULL);
    return succeeded(status);
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static void report_times(const job *job, double *seconds, size_t count)
{
    double build = gpucl_kernel_statistic(job->kernel, GPUCL_TRANSLATE_SECONDS) +
                   gpucl_kernel_statistic(job->kernel, GPUCL_BUILD_SECONDS);

    qsort(seconds, count, sizeof *seconds, compare_times);
    double median = (seconds[(count - 1) / 2] + seconds[count / 2]) / 2;
    fprintf(stderr, "median_ms=%.6g min_ms=%.6g build_ms=%.1f device=%s\n", 1e3 * median, 1e3 * seconds[0],
            1e3 * build, gpucl_device_name(gpucl_context_device(job->context)));
}

static bool run_timed(job *job, const command_options *options, const runner *runner)
{
    size_t count = WARM_UP_RUNS + (size_t)options->timed_runs;
    double *seconds = allocate(count, sizeof *seconds);
    bool ok = seconds != NULL;

    for (size_t i = 0; ok && i < count; i++) {
        /* Each run draws the first run's random numbers, so that timing does not change the outputs. */
        ok = succeeded(gpucl_kernel_set_seed(job->kernel, options->seed));
        double start = seconds_now();
        ok = ok && succeeded(runner->run(job));
        seconds[i] = seconds_now() - start;
    }
    if (ok && runner->reports)
        report_times(job, seconds + WARM_UP_RUNS, count - WARM_UP_RUNS);
    free(seconds);
    return ok;
}

bool run_job(job *job, const command_options *options, const runner *runner)
{
    if (options->timed_runs > 0)
        return run_timed(job, options, runner);
    if (!succeeded(gpucl_kernel_set_seed(job->kernel, options->seed)))
        return false;
    return runner->reports && isatty(STDERR_FILENO) ? run_with_progress(job, runner)
                                                    : succeeded(runner->run(job));
}
