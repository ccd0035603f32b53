#include "source/discovery/manifest.h"

#include <string.h>

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

GPtrArray *manifest_sections(const char *text, const char *heading)
{
    GPtrArray *sections = g_ptr_array_new_with_free_func(g_free);
    for (const char *line = text; line != NULL && *line != '\0';) {
        gboolean is_wanted = g_str_has_prefix(line + strspn(line, " \t"), heading);
        const char *start = line = next_line(line);
        while (is_wanted && *line != '\0' && *line != '[')
            line = next_line(line);
        if (is_wanted)
            g_ptr_array_add(sections, g_strndup(start, line - start));
    }
    return sections;
}

/* A TOML list ends with its bracket. An INI value goes on while lines are indented. */
static const char *end_of_value(const char *value, gsize key_indent)
{
    if (*value == '[') {
        gboolean quoted = FALSE;
        for (; *value != '\0' && (quoted || *value != ']'); value++)
            quoted ^= *value == '"' || *value == '\'';
        return value;
    }
    const char *line = next_line(value);
    while (*value != '"' && (strspn(line, " \t") > key_indent || *line == '\n'))
        line = next_line(line);
    return line;
}

static char **split_value(const char *value, const char *end)
{
    static const char between[] = " \t\r\n,\"'";
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *at = value + (*value == '['); (at += strspn(at, between)) < end;) {
        gboolean is_comment = *at == '#' || *at == ';';
        gsize length = MIN(strcspn(at, is_comment ? "\n" : between), (gsize)(end - at));
        g_autofree char *word = g_strndup(at, length);
        if (!is_comment)
            g_strv_builder_add(words, word);
        at += length;
    }
    return g_strv_builder_end(words);
}

char **manifest_words(const char *section, const char *key)
{
    for (const char *line = section; line != NULL && *line != '\0'; line = next_line(line)) {
        gsize indent = strspn(line, " \t");
        if (!g_str_has_prefix(line + indent, key))
            continue;
        const char *sign = line + indent + strlen(key);
        sign += strspn(sign, " \t");
        if (*sign == '=' || *sign == ':') {
            const char *value = sign + 1 + strspn(sign + 1, " \t");
            return split_value(value, end_of_value(value, indent));
        }
    }
    return NULL;
}

char *manifest_word(const char *section, const char *key)
{
    g_auto(GStrv) words = manifest_words(section, key);
    return words != NULL ? g_strdup(words[0]) : NULL;
}
