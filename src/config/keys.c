#include "config/keys.h"

#include "base/diag.h"

#include <string.h>

const Key *key_find(const Key *keys, const char *name)
{
    for (; keys->name != NULL; keys++) {
        if (keys->name[0] == name[0] && strcmp(keys->name, name) == 0)
            return keys;
    }
    return NULL;
}

gboolean key_read(const Key *key, Node *node, gpointer target, GError **error)
{
    if (key->offset == KEY_READ_LATER)
        return TRUE;
    gpointer field = (char *)target + key->offset;
    if (key->type->read != NULL)
        return key->type->read(node, field, error);
    return keys_read(key->type->keys, node, field, error);
}

gboolean keys_read(const Key *keys, Node *map, gpointer target, GError **error)
{
    if (!node_expect_map(map, error))
        return FALSE;
    for (guint i = 0; i < map->count; i++) {
        Node *entry = map->children[i];
        const Key *key = key_find(keys, entry->name);
        if (key == NULL)
            return keys_refuse(keys, NULL, entry, error);
        if (!key_read(key, entry, target, error))
            return FALSE;
    }
    return TRUE;
}

static const char *home_of(const char *name)
{
    if (key_find(suite_keys, name) != NULL)
        return "on a suite, on a lane or under 'defaults'";
    if (key_find(lane_keys, name) != NULL)
        return "on a lane";
    return key_find(top_keys, name) != NULL ? "at the top level" : NULL;
}

gboolean keys_refuse(const Key *keys, const Key *more_keys, const Node *entry, GError **error)
{
    diag_set(error, "unknown key '%.80s'", entry->name);
    node_blame_name(entry, error);
    if (home_of(entry->name) != NULL)
        return diag_next(error, "'%s' belongs %s", entry->name, home_of(entry->name));
    if (strchr(entry->name, ':') != NULL)
        return diag_next(error, "put a space after the colon");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; keys->name != NULL; keys++)
        g_ptr_array_add(names, (char *)keys->name);
    for (; more_keys != NULL && more_keys->name != NULL; more_keys++)
        g_ptr_array_add(names, (char *)more_keys->name);
    g_ptr_array_add(names, NULL);
    return diag_suggest(error, entry->name, (const char *const *)names->pdata);
}

static gboolean refuse_kind(const Node *node, const char *what, GError **error)
{
    if (node->kind == NODE_TEXT && node->text[0] == '\0') {
        node_fail(node, error, "'%s' has no value", node->name);
        return diag_next(error, "give it %s, or remove it", what);
    }
    const char *found = node->kind == NODE_MAP    ? "a mapping"
                        : node->kind == NODE_LIST ? "a list"
                                                  : "text";
    node_fail(node, error, "'%s' takes %s, not %s", node->name, what, found);
    if (node->kind == NODE_TEXT || strcmp(what, "a mapping") == 0)
        return diag_next(error, "write 'KEY: VALUE' lines below it, indented, with no dash");
    return diag_next(error, "if this is text, put it in quotes");
}

gboolean node_expect_map(const Node *node, GError **error)
{
    return node->kind == NODE_MAP || node_is_blank(node) || node_is_null(node) ||
           refuse_kind(node, "a mapping", error);
}

gboolean node_expect_key(const Node *map, const char *name, GError **error)
{
    if (node_get(map, name) != NULL)
        return TRUE;
    diag_set(error, "'%s' needs the key '%s'", map->name, name);
    diag_next(error, "add it, or remove '%s'", map->name);
    return node_blame_name(map, error);
}

const char *node_expect_text(const Node *node, const char *what, GError **error)
{
    if (node->kind == NODE_TEXT && node->text[0] != '\0')
        return node->text;
    refuse_kind(node, what, error);
    return NULL;
}

int node_expect_choice(const Node *node, const char *const *choices, GError **error)
{
    const char *text = node_expect_text(node, "one word", error);
    if (text == NULL)
        return -1;
    for (int i = 0; choices[i] != NULL; i++) {
        if (g_ascii_strcasecmp(text, choices[i]) == 0)
            return i;
    }
    node_fail(node, error, "'%s' cannot be '%.80s'", node->name, text);
    diag_suggest(error, text, choices);
    return -1;
}

guint node_item_count(const Node *node)
{
    return node->kind == NODE_LIST ? node->count : 1;
}

Node *node_item(Node *node, guint index)
{
    return node->kind == NODE_LIST ? node->children[index] : node;
}

gboolean is_variable_name(const char *text)
{
    return text[0] != '\0' && !g_ascii_isdigit(text[0]) &&
           text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")] == '\0';
}
