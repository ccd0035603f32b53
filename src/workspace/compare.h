/* compare.h: how a workspace differs now from a survey of it. Nothing here changes the workspace.
 * Each function adds to `changes`; what it added before a failure still holds. */
#ifndef WORKSPACE_COMPARE_H
#define WORKSPACE_COMPARE_H

#include "workspace/change.h"
#include "workspace/survey.h"

#include <glib.h>

/* All of the below. */
gboolean compare_workspace(Survey *survey, GPtrArray *changes, GError **error);

/* The files of one area. A git folder that is not the one surveyed is one change, of its root. */
gboolean compare_area(Survey *survey, Area *area, GPtrArray *changes, GError **error);

/* `*differs` tells whether the index does at all, also in paths that are exempt. */
gboolean compare_index(const Survey *survey, const Repository *repository, GPtrArray *changes,
                       gboolean *differs, GError **error);

/* Where HEAD and the surveyed branch stand now. */
typedef struct {
    Head head;
    char *branch_commit;
} Position;

void position_clear(Position *position);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Position, position_clear)

gboolean position_read(Position *position, const Repository *repository, GError **error);
/* Names the commits made since the survey too. */
gboolean compare_position(const Repository *repository, const Position *now, GPtrArray *changes,
                          GError **error);

/* Refs besides the surveyed branch, but for those that other worktrees and fetches move. */
gboolean compare_refs(const Repository *repository, GPtrArray *changes, GError **error);

#endif
