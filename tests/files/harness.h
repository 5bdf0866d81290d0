/* A context and an empty current folder for each test. */
#ifndef GPUCL_TESTS_FILES_HARNESS_H
#define GPUCL_TESTS_FILES_HARNESS_H

#include <criterion/criterion.h>

#include <gpucl/files.h>

extern gpucl_context *context;

/* A suite's .init and .fini. */
void enter_folder(void);
void leave_folder(void);

#define OK(call) cr_assert_eq(call, GPUCL_OK, "%s", gpucl_last_error())

/* `path` may end in a part, which is left out. */
void write_text(const char *path, const char *text);

/* The file's array as JSON on one line, or the message if it is refused. It lasts until the next call. */
const char *loaded_text(const char *path);

#endif
