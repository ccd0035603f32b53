#include "workspace/ignore.h"

#include "base/out_file.h"
#include "workspace/paths.h"

#include <errno.h>
#include <string.h>

#define LOCAL_RULES ".git/info/exclude"
#define USER_RULES ".git/info/user-exclude"
#define SETTINGS ".git/config"

static void remember_file(Repository *repository, const char *key, const char *path)
{
    char *text = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, NULL, NULL))
        g_hash_table_insert(repository->ignore_rules, g_strdup(key), text);
}

void ignore_remember_folder(Repository *repository, const char *folder)
{
    g_autofree char *path = path_join(folder, ".gitignore");
    if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        remember_file(repository, path_below(repository->top, path), path);
}

gboolean ignore_remember_settings(Repository *repository, GError **error)
{
    gboolean unset = FALSE;
    GitCall call = {
        .args = GIT_ARGS("config", "-z", "--type=path", "--get", "core.excludesFile"),
        .said_no = &unset,
    };
    g_autoptr(GString) setting = repository_call(repository, call, error);
    if (setting == NULL)
        return FALSE;
    g_autofree char *user_rules =
        unset ? g_build_filename(g_get_user_config_dir(), "git", "ignore", NULL)
              : g_canonicalize_filename(setting->str, repository->top);
    remember_file(repository, USER_RULES, user_rules);
    g_autofree char *local_rules = path_join(repository->common_folder, "info/exclude");
    remember_file(repository, LOCAL_RULES, local_rules);

    call.args = GIT_ARGS("config", "--type=bool", "--default=false", "--get", "core.ignoreCase");
    g_autoptr(GString) ignore_case = repository_call(repository, call, error);
    if (ignore_case == NULL)
        return FALSE;
    g_hash_table_insert(
        repository->ignore_rules, g_strdup(SETTINGS),
        g_strconcat("[core]\nexcludesFile=" USER_RULES "\nignoreCase=", ignore_case->str, NULL));
    return TRUE;
}

static void question_clear(gpointer data)
{
    g_free(((IgnoreQuestion *)data)->path);
}

GArray *ignore_questions_new(void)
{
    GArray *questions = g_array_new(FALSE, FALSE, sizeof(IgnoreQuestion));
    g_array_set_clear_func(questions, question_clear);
    return questions;
}

/* "./" keeps a name that starts with a colon from being read as pathspec magic. */
static char *wording_of(const IgnoreQuestion *question)
{
    return g_strconcat("./", path_below(question->repository->top, question->path), NULL);
}

static gboolean ask_git(const Repository *repository, GPtrArray *questions, GError **error)
{
    g_autoptr(GString) input = g_string_new(NULL);
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < questions->len; i++) {
        char *wording = wording_of(questions->pdata[i]);
        g_string_append_len(input, wording, (gssize)strlen(wording) + 1);
        g_hash_table_insert(asked, wording, questions->pdata[i]);
    }
    gboolean none = FALSE;
    GitCall call = {
        .args = GIT_ARGS("check-ignore", "--no-index", "-z", "--stdin"),
        .input = input,
        .said_no = &none,
    };
    g_autoptr(GString) output = repository_call(repository, call, error);
    if (output == NULL)
        return FALSE;
    gsize offset = 0;
    for (const char *path = NULL; (path = git_next_field(output, &offset)) != NULL;) {
        IgnoreQuestion *question = g_hash_table_lookup(asked, path);
        if (question != NULL)
            question->ignored = TRUE;
    }
    return TRUE;
}

static gboolean make_folder(const char *top, const char *relative, GError **error)
{
    g_autofree char *path = path_join(top, relative);
    return g_mkdir_with_parents(path, 0700) == 0 || path_fail(error, errno, "create", path);
}

static gboolean write_file(const char *top, const char *relative, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(relative);
    g_autofree char *path = path_join(top, relative);
    return make_folder(top, folder, error) && out_file_put_whole(path, text, -1, 0600, error);
}

/* An empty repository that holds the remembered rules, and the folders that are asked about, since
 * git looks at the disk to learn whether a path is a folder. */
static gboolean build_replica(const char *top, const Repository *repository, GPtrArray *questions,
                              GError **error)
{
    gboolean ok = write_file(top, ".git/HEAD", "ref: refs/heads/none\n", error) &&
                  make_folder(top, ".git/objects", error) && make_folder(top, ".git/refs", error);
    GHashTableIter rules;
    g_hash_table_iter_init(&rules, repository->ignore_rules);
    for (gpointer file = NULL, text = NULL; ok && g_hash_table_iter_next(&rules, &file, &text);)
        ok = write_file(top, file, text, error);
    for (guint i = 0; ok && i < questions->len; i++) {
        const IgnoreQuestion *question = questions->pdata[i];
        if (question->is_folder)
            ok = make_folder(top, path_below(repository->top, question->path), error);
    }
    return ok;
}

static gboolean ask_replica(const Repository *repository, GPtrArray *questions, GError **error)
{
    g_autofree char *top = g_dir_make_tmp("proctor-rules-XXXXXX", error);
    if (top == NULL)
        return FALSE;
    g_autofree char *git_folder = path_join(top, ".git");
    gboolean ok = build_replica(top, repository, questions, error) &&
                  ask_git(&(Repository){.top = top, .git_folder = git_folder}, questions, error);
    (void)os_remove_tree(top);
    return ok;
}

static gboolean ask_each_repository(GArray *questions,
                                    gboolean (*ask)(const Repository *, GPtrArray *, GError **),
                                    GError **error)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < questions->len; i++) {
        IgnoreQuestion *question = &g_array_index(questions, IgnoreQuestion, i);
        if (question->repository == NULL)
            continue;
        if (!g_hash_table_contains(groups, question->repository))
            g_hash_table_insert(groups, (gpointer)question->repository, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, question->repository), question);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (gpointer repository = NULL, group = NULL;
         g_hash_table_iter_next(&each, &repository, &group);) {
        if (!ask(repository, group, error))
            return FALSE;
    }
    return TRUE;
}

gboolean ignore_ask(GArray *questions, GError **error)
{
    return ask_each_repository(questions, ask_git, error);
}

gboolean ignore_ask_as_remembered(GArray *questions, GError **error)
{
    return ask_each_repository(questions, ask_replica, error);
}
