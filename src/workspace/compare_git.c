#include "workspace/compare.h"

#include "workspace/paths.h"

#include <string.h>

#define SHORT "%.10s"

gboolean compare_index(const Survey *survey, const Repository *repository, GPtrArray *changes,
                       gboolean *differs, GError **error)
{
    *differs = FALSE;
    if (repository_index_is_untouched(repository))
        return TRUE;
    g_auto(Index) now = {0};
    if (!repository_read_index(repository, &now, error))
        return FALSE;
    g_autoptr(GPtrArray) paths = index_differences(&repository->index, &now);
    *differs = paths->len > 0;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = path_join(repository->top, paths->pdata[i]);
        if (!survey_is_skipped(survey, path))
            changes_add(changes, CHANGE_STAGED, path);
    }
    return TRUE;
}

void position_clear(Position *position)
{
    head_clear(&position->head);
    g_clear_pointer(&position->branch_commit, g_free);
}

gboolean position_read(Position *position, const Repository *repository, GError **error)
{
    const char *branch = repository->head.branch;
    position_clear(position);
    return repository_read_head(repository, &position->head, error) &&
           (branch == NULL ||
            repository_read_ref(repository, branch, &position->branch_commit, error));
}

static const char *short_ref(const char *name)
{
    return g_str_has_prefix(name, "refs/heads/") ? name + strlen("refs/heads/") : name;
}

static char *describe_move(const char *what, const char *before, const char *now)
{
    if (before == NULL)
        return g_strdup_printf("%s was created at " SHORT, what, now);
    if (now == NULL)
        return g_strdup_printf("%s was deleted from " SHORT, what, before);
    return g_strdup_printf("%s moved from " SHORT " to " SHORT, what, before, now);
}

static char *describe_head(const Head *head)
{
    if (head->branch != NULL)
        return g_strdup(short_ref(head->branch));
    return g_strdup_printf(SHORT, head->commit != NULL ? head->commit : "nothing");
}

static void add_revision(GString *input, const char *prefix, const char *commit)
{
    if (commit != NULL)
        g_string_append_printf(input, "%s%s\n", prefix, commit);
}

static void add_known_commit(gpointer name G_GNUC_UNUSED, gpointer commit, gpointer input)
{
    add_revision(input, "^", commit);
}

static gboolean name_new_commits(const Repository *repository, const Position *now,
                                 GPtrArray *changes, GError **error)
{
    g_autoptr(GString) input = g_string_new(NULL);
    add_revision(input, "", now->head.commit);
    add_revision(input, "", now->branch_commit);
    if (input->len == 0)
        return TRUE;
    add_revision(input, "^", repository->head.commit);
    if (repository->refs != NULL)
        g_hash_table_foreach(repository->refs, add_known_commit, input);
    /* An audit does not know the other branches of the start, so after a switch it goes by date. */
    gboolean by_date =
        repository->refs == NULL && g_strcmp0(repository->head.branch, now->head.branch) != 0;
    g_autofree char *since =
        g_strdup_printf("--max-age=%" G_GINT64_FORMAT, by_date ? repository->opened_s : 0);
    GitCall call = {
        .args = GIT_ARGS("rev-list", "--ignore-missing", "--max-count=20", "--format=%h %s", since,
                         "--stdin"),
        .input = input,
    };
    g_autoptr(GString) output = repository_call(repository, call, error);
    if (output == NULL)
        return FALSE;
    g_auto(GStrv) lines = g_strsplit(output->str, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        if (**line != '\0' && !g_str_has_prefix(*line, "commit "))
            changes_add(changes, CHANGE_COMMIT, repository->top)->detail =
                g_strconcat("new commit ", *line, NULL);
    }
    return TRUE;
}

gboolean compare_position(const Repository *repository, const Position *now, GPtrArray *changes,
                          GError **error)
{
    const Head *before = &repository->head;
    gboolean switched = g_strcmp0(before->branch, now->head.branch) != 0 ||
                        (before->branch == NULL && g_strcmp0(before->commit, now->head.commit));
    gboolean moved = before->branch != NULL && g_strcmp0(before->commit, now->branch_commit) != 0;
    if (!switched && !moved)
        return TRUE;
    gboolean ok = name_new_commits(repository, now, changes, error);
    if (switched) {
        g_autofree char *from = describe_head(before);
        g_autofree char *to = describe_head(&now->head);
        changes_add(changes, CHANGE_HEAD, repository->top)->detail =
            g_strdup_printf("HEAD switched from %s to %s", from, to);
    }
    if (moved)
        changes_add(changes, CHANGE_HEAD, repository->top)->detail =
            describe_move(short_ref(before->branch), before->commit, now->branch_commit);
    return ok;
}

static void add_moved_names(GHashTable *names, GHashTable *these, GHashTable *others)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, these);
    for (gpointer name = NULL, object = NULL; g_hash_table_iter_next(&each, &name, &object);) {
        gboolean fetched =
            g_str_has_prefix(name, "refs/remotes/") || g_str_has_prefix(name, "refs/prefetch/");
        if (!fetched && g_strcmp0(object, g_hash_table_lookup(others, name)) != 0)
            g_hash_table_add(names, name);
    }
}

gboolean compare_refs(const Repository *repository, GPtrArray *changes, GError **error)
{
    g_autoptr(GHashTable) now = repository_read_refs(repository, error);
    if (now == NULL)
        return FALSE;
    g_autoptr(GHashTable) moved = g_hash_table_new(g_str_hash, g_str_equal);
    add_moved_names(moved, repository->refs, now);
    add_moved_names(moved, now, repository->refs);
    if (repository->head.branch != NULL)
        g_hash_table_remove(moved, repository->head.branch);
    if (g_hash_table_size(moved) == 0)
        return TRUE;
    g_autoptr(GHashTable) elsewhere = repository_read_branches_elsewhere(repository, error);
    if (elsewhere == NULL)
        return FALSE;
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(moved), (GCompareFunc)strcmp);
    for (const GList *name = names; name != NULL; name = name->next) {
        if (g_hash_table_contains(elsewhere, name->data))
            continue;
        Change *change = changes_add(changes, CHANGE_REF, repository->top);
        change->object = g_strdup(g_hash_table_lookup(repository->refs, name->data));
        change->detail =
            describe_move(name->data, change->object, g_hash_table_lookup(now, name->data));
    }
    return TRUE;
}

static gboolean compare_repository(const Survey *survey, const Repository *repository,
                                   GPtrArray *changes, GError **error)
{
    g_autofree char *head_file = path_join(repository->git_folder, "HEAD");
    if (!path_is_taken(head_file)) {
        gboolean folder_is_left = path_is_taken(repository->git_folder);
        /* A snapshot has the folder as an area, whose loss is already listed. */
        if (folder_is_left || survey->purpose == SURVEY_TO_AUDIT)
            changes_add(changes, CHANGE_DELETED,
                        folder_is_left ? head_file : repository->git_folder);
        return TRUE;
    }
    g_auto(Position) now = {0};
    gboolean differs = FALSE;
    return position_read(&now, repository, error) &&
           compare_position(repository, &now, changes, error) &&
           compare_index(survey, repository, changes, &differs, error) &&
           (repository->refs == NULL || compare_refs(repository, changes, error));
}

gboolean compare_workspace(Survey *survey, GPtrArray *changes, GError **error)
{
    /* One part that git cannot read must not hide the changes in the others. */
    GError *first = NULL;
    for (guint i = 0; i < survey->repositories->len; i++)
        compare_repository(survey, survey->repositories->pdata[i], changes, first ? NULL : &first);
    for (guint i = 0; i < survey->areas->len; i++)
        compare_area(survey, survey->areas->pdata[i], changes, first ? NULL : &first);
    if (first == NULL)
        return TRUE;
    g_propagate_error(error, first);
    return FALSE;
}
