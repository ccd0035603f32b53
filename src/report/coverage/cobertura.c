/* Cobertura.xml, by coverage-04.dtd: a package for each folder, and a class for each file. */
#include "report/coverage/writers.h"

#include "base/digits.h"
#include "base/escape.h"
#include "coverage/lines.h"
#include "coverage/totals.h"
#include "tree/path.h"

#include <string.h>

static void put_rate(GString *text, const char *name, CoverageCount count)
{
    g_string_append_printf(text, " %s-rate=\"", name);
    digits_append_scaled(
        text, count.total > 0 ? (gint64)(count.covered * 10000 / count.total) : 10000, 4);
    g_string_append_c(text, '"');
}

static void put_rates(GString *text, const CoverageTotals *totals)
{
    put_rate(text, "line", totals->lines);
    put_rate(text, "branch", totals->branches);
    g_string_append(text, " complexity=\"0\"");
}

static void put_line(GString *text, const CoverageLine *line, CoverageCount branches)
{
    digits_append(g_string_append(text, "<line number=\""), line->number);
    digits_append(g_string_append(text, "\" hits=\""), (gint64)line->hits);
    if (branches.total == 0) {
        g_string_append(text, "\" branch=\"false\"/>\n");
        return;
    }
    g_string_append(text, "\" branch=\"true\" condition-coverage=\"");
    digits_append(text, (gint64)(branches.covered * 100 / branches.total));
    digits_append(g_string_append(text, "% ("), (gint64)branches.covered);
    digits_append(g_string_append_c(text, '/'), (gint64)branches.total);
    g_string_append(text, ")\"/>\n");
}

/* Here only a line can have branches, so those between lines go to the statement that they are in:
 * the line before them, or else the first. */
static void put_lines(OutFile *out, const CoverageFile *file)
{
    CoverageTotals held = {0};
    const CoverageLine *holder = NULL;
    for (guint i = 0; i < file->lines->len; i++) {
        const CoverageLine *line = coverage_line(file, i);
        if (!line->only_branches && holder != NULL) {
            put_line(out->text, holder, held.branches);
            held = (CoverageTotals){0};
            out_file_spill(out);
        }
        holder = line->only_branches ? holder : line;
        coverage_totals_add_line(&held, line);
    }
    if (holder != NULL)
        put_line(out->text, holder, held.branches);
}

/* The class has the whole path for its name, since some readers merge classes of one name. */
static void put_class(OutFile *out, const CoverageFile *file)
{
    GString *text = out->text;
    escape_xml(g_string_append(text, "<class name=\""), file->path);
    escape_xml(g_string_append(text, "\" filename=\""), file->path);
    put_rates(g_string_append_c(text, '"'), &file->totals);
    g_string_append(text, ">\n<methods/>\n<lines>\n");
    put_lines(out, file);
    g_string_append(text, "</lines>\n</class>\n");
}

static int compare_folders(gconstpointer left, gconstpointer right)
{
    const char *a = (*(CoverageFile *const *)left)->path,
               *b = (*(CoverageFile *const *)right)->path;
    gsize x = (gsize)(path_name(a) - a), y = (gsize)(path_name(b) - b);
    int order = strncmp(a, b, MIN(x, y));
    return order != 0 ? order : (x > y) - (x < y);
}

/* Returns how many of `files` are in it. */
static guint put_package(OutFile *out, CoverageFile *const *files, guint left)
{
    CoverageTotals totals = {0};
    guint count = 0;
    for (; count < left && compare_folders(files, files + count) == 0; count++)
        coverage_totals_add(&totals, &files[count]->totals);
    g_autofree char *folder = g_path_get_dirname(files[0]->path);
    escape_xml(g_string_append(out->text, "<package name=\""), folder);
    put_rates(g_string_append_c(out->text, '"'), &totals);
    g_string_append(out->text, ">\n<classes>\n");
    for (guint i = 0; i < count; i++)
        put_class(out, files[i]);
    g_string_append(out->text, "</classes>\n</package>\n");
    return count;
}

static void put_counts(GString *text, const char *name, CoverageCount count)
{
    g_string_append_printf(
        text, " %s-covered=\"%" G_GUINT64_FORMAT "\" %s-valid=\"%" G_GUINT64_FORMAT "\"", name,
        count.covered, name, count.total);
}

void coverage_write_cobertura(OutFile *out, const Coverage *coverage,
                              G_GNUC_UNUSED const CoveredChanges *changes)
{
    GString *text = out->text;
    g_string_append(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<coverage");
    put_rates(text, &coverage->totals);
    put_counts(text, "lines", coverage->totals.lines);
    put_counts(text, "branches", coverage->totals.branches);
    g_string_append(text, " version=\"proctor " PROCTOR_VERSION "\" timestamp=\"");
    digits_append(text, g_get_real_time() / G_TIME_SPAN_SECOND);
    escape_xml(g_string_append(text, "\">\n<sources>\n<source>"), coverage->root);
    g_string_append(text, "</source>\n</sources>\n<packages>\n");
    g_autoptr(GPtrArray) files = g_ptr_array_copy(coverage->files, NULL, NULL);
    g_ptr_array_set_free_func(files, NULL);
    g_ptr_array_sort(files, compare_folders);
    for (guint i = 0; i < files->len;)
        i += put_package(out, (CoverageFile **)files->pdata + i, files->len - i);
    g_string_append(text, "</packages>\n</coverage>\n");
}
