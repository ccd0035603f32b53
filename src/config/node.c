#include "config/node.h"

#include "base/diag.h"

#include <string.h>

Node *node_get(const Node *map, const char *name)
{
    if (map == NULL || map->kind != NODE_MAP)
        return NULL;
    if (map->index != NULL)
        return g_hash_table_lookup(map->index, name);
    for (guint i = 0; i < map->count; i++) {
        if (strcmp(map->children[i]->name, name) == 0)
            return map->children[i];
    }
    return NULL;
}

const char **node_names(const Node *map)
{
    guint count = map != NULL && map->kind == NODE_MAP ? map->count : 0;
    const char **names = g_new0(const char *, count + 1);
    for (guint i = 0; i < count; i++)
        names[i] = map->children[i]->name;
    return names;
}

gboolean node_is_blank(const Node *node)
{
    return node->kind == NODE_TEXT && !node->quoted && node->text[0] == '\0';
}

gboolean node_is_null(const Node *node)
{
    return node->kind == NODE_TEXT && !node->quoted &&
           (strcmp(node->text, "~") == 0 || g_ascii_strcasecmp(node->text, "null") == 0);
}

gboolean node_blame(const Node *node, GError **error)
{
    return diag_at(error, "%s:%u:%u", node->file, node->place.line, node->place.column);
}

gboolean node_blame_name(const Node *node, GError **error)
{
    g_autofree char *place = node_name_place(node);
    return diag_at(error, "%s", place);
}

gboolean node_fail(const Node *node, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    diag_set(error, "%s", cause);
    return node_blame(node, error);
}

char *node_name_place(const Node *node)
{
    return g_strdup_printf("%s:%u:%u", node->file, node->name_place.line, node->name_place.column);
}
