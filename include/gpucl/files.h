/* gpucl's files: arrays loaded from and saved to NumPy's files, text tables, JSON, PNG, HDF5 and NetCDF-4.
 * This is a library of its own, gpucl_files. docs/files.md describes the formats.
 *
 * The end of a path, in either case, says which format it has. A path to load may go on to name a part of
 * the file: "data.npz:key", "data.json:key", "data.csv:column" or "run.h5:/group/dataset".
 *
 * Every call blocks, and is safe from any thread. A file that cannot be read or written gives
 * GPUCL_ERROR_ARGUMENT, and a format whose library is missing gives GPUCL_ERROR_UNSUPPORTED. */
#ifndef GPUCL_FILES_H
#define GPUCL_FILES_H

#include <gpucl/gpucl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gpucl_file_format {
    GPUCL_FILE_UNKNOWN = 0,
    GPUCL_FILE_NPY = 1,
    GPUCL_FILE_NPZ = 2,
    GPUCL_FILE_JSON = 3,
    GPUCL_FILE_TABLE = 4, /* .csv, .tsv, .txt, .dat */
    GPUCL_FILE_PNG = 5,
    GPUCL_FILE_HDF5 = 6 /* .h5, .hdf5, and NetCDF-4's .nc and .nc4 */
} gpucl_file_format;

/* Looks at the name alone, which may include a part. */
GPUCL_API gpucl_file_format gpucl_file_format_of(const char *path);

/* Makes a row-major array, which is the caller's to release. It has the file's own type; text is float64.
 * A PNG gives uint8 or uint16 of shape (height, width, 4), ready for gpucl_image(). */
GPUCL_API gpucl_status gpucl_file_load(gpucl_context *context, const char *path, gpucl_array **array);

/* Makes an argument as the command does, from a path or from JSON itself, such as "-3" or "[[1, 2]]". A PNG
 * is marked as an image. JSON, in a file or not, gives a number, a boolean, or an array of `json_type`, which
 * is GPUCL_FLOAT32 or GPUCL_FLOAT64. If `value` is an array, its `data` is the caller's to release. */
GPUCL_API gpucl_status gpucl_file_load_value(gpucl_context *context, const char *text, gpucl_type json_type,
                                             gpucl_value *value);

/* Waits for the array, which may be a view, and replaces the file with it. No other thread may use the
 * array's memory meanwhile. If this fails, or the process ends, an existing file stays as it was. */
GPUCL_API gpucl_status gpucl_file_save(gpucl_array *array, const char *path);

/* Saves `count` arrays under their keys; gpucl_file_save() uses the key "result". A .npz or HDF5 file holds
 * them all. In other formats "result" goes to NAME.EXT and each other one to NAME.KEY.EXT, and no file is
 * replaced until all are written. */
GPUCL_API gpucl_status gpucl_file_save_all(gpucl_array *const *arrays, const char *const *keys, size_t count,
                                           const char *path);

/* Find out, before a long run, what would stop a save. The first tries the file that would hold `key`, and
 * changes nothing. The second says whether the format can hold such an array. */
GPUCL_API gpucl_status gpucl_file_check_path(const char *path, const char *key);
GPUCL_API gpucl_status gpucl_file_check_array(const char *path, gpucl_type type, const int64_t *shape,
                                              size_t rank);

/* For the handler of a signal that is to end the process, and safe to call there. Removes the temporary files
 * of saves under way, and calls `end`, which must not return. If files are just taking their names, this
 * returns, and the saving thread does both when all have them. */
GPUCL_API void gpucl_file_abandon_saves(void (*end)(void));

enum { GPUCL_ELEMENT_TEXT_SIZE = 64 };

/* Spells one element as a .json file has it, whatever the locale: in digits that read back exactly, as true
 * or false, as NaN, Infinity or -Infinity, or as [re, im]. An unknown type gives "". */
GPUCL_API void gpucl_file_element_text(gpucl_type type, const void *element,
                                       char text[GPUCL_ELEMENT_TEXT_SIZE]);

#ifdef __cplusplus
}
#endif

#endif
