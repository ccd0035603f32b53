#include "source/discovery/marks.h"

static void skip_type_arguments(Lexer *lexer)
{
    int depth = 1;
    for (Token token; depth > 0 && (token = lexer_next(lexer)).kind != TOKEN_END;)
        depth += (token.sign == '<') - (token.sign == '>');
}

/* Stops after the name, and gives the token that follows it. */
static Token read_name(Lexer *lexer, GString *name)
{
    for (gboolean wants_word = TRUE;;) {
        Token token = lexer_next(lexer);
        if (token.kind == TOKEN_WORD && wants_word) {
            token.start += lexer->text[token.start] == '@';
            g_string_append_len(name, lexer->text + token.start, token.end - token.start);
            wants_word = FALSE;
        } else if (token.sign == '<') {
            skip_type_arguments(lexer);
        } else if (token.sign == '.' || token.sign == ':') {
            if (g_str_equal(name->str, "global"))
                g_string_truncate(name, 0);
            if (!wants_word && name->len > 0)
                g_string_append_c(name, '.');
            wants_word = TRUE;
        } else if (token.sign != '@' || name->len > 0) {
            return token;
        }
    }
}

const char *mark_read_name(Unit *unit, const Outline *outline, SourceRange range)
{
    Lexer lexer = lexer_over(outline->file->text, range, unit->language->id);
    g_autoptr(GString) name = g_string_new(NULL);
    read_name(&lexer, name);
    return unit_text(unit, name->str, (gssize)name->len);
}

Mark *mark_read(Unit *unit, Outline *outline, SourceRange range, Mark **list)
{
    Lexer lexer = lexer_over(outline->file->text, range, unit->language->id);
    g_autoptr(GString) name = g_string_new(NULL);
    Token after = read_name(&lexer, name);
    Mark *mark = unit_new(unit, Mark);
    mark->name = unit_text(unit, name->str, (gssize)name->len);
    mark->unit = unit;
    mark->line = outline_line(outline, outline_locate(outline, range).start);
    if (after.sign == '(' || after.sign == '=') {
        guint32 end = after.sign == '(' ? lexer_close(&lexer).start : range.end;
        mark->arguments = unit_text(unit, lexer.text + after.end, end - after.end);
    }
    while (*list != NULL)
        list = &(*list)->next;
    return *list = mark;
}

void mark_skips(const Mark *mark, const char *reason, Unit *home, SourceTest *test)
{
    if (test->flags & TEST_SKIPPED)
        return;
    test->flags |= TEST_SKIPPED;
    test->skip_reason = reason != NULL && reason[0] != '\0' ? unit_text(home, reason, -1) : NULL;
    test->mark_line = mark->unit->path == test->file ? mark->line : 0;
}
