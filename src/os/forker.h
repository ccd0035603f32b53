/* forker.h: runs one program again and again, from one thread of a process that has no other child.
 *
 * A program that has proctor's runtime in it (mutation/schemata/native/runtime.inc) stays as a
 * server, stopped before any of its own code, and each run is a fork of that. Any other is started
 * anew each time, as is one whose libraries have by then a thread or an open file. */
#ifndef OS_FORKER_H
#define OS_FORKER_H

#include "os/scope.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct OsForker OsForker;

typedef struct {
    bool with_stderr; /* Otherwise it is dropped. */
    void (*on_output)(const char *bytes, size_t length, void *data);
    void *data;
} OsForkerOptions;

/* NULL where the runtime does not work. */
OsForker *os_forker_new(const OsForkerOptions *options);
/* Waits for it, and kills what it leaves in its process group. `argv[0]` is the same each time.
 * Only `kind` and `code` of the answer are set. */
OsExit os_forker_run(OsForker *forker, const char *const *argv, const char *const *env);
void os_forker_free(OsForker *forker); /* Accepts NULL. */

#endif
