#include "os/dynamic_library.h"

#include <dlfcn.h>
#include <string.h>

dynamic_library *dynamic_library_open(const char *file)
{
    return dlopen(file, RTLD_NOW | RTLD_LOCAL);
}

void *dynamic_library_find(dynamic_library *library, const char *name)
{
    return library ? dlsym(library, name) : dlsym(RTLD_DEFAULT, name);
}

const char *dynamic_library_name_at(const void *address)
{
    Dl_info owner;

    if (!dladdr(address, &owner) || !owner.dli_fname)
        return "";

    const char *slash = strrchr(owner.dli_fname, '/');
    return slash ? slash + 1 : owner.dli_fname;
}
