/* The outline of a language whose bodies stand in braces. */
#include "source/discovery/outline.h"

#include <string.h>

/* Braces after one of these hold declarations. */
static const char *const containers[LANGUAGE_COUNT][6] = {
    [LANGUAGE_C] = {"extern"},
    [LANGUAGE_CPP] = {"namespace", "extern"},
    [LANGUAGE_CSHARP] = {"class", "namespace", "struct", "record"},
    [LANGUAGE_JAVA] = {"class", "interface", "record"},
    [LANGUAGE_RUST] = {"mod"},
};

typedef struct {
    Outline *outline;
    Lexer lexer;
    gboolean by_indentation;
    Token last;
    guint32 indent;     /* Of the line that the last token is on. */
    int open;           /* Brackets of every kind, bodies' too. */
    GArray *open_at_if; /* int, for each #if around here; G_MININT within a declaration. */
    GArray *containers; /* guint32, for each that is open: the indentation of its brace's line. */
    int brackets;       /* Open within the current declaration. */
    gboolean declares_container, in_body, in_expression;
} Scan;

static gboolean directive_is(const Scan *scan, Token directive, const char *start)
{
    const char *text = scan->lexer.text + directive.start + 1;
    return g_str_has_prefix(text + strspn(text, " \t"), start);
}

static void end_condition(Scan *scan)
{
    GArray *conditions = scan->outline->conditions;
    g_array_set_size(scan->open_at_if, scan->open_at_if->len - 1);
    if (scan->open_at_if->len == 0)
        g_array_index(conditions, SourceRange, conditions->len - 1).end = scan->lexer.at;
}

static void skip_other_branches(Scan *scan)
{
    int depth = 1;
    for (Token token; depth > 0 && (token = lexer_next(&scan->lexer)).kind != TOKEN_END;) {
        if (token.kind == TOKEN_DIRECTIVE)
            depth += directive_is(scan, token, "if") - directive_is(scan, token, "endif");
    }
    end_condition(scan);
}

/* C's macros end in no semicolon, so this cannot be told there. */
static gboolean is_within_declaration(const Scan *scan)
{
    if (scan->lexer.language != LANGUAGE_CSHARP || scan->in_body)
        return scan->in_expression;
    return scan->last.kind != TOKEN_END &&
           (scan->last.sign == 0 || strchr(";{}]", scan->last.sign) == NULL);
}

static void follow_directive(Scan *scan, Token directive)
{
    GArray *ifs = scan->open_at_if;
    if (directive_is(scan, directive, "if")) {
        SourceRange range = {directive.start, scan->lexer.end};
        if (ifs->len == 0)
            g_array_append_val(scan->outline->conditions, range);
        int open = is_within_declaration(scan) ? G_MININT : scan->open;
        g_array_append_val(ifs, open);
    } else if (ifs->len > 0 && directive_is(scan, directive, "endif")) {
        end_condition(scan);
    } else if (ifs->len > 0 && directive_is(scan, directive, "el") &&
               (is_within_declaration(scan) ||
                scan->open != g_array_index(ifs, int, ifs->len - 1))) {
        skip_other_branches(scan);
    }
}

static Token next(Scan *scan)
{
    Token token;
    while ((token = lexer_next(&scan->lexer)).kind == TOKEN_DIRECTIVE)
        follow_directive(scan, token);
    if (token.starts_line)
        scan->indent = token.start - MIN(token.start, scan->lexer.line_start);
    scan->open += token_nesting(token);
    return scan->last = token;
}

/* Whether the next line is not indented past `indent`, and so is not inside a body. */
static gboolean next_is_outside(const Scan *scan, guint32 indent)
{
    Lexer ahead = scan->lexer;
    Token token = lexer_next(&ahead);
    if (!token.starts_line || token.kind == TOKEN_DIRECTIVE)
        return FALSE;
    guint32 column = token.start - ahead.line_start;
    return column < indent || (column == indent && token.sign != '}');
}

static void skip_body(Scan *scan, Token opening)
{
    guint32 indent = scan->indent;
    int outside = scan->open - 1, braces = 1;
    gboolean on_first_line = TRUE;
    Token token = opening;
    while (token.kind != TOKEN_END && !(scan->by_indentation && next_is_outside(scan, indent))) {
        token = next(scan);
        on_first_line &= !token.starts_line;
        braces += (token.sign == '{') - (token.sign == '}');
        if (braces <= 0 && (!scan->by_indentation || on_first_line || scan->indent <= indent))
            break;
    }
    if (braces != 0 || scan->open != outside)
        outline_note_break(scan->outline, opening.start);
    scan->open = outside;
    outline_insert(scan->outline, "}", MAX(token.end, 1) - 1);
    scan->outline->copied_to = token.end;
}

/* C#'s `=> value;` */
static void skip_expression(Scan *scan)
{
    guint32 indent = scan->indent;
    int outside = scan->open;
    SourceRange range = {scan->lexer.at, 0};
    Token token;
    while ((token = next(scan)).kind != TOKEN_END && (token.sign != ';' || scan->open > outside)) {
        range = (SourceRange){range.end == 0 ? token.start : range.start, token.end};
        if (scan->by_indentation && next_is_outside(scan, indent))
            break;
    }
    if (token.sign != ';' || scan->open != outside)
        outline_note_break(scan->outline, range.start);
    scan->open = outside;
    outline_abridge(scan->outline, range);
    outline_insert(scan->outline, ";", token.start);
}

static void take_opening_brace(Scan *scan, Token token)
{
    if (scan->brackets > 0) {
        outline_note_break(scan->outline, token.start);
        outline_insert(scan->outline, ")", token.start);
        scan->open -= scan->brackets;
        scan->brackets = 0;
    }
    outline_copy(scan->outline, token);
    if (scan->declares_container) {
        g_array_append_val(scan->containers, scan->indent);
    } else {
        scan->in_body = TRUE;
        skip_body(scan, token);
    }
    scan->declares_container = scan->in_body = FALSE;
}

static gboolean can_close_container(const Scan *scan)
{
    const GArray *open = scan->containers;
    return open->len > 0 &&
           (!scan->by_indentation || scan->indent <= g_array_index(open, guint32, open->len - 1));
}

/* Whether a statement follows a function's parameters, with no brace between. */
static gboolean lacks_brace(const Scan *scan)
{
    static const char *const clauses[] = {"where", "throws", "const", "noexcept", NULL};
    Token token = lexer_peek(&scan->lexer);
    return token.kind == TOKEN_WORD && !token_is_any(&scan->lexer, token, clauses) &&
           token.starts_line && !scan->declares_container && !next_is_outside(scan, scan->indent);
}

static void take(Scan *scan, Token token, Token before)
{
    if (token.sign == '{' && (scan->brackets == 0 ||
                              (scan->by_indentation && before.sign != '=' && before.sign != ']'))) {
        take_opening_brace(scan, token);
        return;
    }
    if (scan->brackets == 0 && token_nesting(token) < 0) {
        if (token.sign != '}' || !can_close_container(scan)) {
            outline_note_break(scan->outline, token.start);
            return;
        }
        g_array_set_size(scan->containers, scan->containers->len - 1);
    } else {
        scan->brackets += token_nesting(token);
    }
    outline_copy(scan->outline, token);
    if (scan->brackets > 0)
        return;
    if (scan->by_indentation && (token.sign == ')' || token.kind == TOKEN_STRING) &&
        lacks_brace(scan)) {
        outline_insert(scan->outline, "{", token.start);
        outline_note_break(scan->outline, token.start);
        scan->open++;
        skip_body(scan, token);
    } else if (token.sign == ';' || token.sign == '}')
        scan->declares_container = FALSE;
    else if (before.sign != '.' &&
             token_is_any(&scan->lexer, token, containers[scan->lexer.language]))
        scan->declares_container = TRUE;
    else if (token.sign == '>' && before.sign == '=' && scan->lexer.language == LANGUAGE_CSHARP) {
        scan->in_body = scan->in_expression = TRUE;
        skip_expression(scan);
        scan->declares_container = scan->in_body = scan->in_expression = FALSE;
    }
}

/* Whether all that was opened was closed. */
static gboolean scan_file(Outline *outline, Lexer lexer, gboolean by_indentation)
{
    g_autoptr(GArray) open_at_if = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint32));
    lexer.distrusts_quotes = by_indentation;
    Scan scan = {outline, lexer, by_indentation, .open_at_if = open_at_if, .containers = open};
    for (Token before = {0}, token; (token = next(&scan)).kind != TOKEN_END; before = scan.last)
        take(&scan, token, before);
    /* In C, a branch that is never compiled may hold prose. */
    if (scan.lexer.unclosed && !outline_is_conditional(outline, scan.lexer.unclosed_at))
        outline_note_break(outline, scan.lexer.unclosed_at);
    if (open->len > 0 || scan.brackets > 0)
        outline_note_break(outline, MAX(lexer.end, 1) - 1);
    for (guint i = 0; i < open->len; i++)
        outline_insert(outline, "}", lexer.end);
    return !outline->is_broken;
}

void outline_braces(Outline *outline, Lexer lexer)
{
    if (scan_file(outline, lexer, FALSE))
        return;
    guint32 broken_at = outline->broken_at;
    g_string_truncate(outline->text, 0);
    g_array_set_size(outline->anchors, 0);
    g_array_set_size(outline->conditions, 0);
    outline->is_broken = FALSE;
    if (scan_file(outline, lexer, TRUE))
        outline_note_break(outline, broken_at);
}
