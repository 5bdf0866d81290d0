#include "files/failure.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local gpucl_status last_status;

void set_failure(gpucl_status status, const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    last_status = gpucl_set_last_error(status, message);
}

bool core_succeeded(gpucl_status status)
{
    if (status != GPUCL_OK)
        last_status = status;
    return status == GPUCL_OK;
}

gpucl_status status_of(bool ok)
{
    return ok ? GPUCL_OK : last_status;
}
