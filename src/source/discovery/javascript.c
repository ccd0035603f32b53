/* JavaScript and TypeScript: Jest, Vitest, Mocha and node:test. */
#include "source/discovery/calls.h"

#include "base/glob.h"
#include "source/syntax.h"

#include <string.h>

typedef struct {
    const char *name;
    SourceTestFlags flags;
    gboolean is_group;
} Word;

static const Word starts[] = {
    {"it"},
    {"test"},
    {"specify"},
    {"xit", TEST_SKIPPED},
    {"xtest", TEST_SKIPPED},
    {"xspecify", TEST_SKIPPED},
    {"fit", TEST_FOCUSED},
    {"describe", 0, TRUE},
    {"context", 0, TRUE},
    {"suite", 0, TRUE},
    {"xdescribe", TEST_SKIPPED, TRUE},
    {"xcontext", TEST_SKIPPED, TRUE},
    {"fdescribe", TEST_FOCUSED, TRUE},
    {NULL},
};

static const Word modifiers[] = {
    {"skip", TEST_SKIPPED},
    {"todo", TEST_SKIPPED},
    {"only", TEST_FOCUSED},
    {"each", TEST_PARAMETERISED | TEST_NAME_GENERATED},
    {"for", TEST_PARAMETERISED | TEST_NAME_GENERATED},
    {"skipIf"},
    {"runIf"},
    {"concurrent"},
    {"sequential"},
    {"serial"},
    {"shuffle"},
    {"fails"},
    {"failing"},
    {"test"},
    {"it"},
    {"describe", 0, TRUE},
    {"suite", 0, TRUE},
    {NULL},
};

static const Word *word_of(const Word *words, const SourceFile *file, TSNode node)
{
    while (words->name != NULL && !syntax_text_is(file, node, words->name))
        words++;
    return words->name != NULL ? words : NULL;
}

static gboolean is_function(TSNode node)
{
    return syntax_is(node, "arrow_function") || syntax_is(node, "function_expression") ||
           syntax_is(node, "generator_function");
}

static const Word *start_of(const CallReader *reader, TSNode node)
{
    const Word *word = word_of(starts, reader->outline->file, node);
    if (word != NULL || g_hash_table_size(reader->aliases) == 0 || !syntax_is(node, "identifier"))
        return word;
    g_autofree char *name = syntax_text(reader->outline->file, node);
    return g_hash_table_lookup(reader->aliases, name);
}

/* `it`, `it.only`, `it.each(rows)` and so on. */
static gboolean read_callee(const CallReader *reader, TSNode callee, Call *call)
{
    static const char *const take_arguments[] = {"each", "for", "skipIf", "runIf", NULL};
    const SourceFile *file = reader->outline->file;
    gboolean was_called = FALSE, is_subtest = FALSE;
    for (guint length = 0; length < G_N_ELEMENTS(modifiers); length++) {
        if (syntax_is(callee, "call_expression") && !was_called) {
            was_called = TRUE;
            callee = syntax_field(callee, "function");
        }
        gboolean is_member = syntax_is(callee, "member_expression");
        const Word *word = is_member ? word_of(modifiers, file, syntax_field(callee, "property"))
                                     : start_of(reader, callee);
        if (word == NULL || was_called != g_strv_contains(take_arguments, word->name))
            return is_subtest && !is_member;
        call->flags |= word->flags;
        call->is_group |= word->is_group;
        if (!is_member)
            return TRUE;
        is_subtest = reader->in_test && length == 0 && g_str_equal(word->name, "test");
        was_called = FALSE;
        callee = syntax_field(callee, "object");
    }
    return FALSE;
}

/* `const slow = isCi ? it : it.skip`, `const dbTest = test.extend(...)`, `import {test as base}` */
static void note_alias(const CallReader *reader, TSNode name, TSNode value)
{
    Call call = {0}, other = {0};
    TSNode callee = syntax_field(value, "function");
    if (syntax_text_is(reader->outline->file, syntax_field(callee, "property"), "extend"))
        value = syntax_field(callee, "object");
    gboolean chooses = syntax_is(value, "ternary_expression");
    if (!syntax_is(name, "identifier") ||
        !(chooses ? read_callee(reader, syntax_field(value, "consequence"), &call) +
                        read_callee(reader, syntax_field(value, "alternative"), &other)
                  : read_callee(reader, value, &call)))
        return;
    Word *alias = unit_new(reader->unit, Word);
    *alias =
        (Word){unit_node_text(reader->unit, reader->outline, name),
               chooses ? call.flags & other.flags : call.flags, call.is_group || other.is_group};
    g_hash_table_insert(reader->aliases, (char *)alias->name, alias);
}

static gboolean recognise(const CallReader *reader, TSNode node, TSNode before, Call *call)
{
    (void)before;
    if (syntax_is(node, "variable_declarator") && !reader->in_test)
        note_alias(reader, syntax_field(node, "name"), syntax_field(node, "value"));
    if (syntax_is(node, "import_specifier"))
        note_alias(reader, syntax_field(node, "alias"), syntax_field(node, "name"));
    if (!syntax_is(node, "call_expression") ||
        !read_callee(reader, syntax_field(node, "function"), call))
        return FALSE;
    TSNode arguments = syntax_field(node, "arguments");
    g_auto(SyntaxWalk) walk = syntax_walk(arguments);
    if (!syntax_is(arguments, "arguments") || !syntax_walk_next_child(&walk, &call->title))
        return FALSE;
    if (is_function(call->title)) {
        call->body = call->title;
        call->title = syntax_field(call->body, "name");
        call->flags |= TEST_NAME_GENERATED;
    }
    for (TSNode argument; syntax_walk_next_child(&walk, &argument);) {
        SourceRange range = syntax_range(argument);
        if (syntax_is(argument, "object") && range.end - range.start >= 2)
            call->options = unit_text(reader->unit, reader->outline->file->text + range.start + 1,
                                      range.end - range.start - 2);
        else if (ts_node_is_null(call->body))
            call->body = argument;
    }
    gboolean is_node = g_str_equal(reader->framework, "node");
    if (ts_node_is_null(call->body)) {
        /* A title alone is a test still to be written; but `test(x)` may be anybody's function. */
        if (reader->in_test || !g_str_has_suffix(ts_node_type(call->title), "string"))
            return FALSE;
        call->flags |= is_node ? 0 : TEST_SKIPPED;
    }
    call->range = syntax_range(node);
    call->bracket = ts_node_start_byte(arguments);
    call->holds_tests = is_node;
    return TRUE;
}

static const CallDialect javascript = {
    .recognise = recognise,
    .loops = {"for_statement", "for_in_statement", "while_statement"},
    .conditions = {"if_statement", "ternary_expression", "switch_statement", "try_statement"},
    .functions = {"arrow_function", "function_expression", "function_declaration",
                  "method_definition"},
    .separator = "::",
};

/* NULL for the files of other frameworks, such as Playwright, whose calls look the same. */
static const char *framework_of(Unit *unit, const char *text)
{
    static const char *const signs[][2] = {
        {"node:test", "node"},
        {"vitest", "vitest"},
        {"@jest/globals", "jest"},
        {"mocha", "mocha"},
        {"@playwright/test", NULL},
        {"ava", NULL},
        {"tape", NULL},
        {"tap", NULL},
        {"bun:test", NULL},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(signs); i++) {
        gsize length = strlen(signs[i][0]);
        for (const char *at = text; (at = strstr(at, signs[i][0])) != NULL; at += length) {
            if (at - text > 5 && strchr("'\"", at[-1]) != NULL && at[length] == at[-1] &&
                (strncmp(at - 6, "from ", 5) == 0 || strncmp(at - 6, "uire(", 5) == 0))
                return signs[i][1];
        }
    }
    const Suite *suite = unit_suites(unit)[0];
    if (suite != NULL)
        return unit_text(unit, suite->runner, -1);
    g_autofree char *folder = search_folder_with(unit->search, unit->path, "package.json");
    g_autofree char *package = folder ? search_read(unit->search, folder, "package.json") : NULL;
    if (package != NULL && strstr(package, "\"vitest") != NULL)
        return "vitest";
    return package != NULL && strstr(package, "\"mocha") != NULL ? "mocha" : "jest";
}

static void read_file(Unit *unit, gpointer test_files)
{
    if (!unit->in_scope || !glob_accepts(test_files, unit->path) ||
        g_str_has_suffix(unit->path, ".d.ts") || strstr(unit->path, ".test-d.") != NULL)
        return;
    g_autoptr(SourceFile) stored = unit_read(unit);
    const char *framework = stored != NULL ? framework_of(unit, stored->text) : NULL;
    if (framework == NULL)
        return;
    g_autoptr(Outline) outline = outline_whole(stored);
    if (!unit_parse(unit, outline))
        return;
    calls_read(&(CallReader){&javascript, unit, outline, framework,
                             calls_file_name(unit, "package.json"), .main = G_MAXUINT32,
                             .aliases = unit_table(unit)});
    /* Test folders also hold data, some of it broken on purpose. */
    if (unit->tests == NULL && !strstr(unit->path, ".test.") && !strstr(unit->path, ".spec."))
        unit->problem.message = NULL;
}

void find_javascript_tests(const Search *search, const GPtrArray *units)
{
    (void)search;
    g_autoptr(Glob) test_files = glob_new("**/{{test,tests,__tests__,spec,specs}/**/*,"
                                          "*[-._]{test,spec}.*,*Spec.*,{test,spec}[-.]*}");
    search_each(units, read_file, test_files);
}
