/* saves.h: tells a person's saves from the tests' own writes, over many runs.
 *
 * The system does not say who wrote a file. Between runs it is a person. During a run it is taken
 * for a test if the settings say so; or if the file is no source code, was never saved between
 * runs, and either is new or changed in the run before too. */
#ifndef CHANGES_SAVES_H
#define CHANGES_SAVES_H

#include "changes/reuse.h"

#include <glib.h>

typedef struct Saves Saves;

Saves *saves_new(void);
void saves_free(Saves *saves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Saves, saves_free)

/* Before a run: the first path that a person has changed since the last run began, or NULL. */
char *saves_find(Saves *saves, const Reuse *reuse);
/* The run starts. With `tests_write_elsewhere`, every change is a person's. */
void saves_begin_run(Saves *saves, const Reuse *reuse, gboolean tests_write_elsewhere);
/* Whether a change to `path` (absolute) outdates the run. From one thread, until end_run. */
gboolean saves_outdates_run(const Saves *saves, const char *path);
void saves_end_run(Saves *saves, const Reuse *reuse);

#endif
