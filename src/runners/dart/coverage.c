/* Flutter writes LCOV. package:test leaves the VM's hit maps, one for each test file. */
#include "runners/dart/coverage.h"

#include "base/json.h"
#include "base/out_file.h"
#include "runners/arguments.h"
#include "tree/contains.h"
#include "tree/path.h"

#include <string.h>

static gboolean is_flutter(const RunnerJob *job)
{
    for (char **word = job->program; *word != NULL; word++) {
        if (arguments_name_program(*word, "flutter"))
            return TRUE;
    }
    return FALSE;
}

/* Given an absolute path, package:test writes its hit map beside the test. */
static void make_paths_relative(const RunnerJob *job, Step *step)
{
    for (guint i = g_strv_length(job->program); i < step->argv->len; i++) {
        char *word = step->argv->pdata[i];
        const char *inside = g_path_is_absolute(word) ? path_below(job->cwd, word) : NULL;
        if (inside != NULL) {
            step->argv->pdata[i] = g_strdup(inside);
            g_free(word);
        }
    }
}

static gboolean equip(RunnerJob *job, Step *step, const char *folder, GError **error G_GNUC_UNUSED)
{
    if (is_flutter(job)) {
        g_autofree char *report = collector_expect_report(step, folder, "lcov.info");
        step_add(step, "--coverage", NULL);
        step_add_printf(step, "--coverage-path=%s", report);
        return TRUE;
    }
    g_autofree char *own = collector_new_folder(folder);
    make_paths_relative(job, step);
    step_add_printf(step, "--coverage=%s", own);
    return TRUE;
}

/* From "package:NAME/" to the folder that it means. A workspace has one list for all members. */
static GHashTable *read_packages(const RunnerJob *job)
{
    GHashTable *folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *above = g_strdup(job->cwd);
    while (!tree_has_file(above, ".dart_tool/package_config.json") &&
           g_strcmp0(above, job->root) != 0 && path_below(job->root, above) != NULL)
        *strrchr(above, G_DIR_SEPARATOR) = '\0';
    g_autofree char *path = g_build_filename(above, ".dart_tool", "package_config.json", NULL);
    g_autofree char *reached = runner_job_reach(job, path);
    g_autofree char *base = g_filename_to_uri(path, NULL, NULL);
    g_autoptr(Json) settings = json_read_file(reached, NULL);
    const Json *packages = json_member(settings, "packages");
    for (gsize i = 0; i < json_length(packages); i++) {
        const Json *package = json_item(packages, i);
        const char *root = json_text(package, "rootUri");
        g_autofree char *uri =
            root != NULL ? g_uri_resolve_relative(base, root, G_URI_FLAGS_ENCODED, NULL) : NULL;
        g_autofree char *top = uri != NULL ? g_filename_from_uri(uri, NULL, NULL) : NULL;
        if (top != NULL && json_text(package, "name") != NULL)
            g_hash_table_insert(folders,
                                g_strconcat("package:", json_text(package, "name"), "/", NULL),
                                g_build_filename(top, json_text(package, "packageUri"), NULL));
    }
    return folders;
}

/* NULL for a library of Dart itself. */
static char *file_of(GHashTable *packages, const char *uri)
{
    if (uri == NULL || !g_str_has_prefix(uri, "package:"))
        return uri != NULL ? g_filename_from_uri(uri, NULL, NULL) : NULL;
    g_autofree char *package = g_strndup(uri, strcspn(uri, "/") + 1);
    const char *folder = g_hash_table_lookup(packages, package);
    g_autofree char *rest = g_uri_unescape_string(uri + strlen(package), NULL);
    return folder != NULL ? g_build_filename(folder, rest, NULL) : NULL;
}

static void put_scripts(OutFile *out, const Json *scripts, GHashTable *packages)
{
    for (gsize i = 0; i < json_length(scripts); i++) {
        g_autofree char *file = file_of(packages, json_text(json_item(scripts, i), "source"));
        const Json *hits = json_member(json_item(scripts, i), "hits");
        if (file == NULL)
            continue;
        g_string_append_printf(out->text, "SF:%s\n", file);
        for (gsize n = 0; n + 1 < json_length(hits); n += 2)
            g_string_append_printf(out->text, "DA:%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT "\n",
                                   json_integer(json_item(hits, n), NULL, 0),
                                   json_integer(json_item(hits, n + 1), NULL, 0));
        g_string_append(out->text, "end_of_record\n");
        out_file_spill(out);
    }
}

static gboolean gather(RunnerJob *job, const char *folder, const char *report, GError **error)
{
    if (is_flutter(job))
        return TRUE;
    g_autoptr(GHashTable) packages = read_packages(job);
    g_autoptr(GPtrArray) maps = collector_find(folder, "**/*.json");
    OutFile *out = out_file_open(report);
    g_string_append(out->text, COLLECTOR_LCOV_OPENING);
    gboolean is_whole = TRUE;
    for (guint i = 0; i < maps->len && is_whole; i++) {
        g_autoptr(Json) map = json_read_file(maps->pdata[i], error);
        put_scripts(out, json_member(map, "coverage"), packages);
        is_whole = map != NULL;
    }
    return out_file_close(out, is_whole ? error : NULL) && is_whole;
}

const Collector dart_collector = {
    .next_step = "check that the tests import the package's own libraries",
    .equip = equip,
    .gather = gather,
};
