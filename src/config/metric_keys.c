/* The `metrics` key of a suite. */
#include "config/keys.h"

#include "base/diag.h"
#include "model/metric.h"

#include <math.h>
#include <string.h>

/* What follows the number that `text` starts with; NULL if there is none. */
static const char *read_number(const char *text, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end != text && isfinite(*number) ? end + strspn(end, " ") : NULL;
}

static gboolean read_limit(Node *node, gpointer field, GError **error)
{
    MetricLimit *limit = field;
    const char *text = node_expect_text(node, "a number", error);
    if (text == NULL)
        return FALSE;
    const char *rest = read_number(text, &limit->number);
    limit->unit = metric_unit_find(rest);
    limit->is_set = rest != NULL && (*rest == '\0' || limit->unit != NULL);
    if (limit->is_set)
        return TRUE;
    node_fail(node, error, "'%s' is '%.80s', which is not a number", node->name, text);
    return diag_next(error, "write it like 2500 or 0.25, with no comma; a time may end in ns, us, "
                            "ms or s");
}

static gboolean read_regress(Node *node, gpointer field, GError **error)
{
    const char *text = node_expect_text(node, "a percentage", error);
    if (text == NULL)
        return FALSE;
    double percent;
    if (g_strcmp0(read_number(text, &percent), "%") == 0 && percent > 0) {
        *(double *)field = percent / 100;
        return TRUE;
    }
    node_fail(node, error, "'regress' is '%.80s', which is not a percentage above 0", text);
    return diag_next(error, "write it like 10%% or 2.5%%");
}

static gboolean read_better(Node *node, gpointer field, GError **error)
{
    static const char *const choices[] = {"lower", "higher", NULL};
    int choice = node_expect_choice(node, choices, error);
    if (choice >= 0)
        *(MetricBetter *)field = choice == 0 ? BETTER_LOWER : BETTER_HIGHER;
    return choice >= 0;
}

static gboolean read_min_baselines(Node *node, gpointer field, GError **error)
{
    if (!type_positive.read(node, field, error))
        return FALSE;
    if (*(guint *)field <= METRIC_MOST_BASELINES)
        return TRUE;
    node_fail(node, error, "'min-baselines' is above the %d that are ever used",
              METRIC_MOST_BASELINES);
    return diag_next(error, "lower it");
}

static const KeyType type_limit = {"{\"type\": [\"number\", \"string\"]}", .read = read_limit};
static const KeyType type_regress = {"{\"type\": \"string\"}", .read = read_regress};
static const KeyType type_better = {"{\"enum\": [\"lower\", \"higher\"]}", .read = read_better};
static const KeyType type_min_baselines = {"{\"type\": \"integer\"}", .read = read_min_baselines};

static const Key gate_keys[] = {
    {"max", &type_limit, offsetof(MetricGate, max), "A higher value fails."},
    {"min", &type_limit, offsetof(MetricGate, min), "A lower value fails."},
    {"regress", &type_regress, offsetof(MetricGate, regress),
     "How much worse than its baselines a value may be."},
    {"better", &type_better, offsetof(MetricGate, better),
     "Whether a lower or a higher value is better; by default what its name says."},
    {NULL},
};

static gboolean read_gate(Node *node, MetricGate *gate, GError **error)
{
    gate->name = g_strdup(node->name);
    if (!keys_read(gate_keys, node, gate, error))
        return node->kind != NODE_MAP && diag_next(error, "write it like {max: 0}");
    const MetricLimit *min = &gate->min;
    const MetricLimit *max = &gate->max;
    if (!min->is_set || !max->is_set || (min->unit == NULL) != (max->unit == NULL) ||
        metric_convert(min->number, min->unit, max->unit) <= max->number)
        return TRUE;
    node_fail(node_get(node, "min"), error, "'min' is above 'max', so no value would pass");
    return diag_next(error, "swap them");
}

static gboolean read_gates(Node *node, gpointer field, GError **error)
{
    if (!node_expect_map(node, error))
        return FALSE;
    if (node->count == 0) {
        node_fail(node, error, "'gates' names no value");
        return diag_next(error, "write gates: {errors: {max: 0}, p95: {regress: 10%%}}");
    }
    GArray *gates = *(GArray **)field = g_array_new(FALSE, TRUE, sizeof(MetricGate));
    g_array_set_size(gates, node->count);
    for (guint i = 0; i < node->count; i++) {
        if (!read_gate(node->children[i], &g_array_index(gates, MetricGate, i), error))
            return FALSE;
    }
    return TRUE;
}

static const KeyType type_gate = {.keys = gate_keys};
static const KeyType type_gates = {.values = &type_gate, .read = read_gates};

#define FIELD(name) offsetof(MetricsSetting, name)

static const Key metrics_keys[] = {
    {"from", &type_text, FIELD(from), "The JSON report that the suite writes: a path or a glob."},
    {"gates", &type_gates, FIELD(gates), "What each named value must meet."},
    {"baseline", &type_text, FIELD(baseline),
     "A committed file that `regress` compares with, in place of past runs."},
    {"min-baselines", &type_min_baselines, FIELD(min_baselines),
     "How many baselines `regress` waits for; by default 5, or 1 from a file."},
    {NULL},
};

static gboolean read_metrics(Node *node, gpointer field, GError **error)
{
    MetricsSetting *setting = *(MetricsSetting **)field = g_new0(MetricsSetting, 1);
    return keys_read(metrics_keys, node, setting, error) && node_expect_key(node, "from", error) &&
           node_expect_key(node, "gates", error);
}

const KeyType type_metrics = {.keys = metrics_keys, .read = read_metrics};
