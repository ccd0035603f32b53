/* machinery.h: tells the processes of test tools from the tests, so that only tests are held to
 * boundaries. It goes by command lines, and so also serves a `run` command that calls such a tool.
 * Any thread. */
#ifndef RUNNERS_MACHINERY_H
#define RUNNERS_MACHINERY_H

#include "os/watch.h"

#include <glib.h>

typedef enum {
    ROLE_TEST,
    /* Of a process with no test above it: */
    ROLE_SHELL,    /* May start programs, which are judged afresh. */
    ROLE_LAUNCHER, /* The same, and may do anything else too. */
    ROLE_COMPILER, /* It and all below it may do anything. */
    /* Of a program that a test process starts: */
    ROLE_WORKER, /* Runs tests too. */
    ROLE_HELPER, /* Runs none, and may start programs. */
} Role;

/* `runner` is a runner's name. */
Role machinery_role_above_tests(const char *runner, const OsActor *process);
Role machinery_role_below_tests(const char *program, const char *words);

/* Whether this is the connection over which the process reports its results. */
gboolean machinery_owns_connection(const OsActor *process, const OsAddress *address);
/* Whether this looks like the one server that a tool opens as it starts. Each of that process's
 * workers then connects to it once. */
gboolean machinery_serves_workers(const OsActor *process, const OsAttempt *listening);
gboolean machinery_owns_database(const char *path);

/* Variables (NAME=VALUE, ending in NULL) that stop a tool's own calls from the test process. */
extern const char *const machinery_environment[];

/* The boundaries (bits) that cannot be watched under this runner, and `why`. */
guint machinery_blind_spots(const char *runner, const char **why);

#endif
