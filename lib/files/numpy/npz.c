#include "files/numpy/npz.h"

#include <limits.h>
#include <sys/param.h>
#include <unzip.h>
#include <zip.h>

#include "files/failure.h"
#include "files/name_list.h"
#include "files/numpy/npy.h"

static const char suffix[] = ".npy";

enum { SUFFIX_LENGTH = sizeof suffix - 1, MOST_AT_ONCE = 1 << 30, IS_ENCRYPTED = 1, IS_UTF8 = 1 << 11 };

static voidpf use_stream(voidpf unused, const void *stream, int mode)
{
    (void)unused, (void)mode;
    return (voidpf)stream;
}

static int leave_stream_open(voidpf unused, voidpf stream)
{
    (void)unused, (void)stream;
    return 0;
}

/* With these, minizip takes an open stream in place of a path. */
static zlib_filefunc64_def stream_functions(void)
{
    zlib_filefunc64_def functions;

    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = use_stream;
    functions.zclose_file = leave_stream_open;
    return functions;
}

static bool damaged(const input *in)
{
    return FAIL("%s is damaged, or is not a .npz archive", in->path);
}

/* Makes the wanted member the current one. */
static bool find_member(const input *in, unzFile archive)
{
    name_list keys = {0};
    unz64_file_pos last;
    int status = unzGoToFirstFile(archive);

    for (; status == UNZ_OK; status = unzGoToNextFile(archive)) {
        char name[PATH_MAX] = "";
        if (unzGetCurrentFileInfo64(archive, NULL, name, sizeof name - 1, NULL, 0, NULL, 0) != UNZ_OK)
            return damaged(in);

        size_t length = strlen(name);
        if (length < SUFFIX_LENGTH || strcmp(name + length - SUFFIX_LENGTH, suffix) != 0)
            continue;
        name[length - SUFFIX_LENGTH] = '\0';
        if (in->part && strcmp(name, in->part) == 0)
            return true;
        name_list_add(&keys, name, strlen(name));
        unzGetFilePos64(archive, &last);
    }
    if (status != UNZ_END_OF_LIST_OF_FILE)
        return damaged(in);
    if (in->part || keys.count != 1)
        return refuse_part(in, "array", &keys);
    return unzGoToFilePos64(archive, &last) == UNZ_OK || damaged(in);
}

typedef struct member_reader {
    unzFile archive;
    bool is_corrupt;
} member_reader;

static int64_t read_bytes(void *handle, void *bytes, size_t size)
{
    member_reader *reader = handle;
    size_t done = 0;

    for (int count = 1; count > 0 && done < size; done += (size_t)MAX(count, 0)) {
        count = unzReadCurrentFile(reader->archive, (char *)bytes + done,
                                   (unsigned)MIN(size - done, MOST_AT_ONCE));
        reader->is_corrupt |= count < 0;
    }
    return (int64_t)done;
}

static bool read_member(const input *in, unzFile archive, host_array *out)
{
    unz_file_info64 member;

    if (unzGetCurrentFileInfo64(archive, &member, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK)
        return damaged(in);
    if ((member.flag & IS_ENCRYPTED) ||
        (member.compression_method && member.compression_method != Z_DEFLATED))
        return FAIL("%s is encrypted, or is compressed otherwise than by NumPy", in->path);
    if (member.compressed_size > (uint64_t)in->size ||
        member.uncompressed_size / (member.compression_method ? MOST_DEFLATE_RATIO : 1) >
            member.compressed_size)
        return FAIL("%s is damaged: it claims more data than it holds", in->path);
    if (unzOpenCurrentFile(archive) != UNZ_OK)
        return damaged(in);

    member_reader reader = {.archive = archive};
    bool ok = npy_read_from(read_bytes, &reader, in->path, (int64_t)member.uncompressed_size, out);
    /* Closing compares the checksum. */
    return reader.is_corrupt || (ok && unzCloseCurrentFile(archive) != UNZ_OK) ? damaged(in) : ok;
}

bool npz_read(const input *in, host_array *out)
{
    zlib_filefunc64_def functions = stream_functions();
    unzFile archive = unzOpen2_64(in->stream, &functions);
    if (!archive)
        return damaged(in);

    bool ok = find_member(in, archive) && read_member(in, archive, out);
    unzClose(archive);
    return ok;
}

static bool write_bytes(void *archive, const void *bytes, size_t size)
{
    return zipWriteInFileInZip(archive, bytes, (unsigned)size) == ZIP_OK;
}

/* Uncompressed, as by numpy.savez(). The date is fixed, so that the same arrays give the same file. */
static bool write_member(const output *out, zipFile archive, const char *key, const host_array *array)
{
    zip_fileinfo details = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    char name[PATH_MAX];

    if (snprintf(name, sizeof name, "%s%s", key, suffix) >= (int)sizeof name)
        return FAIL("cannot write %s: the key '%.40s...' is too long", out->path, key);
    if (zipOpenNewFileInZip4_64(archive, name, &details, NULL, 0, NULL, 0, NULL, 0, 0, 0, 0, 0, 0, NULL, 0, 0,
                                IS_UTF8, form_size(&array->form) > INT32_MAX) != ZIP_OK)
        return FAIL_TO_WRITE(out->path);
    return (npy_write_to(write_bytes, archive, array) && zipCloseFileInZip(archive) == ZIP_OK) ||
           FAIL_TO_WRITE(out->path);
}

/* An archive holds any array. */
bool npz_check(const char *path, const array_form *form)
{
    (void)path, (void)form;
    return true;
}

bool npz_write(const output *out, const keyed_arrays *all)
{
    zlib_filefunc64_def functions = stream_functions();
    zipFile archive = zipOpen2_64(out->stream, APPEND_STATUS_CREATE, NULL, &functions);
    if (!archive)
        return FAIL_NO_MEMORY();

    bool ok = true;
    for (size_t i = 0; ok && i < all->count; i++) {
        host_array array;
        ok = host_array_open(&array, all->arrays[i]) && write_member(out, archive, all->keys[i], &array);
        ok = host_array_close(&array, ok);
    }
    bool is_closed = zipClose(archive, NULL) == ZIP_OK;
    return ok && (is_closed || FAIL_TO_WRITE(out->path));
}
