#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[MESSAGE_SIZE];

const char *gpucl_last_error(void)
{
    return last_error;
}

gpucl_status gpucl_set_last_error(gpucl_status status, const char *message)
{
    return FAIL(status, "%s", message ? message : "");
}

void set_message(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

/* A NULL handle usually comes from a failed call that nobody checked, so that call's message is kept. */
void set_null_message(const char *what)
{
    static const char link[] = " is NULL; an earlier call failed with: ";
    const char *earlier = strstr(last_error, link);

    earlier = earlier ? earlier + strlen(link) : last_error;
    if (*earlier)
        set_message("%s%s%s", what, link, earlier);
    else
        set_message("%s is NULL", what);
}
