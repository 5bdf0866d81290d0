/* What a job prints on standard output. */
#include <stdio.h>
#include <string.h>

#include "listing.h"
#include "problem.h"
#include "steps.h"

bool print_outputs(const job *job, bool as_json)
{
    for (size_t i = 0; i < job->output_count; i++) {
        const char *key = output_key(job, i);
        void *elements;

        if (!succeeded(gpucl_array_map(job->outputs[i], &elements)))
            return false;
        if (as_json) {
            fputs(i == 0 ? "{" : ", ", stdout);
            print_json_string(key);
            fputs(": ", stdout);
            print_as_json(job->outputs[i], elements);
        } else {
            print_for_reading(key, job->outputs[i], elements);
        }
        if (!succeeded(gpucl_array_unmap(job->outputs[i])))
            return false;
    }
    if (as_json)
        puts(job->output_count ? "}" : "{}");
    return true;
}

static void print_as_comment(const char *marker, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        printf("%s %.*s\n", marker, (int)length, text);
        text += length + (text[length] == '\n');
    }
}

bool print_translation(const job *job, bool as_ir)
{
    gpucl_plan *plan;

    if (!succeeded(gpucl_kernel_plan(job->kernel, job->cell, job->arguments, job->argument_count, &plan)))
        return false;
    const char *listing = as_ir ? gpucl_plan_ir_listing(plan) : gpucl_plan_source(plan);
    if (!listing)
        return FAIL(
            "the C loop runs no OpenCL C: translate needs an OpenCL device, such as POCL's, or --target");

    const char *marker = as_ir ? ";" : "//", *schedule = gpucl_plan_schedule(plan);
    printf("%s Device: %s\n", marker, gpucl_device_name(gpucl_context_device(job->context)));
    if (schedule)
        print_as_comment(marker, schedule);
    printf("\n%s", listing + strspn(listing, "\n"));
    return true;
}

static void print_launch(const char *description, const char *source, void *unused)
{
    (void)unused;
    putchar('\n');
    print_as_comment("//", description);
    if (source)
        printf("\n%s", source + strspn(source, "\n"));
}

static gpucl_status skip_snapshot(const char *name, gpucl_array *array, void *unused)
{
    (void)name, (void)array, (void)unused;
    return GPUCL_OK;
}

/* What a pipeline calls may depend on its data, so it has to run. It saves nothing. */
bool print_fusion(const job *job)
{
    printf("// Device: %s\n", gpucl_device_name(gpucl_context_device(job->context)));
    return succeeded(gpucl_pipeline_set_save(job->pipeline, skip_snapshot, NULL)) &&
           succeeded(gpucl_context_explain_fusion(job->context, print_launch, NULL)) &&
           succeeded(gpucl_pipeline_run(job->pipeline, job->arguments, job->argument_count));
}
