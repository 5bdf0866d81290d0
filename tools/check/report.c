/* The reporter's side of the check: it starts workers, outlives them, and tries remedies for what fails. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/process.h"
#include "check/work.h"
#include "problem.h"
#include "steps.h"

enum { LINE_SIZE = 2048, MOST_HANGS = 3 };

typedef struct remedy {
    const char *kind; /* how the names of the cases that it may help begin */
    const char *setting, *effect;
} remedy;

static const remedy remedies[] = {
    {"fusion", "GPUCL_FUSE=0", "which runs each kernel alone"},
    {"", "GPUCL_SCHEDULE=999", "which gives every kernel the plain schedule, unfused"},
};

typedef struct report {
    const command_options *options;
    worker worker;
    bool is_working, has_shown_device;
    char lines[8 * LINE_SIZE]; /* of the latest step, as far as they fit */
    char last_line[LINE_SIZE];
    int passed, avoided, skipped, failed, hangs;
} report;

static void add_line(report *report, const char *line)
{
    size_t length = strlen(report->lines);

    snprintf(report->lines + length, sizeof report->lines - length, "%s\n", line);
    snprintf(report->last_line, sizeof report->last_line, "%s", line);
}

static void print_lines(const report *report, const char *indent)
{
    for (const char *line = report->lines; *line;) {
        size_t length = strcspn(line, "\n");

        printf("%s%.*s\n", indent, (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static const char *stop_worker(report *report, bool kills)
{
    bool was_working = report->is_working;

    report->is_working = false;
    return was_working ? worker_finish(&report->worker, kills) : NULL;
}

/* The worker is gone after a step that fails. After its last case, the step to await is its end. */
static verdict await_step(report *report, bool is_end)
{
    int seconds = (int)report->options->timeout;
    char line[LINE_SIZE];
    worker_news news;

    report->lines[0] = '\0';
    while ((news = worker_read_line(&report->worker, seconds, line, sizeof line)) == WORKER_WROTE) {
        const char *mark = strchr(line, VERDICT_MARK);

        if (mark && mark[1] == VERDICT_FAILED)
            stop_worker(report, true);
        if (mark)
            return (verdict)mark[1];
        add_line(report, line);
    }
    const char *how = stop_worker(report, news == WORKER_IS_SILENT);
    if (is_end && !how)
        return VERDICT_PASSED;
    if (news == WORKER_IS_SILENT)
        snprintf(line, sizeof line, "it hung: nothing happened for %d s", seconds);
    else
        snprintf(line, sizeof line, "it ended the process, with %s", how ? how : "exit status 0");
    report->hangs += news == WORKER_IS_SILENT;
    add_line(report, line);
    return VERDICT_FAILED;
}

/* Whether it has opened the device. `setting` may be NULL. */
static bool start_worker(report *report, size_t first, size_t end, const char *setting)
{
    char range[sizeof WORKER_VARIABLE + 64];

    snprintf(range, sizeof range, WORKER_VARIABLE "=%zu %zu", first, end);
    fflush(stdout);
    report->lines[0] = '\0';
    report->is_working =
        worker_start(&report->worker, report->options->words, (const char *const[]){range, setting, NULL});
    return report->is_working && await_step(report, false) == VERDICT_PASSED;
}

static bool passes_with(report *report, size_t index, const char *setting)
{
    verdict given =
        start_worker(report, index, index + 1, setting) ? await_step(report, false) : VERDICT_FAILED;

    stop_worker(report, true);
    return given == VERDICT_PASSED || given == VERDICT_AVOIDED;
}

static bool is_of_kind(size_t index, const char *kind)
{
    return strncmp(gpucl_check_name(index), kind, strlen(kind)) == 0;
}

/* Only a remedy that has just been seen to work is named. No schedule has a part in an array operation. */
static void print_remedy(report *report, size_t index)
{
    for (size_t i = 0; i < sizeof remedies / sizeof *remedies && !is_of_kind(index, "operation"); i++) {
        if (is_of_kind(index, remedies[i].kind) && passes_with(report, index, remedies[i].setting)) {
            printf("        to avoid it: %s, %s; the case passes with that\n", remedies[i].setting,
                   remedies[i].effect);
            return;
        }
    }
    puts("        to avoid it: another device, or --mode fallback (GPUCL_MODE=fallback), which needs no "
         "driver");
}

static void report_failure(report *report, const char *name)
{
    report->failed++;
    printf("FAILED  %s\n", name);
    print_lines(report, "        ");
}

static void report_case(report *report, size_t index)
{
    const char *name = gpucl_check_name(index);

    switch (await_step(report, false)) {
    case VERDICT_PASSED:
        report->passed++;
        printf("ok      %s\n", name);
        break;
    case VERDICT_AVOIDED:
        report->avoided++;
        printf("avoided %s\n", name);
        break;
    case VERDICT_SKIPPED:
        report->skipped++;
        printf("skipped %s (%s)\n", name, report->last_line);
        break;
    default: report_failure(report, name); print_remedy(report, index);
    }
    fflush(stdout);
}

static bool have_worker(report *report, size_t first)
{
    if (report->is_working)
        return true;
    if (!start_worker(report, first, SIZE_MAX, NULL)) {
        report_failure(report, "opening the device");
        return false;
    }
    if (!report->has_shown_device) {
        print_lines(report, "");
        putchar('\n');
    }
    report->has_shown_device = true;
    return true;
}

static void print_settings(void)
{
    static const char *const prefixes[] = {"GPUCL_", "OCL_", "POCL_", "OCLGRIND_", "RUSTICL_", "CL_CONFIG_"};

    for (char *const *setting = environment_settings(); *setting; setting++)
        for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
            if (strncmp(*setting, prefixes[i], strlen(prefixes[i])) == 0)
                printf("with: %s\n", *setting);
}

static bool report_cases(const command_options *options)
{
    report report = {.options = options};
    size_t index = next_case(options, 0);

    if (!gpucl_check_name(index))
        return FAIL("no case has '%s' in its name", options->case_words);
    printf("gpucl %s\n", gpucl_version());
    print_system();
    print_settings();
    for (; gpucl_check_name(index) && report.hangs < MOST_HANGS && have_worker(&report, index);
         index = next_case(options, index + 1))
        report_case(&report, index);
    if (report.is_working && await_step(&report, true) != VERDICT_PASSED)
        report_failure(&report, "closing the device");

    printf("\n%d passed, %d failed, %d skipped", report.passed, report.failed, report.skipped);
    if (report.avoided)
        printf(", %d right but kept from their transforms by the settings above", report.avoided);
    puts(gpucl_check_name(index) ? "; the rest were not tried" : "");
    return report.failed == 0;
}

bool check_device(const command_options *options)
{
    const char *range = getenv(WORKER_VARIABLE);

    return range ? work_through_cases(options, range) : report_cases(options);
}
