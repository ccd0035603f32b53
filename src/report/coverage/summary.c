/* What `proctor coverage` prints, as text and as JSON. */
#include "report/coverage.h"

#include "base/digits.h"
#include "coverage/totals.h"
#include "report/coverage/writers.h"

enum {
    JSON_SCHEMA = 1,
    MOST_FILES = 10,
    MOST_CHANGED_FILES = 30,
    MOST_RANGES = 8,
};

static void show_row(Canvas *canvas, CoverageCount lines, const char *path, const char *more)
{
    g_autoptr(GString) percent = g_string_new(NULL);
    g_autoptr(GString) count = g_string_new(NULL);
    coverage_append_percent(percent, lines);
    digits_append_grouped(count, (gint64)lines.covered);
    digits_append_grouped(g_string_append(count, " of "), (gint64)lines.total);
    canvas_put_padded(canvas, lines.covered == lines.total ? PAINT_GOOD : PAINT_PLAIN, percent->str,
                      -8);
    canvas_put_padded(canvas, PAINT_FAINT, count->str, -16);
    canvas_put(canvas, PAINT_PLAIN, "  ");
    canvas_put(canvas, PAINT_PLAIN, path);
    if (*more != '\0') {
        canvas_put(canvas, PAINT_FAINT, "  not covered: ");
        canvas_put(canvas, PAINT_BAD, more);
    }
    g_string_append_c(canvas->text, '\n');
}

static void show_rest(Canvas *canvas, guint count, guint shown)
{
    g_autofree char *rest = g_strdup_printf("  and %u more; -v lists them", count - shown);
    if (count > shown)
        canvas_put_block(canvas, PAINT_FAINT, "", rest, 0);
}

static void show_files(Canvas *canvas, const Coverage *coverage, gboolean every_file)
{
    every_file |= coverage->files->len <= MOST_FILES;
    g_autoptr(GPtrArray) files =
        every_file ? g_ptr_array_ref(coverage->files) : coverage_neediest_files(coverage);
    guint shown = every_file ? files->len : MIN(files->len, MOST_FILES);
    if (!every_file && shown > 0)
        canvas_put_block(canvas, PAINT_FAINT, "", "the most lines not covered:", 0);
    for (guint i = 0; i < shown; i++) {
        const CoverageFile *file = files->pdata[i];
        show_row(canvas, file->totals.lines, file->path, "");
    }
    show_rest(canvas, files->len, shown);
}

static void show_changes(Canvas *canvas, const CoveredChanges *changes, gboolean every_file)
{
    guint most = every_file ? G_MAXUINT : MOST_CHANGED_FILES;
    for (guint i = 0; i < MIN(changes->files->len, most); i++) {
        const CoveredChange *change = &g_array_index(changes->files, CoveredChange, i);
        g_autofree char *missed =
            line_ranges_describe(change->missed, every_file ? G_MAXUINT : MOST_RANGES);
        show_row(canvas, change->totals.lines, change->file->path, missed);
    }
    show_rest(canvas, changes->files->len, most);
    for (guint i = 0; i < MIN(changes->unmeasured->len, most); i++) {
        canvas_put_padded(canvas, PAINT_DOUBT, "in no report  ", -26);
        canvas_put(canvas, PAINT_PLAIN, changes->unmeasured->pdata[i]);
        g_string_append_c(canvas->text, '\n');
    }
    show_rest(canvas, changes->unmeasured->len, most);
}

static void show_totals(Canvas *canvas, const char *label, const CoverageTotals *totals)
{
    g_autofree char *words = coverage_describe(totals);
    canvas_put(canvas, PAINT_STRONG, label);
    canvas_put(canvas, PAINT_PLAIN, ": ");
    canvas_put(canvas, PAINT_PLAIN, words);
}

void coverage_show(Canvas *canvas, const Coverage *coverage, const ChangedLines *changed,
                   CoverageDetail detail)
{
    g_autoptr(CoveredChanges) changes = covered_changes_new(coverage, changed);
    GString *text = canvas->text;
    gsize before = text->len;
    if (detail != COVERAGE_TOTALS_ONLY && changes != NULL)
        show_changes(canvas, changes, detail == COVERAGE_EVERY_FILE);
    else if (detail != COVERAGE_TOTALS_ONLY)
        show_files(canvas, coverage, detail == COVERAGE_EVERY_FILE);
    if (text->len > before)
        g_string_append_c(text, '\n');
    for (guint i = 0; i < coverage->notes->len; i++) {
        canvas_put(canvas, PAINT_DOUBT, "note: ");
        canvas_put(canvas, PAINT_PLAIN, coverage->notes->pdata[i]);
        g_string_append_c(text, '\n');
    }
    if (changes != NULL) {
        g_autofree char *label = g_strconcat("changed since ", changes->base, NULL);
        show_totals(canvas, label, &changes->totals);
        g_string_append_c(text, '\n');
    }
    show_totals(canvas, "coverage", &coverage->totals);
    digits_append_grouped(g_string_append(text, " in "), coverage->files->len);
    g_string_append(text, coverage->files->len == 1 ? " file" : " files");
    if (coverage->left_out > 0)
        g_string_append_printf(text, ", %u left out", coverage->left_out);
    g_string_append_c(text, '\n');
}

static void put_changes(JsonWriter *json, const CoveredChanges *changes)
{
    json_open_object(json, "changed");
    json_put_text(json, "base", changes->base);
    coverage_put_totals(json, &changes->totals);
    json_put_texts(json, "unmeasured", changes->unmeasured);
    json_open_array(json, "by_file");
    for (guint i = 0; i < changes->files->len; i++) {
        const CoveredChange *change = &g_array_index(changes->files, CoveredChange, i);
        json_open_object(json, NULL);
        json_put_text(json, "path", change->file->path);
        coverage_put_totals(json, &change->totals);
        json_open_array(json, "not_covered");
        for (guint k = 0; k < change->missed->len; k++) {
            json_open_array(json, NULL);
            json_put_int(json, NULL, g_array_index(change->missed, LineRange, k).first);
            json_put_int(json, NULL, g_array_index(change->missed, LineRange, k).last);
            json_close(json);
        }
        json_close(json);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

void coverage_append_json(GString *out, const Coverage *coverage, const ChangedLines *changed)
{
    g_autoptr(CoveredChanges) changes = covered_changes_new(coverage, changed);
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", JSON_SCHEMA);
    json_put_int(&json, "files", coverage->files->len);
    coverage_put_totals(&json, &coverage->totals);
    json_put_int(&json, "reports", coverage->reports);
    json_put_int(&json, "left_out", coverage->left_out);
    json_put_texts(&json, "notes", coverage->notes);
    if (changes != NULL)
        put_changes(&json, changes);
    json_open_array(&json, "by_file");
    for (guint i = 0; i < coverage->files->len; i++) {
        const CoverageFile *file = coverage->files->pdata[i];
        json_open_object(&json, NULL);
        json_put_text(&json, "path", file->path);
        coverage_put_totals(&json, &file->totals);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}
