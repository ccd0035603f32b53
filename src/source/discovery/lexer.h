/* lexer.h: source text as words, strings and signs, without comments. It knows only enough of each
 * language to tell where a string or a comment ends, and is some thirty times as fast as a parser.
 * JavaScript's regular expressions are unknown to it, so give it only pieces of that language. */
#ifndef SOURCE_DISCOVERY_LEXER_H
#define SOURCE_DISCOVERY_LEXER_H

#include "source/parse.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      /* Or a number. */
    TOKEN_STRING,    /* With its prefix and quotes; or a character. */
    TOKEN_SIGN,      /* One character. */
    TOKEN_DIRECTIVE, /* A whole line for the preprocessor. */
} TokenKind;

typedef struct {
    TokenKind kind;
    char sign; /* 0 for the other kinds. */
    gboolean starts_line;
    guint32 start, end;
} Token;

/* A copy looks ahead without moving the original. */
typedef struct {
    const char *text; /* Has a NUL at or after `end`. */
    guint32 at, end;
    LanguageId language;
    guint32 line_start;
    gboolean unclosed; /* A string or comment had no end; the first such starts at `unclosed_at`. */
    guint32 unclosed_at;
    gboolean distrusts_quotes; /* Ends each of Rust's plain strings with its line. */
    guint holes;               /* Of interpolated strings, around the current place. */
} Lexer;

Lexer lexer_over(const char *text, SourceRange range, LanguageId language);
Lexer lexer_of(const char *text, LanguageId language);
Token lexer_next(Lexer *lexer);
Token lexer_peek(const Lexer *lexer);
/* Consumes up to and with the bracket that closes one just read, and gives it, or the end. */
Token lexer_close(Lexer *lexer);

gboolean token_is(const Lexer *lexer, Token token, const char *word);
/* `words` ends in NULL. */
gboolean token_is_any(const Lexer *lexer, Token token, const char *const *words);

/* 1 for an opening bracket of any kind, -1 for a closing one. */
static inline int token_nesting(Token token)
{
    char sign = token.sign;
    return (sign == '(' || sign == '[' || sign == '{') -
           (sign == ')' || sign == ']' || sign == '}');
}

#endif
