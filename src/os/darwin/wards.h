/* wards.h: macOS gives every orphan to launchd, so proctor works out whose it would have been.
 * An orphan belongs to the nearest living guardian that its environment names; or else to the slot
 * that saw it born, or in whose command's session it is. Private to os/. */
#ifndef OS_DARWIN_WARDS_H
#define OS_DARWIN_WARDS_H

#include "os/posix/process.h"

#define GUARDIANS_VARIABLE "PROCTOR_GUARDIANS="

/* In a slot: that variable for its commands, naming it, its keeper and its front. Static. */
const char *wards_variable(void);
/* The queue of this process, which then also tells of the forks and exits of those followed. */
void wards_use_queue(int queue);
/* In a slot. Forgets the last command's. `has_session` says that the leader began one. */
void wards_follow(pid_t leader, bool has_session);
void wards_hear(pid_t pid, unsigned notes);

/* 0 if it has none. */
pid_t wards_guardian_of(const Process *orphan);

#endif
