/* This thread's last error. The message is written where the cause is known; callers pass the status on. */
#ifndef GPUCL_BASE_ERROR_H
#define GPUCL_BASE_ERROR_H

#include <gpucl/gpucl.h>

enum { MESSAGE_SIZE = 8192 };

/* gpucl_last_error() may be one of the arguments. */
void set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
void set_null_message(const char *what);

/* Macros, so that static analysis sees which status they give. */
#define FAIL(status, ...) (set_message(__VA_ARGS__), (gpucl_status)(status))
#define FAIL_NULL(what) (set_null_message(what), (gpucl_status)GPUCL_ERROR_ARGUMENT)
#define FAIL_NO_MEMORY() FAIL(GPUCL_ERROR_MEMORY, "out of host memory")

#endif
