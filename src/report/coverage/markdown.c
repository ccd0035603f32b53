/* summary.md: short at any size, since it also goes on a CI page. */
#include "report/coverage/writers.h"

#include "base/digits.h"
#include "base/escape.h"
#include "coverage/totals.h"
#include "report/phrase.h"

#include <string.h>

enum {
    MOST_FOLDERS = 30,
    MOST_FILES = 20,
    MOST_CHANGED_FILES = 100,
    MOST_RANGES = 12,
    DEEPEST_FOLDER = 12,
    LONGEST_NAME = 300,
};

static void put_name(GString *text, const char *name)
{
    g_autofree char *short_name = phrase_abridged(name, LONGEST_NAME);
    escape_markdown(text, short_name);
}

static void put_count(GString *text, CoverageCount count)
{
    coverage_append_percent(g_string_append(text, " | "), count);
    if (count.total == 0)
        return;
    digits_append_grouped(g_string_append(text, " ("), (gint64)count.covered);
    digits_append_grouped(g_string_append(text, " of "), (gint64)count.total);
    g_string_append_c(text, ')');
}

/* `more` is NULL, or the text of a last column. */
static void put_row(GString *text, const char *name, const CoverageTotals *totals, const char *more)
{
    put_name(g_string_append(text, "| "), name);
    put_count(text, totals->lines);
    put_count(text, totals->branches);
    if (more != NULL)
        g_string_append_printf(text, " | %s", more);
    g_string_append(text, " |\n");
}

static void put_head(GString *text, const char *first, const char *more)
{
    g_string_append_printf(text, "\n| %s | Lines | Branches |", first);
    if (more != NULL)
        g_string_append_printf(text, " %s |", more);
    g_string_append_printf(text, "\n| --- | ---: | ---: |%s\n", more != NULL ? " --- |" : "");
}

static void put_rest(GString *text, guint count, guint shown)
{
    if (count > shown)
        g_string_append_printf(text, "\nAnd %u more, in the HTML report.\n", count - shown);
}

static void put_changes(GString *text, const CoveredChanges *changes)
{
    g_autofree char *totals = coverage_describe(&changes->totals);
    put_name(g_string_append(text, "\n### Changed since "), changes->base);
    g_string_append_printf(text, ": %s\n", totals);
    if (changes->files->len > 0)
        put_head(text, "File", "Not covered");
    for (guint i = 0; i < MIN(changes->files->len, MOST_CHANGED_FILES); i++) {
        const CoveredChange *change = &g_array_index(changes->files, CoveredChange, i);
        g_autofree char *missed = line_ranges_describe(change->missed, MOST_RANGES);
        put_row(text, change->file->path, &change->totals, missed);
    }
    put_rest(text, changes->files->len, MOST_CHANGED_FILES);
    if (changes->unmeasured->len > 0)
        g_string_append(text, "\nChanged, but in no coverage report:\n\n");
    for (guint i = 0; i < MIN(changes->unmeasured->len, MOST_FILES); i++) {
        put_name(g_string_append(text, "- "), changes->unmeasured->pdata[i]);
        g_string_append_c(text, '\n');
    }
    put_rest(text, changes->unmeasured->len, MOST_FILES);
}

static char *folder_at(const char *path, guint depth)
{
    const char *end = path;
    for (const char *slash; depth > 0 && (slash = strchr(end + (*end != '\0'), '/')); depth--)
        end = slash;
    return end > path ? g_strndup(path, (gsize)(end - path)) : g_strdup(".");
}

static int compare_names(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return strcmp(a, b);
}

/* Each folder, cut to `depth`, with its CoverageTotals. */
static GTree *total_folders(const Coverage *coverage, guint depth)
{
    GTree *folders = g_tree_new_full(compare_names, NULL, g_free, g_free);
    for (guint i = 0; i < coverage->files->len; i++) {
        const CoverageFile *file = coverage->files->pdata[i];
        g_autofree char *name = folder_at(file->path, depth);
        CoverageTotals *totals = g_tree_lookup(folders, name);
        if (totals == NULL)
            g_tree_insert(folders, g_steal_pointer(&name), totals = g_new0(CoverageTotals, 1));
        coverage_totals_add(totals, &file->totals);
    }
    return folders;
}

/* As deep as fits, but deep enough to tell something apart. */
static void put_folders(GString *text, const Coverage *coverage)
{
    g_autoptr(GTree) folders = total_folders(coverage, 1);
    for (guint depth = 2; depth <= DEEPEST_FOLDER; depth++) {
        g_autoptr(GTree) finer = total_folders(coverage, depth);
        if (g_tree_nnodes(finer) > MOST_FOLDERS && g_tree_nnodes(folders) > 1)
            break;
        g_tree_unref(folders);
        folders = g_steal_pointer(&finer);
    }
    if (g_tree_nnodes(folders) < 2)
        return;
    put_head(text, "Folder", NULL);
    GTreeNode *node = g_tree_node_first(folders);
    for (guint i = 0; node != NULL && i < MOST_FOLDERS; i++, node = g_tree_node_next(node))
        put_row(text, g_tree_node_key(node), g_tree_node_value(node), NULL);
    put_rest(text, (guint)g_tree_nnodes(folders), MOST_FOLDERS);
}

static void put_files(GString *text, const Coverage *coverage)
{
    gboolean shows_all = coverage->files->len <= MOST_FILES;
    g_autoptr(GPtrArray) files =
        shows_all ? g_ptr_array_ref(coverage->files) : coverage_neediest_files(coverage);
    if (files->len > 0)
        put_head(text, shows_all ? "File" : "Files with the most lines not covered", NULL);
    for (guint i = 0; i < MIN(files->len, MOST_FILES); i++) {
        const CoverageFile *file = files->pdata[i];
        put_row(text, file->path, &file->totals, NULL);
    }
    put_rest(text, files->len, MOST_FILES);
}

void coverage_write_markdown(OutFile *out, const Coverage *coverage, const CoveredChanges *changes)
{
    GString *text = out->text;
    g_autofree char *totals = coverage_describe(&coverage->totals);
    g_string_append_printf(text, "## Coverage: %s\n", totals);
    for (guint i = 0; i < MIN(coverage->notes->len, MOST_FILES); i++) {
        escape_markdown(g_string_append(text, "\nNote: "), coverage->notes->pdata[i]);
        g_string_append_c(text, '\n');
    }
    if (changes != NULL) {
        put_changes(text, changes);
        g_string_append(text, "\n### All files\n");
    }
    put_folders(text, coverage);
    put_files(text, coverage);
}
