/* Bats cannot list its tests, but it finds them by patterns on lines, and so does this. */
#include "runners/bats/bats.h"

#include "base/glob.h"
#include "base/regex.h"
#include "base/text.h"
#include "results/draft.h"
#include "results/format.h"
#include "runners/arguments.h"
#include "tree/files.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

/* Bats and its helper libraries are often copied into a project, with tests of their own. */
static const char copied_library[] =
    "**/{bats-core,bats-support,bats-assert,bats-file,bats-mock,bats-detik,"
    "test_helper,bats/test,bats/lib}/**";

static void add_found(GPtrArray *files, const char *folder, GPtrArray *found)
{
    for (guint i = 0; i < found->len; i++)
        g_ptr_array_add(files, g_canonicalize_filename(found->pdata[i], folder));
    g_ptr_array_unref(found);
}

gboolean bats_names_files(const RunnerJob *job)
{
    for (Argument arg = arguments_begin(job->args, bats_valued); arguments_next(&arg);) {
        if (arg.name_length == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_recursive(const RunnerJob *job)
{
    for (Argument arg = arguments_begin(job->args, bats_valued); arguments_next(&arg);) {
        if (argument_is(&arg, "--recursive") || regex_finds("^-\\w*r", *arg.words))
            return TRUE;
    }
    return FALSE;
}

static void add_named_files(const RunnerJob *job, const char *extension, GPtrArray *files)
{
    g_autofree char *pattern = g_strconcat(is_recursive(job) ? "**/*." : "*.", extension, NULL);
    for (Argument arg = arguments_begin(job->args, bats_valued); arguments_next(&arg);) {
        if (arg.name_length > 0)
            continue;
        g_autofree char *path = g_canonicalize_filename(arg.value, job->cwd);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            add_found(files, path, tree_find(path, pattern));
        else
            g_ptr_array_add(files, g_steal_pointer(&path));
    }
}

GPtrArray *bats_files(const RunnerJob *job)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    const char *chosen = runner_job_getenv(job, "BATS_FILE_EXTENSION");
    g_autofree char *extension = glob_escape(text_is_set(chosen) ? chosen : "bats");
    if (bats_names_files(job)) {
        add_named_files(job, extension, files);
    } else if (!g_file_test(job->path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(files, g_strdup(job->path));
    } else {
        g_autofree char *pattern = g_strconcat("*.", extension, NULL);
        g_autoptr(Glob) test_file = glob_new(pattern);
        g_autoptr(GPtrArray) all = tree_list_files(job->path, &(Exclusions){0}, NULL);
        for (guint i = 0; i < all->len; i++) {
            if (glob_accepts(test_file, path_name(all->pdata[i])) &&
                !glob_match(copied_library, all->pdata[i]))
                g_ptr_array_add(files, g_build_filename(job->path, all->pdata[i], NULL));
        }
    }
    return files;
}

static char *setup_suite_file_in(const char *folder)
{
    g_autofree char *file = g_build_filename(folder, "setup_suite.bash", NULL);
    return g_file_test(file, G_FILE_TEST_EXISTS) ? g_steal_pointer(&file) : NULL;
}

/* Of the places that it is given, bats takes the first that has one. */
char *bats_setup_suite_file(const RunnerJob *job, const char *file)
{
    char *found = NULL;
    for (Argument arg = arguments_begin(job->args, bats_valued);
         found == NULL && arguments_next(&arg);) {
        if (arg.name_length > 0)
            continue;
        g_autofree char *path = g_canonicalize_filename(arg.value, job->cwd);
        g_autofree char *parent = g_path_get_dirname(path);
        found = setup_suite_file_in(g_file_test(path, G_FILE_TEST_IS_DIR) ? path : parent);
    }
    if (bats_names_files(job))
        return found;
    g_autofree char *folder = g_strdup(file);
    while (found == NULL && strlen(folder) > strlen(job->cwd)) {
        *strrchr(folder, G_DIR_SEPARATOR) = '\0';
        found = setup_suite_file_in(folder);
    }
    return found;
}

const char *bats_shown_file(const RunnerJob *job, const char *file)
{
    const char *inside = path_below(job->cwd, file);
    return inside != NULL ? inside : file;
}

/* Bats drops the quotes at its ends, and has the shell read the rest as if in double quotes. */
static char *description_of(const char *declared)
{
    GString *text = g_string_new(NULL);
    const char *end = declared + strlen(declared);
    declared += strchr("'\"", *declared) != NULL;
    end -= end > declared && strchr("'\"", end[-1]) != NULL;
    for (const char *at = declared; at < end; at++) {
        if (*at == '\\' && at + 1 < end && strchr("\"$`\\", at[1]) != NULL)
            g_string_append_c(text, *++at);
        else if (*at != '"')
            g_string_append_c(text, *at);
    }
    return g_string_free(text, FALSE);
}

static void add_tags(Draft *draft, const char *list)
{
    g_auto(GStrv) tags = g_strsplit(list != NULL ? list : "", ",", -1);
    for (char **tag = tags; *tag != NULL; tag++) {
        if (*g_strstrip(*tag) != '\0')
            draft_add_trait(draft, "Category", *tag);
    }
}

gboolean bats_read_source(const RunnerJob *job, const char *file, Report *cases)
{
    g_autoptr(GRegex) meaningful =
        regex_new("(?|^\\h*(@test)\\h+(.*\\S)\\h+\\{"
                  "|^\\h*(?:function\\h+)?()([^\\s()]+)\\h*(?:\\(\\))?\\h+\\{\\h+#\\h*@test\\h*$"
                  "|^\\h*#\\h*bats\\h+(test_tags|file_tags)=(.*))",
                  0, NULL);
    g_autoptr(GRegex) expansion = regex_new("(?<!\\\\)[$`]", 0, NULL);
    g_autoptr(TextSource) source = text_open(file, NULL);
    g_autofree char *test_tags = NULL;
    g_autofree char *file_tags = NULL;
    g_auto(Draft) draft = {0};
    draft_init(&draft, cases);
    gboolean is_whole = TRUE;
    guint number = 1;
    for (TextLine line; source != NULL && text_next_line(source, &line); number++) {
        g_autoptr(GMatchInfo) match = NULL;
        is_whole &= strstr(line.text, "bats_test_function ") == NULL;
        if (!g_regex_match(meaningful, line.text, 0, &match))
            continue;
        g_autofree char *kind = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        if (g_str_has_suffix(kind, "_tags")) {
            g_free(kind[0] == 't' ? test_tags : file_tags);
            *(kind[0] == 't' ? &test_tags : &file_tags) = g_steal_pointer(&value);
            continue;
        }
        g_autofree char *description = description_of(value);
        draft_begin(&draft, bats_shown_file(job, file), "::", description);
        draft_set_file(&draft, file);
        draft.test.line = number;
        draft.test.status =
            g_regex_match(expansion, value, 0, NULL) ? CASE_INCONCLUSIVE : CASE_SKIPPED;
        add_tags(&draft, file_tags);
        add_tags(&draft, test_tags);
        draft_commit(&draft);
        g_clear_pointer(&test_tags, g_free);
    }
    return is_whole;
}
