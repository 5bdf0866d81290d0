#include "os/dynamic_library.h"

#ifndef _WIN32
#include <dlfcn.h>

dynamic_library *dynamic_library_open(const char *file)
{
    return dlopen(file, RTLD_NOW | RTLD_LOCAL);
}

void *dynamic_library_find(dynamic_library *library, const char *name)
{
    return library ? dlsym(library, name) : dlsym(RTLD_DEFAULT, name);
}

const char *dynamic_library_error(void)
{
    const char *reason = dlerror();

    return reason ? reason : "the system gives no reason";
}
#endif
