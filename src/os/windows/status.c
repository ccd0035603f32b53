#include "os/windows/status.h"

#define CLR_EXCEPTION 0xE0434352
#define CPP_EXCEPTION 0xE06D7363

/* The small numbers are signals, as bash numbers them on Windows. */
static const struct {
    DWORD code;
    const char *name;
} names[] = {
    {AS_SIGHUP, "the closing of its console"},
    {AS_SIGINT, "Ctrl-C"},
    {AS_SIGQUIT, "Ctrl-Break"},
    {4, "SIGILL"},
    {6, "SIGABRT"},
    {8, "SIGFPE"},
    {AS_SIGKILL, "SIGKILL"},
    {10, "SIGBUS"},
    {11, "SIGSEGV"},
    {AS_SIGTERM, "SIGTERM"},
    {STATUS_ACCESS_VIOLATION, "an access violation"},
    {STATUS_STACK_OVERFLOW, "a stack overflow"},
    {STATUS_STACK_BUFFER_OVERRUN, "an abort"},
    {STATUS_ILLEGAL_INSTRUCTION, "an illegal instruction"},
    {STATUS_INTEGER_DIVIDE_BY_ZERO, "a division by zero"},
    {STATUS_DLL_NOT_FOUND, "a missing DLL"},
    {STATUS_CONTROL_C_EXIT, "Ctrl-C"},
    {STATUS_BREAKPOINT, "a breakpoint"},
    {CLR_EXCEPTION, "an unhandled .NET exception"},
    {CPP_EXCEPTION, "an unhandled C++ exception"},
};

static const char *name_of(DWORD code)
{
    for (size_t i = 0; i < ARRAYSIZE(names); i++) {
        if (names[i].code == code)
            return names[i].name;
    }
    return NULL;
}

const char *os_signal_name(int code)
{
    const char *name = name_of((DWORD)code);
    return name != NULL ? name : "an exception";
}

void status_decode(DWORD status, OsExit *exit)
{
    /* The system's own error codes are what an unhandled exception leaves. */
    bool is_exception = status >> 28 == 0xC || (status > 0xFFFF && name_of(status) != NULL);
    /* An MSYS program, such as bash, that died of a signal or became a program that crashed. */
    DWORD signal = status % 256 == 0 ? status / 256 : 0;
    bool is_signal = signal > AS_SIGQUIT && signal <= AS_SIGTERM && name_of(signal) != NULL;
    exit->kind = is_exception || is_signal ? OS_SIGNALLED : OS_EXITED;
    exit->code = (int)(is_signal ? signal : status);
}
