/* Runs the command as a user would, in a folder that belongs to the test. */
#ifndef GPUCL_TESTS_COMMAND_HARNESS_H
#define GPUCL_TESTS_COMMAND_HARNESS_H

#include <criterion/criterion.h>
#include <stdint.h>
#include <string.h>

typedef struct outcome {
    int status;
    char out[1 << 16], err[1 << 16]; /* the start of each stream */
    int64_t peak_bytes;
} outcome;

/* A suite's .init and .fini. The folder starts with a few small kernels, which harness.c lists. */
void enter_folder(void);
void leave_folder(void);

/* `words` are split at spaces. The outcome lasts until the next call. */
const outcome *gpucl(const char *words);

/* The same, with standard output and standard error going to these files. */
const outcome *gpucl_into(const char *words, const char *out_path, const char *err_path);

void expect_output(const char *words, const char *out);

/* Also expects nothing on standard output. */
void expect_refusal(const char *words, int status, const char *cause);

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
void expect_text(const char *path, const char *text);

/* A version 1 file with this dictionary as its header. */
void write_npy(const char *path, const char *header, const void *data, size_t size);

#endif
