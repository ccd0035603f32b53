#include "source/query.h"
#include "source/syntax.h"

#include <string.h>

static SourceFile *parsed(const char *path, const char *bytes, gsize length)
{
    SourceFile *file = source_from_bytes(path, bytes, length, NULL);
    g_assert_true(source_parse(file, NULL));
    return file;
}

static void test_parse__reads_every_language(void)
{
    static const char *const rows[][2] = {
        {"a.c", "int f(void) { return 1; }"},
        {"a.H", "namespace a { class B {}; }"},
        {"a.cs", "namespace A;\nclass B {}"},
        {"a.dart", "library;\nvoid main() {}"},
        {"a.go", "package a\nfunc F() {}\n"},
        {"A.java", "class A {}"},
        {"a.jsx", "const a = <b/>;"},
        {"a.py", "def f():\r\n    pass\r\n"},
        {"a.rs", "fn f() {}"},
        {"a.ts", "const a = <number>b;"},
        {"a.tsx", "const a: B = <b/>;"},
    };
    g_assert_cmpuint(G_N_ELEMENTS(rows), ==, LANGUAGE_COUNT);
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(SourceFile) file = parsed(rows[i][0], rows[i][1], strlen(rows[i][1]));
        g_assert_true(file->language == language_get((LanguageId)i));
        g_assert_cmpuint(file->language->id, ==, i);
        g_assert_cmpuint(source_error_line(file), ==, 0);
    }
    g_assert_null(language_for_path("a.txt"));
}

static void test_parse__names_the_line_of_an_error(void)
{
    const char *text = "class A {\n  void F() {}\n  void G() { int = ; }\n}\n";
    g_autoptr(SourceFile) file = parsed("a.cs", text, strlen(text));
    g_assert_cmpuint(source_error_line(file), ==, 3);
}

static GBytes *encoded(const char *text, const char *encoding)
{
    gsize length = 0;
    char *bytes = g_convert(text, -1, encoding, "UTF-8", NULL, &length, NULL);
    return g_bytes_new_take(bytes, length);
}

static void test_parse__counts_in_the_stored_encoding(void)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (gsize i = 0; i < G_N_ELEMENTS(encodings); i++) {
        g_autoptr(GBytes) before = encoded("\uFEFFa = 'é😀'\r\nb = 12\r\n", encodings[i]);
        g_autoptr(GBytes) head = encoded("\uFEFFa = 'é😀'\r\nb = ", encodings[i]);
        g_autoptr(SourceFile) file =
            parsed("a.py", g_bytes_get_data(before, NULL), g_bytes_get_size(before));
        TSNode number = syntax_field(syntax_child(syntax_child(source_root(file), 1), 0), "right");
        g_assert_cmpuint(syntax_line(number), ==, 2);
        g_assert_cmpuint(source_stored_offset(file, syntax_range(number).start), ==,
                         g_bytes_get_size(head));
    }
}

static void test_query__applies_predicates(void)
{
#define PAIR "((assignment left: (_) @a right: (_) @b) "
    static struct {
        Query query;
        const char *found;
    } rows[] = {
        {{"text", {PAIR, "(#eq? @a \"y\"))"}}, "y "},
        {{"capture", {PAIR, "(#not-eq? @a @b))"}}, "x zz "},
        {{"match", {PAIR, "(#match? @a \"^z+$\"))"}}, "zz "},
        {{"not-match", {PAIR, "(#not-match? @a \"z\"))"}}, "x y "},
        {{"any-of", {PAIR, "(#any-of? @a \"x\" \"z\" \"y\") (#not-any-of? @b \"1\"))"}}, "y "},
    };
    const char *text = "x = 1\ny = y\nzz = 3\n";
    g_autoptr(SourceFile) file = parsed("a.py", text, strlen(text));
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) found = g_string_new(NULL);
        g_auto(QueryRun) run = query_run(&rows[i].query, file, source_root(file));
        while (query_next(&run)) {
            g_autofree char *name = syntax_text(file, query_capture(&run, "a"));
            g_string_append_printf(found, "%s ", name);
        }
        g_assert_cmpstr(found->str, ==, rows[i].found);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/parse/reads_every_language", test_parse__reads_every_language);
    g_test_add_func("/parse/names_the_line_of_an_error", test_parse__names_the_line_of_an_error);
    g_test_add_func("/parse/counts_in_the_stored_encoding",
                    test_parse__counts_in_the_stored_encoding);
    g_test_add_func("/query/applies_predicates", test_query__applies_predicates);
    return g_test_run();
}
