/* turn.h: runs that put files back in one workspace take turns. A second one would take what the
 * first one's tests did for the user's work, and put that back. */
#ifndef ENGINE_GUARDS_TURN_H
#define ENGINE_GUARDS_TURN_H

#include "engine/guard.h"
#include "os/file.h"

/* Waits for up to --lock-wait. NULL means that a finding was added. */
OsFileLock *turn_wait(GuardedRun *run, GPtrArray *findings, GPtrArray *notes);

#endif
