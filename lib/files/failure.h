/* Functions here return false when they fail, having left the message where the cause was known. */
#ifndef GPUCL_FILES_FAILURE_H
#define GPUCL_FILES_FAILURE_H

#include <errno.h>
#include <string.h>

#include <gpucl/gpucl.h>

void set_failure(gpucl_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Macros, so that static analysis sees that they are false. */
#define FAIL(...) (set_failure(GPUCL_ERROR_ARGUMENT, __VA_ARGS__), false)
#define FAIL_NO_MEMORY() (set_failure(GPUCL_ERROR_MEMORY, "out of host memory"), false)
#define FAIL_TO_READ(path) FAIL("cannot read %s: %s", path, strerror(errno))
#define FAIL_TO_WRITE(path) FAIL("cannot write %s: %s", path, strerror(errno))

/* Whether a call to the core library succeeded. */
bool core_succeeded(gpucl_status status);

/* GPUCL_OK, or the status of this thread's last failure. */
gpucl_status status_of(bool ok);

#endif
