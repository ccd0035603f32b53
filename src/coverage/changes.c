#include "coverage/changes.h"

#include "coverage/lines.h"
#include "coverage/scope.h"
#include "coverage/totals.h"
#include "tree/path.h"

#include <string.h>

static void add_change(CoveredChanges *changes, const CoverageFile *file, const ChangedFile *change)
{
    CoveredChange one = {file, change, .missed = g_array_new(FALSE, FALSE, sizeof(LineRange))};
    gboolean in_run = FALSE;
    for (guint i = 0; i < file->lines->len; i++) {
        const CoverageLine *line = coverage_line(file, i);
        gboolean is_changed = changed_file_has(change, line->number, line->number);
        if (is_changed)
            coverage_totals_add_line(&one.totals, line);
        if (line->only_branches)
            continue;
        gboolean is_missed = is_changed && line->hits == 0;
        if (is_missed && in_run)
            g_array_index(one.missed, LineRange, one.missed->len - 1).last = line->number;
        else if (is_missed)
            g_array_append_vals(one.missed, &(LineRange){line->number, line->number}, 1);
        in_run = is_missed;
    }
    coverage_totals_add(&changes->totals, &one.totals);
    if (one.totals.lines.total + one.totals.branches.total > 0)
        g_array_append_val(changes->files, one);
    else
        g_array_unref(one.missed);
}

static const char *kind_of(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot != NULL ? dot : path;
}

CoveredChanges *covered_changes_new(const Coverage *coverage, const ChangedLines *changed)
{
    if (changed == NULL)
        return NULL;
    CoveredChanges *changes = g_new0(CoveredChanges, 1);
    changes->base = changed->base;
    changes->files = g_array_new(FALSE, FALSE, sizeof(CoveredChange));
    changes->unmeasured = g_ptr_array_new();
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) measured = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < coverage->files->len; i++) {
        const CoverageFile *file = coverage->files->pdata[i];
        const ChangedFile *change = changed_lines_find(changed, file->path);
        g_hash_table_add(kinds, (char *)kind_of(file->path));
        if (change != NULL && g_hash_table_add(measured, (gpointer)change))
            add_change(changes, file, change);
    }
    for (guint i = 0; i < changed->files->len; i++) {
        const ChangedFile *change = changed->files->pdata[i];
        if (change->ranges->len > 0 && !g_hash_table_contains(measured, change) &&
            g_hash_table_contains(kinds, kind_of(change->path)) &&
            coverage_scope_admits(coverage->scope, change->path, FALSE) &&
            coverage_scope_is_product(coverage->scope, change->path))
            g_ptr_array_add(changes->unmeasured, change->path);
    }
    return changes;
}

void covered_changes_free(CoveredChanges *changes)
{
    if (changes == NULL)
        return;
    for (guint i = 0; i < changes->files->len; i++)
        g_array_unref(g_array_index(changes->files, CoveredChange, i).missed);
    g_array_unref(changes->files);
    g_ptr_array_unref(changes->unmeasured);
    g_free(changes);
}

char *line_ranges_describe(const GArray *ranges, guint most)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(ranges->len, most); i++) {
        const LineRange *range = &g_array_index(ranges, LineRange, i);
        g_string_append_printf(text, "%s%u", i > 0 ? ", " : "", range->first);
        if (range->last > range->first)
            g_string_append_printf(text, "-%u", range->last);
    }
    if (ranges->len > most)
        g_string_append(text, ", …");
    return g_string_free(text, FALSE);
}
