#include "os/windows/keeper.h"

#include "os/windows/status.h"
#include "os/windows/streams.h"

static Link *link; /* NULL outside a keeper. */
static bool front_is_gone;
static HANDLE wakeups;
static wchar_t first_folder[LONGEST_PATH];

static void say_exiting(void)
{
    link->keeper_is_exiting = true;
}

void keeper_prepare(void)
{
    GetCurrentDirectoryW(LONGEST_PATH, first_folder);
    wakeups = CreateEventW(NULL, FALSE, FALSE, NULL);
    wchar_t number[32] = L"";
    if (GetEnvironmentVariableW(LINK_VARIABLE, number, ARRAYSIZE(number)) == 0)
        return;
    SetEnvironmentVariableW(LINK_VARIABLE, NULL);
    link =
        MapViewOfFile(LongToHandle(wcstol(number, NULL, 10)), FILE_MAP_WRITE, 0, 0, sizeof *link);
    if (link != NULL)
        (void)atexit(say_exiting);
}

int keeper_front_width(OsStream stream)
{
    return link != NULL && !front_is_gone ? link->widths[stream] : 0;
}

void keeper_lend_console(bool lent)
{
    if (link != NULL)
        link->console_is_lent = lent;
}

/* Only with `attach` is the keeper on the console, and the front says what a key means. */
static BOOL WINAPI leave_to_front(DWORD event)
{
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE); /* Returning would end the process at once. */
    return TRUE;
}

OsKeeperRole os_keeper_split(const OsKeeperOptions *options, int *code)
{
    if (link == NULL)
        return front_run(options, first_folder, code);
    /* Commands would inherit a deafness to Ctrl-C, and could not be asked to end. */
    SetConsoleCtrlHandler(NULL, FALSE);
    SetConsoleCtrlHandler(leave_to_front, TRUE);
    return OS_KEEPER_IS_SELF;
}

void os_keeper_detach(void)
{
    streams_silence();
    front_is_gone = true;
    SetEvent(link->detached);
}

OsKeeperEvent os_keeper_wait(int timeout_ms, int *signal_number)
{
    DWORD timeout = timeout_ms < 0 ? INFINITE : (DWORD)timeout_ms;
    if (link == NULL || front_is_gone) {
        WaitForSingleObject(wakeups, timeout);
        return OS_KEEPER_QUIET;
    }
    HANDLE sources[] = {link->interrupts, link->front, wakeups};
    DWORD which =
        WaitForMultipleObjects(ARRAYSIZE(sources), sources, FALSE, timeout) - WAIT_OBJECT_0;
    if (which > 1)
        return OS_KEEPER_QUIET;
    front_is_gone = which == 1;
    /* A closed console ends the front a moment later, and that is no second interrupt. */
    if (front_is_gone && link->last_signal == AS_SIGHUP)
        return OS_KEEPER_QUIET;
    *signal_number = front_is_gone ? AS_SIGKILL : link->last_signal;
    return OS_KEEPER_INTERRUPT;
}

void os_keeper_wake(void)
{
    SetEvent(wakeups);
}
