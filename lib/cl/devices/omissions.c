#include "cl/devices/omissions.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cl/loader.h"
#include "os/dynamic_library.h"
#include "os/process.h"

enum { PATH_SIZE = 4096 };

static char notes[3072];

void note_omission(const char *format, ...)
{
    va_list values;

    if (*notes)
        strncat(notes, "; ", sizeof notes - strlen(notes) - 1);
    va_start(values, format);
    vsnprintf(notes + strlen(notes), sizeof notes - strlen(notes), format, values);
    va_end(values);
}

const char *noted_omissions(void)
{
    return notes;
}

/* This is how the loader asks a driver for its platforms. */
static const char *why_no_platform(dynamic_library *driver)
{
    void *(*find_extension)(const char *name);
    cl_int (*list_platforms)(cl_uint room, cl_platform_id * platforms, cl_uint * count);
    void *address = dynamic_library_find(driver, "clGetExtensionFunctionAddress");
    cl_uint count = 0;

    memcpy(&find_extension, &address, sizeof address);
    address = address ? find_extension("clIcdGetPlatformIDsKHR") : NULL;
    if (!address)
        return "is not an OpenCL driver";
    memcpy(&list_platforms, &address, sizeof address);
    if (list_platforms(0, NULL, &count) != CL_SUCCESS || count == 0)
        return "loads but offers no platform, as when its hardware or its kernel module is missing";
    return NULL;
}

static void try_driver(const char *library, const char *named_in)
{
    dynamic_library *driver = dynamic_library_open(library);
    const char *reason = driver ? why_no_platform(driver) : dynamic_library_error();

    if (reason)
        note_omission("%s, which %s names, %s%s", library, named_in, driver ? "" : "does not load: ", reason);
}

static void try_icd_file(const char *path)
{
    char library[PATH_SIZE] = "";
    FILE *file = fopen(path, "r");

    if (!file) {
        note_omission("%s cannot be read", path);
        return;
    }
    bool has_line = fgets(library, sizeof library, file);
    fclose(file);
    library[has_line ? strcspn(library, "\n") : 0] = '\0';
    if (*library)
        try_driver(library, path);
    else
        note_omission("%s names no library", path);
}

static bool is_icd_file(const char *name)
{
    const char *extension = strrchr(name, '.');

    return extension && strcmp(extension, ".icd") == 0;
}

static bool try_folder(const char *folder)
{
    DIR *entries = opendir(folder);
    char path[PATH_SIZE];

    if (!entries)
        return false;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (is_icd_file(entry->d_name) &&
            snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < PATH_SIZE)
            try_icd_file(path);
    closedir(entries);
    return true;
}

static void try_list(const char *libraries)
{
    char library[PATH_SIZE];

    for (size_t length; *libraries; libraries += length + (libraries[length] == ':')) {
        length = strcspn(libraries, ":");
        if (length && snprintf(library, sizeof library, "%.*s", (int)length, libraries) < PATH_SIZE)
            try_driver(library, "OCL_ICD_FILENAMES");
    }
}

/* OCL_ICD_VENDORS is a folder, an .icd file or a library. A file may be one of the usual folder's. */
void note_failed_drivers(void)
{
    const char *chosen = environment_text("OCL_ICD_VENDORS"), *list = environment_text("OCL_ICD_FILENAMES");
    const char *moved = environment_text("OPENCL_VENDOR_PATH"),
               *usual = moved ? moved : "/etc/OpenCL/vendors";
    char path[PATH_SIZE];

    if (list)
        try_list(list);
    if (try_folder(chosen ? chosen : usual) || !chosen)
        return;
    if (!is_icd_file(chosen))
        try_driver(chosen, "OCL_ICD_VENDORS");
    else if (!strchr(chosen, '/') && snprintf(path, sizeof path, "%s/%s", usual, chosen) < PATH_SIZE)
        try_icd_file(path);
    else
        try_icd_file(chosen);
}
