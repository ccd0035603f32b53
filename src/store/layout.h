/* layout.h: the folders under a project's .proctor, and the names of runs in them. */
#ifndef STORE_LAYOUT_H
#define STORE_LAYOUT_H

#include <glib.h>

#define LAYOUT_RUNS "runs"
#define LAYOUT_BUILDS "builds"
#define LAYOUT_HISTORY "history"
#define LAYOUT_MUTATION "mutation"

/* ROOT/.proctor/PART, where `part` may be NULL. If the user cannot write there, a folder for this
 * project in the user's state folder stands in for .proctor. */
char *layout_path(const char *root, const char *part);
/* The same, made if it is missing, and with .proctor ignoring itself in git. */
char *layout_make(const char *root, const char *part, GError **error);

/* "20270102-171500.123-all". The time is UTC, so names sort in the order that runs began. */
char *layout_run_name(gint64 microseconds_since_1970, const char *label);
/* The entries (char *) of `folder` that are named so, the latest first. */
GPtrArray *layout_list_runs(const char *folder);

#endif
