/* watch.h: sees what a command's processes are about to do, and can refuse it. It guards against
 * accidents: a process that means to get past it can.
 *
 * Call order: new, start one command with it (OsCommand.watch), wait until that has ended, end. */
#ifndef OS_WATCH_H
#define OS_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct OsWatch OsWatch;

typedef enum {
    OS_WATCH_PROCESSES = 1 << 0,   /* FORK and EXECUTE */
    OS_WATCH_CONNECTIONS = 1 << 1, /* CONNECT and CONNECT_LOCAL */
    OS_WATCH_PORTS = 1 << 2,       /* LISTEN */
    OS_WATCH_SQLITE = 1 << 3,      /* OPEN_SQLITE */
    OS_WATCH_FILES = 1 << 4,       /* LOOK. Goes with no other topic. */
} OsWatchTopics;

typedef enum {
    OS_ATTEMPT_FORK,          /* From the new process, so too late to refuse. EXECUTE may follow. */
    OS_ATTEMPT_EXECUTE,       /* `path` (NULL if there is no such program) and `words` */
    OS_ATTEMPT_CONNECT,       /* `address`; a datagram that is sent there counts too. */
    OS_ATTEMPT_CONNECT_LOCAL, /* `path`, of a Unix socket */
    OS_ATTEMPT_LISTEN,        /* `address`, where port 0 is any free one */
    OS_ATTEMPT_OPEN_SQLITE,   /* `path` */
    /* `path` is opened, run or asked about, by the program at `words`. It has no lineage. */
    OS_ATTEMPT_LOOK,
} OsAttemptKind;

typedef struct {
    char host[46]; /* In numbers. */
    int port;
    bool is_loopback;
} OsAddress;

typedef struct {
    uint64_t id;   /* No other process has had it, and it lasts through EXECUTE. */
    char *program; /* The executable's name. */
    char *words;   /* The command line, joined by spaces. A long one is cut. */
} OsActor;

typedef struct {
    OsAttemptKind kind;
    OsActor *lineage; /* From the command, or an orphan of it, down to the process that acts. */
    size_t lineage_length;
    const char *path; /* Absolute. */
    const char *words;
    OsAddress address;
    bool changed_threads; /* Another thread than the one that listens gave it the address. */
} OsAttempt;

/* Called on the watch's own thread, while the caller waits. False makes its call fail (EPERM). */
typedef bool (*OsWatchJudge)(const OsAttempt *attempt, void *data);

/* NULL if no watch can be set up here. */
OsWatch *os_watch_new(OsWatchTopics topics, OsWatchJudge judge, void *data);
/* Frees it. Gives NULL if it saw everything, or else static text that says why not. A command whose
 * watch fails runs all the same. */
const char *os_watch_end(OsWatch *watch);

#endif
