/* The graph has a vertex for each name, not each suite, so that one large group needing another
 * stays linear. */
#include "config/needs.h"

#include "base/diag.h"
#include "config/keys.h"

#include <string.h>

typedef enum {
    UNVISITED,
    ON_PATH,
    CLEARED,
} Mark;

typedef struct {
    const char *name;
    GPtrArray *edges;   /* Vertex *: what it needs or, for a group or lane, what it holds. */
    const Node *source; /* The key `needs`, if it has one. */
    guint next_edge;
    Mark mark;
} Vertex;

static void vertex_free(gpointer data)
{
    g_ptr_array_unref(((Vertex *)data)->edges);
    g_free(data);
}

static Vertex *vertex_for(GHashTable *vertices, const char *name)
{
    Vertex *vertex = g_hash_table_lookup(vertices, name);
    if (vertex == NULL) {
        vertex = g_new0(Vertex, 1);
        vertex->name = name;
        vertex->edges = g_ptr_array_new();
        g_hash_table_insert(vertices, (char *)name, vertex);
    }
    return vertex;
}

static gboolean refuse_unknown(const Suite *suite, const char *name, Node *source,
                               GHashTable *suites, GHashTable *lanes, GError **error)
{
    g_autoptr(GList) names =
        g_list_concat(g_hash_table_get_keys(suites), g_hash_table_get_keys(lanes));
    names = g_list_sort(names, (GCompareFunc)strcmp);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const GList *at = names; at != NULL; at = at->next)
        g_ptr_array_add(known, at->data);
    g_ptr_array_add(known, NULL);
    guint index = 0;
    while (strcmp(node_item(source, index)->text, name) != 0)
        index++;
    node_fail(node_item(source, index), error, "'%s' needs '%.80s', which is no suite or lane",
              suite->group, name);
    return diag_suggest(error, name, (const char *const *)known->pdata);
}

static gboolean refuse_cycle(const GPtrArray *path, const Vertex *again, GError **error)
{
    guint first = 0;
    g_ptr_array_find((GPtrArray *)path, again, &first);
    g_autoptr(GString) chain = g_string_new(NULL);
    const Node *source = NULL;
    for (guint i = first; i < path->len; i++) {
        const Vertex *vertex = path->pdata[i];
        g_string_append_printf(chain, "%s -> ", vertex->name);
        source = source != NULL ? source : vertex->source;
    }
    diag_set(error, "suites need each other in a circle: %.600s%s", chain->str, again->name);
    diag_next(error, "remove one of these from its 'needs'");
    return source != NULL && node_blame(source, error);
}

static gboolean check_from(Vertex *start, GError **error)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, start);
    while (path->len > 0) {
        Vertex *vertex = path->pdata[path->len - 1];
        if (vertex->next_edge == vertex->edges->len) {
            vertex->mark = CLEARED;
            g_ptr_array_set_size(path, (int)path->len - 1);
            continue;
        }
        vertex->mark = ON_PATH;
        Vertex *next = vertex->edges->pdata[vertex->next_edge++];
        if (next->mark == ON_PATH)
            return refuse_cycle(path, next, error);
        g_ptr_array_add(path, next);
    }
    return TRUE;
}

gboolean needs_check(const Settings *settings, GHashTable *sources, const GPtrArray *left_out,
                     GError **error)
{
    if (g_hash_table_size(sources) == 0)
        return TRUE;
    g_autoptr(GHashTable) suites =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, vertex_free);
    g_autoptr(GHashTable) lanes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, vertex_free);
    for (guint i = 0; i < left_out->len; i++)
        vertex_for(suites, left_out->pdata[i]);
    for (guint i = 0; i < settings->lanes->len; i++)
        vertex_for(lanes, ((const Lane *)settings->lanes->pdata[i])->name);
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        Vertex *vertex = vertex_for(suites, suite->name);
        g_ptr_array_add(vertex_for(lanes, suite->lane->name)->edges, vertex);
        if (strcmp(suite->group, suite->name) != 0)
            g_ptr_array_add(vertex_for(suites, suite->group)->edges, vertex);
    }
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        Vertex *vertex = vertex_for(suites, suite->name);
        Node *source = g_hash_table_lookup(sources, suite);
        vertex->source = source;
        for (char **name = suite->needs; name != NULL && *name != NULL; name++) {
            Vertex *needed = g_hash_table_lookup(suites, *name);
            needed = needed != NULL ? needed : g_hash_table_lookup(lanes, *name);
            if (needed == NULL)
                return refuse_unknown(suite, *name, source, suites, lanes, error);
            g_ptr_array_add(vertex->edges, needed);
        }
    }
    for (guint i = 0; i < settings->suites->len; i++) {
        if (!check_from(vertex_for(suites, ((Suite *)settings->suites->pdata[i])->name), error))
            return FALSE;
    }
    return TRUE;
}
