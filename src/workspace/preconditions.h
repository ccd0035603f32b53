/* preconditions.h: what a team may demand of every repository before its tests run. */
#ifndef WORKSPACE_PRECONDITIONS_H
#define WORKSPACE_PRECONDITIONS_H

#include "workspace/survey.h"

#include <glib.h>

/* Each adds a line (char *) to `faults` for each path or repository that falls short. A failure
 * means that git could not say. */
gboolean precondition_clean(const Survey *survey, GPtrArray *faults, GError **error);
gboolean precondition_pushed(const Survey *survey, GPtrArray *faults, GError **error);

/* Copies the workspace, ignored files and git folders included, into the user's state folder, and
 * returns where. Folders with a skip marker are left out. */
char *precondition_back_up(const Bounds *bounds, GError **error);

#endif
