#include "runners/unity/filter.h"

#include "runners/picking.h"

typedef struct {
    GString *required; /* One lookahead for each condition that must hold. */
    GString *refused;  /* ";!PATTERN" for each that must not. */
} PatternList;

/* A semicolon would end the pattern. */
static void append_pattern(GString *out, const char *pattern)
{
    g_autoptr(GString) text = g_string_new(pattern);
    g_string_replace(text, ";", "\\x3B", 0);
    g_string_append(out, text->str);
}

/* What matches from the start of a name or a category. */
static void append_condition(GString *out, const Filter *condition)
{
    g_autofree char *value = g_regex_escape_string(condition->value, -1);
    /* The project and its assemblies are parents too, and their names are no part of a test's. */
    if (condition->contains && condition->property != FILTER_CATEGORY)
        g_string_append(out, "(?=.*\\.)(?!.*\\.dll$)");
    if (condition->contains)
        g_string_append(out, ".*");
    else if (condition->property == FILTER_SHORT_NAME)
        g_string_append(out, ".*\\.");
    append_pattern(out, value);
    g_string_append(out, condition->contains ? "" : "$");
}

static gboolean is_category(const Filter *condition)
{
    return condition->property == FILTER_CATEGORY;
}

static gboolean add_refusal(const Filter *condition, PatternList *list)
{
    if (condition->contains && condition->property != FILTER_FULL_NAME && !is_category(condition))
        return FALSE;
    g_string_append(list->refused, ";!(?i)^");
    append_condition(list->refused, condition);
    return TRUE;
}

static gboolean add_alternatives(const Filter *const *conditions, guint count, PatternList *lists)
{
    PatternList *list = &lists[is_category(conditions[0])];
    /* One category cannot answer for two conditions. */
    if (list->required->len > 0 && is_category(conditions[0]))
        return FALSE;
    g_string_append(list->required, "(?=");
    for (guint i = 0; i < count; i++) {
        const Filter *condition = conditions[i];
        if (condition->kind != FILTER_CONDITION || condition->property == FILTER_TRAIT ||
            condition->negated || is_category(condition) != is_category(conditions[0]))
            return FALSE;
        g_string_append(list->required, i > 0 ? "|" : "");
        append_condition(list->required, condition);
        /* So that the lookaheads can all hold for one name, a fixture's takes in its tests. */
        if (!condition->contains && condition->property == FILTER_FIXTURE)
            g_string_append(g_string_truncate(list->required, list->required->len - 1), "[.(]");
    }
    g_string_append_c(list->required, ')');
    return TRUE;
}

static gboolean add_part(const Filter *filter, PatternList *lists)
{
    if (filter->kind == FILTER_OR)
        return add_alternatives((const Filter *const *)filter->parts->pdata, filter->parts->len,
                                lists);
    if (filter->kind == FILTER_CONDITION && filter->negated)
        return filter->property != FILTER_TRAIT && add_refusal(filter, &lists[is_category(filter)]);
    if (filter->kind == FILTER_CONDITION)
        return add_alternatives(&filter, 1, lists);
    for (guint i = 0; i < filter->parts->len; i++) {
        if (!add_part(filter->parts->pdata[i], lists))
            return FALSE;
    }
    return TRUE;
}

gboolean unity_add_filter(const Filter *filter, Step *step)
{
    static const char *const options[] = {"-testFilter", "-testCategory"};
    PatternList lists[] = {{g_string_new(NULL), g_string_new(NULL)},
                           {g_string_new(NULL), g_string_new(NULL)}};
    gboolean is_said = add_part(filter, lists);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(GString) required = lists[i].required;
        g_autoptr(GString) refused = lists[i].refused;
        if (required->len + refused->len == 0)
            continue;
        step_add(step, options[i], NULL);
        if (required->len > 0)
            step_add_printf(step, "(?i)^%s%s", required->str, refused->str);
        else
            step_add(step, refused->str + 1, NULL);
    }
    return is_said;
}

void unity_add_names(const GPtrArray *names, Step *step)
{
    g_autofree char *pattern = picking_name_pattern(names);
    g_autoptr(GString) list = g_string_new(NULL);
    append_pattern(list, pattern);
    step_add(step, "-testFilter", list->str, NULL);
}
