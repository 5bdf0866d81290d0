#include "interrupts.h"

#ifdef _WIN32
#include <windows.h>

#include <gpucl/files.h>

static void end_process(void)
{
    TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

/* This has a thread of its own. If a save is just ending, the saving thread ends the process instead. */
static BOOL WINAPI on_console_event(DWORD event)
{
    (void)event;
    gpucl_file_abandon_saves(end_process);
    Sleep(INFINITE);
    return TRUE;
}

/* There is no gpucl-mpi here, and so no other saves. */
void interrupts_catch(void (*abandon_saves)(void (*end)(void)))
{
    (void)abandon_saves;
    SetConsoleCtrlHandler(on_console_event, TRUE);
}
#endif
