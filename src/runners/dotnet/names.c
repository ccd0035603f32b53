#include "runners/dotnet/names.h"

#include <string.h>

/* VSTest evaluates a mixed filter by recursion, for each test; plain names are a lookup. */
enum {
    MOST_NAMES_BY_ROW = 300
};

static gboolean keeps_rows_apart(DotnetFramework framework)
{
    return framework == DOTNET_MSTEST || framework == DOTNET_XUNIT;
}

/* "(1, 2)" of "Adds(1, 2)" and " (1,2)" of "Adds (1,2)"; NULL if it has none. */
static const char *arguments_of(const char *name)
{
    const char *open = strchr(name, '(');
    if (open == NULL || !g_str_has_suffix(name, ")"))
        return NULL;
    return open > name && open[-1] == ' ' ? open - 1 : open;
}

char *dotnet_case_name(DotnetFramework framework, const char *qualified, const char *display)
{
    gboolean lacks_row =
        framework != DOTNET_NUNIT && display != NULL && strchr(qualified, '(') == NULL;
    return g_strconcat(qualified, lacks_row ? arguments_of(display) : NULL, NULL);
}

/* The last dot outside arguments, which a fixture may have as well as a method. */
static const char *find_member_dot(const char *name)
{
    const char *dot = NULL;
    int depth = 0;
    gboolean is_quoted = FALSE;
    for (const char *at = name; *at != '\0'; at++) {
        if (is_quoted && *at == '\\' && at[1] != '\0')
            at++;
        else if (*at == '"' && depth > 0)
            is_quoted = !is_quoted;
        else if (!is_quoted && strchr("(<)>", *at) != NULL)
            depth += *at == '(' || *at == '<' ? 1 : -1;
        else if (*at == '.' && depth == 0)
            dot = at;
    }
    return dot;
}

TestCase *dotnet_add_case(Report *report, DotnetFramework framework, const char *qualified,
                          const char *display, CaseStatus status)
{
    g_autofree char *name = dotnet_case_name(framework, qualified, display);
    TestCase *test = report_add_case(report, name, status);
    const char *dot = find_member_dot(qualified);
    if (dot != NULL) {
        g_autofree char *fixture = g_strndup(qualified, (gsize)(dot - qualified));
        test->fixture = report_shared_text(report, fixture);
    }
    gboolean has_own_display = display != NULL && !g_str_has_prefix(display, qualified);
    test->short_name = report_text(report, has_own_display ? display
                                           : dot != NULL   ? name + (dot - qualified) + 1
                                                           : name);
    return test;
}

gboolean dotnet_filter_translates(const Filter *filter, DotnetFramework framework)
{
    if (filter == NULL || framework == DOTNET_OTHER)
        return TRUE;
    if (filter->kind != FILTER_CONDITION) {
        for (guint i = 0; i < filter->parts->len; i++) {
            if (!dotnet_filter_translates(filter->parts->pdata[i], framework))
                return FALSE;
        }
        return TRUE;
    }
    /* NUnit's adapter has a parser of its own, which misreads escapes. */
    if (framework == DOTNET_NUNIT && strpbrk(filter->value, "\\()&|=!~\"") != NULL)
        return FALSE;
    switch (filter->property) {
    case FILTER_FIXTURE:
        return framework == DOTNET_MSTEST;
    case FILTER_SHORT_NAME:
        return framework != DOTNET_XUNIT || g_ascii_strcasecmp(filter->property_name, "Name") != 0;
    case FILTER_FULL_NAME:
        return !keeps_rows_apart(framework) || strchr(filter->value, '(') == NULL ||
               (!filter->contains && !filter->negated);
    default:
        return TRUE;
    }
}

static const char *display_property(DotnetFramework framework)
{
    return framework == DOTNET_XUNIT ? "DisplayName" : "Name";
}

char *dotnet_method_of(const char *name)
{
    const char *arguments = arguments_of(name);
    return arguments != NULL ? g_strndup(name, (gsize)(arguments - name)) : g_strdup(name);
}

static Filter *method_condition(const char *name)
{
    g_autofree char *method = dotnet_method_of(name);
    return filter_condition("FullyQualifiedName", "=", method);
}

/* Rows that discovery cannot enumerate are one test, with no arguments in its display name. */
static Filter *row_condition(const char *name, DotnetFramework framework)
{
    const char *property = display_property(framework);
    return filter_join(FILTER_AND, method_condition(name),
                       filter_join(FILTER_OR, filter_condition(property, "~", strchr(name, '(')),
                                   filter_condition(property, "!~", "(")));
}

static Filter *translate(const Filter *filter, DotnetFramework framework)
{
    if (filter->kind != FILTER_CONDITION) {
        Filter *joined = NULL;
        for (guint i = 0; i < filter->parts->len; i++)
            joined =
                filter_join(filter->kind, joined, translate(filter->parts->pdata[i], framework));
        return joined;
    }
    const char *arguments = arguments_of(filter->value);
    if (filter->property == FILTER_FULL_NAME && keeps_rows_apart(framework) && arguments != NULL)
        return row_condition(filter->value, framework);
    const char *property = NULL;
    if (filter->property == FILTER_CATEGORY)
        property = framework == DOTNET_XUNIT ? "Category" : "TestCategory";
    if (filter->property == FILTER_SHORT_NAME)
        property = display_property(framework);
    Filter *copy = filter_copy(filter);
    if (property != NULL && framework != DOTNET_OTHER) {
        g_free(copy->property_name);
        copy->property_name = g_strdup(property);
    }
    return copy;
}

char *dotnet_filter_text(const Filter *filter, DotnetFramework framework)
{
    g_autoptr(Filter) translated = translate(filter, framework);
    return filter_format(translated);
}

char *dotnet_names_text(const GPtrArray *names, DotnetFramework framework)
{
    g_autoptr(Filter) any = NULL;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *arguments = arguments_of(name);
        if (arguments == NULL || framework == DOTNET_OTHER)
            any = filter_join(FILTER_OR, any, filter_condition("FullyQualifiedName", "=", name));
        if (arguments != NULL)
            any = filter_join(FILTER_OR, any,
                              keeps_rows_apart(framework) && names->len <= MOST_NAMES_BY_ROW
                                  ? row_condition(name, framework)
                                  : method_condition(name));
    }
    return filter_format(any);
}

char *dotnet_filter_texts_joined(const char *left, const char *right)
{
    if (left == NULL || right == NULL)
        return g_strdup(left != NULL ? left : right);
    return g_strdup_printf("(%s)&(%s)", left, right);
}

gboolean dotnet_filter_matches(const Filter *filter, const TestCase *test, const TestCase *alias)
{
    if (filter->kind == FILTER_CONDITION)
        return filter->negated ? filter_matches(filter, test) && filter_matches(filter, alias)
                               : filter_matches(filter, test) || filter_matches(filter, alias);
    gboolean deciding = filter->kind == FILTER_OR;
    for (guint i = 0; i < filter->parts->len; i++) {
        if (dotnet_filter_matches(filter->parts->pdata[i], test, alias) == deciding)
            return deciding;
    }
    return !deciding;
}

char *dotnet_names_where(const GPtrArray *names)
{
    GString *where = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        g_string_append(where, i > 0 ? " or test=='" : "test=='");
        for (const char *at = names->pdata[i]; *at != '\0'; at++) {
            if (*at == '\\' || *at == '\'')
                g_string_append_c(where, '\\');
            g_string_append_c(where, *at);
        }
        g_string_append_c(where, '\'');
    }
    return g_string_free(where, FALSE);
}
