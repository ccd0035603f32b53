#include "workspace/change.h"

#include "workspace/paths.h"

#include <string.h>

static void change_free(gpointer data)
{
    Change *change = data;
    g_free(change->path);
    g_free(change->detail);
    g_free(change->object);
    g_free(change);
}

GPtrArray *changes_new(void)
{
    return g_ptr_array_new_with_free_func(change_free);
}

Change *changes_add(GPtrArray *changes, ChangeKind kind, const char *path)
{
    Change *change = g_new0(Change, 1);
    change->kind = kind;
    change->path = g_strdup(path);
    g_ptr_array_add(changes, change);
    return change;
}

static int by_path(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Change *const *)a)->path, (*(Change *const *)b)->path);
}

void changes_sort(GPtrArray *changes)
{
    g_ptr_array_sort(changes, by_path);
}

GPtrArray *changes_select(const GPtrArray *changes, ChangeTest test)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        Change *change = changes->pdata[i];
        if (!change->quiet && (test == NULL || test(change)))
            g_ptr_array_add(chosen, change);
    }
    changes_sort(chosen);
    return chosen;
}

const char *change_kind_name(ChangeKind kind)
{
    static const char *const names[] = {
        [CHANGE_ADDED] = "added", [CHANGE_MODIFIED] = "modified", [CHANGE_DELETED] = "deleted",
        [CHANGE_MODE] = "mode",   [CHANGE_REPLACED] = "replaced", [CHANGE_STAGED] = "staged",
        [CHANGE_HEAD] = "head",   [CHANGE_COMMIT] = "commit",     [CHANGE_REF] = "ref",
    };
    return names[kind];
}

char *change_describe(const Change *change, const char *top)
{
    const char *path = path_seen_from(top, change->path);
    const char *kind = change_kind_name(change->kind);
    g_autofree char *text = NULL;
    if (change->kind >= CHANGE_HEAD && strcmp(path, ".") == 0)
        text = g_strdup(change->detail);
    else if (change->kind >= CHANGE_HEAD)
        text = g_strdup_printf("%s in %s", change->detail, path);
    else if (change->detail != NULL)
        text = g_strdup_printf("%s %s (%s)", kind, path, change->detail);
    else
        text = g_strdup_printf("%s %s", kind, path);
    return path_display(text);
}

static char *join(const GPtrArray *changes, const char *top, guint most, const char *separator,
                  const char *before_rest)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(changes->len, most); i++) {
        g_autofree char *line = change_describe(changes->pdata[i], top);
        g_string_append(g_string_append(text, i > 0 ? separator : ""), line);
    }
    if (changes->len > most)
        g_string_append_printf(text, "%sand %u more", before_rest, changes->len - most);
    return g_string_free(text, FALSE);
}

char *changes_summarize(const GPtrArray *changes, const char *top)
{
    return join(changes, top, CHANGES_IN_A_SUMMARY, ", ", " ");
}

char *changes_list(const GPtrArray *changes, const char *top, guint most)
{
    return join(changes, top, most, "\n", "\n");
}
