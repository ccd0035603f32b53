#include "workspace/preconditions.h"

#include "base/state_folder.h"
#include "os/disk.h"
#include "workspace/clone.h"
#include "workspace/paths.h"

#include <string.h>

#define BACKUPS "backups"

static gboolean counts_as_dirt(const Survey *survey, const char *path, gboolean untracked)
{
    const Entry *entry = survey_find(survey, path);
    if (survey_is_skipped(survey, path) || (entry != NULL && entry->flags & ENTRY_LEFT_ALONE))
        return FALSE;
    /* A nested repository answers for itself. */
    return !untracked || entry_child(entry, ".git") == NULL;
}

static gboolean list_dirt(const Survey *survey, const Repository *repository, GPtrArray *faults,
                          GError **error)
{
    GitCall call = {.args = GIT_ARGS("status", "--porcelain", "-z", "--no-renames",
                                     "--untracked-files=all", "--ignore-submodules=dirty")};
    g_autoptr(GString) output = repository_call(repository, call, error);
    gsize offset = 0;
    for (const char *row = NULL; output != NULL && (row = git_next_field(output, &offset));) {
        g_autofree char *path = g_canonicalize_filename(row + strlen("XY "), repository->top);
        gboolean untracked = row[0] == '?';
        if (!counts_as_dirt(survey, path, untracked))
            continue;
        g_autofree char *shown = path_display(path_seen_from(survey->bounds->top, path));
        g_ptr_array_add(
            faults, g_strconcat(shown, untracked ? " is untracked" : " is not committed", NULL));
    }
    return output != NULL;
}

gboolean precondition_clean(const Survey *survey, GPtrArray *faults, GError **error)
{
    for (guint i = 0; i < survey->repositories->len; i++) {
        if (!list_dirt(survey, survey->repositories->pdata[i], faults, error))
            return FALSE;
    }
    return TRUE;
}

gboolean precondition_pushed(const Survey *survey, GPtrArray *faults, GError **error)
{
    for (guint i = 0; i < survey->repositories->len; i++) {
        const Repository *repository = survey->repositories->pdata[i];
        if (repository->head.commit == NULL)
            continue;
        GitCall call = {
            .args = GIT_ARGS("rev-list", "--count", repository->head.commit, "--not", "--remotes")};
        g_autoptr(GString) output = repository_call(repository, call, error);
        if (output == NULL)
            return FALSE;
        guint64 count = g_ascii_strtoull(output->str, NULL, 10);
        const char *where = path_seen_from(survey->bounds->top, repository->top);
        g_autofree char *shown = path_display(strcmp(where, ".") == 0 ? "the repository" : where);
        if (count > 0)
            g_ptr_array_add(faults,
                            g_strdup_printf("%s has %" G_GUINT64_FORMAT " %s on no remote", shown,
                                            count, count == 1 ? "commit" : "commits"));
    }
    return TRUE;
}

static gboolean is_worth_a_backup(const Entry *entry, const char *path, gpointer bounds)
{
    return strcmp(entry->name, ".proctor") != 0 && !bounds_is_marked(bounds, entry, path);
}

char *precondition_back_up(const Bounds *bounds, GError **error)
{
    g_autofree char *backups = state_folder_path(BACKUPS);
    if (!bounds_check_outside(bounds, backups, error))
        return NULL;
    g_autofree char *folder = state_folder_make_dated(BACKUPS, path_name(bounds->top), error);
    if (folder == NULL)
        return NULL;
    g_autofree char *copy = path_join(folder, path_name(bounds->top));
    g_autofree char *annex = g_strconcat(copy, ".git", NULL);
    CloneOptions options = {is_worth_a_backup, (gpointer)bounds};
    if (clone_with_git(bounds->top, copy, annex, &options, error))
        return g_steal_pointer(&copy);
    (void)os_remove_tree(folder);
    return NULL;
}
