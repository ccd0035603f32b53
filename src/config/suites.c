#include "config/suites.h"

#include "base/diag.h"
#include "config/each.h"
#include "config/keys.h"
#include "config/layers.h"
#include "config/needs.h"
#include "config/params.h"
#include "config/paths.h"
#include "tree/path.h"

#include <string.h>

enum {
    MOST_SUITES = 500000,
    LONGEST_NAME = 200,
};

typedef struct {
    Settings *settings;
    const SettingsRequest *request;
    Params *params;
    Node *defaults, *lanes;
    GHashTable *lanes_by_name;
    GHashTable *ids;     /* Of the suites so far. */
    GHashTable *needs;   /* See needs_check(). */
    GHashTable *marked;  /* See exclusions_marked(). */
    GPtrArray *left_out; /* The names and groups of excluded suites. */
    guint left_out_count;
    GError **error;
} Loader;

static gboolean check_name(const Node *entry, const char *what, GError **error)
{
    const char *name = entry->name;
    gboolean fit = name[0] != '\0' && name[0] != '-' && strlen(name) <= LONGEST_NAME;
    for (; fit && *name != '\0'; name++)
        fit = !g_ascii_iscntrl(*name);
    if (fit)
        return TRUE;
    diag_set(error, "'%.80s' cannot be the name of a %s", entry->name, what);
    diag_next(error, "use one line of up to %d bytes that does not start with '-'", LONGEST_NAME);
    return node_blame_name(entry, error);
}

static gboolean add_policy(const Node *map, Policy *policy, GError **error)
{
    Node *node = node_get(map, "policy");
    return node == NULL || type_policy.read(node, policy, error);
}

static gboolean read_lane(Loader *loader, Node *node)
{
    Lane *lane = lane_new(node->name);
    lane->policy = loader->settings->policy;
    g_ptr_array_add(loader->settings->lanes, lane);
    g_hash_table_insert(loader->lanes_by_name, lane->name, lane);
    if (!check_name(node, "lane", loader->error) || !layer_check(node, LAYER_LANE, loader->error))
        return FALSE;
    for (const Key *key = lane_keys; key->name != NULL; key++) {
        Node *value = node_get(node, key->name);
        if (value != NULL && !key_read(key, value, lane, loader->error))
            return FALSE;
    }
    return add_policy(loader->defaults, &lane->policy, loader->error) &&
           add_policy(node, &lane->policy, loader->error);
}

static Lane *choose_lane(Loader *loader, Layers *layers)
{
    layers->maps[LAYER_LANE] = NULL;
    const Node *node = layers_find(layers, "lane", NULL);
    const char *name = node != NULL ? node_expect_text(node, "a name", loader->error) : "default";
    if (name == NULL)
        return NULL;
    layers->maps[LAYER_LANE] = node_get(loader->lanes, name);
    Lane *lane = g_hash_table_lookup(loader->lanes_by_name, name);
    if (lane != NULL)
        return lane;
    if (node == NULL || strcmp(name, "default") == 0) {
        lane = settings_default_lane(loader->settings);
        g_hash_table_insert(loader->lanes_by_name, lane->name, lane);
        return add_policy(loader->defaults, &lane->policy, loader->error) ? lane : NULL;
    }
    g_autofree const char **known = node_names(loader->lanes);
    node_fail(node, loader->error, "unknown lane '%.80s'", name);
    diag_next(loader->error, "declare it under 'lanes'");
    diag_suggest(loader->error, name, known);
    return NULL;
}

/* `defaults: {needs: database}` is not meant for the suite "database". */
static void drop_inherited_self(Suite *suite)
{
    char **kept = suite->needs;
    for (char **name = suite->needs; *name != NULL; name++) {
        if (strcmp(*name, suite->group) == 0 || strcmp(*name, suite->name) == 0)
            g_free(*name);
        else
            *kept++ = *name;
    }
    *kept = NULL;
}

/* The suite that `layers` describe, with its paths as they were written. */
static Suite *build_suite(Loader *loader, Layers *layers, const ParamSet *set, const char *stem)
{
    const Node *node = layers->maps[LAYER_SUITE];
    g_autoptr(Suite) suite = suite_new(node->name);
    if (stem != NULL) {
        g_free(suite->name);
        suite->name = g_strconcat(node->name, "/", stem, NULL);
    }
    g_free(suite->id);
    suite->id = g_strconcat(suite->name, set->id_suffix, NULL);
    suite->place = node_name_place(node);
    suite->params = g_strdup(set->text);
    suite->param_choices = g_strdupv(set->choices);
    suite->param_env = g_strdupv(set->env);
    suite->unready = set->unset != NULL ? g_error_copy(set->unset) : NULL;
    suite->policy = loader->settings->policy;
    suite->lane = choose_lane(loader, layers);
    if (suite->lane == NULL || !layers_apply(layers, suite, loader->error))
        return NULL;
    Layer layer = LAYER_SUITE;
    if (suite->needs != NULL && layers_find(layers, "needs", &layer) && layer < LAYER_SUITE)
        drop_inherited_self(suite);
    return g_steal_pointer(&suite);
}

static gboolean leave_out(Loader *loader, const Suite *suite)
{
    const Settings *settings = loader->settings;
    const char *path = suite->path != NULL ? suite->path : suite->cwd;
    if (path == NULL)
        return FALSE;
    path = path_below(settings->root, path) != NULL ? path_below(settings->root, path) : path;
    if (!exclusions_match(settings->exclusions.projects, path) &&
        !(suite->origin == SUITE_MEMBER &&
          exclusions_marked(&settings->exclusions, settings->root, path, loader->marked)))
        return FALSE;
    /* The floor was set for the lane that the file describes. */
    if (exclusions_match(loader->request->exclude_projects, path))
        ((Lane *)g_hash_table_lookup(loader->lanes_by_name, suite->lane->name))->min_tests = 0;
    g_ptr_array_add(loader->left_out, g_strdup(suite->name));
    g_ptr_array_add(loader->left_out, g_strdup(suite->group));
    loader->left_out_count++;
    return TRUE;
}

static gboolean validate(const Suite *suite, const char *root, GError **error)
{
    const Runner *runner = runner_find(suite->runner, NULL);
    g_autoptr(GError) why = NULL;
    if (runner->validate == NULL || suite->origin == SUITE_EMPTY_EACH || suite->unready != NULL ||
        runner->validate(suite, root, &why))
        return TRUE;
    if (diag_place(why) == NULL)
        diag_at(&why, "%s", suite->place);
    g_propagate_error(error, g_steal_pointer(&why));
    return FALSE;
}

/* Takes `taken`. */
static gboolean add_suite(Loader *loader, const Layers *layers, Suite *taken)
{
    g_autoptr(Suite) suite = taken;
    Settings *settings = loader->settings;
    if (suite->origin != SUITE_EMPTY_EACH &&
        !paths_expand(suite, layers, settings->root, loader->error))
        return FALSE;
    if (leave_out(loader, suite))
        return TRUE;
    if (!validate(suite, settings->root, loader->error))
        return FALSE;
    if (settings->suites->len == MOST_SUITES) {
        diag_set(loader->error, "there are over %d suites", MOST_SUITES);
        diag_next(loader->error, "narrow 'each', or choose fewer parameter values");
        return diag_at(loader->error, "%s", suite->place);
    }
    if (!g_hash_table_add(loader->ids, suite->id)) {
        diag_set(loader->error, "two suites are named '%s'", suite->id);
        diag_next(loader->error, "rename one of them");
        return diag_at(loader->error, "%s", suite->place);
    }
    if (suite->needs != NULL)
        g_hash_table_insert(loader->needs, suite, layers_find(layers, "needs", NULL));
    g_ptr_array_add(settings->suites, g_steal_pointer(&suite));
    return TRUE;
}

static Node *override_for(const Node *overrides, const Member *member)
{
    Node *found = node_get(overrides, member->stem);
    found = found != NULL ? found : node_get(overrides, member->path);
    return found != NULL ? found : node_get(overrides, path_name(member->path));
}

/* Where the matches depend on a variable, a name may be for another value of it. */
static gboolean check_overrides_apply(const Node *overrides, const GPtrArray *members,
                                      gboolean matches_vary, GError **error)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_autofree const char **stems = g_new0(const char *, members->len + 1);
    for (guint i = 0; i < members->len; i++) {
        stems[i] = ((const Member *)members->pdata[i])->stem;
        g_hash_table_add(used, override_for(overrides, members->pdata[i]));
    }
    for (guint i = 0; i < overrides->count && !matches_vary; i++) {
        const Node *entry = overrides->children[i];
        if (!g_hash_table_contains(used, entry)) {
            diag_set(error, "'%.80s' is not among the matches of 'each'", entry->name);
            diag_suggest(error, entry->name, stems);
            return node_blame_name(entry, error);
        }
    }
    return TRUE;
}

/* `taken` is the suite with no override. */
static gboolean add_members(Loader *loader, const Layers *shared, const ParamSet *set, Suite *taken)
{
    g_autoptr(Suite) whole = taken;
    const char *root = loader->settings->root;
    gboolean matches_vary = strchr(whole->each, '$') != NULL;
    if (!paths_expand_each(whole, shared, root, loader->error))
        return FALSE;
    g_autoptr(GPtrArray) members =
        each_members(root, whole->each, runner_find(whole->runner, NULL), loader->error);
    if (members == NULL)
        return FALSE;
    if (members->len == 0) {
        whole->origin = SUITE_EMPTY_EACH;
        return add_suite(loader, shared, g_steal_pointer(&whole));
    }
    const Node *overrides = layers_find(shared, "overrides", NULL);
    gboolean may_grow =
        loader->request->before_build && command_is_set(&loader->settings->build.run);
    if (overrides != NULL &&
        !check_overrides_apply(overrides, members, matches_vary || may_grow, loader->error))
        return FALSE;
    for (guint i = 0; i < members->len; i++) {
        const Member *member = members->pdata[i];
        Layers layers = *shared;
        layers.maps[LAYER_OVERRIDE] = override_for(overrides, member);
        Suite *suite = build_suite(loader, &layers, set, member->stem);
        if (suite == NULL)
            return FALSE;
        suite->origin = SUITE_MEMBER;
        g_free(suite->each);
        suite->each = g_strdup(whole->each);
        suite->path = g_strdup(member->path);
        if (!add_suite(loader, &layers, suite))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_overrides(const Layers *layers, GError **error)
{
    const Node *overrides = layers_find(layers, "overrides", NULL);
    if (overrides == NULL)
        return TRUE;
    if (layers_find(layers, "each", NULL) == NULL) {
        diag_set(error, "'overrides' is for the matches of 'each', and this suite has none");
        diag_next(error, "set those keys on the suite itself");
        return node_blame_name(overrides, error);
    }
    gboolean fine = node_expect_map(overrides, error);
    for (guint i = 0; fine && i < overrides->count; i++)
        fine = layer_check(overrides->children[i], LAYER_OVERRIDE, error);
    return fine;
}

static gboolean read_group(Loader *loader, Node *node)
{
    GError **error = loader->error;
    Layers layers = {.maps = {[LAYER_DEFAULTS] = loader->defaults, [LAYER_SUITE] = node}};
    if (!check_name(node, "suite", error) || !layer_check_keys(node, LAYER_SUITE, error) ||
        choose_lane(loader, &layers) == NULL || !check_overrides(&layers, error))
        return FALSE;
    g_autoptr(GPtrArray) sets =
        params_combine(loader->params, layers_find(&layers, "params", NULL), error);
    for (guint i = 0; sets != NULL && i < sets->len; i++) {
        Suite *suite = build_suite(loader, &layers, sets->pdata[i], NULL);
        if (suite == NULL)
            return FALSE;
        if (!(suite->each != NULL ? add_members(loader, &layers, sets->pdata[i], suite)
                                  : add_suite(loader, &layers, suite)))
            return FALSE;
    }
    return sets != NULL;
}

static gboolean read_all(Loader *loader, Node *suites)
{
    GError **error = loader->error;
    if ((loader->defaults != NULL && !layer_check(loader->defaults, LAYER_DEFAULTS, error)) ||
        (loader->lanes != NULL && !node_expect_map(loader->lanes, error)))
        return FALSE;
    for (guint i = 0; loader->lanes != NULL && i < loader->lanes->count; i++) {
        if (!read_lane(loader, loader->lanes->children[i]))
            return FALSE;
    }
    if (suites != NULL && !node_expect_map(suites, error))
        return FALSE;
    if (suites == NULL || suites->count == 0) {
        const Node *lonely = loader->lanes != NULL ? loader->lanes : loader->defaults;
        diag_set(error, "the file declares no suites");
        diag_next(error, "add one under 'suites', such as 'unit: {run: ./test.sh}'");
        return node_blame_name(suites != NULL ? suites : lonely, error);
    }
    for (guint i = 0; i < suites->count; i++) {
        if (!read_group(loader, suites->children[i]))
            return FALSE;
    }
    return needs_check(loader->settings, loader->needs, loader->left_out, error);
}

static gboolean give_params_to_build(Settings *settings, Params *params, GError **error)
{
    if (!command_is_set(&settings->build.run))
        return TRUE;
    g_autoptr(GPtrArray) sets = params_combine(params, NULL, error);
    for (guint i = 0; sets != NULL && i < sets->len; i++)
        g_ptr_array_add(settings->build.param_envs, g_strdupv(((ParamSet *)sets->pdata[i])->env));
    return sets != NULL;
}

gboolean suites_read(Settings *settings, Node *top, const SettingsRequest *request, GError **error)
{
    g_autoptr(Params) params = params_read(node_get(top, "params"), request->params, error);
    if (params == NULL || !give_params_to_build(settings, params, error))
        return FALSE;
    g_autoptr(GHashTable) lanes_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) needs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) marked = exclusions_new_memo();
    g_autoptr(GPtrArray) left_out = g_ptr_array_new_with_free_func(g_free);
    Loader loader = {.settings = settings,
                     .request = request,
                     .params = params,
                     .defaults = node_get(top, "defaults"),
                     .lanes = node_get(top, "lanes"),
                     .lanes_by_name = lanes_by_name,
                     .ids = ids,
                     .needs = needs,
                     .marked = marked,
                     .left_out = left_out,
                     .error = error};
    Node *suites = node_get(top, "suites");
    settings->declares_suites = suites != NULL || loader.lanes != NULL || loader.defaults != NULL;
    if (settings->declares_suites && !read_all(&loader, suites))
        return FALSE;
    if (loader.left_out_count > 0)
        g_ptr_array_add(settings->notes,
                        g_strdup_printf("left out %u excluded or skip-marked suite%s",
                                        loader.left_out_count,
                                        loader.left_out_count == 1 ? "" : "s"));
    return TRUE;
}
