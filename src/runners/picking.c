#include "runners/picking.h"

#include "tree/path.h"

#include <string.h>

enum {
    /* Windows takes 32,767 characters, and escaping may double a name. */
    BATCH_BYTES = 14000,
    BYTES_AROUND_A_NAME = 4,
};

PickedPath picked_path_parse(const char *path)
{
    const char *mark = strstr(path, "::");
    if (mark == NULL)
        return (PickedPath){g_strdup(path), NULL};
    return (PickedPath){g_strndup(path, (gsize)(mark - path)), mark + 2};
}

void picked_path_clear(PickedPath *path)
{
    g_clear_pointer(&path->place, g_free);
}

/* A compiler records a path relative to a folder that is no longer known, so each folder from the
 * place upward is tried. */
static gboolean file_is_at(const char *file, const char *place)
{
    if (g_path_is_absolute(file)) {
        g_autofree char *plain = g_canonicalize_filename(file, NULL);
        return path_below(place, plain) != NULL;
    }
    while (g_str_has_prefix(file, "../") || g_str_has_prefix(file, "./"))
        file = strchr(file, '/') + 1;
    g_autofree char *base = g_strdup(place);
    for (char *end = base + strlen(base); end != NULL; end = strrchr(base, G_DIR_SEPARATOR)) {
        *end = '\0';
        g_autofree char *guess = g_strconcat(base, G_DIR_SEPARATOR_S, file, NULL);
        if (path_below(place, guess) != NULL && g_file_test(guess, G_FILE_TEST_EXISTS))
            return TRUE;
    }
    return FALSE;
}

static gboolean has_name(const TestCase *test, const char *name)
{
    if (g_strcmp0(test->short_name, name) == 0 || g_strcmp0(test->fixture, name) == 0 ||
        strcmp(test->name, name) == 0)
        return TRUE;
    return g_str_has_suffix(test->name, name) &&
           test->name[strlen(test->name) - strlen(name) - 1] == ':';
}

static gboolean is_picked(const RunnerJob *job, char *const *paths, const TestCase *test)
{
    for (; *paths != NULL; paths++) {
        g_auto(PickedPath) path = picked_path_parse(*paths);
        if (path.name != NULL && !has_name(test, path.name))
            continue;
        if (path_below(path.place, job->path) != NULL ||
            (test->file != NULL && file_is_at(test->file, path.place)))
            return TRUE;
    }
    return FALSE;
}

void picking_keep_paths(const RunnerJob *job, char *const *paths, Report *cases)
{
    if (paths == NULL)
        return;
    guint kept = 0;
    for (guint i = 0; i < cases->cases->len; i++) {
        if (is_picked(job, paths, report_case(cases, i)))
            *report_case(cases, kept++) = *report_case(cases, i);
    }
    g_array_set_size(cases->cases, kept);
}

static gboolean add_exact_names(const Filter *filter, GPtrArray *names)
{
    gboolean is_exact = filter->kind == FILTER_OR;
    for (guint i = 0; is_exact && i < filter->parts->len; i++)
        is_exact = add_exact_names(filter->parts->pdata[i], names);
    if (filter->kind != FILTER_CONDITION)
        return is_exact;
    g_ptr_array_add(names, filter->value);
    return filter->property == FILTER_FULL_NAME && !filter->contains && !filter->negated;
}

GPtrArray *picking_exact_names(const Filter *filter)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    return filter != NULL && add_exact_names(filter, names) ? g_steal_pointer(&names) : NULL;
}

GHashTable *picking_name_set(const GPtrArray *names)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < names->len; i++)
        g_hash_table_add(set, g_strdup(names->pdata[i]));
    return set;
}

void picking_remember(Step *step, const GPtrArray *names)
{
    step->data = picking_name_set(names);
    step->data_free = (GDestroyNotify)g_hash_table_unref;
}

void picking_drop_unasked(const Step *step, Report *report)
{
    if (step->data == NULL)
        return;
    guint kept = 0;
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        if (test->status == CASE_FAILED || g_hash_table_contains(step->data, test->name))
            *report_case(report, kept++) = *test;
    }
    g_array_set_size(report->cases, kept);
}

char *picking_name_pattern(const GPtrArray *names)
{
    GString *pattern = g_string_new("^(");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *escaped = g_regex_escape_string(names->pdata[i], -1);
        g_string_append_printf(pattern, "%s%s", i > 0 ? "|" : "", escaped);
    }
    return g_string_free(g_string_append(pattern, ")$"), FALSE);
}

GPtrArray *picking_batches(const GPtrArray *names)
{
    GPtrArray *batches = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    gsize bytes = BATCH_BYTES;
    for (guint i = 0; i < names->len; i++) {
        if (bytes >= BATCH_BYTES) {
            g_ptr_array_add(batches, g_ptr_array_new());
            bytes = 0;
        }
        g_ptr_array_add(batches->pdata[batches->len - 1], names->pdata[i]);
        bytes += strlen(names->pdata[i]) + BYTES_AROUND_A_NAME;
    }
    return batches;
}

void picking_shuffle(GPtrArray *items, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (guint left = items->len; left > 1; left--) {
        guint other = (guint)g_rand_int_range(random, 0, (gint32)left);
        gpointer last = items->pdata[left - 1];
        items->pdata[left - 1] = items->pdata[other];
        items->pdata[other] = last;
    }
}
