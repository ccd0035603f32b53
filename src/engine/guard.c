#include "engine/guard.h"

extern const Guard guard_memory;
extern const Guard guard_boundaries;
extern const Guard guard_metrics;
extern const Guard guard_workspace;
extern const Guard guard_audit;
extern const Guard guard_restore;
extern const Guard guard_preconditions;
extern const Guard guard_view;
extern const Guard guard_regenerates;
extern const Guard guard_files;
extern const Guard guard_locks;
extern const Guard guard_conflicts;
extern const Guard guard_wsl;

/* A run that waits for its turn to restore must not hold a share of the machine yet. */
static const Guard *const guards[] = {
    &guard_workspace,     &guard_audit,  &guard_restore,   &guard_locks,
    &guard_preconditions, &guard_view,   &guard_conflicts, &guard_files,
    &guard_regenerates,   &guard_memory, &guard_metrics,   &guard_boundaries,
    &guard_wsl,           NULL,
};

const Guard *const *guard_all(void)
{
    return guards;
}
