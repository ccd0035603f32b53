/* sharing.h: what a suite does to the working tree that a suite beside it would notice. */
#ifndef PLAN_SHARING_H
#define PLAN_SHARING_H

#include "model/suite.h"
#include "model/workspace.h"

#include <glib.h>

/* A name for `path`, the suite's report or log, that is equal for all suites that write the same
 * file: each would take the other's for its own. NULL if no other can, and for a NULL `path`. */
char *sharing_name_file(const Suite *suite, const char *path);

/* Whether it places a file that another suite would take for the project's own. */
gboolean sharing_changes_tree(const Suite *suite, WorkspaceMode mode);

#endif
