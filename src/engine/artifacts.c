#include "engine/artifacts.h"

#include "artifacts/checks.h"
#include "base/diag.h"
#include "base/glob.h"
#include "base/parallel.h"
#include "tree/find.h"
#include "tree/path.h"

enum {
    FILES_WORTH_A_THREAD = 16,
};

typedef struct {
    const Artifact *artifact;
    char *path; /* NULL for a glob that matches nothing. */
    char *name;
    Report *checks;
} File;

static void file_clear(gpointer data)
{
    File *file = data;
    g_free(file->path);
    g_free(file->name);
    report_free(file->checks);
}

/* A case keeps its name from run to run, and from one checkout to another. */
static char *name_of(const SuiteRun *run, const char *path)
{
    const char *below = path_below(run->out_folder, path);
    if (below != NULL)
        return g_strconcat("$PROCTOR_OUT/", below, NULL);
    g_autofree char *reached = runner_job_reach(&run->job, run->job.root);
    below = path_below(reached, path);
    below = below != NULL ? below : path_below(run->job.root, path);
    return g_strdup(below != NULL ? below : path);
}

static void add_files(const SuiteRun *run, const Artifact *artifact, GArray *files)
{
    g_autofree char *root = glob_escape(run->job.root);
    g_autofree char *absolute = g_canonicalize_filename(artifact->path, root);
    g_autofree char *pattern = runner_job_reach(&run->job, absolute);
    guint before = files->len;
    gboolean is_glob = glob_has_wildcard(pattern);
    g_autoptr(GPtrArray) matches = is_glob ? tree_find(run->job.root, pattern) : NULL;
    for (guint i = 0; matches != NULL && i < matches->len; i++) {
        const char *path = matches->pdata[i];
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            continue;
        File match = {artifact, g_strdup(path), name_of(run, path)};
        g_array_append_val(files, match);
    }
    if (files->len == before) {
        g_autofree char *plain = glob_unescape(absolute);
        File only = {artifact, is_glob ? NULL : runner_job_reach(&run->job, plain),
                     name_of(run, plain)};
        g_array_append_val(files, only);
    }
}

static void check_file(guint index, gpointer files)
{
    File *file = &g_array_index((GArray *)files, File, index);
    file->checks = report_new();
    if (file->path != NULL)
        artifact_check_file(file->artifact, file->path, file->name, file->checks);
    else
        artifact_check_binary(file->artifact, NULL, "no file matches", file->name, file->checks);
}

void artifacts_check(SuiteRun *run)
{
    const Suite *suite = run->job.suite;
    gboolean is_left_for_paths = suite->runner != NULL && run->planned->paths != NULL;
    if (suite->artifacts == NULL || run->job.env == NULL || run->result->left_out ||
        is_left_for_paths)
        return;
    g_autoptr(GPtrArray) expanded = g_ptr_array_new_with_free_func((GDestroyNotify)artifact_free);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(File));
    g_array_set_clear_func(files, file_clear);
    for (guint i = 0; i < suite->artifacts->len; i++) {
        GError *error = NULL;
        Artifact *artifact = artifact_expand(suite->artifacts->pdata[i], run->job.env, &error);
        if (artifact == NULL) {
            diag_at(&error, "%s", suite->place);
            suite_run_give_up(run, error);
            continue;
        }
        g_ptr_array_add(expanded, artifact);
        add_files(run, artifact, files);
    }
    parallel_for(files->len, FILES_WORTH_A_THREAD, check_file, files);

    /* A plain command runs whole or not at all, and so do its checks. */
    const Filter *filter = run->result->selects_cases ? run->planned->filter : NULL;
    for (guint i = 0; i < files->len; i++) {
        const Report *checks = g_array_index(files, File, i).checks;
        for (guint n = 0; n < checks->cases->len; n++) {
            if (filter_matches(filter, report_case(checks, n)))
                report_copy_case(run->result->report, report_case(checks, n));
        }
    }
}
