/* Dart: package:test and flutter_test. */
#include "source/discovery/calls.h"

#include "source/discovery/marks.h"
#include "source/syntax.h"

#include <string.h>

static gboolean declares_test(const char *name)
{
    /* Libraries and projects name their wrappers so: blocTest, testWidgets, testUsingContext. */
    return g_str_equal(name, "test") || g_str_has_suffix(name, "Test") ||
           (g_str_has_prefix(name, "test") && g_ascii_isupper(name[strlen("test")]));
}

/* A call is a name, and then a selector that holds the arguments. */
static gboolean recognise(const CallReader *reader, TSNode node, TSNode before, Call *call)
{
    if (!syntax_is(node, "selector") || !syntax_is(before, "identifier"))
        return FALSE;
    const SourceFile *file = reader->outline->file;
    guint32 start = ts_node_start_byte(before);
    g_autofree char *name = syntax_text(file, before);
    call->is_group = g_str_equal(name, "group");
    if ((!call->is_group && !declares_test(name)) || (start > 0 && file->text[start - 1] == '.'))
        return FALSE;
    TSNode arguments =
        syntax_child_of_type(syntax_child_of_type(node, "argument_part"), "arguments");
    TSNode second = syntax_child(arguments, 1);
    call->title = syntax_child(arguments, 0);
    call->body = syntax_is(second, "argument") ? syntax_child(second, 0) : (TSNode){0};
    gboolean is_wrapper =
        !call->is_group && !g_str_equal(name, "test") && !g_str_equal(name, "testWidgets");
    if (ts_node_is_null(second) ||
        (is_wrapper && !syntax_is(syntax_child(call->title, 0), "string_literal")))
        return FALSE;
    /* A wrapper may change the name. */
    call->flags = is_wrapper && !g_str_equal(name, "blocTest") ? TEST_NAME_GENERATED : 0;
    SourceRange range = syntax_range(arguments);
    /* The options follow the function, whose strings the lexer need not get through. */
    range.start =
        MAX(range.start + 1, syntax_range(ts_node_is_null(call->body) ? call->title : second).end);
    if (range.end > range.start + 1)
        call->options =
            unit_text(reader->unit, file->text + range.start, range.end - range.start - 1);
    call->bracket = start;
    call->range = (SourceRange){start, ts_node_end_byte(node)};
    return TRUE;
}

static const CallDialect dart = {
    .recognise = recognise,
    .loops = {"for_statement", "while_statement"},
    .conditions = {"if_statement", "switch_statement"},
    .functions = {"function_expression", "function_body"},
    .separator = " ",
};

/* @Tags and @Skip, as the options of a group around all. */
static void read_annotations(CallReader *reader)
{
    const SourceFile *stored = reader->outline->stored;
    Lexer lexer = lexer_over(stored->text, (SourceRange){0, stored->length}, LANGUAGE_DART);
    g_autoptr(GString) options = g_string_new(NULL);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.sign != ';';) {
        Mark *mark = NULL;
        if (token.sign != '@')
            continue;
        mark_read(reader->unit, reader->outline, (SourceRange){token.end, stored->length}, &mark);
        const char *value = mark->arguments && mark->arguments[0] ? mark->arguments : "true";
        if (g_str_equal(mark->name, "Tags"))
            g_string_append_printf(options, "tags: %s,", value);
        if (g_str_equal(mark->name, "Skip")) {
            g_string_append_printf(options, "skip: %s,", value);
            reader->of_file.range.start = token.start;
        }
        if (g_str_equal(mark->name, "TestOn"))
            reader->of_file.flags |= TEST_CONDITIONAL;
    }
    reader->of_file.options = unit_text(reader->unit, options->str, -1);
}

static guint32 find_main(const SourceFile *file)
{
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(file));
    for (TSNode before = {0}, node; syntax_walk_next_child(&walk, &node); before = node) {
        if (syntax_text_is(file, syntax_field(before, "name"), "main"))
            return ts_node_start_byte(node);
    }
    return G_MAXUINT32;
}

static void read_file(Unit *unit, gpointer data)
{
    (void)data;
    gboolean is_test = unit->in_scope && g_str_has_suffix(unit->path, "_test.dart");
    g_autoptr(SourceFile) stored = is_test ? unit_read(unit) : NULL;
    g_autoptr(Outline) outline = stored != NULL ? outline_whole(stored) : NULL;
    if (outline == NULL || !unit_parse(unit, outline))
        return;
    CallReader reader = {&dart,
                         unit,
                         outline,
                         "dart",
                         calls_file_name(unit, "pubspec.yaml"),
                         .main = find_main(outline->file)};
    if (!g_str_has_prefix(reader.file_name, "test/"))
        reader.of_file.flags = TEST_EXPLICIT;
    read_annotations(&reader);
    calls_read(&reader);
}

void find_dart_tests(const Search *search, const GPtrArray *units)
{
    (void)search;
    search_each(units, read_file, NULL);
}
