#include "store/name_pattern.h"

#include <string.h>

struct NamePattern {
    char **parts; /* What stands between the stars. */
};

static char *fold_case(const char *text)
{
    if (g_str_is_ascii(text))
        return g_ascii_strdown(text, -1);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_utf8_casefold(valid, -1);
}

NamePattern *name_pattern_new(const char *text)
{
    g_autofree char *folded = fold_case(text);
    NamePattern *pattern = g_new(NamePattern, 1);
    pattern->parts = g_strsplit(folded, "*", -1);
    return pattern;
}

void name_pattern_free(NamePattern *pattern)
{
    if (pattern != NULL)
        g_strfreev(pattern->parts);
    g_free(pattern);
}

gboolean name_pattern_matches(const NamePattern *pattern, const char *name)
{
    g_autofree char *folded = fold_case(name);
    const char *rest = folded;
    for (char **part = pattern->parts; *part != NULL; part++) {
        rest = strstr(rest, *part);
        if (rest == NULL)
            return FALSE;
        rest += strlen(*part);
    }
    return TRUE;
}
