/* The steps of the command. Those that can fail say why on standard error. */
#ifndef GPUCL_TOOLS_STEPS_H
#define GPUCL_TOOLS_STEPS_H

#include <limits.h>

#include "command.h"

/* Tests the device that the options choose, and prints a report. */
bool check_device(const command_options *options);

void print_device(const gpucl_device *device);
void print_devices(bool as_json);

/* The caller frees the text. */
char *read_source(const char *path);

/* Makes the kernel in the job's context, with its settings. */
bool load_kernel(job *job, const char *text, const command_options *options);
/* Makes room for the kernel's outputs, which depend on its arguments. */
bool find_outputs(job *job);

gpucl_status run_cell(job *job);
bool drop_cell_axes(job *job);

/* Sends console.log() and warnings to standard error, until the log is muted. */
bool start_log(const job *job, const runner *runner);
void mute_log(void);

/* Makes the pipeline, which saves its snapshots as it runs. */
bool load_pipeline(job *job, const char *text, const command_options *options);
bool fetch_pipeline_outputs(job *job);

/* Where gpu.save() puts `name`. */
enum { SNAPSHOT_PATH_SIZE = 2 * PATH_MAX };
gpucl_status find_snapshot_path(const command_options *options, const char *name,
                                char path[SNAPSHOT_PATH_SIZE]);

static inline const char *output_key(const job *job, size_t index)
{
    return job->pipeline ? gpucl_pipeline_output_key(job->pipeline, index)
                         : gpucl_kernel_output_key(job->kernel, index);
}

/* Takes any progress off the terminal, so that a line can be printed. */
void clear_progress(void);

/* Puts the arguments and constants on the device. */
bool load_inputs(job *job, const runner *runner);

/* Runs the job, with progress on a terminal, or times it if the options ask for that. */
bool run_job(job *job, const command_options *options, const runner *runner);

/* Finds out before a run what would stop its outputs from being saved. */
bool check_can_save(const job *job, const char *path);

/* No file is replaced until all are written. */
bool save_outputs(const job *job, const char *path);

bool print_outputs(const job *job, bool as_json);

/* Prints the OpenCL C, or the IR in its place. */
bool print_translation(const job *job, bool as_ir);
bool print_fusion(const job *job);

#endif
