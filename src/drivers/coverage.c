#include "drivers/coverage.h"

#include "base/diag.h"
#include "config/settings.h"
#include "os/file.h"
#include "report/outputs.h"
#include "tree/find.h"
#include "workspace/paths.h"

static void clear_output(gpointer output)
{
    g_free(((CoverageOutput *)output)->path);
}

static gboolean list_outputs(const MergeCoverageRequest *request, const Settings *settings,
                             GArray *outputs, GError **error)
{
    g_autofree char *folder = g_strdup(request->setting.out);
    if (folder == NULL && request->reports == NULL && settings->coverage.out != NULL) {
        g_autofree char *here = g_get_current_dir();
        g_autofree char *absolute = g_canonicalize_filename(settings->coverage.out, settings->root);
        folder = g_strdup(path_seen_from(here, absolute));
    }
    if (folder != NULL && !coverage_check_folder(folder, error))
        return FALSE;
    for (CoverageFormat i = 0; folder != NULL && i < COVERAGE_FORMAT_COUNT; i++) {
        CoverageOutput output = {i, g_build_filename(folder, COVERAGE_FILE_NAMES[i], NULL)};
        g_array_append_val(outputs, output);
    }
    if (!outputs_check_requests_for(COVERAGE_FORMAT_NAMES, request->reports, error))
        return FALSE;
    for (char **text = request->reports; text != NULL && *text != NULL; text++) {
        const char *path;
        int format = outputs_parse_request(COVERAGE_FORMAT_NAMES, *text, &path, error);
        CoverageOutput output = {(CoverageFormat)format, g_strdup(path)};
        g_array_append_val(outputs, output);
    }
    return TRUE;
}

static gboolean check_nothing_is_lost(const GPtrArray *paths, const GArray *outputs, GError **error)
{
    for (guint i = 0; i < outputs->len; i++) {
        OsFileInfo output, input;
        if (os_file_info(g_array_index(outputs, CoverageOutput, i).path, true, &output) != 0 ||
            output.kind != OS_FILE_REGULAR)
            continue;
        for (guint k = 0; k < paths->len; k++) {
            if (os_file_info(paths->pdata[k], true, &input) != 0 || input.device != output.device ||
                input.inode != output.inode)
                continue;
            diag_set(error, "an output would overwrite a report that it is made from");
            diag_at(error, "%s", (const char *)paths->pdata[k]);
            return diag_next(error, "write the outputs to another folder");
        }
    }
    return TRUE;
}

static int read_reports(const CoverageRequest *request, const GPtrArray *paths,
                        MergedCoverage *merged, GError **error)
{
    g_autofree CoverageInput *inputs = g_new0(CoverageInput, paths->len);
    for (guint i = 0; i < paths->len; i++)
        inputs[i].path = paths->pdata[i];
    CoverageOutcome outcome;
    merged->coverage = coverage_read(request, inputs, paths->len, &outcome, error);
    if (merged->coverage == NULL)
        return outcome == COVERAGE_UNSOUND ? EXIT_UNTRUSTED : EXIT_BAD_INPUT;
    for (guint i = 0; i < paths->len; i++) {
        if (inputs[i].lines > 0)
            continue;
        diag_set(error, "the coverage report is empty: it has no line of any file");
        diag_at(error, "%s", inputs[i].path);
        diag_next(error, "check that its tests ran, and that the code was instrumented");
        return EXIT_UNTRUSTED;
    }
    if (merged->coverage->files->len > 0)
        return EXIT_PASSED;
    diag_set(error, "every source file of the reports is left out, so nothing was measured");
    diag_next(error, "check 'include' and 'exclude', which are for paths from %s", request->root);
    return EXIT_UNTRUSTED;
}

/* Otherwise a branch of untested code would seem to have changed nothing that can be run. */
static gboolean check_paths_match(const Coverage *coverage, GError **error)
{
    for (guint i = 0; i < coverage->files->len; i++) {
        if (((const CoverageFile *)coverage->files->pdata[i])->found)
            return TRUE;
    }
    diag_set(error,
             "no file of the reports is in this project, so changed lines cannot be matched");
    diag_at(error, "%s", ((const CoverageFile *)coverage->files->pdata[0])->path);
    return diag_next(error, "run this in a checkout of the code that the reports are about");
}

int merge_coverage(const MergeCoverageRequest *request, MergedCoverage *merged, GError **error)
{
    g_autoptr(Settings) settings = settings_load(
        &(SettingsRequest){.config_file = request->config_file, .before_build = TRUE}, error);
    g_autoptr(GPtrArray) paths = tree_expand_words(request->files);
    merged->outputs = g_array_new(FALSE, FALSE, sizeof(CoverageOutput));
    g_array_set_clear_func(merged->outputs, clear_output);
    if (settings == NULL || !list_outputs(request, settings, merged->outputs, error) ||
        !check_nothing_is_lost(paths, merged->outputs, error))
        return EXIT_BAD_INPUT;
    if (request->base != NULL &&
        (merged->changed = changed_lines_read(settings->root, request->base, error)) == NULL)
        return EXIT_BAD_INPUT;

    const CoverageSetting *given = &request->setting, *configured = &settings->coverage;
    g_autoptr(GStrvBuilder) both = g_strv_builder_new();
    if (given->exclude != NULL)
        g_strv_builder_addv(both, (const char **)given->exclude);
    if (configured->exclude != NULL)
        g_strv_builder_addv(both, (const char **)configured->exclude);
    g_auto(GStrv) exclude = g_strv_builder_end(both);
    CoverageSetting setting = {given->include ? given->include : configured->include, exclude};
    merged->min = given->min >= 0 ? given->min : configured->min;
    int code = read_reports(&(CoverageRequest){settings->root, &setting, request->product_only},
                            paths, merged, error);
    if (code != EXIT_PASSED)
        return code;
    gboolean whole =
        (merged->changed == NULL || check_paths_match(merged->coverage, error)) &&
        coverage_write(merged->coverage, merged->changed, (CoverageOutput *)merged->outputs->data,
                       merged->outputs->len, error) &&
        coverage_publish(merged->coverage, merged->changed, error);
    return whole ? EXIT_PASSED : EXIT_UNTRUSTED;
}

void merged_coverage_clear(MergedCoverage *merged)
{
    coverage_free(merged->coverage);
    changed_lines_free(merged->changed);
    g_clear_pointer(&merged->outputs, g_array_unref);
}
