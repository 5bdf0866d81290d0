/* gpucl: write the formula for one output cell, and run it on any OpenCL device.
 *
 * Errors. A call that can fail returns a status, and leaves its message in gpucl_last_error(). It then
 * sets any handle that it would have made to NULL. NULL handles are refused, and releasing one does nothing.
 *
 * Ownership. Text and lists that you pass are copied. Text that you are given belongs to the object that
 * gave it. Kernels, pipelines, arrays, plans and futures belong to their context: destroying it frees those
 * that remain.
 *
 * Threads. Every call is safe from any thread, as long as no other thread is releasing what it is given.
 * A context does its work in the order in which it was asked. It does not survive fork().
 *
 * Order of axes. Extents and boxes are x, y, z. Shapes and strides are outermost first, as in C, so an
 * extent of (width, height) gives a shape of (height, width). Strides and offsets count elements. */
#ifndef GPUCL_GPUCL_H
#define GPUCL_GPUCL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define GPUCL_API __attribute__((visibility("default")))
#else
#define GPUCL_API
#endif

#define GPUCL_VERSION "0.4.0"
#define GPUCL_MAX_RANK 8

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpucl_device gpucl_device;
typedef struct gpucl_context gpucl_context;
typedef struct gpucl_kernel gpucl_kernel;
typedef struct gpucl_array gpucl_array;
typedef struct gpucl_future gpucl_future;
typedef struct gpucl_plan gpucl_plan;
typedef struct gpucl_pipeline gpucl_pipeline;

/* The version of the library in use, which may be later than GPUCL_VERSION. */
GPUCL_API const char *gpucl_version(void);

/* ---- Errors ---- */

typedef enum gpucl_status {
    GPUCL_OK = 0,
    GPUCL_ERROR_ARGUMENT = 1,    /* an argument, output or setting does not suit the call or the kernel */
    GPUCL_ERROR_KERNEL = 2,      /* the kernel's source is at fault */
    GPUCL_ERROR_RUN = 3,         /* a cell failed: a subscript out of range, or a loop past its limit */
    GPUCL_ERROR_NO_DEVICE = 4,   /* no device suits the mode */
    GPUCL_ERROR_UNSUPPORTED = 5, /* this device cannot do it */
    GPUCL_ERROR_MEMORY = 6,      /* of the host or of the device */
    GPUCL_ERROR_DRIVER = 7,      /* an OpenCL call failed; the context still works */
    GPUCL_ERROR_LOST = 8,        /* the device failed; all that is left is to destroy the context */
    GPUCL_ERROR_INTERNAL = 9     /* a fault in gpucl */
} gpucl_status;

/* The message of the last call that failed on this thread, or "". It lasts until the next one fails. */
GPUCL_API const char *gpucl_last_error(void);

/* The parts of a message from gpucl_last_error() or gpucl_future_error(). The first gives the place in a
 * source that it blames, if there is one, with the file's name cut to fit `file_size`. Any pointer may be
 * NULL. The second gives the x, y and z of the cell that failed, if one did. */
GPUCL_API bool gpucl_error_place(const char *message, char *file, size_t file_size, int *line, int *column);
GPUCL_API bool gpucl_error_cell(const char *message, int64_t cell[3]);

/* For libraries built on gpucl: makes `message` this thread's last error, and returns `status`. */
GPUCL_API gpucl_status gpucl_set_last_error(gpucl_status status, const char *message);

/* ---- Devices ---- */

typedef enum gpucl_device_kind {
    GPUCL_DEVICE_GPU = 0,
    GPUCL_DEVICE_ACCELERATOR = 1,
    GPUCL_DEVICE_CPU = 2,   /* through OpenCL, as with POCL */
    GPUCL_DEVICE_C_LOOP = 3 /* gpucl's own back end, which needs no OpenCL */
} gpucl_device_kind;

/* The OpenCL devices of all platforms, found once and kept for the life of the process. The C loop is not
 * listed. gpucl_device_at() returns NULL past the last. */
GPUCL_API int gpucl_device_count(void);
GPUCL_API const gpucl_device *gpucl_device_at(int index);

GPUCL_API int gpucl_device_index(const gpucl_device *device); /* -1 if it is not in the list */
GPUCL_API gpucl_device_kind gpucl_device_get_kind(const gpucl_device *device);
GPUCL_API const char *gpucl_device_name(const gpucl_device *device);
GPUCL_API const char *gpucl_device_platform(const gpucl_device *device);
GPUCL_API const char *gpucl_device_driver(const gpucl_device *device); /* its version */
GPUCL_API int gpucl_device_compute_units(const gpucl_device *device);
GPUCL_API int64_t gpucl_device_memory(const gpucl_device *device); /* in bytes */
GPUCL_API bool gpucl_device_has_double(const gpucl_device *device);

/* ---- Contexts ---- */

typedef enum gpucl_mode {
    GPUCL_MODE_AUTO = 0, /* the best GPU, else an accelerator, else an OpenCL CPU device, else the C loop */
    GPUCL_MODE_GPU = 1,  /* a GPU, or GPUCL_ERROR_NO_DEVICE */
    GPUCL_MODE_CPU = 2,  /* an OpenCL CPU device, else the C loop */
    GPUCL_MODE_FALLBACK = 3 /* the C loop */
} gpucl_mode;

/* Takes "auto", "gpu" (or "webgl" or "webgl2"), "cpu" and "fallback". */
GPUCL_API gpucl_status gpucl_mode_from_name(const char *name, gpucl_mode *mode);

/* Opens the device that `mode` asks for. In the environment, GPUCL_MODE (a name) and GPUCL_DEVICE (an
 * index) steer GPUCL_MODE_AUTO, and GPUCL_REQUIRE_OPENCL=1, GPUCL_PROFILE=1 and GPUCL_FUSE=1 act as the flags
 * of those names. With GPUCL_PROFILE=1, destroying the context prints its profile on standard error.
 * GPUCL_FUSE=0 stops all fusion, in pipelines too. */
GPUCL_API gpucl_status gpucl_context_create(gpucl_mode mode, gpucl_context **context);

enum {
    GPUCL_ANY_DEVICE = -1,

    /* Fail rather than fall back to the C loop. GPUCL_MODE_FALLBACK still works. */
    GPUCL_REQUIRE_OPENCL = 1,
    /* `device` is not an index but a turn: the device that `mode` picks, and its driver's others of that
     * kind, are dealt out in rotation. Pass a process's rank on its node. */
    GPUCL_DEVICE_IN_TURN = 2,
    /* Measure GPUCL_DEVICE_SECONDS, at the price of a few microseconds for each launch. */
    GPUCL_PROFILE = 4,
    /* Hold enqueued and asynchronous runs back until something needs them, and compile them together. Runs
     * with a box, a host array, a shared OpenCL buffer, tuning or a progress callback are never held. */
    GPUCL_FUSE = 8
};

/* gpucl_context_create() with every choice. `device` is GPUCL_ANY_DEVICE or the index of a device that
 * suits `mode`. A CPU device or the C loop uses at most `core_limit` cores, or all if that is 0. If a driver
 * cannot divide its device, the work is only planned for that many. */
GPUCL_API gpucl_status gpucl_context_create_with(gpucl_mode mode, int device, int core_limit, int flags,
                                                 gpucl_context **context);

/* A context whose plans and fused groups are those of a GPU that need not be here: "nvidia", "amd-cdna",
 * "amd-rdna", "intel-pvc", "intel-arc", "apple" or "unknown-gpu". The C loop does its runs, unfused. */
GPUCL_API gpucl_status gpucl_context_create_for_target(const char *name, gpucl_context **context);

/* Waits for the context's work and callbacks, then frees it and all that it made. Not from a callback. */
GPUCL_API void gpucl_context_destroy(gpucl_context *context);

GPUCL_API const gpucl_device *gpucl_context_device(const gpucl_context *context);

/* Why the context runs the C loop though its mode preferred OpenCL; NULL if it did not fall back. */
GPUCL_API const char *gpucl_context_fallback_reason(const gpucl_context *context);

/* Blocks until all work so far is done. Returns the first failure of an enqueued run that no call has
 * reported yet. */
GPUCL_API gpucl_status gpucl_context_wait(gpucl_context *context);

/* A context keeps some released memory for its next arrays. This gives it back. */
GPUCL_API void gpucl_context_trim(gpucl_context *context);

/* Where built programs and tuning results are kept between processes; NULL or "" keeps none. The default is
 * $GPUCL_CACHE_DIR (which may also be empty), else $XDG_CACHE_HOME/gpucl, else on Linux ~/.cache/gpucl. POCL
 * keeps its programs in its own cache. */
GPUCL_API gpucl_status gpucl_context_set_cache(gpucl_context *context, const char *directory);

/* The context's kernels in order of creation. gpucl_context_kernel_at() returns NULL past the last. */
GPUCL_API size_t gpucl_context_kernel_count(gpucl_context *context);
GPUCL_API gpucl_kernel *gpucl_context_kernel_at(gpucl_context *context, size_t index);

/* ---- Values: what arguments and constants are ---- */

typedef enum gpucl_type {
    GPUCL_FLOAT32 = 0,
    GPUCL_FLOAT64 = 1,
    GPUCL_BOOL = 2, /* one byte */
    GPUCL_INT8 = 3,
    GPUCL_UINT8 = 4,
    GPUCL_INT16 = 5,
    GPUCL_UINT16 = 6,
    GPUCL_INT32 = 7,
    GPUCL_UINT32 = 8,
    GPUCL_INT64 = 9,
    GPUCL_FLOAT16 = 10,
    GPUCL_UINT64 = 11,
    GPUCL_COMPLEX64 = 12, /* a real and then an imaginary float32, as C's float complex */
    GPUCL_COMPLEX128 = 13
} gpucl_type;

/* Names are NumPy's, such as "float32". For an unknown type the size is 0 and the name NULL. */
GPUCL_API size_t gpucl_type_size(gpucl_type type);
GPUCL_API const char *gpucl_type_name(gpucl_type type);
GPUCL_API gpucl_status gpucl_type_from_name(const char *name, gpucl_type *type);

typedef enum gpucl_value_kind {
    GPUCL_VALUE_NUMBER = 0,
    GPUCL_VALUE_WHOLE = 1,
    GPUCL_VALUE_BOOLEAN = 2,
    GPUCL_VALUE_ARRAY = 3,
    GPUCL_VALUE_HOST_ARRAY = 4
} gpucl_value_kind;

/* Made by the functions below, and owning nothing. It is 176 bytes on a 64-bit machine, in every release. */
typedef struct gpucl_value {
    int32_t kind;  /* a gpucl_value_kind */
    int32_t flags; /* set by gpucl_image(), gpucl_window() and gpucl_untyped() */
    int32_t type, rank;
    double number;
    const void *data; /* the gpucl_array, or a host array's first element */
    int64_t shape[GPUCL_MAX_RANK], strides[GPUCL_MAX_RANK]; /* like `type` and `rank`, of a host array */
    int64_t first_row, length;                              /* of a window */
} gpucl_value;

GPUCL_API gpucl_value gpucl_number(double number);
GPUCL_API gpucl_value gpucl_whole(int64_t number); /* stays exact in single precision too */
GPUCL_API gpucl_value gpucl_boolean(bool truth);
GPUCL_API gpucl_value gpucl_device_array(const gpucl_array *array);

/* Host memory, aligned for its type. `strides` may be zero or negative, or NULL for row-major order. As an
 * argument it is read in place by a CPU or an integrated GPU, and copied to a card for each run. Either way
 * it must stay valid and unchanged until the run has finished. */
GPUCL_API gpucl_value gpucl_host_array(gpucl_type type, const void *data, const int64_t *shape, size_t rank,
                                       const int64_t *strides);

/* Marks an array of shape (height, width, 4) as an image, whose row 0 is the bottom one. The kernel sees
 * uint8 over 255, uint16 over 65535, and floats as they are. */
GPUCL_API gpucl_value gpucl_image(gpucl_value array);

/* Marks an array as holding only some rows of one that has `length` rows. Its row r is that one's row
 * (first_row + r) modulo `length`. The kernel sees the whole; a run that may read other rows is refused. */
GPUCL_API gpucl_value gpucl_window(gpucl_value array, int64_t first_row, int64_t length);

/* Marks a float64 array as a list of numbers with no type of its own. Each kernel of a pipeline gets it
 * in that kernel's precision, which it does not help to decide. Only pipelines heed the mark. */
GPUCL_API gpucl_value gpucl_untyped(gpucl_value array);

/* ---- Arrays ---- */

/* An array of zeros on the device, in row-major order. One that cannot fit is refused at once. */
GPUCL_API gpucl_status gpucl_array_create(gpucl_context *context, gpucl_type type, const int64_t *shape,
                                          size_t rank, gpucl_array **array);

/* The same, holding a copy of a host array, whose memory is free again on return. */
GPUCL_API gpucl_status gpucl_array_upload(gpucl_context *context, gpucl_value host_array,
                                          gpucl_array **array);

/* Another array over the same memory, which lives until both are released. It starts `offset` elements
 * after the first of `array`, and must lie between the lowest and highest of that one's elements.
 * `strides` step through the memory, not through `array`, and are as for gpucl_host_array(). */
GPUCL_API gpucl_status gpucl_array_view(gpucl_array *array, int64_t offset, const int64_t *shape, size_t rank,
                                        const int64_t *strides, gpucl_array **view);

/* Says that the elements mean nothing until they are next written, so that a fused run need not store them.
 * The array keeps its shape, and its memory may be used for something else meanwhile. */
GPUCL_API gpucl_status gpucl_array_discard(gpucl_array *array);

/* Never waits: work that uses the array still completes. */
GPUCL_API void gpucl_array_release(gpucl_array *array);

GPUCL_API gpucl_type gpucl_array_type(const gpucl_array *array);
GPUCL_API size_t gpucl_array_rank(const gpucl_array *array);
GPUCL_API const int64_t *gpucl_array_shape(const gpucl_array *array);
GPUCL_API const int64_t *gpucl_array_strides(const gpucl_array *array);
GPUCL_API size_t gpucl_array_size(const gpucl_array *array); /* of its elements, in bytes */

/* Replaces the elements with `data`, in row-major order, after the work so far. Blocks until `data` is free
 * again. `size` must be gpucl_array_size(). */
GPUCL_API gpucl_status gpucl_array_write(gpucl_array *array, const void *data, size_t size);

/* Waits for the work so far, then copies the elements to `out` in row-major order. `size` must be
 * gpucl_array_size(). If a failed run has spoilt the array, returns that failure and leaves `out` alone. */
GPUCL_API gpucl_status gpucl_array_read(const gpucl_array *array, void *out, size_t size);

/* The same without waiting. `out` must live until the future is done, and means nothing if that failed. */
GPUCL_API gpucl_status gpucl_array_read_async(const gpucl_array *array, void *out, size_t size,
                                              gpucl_future **future);

/* Waits as a read does, then gives the host the first element's address, to read and write by
 * gpucl_array_strides(). Only a card makes a copy. Until it is unmapped or released, every other use of
 * the array's memory is refused. */
GPUCL_API gpucl_status gpucl_array_map(gpucl_array *array, void **data);
GPUCL_API gpucl_status gpucl_array_unmap(gpucl_array *array);

/* ---- Kernels ---- */

/* Makes a kernel from UTF-8 `text`, and checks its syntax. Messages call the text `name`, and number its
 * lines from `first_line`. GPUCL_JS() gives all three. */
GPUCL_API gpucl_status gpucl_kernel_create(gpucl_context *context, const char *text, const char *name,
                                           int first_line, gpucl_kernel **kernel);

/* Its runs that are under way still complete. */
GPUCL_API void gpucl_kernel_release(gpucl_kernel *kernel);

/* "NAME:LINE" of its source. */
GPUCL_API const char *gpucl_kernel_name(const gpucl_kernel *kernel);
GPUCL_API gpucl_context *gpucl_kernel_context(const gpucl_kernel *kernel);

/* A number that changes with every setting that can alter the kernel's plans, and that no other kernel of
 * the context has had. What was learnt from a plan holds for as long as this stays the same. */
GPUCL_API uint64_t gpucl_kernel_revision(const gpucl_kernel *kernel);

/* Any setting may change between runs. Those already made or enqueued keep the settings that they had. */

/* Which function is the kernel. By default, or with NULL, it is the anonymous one, else the one called
 * `kernel`, else the only one that nothing calls. */
GPUCL_API gpucl_status gpucl_kernel_set_entry(gpucl_kernel *kernel, const char *function);

/* The number of cells along x, y and z: one to three extents. It must be set before a run. */
GPUCL_API gpucl_status gpucl_kernel_set_output(gpucl_kernel *kernel, const int64_t *extent,
                                               size_t axis_count);

/* Returns the number of axes, or 0 if the output is not set. An unused axis has an extent of 1. */
GPUCL_API size_t gpucl_kernel_extent(const gpucl_kernel *kernel, int64_t extent[3]);

typedef enum gpucl_precision {
    GPUCL_PRECISION_AUTO = 0, /* double if any array, in or out, is float64 */
    GPUCL_PRECISION_SINGLE = 1,
    GPUCL_PRECISION_DOUBLE = 2
} gpucl_precision;

typedef enum gpucl_math {
    GPUCL_MATH_STANDARD = 0, /* may fuse a multiply and an add, and reorder a sum over a loop */
    GPUCL_MATH_STRICT = 1,   /* each operation as written */
    GPUCL_MATH_FAST = 2      /* may also use rough native functions and tf32; assumes finite values */
} gpucl_math;

/* What a subscript out of range does. */
typedef enum gpucl_bounds {
    GPUCL_BOUNDS_ERROR = 0,
    GPUCL_BOUNDS_ZERO = 1,
    GPUCL_BOUNDS_CLAMP = 2,
    GPUCL_BOUNDS_WRAP = 3,
    GPUCL_BOUNDS_MIRROR = 4 /* -1 reads element 0, -2 element 1, and so on without end */
} gpucl_bounds;

/* The default of each is its first value. */
GPUCL_API gpucl_status gpucl_kernel_set_precision(gpucl_kernel *kernel, gpucl_precision precision);
GPUCL_API gpucl_status gpucl_kernel_set_math(gpucl_kernel *kernel, gpucl_math math);
GPUCL_API gpucl_status gpucl_kernel_set_bounds(gpucl_kernel *kernel, gpucl_bounds bounds);

/* A mode for each axis, innermost first; the last serves any that remain. They are for the parameter,
 * constant or scatter output called `name`, or with NULL for all that have none of their own. */
GPUCL_API gpucl_status gpucl_kernel_set_bounds_of(gpucl_kernel *kernel, const char *name,
                                                  const gpucl_bounds *modes, size_t mode_count);

/* Makes a run fail at an operation that makes a NaN out of other numbers. Off by default. */
GPUCL_API gpucl_status gpucl_kernel_set_nan_trap(gpucl_kernel *kernel, bool traps);

/* Gets each line of console.log() and each warning, without its newline. Any status but GPUCL_OK fails the
 * call with that status and the thread's last error. */
typedef gpucl_status gpucl_log_callback(const char *line, void *user_data);

/* A run that logs waits for its cells, and gives their lines before it returns. The callback must not call
 * into the context. With none, which is the default, console.log() does nothing. */
GPUCL_API gpucl_status gpucl_kernel_set_log(gpucl_kernel *kernel, gpucl_log_callback *callback,
                                            void *user_data);

/* A graphical kernel calls this.color(), and its result is uint8 of shape (y, x, 4). */
GPUCL_API gpucl_status gpucl_kernel_set_graphical(gpucl_kernel *kernel, bool graphical);

/* A loop fails the run after this many iterations; 0 lifts the limit. By default, or with -1, only a loop
 * that cannot be proved finite is limited, to 2^24. */
GPUCL_API gpucl_status gpucl_kernel_set_max_iterations(gpucl_kernel *kernel, int64_t iterations);

/* Math.random() depends on the seed (0 by default) and on the number of runs since it was set. */
GPUCL_API gpucl_status gpucl_kernel_set_seed(gpucl_kernel *kernel, uint64_t seed);

/* Sets this.constants.NAME. A host array is copied now. A gpucl_array is shared, and may be released. */
GPUCL_API gpucl_status gpucl_kernel_set_constant(gpucl_kernel *kernel, const char *name, gpucl_value value);

/* Adds the functions in `text`, which is as for gpucl_kernel_create(), to one kernel or to all of a
 * context's. A name is sought in the kernel's source, its helpers, then the context's; the latest first. */
GPUCL_API gpucl_status gpucl_kernel_add_helpers(gpucl_kernel *kernel, const char *text, const char *name,
                                                int first_line);
GPUCL_API gpucl_status gpucl_context_add_helpers(gpucl_context *context, const char *text, const char *name,
                                                 int first_line);

/* Lets kernels call `function`, which the OpenCL C in `source` defines. Its result and parameters are
 * float32, float64, int32, uint32 or int64. It may call those added before it, and the context's
 * come before a kernel's. The C loop refuses a kernel that calls it. A call whose result is unused is
 * dropped. */
GPUCL_API gpucl_status gpucl_kernel_add_native(gpucl_kernel *kernel, const char *function, const char *source,
                                               gpucl_type result, const gpucl_type *parameters,
                                               size_t parameter_count);
GPUCL_API gpucl_status gpucl_context_add_native(gpucl_context *context, const char *function,
                                                const char *source, gpucl_type result,
                                                const gpucl_type *parameters, size_t parameter_count);

/* Gives `function` a second name to be called by. */
GPUCL_API gpucl_status gpucl_kernel_add_alias(gpucl_kernel *kernel, const char *alias, const char *function);

/* With tuning, the first run at each rough size times several schedules, and keeps the fastest in the
 * cache. It blocks while it does so. Off by default. */
GPUCL_API gpucl_status gpucl_kernel_set_tuning(gpucl_kernel *kernel, bool tune);

/* Called now and then during a long run, with `done` rising to 1. It must not call gpucl. NULL removes it. */
typedef void gpucl_progress_callback(double done, void *user_data);
GPUCL_API gpucl_status gpucl_kernel_set_progress(gpucl_kernel *kernel, gpucl_progress_callback *callback,
                                                 void *user_data);

/* ---- A kernel's outputs ----
 * First comes the result, and then one for each sub-kernel and scatter, in the order in which they were
 * added. A kernel that returns a record has an output for each key in place of the result, in the order of
 * its first `return {...}`, or else as its first run finds them. One that scatters and returns nothing has no
 * result. */

/* Makes `function` a sub-kernel: what it last returns in each cell is an output too. With a NULL `key`,
 * the key is the sub-kernel's position: "0", "1" and so on. The key "result" is the result's. */
GPUCL_API gpucl_status gpucl_kernel_add_map(gpucl_kernel *kernel, const char *key, const char *function);

/* Makes this.scatter.KEY an output of these extents, which any cell may update. Calling again resizes it. */
GPUCL_API gpucl_status gpucl_kernel_add_scatter(gpucl_kernel *kernel, const char *key, const int64_t *extent,
                                                size_t axis_count);

typedef enum gpucl_reduction {
    GPUCL_REDUCE_NONE = 0,
    GPUCL_REDUCE_SUM = 1,
    GPUCL_REDUCE_MIN = 2,
    GPUCL_REDUCE_MAX = 3,
    /* The row-major number of the first best cell, as int64, or -1. The output's type is what is compared. */
    GPUCL_REDUCE_ARGMIN = 4,
    GPUCL_REDUCE_ARGMAX = 5
} gpucl_reduction;

/* For these two, a NULL `key` means the result. An output's type is by default the precision's. A reduced
 * output is combined over all cells instead of stored. */
GPUCL_API gpucl_status gpucl_kernel_set_type(gpucl_kernel *kernel, const char *key, gpucl_type type);
GPUCL_API gpucl_status gpucl_kernel_set_reduction(gpucl_kernel *kernel, const char *key,
                                                  gpucl_reduction reduction);

/* The sub-kernel `key` stops being an output, and picks one of `count` rows in every reduced output. A NULL
 * `key` undoes that. */
GPUCL_API gpucl_status gpucl_kernel_set_bins(gpucl_kernel *kernel, const char *key, int64_t count);

/* Only translation shows what a kernel returns. This, like any run, build or plan, translates it for these
 * arguments, so that the next four functions tell of a record's keys. Host arrays' data may be NULL. */
GPUCL_API gpucl_status gpucl_kernel_find_outputs(gpucl_kernel *kernel, const gpucl_value *arguments,
                                                 size_t argument_count);

GPUCL_API size_t gpucl_kernel_output_count(const gpucl_kernel *kernel);
GPUCL_API const char *gpucl_kernel_output_key(const gpucl_kernel *kernel, size_t index); /* or NULL */
GPUCL_API gpucl_reduction gpucl_kernel_output_reduction(const gpucl_kernel *kernel, size_t index);
GPUCL_API bool gpucl_kernel_output_is_scatter(const gpucl_kernel *kernel, size_t index);

/* ---- Running ----
 * The first run with given types and settings builds a program, which blocks for up to a second or so. A
 * call also blocks when much work is queued already, and while it paces a run of more than about a second.
 *
 * A run that fails spoils its outputs, and whatever is computed from them. To read a spoilt array, or run
 * a kernel on it, gives that failure again, until all of its memory is overwritten. */

/* Makes the outputs, runs the kernel and waits for it. `outputs` has an entry for each: where to put the
 * new array, which is yours to release, or NULL to drop it. */
GPUCL_API gpucl_status gpucl_kernel_run(gpucl_kernel *kernel, const gpucl_value *arguments,
                                        size_t argument_count, gpucl_array **const *outputs,
                                        size_t output_count);

/* The same without waiting. The outputs can be used at once; the future says how the run ended.
 * With a NULL `future`, a failure surfaces as that of an enqueued run does. */
GPUCL_API gpucl_status gpucl_kernel_run_async(gpucl_kernel *kernel, const gpucl_value *arguments,
                                              size_t argument_count, gpucl_array **const *outputs,
                                              size_t output_count, gpucl_future **future);

/* The same with no future, but only if the run can be held back for fusion, so that the call need not wait
 * for the device. Otherwise, or on a failure, it makes no run and gives false: call the function above,
 * perhaps on a thread that may block. */
GPUCL_API bool gpucl_kernel_try_run(gpucl_kernel *kernel, const gpucl_value *arguments, size_t argument_count,
                                    gpucl_array **const *outputs, size_t output_count);

/* Runs the kernel into your arrays, without waiting; only a first run builds and allocates. Each output takes
 * its array's type, which must agree with any that was set. A failure surfaces at gpucl_context_wait() or at
 * a read.
 *
 * An output may be an argument too, if the kernel reads that argument only at the cell itself. Any other
 * overlap with an argument or another output is refused. */
GPUCL_API gpucl_status gpucl_kernel_enqueue(gpucl_kernel *kernel, const gpucl_value *arguments,
                                            size_t argument_count, gpucl_array *const *outputs,
                                            size_t output_count);

/* Builds the program that a run with such arguments needs. Host arrays' data may be NULL. */
GPUCL_API gpucl_status gpucl_kernel_build(gpucl_kernel *kernel, const gpucl_value *arguments,
                                          size_t argument_count);

/* The cells from `first` up to but not including `end`, along x, y and z. An unused axis is 0 to 1. */
typedef struct gpucl_box {
    int64_t first[3], end[3];
} gpucl_box;

/* Counts one run, and returns its number for gpucl_kernel_enqueue_box(). */
GPUCL_API uint32_t gpucl_kernel_next_run(gpucl_kernel *kernel);

/* Enqueues only the cells in `box`, as a part of run number `run`; this.thread and this.output are those of
 * the whole. Each stored output has the box's extents, and each reduced one covers the box's cells.
 * To run in place, give as the output a view of the argument's elements in the box.
 * A min or max whose type is set to bool or an integer, but not uint64, may be given a float64 array, so that
 * a box in which no cell counts gives an infinity. */
GPUCL_API gpucl_status gpucl_kernel_enqueue_box(gpucl_kernel *kernel, const gpucl_box *box, uint32_t run,
                                                const gpucl_value *arguments, size_t argument_count,
                                                gpucl_array *const *outputs, size_t output_count);

/* ---- Pipelines: whole programs, which run on the host and call kernels ---- */

/* Makes a pipeline from `text`, which is as for gpucl_kernel_create(), and checks its syntax. */
GPUCL_API gpucl_status gpucl_pipeline_create(gpucl_context *context, const char *text, const char *name,
                                             int first_line, gpucl_pipeline **pipeline);
GPUCL_API void gpucl_pipeline_release(gpucl_pipeline *pipeline);

/* Whether `text` uses the name `gpu` outside comments and strings, as a pipeline does. */
GPUCL_API bool gpucl_source_names_gpu(const char *text);

/* These two are as for a kernel. The constants are the pipeline's own this.constants. */
GPUCL_API gpucl_status gpucl_pipeline_set_entry(gpucl_pipeline *pipeline, const char *function);
GPUCL_API gpucl_status gpucl_pipeline_set_constant(gpucl_pipeline *pipeline, const char *name,
                                                   gpucl_value value);

/* Defaults for the kernels that set none of their own. Each run of the pipeline draws the same numbers. */
GPUCL_API gpucl_status gpucl_pipeline_set_precision(gpucl_pipeline *pipeline, gpucl_precision precision);
GPUCL_API gpucl_status gpucl_pipeline_set_math(gpucl_pipeline *pipeline, gpucl_math math);
GPUCL_API gpucl_status gpucl_pipeline_set_bounds(gpucl_pipeline *pipeline, gpucl_bounds bounds);
GPUCL_API gpucl_status gpucl_pipeline_set_bounds_of(gpucl_pipeline *pipeline, const char *name,
                                                    const gpucl_bounds *modes, size_t mode_count);
GPUCL_API gpucl_status gpucl_pipeline_set_nan_trap(gpucl_pipeline *pipeline, bool traps);
GPUCL_API gpucl_status gpucl_pipeline_set_max_iterations(gpucl_pipeline *pipeline, int64_t iterations);
GPUCL_API gpucl_status gpucl_pipeline_set_seed(gpucl_pipeline *pipeline, uint64_t seed);
GPUCL_API gpucl_status gpucl_pipeline_set_tuning(gpucl_pipeline *pipeline, bool tune);

/* The callbacks are called during a run, on its thread unless that has less than 6 MiB of stack. They may
 * call gpucl, but not on this pipeline. NULL removes one. Any status but GPUCL_OK ends the run with that
 * status and the thread's last error. */

/* Gets its own lines, and those of its kernels. */
GPUCL_API gpucl_status gpucl_pipeline_set_log(gpucl_pipeline *pipeline, gpucl_log_callback *callback,
                                              void *user_data);

/* Gets what gpu.save() is given. `array` is row-major, and is lent to be read until the callback returns. */
typedef gpucl_status gpucl_save_callback(const char *name, gpucl_array *array, void *user_data);
GPUCL_API gpucl_status gpucl_pipeline_set_save(gpucl_pipeline *pipeline, gpucl_save_callback *callback,
                                               void *user_data);

/* Called after a kernel call, at most ten times a second, with the number of calls so far. `done` is how far
 * the outermost loop that counts towards a limit has come, from 0 to 1, or NaN if no such loop is running. */
typedef gpucl_status gpucl_steps_callback(uint64_t calls, double done, void *user_data);
GPUCL_API gpucl_status gpucl_pipeline_set_progress(gpucl_pipeline *pipeline, gpucl_steps_callback *callback,
                                                   void *user_data);

/* Runs the program and waits for it. Its outputs replace those of the last run; a run that fails has none. */
GPUCL_API gpucl_status gpucl_pipeline_run(gpucl_pipeline *pipeline, const gpucl_value *arguments,
                                          size_t argument_count);

/* The last run's outputs: "result", or the keys of the list or object that it returned. */
GPUCL_API size_t gpucl_pipeline_output_count(gpucl_pipeline *pipeline);
GPUCL_API const char *gpucl_pipeline_output_key(gpucl_pipeline *pipeline, size_t index); /* or NULL */

/* Gives a row-major array that is yours to release, and outlives later runs. A NULL `key` means "result". A
 * number is float64, of rank 0. Outputs that are one array in the program share their memory. */
GPUCL_API gpucl_status gpucl_pipeline_output(gpucl_pipeline *pipeline, const char *key, gpucl_array **array);

/* ---- Futures ---- */

/* Blocks until the work is done and returns how it ended, however often it is called. */
GPUCL_API gpucl_status gpucl_future_wait(gpucl_future *future);

/* Whether gpucl_future_wait() would return at once. */
GPUCL_API bool gpucl_future_poll(gpucl_future *future);

/* The message of a future that has failed, else "". */
GPUCL_API const char *gpucl_future_error(gpucl_future *future);

/* Has `callback` called once, on the context's own thread, when the work is done; even if the future is
 * released first. It may call gpucl, and release the future. A future takes only one. */
typedef void gpucl_future_callback(gpucl_future *future, gpucl_status status, void *user_data);
GPUCL_API gpucl_status gpucl_future_then(gpucl_future *future, gpucl_future_callback *callback,
                                         void *user_data);

/* Does not stop the work, and waits for it only if it is the read of a strided view. */
GPUCL_API void gpucl_future_release(gpucl_future *future);

/* ---- Plans: what a run would do ---- */

/* Translates the kernel for these arguments and for `box` (NULL for all cells), and builds and runs
 * nothing. Host arrays' data may be NULL. */
GPUCL_API gpucl_status gpucl_kernel_plan(gpucl_kernel *kernel, const gpucl_box *box,
                                         const gpucl_value *arguments, size_t argument_count,
                                         gpucl_plan **plan);
GPUCL_API void gpucl_plan_release(gpucl_plan *plan);

/* The OpenCL C, and which schedule was chosen and why. Both are NULL for the C loop. */
GPUCL_API const char *gpucl_plan_source(const gpucl_plan *plan);
GPUCL_API const char *gpucl_plan_schedule(const gpucl_plan *plan);

/* Makes the kernel's later plans keep a listing of the translator's intermediate representation (IR) after
 * each step. Off by default. The listing is for people to read, and its form may change in any release. */
GPUCL_API gpucl_status gpucl_kernel_set_ir_listing(gpucl_kernel *kernel, bool keep);

/* That listing, or "" if none was kept. It lives as long as the plan. */
GPUCL_API const char *gpucl_plan_ir_listing(const gpucl_plan *plan);

GPUCL_API gpucl_status gpucl_plan_output(const gpucl_plan *plan, size_t index, gpucl_type *type,
                                         int64_t shape[GPUCL_MAX_RANK], size_t *rank);

/* The box reads at most `row_count` rows of array argument `index`, from `first_row` on, modulo the whole
 * array's length. A window of those rows is enough to run it. */
GPUCL_API gpucl_status gpucl_plan_rows(const gpucl_plan *plan, size_t index, int64_t *first_row,
                                       int64_t *row_count);

/* ---- Where the time and memory go ---- */

typedef enum gpucl_statistic {
    GPUCL_RUNS = 0,
    GPUCL_LAUNCHES = 1,         /* a run takes one or more */
    GPUCL_DEVICE_SECONDS = 2,   /* needs GPUCL_PROFILE; asking for it waits for the work so far */
    GPUCL_BYTES_READ = 3,       /* the rows of arrays that runs may read, each counted once a run */
    GPUCL_BYTES_WRITTEN = 4,    /* runs' outputs */
    GPUCL_BYTES_UPLOADED = 5,   /* copied from the host; for a kernel, its host arguments */
    GPUCL_BYTES_DOWNLOADED = 6, /* copied to the host; of a context only */
    GPUCL_TRANSLATIONS = 7,
    GPUCL_TRANSLATE_SECONDS = 8,
    GPUCL_PROGRAMS_BUILT = 9,     /* from source */
    GPUCL_PROGRAMS_LOADED = 10,   /* from gpucl's cache on disk */
    GPUCL_BUILD_SECONDS = 11,     /* all compiling and loading, in a first run too */
    GPUCL_MEMORY_BYTES = 12,      /* of the device, held now; of a context only */
    GPUCL_PEAK_MEMORY_BYTES = 13, /* of a context only */
    /* Generated programs that the driver would not build. Each is a bug in gpucl or the driver, unless a
     * native function is at fault. The run may still succeed, with a slower schedule. */
    GPUCL_BUILD_FAILURES = 14
} gpucl_statistic;

/* Totals since creation; 0 for one that does not apply. Runs that are held back are queued first. Of a fused
 * run, the kernel counts only the run, and its context the rest. */
GPUCL_API double gpucl_kernel_statistic(gpucl_kernel *kernel, gpucl_statistic statistic);
GPUCL_API double gpucl_context_statistic(gpucl_context *context, gpucl_statistic statistic);

/* A table, for a person, of each kernel's and fused group's time, launches, bytes and builds. It needs
 * GPUCL_PROFILE, waits for the work so far, and lasts until the context's next table. */
GPUCL_API gpucl_status gpucl_context_profile(gpucl_context *context, const char **table);

/* Gets each distinct way in which runs that were held back are launched: which kernels were fused, what
 * barred the next, and the schedule; then the OpenCL C, or NULL in the C loop. It must not call into the
 * context. */
typedef void gpucl_fusion_callback(const char *description, const char *source, void *user_data);
GPUCL_API gpucl_status gpucl_context_explain_fusion(gpucl_context *context, gpucl_fusion_callback *callback,
                                                    void *user_data);

/* ---- Checking a driver ---- */

/* The name of a case of `gpucl check`, such as "fusion: rings"; NULL past the last. */
GPUCL_API const char *gpucl_check_name(size_t index);

/* Runs that case on the context's device, and compares it with the C loop. Give it a context that nothing
 * else uses. A faulty driver may crash or hang here, so `log` first gets the source and the schedule.
 *
 * Returns GPUCL_ERROR_UNSUPPORTED if the case is not for this device, and GPUCL_ERROR_DRIVER if it fails.
 * `*is_reached` is false if GPUCL_SCHEDULE or GPUCL_FUSE kept it from the transform that it names. Both `log`
 * and `is_reached` may be NULL. */
GPUCL_API gpucl_status gpucl_context_check(gpucl_context *context, size_t index, gpucl_log_callback *log,
                                           void *user_data, bool *is_reached);

#ifdef __cplusplus
}
#endif

/* ---- Sugar ---- */

/* Source written in place. The preprocessor drops its newlines, so it needs its semicolons. */
#define GPUCL_JS(...) #__VA_ARGS__, __FILE__, __LINE__

/* A list and its length, as two arguments of a call. */
#ifdef __cplusplus
#include <array>
#include <initializer_list>
#include <type_traits>

template <typename T, typename... Items> std::array<T, sizeof...(Items)> gpucl_list(Items... items)
{
    return {{static_cast<T>(items)...}};
}
#define GPUCL_LIST(T, ...)                                                                                   \
    gpucl_list<T>(__VA_ARGS__).data(), std::tuple_size<decltype(gpucl_list<T>(__VA_ARGS__))>::value
/* NULL would reach gpucl_list() as an integer. */
typedef gpucl_array **gpucl_places[];
#define GPUCL_PLACES(...)                                                                                    \
    std::initializer_list<gpucl_array **>{__VA_ARGS__}.begin(),                                              \
        sizeof(gpucl_places{__VA_ARGS__}) / sizeof(void *)
#else
#define GPUCL_LIST(T, ...) (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}) / sizeof(T)
#define GPUCL_PLACES(...) GPUCL_LIST(gpucl_array **, __VA_ARGS__)
#endif

#define GPUCL_EXTENT(...) GPUCL_LIST(int64_t, __VA_ARGS__)     /* x, y, z */
#define GPUCL_SHAPE(...) GPUCL_LIST(int64_t, __VA_ARGS__)      /* outermost first */
#define GPUCL_MODES(...) GPUCL_LIST(gpucl_bounds, __VA_ARGS__) /* x, y, z */
#define GPUCL_SCALAR NULL, 0                                   /* the shape of rank 0 */
#define GPUCL_ARGS(...) GPUCL_LIST(gpucl_value, __VA_ARGS__)
#define GPUCL_NO_ARGS NULL, 0
#define GPUCL_OUTS(...) GPUCL_PLACES(__VA_ARGS__)              /* for a run: &result, ... */
#define GPUCL_INTO(...) GPUCL_LIST(gpucl_array *, __VA_ARGS__) /* for an enqueue: result, ... */

/* Makes the compiler warn if `data` points to numbers of another size or kind than T. It is not evaluated.
 * Pointers to void, char and structs may hold anything. T's `code` is its size, plus 10 for a float. */
#if defined(__cplusplus) && defined(__GNUC__)
template <typename T, typename Data, typename Held = typename std::remove_all_extents<Data>::type>
__attribute__((deprecated("incompatible pointer type for this macro's elements")))
typename std::enable_if<std::is_arithmetic<Held>::value && !std::is_same<Held, char>::value &&
                            (sizeof(Held) != sizeof(T) ||
                             std::is_integral<Held>::value != std::is_integral<T>::value),
                        int>::type
gpucl_check_elements(const Data *);
template <typename T> int gpucl_check_elements(...);
#define GPUCL_CHECK_ELEMENTS(T, code, data) (void)sizeof(gpucl_check_elements<T>(data))
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define GPUCL_POINTERS_TO(T, code) T *: code, const T *: code, T (*)[]: code, const T (*)[]: code
#define GPUCL_POINTERS_TO_INTEGER(T, size) GPUCL_POINTERS_TO(signed T, size), GPUCL_POINTERS_TO(unsigned T, size)
#define GPUCL_ELEMENT_CODE(data, otherwise)                                                                  \
    _Generic((data), GPUCL_POINTERS_TO(float, 14), GPUCL_POINTERS_TO(double, 18),                            \
             GPUCL_POINTERS_TO_INTEGER(char, 1), GPUCL_POINTERS_TO_INTEGER(short, 2),                        \
             GPUCL_POINTERS_TO_INTEGER(int, 4), GPUCL_POINTERS_TO_INTEGER(long, sizeof(long)),               \
             GPUCL_POINTERS_TO_INTEGER(long long, 8), default: otherwise)
#define GPUCL_CHECK_ELEMENTS(T, code, data)                                                                  \
    (void)sizeof(_Generic((char (*)[GPUCL_ELEMENT_CODE(data, code)])0,                                       \
                          char (*)[code]: (int (*)(const void *))0, default: (int (*)(const T *))0)(data))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
#else
#define GPUCL_CHECK_ELEMENTS(T, code, data) (void)0
#endif

/* Arguments: an array on the device, or a host pointer and its shape. */
#define GPUCL_ARRAY(array) gpucl_device_array(array)
#define GPUCL_HOST(type, data, ...) gpucl_host_array(type, data, GPUCL_SHAPE(__VA_ARGS__), NULL)
#define GPUCL_F32(data, ...)                                                                                 \
    (GPUCL_CHECK_ELEMENTS(float, 14, data), GPUCL_HOST(GPUCL_FLOAT32, data, __VA_ARGS__))
#define GPUCL_F64(data, ...)                                                                                 \
    (GPUCL_CHECK_ELEMENTS(double, 18, data), GPUCL_HOST(GPUCL_FLOAT64, data, __VA_ARGS__))
#define GPUCL_I32(data, ...)                                                                                 \
    (GPUCL_CHECK_ELEMENTS(int32_t, 4, data), GPUCL_HOST(GPUCL_INT32, data, __VA_ARGS__))
#define GPUCL_U8(data, ...) GPUCL_HOST(GPUCL_UINT8, data, __VA_ARGS__)

#include <gpucl/fft.h>
#include <gpucl/operations.h>

#endif
