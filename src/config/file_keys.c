/* The `files` key of a suite. */
#include "config/keys.h"

#include "base/diag.h"
#include "model/placement.h"

static gboolean read_any_text(Node *node, gpointer field, GError **error)
{
    if (node->kind != NODE_TEXT)
        return node_expect_text(node, "text", error) != NULL;
    *(char **)field = g_strdup(node->text);
    return TRUE;
}

static gboolean read_pattern(Node *node, gpointer field, GError **error)
{
    g_auto(GStrv) checked = NULL;
    return type_text.read(node, field, error) && type_patterns.read(node, &checked, error);
}

static const KeyType type_any_text = {"{\"type\": \"string\"}", .read = read_any_text};
static const KeyType type_pattern = {"{\"type\": \"string\"}", .read = read_pattern};

#define FIELD(name) offsetof(Placement, name)

static const Key placement_keys[] = {
    {"to", &type_text, FIELD(to), "The file or folder to put in place, or to edit."},
    {"from", &type_text, FIELD(from), "A file or folder to copy there."},
    {"template", &type_text, FIELD(template), "A file to copy there with its variables expanded."},
    {"find", &type_text, FIELD(find), "Text that stands in the file exactly once."},
    {"match", &type_pattern, FIELD(match), "A regular expression that matches exactly once."},
    {"replace", &type_any_text, FIELD(replace), "What takes the place of that text."},
    {"keep", &type_flag, FIELD(keep), "It stays when the suite is over."},
    {NULL},
};

static void placement_clear(gpointer data)
{
    Placement *placement = data;
    char *texts[] = {placement->to,    placement->from,    placement->template, placement->find,
                     placement->match, placement->replace, placement->place};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

static gboolean read_placement(Node *node, Placement *placement, GError **error)
{
    if (!keys_read(placement_keys, node, placement, error) || !node_expect_key(node, "to", error))
        return FALSE;
    placement->place = node_name_place(node_get(node, "to"));
    gboolean edits = placement->find != NULL || placement->match != NULL;
    int sources = (placement->from != NULL) + (placement->template != NULL) +
                  (placement->find != NULL) + (placement->match != NULL);
    if (sources != 1 || edits != (placement->replace != NULL)) {
        node_fail(node, error, "this entry of 'files' does not say, in one way, what to write");
        return diag_next(error, "give 'from', or 'template', or 'replace' with 'find' or 'match'");
    }
    if (!edits || !placement->keep)
        return TRUE;
    node_fail(node_get(node, "keep"), error,
              "a replacement cannot be kept: it would not match again");
    return diag_next(error, "drop 'keep', or write the whole file from a 'template'");
}

static gboolean read_files(Node *node, gpointer field, GError **error)
{
    GArray *files = *(GArray **)field = g_array_new(FALSE, TRUE, sizeof(Placement));
    g_array_set_clear_func(files, placement_clear);
    g_array_set_size(files, node_item_count(node));
    for (guint i = 0; i < files->len; i++) {
        if (!read_placement(node_item(node, i), &g_array_index(files, Placement, i), error))
            return FALSE;
    }
    return TRUE;
}

const KeyType type_files = {"{\"type\": \"array\"}", .keys = placement_keys, .read = read_files};
