/* Go: the tests, fuzz targets and examples that `go test` runs. Subtests are parts of them. */
#include "source/discovery/search.h"

#include "base/regex.h"
#include "source/discovery/values.h"
#include "source/syntax.h"
#include "tree/path.h"

#include <string.h>

typedef struct {
    Unit *unit;
    Outline *outline;
    const char *package;
    SourceTestFlags flags;
} Reader;

static const char *import_path(Unit *unit)
{
    g_autofree char *folder = g_path_get_dirname(unit->path);
    g_autofree char *top = search_folder_with(unit->search, unit->path, "go.mod");
    g_autofree char *text = top != NULL ? search_read(unit->search, top, "go.mod") : NULL;
    Lexer lexer = lexer_of(text != NULL ? text : "", LANGUAGE_GO);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (!token.starts_line || !token_is(&lexer, token, "module"))
            continue;
        const char *name = lexer.text + token.end + strspn(lexer.text + token.end, " \t\"");
        const char *module = unit_text(unit, name, (gssize)strcspn(name, " \t\n\""));
        const char *inside = path_below(top, folder);
        return g_str_equal(inside, ".") ? module : unit_join(unit, module, "/", inside);
    }
    return g_str_equal(folder, ".") ? "command-line-arguments" : unit_text(unit, folder, -1);
}

static gboolean is_for_some_builds(const SourceFile *file)
{
    return regex_finds("_(windows|linux|darwin|[a-z]+bsd|js|wasm|plan9|solaris|android|ios|"
                       "amd64|arm|arm64|386)_test\\.go$",
                       file->path) ||
           strstr(file->text, "//go:build ") != NULL || strstr(file->text, "// +build ") != NULL;
}

static gboolean has_output_comment(const Reader *reader, SourceRange body)
{
    g_autofree char *text =
        g_ascii_strdown(reader->outline->stored->text + body.start, body.end - body.start);
    return regex_finds("(//|/\\*)\\s*(unordered )?output:", text);
}

/* A call of Skip that comes first cannot depend on anything. */
static void note_skip(const Reader *reader, SourceTest *test)
{
    static const char *const skips[] = {"Skip", "Skipf", "SkipNow", NULL};
    Lexer lexer = lexer_over(reader->outline->stored->text, test->body, LANGUAGE_GO);
    Token tokens[5];
    for (gsize i = 0; i < G_N_ELEMENTS(tokens); i++)
        tokens[i] = lexer_next(&lexer);
    if (tokens[2].sign != '.' || !token_is_any(&lexer, tokens[3], skips) || tokens[4].sign != '(')
        return;
    g_autofree char *arguments =
        g_strndup(lexer.text + tokens[4].end, lexer_close(&lexer).start - tokens[4].end);
    g_autofree char *first = value_at(arguments, LANGUAGE_GO, NULL, 0);
    g_autofree char *reason = value_evaluate(first, LANGUAGE_GO, NULL, NULL);
    test->flags |= TEST_SKIPPED;
    test->skip_reason = unit_text(reader->unit, reason != NULL ? reason : first, -1);
    test->mark_line = outline_line(reader->outline, tokens[3].start);
}

static void read_function(const Reader *reader, TSNode function)
{
    Unit *unit = reader->unit;
    TSNode name = syntax_field(function, "name"), parameters = syntax_field(function, "parameters");
    g_autofree char *text = syntax_text(reader->outline->file, name);
    g_autofree char *signature = syntax_text(reader->outline->file, parameters);
    gboolean is_example = g_str_has_prefix(text, "Example");
    guint count = ts_node_is_null(parameters) ? 0 : ts_node_named_child_count(parameters);
    g_strchomp(g_strdelimit(signature, ",)", ' '));
    if (is_example ? count != 0
                   : count != 1 ||
                         !((g_str_has_prefix(text, "Test") && g_str_has_suffix(signature, "T")) ||
                           (g_str_has_prefix(text, "Fuzz") && g_str_has_suffix(signature, "F"))))
        return;
    SourceTest test =
        unit_place(unit, reader->outline, syntax_range(function), syntax_range(name).start,
                   syntax_range(syntax_field(function, "body")));
    if (is_example && !has_output_comment(reader, test.body))
        return;
    if (g_ascii_islower(text[is_example ? strlen("Example") : strlen("Test")]))
        test.not_collected = "a small letter follows the name's prefix";
    test.flags |= reader->flags;
    test.framework = "go";
    test.fixture = reader->package;
    test.short_name = unit_text(unit, text, -1);
    test.name = unit_join(unit, reader->package, ".", text);
    note_skip(reader, &test);
    unit_add(unit, &test);
}

static void read_file(Unit *unit, gpointer data)
{
    (void)data;
    if (!unit->in_scope || !g_str_has_suffix(unit->path, "_test.go") || unit->path[0] == '_' ||
        strstr(unit->path, "/_") != NULL)
        return;
    g_autoptr(SourceFile) stored = unit_read(unit);
    g_autoptr(Outline) outline =
        stored != NULL ? outline_new(stored, (SourceRange){0, stored->length}) : NULL;
    if (outline == NULL || !unit_parse(unit, outline))
        return;
    Reader reader = {unit, outline, import_path(unit),
                     is_for_some_builds(stored) ? TEST_CONDITIONAL : 0};
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(outline->file));
    for (TSNode node; syntax_walk_next(&walk, &node);) {
        if (syntax_is(node, "function_declaration"))
            read_function(&reader, node);
        if (walk.depth > 0 && !ts_node_is_error(node))
            syntax_walk_skip(&walk);
    }
}

void find_go_tests(const Search *search, const GPtrArray *units)
{
    (void)search;
    search_each(units, read_file, NULL);
}
