/* Each rank reads and writes its own block of a .npy file.
 *
 * It opens the file alone. In MPI-IO's collective calls, a full disk on one rank can leave the others waiting
 * where no alarm reaches them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "block.h"
#include "cluster.h"
#include "files/atomic_file.h"
#include "files/numpy/npy.h"

static const char extension[] = ".npy", main_key[] = "result";

typedef struct npy_file {
    const char *path; /* for messages */
    MPI_File handle;
    npy_layout layout;
} npy_file;

/* lib/files has left the message. */
static gpucl_status status_of_files(bool ok)
{
    return ok ? GPUCL_OK : GPUCL_ERROR_ARGUMENT;
}

/* MPI's own words seldom name the cause, so set errno to 0 before the call. */
static gpucl_status check_io(const npy_file *file, const char *verb, int code, bool has_moved)
{
    char text[MPI_MAX_ERROR_STRING] = "only a part of its block went through";
    int length, cause = errno;

    if (code == MPI_SUCCESS && has_moved)
        return GPUCL_OK;
    if (code != MPI_SUCCESS)
        MPI_Error_string(code, text, &length);
    return refuse(GPUCL_ERROR_ARGUMENT, "cannot %s %s: %s", verb, file->path, cause ? strerror(cause) : text);
}

/* A write that fills the disk stops short, and only the next one says why. */
static gpucl_status move_bytes(const npy_file *file, bool writes, int64_t offset, char *bytes, size_t size)
{
    gpucl_status status = GPUCL_OK;
    int count = 0;

    for (size_t done = 0; done < size && status == GPUCL_OK; done += (size_t)count) {
        MPI_Offset place = file->layout.start + offset + (int64_t)done;
        int wanted = (int)(size - done);
        MPI_Status outcome;

        errno = count = 0;
        int code = writes ? MPI_File_write_at(file->handle, place, bytes + done, wanted, MPI_BYTE, &outcome)
                          : MPI_File_read_at(file->handle, place, bytes + done, wanted, MPI_BYTE, &outcome);
        if (code == MPI_SUCCESS)
            MPI_Get_count(&outcome, MPI_BYTE, &count);
        status = check_io(file, writes ? "write" : "read", code, count > 0 && count <= wanted);
    }
    return status;
}

static gpucl_status read_elements(void *state, int64_t offset, void *elements, size_t size)
{
    const npy_file *file = state;
    gpucl_status status = move_bytes(file, false, offset, elements, size);

    if (status == GPUCL_OK)
        npy_decode(&file->layout, elements, size);
    return status;
}

static gpucl_status write_elements(void *file, int64_t offset, void *elements, size_t size)
{
    return move_bytes(file, true, offset, elements, size);
}

static gpucl_status move_block(npy_file *file, const char *name, gpucl_array *array, bool writes)
{
    const char *verb = writes ? "write" : "read";
    element_store store = {writes ? write_elements : read_elements, file, file->layout.is_fortran_order};

    errno = 0;
    int code = MPI_File_open(MPI_COMM_SELF, name, writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, MPI_INFO_NULL,
                             &file->handle);
    if (code != MPI_SUCCESS && writes)
        return refuse(GPUCL_ERROR_UNSUPPORTED, "cannot write %s, whose folder not every rank can write to",
                      file->path);
    if (code != MPI_SUCCESS)
        return check_io(file, verb, code, true);

    MPI_File_set_errhandler(file->handle, MPI_ERRORS_RETURN);
    gpucl_status status = writes ? block_store(array, &store) : block_fill(array, &store);
    /* A checkpoint must be on the disk before it replaces the last. */
    errno = 0;
    if (status == GPUCL_OK && writes)
        status = check_io(file, verb, MPI_File_sync(file->handle), true);
    code = MPI_File_close(&file->handle);
    return status == GPUCL_OK ? check_io(file, verb, code, true) : status;
}

static gpucl_status check_name(const char *path)
{
    if (!path)
        return refuse(GPUCL_ERROR_ARGUMENT, "the path is NULL");
    const char *dot = strrchr(path, '.');
    if (!dot || strcasecmp(dot, extension) != 0)
        return refuse(GPUCL_ERROR_ARGUMENT, "ranks share only %s files, and '%s' is not one", extension,
                      path);
    return GPUCL_OK;
}

/* ---- Loading ---- */

static gpucl_status read_header(npy_file *file)
{
    struct stat facts;

    if (stat(file->path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return refuse(GPUCL_ERROR_ARGUMENT, "cannot read %s: it is not a regular file", file->path);
    FILE *stream = fopen(file->path, "rbe");
    if (!stream)
        return refuse(GPUCL_ERROR_ARGUMENT, "cannot open %s: %s", file->path, strerror(errno));

    fstat(fileno(stream), &facts);
    bool ok = npy_read_layout(&(input){stream, file->path, NULL, facts.st_size}, &file->layout);
    fclose(stream);
    return status_of_files(ok);
}

static gpucl_status load(gpucl_mpi_context *cluster, const char *path, const int64_t *parts,
                         gpucl_mpi_array **array)
{
    npy_file file = {.path = path};
    const array_form *form = &file.layout.form;
    gpucl_status status = check_name(path);

    if (status == GPUCL_OK && cluster->transport.base.rank == 0)
        status = read_header(&file);
    if (status == GPUCL_OK)
        status = ranks_spread(cluster, &file.layout, sizeof file.layout);
    if (status == GPUCL_OK)
        status = array_create(cluster, form->type, form->shape, form->rank, parts, array);
    return status == GPUCL_OK ? move_block(&file, path, (*array)->whole, false) : status;
}

gpucl_status gpucl_mpi_array_load(gpucl_mpi_context *cluster, const char *path, const int64_t *parts,
                                  gpucl_mpi_array **array)
{
    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the place for the array is NULL");
    *array = NULL;
    gpucl_status status = call_begin_settled(cluster, CALL_CHANGES);
    return status == GPUCL_OK ? array_keep_if(call_end(cluster, load(cluster, path, parts, array)), array)
                              : status;
}

/* ---- Saving ---- */

/* What rank 0 tells the others of the hidden file that it has begun. */
typedef struct begun_file {
    char name[PATH_MAX];
    int64_t start;
} begun_file;

static gpucl_status begin_file(atomic_file *file, const char *path, const gpucl_array *array, begun_file *out)
{
    array_form form = form_of(array);

    if (!atomic_file_open(file, path, true))
        return status_of_files(false);
    npy_write_header(file->stream, &form);
    out->start = ftello(file->stream);
    memcpy(out->name, file->temporary, sizeof out->name);
    return status_of_files(atomic_file_flush(file));
}

/* An array that every rank has whole is written by the lowest. */
static gpucl_status find_if_writes(gpucl_mpi_context *cluster, const gpucl_mpi_array *array, bool *writes)
{
    transport *transport = &cluster->transport.base;
    size_t size = gpucl_mpi_array_block(array, NULL, NULL);
    bool has_whole = size == gpucl_array_size(array->whole);
    total lowest = whole_total(REDUCE_MIN, has_whole ? transport->rank : transport->rank_count);

    gpucl_status status = transport->combine(transport, &lowest, 1);
    *writes = has_whole ? lowest.whole == transport->rank : size > 0;
    return status;
}

static gpucl_status write_file(const gpucl_mpi_array *array, const char *path, atomic_file *hidden)
{
    gpucl_mpi_context *cluster = array->cluster;
    begun_file begun = {0};
    bool writes = false;

    gpucl_status status = find_if_writes(cluster, array, &writes);
    if (status == GPUCL_OK && cluster->transport.base.rank == 0)
        status = begin_file(hidden, path, array->whole, &begun);
    if (status == GPUCL_OK)
        status = ranks_spread(cluster, &begun, sizeof begun);
    if (status != GPUCL_OK || !writes)
        return status;
    return move_block(&(npy_file){path, .layout.start = begun.start}, begun.name, array->whole, true);
}

static gpucl_status write_keyed_file(const gpucl_mpi_array *array, const char *key, const char *path,
                                     atomic_file *hidden)
{
    const char *dot = strrchr(path, '.');
    char *keyed_path;

    if (strcmp(key, main_key) == 0)
        return write_file(array, path, hidden);
    if (asprintf(&keyed_path, "%.*s.%s%s", (int)(dot - path), path, key, dot) < 0)
        return out_of_memory();
    gpucl_status status = write_file(array, keyed_path, hidden);
    free(keyed_path);
    return status;
}

static gpucl_status check_key(const char *const *keys, size_t index, const char *path)
{
    const char *key = keys[index];

    if (!key)
        return refuse(GPUCL_ERROR_ARGUMENT, "a key is NULL");
    if (strchr(key, '/'))
        return refuse(GPUCL_ERROR_ARGUMENT,
                      "the output '%s' cannot be saved, since its key is no part of a file's name", key);
    for (size_t earlier = 0; earlier < index; earlier++)
        if (strcmp(keys[earlier], key) == 0)
            return refuse(GPUCL_ERROR_ARGUMENT, "two arrays to save as %s have the key '%s'", path, key);
    return GPUCL_OK;
}

static gpucl_status save(gpucl_mpi_context *cluster, gpucl_mpi_array *const *arrays, const char *const *keys,
                         size_t count, const char *path)
{
    atomic_file *files = calloc(count, sizeof *files);
    if (!files)
        return out_of_memory();

    gpucl_status status = check_name(path);
    for (size_t i = 0; i < count && status == GPUCL_OK; i++) {
        status = check_key(keys, i, path);
        if (status == GPUCL_OK)
            status = array_check_readable(cluster, arrays[i]);
    }
    for (size_t i = 0; i < count && status == GPUCL_OK; i++)
        status = write_keyed_file(arrays[i], keys[i], path, &files[i]);
    status = ranks_meet(cluster, status);
    if (status == GPUCL_OK && cluster->transport.base.rank == 0)
        status = status_of_files(atomic_files_commit(files, count));
    for (size_t i = 0; i < count; i++)
        atomic_file_discard(&files[i]);
    free(files);
    return status;
}

gpucl_status gpucl_mpi_array_save_all(gpucl_mpi_array *const *arrays, const char *const *keys, size_t count,
                                      const char *path)
{
    if (count == 0)
        return GPUCL_OK;
    if (!arrays || !arrays[0] || !keys)
        return refuse(GPUCL_ERROR_ARGUMENT, "an array to save, or the list of keys, is NULL");
    gpucl_mpi_context *cluster = arrays[0]->cluster;
    gpucl_status status = call_begin_settled(cluster, CALL_READS);
    return status == GPUCL_OK ? call_end(cluster, save(cluster, arrays, keys, count, path)) : status;
}

gpucl_status gpucl_mpi_array_save(gpucl_mpi_array *array, const char *path)
{
    return gpucl_mpi_array_save_all(&array, (const char *[]){main_key}, 1, path);
}

void gpucl_mpi_abandon_saves(void (*end)(void))
{
    atomic_files_abandon(end);
}
