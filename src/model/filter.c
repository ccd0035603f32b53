/* The tree and what it matches; filter_parse.c reads the text. */
#include "model/filter.h"

#include <string.h>

static const struct {
    const char *name;
    FilterProperty property;
} known_properties[] = {
    {"FullyQualifiedName", FILTER_FULL_NAME},
    {"Name", FILTER_SHORT_NAME},
    {"DisplayName", FILTER_SHORT_NAME},
    {"ClassName", FILTER_FIXTURE},
    {"Category", FILTER_CATEGORY},
    {"TestCategory", FILTER_CATEGORY},
};

static gboolean is_word(const char *text, gsize length, const char *word)
{
    return strlen(word) == length && g_ascii_strncasecmp(text, word, length) == 0;
}

static FilterProperty property_named(const char *name, gsize length)
{
    for (gsize i = 0; i < G_N_ELEMENTS(known_properties); i++) {
        if (is_word(name, length, known_properties[i].name))
            return known_properties[i].property;
    }
    return FILTER_TRAIT;
}

Filter *filter_condition(const char *property_name, const char *operator_text, const char *value)
{
    Filter *filter = g_new0(Filter, 1);
    filter->kind = FILTER_CONDITION;
    filter->property = property_name != NULL ? property_named(property_name, strlen(property_name))
                                             : FILTER_FULL_NAME;
    filter->property_name = g_strdup(property_name);
    filter->contains = strchr(operator_text, '~') != NULL;
    filter->negated = operator_text[0] == '!';
    filter->value = g_strdup(value);
    return filter;
}

static Filter *group_new(FilterKind kind)
{
    Filter *filter = g_new0(Filter, 1);
    filter->kind = kind;
    filter->parts = g_ptr_array_new_with_free_func((GDestroyNotify)filter_free);
    return filter;
}

Filter *filter_join(FilterKind kind, Filter *left, Filter *right)
{
    if (left == NULL || right == NULL)
        return left != NULL ? left : right;
    Filter *joined = left;
    if (left->kind != kind) {
        joined = group_new(kind);
        g_ptr_array_add(joined->parts, left);
    }
    if (right->kind == kind) {
        g_ptr_array_extend_and_steal(joined->parts, g_steal_pointer(&right->parts));
        filter_free(right);
    } else {
        g_ptr_array_add(joined->parts, right);
    }
    return joined;
}

static Filter *duplicate(const Filter *filter, gboolean negate)
{
    if (filter->kind == FILTER_CONDITION) {
        Filter *copy = g_memdup2(filter, sizeof *filter);
        copy->property_name = g_strdup(filter->property_name);
        copy->value = g_strdup(filter->value);
        copy->negated = filter->negated != negate;
        return copy;
    }
    Filter *copy = group_new((filter->kind == FILTER_AND) != negate ? FILTER_AND : FILTER_OR);
    for (guint i = 0; i < filter->parts->len; i++)
        g_ptr_array_add(copy->parts, duplicate(filter->parts->pdata[i], negate));
    return copy;
}

Filter *filter_copy(const Filter *filter)
{
    return filter != NULL ? duplicate(filter, FALSE) : NULL;
}

Filter *filter_negate(const Filter *filter)
{
    return filter != NULL ? duplicate(filter, TRUE) : NULL;
}

void filter_free(Filter *filter)
{
    if (filter == NULL)
        return;
    g_clear_pointer(&filter->parts, g_ptr_array_unref);
    g_free(filter->property_name);
    g_free(filter->value);
    g_free(filter);
}

static gboolean ascii_matches(const char *text, gsize length, const char *value, gboolean contains)
{
    if (!contains)
        return is_word(text, length, value);
    gsize value_length = strlen(value);
    for (gsize i = 0; i + value_length <= length; i++) {
        /* The first test is only a quick sieve. */
        if ((value_length == 0 || (text[i] | ' ') == (value[0] | ' ')) &&
            g_ascii_strncasecmp(text + i, value, value_length) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean text_matches(const Filter *filter, const char *text, gsize length)
{
    if (g_str_is_ascii(filter->value) || !g_utf8_validate(filter->value, -1, NULL))
        return ascii_matches(text, length, filter->value, filter->contains);
    g_autofree char *folded = g_utf8_casefold(text, (gssize)length);
    g_autofree char *value = g_utf8_casefold(filter->value, -1);
    return ascii_matches(folded, strlen(folded), value, filter->contains);
}

static gboolean any_trait_matches(const Filter *filter, const char *traits)
{
    for (const char *line = traits; line != NULL && *line != '\0';) {
        gsize length = strcspn(line, "\n");
        gsize name_length = strcspn(line, "=\n");
        gboolean wanted = filter->property == FILTER_CATEGORY
                              ? property_named(line, name_length) == FILTER_CATEGORY
                              : is_word(line, name_length, filter->property_name);
        if (wanted && name_length < length &&
            text_matches(filter, line + name_length + 1, length - name_length - 1))
            return TRUE;
        line += length + (line[length] == '\n');
    }
    return FALSE;
}

static gboolean any_value_matches(const Filter *filter, const TestCase *test)
{
    if (filter->property == FILTER_CATEGORY || filter->property == FILTER_TRAIT)
        return any_trait_matches(filter, test->traits);
    const char *text = test->name;
    if (filter->property == FILTER_FIXTURE)
        text = test->fixture;
    else if (filter->property == FILTER_SHORT_NAME && test->short_name != NULL)
        text = test->short_name;
    return text != NULL && text_matches(filter, text, strlen(text));
}

gboolean filter_matches(const Filter *filter, const TestCase *test)
{
    if (filter == NULL)
        return TRUE;
    if (filter->kind == FILTER_CONDITION)
        return any_value_matches(filter, test) != filter->negated;
    gboolean deciding = filter->kind == FILTER_OR;
    for (guint i = 0; i < filter->parts->len; i++) {
        if (filter_matches(filter->parts->pdata[i], test) == deciding)
            return deciding;
    }
    return !deciding;
}

void filter_escape(GString *out, const char *value)
{
    for (; *value != '\0'; value++) {
        if (strchr(FILTER_SPECIAL_CHARACTERS, *value) != NULL)
            g_string_append_c(out, '\\');
        g_string_append_c(out, *value);
    }
}

static void append_filter(GString *out, const Filter *filter, gboolean inside_and)
{
    if (filter->kind == FILTER_CONDITION) {
        if (filter->property_name != NULL || filter->negated || !filter->contains) {
            filter_escape(out, filter->property_name != NULL ? filter->property_name
                                                             : "FullyQualifiedName");
            g_string_append(out, filter->negated ? "!" : "");
            g_string_append_c(out, filter->contains ? '~' : '=');
        }
        filter_escape(out, filter->value);
        return;
    }
    gboolean bracketed = inside_and && filter->kind == FILTER_OR;
    g_string_append(out, bracketed ? "(" : "");
    for (guint i = 0; i < filter->parts->len; i++) {
        if (i > 0)
            g_string_append_c(out, filter->kind == FILTER_AND ? '&' : '|');
        append_filter(out, filter->parts->pdata[i], filter->kind == FILTER_AND);
    }
    g_string_append(out, bracketed ? ")" : "");
}

char *filter_format(const Filter *filter)
{
    if (filter == NULL)
        return NULL;
    GString *text = g_string_new(NULL);
    append_filter(text, filter, FALSE);
    return g_string_free(text, FALSE);
}
