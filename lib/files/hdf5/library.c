#include "files/hdf5/library.h"

#include "files/failure.h"
#include "os/dynamic_library.h"
#include "os/thread.h"

enum { CAUSE_SIZE = 300 };

hdf5_library h5;

static os_mutex lock = OS_MUTEX_INIT;
static os_once once = OS_ONCE_INIT;
static bool is_loaded;
static H5E_auto2_t callers_printer;
static void *callers_printer_data;

static bool find_function(dynamic_library *library, const char *name, void *place)
{
    void *address = dynamic_library_find(library, name);

    memcpy(place, &address, sizeof address);
    return address != NULL;
}

static bool find_types(dynamic_library *library)
{
    static const char *const names[] = {
        [GPUCL_FLOAT16] = "FLOAT", [GPUCL_FLOAT32] = "FLOAT", [GPUCL_FLOAT64] = "DOUBLE",
        [GPUCL_BOOL] = "INT8",     [GPUCL_INT8] = "INT8",     [GPUCL_UINT8] = "UINT8",
        [GPUCL_INT16] = "INT16",   [GPUCL_UINT16] = "UINT16", [GPUCL_INT32] = "INT32",
        [GPUCL_UINT32] = "UINT32", [GPUCL_INT64] = "INT64",   [GPUCL_UINT64] = "UINT64"};

    for (size_t type = 0; type < sizeof names / sizeof *names; type++) {
        char symbol[32];
        snprintf(symbol, sizeof symbol, "H5T_NATIVE_%s_g", names[type]);
        h5.native_types[type] = dynamic_library_find(library, symbol);
        if (!h5.native_types[type])
            return false;
    }
    return true;
}

static void load(void)
{
    dynamic_library *library = dynamic_library_open(GPUCL_HDF5_SONAME);

    is_loaded = library && find_types(library);
#define QUOTED(name) #name
#define X(name) is_loaded = is_loaded && find_function(library, QUOTED(name), &h5.name);
    HDF5_FUNCTIONS(X)
#undef X
}

bool hdf5_load(const char *path)
{
    run_once(&once, load);
    if (!is_loaded)
        set_failure(GPUCL_ERROR_UNSUPPORTED,
                    "%s needs the HDF5 library, and %s cannot be loaded: install it, or use .npz", path,
                    GPUCL_HDF5_SONAME);
    return is_loaded;
}

bool hdf5_enter(const char *path)
{
    if (!hdf5_load(path))
        return false;
    mutex_lock(&lock);
    h5.H5open();
    h5.H5Eget_auto2(H5E_DEFAULT, &callers_printer, &callers_printer_data);
    h5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return true;
}

void hdf5_leave(void)
{
    h5.H5Eset_auto2(H5E_DEFAULT, callers_printer, callers_printer_data);
    mutex_unlock(&lock);
}

/* The walk goes inwards, so the last cause is the first. A failed search for a filter's plugin hides which
 * filter was wanted. */
static herr_t keep_cause(unsigned depth, const H5E_error2_t *error, void *cause)
{
    (void)depth;
    if (error->desc && !strstr(cause, "required filter"))
        snprintf(cause, CAUSE_SIZE, "%s", error->desc);
    return 0;
}

bool hdf5_fail(const char *verb, const char *path)
{
    char cause[CAUSE_SIZE] = "HDF5 gave no reason";

    h5.H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep_cause, cause);
    return FAIL("cannot %s %s: %s", verb, path, cause);
}

void hdf5_close(hid_t id)
{
    if (id >= 0)
        h5.H5Idec_ref(id);
}
