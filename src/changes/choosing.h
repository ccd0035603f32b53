/* choosing.h: which candidates must run, and why. */
#ifndef CHANGES_CHOOSING_H
#define CHANGES_CHOOSING_H

#include "changes/candidate.h"

#include <glib.h>

/* Decides for all, and marks the plan. Fails only for a bad base. */
gboolean choosing_decide(Reuse *reuse, GError **error);

/* The first reason stands. Mark the plan again afterwards. */
void candidate_must_run(Candidate *one, const char *format, ...) G_GNUC_PRINTF(2, 3);
void choosing_mark_plan(Reuse *reuse);

/* A path of the inventory, as the user knows it. */
char *choosing_show_path(const Reuse *reuse, const char *path);

#endif
