#include "host/editing.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/regex.h"
#include "base/vars.h"

#include <string.h>

#define UTF8_MARK "\xEF\xBB\xBF"

/* NULL unless a byte order mark says that it is UTF-16. The mark is converted like any character.
 */
static const char *wide_encoding(const char *bytes, gsize length)
{
    if (length >= 2 && memcmp(bytes, "\xFF\xFE", 2) == 0)
        return "UTF-16LE";
    return length >= 2 && memcmp(bytes, "\xFE\xFF", 2) == 0 ? "UTF-16BE" : NULL;
}

static void append_plain(GString *out, const char *value)
{
    g_string_append(out, value);
}

static VarsAppend escape_for(const char *path, const char *text)
{
    text += g_str_has_prefix(text, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    text += strspn(text, " \t\r\n");
    g_autofree char *name = g_ascii_strdown(path, -1);
    if (text[0] == '<')
        return escape_xml;
    return text[0] == '{' || g_str_has_suffix(name, ".json") ? escape_json : append_plain;
}

static char *expand(const char *words, const Placing *placing, const char *text,
                    const char *const *env, GError **error)
{
    VarsAppend append = escape_for(placing->target, text);
    return placing->for_windows ? vars_expand_for_windows(words, env, append, error)
                                : vars_expand_escaped(words, env, append, error);
}

/* As it must stand in `text`. */
static char *expand_for(const char *words, const Placing *placing, const char *text,
                        const char *const *env, GError **error)
{
    g_autoptr(GString) typed = g_string_new(words);
    if (strstr(text, "\r\n") != NULL && strchr(words, '\r') == NULL)
        g_string_replace(typed, "\n", "\r\n", 0);
    return expand(typed->str, placing, text, env, error);
}

static char *replace_once(const Placing *placing, const char *text, const char *const *env,
                          GError **error)
{
    const Placement *placement = placing->placement;
    g_autofree char *found =
        placement->find != NULL ? expand_for(placement->find, placing, text, env, error) : NULL;
    g_autofree char *replacement =
        *error == NULL ? expand_for(placement->replace, placing, text, env, error) : NULL;
    if (replacement == NULL)
        return NULL;
    g_autofree char *pattern =
        found != NULL ? g_regex_escape_string(found, -1) : g_strdup(placement->match);
    g_autoptr(GRegex) regex = regex_new(pattern, G_REGEX_MULTILINE, error);
    if (regex == NULL)
        return NULL;
    g_autoptr(GMatchInfo) match = NULL;
    guint count = 0;
    int start = 0;
    int end = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        count++;
    }
    if (count == 1)
        return g_strdup_printf("%.*s%s%s", start, text, replacement, text + end);
    diag_set(error, "'%.200s' matches %u times in %s, and must match once",
             found != NULL ? placement->find : placement->match, count, placing->target);
    diag_next(error, count == 0 ? "compare it with the file" : "make it longer");
    return NULL;
}

GBytes *editing_apply(const Placing *placing, GBytes *original, const char *const *env,
                      GError **error)
{
    const Placement *placement = placing->placement;
    gsize length;
    const char *bytes = g_bytes_get_data(original, &length);
    const char *wide = wide_encoding(bytes, length);
    g_autofree char *text =
        wide != NULL ? g_convert(bytes, (gssize)length, "UTF-8", wide, NULL, &length, NULL)
                     : g_strndup(length > 0 ? bytes : "", length);
    if (text == NULL || strlen(text) != length) {
        diag_set(error, "%s is not text",
                 placement->template != NULL ? placement->template : placing->target);
        diag_next(error, "copy it with 'from'");
        return NULL;
    }
    g_autofree char *edited = placement->template != NULL ? expand(text, placing, text, env, error)
                                                          : replace_once(placing, text, env, error);
    if (edited == NULL)
        return NULL;
    if (wide == NULL)
        return g_bytes_new(edited, strlen(edited));
    char *encoded = g_convert(edited, -1, wide, "UTF-8", NULL, &length, error);
    return encoded != NULL ? g_bytes_new_take(encoded, length) : NULL;
}
