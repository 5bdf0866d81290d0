#include "check/process.h"

#ifdef _WIN32
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "problem.h"

enum { POLL_MILLISECONDS = 10 };

/* A child inherits these, while this process's getenv() goes on reading the C library's own copy. */
static void apply_settings(const char *const *settings, bool undoes)
{
    for (; *settings; settings++) {
        char name[64];
        size_t length = strcspn(*settings, "=");

        snprintf(name, sizeof name, "%.*s", (int)length, *settings);
        SetEnvironmentVariableA(name, undoes ? getenv(name) : *settings + length + 1);
    }
}

/* The command line is passed on whole, so that nothing needs quoting. */
bool worker_start(worker *worker, char *const *argv, const char *const *settings)
{
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION made;
    HANDLE output;

    if (!CreatePipe(&output, &start.hStdOutput, &inherited, 0))
        return FAIL("cannot make a pipe: error %lu", GetLastError());
    SetHandleInformation(output, HANDLE_FLAG_INHERIT, 0);
    /* The child inherits this too, so that its crash opens no dialogue box. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    apply_settings(settings, false);
    bool is_started = CreateProcessW(NULL, GetCommandLineW(), NULL, NULL, TRUE, 0, NULL, NULL, &start, &made);
    DWORD error = GetLastError();
    apply_settings(settings, true);
    CloseHandle(start.hStdOutput);
    if (!is_started) {
        CloseHandle(output);
        return FAIL("cannot start %s: error %lu", argv[0], error);
    }
    CloseHandle(made.hThread);
    *worker = (struct worker){(intptr_t)made.hProcess, (intptr_t)output};
    return true;
}

/* An anonymous pipe cannot be waited on. */
static worker_news read_byte(HANDLE output, int seconds, char *byte)
{
    ULONGLONG deadline = GetTickCount64() + (ULONGLONG)seconds * 1000;
    DWORD count;

    while (PeekNamedPipe(output, NULL, 0, NULL, &count, NULL)) {
        if (count > 0)
            return ReadFile(output, byte, 1, &count, NULL) ? WORKER_WROTE : WORKER_ENDED;
        if (GetTickCount64() >= deadline)
            return WORKER_IS_SILENT;
        Sleep(POLL_MILLISECONDS);
    }
    return WORKER_ENDED;
}

worker_news worker_read_line(worker *worker, int seconds, char *line, size_t size)
{
    size_t length = 0;
    worker_news news;
    char byte;

    while ((news = read_byte((HANDLE)worker->output, seconds, &byte)) == WORKER_WROTE && byte != '\n')
        if (byte != '\r' && length + 1 < size)
            line[length++] = byte;
    line[length] = '\0';
    return news;
}

const char *worker_finish(worker *worker, bool kills)
{
    static char words[64];
    HANDLE process = (HANDLE)worker->process;
    DWORD status = 0;

    if (kills)
        TerminateProcess(process, EXIT_FAILURE);
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    CloseHandle((HANDLE)worker->output);
    snprintf(words, sizeof words, "exit status 0x%lx", status);
    return status ? words : NULL;
}

void print_system(void)
{
    puts("host: Windows");
}

char *const *environment_settings(void)
{
    return _environ;
}
#endif
