/* front.h: what a scope needs from the process that the user started. Private to os/. */
#ifndef OS_POSIX_FRONT_H
#define OS_POSIX_FRONT_H

#include <stdbool.h>
#include <sys/types.h>

/* The process group of the user's job. */
pid_t front_group(void);

/* While the terminal is lent, the front leaves Ctrl-C to the command that has it. */
void front_lend_terminal(bool lent);

#endif
