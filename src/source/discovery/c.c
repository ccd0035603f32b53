/* C and C++: GoogleTest, Catch2 and GLib. Their tests are macros and calls, which no grammar can
 * parse reliably before the preprocessor has run, so this reads tokens. */
#include "source/discovery/search.h"

#include "source/discovery/values.h"
#include "tree/path.h"

#include <string.h>

typedef struct {
    const char *macro;
    const char *framework;
    SourceTestFlags flags;
    guint name_at;     /* Which argument is the name. */
    guint function_at; /* GLib: which is the test's function. */
    const char *prefix;
} Form;

static const Form forms[] = {
    {"TEST", "gtest"},
    {"TEST_F", "gtest"},
    {"GTEST_TEST", "gtest"},
    {"GTEST_TEST_F", "gtest"},
    {"TEST_P", "gtest", TEST_PARAMETERISED | TEST_NAME_GENERATED},
    {"TYPED_TEST", "gtest", TEST_PARAMETERISED | TEST_NAME_GENERATED},
    {"TYPED_TEST_P", "gtest", TEST_PARAMETERISED | TEST_NAME_GENERATED},
    {"TEST_CASE", "catch2"},
    {"TEST_CASE_METHOD", "catch2", .name_at = 1},
    {"TEST_CASE_PERSISTENT_FIXTURE", "catch2", .name_at = 1},
    {"SCENARIO", "catch2", .prefix = "Scenario: "},
    {"SCENARIO_METHOD", "catch2", .name_at = 1, .prefix = "Scenario: "},
    {"TEMPLATE_TEST_CASE", "catch2", TEST_PARAMETERISED},
    {"TEMPLATE_TEST_CASE_SIG", "catch2", TEST_PARAMETERISED},
    {"TEMPLATE_LIST_TEST_CASE", "catch2", TEST_PARAMETERISED},
    {"TEMPLATE_PRODUCT_TEST_CASE", "catch2", TEST_PARAMETERISED},
    {"TEMPLATE_TEST_CASE_METHOD", "catch2", TEST_PARAMETERISED, 1},
    {"TEMPLATE_LIST_TEST_CASE_METHOD", "catch2", TEST_PARAMETERISED, 1},
    {"TEMPLATE_PRODUCT_TEST_CASE_METHOD", "catch2", TEST_PARAMETERISED, 1},
    {"g_test_add_func", "glib", .function_at = 1},
    {"g_test_add_data_func", "glib", .function_at = 2},
    {"g_test_add_data_func_full", "glib", .function_at = 2},
    {"g_test_add", "glib", .function_at = 4},
};

typedef struct {
    Unit *unit;
    Outline *outline;
    GHashTable *functions; /* A name, to its place (SourceTest *). */
    GHashTable *names;     /* Those that are listed. */
} Reader;

static const Form *form_of(const Lexer *lexer, Token word)
{
    if (g_str_has_prefix(lexer->text + word.start, "CATCH_"))
        word.start += strlen("CATCH_");
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (token_is(lexer, word, forms[i].macro))
            return &forms[i];
    }
    return NULL;
}

static char *literal_at(const GPtrArray *arguments, guint index)
{
    return value_evaluate(index < arguments->len ? arguments->pdata[index] : NULL, LANGUAGE_CPP,
                          NULL, NULL);
}

static gboolean name_gtest(Unit *unit, const GPtrArray *arguments, SourceTest *test)
{
    if (arguments->len != 2)
        return FALSE;
    test->fixture = unit_text(unit, arguments->pdata[0], -1);
    test->short_name = unit_text(unit, arguments->pdata[1], -1);
    test->name = unit_join(unit, test->fixture, ".", test->short_name);
    if (strchr(test->name, '(') != NULL)
        test->flags |= TEST_NAME_GENERATED;
    if (g_str_has_prefix(test->fixture, "DISABLED_") ||
        g_str_has_prefix(test->short_name, "DISABLED_")) {
        test->flags |= TEST_SKIPPED;
        test->mark_line = test->line;
    }
    return TRUE;
}

static void add_tags(Unit *unit, const char *tags, SourceTest *test)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = tags; at != NULL && (at = strchr(at, '[')) != NULL;) {
        gboolean is_hidden = *++at == '.';
        at += is_hidden && at[1] != ']';
        g_ptr_array_add(found, g_strndup(at, strcspn(at, "]")));
        if (is_hidden || g_str_has_prefix(at, "!hide]") || g_str_has_prefix(at, "!benchmark]"))
            test->flags |= TEST_EXPLICIT;
    }
    test->categories = unit_list(unit, found);
}

static void name_by_text(Unit *unit, const Form *form, const GPtrArray *arguments, SourceTest *test)
{
    g_autofree char *name = literal_at(arguments, form->name_at);
    if (name == NULL) {
        test->flags |= TEST_NAME_GENERATED;
        name = g_strdup(form->name_at < arguments->len ? arguments->pdata[form->name_at]
                                                       : "Anonymous test case");
    }
    test->short_name = test->name = unit_join(unit, form->prefix, "", name);
}

static void name_catch2(Unit *unit, const Form *form, const GPtrArray *arguments, SourceTest *test)
{
    name_by_text(unit, form, arguments, test);
    const char *file = path_name(unit->path);
    test->fixture = unit_text(unit, file, strrchr(file, '.') - file);
    g_autofree char *tags = literal_at(arguments, form->name_at + 1);
    add_tags(unit, tags, test);
}

static void add(Reader *reader, const Form *form, SourceTest *test)
{
    test->flags |= form->flags;
    test->framework = form->framework;
    /* Each branch of an #if may define it. */
    if (g_hash_table_add(reader->names, (char *)test->name) || !(test->flags & TEST_CONDITIONAL))
        unit_add(reader->unit, test);
}

static GPtrArray *read_arguments(Lexer *lexer)
{
    guint32 start = lexer_next(lexer).end;
    g_autofree char *text = g_strndup(lexer->text + start, lexer_close(lexer).start - start);
    return values_of(text, LANGUAGE_CPP, NULL);
}

/* `word(...) {}`: a test, or a function that may be one. */
static void read_definition(Reader *reader, Lexer *lexer, Token word, guint32 start)
{
    Unit *unit = reader->unit;
    const Form *form = form_of(lexer, word);
    g_autoptr(GPtrArray) arguments = read_arguments(lexer);
    if (lexer_peek(lexer).sign != '{')
        return;
    SourceRange body = {lexer_next(lexer).start, 0};
    body.end = lexer_close(lexer).end;
    SourceTest test =
        unit_place(unit, reader->outline, (SourceRange){form ? word.start : start, body.end},
                   word.start, body);
    if (form == NULL) {
        const char *name = unit_text(unit, lexer->text + word.start, word.end - word.start);
        g_hash_table_insert(reader->functions, (char *)name,
                            memcpy(unit_new(unit, SourceTest), &test, sizeof test));
    } else if (g_str_equal(form->framework, "catch2")) {
        name_catch2(unit, form, arguments, &test);
        add(reader, form, &test);
    } else if (form->function_at == 0 && name_gtest(unit, arguments, &test)) {
        add(reader, form, &test);
    }
}

static void read_definitions(Reader *reader)
{
    Lexer lexer = lexer_of(reader->outline->file->text, LANGUAGE_CPP);
    guint32 start = G_MAXUINT32;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        start = MIN(start, token.start);
        gboolean is_call = token.kind == TOKEN_WORD && lexer_peek(&lexer).sign == '(';
        if (is_call)
            read_definition(reader, &lexer, token, start);
        if (is_call || (token.sign != 0 && strchr(";{}", token.sign) != NULL))
            start = G_MAXUINT32;
    }
}

/* GLib's tests are added by calls, which the outline has left out. */
static void read_registrations(Reader *reader)
{
    Unit *unit = reader->unit;
    const SourceFile *stored = reader->outline->stored;
    g_autoptr(Outline) whole = outline_whole(stored);
    Lexer lexer = lexer_over(stored->text, (SourceRange){0, stored->length}, LANGUAGE_CPP);
    for (Token word; (word = lexer_next(&lexer)).kind != TOKEN_END;) {
        const Form *form = word.kind == TOKEN_WORD ? form_of(&lexer, word) : NULL;
        if (form == NULL || form->function_at == 0 || lexer_peek(&lexer).sign != '(')
            continue;
        g_autoptr(GPtrArray) arguments = read_arguments(&lexer);
        if (form->function_at >= arguments->len || g_str_has_prefix(arguments->pdata[0], "const "))
            continue;
        const char *function = arguments->pdata[form->function_at];
        function = strrchr(function, ')') != NULL ? strrchr(function, ')') + 1 : function;
        const SourceTest *defined =
            g_hash_table_lookup(reader->functions, function + strspn(function, " &"));
        SourceTest test = defined != NULL
                              ? *defined
                              : unit_place(unit, whole, (SourceRange){word.start, lexer.at},
                                           word.start, (SourceRange){0});
        if (outline_is_conditional(reader->outline, word.start))
            test.flags |= TEST_CONDITIONAL;
        name_by_text(unit, form, arguments, &test);
        if (test.flags & TEST_NAME_GENERATED)
            test.short_name = test.name = unit_text(unit, function, -1);
        /* GLib runs such a test only as the child of another. */
        if (strstr(test.name, "/subprocess") != NULL)
            test.flags |= TEST_EXPLICIT;
        add(reader, form, &test);
    }
}

static void read_file(Unit *unit, gpointer data)
{
    (void)data;
    g_autoptr(SourceFile) stored = unit->in_scope ? unit_read(unit) : NULL;
    if (stored == NULL)
        return;
    gboolean has_glib = strstr(stored->text, "g_test_add") != NULL;
    if (!has_glib && (unit->language->id == LANGUAGE_C ||
                      (!strstr(stored->text, "TEST") && !strstr(stored->text, "SCENARIO"))))
        return;
    g_autoptr(Outline) outline = outline_new(stored, (SourceRange){0, stored->length});
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {unit, outline, functions, names};
    read_definitions(&reader);
    if (has_glib)
        read_registrations(&reader);
    if (unit->tests != NULL)
        unit_note_breaks(unit, outline);
}

void find_c_tests(const Search *search, const GPtrArray *units)
{
    (void)search;
    search_each(units, read_file, NULL);
}
