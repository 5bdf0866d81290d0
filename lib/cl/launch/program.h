/* Built programs, found by their text and options: in memory, then on disk, then by building. */
#ifndef GPUCL_CL_LAUNCH_PROGRAM_H
#define GPUCL_CL_LAUNCH_PROGRAM_H

#include "cl/queue.h"

typedef struct program_text {
    const char *source, *options;
    const native_function *natives; /* that may be in the source, and at fault if it does not build */
    size_t native_count;
} program_text;

/* A kernel that lives as long as its program. */
typedef struct kept_kernel {
    chain link;
    cl_kernel handle;
    char name[];
} kept_kernel;

typedef struct built_program {
    chain link;
    int users;
    cl_program handle;
    chain kernels;
    bool is_unsaved;
    uint64_t *warm_versions; /* what warm_up_launch() has had compiled */
    size_t warm_count;
    const char *options;
    char source[];
} built_program;

/* NULL unless it is in memory. */
built_program *program_find(opencl_queue *queue, const program_text *text);

/* Returns GPUCL_ERROR_INTERNAL if the generated code does not build. */
gpucl_status program_acquire(opencl_queue *queue, const program_text *text, double *statistics,
                             built_program **out);
void program_release(opencl_queue *queue, built_program *program);

/* Puts a newly built program in the cache on disk. Warm it up first, so that the binary has that work too. */
void program_save(opencl_queue *queue, built_program *program);
void programs_destroy(opencl_queue *queue);

#endif
