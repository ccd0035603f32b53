/* repository.h: one git repository of a workspace, as it stood when it was opened. */
#ifndef WORKSPACE_REPOSITORY_H
#define WORKSPACE_REPOSITORY_H

#include "tree/git.h"
#include "workspace/index.h"

#include <glib.h>

typedef struct {
    char *branch; /* "refs/heads/main"; NULL when detached. */
    char *commit; /* NULL when the branch has none yet. */
} Head;

void head_clear(Head *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Head, head_clear)

typedef struct {
    char *top;
    char *git_folder;
    char *common_folder;
    Head head;
    Index index;
    gint64 opened_s; /* Since 1970. */

    /* Only in a snapshot. */
    GHashTable *refs;         /* Name to object. */
    GHashTable *ignore_rules; /* File, placed as ignore.h says, to its text. */
} Repository;

/* Whether a repository has its top at `top`: a test's fixture may hold only part of one. */
gboolean repository_is_at(const char *top);
/* Sets the two folders, with no link in them. */
void repository_locate(const char *top, char **git_folder, char **common_folder);
/* Reads HEAD and the index. */
Repository *repository_open(const char *top, GError **error);
Repository *repository_new_empty(void);
void repository_free(Repository *repository); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, repository_free)

/* Calls git on this repository, even when its ".git" is gone, and never on one that holds it. No
 * hook runs. The call's `folder` and `env` are not used. */
GString *repository_call(const Repository *repository, GitCall call, GError **error);
gboolean repository_run(const Repository *repository, const char *const *args, GError **error);

/* These ask how things stand now. */
gboolean repository_read_head(const Repository *repository, Head *head, GError **error);
gboolean repository_read_index(const Repository *repository, Index *index, GError **error);
gboolean repository_index_is_untouched(const Repository *repository);
/* Name to object, with the stash's entries; without proctor's own refs and those that merely point
 * to another. */
GHashTable *repository_read_refs(const Repository *repository, GError **error);
/* Sets `*commit` to NULL if there is no such ref. */
gboolean repository_read_ref(const Repository *repository, const char *name, char **commit,
                             GError **error);
/* The set of branches that other worktrees have checked out. */
GHashTable *repository_read_branches_elsewhere(const Repository *repository, GError **error);

#define SAVED_REFS "refs/proctor/saved/"

#endif
