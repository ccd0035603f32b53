/* launch.h: how a slot starts a command. Private to os/. */
#ifndef OS_POSIX_LAUNCH_H
#define OS_POSIX_LAUNCH_H

#include "os/posix/wire.h"

/* Call once. Leaves every signal blocked, with the default action that commands will inherit. */
void launch_prepare(void);

/* Starts the order's command, in a process group of its own unless it is attached. Returns 0, or
 * an errno value; a child that could not become the command is already reaped. */
int launch(const Order *order, pid_t *pid);

/* The command's end of a watch's channel, owned by the watch. */
int watch_channel(const struct OsWatch *watch);

/* For launch(), in the child. Each only makes system calls, and gives an errno value. */
int launch_take_streams_and_folder(const Order *order); /* Or 0. */
int launch_execute(const OsCommand *command);           /* Returns only on failure. */

#endif
