#include "tree/git.h"

#include "base/diag.h"
#include "os/program.h"

#include <errno.h>
#include <string.h>

enum {
    /* Long enough for a first status of a huge tree on a network disk. */
    PATIENCE_MINUTES = 10,
};

char **git_strip_hook_variables(char **env)
{
    /* What `git rev-parse --local-env-vars` lists, and what receiving hooks get. Settings passed
     * through GIT_CONFIG_COUNT stay: those come from the user, often to set safe.directory. */
    static const char *const names[] = {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_CONFIG_PARAMETERS",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_NAMESPACE",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_QUARANTINE_PATH",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
        NULL,
    };
    for (const char *const *name = names; *name != NULL; name++)
        env = g_environ_unsetenv(env, *name);
    return env;
}

static char **environment_for(const GitCall *call)
{
    char **env = git_strip_hook_variables(g_get_environ());
    env = g_environ_setenv(env, "GIT_OPTIONAL_LOCKS", "0", TRUE);
    env = g_environ_setenv(env, "GIT_TERMINAL_PROMPT", "0", TRUE);
    env = g_environ_setenv(env, "LANGUAGE", "en", TRUE);
    for (const char *const *entry = call->env; entry != NULL && *entry != NULL; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        env = g_environ_setenv(env, parts[0], parts[1], TRUE);
    }
    return env;
}

typedef struct {
    GString *output;
    GString *errors;
} Streams;

static void collect(bool is_stderr, const char *bytes, size_t length, void *data)
{
    Streams *streams = data;
    g_string_append_len(is_stderr ? streams->errors : streams->output, bytes, (gssize)length);
}

/* The subcommand, past any "-c NAME=VALUE" and other options. */
static const char *subcommand_of(const char *const *args)
{
    while (args[0][0] == '-' && args[1] != NULL)
        args += strcmp(args[0], "-c") == 0 && args[2] != NULL ? 2 : 1;
    return args[0];
}

/* The line that says why git gave up: warnings come before it, and advice after. */
static char *cause_in(const char *errors, int status)
{
    const char *fatal = strstr(errors, "fatal: ");
    const char *start = fatal != NULL ? fatal + strlen("fatal: ") : errors;
    if (*start == '\0')
        return g_strdup_printf("exit status %d", status);
    return g_utf8_make_valid(start, (gssize)strcspn(start, "\r\n"));
}

static void explain(const GitCall *call, int code, int status, const char *errors, GError **error)
{
    const char *name = subcommand_of(call->args);
    if (code == ETIMEDOUT) {
        diag_set(error, "git %s did not finish in %d minutes", name, PATIENCE_MINUTES);
    } else if (code != 0) {
        diag_set_errno(error, code, "cannot start git");
    } else {
        g_autofree char *cause = cause_in(errors, status);
        diag_set(error, "git %s failed: %s", name, cause);
    }
    g_autofree char *place = g_filename_display_name(call->folder);
    diag_at(error, "%s", place);
    diag_next(error, code == ENOENT ? "install git, or put it on the PATH"
                                    : "see whether `git status` works in that folder");
}

GString *git_call(const GitCall *call, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "git", "-C", call->folder, NULL);
    g_strv_builder_addv(words, (const char **)call->args);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_auto(GStrv) env = environment_for(call);
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) errors = g_string_new(NULL);
    OsProgram program = {
        .argv = (const char *const *)argv,
        .env = (const char *const *)env,
        .input = call->input != NULL ? call->input->str : NULL,
        .input_length = call->input != NULL ? call->input->len : 0,
        .timeout_ms = PATIENCE_MINUTES * 60 * 1000,
        .on_output = collect,
        .data = &(Streams){output, errors},
    };
    int status = 0;
    int code = os_program_run(&program, &status);
    if (code != 0 || status > (call->said_no != NULL ? 1 : 0)) {
        explain(call, code, status, errors->str, error);
        return NULL;
    }
    if (call->said_no != NULL)
        *call->said_no = status == 1;
    if (call->warnings != NULL)
        g_string_append(call->warnings, errors->str);
    return g_steal_pointer(&output);
}

GString *git_output(const char *folder, const char *const *args, GError **error)
{
    return git_call(&(GitCall){.folder = folder, .args = args}, error);
}

char *git_line(const char *folder, const char *const *args, GError **error)
{
    GString *output = git_output(folder, args, error);
    if (output == NULL)
        return NULL;
    if (g_str_has_suffix(output->str, "\n"))
        g_string_truncate(output, output->len - 1);
    return g_string_free(output, FALSE);
}

const char *git_next_field(const GString *output, gsize *offset)
{
    if (*offset >= output->len)
        return NULL;
    const char *field = output->str + *offset;
    *offset += strlen(field) + 1;
    return field;
}

/* What follows `prefix` in one of git's one-line files; NULL if it is missing or starts otherwise.
 */
static char *read_pointer(const char *folder, const char *name, const char *prefix)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !g_str_has_prefix(text, prefix))
        return NULL;
    gsize end = strlen(text);
    while (end > 0 && (text[end - 1] == '\n' || text[end - 1] == '\r'))
        text[--end] = '\0';
    return g_strdup(text + strlen(prefix));
}

char *git_find_folder(const char *top)
{
    g_autofree char *folder = g_build_filename(top, ".git", NULL);
    if (g_file_test(folder, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *target = read_pointer(top, ".git", "gitdir: ");
        if (target == NULL)
            return NULL;
        g_free(folder);
        folder = g_canonicalize_filename(target, top);
    }
    g_autofree char *head = g_build_filename(folder, "HEAD", NULL);
    return g_file_test(head, G_FILE_TEST_EXISTS) ? g_steal_pointer(&folder) : NULL;
}

char *git_common_folder(const char *git_folder)
{
    g_autofree char *target = read_pointer(git_folder, "commondir", "");
    return g_canonicalize_filename(target != NULL ? target : ".", git_folder);
}

char *git_find_top(const char *folder)
{
    const char *listed = g_getenv("GIT_CEILING_DIRECTORIES");
    g_auto(GStrv) ceilings = g_strsplit(listed ? listed : "", G_SEARCHPATH_SEPARATOR_S, -1);
    g_autofree char *top = g_canonicalize_filename(folder, NULL);
    for (;;) {
        g_autofree char *git_folder = git_find_folder(top);
        if (git_folder != NULL)
            return g_steal_pointer(&top);
        g_autofree char *child = top;
        top = g_path_get_dirname(child);
        if (strcmp(top, child) == 0 || g_strv_contains((const char *const *)ceilings, top))
            return NULL;
    }
}

char *git_current_branch(const char *folder)
{
    g_autofree char *top = git_find_top(folder);
    g_autofree char *git_folder = top != NULL ? git_find_folder(top) : NULL;
    if (git_folder == NULL)
        return NULL;
    g_autofree char *branch = read_pointer(git_folder, "HEAD", "ref: refs/heads/");
    /* A repository that keeps its refs in a reftable has this placeholder. */
    if (g_strcmp0(branch, ".invalid") == 0) {
        g_free(branch);
        branch = git_line(top, GIT_ARGS("symbolic-ref", "--quiet", "--short", "HEAD"), NULL);
    }
    return branch != NULL ? g_utf8_make_valid(branch, -1) : NULL;
}
