/* git_folder.h: what each file in a git folder is for, which decides whether it is put back. */
#ifndef WORKSPACE_GIT_FOLDER_H
#define WORKSPACE_GIT_FOLDER_H

#include "workspace/entry.h"

#include <glib.h>

/* In a git folder while all of it is being put back, so that half of one never passes for whole. */
#define GIT_FOLDER_UNFINISHED "proctor-unfinished"

typedef enum {
    GIT_PART_STATE, /* Settings, hooks, or a merge in progress: put back exactly. */
    GIT_PART_TRACE, /* Likewise, but too slight to be reported. */
    GIT_PART_STORE, /* Objects: put back if lost, and never removed. */
    GIT_PART_OTHER, /* Refs, logs, the index and the rest: as files, only with the whole folder. */
} GitPart;

typedef enum {
    GIT_FOLDER_OWN = 1 << 0,    /* It has this worktree's HEAD and index. */
    GIT_FOLDER_COMMON = 1 << 1, /* It has the objects and refs. */
} GitFolderRole;

/* `path` is relative to the git folder. */
GitPart git_part_of(const char *path, GitFolderRole roles);
/* Locks and temporary files, which must never be brought back. */
gboolean git_file_is_passing(const char *path);

/* Whether the folder at `path` is still the one that `root` describes, however much git has done in
 * it. If not, it was deleted, wrecked or made anew, and is put back whole. */
gboolean git_folder_is_same(const Entry *root, const char *path, GitFolderRole roles);

#endif
