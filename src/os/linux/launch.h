/* launch.h: how a slot starts a command. Private to os/. */
#ifndef OS_LINUX_LAUNCH_H
#define OS_LINUX_LAUNCH_H

#include "os/linux/wire.h"

/* Call once. Leaves every signal blocked, with the default action that commands will inherit. */
void launch_prepare(void);

/* Starts the order's command, in a process group of its own unless it is attached. Returns 0, or
 * an errno value; a child that could not become the command is already reaped. */
int launch(const Order *order, pid_t *pid);

#endif
