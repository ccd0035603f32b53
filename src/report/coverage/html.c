/* index.html. page/coverage.js describes its data.
 *
 * The page stands alone unless the source is more than a browser opens quickly. Then the source
 * goes in parts beside it, which are scripts because a page opened as a file may load nothing else.
 */
#include "report/coverage/writers.h"

#include "base/parallel.h"
#include "coverage/lines.h"
#include "coverage/source_text.h"
#include "coverage/totals.h"
#include "embedded/report/page/coverage.css.h"
#include "embedded/report/page/coverage.js.h"
#include "embedded/report/page/coverage_source.js.h"
#include "report/page_frame.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    PAGE_SCHEMA = 1,
    MOST_BYTES_IN_PAGE = 24 << 20,
    PART_BYTES = 1 << 20,
    BYTES_FOR_EACH_LINE = 6,
};

typedef struct {
    const Coverage *coverage;
    const CoveredChanges *changes;
    GHashTable *change_of; /* CoverageFile * to CoveredChange *. */
    GArray *starts;        /* guint: the first file of each part, and the number of files. */
    char *parts_folder;    /* NULL when the parts are in the page. */
    gint error;
} Page;

static void put_marks(JsonWriter *json, const CoverageFile *file)
{
    json_open_array(json, "lines");
    for (guint i = 0, last = 0; i < file->lines->len; i++) {
        const CoverageLine *line = coverage_line(file, i);
        json_put_int(json, NULL, line->number - last);
        json_put_int(json, NULL, line->only_branches ? -1 : (gint64)line->hits);
        last = line->number;
    }
    json_close(json);
    json_open_array(json, "branches");
    for (guint i = 0; i < file->lines->len; i++) {
        const CoverageLine *line = coverage_line(file, i);
        if (line->branches == 0)
            continue;
        json_put_int(json, NULL, line->number);
        json_put_int(json, NULL, line->branches_covered);
        json_put_int(json, NULL, line->branches);
    }
    json_close(json);
}

static void put_detail(JsonWriter *json, const Page *page, const CoverageFile *file)
{
    const char *why_not;
    g_autofree char *text = coverage_source_text(page->coverage, file, &why_not);
    const CoveredChange *change = g_hash_table_lookup(page->change_of, file);
    json_open_object(json, NULL);
    json_put_text(json, text != NULL ? "text" : "why_not", text != NULL ? text : why_not);
    put_marks(json, file);
    json_open_array(json, "changed");
    for (guint i = 0; change != NULL && i < change->change->ranges->len; i++) {
        json_put_int(json, NULL, g_array_index(change->change->ranges, LineRange, i).first);
        json_put_int(json, NULL, g_array_index(change->change->ranges, LineRange, i).last);
    }
    json_close(json);
    json_close(json);
}

static void put_details(OutFile *out, JsonWriter *json, const Page *page, guint first, guint end)
{
    for (guint i = first; i < end; i++) {
        put_detail(json, page, page->coverage->files->pdata[i]);
        page_pass_data(out, json->out);
    }
}

static char *part_path(const char *folder, guint index)
{
    return g_strdup_printf("%s/%u.js", folder, index);
}

static void write_part(guint index, gpointer data)
{
    Page *page = data;
    const guint *starts = &g_array_index(page->starts, guint, index);
    g_autofree char *path = part_path(page->parts_folder, index);
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text};
    OutFile *out = out_file_replace(path);
    /* The mark settles the encoding, whatever a server says. */
    g_string_append_printf(text,
                           "\xEF\xBB\xBF"
                           "coverageParts[%u] = ",
                           index);
    json_open_array(&json, NULL);
    put_details(out, &json, page, starts[0], starts[1]);
    json_close(&json);
    page_pass_data(out, text);
    int failure = out_file_flush(out, NULL) ? EIO : out->error;
    if (!out_file_close(out, NULL))
        g_atomic_int_set(&page->error, failure);
}

static void put_totals(JsonWriter *json, const CoverageTotals *totals)
{
    json_put_int(json, NULL, (gint64)totals->lines.covered);
    json_put_int(json, NULL, (gint64)totals->lines.total);
    json_put_int(json, NULL, (gint64)totals->branches.covered);
    json_put_int(json, NULL, (gint64)totals->branches.total);
}

static void put_index(OutFile *out, JsonWriter *json, const Page *page)
{
    json_open_array(json, "files");
    for (guint i = 0; i < page->coverage->files->len; i++) {
        const CoverageFile *file = page->coverage->files->pdata[i];
        const CoveredChange *change = g_hash_table_lookup(page->change_of, file);
        json_open_array(json, NULL);
        json_put_text(json, NULL, file->path);
        put_totals(json, &file->totals);
        if (change != NULL)
            put_totals(json, &change->totals);
        json_close(json);
        page_pass_data(out, json->out);
    }
    json_close(json);
}

static void put_data(OutFile *out, gconstpointer subject)
{
    const Page *page = subject;
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", PAGE_SCHEMA);
    json_put_int(&json, "reports", page->coverage->reports);
    json_put_int(&json, "left_out", page->coverage->left_out);
    json_put_texts(&json, "notes", page->coverage->notes);
    if (page->changes != NULL) {
        json_put_text(&json, "base", page->changes->base);
        json_put_texts(&json, "unmeasured", page->changes->unmeasured);
    }
    put_index(out, &json, page);
    if (page->parts_folder != NULL) {
        g_autofree char *name = g_path_get_basename(page->parts_folder);
        json_put_text(&json, "parts_folder", name);
        json_open_array(&json, "part_starts");
        for (guint i = 0; i + 1 < page->starts->len; i++)
            json_put_int(&json, NULL, g_array_index(page->starts, guint, i));
    } else {
        json_open_array(&json, "details");
        put_details(out, &json, page, 0, page->coverage->files->len);
    }
    json_close(&json);
    json_close(&json);
    page_pass_data(out, text);
}

/* Returns the size of them all. */
static gsize divide_into_parts(const Coverage *coverage, GArray *starts)
{
    gsize total = 0, next_part = 0;
    for (guint i = 0; i < coverage->files->len; i++) {
        const CoverageFile *file = coverage->files->pdata[i];
        if (total >= next_part) {
            g_array_append_val(starts, i);
            next_part = total + PART_BYTES;
        }
        total +=
            coverage_source_size(coverage, file) + (gsize)file->lines->len * BYTES_FOR_EACH_LINE;
    }
    g_array_append_val(starts, coverage->files->len);
    return total;
}

/* Those of an earlier report may hold source that this one leaves out. */
static void remove_parts_from(const char *folder, guint first)
{
    for (guint index = first;; index++) {
        g_autofree char *path = part_path(folder, index);
        if (g_remove(path) != 0)
            break;
    }
    if (first == 0)
        (void)g_rmdir(folder);
}

void coverage_write_html(OutFile *out, const Coverage *coverage, const CoveredChanges *changes)
{
    static const char *const scripts[] = {embedded_coverage_source_js, embedded_coverage_js, NULL};
    g_autoptr(GHashTable) change_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; changes != NULL && i < changes->files->len; i++) {
        CoveredChange *change = &g_array_index(changes->files, CoveredChange, i);
        g_hash_table_insert(change_of, (gpointer)change->file, change);
    }
    g_autofree char *folder = g_strconcat(out->path, ".parts", NULL);
    gboolean has_parts = divide_into_parts(coverage, starts) > MOST_BYTES_IN_PAGE;
    Page page = {coverage, changes, change_of, starts, has_parts ? folder : NULL};
    if (has_parts && g_mkdir_with_parents(folder, 0777) != 0)
        page.error = errno;
    else if (has_parts)
        parallel_for(starts->len - 1, 1, write_part, &page);
    remove_parts_from(folder, has_parts ? starts->len - 1 : 0);

    g_autofree char *totals = coverage_describe(&coverage->totals);
    g_autofree char *headline = g_strconcat("Coverage: ", totals, NULL);
    page_write(out, &(PageParts){headline, embedded_coverage_css, scripts, put_data, &page,
                                 .loads_scripts = has_parts});
    out->error = out->error != 0 ? out->error : page.error;
}
