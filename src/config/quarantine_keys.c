/* The `quarantine` key. */
#include "config/keys.h"

#include "base/diag.h"
#include "model/quarantine.h"

#include <string.h>

static gboolean read_date(Node *node, gpointer field, GError **error)
{
    if (!type_text.read(node, field, error))
        return FALSE;
    g_autofree char *noon = g_strconcat(node->text, "T12:00:00Z", NULL);
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(noon, NULL);
    g_autofree char *spelled = date != NULL ? g_date_time_format(date, "%F") : NULL;
    if (g_strcmp0(spelled, node->text) == 0)
        return TRUE;
    node_fail(node, error, "'%.80s' is not a date", node->text);
    return diag_next(error, "write year, month and day, as in 2027-03-01");
}

static const KeyType type_date = {"{\"type\": \"string\", \"format\": \"date\"}",
                                  .read = read_date};

static const Key entry_keys[] = {
    {"test", &type_text, offsetof(Quarantine, test), "The test's full name."},
    {"suite", &type_text, offsetof(Quarantine, suite), "The suite that it is in; by default any."},
    {"reason", &type_text, offsetof(Quarantine, reason), "Why it cannot be trusted."},
    {"until", &type_date, offsetof(Quarantine, until), "The last day on which it does not block."},
    {NULL},
};

static gboolean read_quarantine(Node *node, gpointer field, GError **error)
{
    GArray *entries = *(GArray **)field = quarantine_list_new();
    g_array_set_size(entries, node_is_blank(node) ? 0 : node_item_count(node));
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *today = g_date_time_format(now, "%F");
    for (guint i = 0; i < entries->len; i++) {
        Node *item = node_item(node, i);
        Quarantine *entry = &g_array_index(entries, Quarantine, i);
        if (!keys_read(entry_keys, item, entry, error) || !node_expect_key(item, "test", error) ||
            !node_expect_key(item, "reason", error) || !node_expect_key(item, "until", error))
            return FALSE;
        entry->has_expired = strcmp(entry->until, today) < 0;
        entry->place = node_name_place(node_get(item, "test"));
    }
    return TRUE;
}

const KeyType type_quarantine = {"{\"type\": \"array\"}", .keys = entry_keys,
                                 .read = read_quarantine};
