/* conflicts.h: finds the foreign processes that a suite's `conflicts` name. */
#ifndef HOST_CONFLICTS_H
#define HOST_CONFLICTS_H

#include "model/suite.h"

#include <glib.h>

typedef struct Conflicts Conflicts;

/* `configured` holds Conflict entries, whose variables are expanded from `env`. */
Conflicts *conflicts_new(const GArray *configured, const char *const *env, GError **error);
void conflicts_free(Conflicts *conflicts); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conflicts, conflicts_free)

/* "Unity -runTests (pid 12)" for one that runs now, or NULL. Any thread. */
char *conflicts_find(const Conflicts *conflicts);

/* Whether an entry ends in ".exe". */
gboolean conflicts_name_windows_program(const Conflicts *conflicts);

/* Adds the name of a lock for each entry. Suites that watch for the same program tend to start it,
 * so they take turns. */
void conflicts_name_locks(const Conflicts *conflicts, GStrvBuilder *names);

#endif
