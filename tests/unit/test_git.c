#include "base/diag.h"
#include "os/file.h"
#include "os/program.h"
#include "tree/committed.h"
#include "tree/git.h"

#include <errno.h>
#include <string.h>

typedef struct {
    char *top;
} Repository;

static void git_ok(const char *folder, const char *const *args)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) output = git_output(folder, args, &error);
    g_assert_no_error(error);
}

static void repository_make(Repository *repository, gconstpointer unused G_GNUC_UNUSED)
{
    repository->top = g_dir_make_tmp("proctor-git-XXXXXX", NULL);
    git_ok(repository->top, GIT_ARGS("init", "-q", "-b", "topic/one"));
    git_ok(repository->top, GIT_ARGS("-c", "user.name=t", "-c", "user.email=t@example.com",
                                     "commit", "-q", "--allow-empty", "-m", "first"));
}

static void repository_remove(Repository *repository, gconstpointer unused G_GNUC_UNUSED)
{
    g_assert_cmpint(os_remove_tree(repository->top), ==, 0);
    g_free(repository->top);
}

static void test_large_input_and_output(Repository *repository, gconstpointer unused G_GNUC_UNUSED)
{
    g_autoptr(GString) input = g_string_new(NULL);
    for (int i = 0; i < 200000; i++)
        g_string_append_printf(input, "line %d\n", i);
    GitCall call = {.folder = repository->top, .args = GIT_ARGS("stripspace"), .input = input};
    g_autoptr(GString) output = git_call(&call, NULL);
    g_assert_true(g_string_equal(input, output));
}

static void test_failure_is_an_error(Repository *repository, gconstpointer unused G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(
        git_output(repository->top, GIT_ARGS("-c", "a.b=c", "cat-file", "-p", "nothing"), &error));
    g_assert_cmpstr(error->message, ==, "git cat-file failed: Not a valid object name nothing");
    g_assert_cmpstr(diag_place(error), ==, repository->top);

    GitCall call = {.folder = repository->top, .args = GIT_ARGS("config", "no.such")};
    g_assert_null(git_call(&call, NULL));
    gboolean said_no = FALSE;
    call.said_no = &said_no;
    g_autoptr(GString) output = git_call(&call, NULL);
    g_assert_true(output != NULL && said_no);
}

static void test_hook_variables(Repository *repository, gconstpointer unused G_GNUC_UNUSED)
{
    g_setenv("GIT_DIR", "/nowhere", TRUE);
    g_autofree char *folder = git_line(repository->top, GIT_ARGS("rev-parse", "--git-dir"), NULL);
    g_unsetenv("GIT_DIR");
    g_assert_cmpstr(folder, ==, ".git");
}

static void test_branch(Repository *repository, gconstpointer unused G_GNUC_UNUSED)
{
    git_ok(repository->top, GIT_ARGS("worktree", "add", "-q", "-b", "other", "linked"));
    g_autofree char *below = g_build_filename(repository->top, "a", "b", NULL);
    g_autofree char *linked = g_build_filename(repository->top, "linked", NULL);
    g_autofree char *first = git_current_branch(below);
    g_autofree char *second = git_current_branch(linked);
    g_assert_cmpstr(first, ==, "topic/one");
    g_assert_cmpstr(second, ==, "other");
    git_ok(linked, GIT_ARGS("checkout", "-q", "--detach"));
    g_assert_null(git_current_branch(linked));
}

static void test_committed(Repository *repository, gconstpointer unused G_GNUC_UNUSED)
{
    static const struct {
        const char *path, *stored, *wanted;
        gsize length;
    } rows[] = {
        {"grows.txt", "a\nb\n", "a\r\nb\r\n", 6},
        {"empty", "", "", 0},
        {"no end é.c", "a\nb", "a\nb", 3},
        {"binary", "\n\0\n", "\n\0\n", 3},
        {"last", "\n", "\n", 1},
    };
    g_autofree char *root = g_build_filename(repository->top, "sub", NULL);
    g_autofree char *attributes = g_build_filename(repository->top, ".gitattributes", NULL);
    g_mkdir_with_parents(root, 0700);
    g_file_set_contents(attributes, "/sub/*.txt eol=crlf\n", -1, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *path = g_build_filename(root, rows[i].path, NULL);
        g_file_set_contents(path, rows[i].stored, i == 0 ? -1 : (gssize)rows[i].length, NULL);
        g_ptr_array_add(paths, (char *)rows[i].path);
    }
    git_ok(root, GIT_ARGS("add", "."));
    git_ok(root, GIT_ARGS("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qmb"));
    g_autoptr(GPtrArray) contents = committed_read(root, "HEAD", paths, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_assert_cmpmem(g_bytes_get_data(contents->pdata[i], NULL),
                        g_bytes_get_size(contents->pdata[i]), rows[i].wanted, rows[i].length);
    }

    g_autoptr(GError) error = NULL;
    g_assert_null(committed_read(root, "HEAD~", paths, &error));
    g_assert_cmpstr(error->message, ==, "commit HEAD~ has no such file");
    g_clear_error(&error);

    g_autofree char *hash = git_line(root, GIT_ARGS("rev-parse", "HEAD:./binary"), NULL);
    g_autofree char *object =
        g_strdup_printf("%s/.git/objects/%.2s/%s", repository->top, hash, hash + 2);
    g_assert_cmpint(os_remove_tree(object), ==, 0);
    g_assert_null(committed_read(root, "HEAD", paths, &error));
    g_assert_cmpstr(error->message, ==, "git lacks the content of some files of commit HEAD");
}

static void ignore_output(bool is_stderr G_GNUC_UNUSED, const char *bytes G_GNUC_UNUSED,
                          size_t length G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

static void test_wait_is_bounded(void)
{
    const char *const argv[] = {"sleep", "600", NULL};
    const char *const env[] = {NULL};
    OsProgram program = {.argv = argv, .env = env, .timeout_ms = 20, .on_output = ignore_output};
    int status = 0;
    g_assert_cmpint(os_program_run(&program, &status), ==, ETIMEDOUT);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_setenv("GIT_CONFIG_GLOBAL", "/dev/null", TRUE);
#define ADD(name, test) g_test_add(name, Repository, NULL, repository_make, test, repository_remove)
    ADD("/git/large-input-and-output", test_large_input_and_output);
    ADD("/git/failure-is-an-error", test_failure_is_an_error);
    ADD("/git/hook-variables", test_hook_variables);
    ADD("/git/branch", test_branch);
    ADD("/git/committed", test_committed);
    g_test_add_func("/git/wait-is-bounded", test_wait_is_bounded);
    return g_test_run();
}
