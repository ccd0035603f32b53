#include "config/layers.h"

#include "base/diag.h"
#include "config/keys.h"
#include "runners/runner.h"

#include <string.h>

#define IN(layer) (1U << (layer))

static const struct {
    const char *key;
    guint refused_in;
} misplaced[] = {
    {"overrides", IN(LAYER_DEFAULTS) | IN(LAYER_LANE) | IN(LAYER_OVERRIDE)},
    {"lane", IN(LAYER_LANE)},
    {"each", IN(LAYER_OVERRIDE)},
    {"path", IN(LAYER_OVERRIDE)},
    {"params", IN(LAYER_OVERRIDE)},
};

/* Either of a pair replaces the other's inherited value, and no mapping may have both. */
static const struct {
    const char *one, *other, *next;
} rivals[] = {
    {"run", "runner", "to change how the runner's tool is started, use 'program' and 'args'"},
    {"each", "path", "remove 'path': each match is its suite's path"},
};

static const struct {
    const char *key;
    RunnerKey flag;
} runner_keys[] = {
    {"configuration", RUNNER_KEY_CONFIGURATION}, {"framework", RUNNER_KEY_FRAMEWORK},
    {"runsettings", RUNNER_KEY_RUNSETTINGS},     {"platform", RUNNER_KEY_PLATFORM},
    {"case-timeout", RUNNER_KEY_CASE_TIMEOUT},
};

static gboolean is_lanes_own(Layer layer, const char *name)
{
    return layer == LAYER_LANE && key_find(lane_keys, name) != NULL;
}

static const char *rival_of(const char *name, const char **next)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rivals); i++) {
        *next = rivals[i].next;
        if (strcmp(name, rivals[i].one) == 0)
            return rivals[i].other;
        if (strcmp(name, rivals[i].other) == 0)
            return rivals[i].one;
    }
    return NULL;
}

static gboolean is_given(const Node *node)
{
    return node != NULL && !node_is_null(node);
}

static gboolean check_key(const Node *map, const Node *entry, Layer layer, GError **error)
{
    static const char *const places[] = {"under 'defaults'", "on a lane", "", "in an override"};
    if (key_find(suite_keys, entry->name) == NULL && !is_lanes_own(layer, entry->name))
        return keys_refuse(suite_keys, layer == LAYER_LANE ? lane_keys : NULL, entry, error);
    for (gsize i = 0; i < G_N_ELEMENTS(misplaced); i++) {
        if ((misplaced[i].refused_in & IN(layer)) && strcmp(entry->name, misplaced[i].key) == 0) {
            diag_set(error, "'%s' cannot be set %s", entry->name, places[layer]);
            diag_next(error, "set it on the suite");
            return node_blame_name(entry, error);
        }
    }
    const char *next = NULL;
    const char *rival = rival_of(entry->name, &next);
    if (rival == NULL || !is_given(entry) || !is_given(node_get(map, rival)))
        return TRUE;
    diag_set(error, "'%s' and '%s' cannot be used together", entry->name, rival);
    diag_next(error, "%s", next);
    return node_blame_name(entry, error);
}

gboolean layer_check_keys(const Node *map, Layer layer, GError **error)
{
    if (!node_expect_map(map, error))
        return FALSE;
    for (guint i = 0; i < map->count; i++) {
        if (!check_key(map, map->children[i], layer, error))
            return FALSE;
    }
    return TRUE;
}

gboolean layer_check(Node *map, Layer layer, GError **error)
{
    if (!layer_check_keys(map, layer, error))
        return FALSE;
    g_autoptr(Suite) scratch = suite_new("");
    for (guint i = 0; i < map->count; i++) {
        Node *entry = map->children[i];
        if (is_given(entry) && !is_lanes_own(layer, entry->name) &&
            !key_read(key_find(suite_keys, entry->name), entry, scratch, error))
            return FALSE;
    }
    return TRUE;
}

Node *layers_find(const Layers *layers, const char *key, Layer *layer)
{
    const char *next = NULL;
    const char *rival = rival_of(key, &next);
    for (int at = LAYER_COUNT - 1; at >= 0; at--) {
        Node *node = node_get(layers->maps[at], key);
        if (node != NULL && !is_lanes_own((Layer)at, key)) {
            if (layer != NULL)
                *layer = (Layer)at;
            return is_given(node) ? node : NULL;
        }
        if (rival != NULL && is_given(node_get(layers->maps[at], rival)))
            break;
    }
    return NULL;
}

static gboolean holds(const Layers *layers, Layer layer, const Key *key)
{
    Layer winner = LAYER_COUNT;
    if (!key->type->accumulates)
        return layers_find(layers, key->name, &winner) != NULL && winner == layer;
    for (; layer < LAYER_COUNT; layer++) {
        const Node *node = node_get(layers->maps[layer], key->name);
        if (node != NULL && node_is_null(node))
            return FALSE;
    }
    return TRUE;
}

static gboolean honours(const Runner *runner, const Suite *suite, const char *key)
{
    for (gsize i = 0; i < G_N_ELEMENTS(runner_keys); i++) {
        if (strcmp(key, runner_keys[i].key) == 0)
            return (runner->keys & runner_keys[i].flag) != 0;
    }
    if (strcmp(key, "split") == 0)
        return runner->list != NULL && runner->selects_names;
    if (strcmp(key, "filter") == 0)
        return suite->runner != NULL || suite->filter_by != FILTER_BY_RUNNER;
    if (strcmp(key, "results") == 0)
        return suite->runner == NULL;
    return strcmp(key, "program") != 0 || suite->runner != NULL;
}

static gboolean refuse_key(const Suite *suite, const Node *entry, GError **error)
{
    if (suite->runner != NULL)
        diag_set(error, "the %s runner has no use for '%s'", suite->runner, entry->name);
    else
        diag_set(error, "a suite with no runner has no use for '%s'", entry->name);
    if (strcmp(entry->name, "filter") == 0)
        diag_next(error, "add 'filter-by: env' if the command reads $PROCTOR_FILTER");
    else
        diag_next(error, "remove it, or write '%s: null' on the suite '%s'", entry->name,
                  suite->group);
    return node_blame_name(entry, error);
}

static gboolean apply_entry(const Key *key, Node *entry, Layer layer, const Runner *runner,
                            Suite *suite, GError **error)
{
    if (honours(runner, suite, key->name))
        return key_read(key, entry, suite, error);
    /* A limit is never dropped in silence. */
    if (layer < LAYER_SUITE && strcmp(key->name, "case-timeout") != 0)
        return TRUE;
    gboolean on = TRUE;
    if (key->type == &type_flag && !type_flag.read(entry, &on, error))
        return FALSE;
    return !on || refuse_key(suite, entry, error);
}

/* These decide which of the others are honoured. */
static const char *const deciding_keys[] = {"runner", "filter-by", NULL};

gboolean layers_apply(const Layers *layers, Suite *suite, GError **error)
{
    for (const char *const *name = deciding_keys; *name != NULL; name++) {
        Node *node = layers_find(layers, *name, NULL);
        if (node != NULL && !key_read(key_find(suite_keys, *name), node, suite, error))
            return FALSE;
    }
    if (suite->runner == NULL && layers_find(layers, "run", NULL) == NULL &&
        layers_find(layers, "artifacts", NULL) == NULL) {
        diag_set(error, "the suite '%s' has nothing to run", suite->group);
        diag_next(error, "give it a command with 'run', or a test framework with 'runner'");
        return node_blame_name(layers->maps[LAYER_SUITE], error);
    }
    const Runner *runner = runner_find(suite->runner, NULL);
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        const Node *map = layers->maps[layer];
        for (guint i = 0; map != NULL && i < map->count; i++) {
            Node *entry = map->children[i];
            const Key *key = key_find(suite_keys, entry->name);
            if (key != NULL && !g_strv_contains(deciding_keys, key->name) &&
                holds(layers, layer, key) && !apply_entry(key, entry, layer, runner, suite, error))
                return FALSE;
        }
    }
    return TRUE;
}
