/* A second process of this command, whose standard output is read line by line. It is all that the check asks
 * of the operating system. */
#ifndef GPUCL_TOOLS_CHECK_PROCESS_H
#define GPUCL_TOOLS_CHECK_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct worker {
    intptr_t process, output;
} worker;

typedef enum worker_news { WORKER_WROTE, WORKER_ENDED, WORKER_IS_SILENT } worker_news;

/* `settings` are NAME=VALUE, end with NULL, and overrule the environment. Says why if it fails. */
bool worker_start(worker *worker, char *const *argv, const char *const *settings);

/* Waits up to `seconds` for each byte. The line loses its newline, and whatever does not fit. */
worker_news worker_read_line(worker *worker, int seconds, char *line, size_t size);

/* Waits for its end, after bringing that about if `kills`. Returns NULL if it succeeded, and else how it
 * ended, which lasts until the next call. */
const char *worker_finish(worker *worker, bool kills);

/* Prints a line that names the operating system. */
void print_system(void);

/* Each as NAME=VALUE, and then NULL. */
char *const *environment_settings(void);

#endif
