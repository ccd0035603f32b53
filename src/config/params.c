#include "config/params.h"

#include "base/diag.h"

#include <string.h>

enum {
    MOST_COMBINATIONS = 10000
};

typedef struct {
    const Node *node;
    char *fallback;
    const Node *value_nodes;
    char **values;     /* NULL for free text. */
    GPtrArray *chosen; /* char * */
} Param;

struct Params {
    const Node *declared;
    GPtrArray *list;        /* Param *, in the order declared. */
    GPtrArray *sets_of_all; /* Most suites use every parameter, so they share these. */
};

static void param_free(gpointer data)
{
    Param *param = data;
    g_free(param->fallback);
    g_strfreev(param->values);
    g_ptr_array_unref(param->chosen);
    g_free(param);
}

static char *variable_for(const char *name)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    return g_strdelimit(g_strconcat("PARAM_", upper, NULL), "-", '_');
}

static gboolean check_name(const Node *entry, GError **error)
{
    g_autofree char *variable = variable_for(entry->name);
    if (entry->name[0] != '\0' && is_variable_name(variable))
        return TRUE;
    diag_set(error, "'%.80s' cannot be part of a variable's name", entry->name);
    diag_next(error, "use only letters, digits, - and _");
    return node_blame_name(entry, error);
}

static gboolean check_variables(const Node *value, GError **error)
{
    if (!node_expect_map(value, error))
        return FALSE;
    for (guint i = 0; i < value->count; i++) {
        const Node *entry = value->children[i];
        if (!check_name(entry, error) ||
            (entry->kind != NODE_TEXT && node_expect_text(entry, "text", error) == NULL))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_values(Node *node, gpointer field, GError **error)
{
    Param *param = field;
    param->value_nodes = node;
    if (node->kind == NODE_MAP) {
        g_autofree const char **names = node_names(node);
        param->values = g_strdupv((char **)names);
        for (guint i = 0; i < node->count; i++) {
            if (!check_variables(node->children[i], error))
                return FALSE;
        }
    } else if (!type_texts.read(node, &param->values, error)) {
        return FALSE;
    }
    if (param->values[0] != NULL)
        return TRUE;
    node_fail(node, error, "'values' is empty");
    return diag_next(error, "list the values, or remove the key to allow any text");
}

static const KeyType type_value_variables = {.values = &type_text};
static const KeyType type_values = {"{\"type\": \"array\"}", .values = &type_value_variables,
                                    .read = read_values};
static const KeyType type_default = {"{\"type\": [\"string\", \"number\", \"boolean\"]}",
                                     .read = type_read_text_or_empty};

static const Key param_keys[] = {
    {"default", &type_default, offsetof(Param, fallback), "The value when -p gives none, or all."},
    {"values", &type_values, 0, "The allowed values, each perhaps with variables of its own."},
    {NULL},
};

static const KeyType type_param = {.keys = param_keys};
const KeyType type_params = {.values = &type_param};

static void choose_one(Param *param, const char *value)
{
    if (!g_ptr_array_find_with_equal_func(param->chosen, value, g_str_equal, NULL))
        g_ptr_array_add(param->chosen, g_strdup(value));
}

static gboolean choose(Param *param, const char *value, GError **error)
{
    const char *const *known = (const char *const *)param->values;
    if (known == NULL || g_strv_contains(known, value)) {
        choose_one(param, value);
        return TRUE;
    }
    if (strcmp(value, "all") != 0) {
        diag_set(error, "the parameter '%s' has no value '%.80s'", param->node->name, value);
        return diag_suggest(error, value, known);
    }
    for (; *known != NULL; known++)
        choose_one(param, *known);
    return TRUE;
}

static Param *find_param(const Params *params, const char *name, GError **error)
{
    for (guint i = 0; i < params->list->len; i++) {
        Param *param = params->list->pdata[i];
        if (strcmp(param->node->name, name) == 0)
            return param;
    }
    g_autofree const char **known = node_names(params->declared);
    diag_set(error, "unknown parameter '%.80s'", name);
    diag_next(error, "declare it under 'params' in proctor.yaml");
    diag_suggest(error, name, known);
    return NULL;
}

static gboolean apply_choice(Params *params, const char *choice, GError **error)
{
    const char *equals = strchr(choice, '=');
    if (equals == NULL) {
        diag_set(error, "'%.80s' gives a parameter no value", choice);
        return diag_next(error, "write -p NAME=VALUE");
    }
    g_autofree char *name = g_strndup(choice, equals - choice);
    Param *param = find_param(params, name, error);
    return param != NULL && choose(param, equals + 1, error);
}

static gboolean declare(Params *params, Node *node, GError **error)
{
    Param *param = g_new0(Param, 1);
    param->node = node;
    param->chosen = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(params->list, param);
    if (!check_name(node, error) || !keys_read(param_keys, node, param, error))
        return FALSE;
    /* The default is checked even when -p replaces it. */
    if (param->fallback != NULL && !choose(param, param->fallback, error))
        return node_blame(node_get(node, "default"), error);
    g_ptr_array_set_size(param->chosen, 0);
    return TRUE;
}

Params *params_read(Node *declared, char *const *choices, GError **error)
{
    g_autoptr(Params) params = g_new0(Params, 1);
    params->declared = declared;
    params->list = g_ptr_array_new_with_free_func(param_free);
    if (declared != NULL && !node_expect_map(declared, error))
        return NULL;
    for (guint i = 0; declared != NULL && i < declared->count; i++) {
        if (!declare(params, declared->children[i], error))
            return NULL;
    }
    for (; choices != NULL && *choices != NULL; choices++) {
        if (!apply_choice(params, *choices, error))
            return NULL;
    }
    for (guint i = 0; i < params->list->len; i++) {
        Param *param = params->list->pdata[i];
        if (param->chosen->len == 0 && param->fallback != NULL)
            choose(param, param->fallback, NULL);
    }
    return g_steal_pointer(&params);
}

void params_free(Params *params)
{
    if (params == NULL)
        return;
    g_ptr_array_unref(params->list);
    g_clear_pointer(&params->sets_of_all, g_ptr_array_unref);
    g_free(params);
}

static void param_set_free(gpointer data)
{
    ParamSet *set = data;
    g_free(set->text);
    g_free(set->id_suffix);
    g_strfreev(set->choices);
    g_strfreev(set->env);
    g_clear_error(&set->unset);
    g_free(set);
}

static gboolean set_variable(ParamSet *set, const Node *source, const char *value, GError **error)
{
    g_autofree char *variable = variable_for(source->name);
    if (g_environ_getenv(set->env, variable) != NULL) {
        diag_set(error, "$%s is set twice", variable);
        diag_next(error, "give each parameter and each of their variables a name of its own");
        return node_blame_name(source, error);
    }
    set->env = g_environ_setenv(set->env, variable, value, TRUE);
    return TRUE;
}

static gboolean set_variables(ParamSet *set, const Param *param, const char *value, GError **error)
{
    const Node *variables = node_get(param->value_nodes, value);
    gboolean fine = set_variable(set, param->node, value, error);
    for (guint i = 0; fine && variables != NULL && i < variables->count; i++)
        fine = set_variable(set, variables->children[i], variables->children[i]->text, error);
    return fine;
}

static void note_unset(ParamSet *set, const Param *param)
{
    if (set->unset != NULL)
        return;
    diag_set(&set->unset, "the parameter '%s' has no default, and no value was given",
             param->node->name);
    node_blame_name(param->node, &set->unset);
    diag_next(&set->unset, "add -p %s=%s", param->node->name,
              param->values != NULL ? param->values[0] : "VALUE");
}

/* `number` counts through the `total` combinations, the last parameter changing fastest. */
static gboolean fill_set(ParamSet *set, const GPtrArray *used, guint number, guint total,
                         GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) varied = g_string_new(NULL);
    for (guint i = 0; i < used->len; i++) {
        const Param *param = used->pdata[i];
        if (param->chosen->len == 0) {
            note_unset(set, param);
            continue;
        }
        total /= param->chosen->len;
        const char *value = param->chosen->pdata[number / MAX(total, 1) % param->chosen->len];
        g_string_append_printf(text, ",%s=%s", param->node->name, value);
        set->choices = g_environ_setenv(set->choices, param->node->name, value, TRUE);
        if (param->chosen->len > 1)
            g_string_append_printf(varied, ",%s=%s", param->node->name, value);
        if (!set_variables(set, param, value, error))
            return FALSE;
    }
    set->text = text->len > 0 ? g_strdup(text->str + 1) : NULL;
    set->id_suffix = varied->len > 0 ? g_strdup_printf("[%s]", varied->str + 1) : g_strdup("");
    return TRUE;
}

static GPtrArray *combine(const GPtrArray *used, GError **error)
{
    guint64 total = 1;
    for (guint i = 0; i < used->len; i++) {
        const Param *param = used->pdata[i];
        total *= MAX(param->chosen->len, 1);
        if (total > MOST_COMBINATIONS) {
            diag_set(error, "the parameters give over %d combinations", MOST_COMBINATIONS);
            diag_next(error, "choose fewer values");
            node_blame_name(param->node, error);
            return NULL;
        }
    }
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(param_set_free);
    for (guint number = 0; number < total; number++) {
        ParamSet *set = g_new0(ParamSet, 1);
        g_ptr_array_add(sets, set);
        if (!fill_set(set, used, number, (guint)total, error))
            return NULL;
    }
    return g_steal_pointer(&sets);
}

GPtrArray *params_combine(Params *params, Node *used, GError **error)
{
    if (used == NULL) {
        if (params->sets_of_all == NULL)
            params->sets_of_all = combine(params->list, error);
        return params->sets_of_all != NULL ? g_ptr_array_ref(params->sets_of_all) : NULL;
    }
    g_auto(GStrv) names = NULL;
    if (!type_texts.read(used, &names, error))
        return NULL;
    for (guint i = 0; names[i] != NULL; i++) {
        if (find_param(params, names[i], error) == NULL) {
            node_blame(node_item(used, i), error);
            return NULL;
        }
    }
    g_autoptr(GPtrArray) subset = g_ptr_array_new();
    for (guint i = 0; i < params->list->len; i++) {
        Param *param = params->list->pdata[i];
        if (g_strv_contains((const char *const *)names, param->node->name))
            g_ptr_array_add(subset, param);
    }
    return combine(subset, error);
}
