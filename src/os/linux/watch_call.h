/* watch_call.h: turns a system call that the filter stopped into an attempt. Private to os/. */
#ifndef OS_LINUX_WATCH_CALL_H
#define OS_LINUX_WATCH_CALL_H

#include "os/watch.h"

#include <limits.h>
#include <linux/seccomp.h>
#include <sys/types.h>

enum {
    WORDS_ROOM = 32 * 1024,
    REMEMBERED_BINDS = 64,
};

/* Starts as zeros, and serves one call after another. */
typedef struct {
    const char *blind_spot; /* NULL, or why some call could not be read. */
    bool sees_files;        /* Under OS_WATCH_FILES. */

    pid_t thread;
    char path[2 * PATH_MAX];
    char words[WORDS_ROOM];
    /* listen() does not say where, so the latest addresses that bind() gave are kept. */
    struct {
        ino_t socket;
        pid_t thread;
        OsAddress address;
    } binds[REMEMBERED_BINDS];
    size_t bind_count;
} CallReader;

/* Fills all but the lineage, with text that lasts until the next call. False if the call is none of
 * the attempts, as most are. */
bool call_read(CallReader *reader, const struct seccomp_notif *call, OsAttempt *attempt);

#endif
