/* The `forbid` and `allow` keys of a suite. */
#include "config/keys.h"

#include "base/diag.h"
#include "model/boundary.h"
#include "os/machine.h"

#include <string.h>

static gboolean read_boundaries(Node *node, gpointer field, GError **error)
{
    for (guint i = 0; i < node_item_count(node); i++) {
        int choice = node_expect_choice(node_item(node, i), boundary_names, error);
        if (choice < 0)
            return FALSE;
        *(guint *)field |= BOUNDARY_BIT(choice);
    }
    return TRUE;
}

#define NAME_SCHEMA "{\"enum\": [\"spawn\", \"network\", \"listen\", \"database\"]}"
#define NAMES_SCHEMA \
    "{\"anyOf\": [" NAME_SCHEMA ", {\"type\": \"array\", \"items\": " NAME_SCHEMA "}]}"

static const KeyType type_boundaries = {NAMES_SCHEMA, .read = read_boundaries};

static const Key system_keys[] = {
    {"linux", &type_boundaries, KEY_READ_LATER, "What the tests must not do on Linux."},
    {"windows", &type_boundaries, KEY_READ_LATER, "The same on Windows."},
    {"macos", &type_boundaries, KEY_READ_LATER, "The same on macOS."},
    {NULL},
};

static gboolean is_this_system(const Key *key)
{
    OsMachine machine;
    os_machine_describe(&machine);
    const char *name = g_str_equal(machine.system, "Darwin") ? "macos" : machine.system;
    return g_ascii_strcasecmp(key->name, name) == 0;
}

static gboolean read_forbid(Node *node, gpointer field, GError **error)
{
    if (node->kind != NODE_MAP)
        return read_boundaries(node, field, error);
    for (guint i = 0; i < node->count; i++) {
        Node *entry = node->children[i];
        const Key *key = key_find(system_keys, entry->name);
        if (key == NULL)
            return keys_refuse(system_keys, NULL, entry, error);
        /* Another system's list is read too, so that a slip in it shows everywhere. */
        guint elsewhere = 0;
        if (!read_boundaries(entry, is_this_system(key) ? field : &elsewhere, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean refuse_address(const Node *item, GError **error)
{
    node_fail(item, error, "'%.80s' is not an address in numbers", item->text);
    return diag_next(error,
                     "write localhost, 10.0.*, 127.0.0.1:8080 or 8080: a connection does not "
                     "show the host's name");
}

/* The name of a boundary opens all of it. */
static char *entry_for(guint boundaries, const char *text)
{
    for (Boundary each = 0; boundaries == BOUNDARY_ALL && each < BOUNDARY_COUNT; each++) {
        if (g_ascii_strcasecmp(text, boundary_names[each]) == 0)
            return allowance_new(BOUNDARY_BIT(each), "*");
    }
    return allowance_new(boundaries, text);
}

static gboolean add_patterns(Node *node, guint boundaries, char ***entries, GError **error)
{
    gboolean takes_only_addresses =
        boundaries == BOUNDARY_BIT(BOUNDARY_NETWORK) || boundaries == BOUNDARY_BIT(BOUNDARY_LISTEN);
    for (guint i = 0; i < node_item_count(node); i++) {
        const Node *item = node_item(node, i);
        const char *text = node_expect_text(item, "a program, an address or a file", error);
        if (text == NULL)
            return FALSE;
        gboolean is_address = takes_only_addresses || strchr(text, ':') != NULL;
        if (is_address && strchr(text, '$') == NULL && !address_pattern_is_valid(text))
            return refuse_address(item, error);
        gsize length = *entries != NULL ? g_strv_length(*entries) : 0;
        *entries = g_renew(char *, *entries, length + 2);
        (*entries)[length] = entry_for(boundaries, text);
        (*entries)[length + 1] = NULL;
    }
    return TRUE;
}

/* In the order of Boundary. */
static const Key allow_keys[] = {
    {"spawn", &type_texts, KEY_READ_LATER, "Programs that the tests may start."},
    {"network", &type_texts, KEY_READ_LATER, "Addresses that they may connect to."},
    {"listen", &type_texts, KEY_READ_LATER, "Addresses that they may listen on."},
    {"database", &type_texts, KEY_READ_LATER, "SQLite files, addresses and sockets they may use."},
    {NULL},
};

static gboolean read_allow(Node *node, gpointer field, GError **error)
{
    if (node->kind != NODE_MAP)
        return add_patterns(node, BOUNDARY_ALL, field, error);
    for (guint i = 0; i < node->count; i++) {
        Node *entry = node->children[i];
        const Key *key = key_find(allow_keys, entry->name);
        if (key == NULL)
            return keys_refuse(allow_keys, NULL, entry, error);
        if (!add_patterns(entry, BOUNDARY_BIT(key - allow_keys), field, error))
            return FALSE;
    }
    return TRUE;
}

const KeyType type_forbid = {NAMES_SCHEMA, .keys = system_keys, .read = read_forbid,
                             .accumulates = TRUE};
const KeyType type_allow = {"{\"type\": [\"string\", \"number\", \"array\"], \"items\": {\"type\": "
                            "[\"string\", \"number\"]}}",
                            .keys = allow_keys, .read = read_allow, .accumulates = TRUE};
