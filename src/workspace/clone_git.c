/* Makes the repositories in a copy its own: git writes absolute paths between a working tree and
 * its git folders, and in a plain copy those still lead to the originals. */
#include "workspace/clone.h"

#include "base/out_file.h"
#include "tree/git.h"
#include "workspace/git_folder.h"
#include "workspace/paths.h"
#include "workspace/repository.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const CloneOptions *options;
    const char *annex;
    GPtrArray *tops;      /* The original working trees. */
    GPtrArray *originals; /* The folders that were copied, */
    GPtrArray *copies;    /* and where to. */
    GHashTable *in_use;   /* The copied git folders that a copied working tree points to. */
    GHashTable *commons;  /* The copied common folders. */
} Relocation;

static gboolean wants_and_notes_top(const Entry *entry, const char *path, gpointer data)
{
    Relocation *relocation = data;
    const CloneOptions *options = relocation->options;
    if (options->wants != NULL && !options->wants(entry, path, options->data))
        return FALSE;
    if (entry_child(entry, ".git") != NULL && repository_is_at(path))
        g_ptr_array_add(relocation->tops, g_strdup(path));
    return TRUE;
}

static gboolean is_lasting(const Entry *entry G_GNUC_UNUSED, const char *path, gpointer folder)
{
    return !git_file_is_passing(path_below(folder, path));
}

/* Where the copy of `folder` is, after making one if there is none. */
static char *copy_of(Relocation *relocation, const char *folder, GError **error)
{
    for (guint i = 0; i < relocation->originals->len; i++) {
        g_autofree char *copy =
            path_moved(folder, relocation->originals->pdata[i], relocation->copies->pdata[i]);
        if (copy != NULL && path_is_taken(copy))
            return g_steal_pointer(&copy);
    }
    g_autofree char *copy = g_strdup_printf("%s/%u", relocation->annex, relocation->copies->len);
    if (g_mkdir_with_parents(relocation->annex, 0700) != 0) {
        path_fail(error, errno, "create", relocation->annex);
        return NULL;
    }
    if (!clone_path(folder, copy, &(CloneOptions){is_lasting, (gpointer)folder}, error))
        return NULL;
    g_ptr_array_add(relocation->originals, g_strdup(folder));
    g_ptr_array_add(relocation->copies, g_strdup(copy));
    return g_steal_pointer(&copy);
}

static gboolean write_pointer(const char *folder, const char *name, const char *prefix,
                              const char *target, GError **error)
{
    g_autofree char *path = path_join(folder, name);
    g_autofree char *text = g_strconcat(prefix, target, "\n", NULL);
    (void)os_remove_tree(path);
    return out_file_put_whole(path, text, -1, 0644, error);
}

static gboolean repoint_setting(const char *git_folder, const char *name, const char *top,
                                GError **error)
{
    g_autofree char *path = path_join(git_folder, name);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || strstr(text, "worktree = ") == NULL)
        return TRUE;
    g_autoptr(GString) output =
        git_output("/", GIT_ARGS("config", "--file", path, "core.worktree", top), error);
    return output != NULL;
}

static gboolean repoint(Relocation *relocation, const char *real_top, GError **error)
{
    g_autofree char *real_folder = NULL;
    g_autofree char *real_common = NULL;
    repository_locate(real_top, &real_folder, &real_common);
    g_autofree char *common = copy_of(relocation, real_common, error);
    g_autofree char *folder = common != NULL ? copy_of(relocation, real_folder, error) : NULL;
    if (folder == NULL)
        return FALSE;
    g_hash_table_add(relocation->commons, g_strdup(common));
    g_hash_table_add(relocation->in_use, g_strdup(folder));

    g_autofree char *top =
        path_moved(real_top, relocation->originals->pdata[0], relocation->copies->pdata[0]);
    g_autofree char *dot_git = path_join(top, ".git");
    if (strcmp(dot_git, folder) != 0 && !write_pointer(top, ".git", "gitdir: ", folder, error))
        return FALSE;
    if (!repoint_setting(folder, "config.worktree", top, error))
        return FALSE;
    if (strcmp(folder, common) == 0)
        return repoint_setting(folder, "config", top, error);
    return write_pointer(folder, "commondir", "", common, error) &&
           write_pointer(folder, "gitdir", "", dot_git, error);
}

/* Otherwise `git worktree remove` in the copy would remove a real one. */
static void forget_other_worktrees(gpointer common, gpointer unused G_GNUC_UNUSED, gpointer in_use)
{
    g_autofree char *folder = path_join(common, "worktrees");
    g_auto(Entry) worktrees = {0};
    (void)entry_list(&worktrees, folder);
    for (guint32 i = 0; i < worktrees.child_count; i++) {
        g_autofree char *path = path_join(folder, worktrees.children[i].name);
        if (!g_hash_table_contains(in_use, path))
            (void)os_remove_tree(path);
    }
}

gboolean clone_with_git(const char *from, const char *to, const char *annex,
                        const CloneOptions *options, GError **error)
{
    g_autoptr(GPtrArray) tops = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) originals = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) in_use = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) commons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Relocation relocation = {options, annex, tops, originals, copies, in_use, commons};
    g_ptr_array_add(originals, g_strdup(from));
    g_ptr_array_add(copies, g_strdup(to));

    CloneOptions noting = *options;
    noting.wants = wants_and_notes_top;
    noting.data = &relocation;
    gboolean ok = clone_path(from, to, &noting, error);
    for (guint i = 0; ok && i < tops->len; i++)
        ok = repoint(&relocation, tops->pdata[i], error);
    g_hash_table_foreach(commons, forget_other_worktrees, in_use);
    return ok;
}
