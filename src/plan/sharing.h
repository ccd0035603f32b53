/* sharing.h: what a suite does to the working tree that a suite beside it would notice. */
#ifndef PLAN_SHARING_H
#define PLAN_SHARING_H

#include "model/suite.h"
#include "model/workspace.h"
#include "plan/plan.h"

#include <glib.h>

/* The folder, from the root, in which a suite's `*path` starts: `cwd`, unless a variable at its
 * start names one. That variable is then taken off. */
const char *sharing_folder_of(const Suite *suite, const char *cwd, const char **path);

/* For each of the plan's suites, a list of names (char *) for the reports and logs that it writes,
 * and for those of others that its globs match. Two suites with a name in common would each take
 * the other's file for its own. A name may repeat. */
GPtrArray *sharing_list_files(const Plan *plan, const char *root, gboolean with_coverage);

/* Whether it places a file that another suite would take for the project's own. */
gboolean sharing_changes_tree(const Suite *suite, WorkspaceMode mode);

#endif
