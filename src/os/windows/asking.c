#include "os/windows/asking.h"

#include "os/windows/launch.h"
#include "os/windows/process.h"

#define ASKING_WORD "--press-ctrl-c"

/* The leader if it still runs, and else what it left. */
static void pick(HANDLE process, const char *name, void *pid)
{
    (void)name;
    if (*(DWORD *)pid == 0)
        *(DWORD *)pid = GetProcessId(process);
}

bool ask_to_end(const Job *job)
{
    DWORD pid = job->leader;
    if (pid == 0)
        job_visit(job, pick, &pid);
    wchar_t line[64];
    (void)swprintf(line, ARRAYSIZE(line), L"proctor " ASKING_WORD " %lu", pid);
    PROCESS_INFORMATION asker;
    Launch what = {.program = process_own_program(), .line = line, .flags = DETACHED_PROCESS};
    if (pid == 0 || launch(&what, &asker) != 0)
        return false;
    CloseHandle(asker.hThread);
    CloseHandle(asker.hProcess);
    return true;
}

void asking_serve_if_asked(int argc, char **argv)
{
    if (argc != 3 || strcmp(argv[1], ASKING_WORD) != 0)
        return;
    bool asked = AttachConsole(strtoul(argv[2], NULL, 10)) && SetConsoleCtrlHandler(NULL, TRUE) &&
                 GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    ExitProcess(!asked);
}
