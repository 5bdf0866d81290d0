#include "failure.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

gpucl_status refuse(gpucl_status status, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list values;

    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    return gpucl_set_last_error(status, message);
}

gpucl_status status_of_mpi(int code)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;

    if (code == MPI_SUCCESS)
        return GPUCL_OK;
    MPI_Error_string(code, text, &length);
    return refuse(GPUCL_ERROR_LOST, "MPI failed: %s", text);
}
