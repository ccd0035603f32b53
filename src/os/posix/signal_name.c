#include "os/scope.h"

#include <signal.h>

#define NAMED(signal) [signal] = #signal

const char *os_signal_name(int code)
{
    static const char *const names[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),    NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL),   NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM),   NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGPROF), NAMED(SIGVTALRM), NAMED(SIGSYS),
        NAMED(SIGIO),
    };
    bool known = code > 0 && (size_t)code < sizeof names / sizeof names[0] && names[code] != NULL;
    return known ? names[code] : "an unnamed signal";
}
