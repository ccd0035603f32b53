#include "drivers/run_filter.h"

#include "base/diag.h"

#include <string.h>

static Filter *or_name_contains(Filter *filter, const char *before, const char *name,
                                const char *after)
{
    g_autofree char *text = g_strconcat(before, name, after, NULL);
    return filter_join(FILTER_OR, filter, filter_condition("FullyQualifiedName", "~", text));
}

/* A fixture goes by its full name or its last part, and never by a piece of a longer name. */
static Filter *fixture_filter(const char *name)
{
    Filter *filter = filter_condition("ClassName", "=", name);
    if (strchr(name, '.') != NULL)
        return or_name_contains(filter, "", name, ".");
    return or_name_contains(or_name_contains(filter, ".", name, "."), "::", name, "::");
}

static Filter *category_filter(const char *name)
{
    return filter_condition("Category", "=", name);
}

static Filter *any_of(char *const *names, Filter *(*make)(const char *name))
{
    Filter *filter = NULL;
    for (; names != NULL && *names != NULL; names++)
        filter = filter_join(FILTER_OR, filter, make(*names));
    return filter;
}

static Filter *selection_filter(const char *word, const Settings *settings, GError **error)
{
    const char *name = word + (word[0] == '!');
    const char *text = g_hash_table_lookup(settings->selections, name);
    if (text == NULL) {
        g_autofree const char **known =
            (const char **)g_hash_table_get_keys_as_array(settings->selections, NULL);
        diag_set(error, "unknown selection '%s'", name);
        diag_next(error, "declare it under 'selections' in " SETTINGS_FILE_NAME);
        diag_suggest(error, name, known);
        return NULL;
    }
    g_autoptr(Filter) filter = filter_parse(text, error);
    return name != word ? filter_negate(filter) : g_steal_pointer(&filter);
}

gboolean run_filter_compose(const FilterRequest *request, const Settings *settings, Filter **filter,
                            GError **error)
{
    g_autoptr(Filter) all = NULL;
    for (char **text = request->filters; text != NULL && *text != NULL; text++) {
        Filter *parsed = filter_parse(*text, error);
        if (parsed == NULL)
            return FALSE;
        all = filter_join(FILTER_AND, all, parsed);
    }
    for (char **word = request->selections; word != NULL && *word != NULL; word++) {
        Filter *selected = selection_filter(*word, settings, error);
        if (selected == NULL)
            return FALSE;
        all = filter_join(FILTER_AND, all, selected);
    }
    all = filter_join(FILTER_AND, all, any_of(request->fixtures, fixture_filter));
    all = filter_join(FILTER_AND, all, any_of(request->categories, category_filter));
    for (char **name = request->excluded_categories; name != NULL && *name != NULL; name++)
        all = filter_join(FILTER_AND, all, filter_condition("Category", "!=", *name));
    *filter = g_steal_pointer(&all);
    return TRUE;
}
