/* watch_filter.h: the seccomp filter of a watch, and its way over a socket: the watch offers the
 * program, the command installs it just before it starts, and sends back the listener. Private to
 * os/. */
#ifndef OS_LINUX_WATCH_FILTER_H
#define OS_LINUX_WATCH_FILTER_H

#include "os/watch.h"

#include <sys/types.h>

typedef struct {
    int listener; /* -1 if the filter was refused, */
    int error;    /* with this errno value. */
    pid_t slot;
} Installation;

bool watch_filter_offer(int channel, OsWatchTopics topics);
/* Makes only system calls, so it may follow vfork(). */
void watch_filter_install(int channel);
/* False if the channel closed first: the command never started. */
bool watch_filter_await(int channel, Installation *installation);

#endif
