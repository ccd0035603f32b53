#include "source/discovery/values.h"

#include "source/discovery/lexer.h"

#include <string.h>

const char *name_last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL ? dot + 1 : name;
}

/* Consumes `name =` or `name:`, and gives the name; otherwise gives the end. */
static Token take_key(Lexer *lexer)
{
    Lexer after = *lexer;
    Token name = lexer_next(&after), sign = lexer_next(&after);
    char next = lexer->text[sign.end];
    if (name.kind != TOKEN_WORD || (sign.sign != '=' && sign.sign != ':') || next == sign.sign ||
        next == '>')
        return (Token){TOKEN_END};
    *lexer = after;
    return name;
}

GPtrArray *values_of(const char *arguments, LanguageId language, const char *key)
{
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    if (arguments == NULL || (key != NULL && strstr(arguments, key) == NULL))
        return values;
    Lexer lexer = lexer_of(arguments, language);
    for (Token token = {TOKEN_SIGN}; token.kind != TOKEN_END;) {
        Token name = take_key(&lexer);
        guint32 start = lexer_peek(&lexer).start, end = start;
        while ((token = lexer_next(&lexer)).kind != TOKEN_END && token.sign != ',')
            end = token_nesting(token) > 0 ? lexer_close(&lexer).end : token.end;
        if (end > start && (key != NULL ? token_is(&lexer, name, key) : name.kind == TOKEN_END))
            g_ptr_array_add(values, g_strndup(arguments + start, end - start));
    }
    return values;
}

GPtrArray *values_listed(const char *arguments, LanguageId language, const char *key)
{
    g_autoptr(GPtrArray) values = values_of(arguments, language, key);
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < values->len; i++) {
        char *value = values->pdata[i], *last = value + strlen(value) - 1;
        gboolean is_marked = g_str_has_prefix(value, "new") || g_str_has_prefix(value, "const") ||
                             value[0] == '<' || value[0] == '[' || value[0] == '{';
        char *open = *last == '}' ? strchr(value, '{') : *last == ']' ? strchr(value, '[') : NULL;
        if (!is_marked || open == NULL) {
            g_ptr_array_add(items, g_strdup(value));
            continue;
        }
        *last = '\0';
        g_ptr_array_extend_and_steal(items, values_of(open + 1, language, NULL));
    }
    return items;
}

char *value_at(const char *arguments, LanguageId language, const char *key, guint index)
{
    g_autoptr(GPtrArray) values = values_of(arguments, language, key);
    return index < values->len ? g_ptr_array_steal_index(values, index) : NULL;
}

/* Reads \x41, \u0041 or \u{41} from its letter on, and gives what follows. */
static const char *read_code(const char *at, const char *end, gunichar *code)
{
    gboolean braced = at + 1 < end && at[1] == '{';
    guint most = braced || *at == 'U' ? 8 : *at == 'u' ? 4 : 2;
    *code = 0;
    for (at += braced ? 2 : 1; most > 0 && at < end && g_ascii_isxdigit(*at); most--)
        *code = *code * 16 + (gunichar)g_ascii_xdigit_value(*at++);
    return braced && at < end ? at + 1 : at;
}

/* `at` follows the backslash. */
static const char *append_escape(GString *out, const char *at, const char *end, LanguageId language)
{
    static const char letters[] = "ntrbfv", meanings[] = "\n\t\r\b\f\v";
    if (*at != 'x' && *at != 'u' && *at != 'U') {
        const char *known = *at != '\0' ? strchr(letters, *at) : NULL;
        if (*at != '\n')
            g_string_append_c(out, known != NULL ? meanings[known - letters] : *at);
        return at + 1;
    }
    gboolean is_byte = *at == 'x' && (language == LANGUAGE_C || language == LANGUAGE_CPP);
    gunichar code = 0, low = 0;
    at = read_code(at, end, &code);
    if (code >= 0xD800 && code < 0xDC00 && end - at >= 6 && at[0] == '\\' && at[1] == 'u') {
        at = read_code(at + 1, end, &low);
        code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
    }
    if (is_byte)
        g_string_append_c(out, (char)code);
    else
        g_string_append_unichar(out, code != 0 && g_unichar_validate(code) ? code : 0xFFFD);
    return at;
}

/* FALSE if code is interpolated into it. */
static gboolean append_string(GString *out, const Lexer *lexer, Token token)
{
    const char *prefix = lexer->text + token.start, *end = lexer->text + token.end;
    const char *at = prefix + strcspn(prefix, "\"'`");
    g_autofree char *marks = g_strndup(prefix, at - prefix);
    char quote = *at;
    gboolean is_verbatim = strchr(marks, '@') != NULL;
    gboolean is_raw = is_verbatim || strpbrk(marks, "rR") != NULL ||
                      (quote == '`' && lexer->language == LANGUAGE_GO);
    gboolean has_dollars = !is_raw && (quote == '`' || lexer->language == LANGUAGE_DART);
    gsize quotes = !is_verbatim && end - at >= 6 && at[1] == quote && at[2] == quote ? 3 : 1;
    if (strchr(marks, 'R') != NULL && lexer->language == LANGUAGE_CPP)
        quotes = strcspn(at, "(") + 1;
    at += quotes;
    end -=
        MIN((gsize)(end - prefix), quotes + (strchr(marks, '#') ? strlen(strchr(marks, '#')) : 0));
    while (at < end) {
        if ((*at == '{' && strpbrk(marks, "$fF") != NULL) ||
            (*at == '$' && has_dollars && (quote != '`' || at[1] == '{')))
            return FALSE;
        if (*at == '\\' && !is_raw && at + 1 < end) {
            at = append_escape(out, at + 1, end, lexer->language);
            continue;
        }
        if (*at != '\r')
            g_string_append_c(out, *at);
        at += is_verbatim && *at == quote ? 2 : 1;
    }
    return TRUE;
}

static char *read_dotted(Lexer *lexer, Token first)
{
    GString *name = g_string_new_len(lexer->text + first.start, first.end - first.start);
    while (lexer_peek(lexer).sign == '.') {
        lexer_next(lexer);
        Token part = lexer_next(lexer);
        g_string_append_c(name, '.');
        g_string_append_len(name, lexer->text + part.start, part.end - part.start);
    }
    return g_string_free(name, FALSE);
}

static char *evaluate_word(Lexer *lexer, Token word, ValueResolver resolve, gpointer data)
{
    if (token_is(lexer, word, "nameof") && lexer_next(lexer).sign == '(') {
        g_autofree char *named = read_dotted(lexer, lexer_next(lexer));
        return lexer_next(lexer).sign == ')' ? g_strdup(name_last_part(named)) : NULL;
    }
    g_autofree char *name = read_dotted(lexer, word);
    if (g_ascii_isdigit(name[0]))
        return g_steal_pointer(&name);
    return resolve != NULL ? resolve(name, data) : NULL;
}

char *value_evaluate(const char *expression, LanguageId language, ValueResolver resolve,
                     gpointer data)
{
    if (expression == NULL)
        return NULL;
    g_autoptr(GString) value = g_string_new(NULL);
    Lexer lexer = lexer_of(expression, language);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        g_autofree char *word =
            token.kind == TOKEN_WORD ? evaluate_word(&lexer, token, resolve, data) : NULL;
        if (word != NULL)
            g_string_append(value, word);
        else if (token.kind == TOKEN_STRING ? !append_string(value, &lexer, token)
                                            : token.sign != '+')
            return NULL;
    }
    return g_string_free(g_steal_pointer(&value), FALSE);
}
