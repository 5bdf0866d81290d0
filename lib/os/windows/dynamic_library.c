#include "os/dynamic_library.h"

#ifdef _WIN32
#include <string.h>
#include <windows.h>

/* The current folder is not searched, since anyone may have left a library there. */
dynamic_library *dynamic_library_open(const char *file)
{
    return (dynamic_library *)LoadLibraryExA(file, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

const char *dynamic_library_error(void)
{
    static _Thread_local char text[256];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;

    return FormatMessageA(flags, NULL, GetLastError(), 0, text, sizeof text, NULL) ? text
                                                                                   : "no reason is given";
}

void *dynamic_library_find(dynamic_library *library, const char *name)
{
    FARPROC function = GetProcAddress(library ? (HMODULE)library : GetModuleHandleA(NULL), name);
    void *address;

    memcpy(&address, &function, sizeof address);
    return address;
}
#endif
