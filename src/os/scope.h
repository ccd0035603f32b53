/* scope.h: runs one command at a time and owns every process that descends from it.
 *
 * Call order: new, then any number of (start, wait until OS_SCOPE_ENDED), then free. One thread
 * starts and waits; any thread may call the functions marked so. If the calling process dies,
 * however it dies, everything in its scopes is ended. */
#ifndef OS_SCOPE_H
#define OS_SCOPE_H

#include "os/view.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct OsScope OsScope;

/* Matches by executable and arguments, never by a search of the whole command line. */
typedef struct {
    const char *program;  /* The executable's base name, without ".exe". */
    const char *argument; /* NULL, or text that one argument starts or ends with. */
} OsProcessPattern;

typedef enum {
    OS_MEMORY_PROCESS, /* Resident memory of the largest process. */
    OS_MEMORY_PRIVATE, /* The same, without mapped files and shared memory. */
    OS_MEMORY_TREE,    /* Resident memory of all processes, with shared pages counted once. */
    OS_MEMORY_FIGURE_COUNT,
} OsMemoryFigure;

typedef struct {
    const char *const *argv; /* argv[0] is looked up in the PATH of `env`, or relative to `cwd`. */
    const char *const *env;  /* The whole environment, as NAME=VALUE. */
    const char *cwd;
    bool separate_stdout; /* Otherwise both streams arrive, in order, as OS_SCOPE_OUTPUT. */
    bool attach;          /* Gets the user's terminal, and nothing is captured. */
    bool keep_leftovers;  /* What it leaves running lives until os_scope_end(). */
    /* Build servers: they and their descendants are never ended or reported. */
    const OsProcessPattern *spared;
    size_t spared_count;
    /* NULL, or see watch.h. Build servers cannot outlive a watch, so they are ended, in silence. */
    struct OsWatch *watch;
    /* This figure is kept accurate even where that is costly. Every process is killed once it
     * passes `memory_limit`, unless that is 0. With -1, no samples are taken at all. */
    OsMemoryFigure memory_figure;
    int64_t memory_limit;
    OsView view; /* With one, `cwd` must be absolute. */
} OsCommand;

typedef enum {
    OS_NOT_STARTED, /* `code` is an errno value. */
    OS_EXITED,      /* `code` is the exit status. */
    OS_SIGNALLED,   /* `code` is the signal, or a Windows exception code. */
    OS_LOST,        /* The scope's supervisor was killed, so the status is unknown. */
} OsExitKind;

typedef struct {
    OsExitKind kind;
    int code;
    int64_t cpu_us;
    int64_t peak_bytes[OS_MEMORY_FIGURE_COUNT]; /* 0: not measured. */
    char largest_process[16]; /* Its name; empty if it ended before it was seen. */
    bool over_memory_limit;   /* It was killed for that. */
    int leftover_count;       /* Processes that outlived the command and had to be ended. */
    char leftovers[256];      /* The first of them, as "sleep (pid 12), redis-server (pid 14)". */
} OsExit;

typedef enum {
    OS_SCOPE_QUIET,  /* The wait ran out. */
    OS_SCOPE_OUTPUT, /* Standard error, and standard output unless it is separate. */
    OS_SCOPE_STDOUT,
    OS_SCOPE_EXITED, /* Only with keep_leftovers: the command is over, and `exit` says how. */
    OS_SCOPE_ENDED,  /* No process is left and all output was delivered; `exit` is final. */
} OsScopeEventKind;

typedef struct {
    OsScopeEventKind kind;
    const char *bytes; /* Valid until the next call on this scope. */
    size_t length;
    OsExit exit;
} OsScopeEvent;

/* A scope's supervisor may be this same program, started again. Every program that uses scopes
 * calls this first in main(); in a supervisor it never returns. */
void os_scope_serve_if_asked(int argc, char **argv);

OsScope *os_scope_new(void);
/* A command that cannot start is reported by the next wait, as OS_NOT_STARTED. */
void os_scope_start(OsScope *scope, const OsCommand *command);
/* A negative timeout is no limit. With keep_leftovers, OS_SCOPE_ENDED also comes unasked once
 * nothing is left, and with no OS_SCOPE_EXITED before it if the command never started or was ended.
 */
void os_scope_wait(OsScope *scope, int timeout_ms, OsScopeEvent *event);

/* Any thread; no effect on an idle scope. Asks every process to end, and kills those that are
 * left after `grace_ms`. A later call may shorten the grace. OS_SCOPE_ENDED follows in bounded
 * time, and processes ended this way are not counted as leftovers. */
void os_scope_end(OsScope *scope, int grace_ms);
/* Any thread. Stops or continues every process in the scope. A command that is started on a
 * suspended scope is stopped at once, so resume every scope that was suspended, idle or not. */
void os_scope_suspend(OsScope *scope, bool suspended);

typedef enum {
    OS_REQUEST_QUIT,  /* SIGQUIT: Go and the JVM print their stacks. */
    OS_REQUEST_ABORT, /* SIGABRT: Python's faulthandler prints its stacks. */
    OS_REQUEST_USER2, /* SIGUSR2: Node writes its diagnostic report. */
} OsRequest;
/* Sends `request` to the scope's processes that match, or to all of them for NULL. */
void os_scope_request(OsScope *scope, const OsProcessPattern *who, OsRequest request);

/* Ends whatever still runs. Accepts NULL. */
void os_scope_free(OsScope *scope);

/* "SIGSEGV" for the `code` of OS_SIGNALLED. Static text, never NULL. */
const char *os_signal_name(int code);

/* The words before a shell string, ending in NULL: a shell with errexit and pipefail on. */
const char *const *os_shell_prefix(void);

#endif
