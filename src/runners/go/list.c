/* The top-level tests of packages, folders and files. */
#include "runners/go/go.h"

#include "runners/arguments.h"
#include "runners/picking.h"
#include "tree/contains.h"
#include "tree/path.h"

#include <string.h>

/* Each package's names come first, and then "ok  \tPACKAGE\t...". */
static void read_listing(const char *text, Report *cases)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    char **first = lines;
    for (char **line = lines; *line != NULL; line++) {
        if (!g_str_has_prefix(*line, "ok  \t"))
            continue;
        char *package = strchr(*line, '\t') + 1;
        package[strcspn(package, "\t ")] = '\0';
        for (; first < line; first++) {
            if (go_test_part(*first) != *first || strpbrk(*first, " \t:") != NULL)
                continue;
            g_autofree char *name = g_strconcat(package, ".", *first, NULL);
            TestCase *test = report_add_case(cases, name, CASE_SKIPPED);
            test->fixture = report_shared_text(cases, package);
            test->short_name = test->name + strlen(package) + 1;
        }
    }
}

static gboolean list_packages(RunnerJob *job, const GPtrArray *packages, Report *cases)
{
    const char *chosen = arguments_value(job->args, go_valued, "-run --run");
    g_autofree char *pattern = g_strndup(chosen, chosen != NULL ? strcspn(chosen, "/") : 0);
    g_autoptr(Step) step = go_test_step(job, packages, "-list", pattern != NULL ? pattern : ".");
    g_autofree char *folder = runner_job_new_folder(job);
    step->stdout_file = g_build_filename(folder, "list.txt", NULL);
    g_autoptr(StepEvidence) evidence = runner_job_run(job, step);
    g_autofree char *text = NULL;
    g_file_get_contents(step->stdout_file, &text, NULL, NULL);
    if (text != NULL && step_exited_with(evidence, 0)) {
        read_listing(text, cases);
        return TRUE;
    }
    gboolean built_nothing = text == NULL || text[0] == '\0' || strstr(text, " [build failed]") ||
                             strstr(text, " [setup failed]");
    if (!go_find_build_failure(evidence, built_nothing) && evidence->ending_explained)
        return TRUE;
    runner_job_give_up(job, g_steal_pointer(&evidence));
    return FALSE;
}

/* Adds those of `found` that a test file declares, or that the path names. */
static void keep_for_path(const Report *found, const PickedPath *path, Report *cases)
{
    for (guint i = 0; i < found->cases->len; i++) {
        const TestCase *test = report_case(found, i);
        g_autofree char *declaration = g_strdup_printf("func %s(", test->short_name);
        if (g_str_has_suffix(path->place, "_test.go") &&
            !tree_file_contains(path->place, declaration))
            continue;
        const char *subtest = "";
        if (path->name != NULL) {
            subtest = path->name + strcspn(path->name, "/");
            g_autofree char *top = g_strndup(path->name, (gsize)(subtest - path->name));
            if (strcmp(top, test->short_name) != 0)
                continue;
        }
        g_autofree char *name = g_strconcat(test->name, subtest, NULL);
        TestCase *copy = report_copy_case(cases, test);
        copy->name = report_text(cases, name);
    }
}

static gboolean list_path(RunnerJob *job, const PickedPath *path, Report *cases)
{
    const Go *go = job->state;
    g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
    if (path_below(path->place, job->path) != NULL) {
        for (guint i = 0; i < go->packages->len; i++)
            g_ptr_array_add(packages, g_strdup(go->packages->pdata[i]));
    } else if (path_below(job->path, path->place) == NULL) {
        return TRUE;
    } else {
        gboolean is_folder = g_file_test(path->place, G_FILE_TEST_IS_DIR);
        g_autofree char *folder =
            is_folder ? g_strdup(path->place) : g_path_get_dirname(path->place);
        if (!is_folder && !g_str_has_suffix(path->place, ".go"))
            return TRUE;
        /* A module below this one is another suite's, unless this is their workspace. */
        for (g_autofree char *at = g_strdup(folder); strlen(at) > strlen(job->path);
             *strrchr(at, G_DIR_SEPARATOR) = '\0') {
            if (tree_has_file(at, "go.mod") && strcmp(go->packages->pdata[0], "./...") == 0)
                return TRUE;
        }
        g_ptr_array_add(packages, g_build_filename(folder, is_folder ? "..." : NULL, NULL));
    }
    g_autoptr(Report) found = report_new();
    if (!list_packages(job, packages, found))
        return FALSE;
    keep_for_path(found, path, cases);
    return TRUE;
}

gboolean go_list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    (void)error;
    if (paths == NULL)
        return list_packages(job, ((const Go *)job->state)->packages, cases);
    for (; *paths != NULL; paths++) {
        g_auto(PickedPath) path = picked_path_parse(*paths);
        if (!list_path(job, &path, cases))
            return FALSE;
    }
    return TRUE;
}
