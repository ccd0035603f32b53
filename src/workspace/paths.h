/* paths.h: small facts about absolute paths, which may hold any bytes. */
#ifndef WORKSPACE_PATHS_H
#define WORKSPACE_PATHS_H

#include "tree/path.h"

#include <glib.h>

char *path_join(const char *folder, const char *name);
/* What path_below() gives, or else the whole path. */
const char *path_seen_from(const char *folder, const char *path);
/* Where `path` would be if the folder `from` were at `to`; NULL if it is not inside. */
char *path_moved(const char *path, const char *from, const char *to);
/* With the links resolved, as far as it exists. */
char *path_resolve(const char *path);
/* Whether anything is there, even a link that leads nowhere. */
gboolean path_is_taken(const char *path);
/* On one line, as valid UTF-8. */
char *path_display(const char *path);

/* Sets "cannot VERB PATH: reason", with a next step. Returns FALSE. */
gboolean path_fail(GError **error, int code, const char *verb, const char *path);

#endif
