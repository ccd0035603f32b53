#include "workspace/repository.h"

#include "base/diag.h"
#include "workspace/entry.h"
#include "workspace/paths.h"

#include <string.h>

/* Without the setting, a sparse checkout's marks would depend on which files are present. */
#define LIST_INDEX                                                                      \
    GIT_ARGS("-c", "core.fsmonitor=", "-c", "sparse.expectFilesOutsideOfPatterns=true", \
             "ls-files", "-z", "--stage", "--debug")

enum {
    SHA1_DIGITS = 40,
    SHA256_DIGITS = 64,
};

void head_clear(Head *head)
{
    g_clear_pointer(&head->branch, g_free);
    g_clear_pointer(&head->commit, g_free);
}

gboolean repository_is_at(const char *top)
{
    g_autofree char *git_folder = git_find_folder(top);
    if (git_folder == NULL)
        return FALSE;
    g_autofree char *common = git_common_folder(git_folder);
    g_autofree char *objects = path_join(common, "objects");
    g_autofree char *refs = path_join(common, "refs");
    return path_is_taken(objects) && path_is_taken(refs);
}

void repository_locate(const char *top, char **git_folder, char **common_folder)
{
    g_autofree char *found = git_find_folder(top);
    g_autofree char *usual = path_join(top, ".git");
    *git_folder = path_resolve(found != NULL ? found : usual);
    g_autofree char *common = git_common_folder(*git_folder);
    *common_folder = path_resolve(common);
}

static OsFileInfo index_file_info(const Repository *repository)
{
    g_autofree char *path = path_join(repository->git_folder, "index");
    OsFileInfo info = {0};
    (void)os_file_info(path, true, &info);
    return info;
}

Repository *repository_new_empty(void)
{
    Repository *repository = g_new0(Repository, 1);
    repository->ignore_rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return repository;
}

Repository *repository_open(const char *top, GError **error)
{
    g_autoptr(Repository) repository = repository_new_empty();
    repository->opened_s = g_get_real_time() / G_USEC_PER_SEC;
    repository->top = g_strdup(top);
    repository_locate(top, &repository->git_folder, &repository->common_folder);

    /* This once, git finds the repository itself, so that it can refuse one of another owner. */
    g_autofree char *parent = g_path_get_dirname(top);
    g_autofree char *ceiling = g_strconcat("GIT_CEILING_DIRECTORIES=", parent, NULL);
    repository->index.file = index_file_info(repository);
    GitCall call = {.folder = top, .args = LIST_INDEX, .env = GIT_ARGS(ceiling)};
    GString *listing = git_call(&call, error);
    if (listing == NULL)
        return NULL;
    index_parse(&repository->index, listing);
    if (!repository_read_head(repository, &repository->head, error))
        return NULL;
    return g_steal_pointer(&repository);
}

void repository_free(Repository *repository)
{
    if (repository == NULL)
        return;
    g_free(repository->top);
    g_free(repository->git_folder);
    g_free(repository->common_folder);
    head_clear(&repository->head);
    index_clear(&repository->index);
    g_clear_pointer(&repository->refs, g_hash_table_unref);
    g_hash_table_unref(repository->ignore_rules);
    g_free(repository);
}

GString *repository_call(const Repository *repository, GitCall call, GError **error)
{
    gboolean has_tree = g_file_test(repository->top, G_FILE_TEST_IS_DIR);
    call.folder = has_tree ? repository->top : repository->git_folder;
    g_autofree char *git_folder = g_strconcat("GIT_DIR=", repository->git_folder, NULL);
    g_autofree char *tree = g_strconcat("GIT_WORK_TREE=", call.folder, NULL);
    call.env = GIT_ARGS(git_folder, tree, "GIT_CONFIG_PARAMETERS='core.hooksPath=/dev/null'");
    return git_call(&call, error);
}

gboolean repository_run(const Repository *repository, const char *const *args, GError **error)
{
    g_autoptr(GString) output = repository_call(repository, (GitCall){.args = args}, error);
    return output != NULL;
}

/* Sets `*line` to NULL when git says no. */
static gboolean ask_line(const Repository *repository, const char *const *args, char **line,
                         GError **error)
{
    gboolean said_no = FALSE;
    g_autoptr(GString) output =
        repository_call(repository, (GitCall){.args = args, .said_no = &said_no}, error);
    *line = output != NULL && !said_no ? g_strdup(g_strchomp(output->str)) : NULL;
    return output != NULL;
}

static char *read_line(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : NULL;
}

static gboolean is_object_name(const char *text)
{
    gsize digits = text != NULL ? strspn(text, "0123456789abcdef") : 0;
    return (digits == SHA1_DIGITS || digits == SHA256_DIGITS) && text[digits] == '\0';
}

gboolean repository_read_ref(const Repository *repository, const char *name, char **commit,
                             GError **error)
{
    *commit = read_line(repository->common_folder, name);
    if (is_object_name(*commit))
        return TRUE;
    g_free(*commit);
    return ask_line(repository, GIT_ARGS("rev-parse", "--quiet", "--verify", name), commit, error);
}

/* The usual forms of HEAD and its branch are read without a process. */
gboolean repository_read_head(const Repository *repository, Head *head, GError **error)
{
    g_autofree char *text = read_line(repository->git_folder, "HEAD");
    if (is_object_name(text)) {
        head->commit = g_steal_pointer(&text);
        return TRUE;
    }
    if (text != NULL && g_str_has_prefix(text, "ref: refs/heads/") && !strstr(text, "/."))
        head->branch = g_strdup(text + strlen("ref: "));
    else if (!ask_line(repository, GIT_ARGS("symbolic-ref", "-q", "HEAD"), &head->branch, error))
        return FALSE;
    if (head->branch != NULL)
        return repository_read_ref(repository, head->branch, &head->commit, error);
    return ask_line(repository, GIT_ARGS("rev-parse", "-q", "--verify", "HEAD"), &head->commit,
                    error);
}

gboolean repository_read_index(const Repository *repository, Index *index, GError **error)
{
    index->file = index_file_info(repository);
    GString *listing = repository_call(repository, (GitCall){.args = LIST_INDEX}, error);
    if (listing != NULL)
        index_parse(index, listing);
    return listing != NULL;
}

gboolean repository_index_is_untouched(const Repository *repository)
{
    OsFileInfo now = index_file_info(repository);
    return file_info_same(&repository->index.file, &now);
}

static char **ask_lines(const Repository *repository, const char *const *args, GError **error)
{
    g_autoptr(GString) output = repository_call(repository, (GitCall){.args = args}, error);
    return output != NULL ? g_strsplit(output->str, "\n", -1) : NULL;
}

/* All but the latest are only in a reflog. Their numbers shift, so each is named by its commit. */
static gboolean add_stash_entries(const Repository *repository, GHashTable *refs, GError **error)
{
    if (!g_hash_table_contains(refs, "refs/stash"))
        return TRUE;
    g_auto(GStrv) commits =
        ask_lines(repository, GIT_ARGS("rev-list", "-g", "refs/stash", "--"), error);
    for (char **commit = commits; commit != NULL && is_object_name(*commit); commit++) {
        g_hash_table_insert(refs, g_strdup_printf("the stash entry %.7s", *commit),
                            g_strdup(*commit));
        g_hash_table_remove(refs, "refs/stash");
    }
    return commits != NULL;
}

GHashTable *repository_read_refs(const Repository *repository, GError **error)
{
    const char *format = "--format=%(if)%(symref)%(then)%(else)%(objectname) %(refname)%(end)";
    g_auto(GStrv) lines = ask_lines(repository, GIT_ARGS("for-each-ref", format), error);
    if (lines == NULL)
        return NULL;
    g_autoptr(GHashTable) refs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (char **line = lines; *line != NULL; line++) {
        const char *space = strchr(*line, ' ');
        if (space != NULL && !g_str_has_prefix(space + 1, SAVED_REFS))
            g_hash_table_insert(refs, g_strdup(space + 1),
                                g_strndup(*line, (gsize)(space - *line)));
    }
    return add_stash_entries(repository, refs, error) ? g_steal_pointer(&refs) : NULL;
}

GHashTable *repository_read_branches_elsewhere(const Repository *repository, GError **error)
{
    const char *format = "--format=%(if)%(worktreepath)%(then)%(HEAD)%(refname)%(end)";
    g_auto(GStrv) lines =
        ask_lines(repository, GIT_ARGS("for-each-ref", format, "refs/heads"), error);
    if (lines == NULL)
        return NULL;
    GHashTable *branches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **line = lines; *line != NULL; line++) {
        if (**line == ' ')
            g_hash_table_add(branches, g_strdup(*line + 1));
    }
    return branches;
}
