/* system.h: the calls and names in which Linux and macOS differ. Private to os/.
 *
 * Functions that return int fail as system calls do. No new descriptor survives an exec. */
#ifndef OS_POSIX_SYSTEM_H
#define OS_POSIX_SYSTEM_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __APPLE__
#include "os/darwin/names.h"
#else
#define WAIT_FOR_ANY_KIND __WALL
#define RECEIVE_PRIVATELY MSG_CMSG_CLOEXEC
#define SPAWN_PRIVATELY 0
#define RESIDENT_UNIT 1024 /* Of ru_maxrss. */
#endif

int system_pipe(int ends[2]);
int system_socket_pair(int ends[2]);
int system_tcp_socket(void);
int system_accept(int listener);
void system_acknowledge_now(int connection);
/* For those that came with RECEIVE_PRIVATELY. */
void system_keep_private(const int *descriptors, int count);
void system_close_from(int lowest);

/* A descriptor for poll() that tells of these signals, which must be blocked. */
int system_signals_open(const sigset_t *wanted);
/* After fork(): the child's own descriptor. */
int system_signals_inherit(int source, const sigset_t *wanted);
/* The next one's number, or 0. `from_terminal` is also set where the system cannot tell. */
int system_signals_next(int source, bool *from_terminal);

/* What ps calls this process. */
void system_set_name(const char *name);

/* Makes the new file `to` share the blocks and mode of `from`, if the system can do that. */
bool system_clone(int from, const char *to);
/* Copies within the kernel as far as it can, and gives the number of bytes. */
int64_t system_copy_start(int from, int to, int64_t size);
int system_flush_file(int file);
int system_flush_disk(int file_on_it);

#endif
