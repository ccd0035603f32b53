/* The keys with which a suite shares the machine: `exclusive` and `conflicts`. */
#include "config/host_keys.h"

#include "base/diag.h"
#include "model/suite.h"

static gboolean read_exclusive(Node *node, gpointer field, GError **error)
{
    if (node->kind == NODE_TEXT && g_ascii_strcasecmp(node->text, "machine") == 0) {
        *(Exclusive *)field = EXCLUSIVE_ON_MACHINE;
        return TRUE;
    }
    gboolean on = FALSE;
    if (!type_flag.read(node, &on, error))
        return diag_next(error, "write true, false or machine");
    *(Exclusive *)field = on ? EXCLUSIVE_IN_RUN : EXCLUSIVE_NOT;
    return TRUE;
}

static const Key conflict_keys[] = {
    {"program", &type_text, offsetof(Conflict, program), "The executable's name, or its path."},
    {"args", &type_words, offsetof(Conflict, args),
     "Arguments that it must all have; * and ? are wildcards."},
    {NULL},
};

static void conflict_clear(gpointer data)
{
    g_free(((Conflict *)data)->program);
    g_strfreev(((Conflict *)data)->args);
}

static gboolean read_conflict(Node *node, Conflict *conflict, GError **error)
{
    if (node->kind == NODE_TEXT)
        return type_text.read(node, &conflict->program, error);
    return keys_read(conflict_keys, node, conflict, error) &&
           node_expect_key(node, "program", error);
}

static gboolean read_conflicts(Node *node, gpointer field, GError **error)
{
    GArray *conflicts = *(GArray **)field = g_array_new(FALSE, TRUE, sizeof(Conflict));
    g_array_set_clear_func(conflicts, conflict_clear);
    g_array_set_size(conflicts, node_item_count(node));
    for (guint i = 0; i < conflicts->len; i++) {
        if (!read_conflict(node_item(node, i), &g_array_index(conflicts, Conflict, i), error))
            return FALSE;
    }
    return TRUE;
}

const KeyType type_exclusive = {"{\"enum\": [true, false, \"machine\"]}", .read = read_exclusive};
const KeyType type_conflicts = {"{\"type\": [\"string\", \"array\"]}", .keys = conflict_keys,
                                .read = read_conflicts};
