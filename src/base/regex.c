#include "base/regex.h"

#include <string.h>

/* What stands for the escape inside brackets; NULL if it is none for blanks. */
static const char *members_of(char escape)
{
    switch (escape) {
    case 's':
        return " \\t-\\r";
    case 'S':
        return "\\x00-\\x08\\x0e-\\x1f!-\\xff";
    case 'h':
        return " \\t-\\t";
    default:
        return NULL;
    }
}

/* The length of a part at `at` in which neither a bracket nor an escape has its usual meaning. */
static gsize plain_length(const char *at, gboolean in_class)
{
    if (g_str_has_prefix(at, "\\Q")) {
        const char *end = strstr(at, "\\E");
        return end != NULL ? (gsize)(end + 2 - at) : strlen(at);
    }
    if (in_class && g_str_has_prefix(at, "[:")) {
        gsize name_end = 2 + strspn(at + 2, "^" G_CSET_a_2_z);
        if (g_str_has_prefix(at + name_end, ":]"))
            return name_end + 2;
    }
    return at[0] == '\\' && at[1] != '\0' ? 2 : 1;
}

/* GLib has no flag for this. */
static char *spell_out_blanks(const char *pattern)
{
    GString *out = g_string_new(NULL);
    const char *first_member = NULL; /* Of the class that is open. */
    for (const char *at = pattern; *at != '\0';) {
        gsize length = plain_length(at, first_member != NULL);
        const char *members = *at == '\\' ? members_of(at[1]) : NULL;
        if (members != NULL)
            g_string_append_printf(out, first_member != NULL ? "%s" : "[%s]", members);
        else
            g_string_append_len(out, at, (gssize)length);
        if (first_member == NULL && *at == '[')
            first_member = at + 1 + (at[1] == '^');
        else if (*at == ']' && at != first_member)
            first_member = NULL;
        at += length;
    }
    return g_string_free(out, FALSE);
}

GRegex *regex_new(const char *pattern, GRegexCompileFlags flags, GError **error)
{
    g_autofree char *spelled = spell_out_blanks(pattern);
    return g_regex_new(spelled, flags | G_REGEX_RAW | G_REGEX_NEWLINE_ANYCRLF, 0, error);
}

gboolean regex_finds(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = text != NULL ? regex_new(pattern, 0, NULL) : NULL;
    return regex != NULL && g_regex_match(regex, text, 0, NULL);
}

char *regex_first_group(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = text != NULL ? regex_new(pattern, 0, NULL) : NULL;
    g_autoptr(GMatchInfo) match = NULL;
    return regex != NULL && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1)
                                                                  : NULL;
}

char **regex_split(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = regex_new(pattern, 0, NULL);
    return g_regex_split(regex, text, 0);
}
