#include "report/coverage.h"

#include "base/diag.h"
#include "base/parallel.h"
#include "report/coverage/writers.h"
#include "report/github.h"

#include <errno.h>

const char *const COVERAGE_FORMAT_NAMES[] = {"cobertura", "lcov", "markdown", "html", NULL};
const char *const COVERAGE_FILE_NAMES[] = {"Cobertura.xml", "lcov.info", "summary.md", "index.html",
                                           NULL};
static CoverageWriter *const writers[] = {coverage_write_cobertura, coverage_write_lcov,
                                          coverage_write_markdown, coverage_write_html};

typedef struct {
    const Coverage *coverage;
    const CoveredChanges *changes;
    const CoverageOutput *outputs;
    guint count;
    GError **errors;
} Writing;

/* From the last, since HTML takes longest. */
static void write_one(guint turn, gpointer data)
{
    Writing *writing = data;
    guint index = writing->count - 1 - turn;
    const char *path = writing->outputs[index].path;
    GError **error = &writing->errors[index];
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        diag_set_errno(error, errno, "cannot make the folder %s", folder);
        diag_next(error, "name a folder that you may write to");
        return;
    }
    /* A pipe, a device or a link is written through, not replaced. */
    gboolean replaces =
        !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
        (g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS));
    OutFile *out = replaces ? out_file_replace(path) : out_file_open(path);
    writers[writing->outputs[index].format](out, writing->coverage, writing->changes);
    out_file_close(out, error);
}

gboolean coverage_write(const Coverage *coverage, const ChangedLines *changed,
                        const CoverageOutput *outputs, guint count, GError **error)
{
    g_autoptr(CoveredChanges) changes = covered_changes_new(coverage, changed);
    g_autofree GError **errors = g_new0(GError *, count);
    parallel_for(count, 1, write_one, &(Writing){coverage, changes, outputs, count, errors});
    gboolean whole = TRUE;
    for (guint i = 0; i < count; i++) {
        if (errors[i] == NULL)
            continue;
        g_propagate_error(whole ? error : NULL, errors[i]);
        whole = FALSE;
    }
    return whole;
}

gboolean coverage_publish(const Coverage *coverage, const ChangedLines *changed, GError **error)
{
    if (!github_is_here())
        return TRUE;
    g_autoptr(CoveredChanges) changes = covered_changes_new(coverage, changed);
    OutFile *document = out_file_in_memory();
    coverage_write_markdown(document, coverage, changes);
    gboolean added = github_add_summary(document->text, error);
    out_file_close(document, NULL);
    return added;
}

static int compare_need(gconstpointer left, gconstpointer right)
{
    const CoverageCount *a = &(*(CoverageFile *const *)left)->totals.lines;
    const CoverageCount *b = &(*(CoverageFile *const *)right)->totals.lines;
    guint64 x = a->total - a->covered, y = b->total - b->covered;
    return (x < y) - (x > y);
}

GPtrArray *coverage_neediest_files(const Coverage *coverage)
{
    GPtrArray *files = g_ptr_array_new();
    for (guint i = 0; i < coverage->files->len; i++) {
        CoverageFile *file = coverage->files->pdata[i];
        if (file->totals.lines.covered < file->totals.lines.total)
            g_ptr_array_add(files, file);
    }
    g_ptr_array_sort(files, compare_need);
    return files;
}
