/* The table that the API's objects are written against. A back end is one in-order queue on one device.
 *
 * The context's lock is held for every call, except perhaps finish(), wait_fence() and has_passed(). A call
 * that returns GPUCL_ERROR_LOST has found the device dead. */
#ifndef GPUCL_BACKEND_H
#define GPUCL_BACKEND_H

#include <gpucl/gpucl.h>

#include "os/float_environment.h"
#include "translate/translate.h"

enum {
    RECORD_COUNT = 512, /* failure records; at most so many runs that can fail are queued */
    STATISTIC_COUNT = GPUCL_BUILD_FAILURES + 1
};

struct gpucl_device {
    int index;
    gpucl_device_kind kind;
    bool is_also_cpu;   /* a simulator claims every type at once */
    const char *defect; /* why it cannot run kernels, to follow its name; or NULL */
    char name[256], platform[256], driver[256];
    int64_t memory_bytes, largest_buffer;
    double merit; /* ranks devices of one kind */
    device_figures figures;
    void *handle; /* its cl_device_id */
};

typedef struct device_memory device_memory;
typedef struct executable executable;

/* Host memory that the device can copy to and from on its own. */
typedef struct pinned_memory {
    device_memory *buffer;
    void *data;
} pinned_memory;

typedef union fence {
    void *event;
    uint64_t job;
} fence;

/* Where an array's first element is. */
typedef struct binding {
    device_memory *memory;
    int64_t offset; /* in elements */
} binding;

typedef struct log_sink {
    gpucl_log_callback *callback; /* or NULL */
    void *user_data;
    struct log_book *book; /* if not NULL, it collects the cells' lines in place of the callback */
} log_sink;

typedef struct run_arguments {
    const binding *inputs; /* of arrays */
    const double *numbers; /* of scalars, by the same index */
    const binding *outputs;
    device_memory *const *scratch;
    int record; /* which failure record; -1 if the plan cannot fail */
    uint64_t seed;
    uint32_t run;
    bool goes_backwards; /* the last cells are taken first, where the back end can */
    gpucl_progress_callback *progress;
    void *progress_data;
    log_sink log;
    double *statistics; /* when profiling, it must live until collect() */
} run_arguments;

/* A kernel of the library's own OpenCL C. The texts are the program's key, and need not outlive the call. */
typedef struct own_kernel {
    const char *source, *options, *name;
    int group_size;
} own_kernel;

typedef struct own_argument {
    enum { ARGUMENT_MEMORY, ARGUMENT_LONG, ARGUMENT_BYTES } kind;
    device_memory *memory; /* may be NULL */
    int64_t number;
    const void *bytes;
    size_t size;
} own_argument;

/* Between the host's memory and the device's. */
typedef struct side_copy {
    device_memory *memory;
    size_t offset, size;
    void *host;
    bool is_upload;
    fence after;
} side_copy;

typedef struct backend {
    const struct backend_ops *ops;
    bool went_backwards; /* the last large run did */
    gpucl_device device;
    bool is_profiling;
    char *cache_directory; /* the context's; NULL for none */
    double longest_launch; /* seconds; a longer one is made in pieces */
} backend;

typedef struct backend_ops {
    /* Finishes the queue first. */
    void (*destroy)(backend *backend);

    /* Memory is fully aligned. Queued work that uses it still completes after its release. */
    gpucl_status (*allocate)(backend *backend, size_t size, device_memory **out);
    void (*release)(backend *backend, device_memory *memory);
    /* Lets a device that reads_host_memory() read the host's memory in place. */
    gpucl_status (*borrow)(backend *backend, const void *data, size_t size, device_memory **out);
    void (*give_back)(backend *backend, device_memory *memory);

    /* For a device that does not read the host's memory. The first waits for the queue. */
    gpucl_status (*pin)(backend *backend, size_t size, pinned_memory *out);
    void (*unpin)(backend *backend, pinned_memory *pinned);

    /* Sizes are never 0. These three block. */
    gpucl_status (*write)(backend *backend, device_memory *memory, size_t offset, const void *data,
                          size_t size);
    gpucl_status (*read)(backend *backend, device_memory *memory, size_t offset, void *out, size_t size);
    gpucl_status (*map)(backend *backend, device_memory *memory, size_t offset, size_t size, bool writable,
                        void **out);
    /* These are only queued. */
    gpucl_status (*unmap)(backend *backend, device_memory *memory, void *data);
    gpucl_status (*zero)(backend *backend, device_memory *memory, size_t size);
    gpucl_status (*read_later)(backend *backend, device_memory *memory, size_t offset, void *out,
                               size_t size);
    /* Runs beside the queue, once that has passed `after`. Uploads keep their order, and so do downloads.
     * Later work may use their memory once `*done` has passed, or if it is queued behind that. The C loop has
     * neither function. */
    gpucl_status (*copy_aside)(backend *backend, const side_copy *copy, fence *done);
    gpucl_status (*queue_behind)(backend *backend, fence done);

    /* From load(), warm_up() and run(), GPUCL_ERROR_INTERNAL means that the device refuses this schedule. The
     * plan must outlive the executable. */
    gpucl_status (*load)(backend *backend, const translate_request *request, const plan *plan,
                         double *statistics, executable **out);
    /* Does any compiling that the first run would otherwise do. It does not wait for the queue. */
    gpucl_status (*warm_up)(backend *backend, executable *executable, bool reports_progress);
    void (*unload)(backend *backend, executable *executable);
    gpucl_status (*run)(backend *backend, executable *executable, const run_arguments *arguments);
    /* Builds the program if it is new, and queues the groups. The C loop has no such function. */
    gpucl_status (*launch_own)(backend *backend, const own_kernel *kernel, int64_t group_count,
                               const own_argument *arguments, size_t argument_count, double *statistics);

    /* Records start clear. `*all` is the host's copy of all of them. Those asked for are up to date there
     * once the queue has passed this point. */
    gpucl_status (*fetch_records)(backend *backend, int first, int count, const failure_record **all);
    /* No queued run may be using it. */
    void (*clear_record)(backend *backend, int record);

    gpucl_status (*finish)(backend *backend);
    gpucl_status (*place_fence)(backend *backend, fence *out);
    gpucl_status (*wait_fence)(backend *backend, fence fence);
    bool (*has_passed)(backend *backend, fence fence);
    void (*release_fence)(backend *backend, fence fence);

    /* Waits for the profiled runs, and adds their times to their statistics. */
    void (*collect)(backend *backend);
} backend_ops;

/* True of all but a card. A simulator that plays a CPU still claims memory of its own. */
static inline bool reads_host_memory(const device_figures *device)
{
    return device->kind != DEVICE_GPU || device->shares_host_memory;
}

/* The callback may change the floating-point environment. */
static inline void report_to_host(gpucl_progress_callback *progress, double done, void *progress_data)
{
    progress(done, progress_data);
    float_environment_reset();
}

gpucl_status c_loop_open(int core_limit, backend **out);

/* The devices of all platforms. One with a defect keeps its place, so that the others keep their indices. */
const gpucl_device *opencl_devices(int *count);
/* Why drivers or devices are missing or unusable. It is "" only if there are devices and none is. */
const char *opencl_omissions(void);
gpucl_status opencl_open(const gpucl_device *device, int core_limit, bool profile, backend **out);

#endif
