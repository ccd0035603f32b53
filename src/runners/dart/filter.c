#include "runners/dart/filter.h"

#include "base/regex.h"
#include "results/format.h"

#include <string.h>

typedef enum {
    ABOUT_NAMES = 1 << 0,
    ABOUT_TAGS = 1 << 1,
    ABOUT_OTHER = 1 << 2,
} Subject;

static gboolean is_tag(const Filter *filter)
{
    return filter->property == FILTER_CATEGORY && !filter->contains &&
           regex_finds("^[a-zA-Z_-][\\w-]*$", filter->value);
}

static guint subjects_of(const Filter *filter)
{
    if (filter->kind == FILTER_CONDITION) {
        if (filter->property == FILTER_CATEGORY || filter->property == FILTER_TRAIT)
            return is_tag(filter) ? ABOUT_TAGS : ABOUT_OTHER;
        return ABOUT_NAMES;
    }
    guint subjects = 0;
    for (guint i = 0; i < filter->parts->len; i++)
        subjects |= subjects_of(filter->parts->pdata[i]);
    return subjects;
}

gboolean dart_filter_is_expressible(const Filter *filter)
{
    if (filter == NULL || subjects_of(filter) == ABOUT_NAMES || subjects_of(filter) == ABOUT_TAGS)
        return TRUE;
    gboolean all = filter->kind == FILTER_AND;
    for (guint i = 0; all && i < filter->parts->len; i++)
        all = dart_filter_is_expressible(filter->parts->pdata[i]);
    return all;
}

char *dart_filter_tags(const Filter *filter)
{
    if (filter == NULL || !(subjects_of(filter) & ABOUT_TAGS))
        return NULL;
    if (filter->kind == FILTER_CONDITION) {
        g_autofree char *lower = g_ascii_strdown(filter->value, -1);
        const char *not = filter->negated ? "!" : "";
        return text_is(lower, filter->value)
                   ? g_strconcat(not, lower, NULL)
                   : g_strdup_printf("%s(%s || %s)", not, filter->value, lower);
    }
    GString *text = g_string_new("(");
    for (guint i = 0; i < filter->parts->len; i++) {
        g_autofree char *part = dart_filter_tags(filter->parts->pdata[i]);
        const char *joint = text->len == 1 ? "" : filter->kind == FILTER_AND ? " && " : " || ";
        if (part != NULL)
            g_string_append_printf(text, "%s%s", joint, part);
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

void dart_append_literal(GString *pattern, const char *text, gboolean any_case)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        gunichar lower = g_unichar_tolower(letter), upper = g_unichar_toupper(letter);
        if (any_case && lower != upper && letter <= 0xFFFF) {
            g_string_append_unichar(g_string_append_c(pattern, '['), lower);
            g_string_append_c(g_string_append_unichar(pattern, upper), ']');
            continue;
        }
        if (strchr("\\^$.|?*+()[]{}", *at) != NULL)
            g_string_append_c(pattern, '\\');
        g_string_append_unichar(pattern, letter);
    }
}

static void add_alternative(GString *pattern, const char *before, const char *text,
                            const char *after)
{
    g_string_append_printf(pattern, "%s%s", pattern->len > 0 ? "|" : "", before);
    dart_append_literal(pattern, text, TRUE);
    g_string_append(pattern, after);
}

/* The full name is FILE::NAME, and a value may reach from the one into the other. */
static char *condition_pattern(const Filter *filter, const char *file)
{
    g_autofree char *plain_prefix = g_strconcat(file, "::", NULL);
    g_autofree char *prefix = g_utf8_strdown(plain_prefix, -1);
    g_autofree char *value = g_utf8_strdown(filter->value, -1);
    if (filter->property == FILTER_FIXTURE)
        return g_strdup(filter_matches(filter, &(TestCase){.name = file, .fixture = file})
                            ? DART_ALL
                            : DART_NONE);
    gboolean is_full = filter->property == FILTER_FULL_NAME;
    if (is_full && filter->contains && strstr(prefix, value) != NULL)
        return g_strdup(filter->negated ? DART_NONE : DART_ALL);

    g_autoptr(GString) pattern = g_string_new(NULL);
    if (filter->contains)
        add_alternative(pattern, "[\\s\\S]*", value, "");
    else if (!is_full)
        add_alternative(pattern, "", value, "$");
    for (const char *end = prefix; is_full && *end != '\0' && (filter->contains || end == prefix);
         end++) {
        if (text_after(value, end) != NULL)
            add_alternative(pattern, "", text_after(value, end), filter->contains ? "" : "$");
    }
    if (pattern->len == 0)
        return g_strdup(filter->negated ? DART_ALL : DART_NONE);
    return g_strdup_printf("(?%c%s)", filter->negated ? '!' : '=', pattern->str);
}

char *dart_filter_names(const Filter *filter, const char *file)
{
    if (filter == NULL || !(subjects_of(filter) & ABOUT_NAMES))
        return g_strdup(DART_ALL);
    if (filter->kind == FILTER_CONDITION)
        return condition_pattern(filter, file);
    gboolean is_and = filter->kind == FILTER_AND;
    const char *decisive = is_and ? DART_NONE : DART_ALL, *neutral = is_and ? DART_ALL : DART_NONE;
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (guint i = 0; i < filter->parts->len; i++) {
        g_autofree char *part = dart_filter_names(filter->parts->pdata[i], file);
        if (text_is(part, decisive))
            return g_steal_pointer(&part);
        if (!text_is(part, neutral))
            g_string_append_printf(pattern, "%s%s", is_and || pattern->len == 0 ? "" : "|", part);
    }
    return pattern->len == 0 ? g_strdup(neutral) : g_strdup_printf("(?:%s)", pattern->str);
}
