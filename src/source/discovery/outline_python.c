/* The outline of a Python file. */
#include "source/discovery/outline.h"

typedef struct {
    Outline *outline;
    Lexer lexer;
    Token token; /* The next to be taken. */
    int brackets;
    guint32 statement; /* Where the current one starts. */
} Scan;

static guint32 indent_of(const Scan *scan)
{
    return scan->token.start - MIN(scan->token.start, scan->lexer.line_start);
}

static gboolean starts_statement(const Scan *scan)
{
    return scan->token.kind == TOKEN_END || (scan->token.starts_line && scan->brackets == 0);
}

/* No bracket can hold a definition, so one that is still open there was never closed. */
static gboolean starts_definition(const Scan *scan)
{
    static const char *const keywords[] = {"def", "class", NULL};
    Token token = scan->token;
    if (!token.starts_line)
        return token.kind == TOKEN_END;
    return token.kind == TOKEN_END || token_is_any(&scan->lexer, token, keywords) ||
           (token.sign == '@' && g_ascii_isalpha(scan->lexer.text[token.end])) ||
           (token_is(&scan->lexer, token, "async") &&
            token_is(&scan->lexer, lexer_peek(&scan->lexer), "def"));
}

static void advance(Scan *scan)
{
    scan->brackets += token_nesting(scan->token);
    scan->token = lexer_next(&scan->lexer);
    if (scan->brackets < 0 || (scan->brackets > 0 && starts_definition(scan))) {
        outline_note_break(scan->outline, scan->statement);
        scan->brackets = 0;
        scan->statement = G_MAXUINT32;
    }
}

static void skip_body(Scan *scan, guint32 indent)
{
    SourceRange range = {scan->token.start, 0};
    while (scan->token.kind != TOKEN_END &&
           !(starts_statement(scan) && indent_of(scan) <= indent)) {
        if (starts_statement(scan))
            scan->statement = scan->token.start;
        range.end = scan->token.end;
        advance(scan);
    }
    if (range.end == 0) {
        range.start = range.end = scan->outline->copied_to;
        outline_note_break(scan->outline, range.start);
    }
    outline_abridge(scan->outline, range);
}

static void take_statement(Scan *scan)
{
    Outline *outline = scan->outline;
    gsize length = outline->text->len;
    guint anchors = outline->anchors->len;
    guint32 indent = indent_of(scan);
    gboolean defines = FALSE;
    scan->statement = scan->token.start;
    outline_insert(outline, "\n", scan->token.start);
    outline->copied_to = scan->token.start - indent;
    outline_copy(outline, (Token){.start = outline->copied_to, .end = scan->token.start});
    do {
        Token token = scan->token;
        gboolean ends_header = defines && token.sign == ':' && scan->brackets == 0;
        defines |= token_is(&scan->lexer, token, "def");
        token.starts_line = FALSE;
        outline_copy(outline, token);
        advance(scan);
        if (ends_header) {
            skip_body(scan, indent);
            return;
        }
    } while (!starts_statement(scan));
    if (!defines && scan->statement != G_MAXUINT32)
        return;
    /* The parser would take what follows down with it. */
    outline_note_break(outline, MIN(scan->statement, outline->copied_to));
    if (defines)
        skip_body(scan, indent);
    g_string_truncate(outline->text, length);
    g_array_set_size(outline->anchors, anchors);
}

void outline_python(Outline *outline, Lexer lexer)
{
    Scan scan = {outline, lexer};
    advance(&scan);
    while (scan.token.kind != TOKEN_END)
        take_statement(&scan);
    if (scan.lexer.unclosed)
        outline_note_break(outline, scan.lexer.unclosed_at);
}
