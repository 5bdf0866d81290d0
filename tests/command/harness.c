#include "command/harness.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 64 };

static char folder[] = GPUCL_BUILD_DIR "/tests/command-XXXXXX";

void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    write_text("number.js", "function (n) { return n; }");
    write_text("copy.js", "function (a) { return a[this.thread.x]; }");
    write_text("copy2.js", "function (a) { return a[this.thread.y][this.thread.x]; }");
    write_text("twice.js",
               "function twice(v) { return 2 * v; }\nfunction () { return twice(this.thread.x) + 1; }");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

void leave_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void read_start(const char *path, char *text, size_t capacity)
{
    FILE *file = fopen(path, "rb");

    text[file ? fread(text, 1, capacity - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

static pid_t start(const char *words, const char *out_path, const char *err_path)
{
    char program[] = GPUCL_BUILD_DIR "/gpucl", *argv[MAX_WORDS + 1] = {program}, *copy = strdup(words);
    int count = 1;
    for (char *word = strtok(copy, " "); word && count < MAX_WORDS; word = strtok(NULL, " "))
        argv[count++] = word;

    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out_path, O_WRONLY | O_CREAT | O_NOCTTY, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err_path, O_WRONLY | O_CREAT | O_NOCTTY, 0600);
    int error = posix_spawn(&child, program, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(copy);
    cr_assert_eq(error, 0, "cannot start %s", program);
    return child;
}

const outcome *gpucl_into(const char *words, const char *out_path, const char *err_path)
{
    static outcome last;
    struct rusage usage;
    int status;

    remove("stdout");
    remove("stderr");
    cr_assert_gt(wait4(start(words, out_path, err_path), &status, 0, &usage), 0);
    read_start("stdout", last.out, sizeof last.out);
    read_start("stderr", last.err, sizeof last.err);
    cr_assert(WIFEXITED(status), "gpucl %s: ended by signal %d\n%s", words, WTERMSIG(status), last.err);
    last.status = WEXITSTATUS(status);
    last.peak_bytes = (int64_t)usage.ru_maxrss * 1024;
    return &last;
}

const outcome *gpucl(const char *words)
{
    return gpucl_into(words, "stdout", "stderr");
}

void expect_output(const char *words, const char *out)
{
    const outcome *run = gpucl(words);

    cr_assert_eq(run->status, 0, "gpucl %s: status %d\n%s", words, run->status, run->err);
    cr_expect_str_eq(run->out, out, "gpucl %s printed\n%s\nnot\n%s", words, run->out, out);
}

void expect_refusal(const char *words, int status, const char *cause)
{
    const outcome *run = gpucl(words);

    cr_expect_eq(run->status, status, "gpucl %s: status %d\n%s", words, run->status, run->err);
    cr_expect(strstr(run->err, cause), "gpucl %s does not say '%s':\n%s", words, cause, run->err);
    cr_expect_str_empty(run->out, "gpucl %s printed %s", words, run->out);
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");

    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

void expect_text(const char *path, const char *text)
{
    char held[256];

    read_start(path, held, sizeof held);
    cr_expect_str_eq(held, text, "%s has changed", path);
}

void write_npy(const char *path, const char *header, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");

    cr_assert(file && strlen(header) < UINT8_MAX);
    fprintf(file, "\x93NUMPY%c%c%c%c%s\n", 1, 0, (int)strlen(header) + 1, 0, header);
    cr_assert(fwrite(data, 1, size, file) == size && fclose(file) == 0);
}
