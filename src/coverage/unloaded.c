#include "coverage/unloaded.h"

#include "base/parallel.h"
#include "coverage/lines.h"
#include "coverage/scope.h"
#include "source/syntax.h"
#include "tree/files.h"
#include "tree/path.h"

#include <string.h>

enum {
    FILES_WORTH_A_THREAD = 8,
};

/* The languages that one collector measures together; LANGUAGE_COUNT for all that report unloaded
 * code by themselves. */
static LanguageId family_of(const char *path)
{
    const Language *language = language_for_path(path);
    LanguageId id = language != NULL ? language->id : LANGUAGE_COUNT;
    if (id == LANGUAGE_JAVASCRIPT || id == LANGUAGE_TYPESCRIPT || id == LANGUAGE_TSX)
        return LANGUAGE_JAVASCRIPT;
    return id == LANGUAGE_PYTHON || id == LANGUAGE_GO || id == LANGUAGE_DART ? id : LANGUAGE_COUNT;
}

/* Imports, types and docstrings do not count, since a file of those alone may be in no report
 * though it was loaded. */
static gboolean is_statement(TSNode node)
{
    const char *type = ts_node_type(node);
    if (strcmp(type, "expression_statement") == 0)
        return !syntax_is(syntax_child(node, 0), "string");
    if (g_str_has_suffix(type, "_statement"))
        return strstr(type, "import") == NULL && strstr(type, "export") == NULL &&
               strstr(type, "empty") == NULL;
    return g_strv_contains((const char *const[]){"lexical_declaration", "variable_declaration",
                                                 "short_var_declaration",
                                                 "local_variable_declaration", NULL},
                           type);
}

static void read_statements(guint index, gpointer data)
{
    const Coverage *unloaded = data;
    CoverageFile *file = unloaded->files->pdata[index];
    g_autoptr(SourceFile) source = coverage_scope_is_product(unloaded->scope, file->path)
                                       ? source_read(unloaded->root, file->path, NULL)
                                       : NULL;
    if (source == NULL ||
        (source->language->id == LANGUAGE_GO && strstr(source->text, "//go:build") != NULL) ||
        !source_parse(source, NULL))
        return;
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(source));
    for (TSNode node; syntax_walk_next(&walk, &node);) {
        if (syntax_is(node, "ambient_declaration"))
            syntax_walk_skip(&walk);
        else if (is_statement(node))
            g_array_append_vals(file->lines, &(CoverageLine){syntax_line(node)}, 1);
    }
    coverage_file_settle(file, REPEATS_RETELL);
    coverage_file_total(file);
}

static GHashTable *paths_of(const Coverage *coverage)
{
    GHashTable *paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < coverage->files->len; i++)
        g_hash_table_add(paths, ((CoverageFile *)coverage->files->pdata[i])->path);
    return paths;
}

Coverage *unloaded_find(const Coverage *measured, const CoverageSetting *setting,
                        const Exclusions *exclusions)
{
    Coverage *unloaded = coverage_new(measured->root, setting);
    g_autoptr(GHashTable) known = paths_of(measured);
    g_autoptr(GPtrArray) paths = tree_list_files(measured->root, exclusions, NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (family_of(path) == LANGUAGE_COUNT || g_hash_table_contains(known, path) ||
            !coverage_scope_admits(unloaded->scope, path, FALSE))
            continue;
        CoverageFile *file = coverage_file_new(path);
        file->in_project = file->found = TRUE;
        g_ptr_array_add(unloaded->files, file);
    }
    parallel_for(unloaded->files->len, FILES_WORTH_A_THREAD, read_statements, unloaded);
    coverage_sum_files(unloaded);
    return unloaded;
}

void unloaded_narrow(Coverage *unloaded, const Coverage *measured, gboolean only_near)
{
    g_autoptr(GHashTable) known = paths_of(measured);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gboolean is_measured[LANGUAGE_COUNT + 1] = {0};
    for (guint i = 0; i < measured->files->len; i++) {
        const char *path = ((const CoverageFile *)measured->files->pdata[i])->path;
        is_measured[family_of(path)] = TRUE;
        g_hash_table_add(folders, g_path_get_dirname(path));
    }
    for (guint i = 0; i < unloaded->files->len; i++) {
        CoverageFile *file = unloaded->files->pdata[i];
        g_autofree char *folder = g_path_get_dirname(file->path);
        LanguageId family = family_of(file->path);
        /* Go reports a package whole, so what it leaves out is for another system. */
        gboolean is_due = family == LANGUAGE_GO
                              ? !g_hash_table_contains(folders, folder)
                              : !only_near || path_passes_through(folders, file->path);
        if (!is_due || !is_measured[family] || g_hash_table_contains(known, file->path))
            file->totals = (CoverageTotals){0};
    }
    coverage_sum_files(unloaded);
}
