/* any = all {"|" all};  all = atom {"&" atom};  atom = "(" any ")" | text [operator text] */
#include "model/filter.h"

#include "base/diag.h"

#include <string.h>

enum {
    DEEPEST_BRACKETS = 100
};

typedef struct {
    const char *text;
    const char *at;
    guint depth;
    GError **error;
} Parser;

static const char HOW_TO_WRITE[] =
    "write NAME, or PROPERTY=VALUE with =, !=, ~ or !~; join them with & and |";

G_GNUC_PRINTF(3, 4) static void *fail(Parser *parser, const char *next, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    diag_set(parser->error, "%s", cause);
    diag_at(parser->error, "column %ld of the filter '%s'",
            g_utf8_pointer_to_offset(parser->text, parser->at) + 1, parser->text);
    diag_next(parser->error, "%s", next);
    return NULL;
}

static void *fail_unexpected(Parser *parser)
{
    g_autofree char *next = g_strdup_printf("if it is part of a name, write \\%c", *parser->at);
    return fail(parser, next, "unexpected '%c' in the filter", *parser->at);
}

static void skip_spaces(Parser *parser)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
}

static gboolean is_special(char character)
{
    return character != '\0' && strchr(FILTER_SPECIAL_CHARACTERS, character) != NULL;
}

static gsize operator_length(const char *at)
{
    gsize negated = *at == '!';
    return at[negated] == '=' || at[negated] == '~' ? negated + 1 : 0;
}

static char *read_text(Parser *parser, const char *what)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *parser->at != '\0' && (*parser->at == '\\' || !is_special(*parser->at)); parser->at++) {
        if (*parser->at == '\\' && !is_special(parser->at[1]))
            return fail(parser, "write \\\\ for a backslash",
                        "a backslash in a filter escapes only \\ ( ) & | = ! ~");
        parser->at += *parser->at == '\\';
        g_string_append_c(text, *parser->at);
    }
    if (*g_strstrip(text->str) != '\0')
        return g_string_free(g_steal_pointer(&text), FALSE);
    if (*parser->at == '\0')
        return fail(parser, HOW_TO_WRITE, "the filter ends where %s should be", what);
    return fail(parser, HOW_TO_WRITE, "the filter has '%c' where %s should be", *parser->at, what);
}

static Filter *parse_condition(Parser *parser)
{
    g_autofree char *first = read_text(parser, "a condition");
    if (first == NULL)
        return NULL;
    gsize length = operator_length(parser->at);
    if (length == 0)
        return filter_condition(NULL, "~", first);
    g_autofree char *operator_text = g_strndup(parser->at, length);
    parser->at += length;
    g_autofree char *value = read_text(parser, "a value");
    return value != NULL ? filter_condition(first, operator_text, value) : NULL;
}

static Filter *parse_joined(Parser *parser, FilterKind kind);

static Filter *parse_bracket(Parser *parser)
{
    const char *open = parser->at;
    if (++parser->depth > DEEPEST_BRACKETS)
        return fail(parser, "write it more simply", "the filter's brackets are over %d deep",
                    DEEPEST_BRACKETS);
    parser->at++;
    g_autoptr(Filter) inner = parse_joined(parser, FILTER_OR);
    parser->depth--;
    if (inner == NULL)
        return NULL;
    if (*parser->at == '\0') {
        parser->at = open;
        return fail(parser, "close it, or write \\( if it is part of a name",
                    "a '(' in the filter is never closed");
    }
    if (*parser->at != ')')
        return fail_unexpected(parser);
    parser->at++;
    skip_spaces(parser);
    if (*parser->at != '\0' && strchr("&|)", *parser->at) == NULL)
        return fail(parser, HOW_TO_WRITE, "the filter needs & or | after ')'");
    return g_steal_pointer(&inner);
}

static Filter *parse_atom(Parser *parser)
{
    skip_spaces(parser);
    return *parser->at == '(' ? parse_bracket(parser) : parse_condition(parser);
}

static Filter *parse_joined(Parser *parser, FilterKind kind)
{
    g_autoptr(Filter) joined = NULL;
    for (;; parser->at++) {
        Filter *part = kind == FILTER_OR ? parse_joined(parser, FILTER_AND) : parse_atom(parser);
        if (part == NULL)
            return NULL;
        joined = filter_join(kind, joined, part);
        if (*parser->at != (kind == FILTER_OR ? '|' : '&'))
            return g_steal_pointer(&joined);
    }
}

Filter *filter_parse(const char *text, GError **error)
{
    Parser parser = {.text = text, .at = text, .error = error};
    if (!g_utf8_validate(text, -1, &parser.at))
        return fail(&parser, "check the terminal's encoding", "the filter is not valid UTF-8");
    parser.at = text;
    g_autoptr(Filter) filter = parse_joined(&parser, FILTER_OR);
    if (filter != NULL && *parser.at != '\0')
        return fail_unexpected(&parser);
    return g_steal_pointer(&filter);
}
