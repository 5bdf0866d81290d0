#include "check/process.h"

#ifndef _WIN32
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "problem.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): not every unistd.h has it. */

static size_t length_of(const char *const *list)
{
    size_t length = 0;

    while (list[length])
        length++;
    return length;
}

/* getenv() takes the first of two settings of a name. */
static char **environment_with(const char *const *settings)
{
    size_t added = length_of(settings), inherited = length_of((const char *const *)environ);
    char **joined = allocate(added + inherited + 1, sizeof *joined);

    if (joined) {
        memcpy(joined, settings, added * sizeof *joined);
        memcpy(joined + added, environ, inherited * sizeof *joined);
    }
    return joined;
}

static int spawn_into(const int pipe_ends[2], char *const *argv, char *const *environment, pid_t *process)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);

    if (error)
        return error;
    error = posix_spawn_file_actions_addclose(&actions, pipe_ends[0]);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
    if (!error)
        error = posix_spawnp(process, argv[0], &actions, NULL, argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

bool worker_start(worker *worker, char *const *argv, const char *const *settings)
{
    int pipe_ends[2];
    pid_t process = 0;

    /* If this process inherited SIG_IGN, it could not learn how its children end. */
    signal(SIGCHLD, SIG_DFL);
    if (pipe(pipe_ends) != 0)
        return FAIL("cannot make a pipe: %s", strerror(errno));
    char **environment = environment_with(settings);
    int error = environment ? spawn_into(pipe_ends, argv, environment, &process) : ENOMEM;

    free(environment);
    close(pipe_ends[1]);
    if (error)
        close(pipe_ends[0]);
    *worker = (struct worker){process, pipe_ends[0]};
    return !error || FAIL("cannot start %s: %s", argv[0], strerror(error));
}

worker_news worker_read_line(worker *worker, int seconds, char *line, size_t size)
{
    struct pollfd output = {.fd = (int)worker->output, .events = POLLIN};

    for (size_t length = 0;;) {
        int ready = poll(&output, 1, seconds * 1000);
        char byte;

        if (ready < 0 && errno == EINTR)
            continue;
        if (ready == 0)
            return WORKER_IS_SILENT;
        if (read(output.fd, &byte, 1) != 1)
            return WORKER_ENDED;
        if (byte == '\n') {
            line[length] = '\0';
            return WORKER_WROTE;
        }
        if (length + 1 < size)
            line[length++] = byte;
    }
}

const char *worker_finish(worker *worker, bool kills)
{
    static char words[128];
    int status = 0;

    if (kills)
        kill((pid_t)worker->process, SIGKILL);
    while (waitpid((pid_t)worker->process, &status, 0) < 0 && errno == EINTR)
        continue;
    close((int)worker->output);
    if (WIFSIGNALED(status))
        snprintf(words, sizeof words, "signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        snprintf(words, sizeof words, "exit status %d", WEXITSTATUS(status));
    return status ? words : NULL;
}

void print_system(void)
{
    struct utsname system;

    if (uname(&system) >= 0)
        printf("host: %s %s, %s\n", system.sysname, system.release, system.machine);
}

char *const *environment_settings(void)
{
    return environ;
}
#endif
