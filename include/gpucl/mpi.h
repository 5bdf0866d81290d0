/* gpucl on the ranks of an MPI communicator. Link with gpucl_mpi as well as gpucl.
 *
 * Arrays are split into a slab or a block for each rank, and each rank computes its own cells. Kernels and
 * pipelines are ordinary ones, made in gpucl_mpi_context_local(). gpucl sends the elements that they read.
 *
 * Calls are collective unless they say otherwise: every rank makes them in the same order, with the same
 * arguments and the same kernel settings, and gets the same status and message. Make them from one thread at
 * a time, which MPI must allow to call it. gpucl never initialises or finalises MPI. */
#ifndef GPUCL_MPI_H
#define GPUCL_MPI_H

#include <mpi.h>

#include <gpucl/gpucl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpucl_mpi_context gpucl_mpi_context;
typedef struct gpucl_mpi_array gpucl_mpi_array;

/* ---- Contexts ---- */

/* Opens a device for each rank. The ranks of a node take its devices in turn, and CPU ranks share out the
 * cores that they may run on. gpucl's messages go through duplicates of `communicator`. If that has a
 * Cartesian topology, grids with as many axes are split along it. */
GPUCL_API gpucl_status gpucl_mpi_context_create(MPI_Comm communicator, gpucl_mode mode,
                                                gpucl_mpi_context **cluster);

/* The same with the choices of gpucl_context_create_with(), which may differ from rank to rank.
 * GPUCL_ANY_DEVICE and a `core_limit` of 0 mean the shares above. */
GPUCL_API gpucl_status gpucl_mpi_context_create_with(MPI_Comm communicator, gpucl_mode mode, int device,
                                                     int core_limit, int flags, gpucl_mpi_context **cluster);

/* Frees the context, its arrays, and the local context with all that it made. Call it before MPI_Finalize. */
GPUCL_API void gpucl_mpi_context_destroy(gpucl_mpi_context *cluster);

/* This rank's context, which belongs to `cluster`. Not collective. */
GPUCL_API gpucl_context *gpucl_mpi_context_local(const gpucl_mpi_context *cluster);

/* Blocks until all ranks' work so far is done, and returns any failure that no call has reported yet. */
GPUCL_API gpucl_status gpucl_mpi_context_wait(gpucl_mpi_context *cluster);

/* Give it the status of a call that was this rank's alone. It returns that of the lowest rank that failed,
 * with its message, so that all ranks stop together. */
GPUCL_API gpucl_status gpucl_mpi_context_agree(gpucl_mpi_context *cluster, gpucl_status status);

/* The bytes of elements that this rank has sent for kernels on other ranks to read. Not collective. */
GPUCL_API int64_t gpucl_mpi_context_bytes_sent(const gpucl_mpi_context *cluster);

/* ---- Arrays ---- */

/* An array of zeros. Each rank holds a slab of consecutive rows, which may be none. Every rank holds an array
 * of rank 0, as a slab of one row. */
GPUCL_API gpucl_status gpucl_mpi_array_create(gpucl_mpi_context *cluster, gpucl_type type,
                                              const int64_t *shape, size_t rank, gpucl_mpi_array **array);

/* The same, with its first three axes cut into `parts`, whose product is the number of ranks. Ranks take the
 * blocks in row-major order. With NULL, gpucl chooses as for a pipeline, and may give every rank all of a
 * small array. */
GPUCL_API gpucl_status gpucl_mpi_array_create_blocks(gpucl_mpi_context *cluster, gpucl_type type,
                                                     const int64_t *shape, size_t rank, const int64_t *parts,
                                                     gpucl_mpi_array **array);
GPUCL_API void gpucl_mpi_array_release(gpucl_mpi_array *array);

/* Of the whole array. Not collective. */
GPUCL_API gpucl_type gpucl_mpi_array_type(const gpucl_mpi_array *array);
GPUCL_API size_t gpucl_mpi_array_rank(const gpucl_mpi_array *array);
GPUCL_API const int64_t *gpucl_mpi_array_shape(const gpucl_mpi_array *array);

/* Which elements this rank holds: `first` and `count` get an entry for each axis. Returns their size in
 * bytes. Either pointer may be NULL. Not collective. */
GPUCL_API size_t gpucl_mpi_array_block(const gpucl_mpi_array *array, int64_t *first, int64_t *count);

/* The same, telling only of the first axis. */
GPUCL_API size_t gpucl_mpi_array_slab(const gpucl_mpi_array *array, int64_t *first_row, int64_t *row_count);

/* As gpucl_array_write() and gpucl_array_read(), with each rank giving or getting only its own elements. A
 * slab is a block, so the two pairs do the same. */
GPUCL_API gpucl_status gpucl_mpi_array_write_block(gpucl_mpi_array *array, const void *data, size_t size);
GPUCL_API gpucl_status gpucl_mpi_array_read_block(gpucl_mpi_array *array, void *out, size_t size);
GPUCL_API gpucl_status gpucl_mpi_array_write_slab(gpucl_mpi_array *array, const void *data, size_t size);
GPUCL_API gpucl_status gpucl_mpi_array_read_slab(gpucl_mpi_array *array, void *out, size_t size);

/* The same, with each rank giving or getting the whole array. */
GPUCL_API gpucl_status gpucl_mpi_array_write(gpucl_mpi_array *array, const void *data, size_t size);
GPUCL_API gpucl_status gpucl_mpi_array_read(gpucl_mpi_array *array, void *out, size_t size);

/* Reads the whole array to rank `root` alone. Other ranks' `out` and `size` are ignored. */
GPUCL_API gpucl_status gpucl_mpi_array_gather(gpucl_mpi_array *array, int root, void *out, size_t size);

/* A value for the calls below, and for no other but gpucl_image() and gpucl_untyped(). Not collective. */
GPUCL_API gpucl_value gpucl_mpi_array_value(gpucl_mpi_array *array);

/* ---- Array operations ----
 * As those of <gpucl/operations.h> and <gpucl/fft.h>, but each waits for all ranks. A result is a new array
 * and never a view, and is split as gpucl_mpi_array_create_blocks() chooses. */

GPUCL_API gpucl_status gpucl_mpi_array_cumsum(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_cummin(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_cummax(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_sort(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_argsort(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_compress(gpucl_mpi_array *mask, gpucl_mpi_array *array,
                                                gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_fft(gpucl_mpi_array *array, const int *axes, size_t axis_count,
                                           gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_ifft(gpucl_mpi_array *array, const int *axes, size_t axis_count,
                                            gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_transpose(gpucl_mpi_array *array, const int *axes, size_t axis_count,
                                                 gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_reshape(gpucl_mpi_array *array, const int64_t *shape, size_t rank,
                                               gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_slice(gpucl_mpi_array *array, int axis, int64_t start, int64_t end,
                                             int64_t step, gpucl_mpi_array **result);
GPUCL_API gpucl_status gpucl_mpi_array_full(gpucl_mpi_context *cluster, gpucl_type type, const int64_t *shape,
                                            size_t rank, gpucl_value value, gpucl_mpi_array **array);

/* These keep the split of the array that they write, so a copy also moves elements to another split. */
GPUCL_API gpucl_status gpucl_mpi_array_fill(gpucl_mpi_array *array, gpucl_value value);
GPUCL_API gpucl_status gpucl_mpi_array_copy(gpucl_mpi_array *to, gpucl_mpi_array *from);

/* ---- Files ----
 * Each rank reads and writes only its own block of a .npy file, so all must see the same folder. A file that
 * cannot be read or written gives GPUCL_ERROR_ARGUMENT, and a folder that only some ranks can write to
 * GPUCL_ERROR_UNSUPPORTED. */

/* Makes an array with the file's type and shape. `parts` is as for gpucl_mpi_array_create_blocks(). */
GPUCL_API gpucl_status gpucl_mpi_array_load(gpucl_mpi_context *cluster, const char *path,
                                            const int64_t *parts, gpucl_mpi_array **array);

/* Replaces the file, once every block is on the disk. If this fails, or a rank ends, the old file stays. */
GPUCL_API gpucl_status gpucl_mpi_array_save(gpucl_mpi_array *array, const char *path);

/* The key "result" goes to NAME.npy, and each other to NAME.KEY.npy. None is replaced until all are written.
 */
GPUCL_API gpucl_status gpucl_mpi_array_save_all(gpucl_mpi_array *const *arrays, const char *const *keys,
                                                size_t count, const char *path);

/* As gpucl_file_abandon_saves(), for these saves: a signal's handler may call it. Not collective. */
GPUCL_API void gpucl_mpi_abandon_saves(void (*end)(void));

/* ---- Running ---- */

/* Makes an array of zeros for each output of such a run, split as in a pipeline. Arrays of your own serve
 * too, if those that are stored to are split alike, and only along the cells' axes. */
GPUCL_API gpucl_status gpucl_mpi_kernel_create_outputs(gpucl_mpi_context *cluster, gpucl_kernel *kernel,
                                                       const gpucl_value *arguments, size_t argument_count,
                                                       gpucl_mpi_array **outputs, size_t output_count);

/* As gpucl_kernel_enqueue(), with each rank computing its block of the outputs. An argument that is not a
 * gpucl_mpi_array, and every constant, must be the same on all ranks.
 *
 * The first call with given arrays, whole numbers and settings agrees on what to send, and reports a
 * refusal. Later ones exchange that and nothing else, and block only for that. A kernel with a reduced
 * output waits for all ranks. A run's failure surfaces there, or at the next wait, read or write; it spoils
 * every array that a kernel has written since the last of those. */
GPUCL_API gpucl_status gpucl_mpi_kernel_enqueue(gpucl_kernel *kernel, const gpucl_value *arguments,
                                                size_t argument_count, gpucl_mpi_array *const *outputs,
                                                size_t output_count);

/* As gpucl_pipeline_set_constant(). The value may be a gpucl_mpi_array, which is shared. While that is
 * spoilt, no pipeline runs. */
GPUCL_API gpucl_status gpucl_mpi_pipeline_set_constant(gpucl_mpi_context *cluster, gpucl_pipeline *pipeline,
                                                       const char *name, gpucl_value value);

/* Gets what gpu.save() is given, on every rank. `array` is lent until the callback returns. Of the collective
 * calls, it may make those that read, save or agree. If one fails, the run ends, and it is the run that gives
 * all ranks the same message. */
typedef gpucl_status gpucl_mpi_save_callback(const char *name, gpucl_mpi_array *array, void *user_data);

/* As gpucl_pipeline_run(), with the program's arrays split among the ranks. Arguments may be
 * gpucl_mpi_arrays. `save`, which may be NULL, replaces the pipeline's own save callback. Every rank must
 * have set the same others.
 *
 * If this thread has less than 6 MiB of stack, the program gets one of its own. That is refused unless MPI
 * provides MPI_THREAD_SERIALIZED. */
GPUCL_API gpucl_status gpucl_mpi_pipeline_run(gpucl_mpi_context *cluster, gpucl_pipeline *pipeline,
                                              const gpucl_value *arguments, size_t argument_count,
                                              gpucl_mpi_save_callback *save, void *user_data);

/* As gpucl_pipeline_output(), after such a run. */
GPUCL_API gpucl_status gpucl_mpi_pipeline_output(gpucl_mpi_context *cluster, gpucl_pipeline *pipeline,
                                                 const char *key, gpucl_mpi_array **array);

#ifdef __cplusplus
}
#endif

#define GPUCL_MPI_ARRAY(array) gpucl_mpi_array_value(array)
#define GPUCL_MPI_INTO(...) GPUCL_LIST(gpucl_mpi_array *, __VA_ARGS__)

#endif
