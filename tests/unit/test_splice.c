#include "mutation/schemata/splice.h"

#include "rows.h"

#include <string.h>

static const char TEXT[] = "int a = b + // why\n  c * d;\nint e;\n";

static ByteRange range_of(const char *text, const char *part)
{
    guint32 start = (guint32)(strstr(text, part) - text);
    return (ByteRange){start, start + (guint32)strlen(part)};
}

static MutantFile *file_of(const char *text, const char *encoding)
{
    MutantFile *file = g_new0(MutantFile, 1);
    file->path = g_strdup("a.c");
    file->text = g_strdup(text);
    file->text_length = strlen(text);
    file->encoding = encoding;
    g_autofree char *marked = g_strconcat("\xEF\xBB\xBF", text, NULL);
    gsize size;
    char *bytes =
        g_convert(marked, -1, encoding != NULL ? encoding : "UTF-8", "UTF-8", NULL, &size, NULL);
    file->bytes = g_bytes_new_take(bytes, size);
    return file;
}

static void choose(Splice *splice, ByteRange range, Strand *strand, CopyLines lines)
{
    Wrap *wrap = splice_wrap(splice, range);
    splice_text(wrap, "(%u?", strand->number);
    splice_copy(wrap, range, strand, lines);
    splice_text(wrap, ":");
    splice_original(wrap, range);
    splice_text(wrap, ")");
}

static void test_nests_and_keeps_lines(void)
{
    static const struct {
        const char *directive, *encoding;
        CopyLines lines;
        const char *woven, *blamed;
    } rows[] = {
        {NULL, NULL, COPY_ON_ONE_LINE,
         "<int a = (0?b -     c * d:b + // why\n  (1?c / d:c * d));\nint e;\n", "1-1 2-2"},
        {NULL, "UTF-16BE", COPY_ON_SAME_LINES,
         "<int a = (0?b - // why\n  c * d:b + // why\n  (1?c / d:c * d));\nint e;\n", "1-2 3-3"},
        {"#line", NULL, COPY_ON_SAME_LINES,
         "<int a = (0?b - // why\n  c * d:\n#line 1\nb + // why\n  (1?c / d:c * d));\nint e;\n",
         "1-2 2-2"},
        {"#line", NULL, COPY_ON_OWN_LINES,
         "<int a = (0?\n#line 6\nb - // why\n  c * d:\n#line 1\nb + // why\n"
         "  (1?\n#line 8\nc / d:\n#line 2\nc * d));\nint e;\n",
         "6-7 8-8"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        MutantFile *file = file_of(TEXT, rows[i].encoding);
        Mutant sum = {.in_text = range_of(TEXT, "+"), .replacement = "-"};
        Mutant product = {.in_text = range_of(TEXT, "*"), .replacement = "/"};
        Strand strands[] = {{&sum, 0}, {&product, 1}};
        Splice *splice = splice_new(file, rows[i].directive);
        choose(splice, range_of(TEXT, "c * d"), &strands[1], rows[i].lines);
        choose(splice, range_of(TEXT, "b + // why\n  c * d"), &strands[0], rows[i].lines);
        splice_text(splice_wrap(splice, (ByteRange){0, 0}), "<");
        g_autoptr(GBytes) woven = splice_finish(splice);

        MutantFile *expected = file_of(rows[i].woven, rows[i].encoding);
        g_assert_cmpmem(g_bytes_get_data(woven, NULL), g_bytes_get_size(woven),
                        g_bytes_get_data(expected->bytes, NULL), g_bytes_get_size(expected->bytes));
        g_autofree char *blamed =
            g_strdup_printf("%u-%u %u-%u", strands[0].first_line, strands[0].last_line,
                            strands[1].first_line, strands[1].last_line);
        expect_text(rows[i].woven, blamed, rows[i].blamed);
        splice_free(splice);
        mutant_file_free(expected);
        mutant_file_free(file);
    }
}

static void test_refuses_what_straddles(void)
{
    MutantFile *file = file_of(TEXT, NULL);
    Mutant mutant = {.in_text = range_of(TEXT, "*"), .replacement = "/"};
    Strand strands[] = {{&mutant, 0}, {&mutant, 1}};
    Splice *splice = splice_new(file, NULL);
    choose(splice, range_of(TEXT, "c *"), &strands[0], COPY_ON_ONE_LINE);
    choose(splice, range_of(TEXT, "* d"), &strands[1], COPY_ON_ONE_LINE);
    g_bytes_unref(splice_finish(splice));
    g_assert_null(strands[0].refusal);
    g_assert_nonnull(strands[1].refusal);
    splice_free(splice);
    mutant_file_free(file);
}

static void test_knows_what_needs_its_lines(void)
{
    static const char text[] = "void f() {\n g(1,\n 2);\n g(\"a\\\nb\");\n#if A\n h();\n#endif\n}";
    MutantFile *file = file_of(text, NULL);
    Splice *splice = splice_new(file, NULL);
    g_assert_true(splice_fits_one_line(splice, range_of(text, "g(1,\n 2);")));
    g_assert_false(splice_fits_one_line(splice, range_of(text, "g(\"a\\\nb\");")));
    g_assert_false(splice_fits_one_line(splice, range_of(text, "#if A\n h();")));
    g_assert_cmpstr(splice_node_at(splice, range_of(text, "1,\n 2"))->type, ==, "argument_list");
    g_assert_cmpstr(splice_node_at(splice, range_of(text, "h"))->type, ==, "identifier");
    splice_free(splice);
    mutant_file_free(file);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/splice/nests-and-keeps-lines", test_nests_and_keeps_lines);
    g_test_add_func("/splice/refuses-what-straddles", test_refuses_what_straddles);
    g_test_add_func("/splice/knows-what-needs-its-lines", test_knows_what_needs_its_lines);
    return g_test_run();
}
