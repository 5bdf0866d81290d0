#include "files/numpy/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "files/failure.h"

static const char magic[] = "\x93NUMPY";
static const char host_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

enum {
    MAGIC_SIZE = sizeof magic - 1,
    MAX_HEADER_SIZE = 65535,
    WRITE_SIZE = 16 << 20,
    WRITTEN_HEADER_SIZE = 256 /* room for the longest shape, and a multiple of 64 as the format asks */
};

typedef struct npy_reader {
    npy_source *source;
    void *handle;
    const char *path;
    int64_t unread; /* the bytes that the file still holds; negative if that is not known */
    npy_layout layout;
} npy_reader;

/* The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
typedef struct header_parser {
    npy_reader *reader;
    const char *at;
} header_parser;

static bool malformed(const npy_reader *reader)
{
    return FAIL("%s has a malformed .npy header", reader->path);
}

static void skip_spaces(header_parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool take(header_parser *parser, const char *token)
{
    skip_spaces(parser);
    if (strncmp(parser->at, token, strlen(token)) != 0)
        return false;
    parser->at += strlen(token);
    return true;
}

static bool take_string(header_parser *parser, char *out, size_t capacity)
{
    if (!take(parser, "'") && !take(parser, "\""))
        return false;
    const char *end = strchr(parser->at, parser->at[-1]);
    if (!end || (size_t)(end - parser->at) >= capacity)
        return false;
    snprintf(out, capacity, "%.*s", (int)(end - parser->at), parser->at);
    parser->at = end + 1;
    return true;
}

static bool refuse_type(const npy_reader *reader, char kind, size_t size)
{
    const char *path = reader->path;

    switch (kind) {
    case 'c': return FAIL("%s holds complex%zu: convert it to complex64 or complex128", path, 8 * size);
    case 'O': return FAIL("%s holds Python objects, not numbers: convert it with astype(float)", path);
    case 'f': return FAIL("%s holds float%zu: convert it to float32 or float64", path, 8 * size);
    case 'S':
    case 'U': return FAIL("%s holds strings, not numbers", path);
    case 'M':
    case 'm': return FAIL("%s holds dates or times: convert it to int64", path);
    case 'V': return FAIL("%s holds structured records: save each field as an array of its own", path);
    default: return FAIL("%s holds elements of an unknown type", path);
    }
}

static bool parse_descr(header_parser *parser)
{
    npy_reader *reader = parser->reader;
    char descr[32] = "";

    if (take(parser, "["))
        return refuse_type(reader, 'V', 0);
    if (!take_string(parser, descr, sizeof descr))
        return malformed(reader);

    const char *code = descr + strspn(descr, "<>|=");
    size_t size = *code ? strtoul(code + 1, NULL, 10) : 0;
    reader->layout.is_swapped = (descr[0] == '<' || descr[0] == '>') && descr[0] != host_order;
    return find_type(*code, size, &reader->layout.form.type) || refuse_type(reader, *code, size);
}

static bool parse_order(header_parser *parser)
{
    parser->reader->layout.is_fortran_order = take(parser, "True");
    return parser->reader->layout.is_fortran_order || take(parser, "False") || malformed(parser->reader);
}

static bool parse_shape(header_parser *parser)
{
    npy_reader *reader = parser->reader;

    if (!take(parser, "("))
        return malformed(reader);
    for (reader->layout.form.rank = 0; !take(parser, ")"); reader->layout.form.rank++) {
        if (!isdigit((unsigned char)*parser->at))
            return malformed(reader);
        if (reader->layout.form.rank == GPUCL_MAX_RANK)
            return FAIL("%s has more than %d axes", reader->path, GPUCL_MAX_RANK);

        char *end;
        errno = 0;
        reader->layout.form.shape[reader->layout.form.rank] = strtoll(parser->at, &end, 10);
        if (errno)
            return malformed(reader);
        parser->at = end;
        take(parser, "L"); /* as Python 2 wrote it */
        take(parser, ",");
    }
    return true;
}

static bool parse_dictionary(header_parser *parser)
{
    static const struct {
        const char *key;
        bool (*parse)(header_parser *);
    } fields[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    enum { FIELD_COUNT = sizeof fields / sizeof *fields };
    bool is_seen[FIELD_COUNT] = {false};

    if (!take(parser, "{"))
        return malformed(parser->reader);
    for (int entry = 0; entry < FIELD_COUNT; entry++) {
        char key[16];
        if (!take_string(parser, key, sizeof key) || !take(parser, ":"))
            return malformed(parser->reader);

        int field = 0;
        while (field < FIELD_COUNT && strcmp(fields[field].key, key) != 0)
            field++;
        if (field == FIELD_COUNT || is_seen[field])
            return malformed(parser->reader);
        is_seen[field] = true;
        if (!fields[field].parse(parser))
            return false;
        take(parser, ",");
    }
    return take(parser, "}") || malformed(parser->reader);
}

static bool read_exactly(npy_reader *reader, void *out, size_t size)
{
    int64_t count = reader->source(reader->handle, out, size);

    reader->unread -= (int64_t)size;
    if (count < 0)
        return FAIL_TO_READ(reader->path);
    return count == (int64_t)size || FAIL("%s is truncated", reader->path);
}

static bool read_header_size(npy_reader *reader, size_t *out)
{
    unsigned char start[MAGIC_SIZE + 2], size[4] = {0};

    if (!read_exactly(reader, start, sizeof start))
        return false;
    if (memcmp(start, "PK", 2) == 0)
        return FAIL("%s is a .npz archive: end its name in .npz", reader->path);
    if (memcmp(start, magic, MAGIC_SIZE) != 0)
        return FAIL("%s is not a .npy file", reader->path);

    int version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return FAIL("%s is in version %d of the .npy format; versions 1 to 3 are read", reader->path,
                    version);
    if (!read_exactly(reader, size, version == 1 ? 2 : 4))
        return false;
    *out = size[0] | (size_t)size[1] << 8 | (size_t)size[2] << 16 | (size_t)size[3] << 24;
    return *out <= MAX_HEADER_SIZE ||
           FAIL("%s has a header of more than %d bytes", reader->path, MAX_HEADER_SIZE);
}

/* Refuses a short file before memory is spent on what its header promises. A pipe is found out later. */
static bool check_length(const npy_reader *reader)
{
    int64_t needed = form_size(&reader->layout.form);

    if (needed < 0)
        return FAIL("%s has a shape that is too large", reader->path);
    return reader->unread < 0 || reader->unread >= needed ||
           FAIL("%s is truncated: its shape needs %" PRId64 " bytes of data, and it has %" PRId64,
                reader->path, needed, reader->unread);
}

static bool read_header(npy_reader *reader)
{
    size_t size;

    if (!read_header_size(reader, &size))
        return false;
    char *header = calloc(size + 1, 1);
    if (!header)
        return FAIL_NO_MEMORY();
    bool ok = read_exactly(reader, header, size) && parse_dictionary(&(header_parser){reader, header});
    free(header);
    return ok && check_length(reader);
}

static void reverse_bytes(unsigned char *bytes, size_t size)
{
    for (size_t low = 0, high = size - 1; low < high; low++, high--) {
        unsigned char byte = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = byte;
    }
}

void npy_decode(const npy_layout *layout, void *elements, size_t size)
{
    unsigned char *bytes = elements;
    size_t part_size = gpucl_type_size(type_of_parts(layout->form.type));

    if (layout->is_swapped)
        for (size_t at = 0; at < size; at += part_size)
            reverse_bytes(bytes + at, part_size);
    if (layout->form.type == GPUCL_BOOL)
        for (size_t at = 0; at < size; at++)
            bytes[at] = bytes[at] != 0;
}

static bool read_next(npy_reader *reader, unsigned char *out, size_t count)
{
    size_t size = count * gpucl_type_size(reader->layout.form.type);

    if (!read_exactly(reader, out, size))
        return false;
    npy_decode(&reader->layout, out, size);
    return true;
}

/* Moves `index` on to the next element in Fortran's order, and gives that one's row-major position. */
static size_t step_in_fortran_order(const array_form *form, int64_t *index)
{
    int64_t position = 0;

    for (size_t axis = 0; axis < form->rank && ++index[axis] == form->shape[axis]; axis++)
        index[axis] = 0;
    for (size_t axis = 0; axis < form->rank; axis++)
        position = position * form->shape[axis] + index[axis];
    return (size_t)position;
}

/* A strided view would save this work, but every kernel would then run slower than on the same data in C
 * order. */
static bool read_transposed(npy_reader *reader, unsigned char *out, size_t count)
{
    unsigned char piece[1 << 14];
    size_t size = gpucl_type_size(reader->layout.form.type), position = 0;
    int64_t index[GPUCL_MAX_RANK] = {0};

    while (count > 0) {
        size_t piece_count = MIN(count, sizeof piece / size);
        if (!read_next(reader, piece, piece_count))
            return false;
        for (size_t i = 0; i < piece_count; i++) {
            memcpy(out + position * size, piece + i * size, size);
            position = step_in_fortran_order(&reader->layout.form, index);
        }
        count -= piece_count;
    }
    return true;
}

bool npy_read_from(npy_source *source, void *handle, const char *path, int64_t size, host_array *out)
{
    npy_reader reader = {.source = source, .handle = handle, .path = path, .unread = size};

    if (!read_header(&reader) || !host_array_create(out, &reader.layout.form))
        return false;
    size_t count = (size_t)form_count(&reader.layout.form);
    return count == 0 ||
           (reader.layout.is_fortran_order ? read_transposed : read_next)(&reader, out->elements, count);
}

static int64_t read_stream(void *stream, void *bytes, size_t size)
{
    size_t count = fread(bytes, 1, size, stream);

    return count < size && ferror((FILE *)stream) ? -1 : (int64_t)count;
}

bool npy_read(const input *in, host_array *out)
{
    return npy_read_from(read_stream, in->stream, in->path, in->size, out);
}

static void make_header(const array_form *form, char header[WRITTEN_HEADER_SIZE])
{
    size_t size = gpucl_type_size(form->type);
    char *at = header, *end = header + WRITTEN_HEADER_SIZE;

    at +=
        snprintf(at, (size_t)(end - at), "%s%c%c%c%c{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                 magic, 1, 0, WRITTEN_HEADER_SIZE - MAGIC_SIZE - 4, 0, size == 1 ? '|' : host_order,
                 gpucl_type_name(form->type)[0], size);
    for (size_t axis = 0; axis < form->rank; axis++)
        at += snprintf(at, (size_t)(end - at), "%" PRId64 ",", form->shape[axis]);
    snprintf(at, (size_t)(end - at), "%-*s", (int)(end - at - 1), ")}");
    end[-1] = '\n';
}

bool npy_write_to(npy_sink *sink, void *handle, const host_array *array)
{
    size_t size = (size_t)form_size(&array->form);
    char header[WRITTEN_HEADER_SIZE];

    make_header(&array->form, header);
    bool ok = sink(handle, header, sizeof header);
    /* A signal's handler waits for a write to a file to end, so keep each one short. */
    for (size_t done = 0; ok && done < size; done += WRITE_SIZE)
        ok = sink(handle, (const char *)array->elements + done, MIN(WRITE_SIZE, size - done));
    return ok;
}

static bool write_stream(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size;
}

bool npy_write(const output *out, const host_array *array)
{
    (void)npy_write_to(write_stream, out->stream, array); /* a failure stays in the stream's flag */
    return true;
}

bool npy_read_layout(const input *in, npy_layout *out)
{
    npy_reader reader = {.source = read_stream, .handle = in->stream, .path = in->path, .unread = in->size};
    bool ok = read_header(&reader);

    *out = reader.layout;
    out->start = in->size - reader.unread;
    return ok;
}

void npy_write_header(FILE *file, const array_form *form)
{
    char header[WRITTEN_HEADER_SIZE];

    make_header(form, header);
    (void)write_stream(file, header, sizeof header);
}
