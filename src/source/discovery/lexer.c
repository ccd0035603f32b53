#include "source/discovery/lexer.h"

#include <string.h>

enum {
    MOST_NESTED_HOLES = 16,
    LONGEST_RAW_DELIMITER = 16
};

typedef struct {
    char quote;
    guint quotes;      /* How many of them end it. */
    gboolean escapes;  /* A backslash protects the next character. */
    gboolean doubling; /* Two quotes are one. */
    gboolean lines;    /* It may hold a line end. */
    gboolean holes;    /* Braces hold code. */
} Quoting;

Lexer lexer_over(const char *text, SourceRange range, LanguageId language)
{
    return (Lexer){text, range.start, range.end, language, range.start};
}

Lexer lexer_of(const char *text, LanguageId language)
{
    return lexer_over(text, (SourceRange){0, (guint32)strlen(text)}, language);
}

static char ahead(const Lexer *lexer, guint32 distance)
{
    return lexer->at + distance < lexer->end ? lexer->text[lexer->at + distance] : '\0';
}

static guint run_of(const Lexer *lexer, char character, guint most)
{
    guint count = 0;
    while (count < most && ahead(lexer, count) == character)
        count++;
    return count;
}

static gboolean is_c(const Lexer *lexer)
{
    return lexer->language == LANGUAGE_C || lexer->language == LANGUAGE_CPP;
}

static void note_unclosed(Lexer *lexer, guint32 start)
{
    if (!lexer->unclosed)
        lexer->unclosed_at = start;
    lexer->unclosed = TRUE;
}

static void skip_to_line_end(Lexer *lexer)
{
    const char *end = memchr(lexer->text + lexer->at, '\n', lexer->end - lexer->at);
    lexer->at = end != NULL ? (guint32)(end - lexer->text) : lexer->end;
}

static void skip_block_comment(Lexer *lexer)
{
    gboolean nests = lexer->language == LANGUAGE_RUST || lexer->language == LANGUAGE_DART;
    guint32 start = lexer->at;
    lexer->at += 2;
    for (guint open = 1; lexer->at < lexer->end; lexer->at++) {
        if (ahead(lexer, 0) == '*' && ahead(lexer, 1) == '/') {
            lexer->at++;
            if (--open == 0) {
                lexer->at++;
                return;
            }
        } else if (nests && ahead(lexer, 0) == '/' && ahead(lexer, 1) == '*') {
            lexer->at++;
            open++;
        }
    }
    note_unclosed(lexer, start);
}

/* The length of a backslash with a line end after it, or 0. */
static guint continuation(const Lexer *lexer)
{
    if (ahead(lexer, 0) != '\\')
        return 0;
    return ahead(lexer, 1) == '\n' ? 2 : ahead(lexer, 1) == '\r' && ahead(lexer, 2) == '\n' ? 3 : 0;
}

/* C# takes it for a space, and some keyboards type it by accident. */
static gboolean at_no_break_space(const Lexer *lexer)
{
    return ahead(lexer, 0) == '\xC2' && ahead(lexer, 1) == '\xA0';
}

/* Whether a line ended in it. */
static gboolean skip_space(Lexer *lexer)
{
    gboolean is_python = lexer->language == LANGUAGE_PYTHON;
    gboolean new_line = lexer->at == lexer->line_start;
    while (lexer->at < lexer->end) {
        char next = lexer->text[lexer->at];
        if (next == '\n') {
            new_line = TRUE;
            lexer->line_start = ++lexer->at;
        } else if ((guchar)next <= ' ') {
            lexer->at++;
        } else if (is_python ? next == '#' : next == '/' && ahead(lexer, 1) == '/') {
            skip_to_line_end(lexer);
        } else if (!is_python && next == '/' && ahead(lexer, 1) == '*') {
            skip_block_comment(lexer);
        } else if (next == '\\' && continuation(lexer) > 0) {
            lexer->at += continuation(lexer);
        } else if (at_no_break_space(lexer)) {
            lexer->at += 2;
        } else if (next == '\xEF' && ahead(lexer, 1) == '\xBB' && ahead(lexer, 2) == '\xBF') {
            lexer->at += 3; /* A byte order mark, where files were joined. */
        } else {
            break;
        }
    }
    return new_line;
}

static void skip_hole(Lexer *lexer)
{
    lexer->holes++;
    int depth = 0;
    for (Token token; depth >= 0 && (token = lexer_next(lexer)).kind != TOKEN_END;) {
        depth += token_nesting(token);
        if (depth == 0 && token.sign == ':') {
            while (lexer->at < lexer->end && strchr("}\"\n", ahead(lexer, 0)) == NULL)
                lexer->at++;
            break;
        }
    }
    lexer->holes--;
}

static void skip_quoted(Lexer *lexer, Quoting quoting)
{
    guint32 start = lexer->at;
    lexer->at += quoting.quotes;
    while (lexer->at < lexer->end) {
        char next = lexer->text[lexer->at];
        if (next == quoting.quote) {
            guint count = run_of(lexer, next, quoting.doubling ? 2 : quoting.quotes);
            lexer->at += count;
            if (count == quoting.quotes)
                return;
        } else if (next == '\\' && quoting.escapes && ahead(lexer, 1) != '{') {
            lexer->at = MIN(lexer->at + MAX(continuation(lexer), 2), lexer->end);
        } else if (next == '\n' && !quoting.lines) {
            break;
        } else if (next == '{' && quoting.holes && lexer->holes < MOST_NESTED_HOLES) {
            guint count = run_of(lexer, '{', 2);
            lexer->at += count;
            if (count == 1)
                skip_hole(lexer);
        } else {
            lexer->at++;
        }
    }
    note_unclosed(lexer, start);
}

static void skip_past(Lexer *lexer, const char *closer)
{
    gsize length = strlen(closer);
    for (guint32 at = lexer->at; at + length <= lexer->end; at++) {
        if (lexer->text[at] == closer[0] && memcmp(lexer->text + at, closer, length) == 0) {
            lexer->at = at + (guint32)length;
            return;
        }
    }
    note_unclosed(lexer, lexer->at);
    lexer->at = lexer->end;
}

/* The lexer is at the first quote, and `prefix` is what stands right before that. */
static void skip_string(Lexer *lexer, const char *prefix)
{
    char quote = ahead(lexer, 0);
    Quoting quoting = {quote, 1, .escapes = TRUE,
                       .lines = lexer->language == LANGUAGE_RUST && !lexer->distrusts_quotes};
    gboolean is_triple = run_of(lexer, quote, 3) == 3;
    switch (lexer->language) {
    case LANGUAGE_CSHARP:
        quoting.holes = strchr(prefix, '$') != NULL;
        if (strchr(prefix, '@') != NULL)
            quoting = (Quoting){quote, 1, .doubling = TRUE, .lines = TRUE, .holes = quoting.holes};
        else if (is_triple)
            quoting = (Quoting){quote, run_of(lexer, quote, G_MAXUINT), .lines = TRUE};
        break;
    case LANGUAGE_DART:
    case LANGUAGE_JAVA:
    case LANGUAGE_PYTHON:
        quoting.quotes = is_triple ? 3 : 1;
        quoting.lines = is_triple;
        quoting.holes = lexer->language == LANGUAGE_PYTHON && strpbrk(prefix, "fFtT") != NULL;
        quoting.escapes = lexer->language != LANGUAGE_DART || prefix[0] != 'r';
        break;
    default:
        if (quote == '`')
            quoting = (Quoting){quote, 1, .escapes = lexer->language != LANGUAGE_GO, .lines = TRUE};
    }
    skip_quoted(lexer, quoting);
}

/* R"x(...)x" of C++, and r#"..."# of Rust. */
static gboolean skip_raw_string(Lexer *lexer, const char *prefix)
{
    char closer[LONGEST_RAW_DELIMITER + 3] = {0};
    const char *rest = lexer->text + lexer->at;
    if (lexer->language == LANGUAGE_RUST && g_str_has_suffix(prefix, "r")) {
        guint hashes = run_of(lexer, '#', LONGEST_RAW_DELIMITER);
        if (ahead(lexer, hashes) != '"')
            return FALSE;
        closer[0] = '"';
        memset(closer + 1, '#', hashes);
        lexer->at += hashes + 1;
    } else if (is_c(lexer) && g_str_has_suffix(prefix, "R") && ahead(lexer, 0) == '"') {
        const char *open = memchr(rest, '(', MIN(lexer->end - lexer->at, sizeof closer - 1));
        if (open == NULL)
            return FALSE;
        g_snprintf(closer, sizeof closer, ")%.*s\"", (int)(open - rest - 1), rest + 1);
        lexer->at += (guint32)(open - rest);
    } else {
        return FALSE;
    }
    skip_past(lexer, closer);
    return TRUE;
}

static gboolean quotes_strings(const Lexer *lexer, char quote)
{
    switch (lexer->language) {
    case LANGUAGE_C:
    case LANGUAGE_CPP:
    case LANGUAGE_CSHARP:
    case LANGUAGE_JAVA:
    case LANGUAGE_RUST:
        return quote == '"';
    case LANGUAGE_GO:
        return quote == '"' || quote == '`';
    default:
        return quote == '"' || quote == '\'' || quote == '`';
    }
}

/* Anything else that starts with an apostrophe is a lifetime, a label or a slip. */
static gboolean skip_character(Lexer *lexer)
{
    guint length = 2;
    if (ahead(lexer, 1) == '\\') {
        for (length = 3; length < 12 && ahead(lexer, length) != '\''; length++)
            continue;
    }
    while (length < 5 && (ahead(lexer, length) & 0xC0) == 0x80)
        length++;
    if (ahead(lexer, length) != '\'')
        return FALSE;
    lexer->at += length + 1;
    return TRUE;
}

static gboolean is_word_part(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' ||
           (guchar)character >= 0x80;
}

static TokenKind read_word(Lexer *lexer)
{
    guint32 start = lexer->at++;
    gboolean has_separators = is_c(lexer) && g_ascii_isdigit(lexer->text[start]);
    char next = 0;
    while ((is_word_part(next = ahead(lexer, 0)) && !at_no_break_space(lexer)) ||
           (next == '\'' && has_separators) || (next == '@' && lexer->text[start] == '$'))
        lexer->at++;
    char prefix[5] = {0};
    if ((next != '"' && next != '\'' && next != '#') || lexer->at - start >= sizeof prefix)
        return TOKEN_WORD;
    memcpy(prefix, lexer->text + start, lexer->at - start);
    if (prefix[strspn(prefix, "$@8LRUBFTbcfrtu")] != '\0')
        return TOKEN_WORD;
    if (skip_raw_string(lexer, prefix))
        return TOKEN_STRING;
    if (!quotes_strings(lexer, next))
        return TOKEN_WORD;
    skip_string(lexer, prefix);
    return TOKEN_STRING;
}

static void skip_directive(Lexer *lexer)
{
    if (!is_c(lexer))
        skip_to_line_end(lexer);
    for (gboolean quoted = FALSE; lexer->at < lexer->end && ahead(lexer, 0) != '\n';) {
        quoted ^= ahead(lexer, 0) == '"';
        if (!quoted && ahead(lexer, 0) == '/' && ahead(lexer, 1) == '*')
            skip_block_comment(lexer);
        else if (!quoted && ahead(lexer, 0) == '/' && ahead(lexer, 1) == '/')
            skip_to_line_end(lexer);
        else
            lexer->at += MAX(continuation(lexer), 1);
    }
}

Token lexer_next(Lexer *lexer)
{
    Token token = {.starts_line = skip_space(lexer)};
    token.start = lexer->at;
    char first = ahead(lexer, 0);
    gboolean is_csharp = lexer->language == LANGUAGE_CSHARP;
    if (lexer->at >= lexer->end) {
        token.kind = TOKEN_END;
    } else if (is_word_part(first) || (first == '@' && is_csharp)) {
        token.kind = read_word(lexer);
    } else if (first == '#' && token.starts_line && (is_csharp || is_c(lexer))) {
        token.kind = TOKEN_DIRECTIVE;
        skip_directive(lexer);
    } else if (quotes_strings(lexer, first)) {
        token.kind = TOKEN_STRING;
        skip_string(lexer, "");
    } else if (first == '\'' && skip_character(lexer)) {
        token.kind = TOKEN_STRING;
    } else {
        token.kind = TOKEN_SIGN;
        token.sign = first;
        lexer->at++;
    }
    token.end = lexer->at;
    return token;
}

Token lexer_peek(const Lexer *lexer)
{
    Lexer copy = *lexer;
    return lexer_next(&copy);
}

Token lexer_close(Lexer *lexer)
{
    for (int depth = 1;;) {
        Token token = lexer_next(lexer);
        depth += token_nesting(token);
        if (depth == 0 || token.kind == TOKEN_END)
            return token;
    }
}

gboolean token_is(const Lexer *lexer, Token token, const char *word)
{
    const char *text = lexer->text + token.start;
    gsize length = token.end - token.start;
    return token.kind == TOKEN_WORD && text[0] == word[0] && strncmp(text, word, length) == 0 &&
           word[length] == '\0';
}

gboolean token_is_any(const Lexer *lexer, Token token, const char *const *words)
{
    while (*words != NULL && !token_is(lexer, token, *words))
        words++;
    return *words != NULL;
}
