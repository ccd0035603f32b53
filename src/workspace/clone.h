/* clone.h: plain copies of files and folders, with their modes and times. */
#ifndef WORKSPACE_CLONE_H
#define WORKSPACE_CLONE_H

#include "workspace/entry.h"

#include <glib.h>

/* Any field may be NULL or FALSE. */
typedef struct {
    /* Whether to copy it. A folder comes with its children listed. */
    gboolean (*wants)(const Entry *entry, const char *path, gpointer data);
    gpointer data;
    /* Links lead where they did, except that those into `from` lead into the copy. */
    gboolean redirects_links;
    gboolean unlocks; /* What its owner may not read is first made readable. */
} CloneOptions;

/* Copies a file, link or folder to `to`, where nothing is yet. Sockets and pipes are left out. */
gboolean clone_path(const char *from, const char *to, const CloneOptions *options, GError **error);

/* Copies the folder `from` so that git in the copy never reaches a real repository. Git folders
 * that lie outside `from` are copied into the folder `annex`, which is made if need be. */
gboolean clone_with_git(const char *from, const char *to, const char *annex,
                        const CloneOptions *options, GError **error);

#endif
