/* text_diff.h: shows how files differ from a snapshot's copies of them. */
#ifndef WORKSPACE_TEXT_DIFF_H
#define WORKSPACE_TEXT_DIFF_H

#include "workspace/change.h"
#include "workspace/snapshot.h"

#include <glib.h>

/* A unified diff of the files among `changes`, as valid UTF-8, cut after `most_lines`. A change
 * that has no lines to show is named instead. Call it before the changes are undone. */
char *text_diff(const Snapshot *snapshot, const GPtrArray *changes, guint most_lines);

#endif
