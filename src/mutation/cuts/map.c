#include "mutation/cuts/map.h"

#include "base/diag.h"
#include "config/keys.h"
#include "drivers/run_filter.h"
#include "tree/path.h"

#include <string.h>

typedef struct {
    char *mechanism;
    char **patterns;
} Scope;

/* JSON has no way to leave a field of a record out but "" or null. */
static gboolean read_optional(Node *node, gpointer field, GError **error)
{
    return (node->kind == NODE_TEXT && (node->text[0] == '\0' || node_is_null(node))) ||
           type_text.read(node, field, error);
}

static gboolean read_nothing(Node *node G_GNUC_UNUSED, gpointer field G_GNUC_UNUSED,
                             GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

static const KeyType type_replacement = {.read = type_read_text_or_empty};
static const KeyType type_optional = {.read = read_optional};
static const KeyType type_apart = {.read = read_nothing};

static const Key edit_keys[] = {
    {"file", &type_text, offsetof(CutEdit, file)},
    {"anchor", &type_text, offsetof(CutEdit, anchor)},
    {"neuter", &type_text, offsetof(CutEdit, neuter)},
    {"find", &type_text, offsetof(CutEdit, find)},
    {"replace", &type_replacement, offsetof(CutEdit, replace)},
    {NULL},
};

static const Key cut_keys[] = {
    {"name", &type_text, offsetof(Cut, name)},
    {"mechanism", &type_optional, offsetof(Cut, mechanism)},
    {"summary", &type_optional, offsetof(Cut, summary)},
    {"edits", &type_apart},
    {NULL},
};

static const Key scope_keys[] = {
    {"mechanism", &type_text, offsetof(Scope, mechanism)},
    {"pattern", &type_patterns, offsetof(Scope, patterns)},
    {NULL},
};

static const Key fixture_keys[] = {
    {"fixture", &type_text, offsetof(CutFixture, name)},
    {"cuts", &type_texts, offsetof(CutFixture, cuts)},
    {"platform", &type_optional, offsetof(CutFixture, platform)},
    {"filter", &type_filter, offsetof(CutFixture, filter_text)},
    {"caseScopes", &type_apart},
    {NULL},
};

static const Key map_keys[] = {
    {"cuts", &type_apart},
    {"fixtures", &type_apart},
    {"must-cover", &type_texts, offsetof(CutMap, must_cover)},
    {"lanes", &type_texts, offsetof(CutMap, lanes)},
    {NULL},
};

/* Not keys_read(), whose hints are about proctor.yaml. */
static gboolean read_record(const Key *keys, Node *node, gpointer target, GError **error)
{
    if (!node_expect_map(node, error))
        return FALSE;
    for (guint i = 0; i < node->count; i++) {
        Node *entry = node->children[i];
        const Key *key = key_find(keys, entry->name);
        if (key != NULL && !key_read(key, entry, target, error))
            return FALSE;
        if (key != NULL || entry->name[0] == '_' || entry->name[0] == '$')
            continue;
        g_autoptr(GPtrArray) known = g_ptr_array_new();
        for (key = keys; key->name != NULL; key++)
            g_ptr_array_add(known, (gpointer)key->name);
        g_ptr_array_add(known, NULL);
        diag_set(error, "unknown key '%.80s'", entry->name);
        diag_suggest(error, entry->name, (const char *const *)known->pdata);
        return node_blame_name(entry, error);
    }
    return TRUE;
}

static gboolean read_each(Node *node, const char *key,
                          gboolean (*read)(Node *item, CutMap *map, GError **error), CutMap *map,
                          GError **error)
{
    Node *list = node_get(node, key);
    if (list == NULL || node_is_blank(list) || node_is_null(list))
        return TRUE;
    for (guint i = 0; i < node_item_count(list); i++) {
        if (!read(node_item(list, i), map, error))
            return FALSE;
    }
    return TRUE;
}

static gpointer last_of(const GPtrArray *array)
{
    return array->pdata[array->len - 1];
}

static gboolean read_edit(Node *node, CutMap *map, GError **error)
{
    CutEdit *edit = g_new0(CutEdit, 1);
    g_ptr_array_add(((Cut *)last_of(map->cuts))->edits, edit);
    edit->line = node->place.line;
    if (!read_record(edit_keys, node, edit, error) || !node_expect_key(node, "file", error))
        return FALSE;
    g_strdelimit(edit->file, "\\", '/');
    gboolean finds = edit->find != NULL || edit->replace != NULL;
    if (finds && (edit->anchor != NULL || edit->neuter != NULL)) {
        node_fail(node, error, "an edit has 'anchor' and 'neuter', or 'find' and 'replace'");
        return diag_next(error, "make two edits of it");
    }
    if (edit->anchor != NULL && strchr(g_strstrip(edit->anchor), '\n') != NULL) {
        node_fail(node_get(node, "anchor"), error, "an anchor is one line");
        return diag_next(error, "give the first line of the signature, or use 'find'");
    }
    return node_expect_key(node, finds ? "find" : "anchor", error) &&
           node_expect_key(node, finds ? "replace" : "neuter", error);
}

static void edit_free(gpointer data)
{
    CutEdit *edit = data;
    g_free(edit->file);
    g_free(edit->anchor);
    g_free(edit->neuter);
    g_free(edit->find);
    g_free(edit->replace);
    g_free(edit);
}

static const Cut *cut_named(const CutMap *map, const char *name)
{
    for (guint i = 0; i < map->cuts->len; i++) {
        if (g_str_equal(((const Cut *)map->cuts->pdata[i])->name, name))
            return map->cuts->pdata[i];
    }
    return NULL;
}

static gboolean read_cut(Node *node, CutMap *map, GError **error)
{
    Cut *cut = g_new0(Cut, 1);
    g_ptr_array_add(map->cuts, cut);
    cut->edits = g_ptr_array_new_with_free_func(edit_free);
    cut->line = node->place.line;
    if (!read_record(cut_keys, node, cut, error) || !node_expect_key(node, "name", error) ||
        !read_each(node, "edits", read_edit, map, error))
        return FALSE;
    const Cut *first = cut_named(map, cut->name);
    if (first != cut) {
        node_fail(node, error, "line %u also has a cut named '%s'", first->line, cut->name);
        return diag_next(error, "rename one of them");
    }
    if (cut->edits->len > 0)
        return TRUE;
    node_fail(node, error, "the cut '%s' has no edits", cut->name);
    return diag_next(error, "add 'edits', each with a 'file', an 'anchor' and a 'neuter'");
}

static void scope_free(gpointer data)
{
    Scope *scope = data;
    g_free(scope->mechanism);
    g_strfreev(scope->patterns);
    g_free(scope);
}

static gboolean read_scope(Node *node, CutMap *map, GError **error)
{
    Scope *scope = g_new0(Scope, 1);
    g_ptr_array_add(((CutFixture *)last_of(map->fixtures))->scopes, scope);
    if (!read_record(scope_keys, node, scope, error) ||
        !node_expect_key(node, "mechanism", error) || !node_expect_key(node, "pattern", error))
        return FALSE;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < map->cuts->len; i++) {
        char *mechanism = ((const Cut *)map->cuts->pdata[i])->mechanism;
        if (g_strcmp0(mechanism, scope->mechanism) == 0)
            return TRUE;
        if (mechanism != NULL)
            g_ptr_array_add(known, mechanism);
    }
    g_ptr_array_add(known, NULL);
    diag_set(error, "no cut has the mechanism '%.80s'", scope->mechanism);
    diag_next(error, "give its cuts a 'mechanism'");
    diag_suggest(error, scope->mechanism, (const char *const *)known->pdata);
    return node_blame(node_get(node, "mechanism"), error);
}

static gboolean check_asked_once(Node *node, const CutMap *map, const char *cut, GError **error)
{
    const CutFixture *fixture = last_of(map->fixtures);
    for (guint i = 0; i + 1 < map->fixtures->len; i++) {
        const CutFixture *other = map->fixtures->pdata[i];
        if (g_str_equal(other->name, fixture->name) && cut_fixture_is_asked(other, cut) &&
            g_strcmp0(other->platform, fixture->platform) == 0) {
            node_fail(node, error, "line %u also asks %s the cut '%s'", other->line, other->name,
                      cut);
            return diag_next(error, "make one entry of the two");
        }
    }
    return TRUE;
}

static gboolean needs_traits(const Filter *filter)
{
    for (guint i = 0; filter->kind != FILTER_CONDITION && i < filter->parts->len; i++) {
        if (needs_traits(filter->parts->pdata[i]))
            return TRUE;
    }
    return filter->kind == FILTER_CONDITION &&
           (filter->property == FILTER_CATEGORY || filter->property == FILTER_TRAIT);
}

static gboolean read_fixture(Node *node, CutMap *map, GError **error)
{
    CutFixture *fixture = g_new0(CutFixture, 1);
    g_ptr_array_add(map->fixtures, fixture);
    fixture->scopes = g_ptr_array_new_with_free_func(scope_free);
    fixture->line = node->place.line;
    if (!read_record(fixture_keys, node, fixture, error) ||
        !node_expect_key(node, "fixture", error) || !node_expect_key(node, "cuts", error))
        return FALSE;
    for (guint i = 0; fixture->cuts[i] != NULL; i++) {
        Node *item = node_item(node_get(node, "cuts"), i);
        if (cut_map_find(map, fixture->cuts[i], error) == NULL)
            return node_blame(item, error);
        if (!check_asked_once(item, map, fixture->cuts[i], error))
            return FALSE;
    }
    FilterRequest request = {.fixtures = (char *[]){fixture->name, NULL}};
    if (fixture->filter_text != NULL)
        fixture->filter = filter_parse(fixture->filter_text, NULL);
    else if (!run_filter_compose(&request, NULL, &fixture->filter, error))
        return FALSE;
    if (needs_traits(fixture->filter)) {
        node_fail(node_get(node, "filter"), error, "a fixture's cases are chosen by their names");
        return diag_next(error, "use FullyQualifiedName, ClassName or Name");
    }
    return read_each(node, "caseScopes", read_scope, map, error);
}

static void cut_free(gpointer data)
{
    Cut *cut = data;
    g_free(cut->name);
    g_free(cut->mechanism);
    g_free(cut->summary);
    g_ptr_array_unref(cut->edits);
    g_free(cut);
}

static void fixture_free(gpointer data)
{
    CutFixture *fixture = data;
    g_free(fixture->name);
    g_strfreev(fixture->cuts);
    g_free(fixture->platform);
    g_free(fixture->filter_text);
    filter_free(fixture->filter);
    g_ptr_array_unref(fixture->scopes);
    g_free(fixture);
}

static char *from_root(const char *root, const char *path)
{
    g_autofree char *full = g_canonicalize_filename(path, root);
    return g_strdup(path_below(root, full) != NULL ? path_below(root, full) : full);
}

CutMap *cut_map_read(const char *root, const char *path, GError **error)
{
    g_autofree char *full = g_canonicalize_filename(path, root);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *near = from_root(here, full);
    g_autoptr(NodeTree) tree = node_tree_read(near, error);
    if (tree == NULL)
        return NULL;
    Node *top = node_tree_root(tree);
    g_autoptr(CutMap) map = g_new0(CutMap, 1);
    map->path = from_root(root, path);
    map->cuts = g_ptr_array_new_with_free_func(cut_free);
    map->fixtures = g_ptr_array_new_with_free_func(fixture_free);
    if (!read_record(map_keys, top, map, error) || !read_each(top, "cuts", read_cut, map, error) ||
        !read_each(top, "fixtures", read_fixture, map, error))
        return NULL;
    if (map->must_cover != NULL)
        map->must_cover_line = node_get(top, "must-cover")->name_place.line;
    for (guint i = 0; i < map->cuts->len; i++) {
        const GPtrArray *edits = ((const Cut *)map->cuts->pdata[i])->edits;
        for (guint n = 0; n < edits->len; n++) {
            CutEdit *edit = edits->pdata[n];
            g_autofree char *written = edit->file;
            edit->file = from_root(root, written);
        }
    }
    return g_steal_pointer(&map);
}

void cut_map_free(CutMap *map)
{
    if (map == NULL)
        return;
    g_free(map->path);
    g_ptr_array_unref(map->cuts);
    g_ptr_array_unref(map->fixtures);
    g_strfreev(map->must_cover);
    g_strfreev(map->lanes);
    g_free(map);
}

const Cut *cut_map_find(const CutMap *map, const char *name, GError **error)
{
    const Cut *cut = cut_named(map, name);
    if (cut != NULL)
        return cut;
    g_autofree const char **known = g_new0(const char *, map->cuts->len + 1);
    for (guint i = 0; i < map->cuts->len; i++)
        known[i] = ((const Cut *)map->cuts->pdata[i])->name;
    diag_set(error, "unknown cut '%.80s'", name);
    diag_next(error, "declare it under 'cuts' in %s", map->path);
    diag_suggest(error, name, known);
    return NULL;
}

gboolean cut_fixture_is_asked(const CutFixture *fixture, const char *cut)
{
    return g_strv_contains((const char *const *)fixture->cuts, cut);
}

gboolean cut_fixture_has_in_scope(const CutFixture *fixture, const Cut *cut, const char *name)
{
    gboolean is_limited = FALSE;
    for (guint i = 0; i < fixture->scopes->len; i++) {
        const Scope *scope = fixture->scopes->pdata[i];
        if (g_strcmp0(scope->mechanism, cut->mechanism) != 0)
            continue;
        is_limited = TRUE;
        for (char **pattern = scope->patterns; *pattern != NULL; pattern++) {
            if (g_regex_match_simple(*pattern, name, 0, 0))
                return TRUE;
        }
    }
    return !is_limited;
}
