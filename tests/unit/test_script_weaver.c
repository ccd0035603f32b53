/* With `weave FILE` it prints that file woven, for tests/e2e/test_schemata_script.py to run. */
#include "mutation/schemata/weaver.h"
#include "source/sites/file_mutants.h"

#include <stdio.h>
#include <string.h>

/* `refused` gets how many mutants were. */
static char *woven(const char *path, const char *text, guint *refused)
{
    g_autoptr(SourceFile) source = source_from_bytes(path, text, strlen(text), NULL);
    g_assert_true(source_parse(source, NULL));
    g_autoptr(MutationResult) result = mutation_result_new();
    file_mutants_find(source, &(FileScope){0}, result);
    guint count = result->mutants->len;
    g_autofree Strand *strands = g_new(Strand, count);
    for (guint i = 0; i < count; i++)
        strands[i] = (Strand){result->mutants->pdata[i], i};
    const MutantFile *file = result->files->pdata[0];
    Loom loom = {"/project", "/it's \"here\"", count};
    g_autoptr(GBytes) bytes = weaver_for(file->language)->weave(&loom, file, strands, count);
    *refused = 0;
    for (guint i = 0; i < count; i++)
        *refused += strands[i].refusal != NULL;
    return bytes != NULL ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

static void test_keeps_the_head_and_the_lines(void)
{
    guint refused;
    g_autofree char *text =
        woven("a.js", "\xEF\xBB\xBF'use strict'\r\nx = a - // 1\r\n  2.5\r\nend", &refused);
    g_assert_true(g_str_has_prefix(text, "\xEF\xBB\xBF'use strict'\r\n"
                                         "x = (__proctor(0) ? (a +      2.5) : (a - // 1\r\n"
                                         "  (__proctor(1) ? (3.5) : (2.5))))\r\nend\n"));
    g_assert_nonnull(strstr(text, "(\"/it's \\\"here\\\""));
}

static void test_a_long_chain_stays_small(void)
{
    g_autoptr(GString) chain = g_string_new("x = a");
    for (int i = 0; i < 20000; i++)
        g_string_append(chain, " || a");
    g_string_append(chain, "; y = !z;");
    guint refused;
    g_autofree char *text = woven("a.js", chain->str, &refused);
    g_assert_cmpuint(refused, ==, 20000);
    g_assert_cmpuint(strlen(text), <, 2 * chain->len);
}

static void test_refuses_what_a_bundler_reads(void)
{
    guint refused;
    g_assert_null(woven("a.ts", "x = import.meta.glob('*', { eager: true })", &refused));
    g_assert_cmpuint(refused, ==, 1);
}

static int print_woven(const char *path)
{
    g_autofree char *original = NULL;
    g_assert_true(g_file_get_contents(path, &original, NULL, NULL));
    guint refused;
    g_autofree char *text = woven(path, original, &refused);
    return fputs(text, stdout) < 0;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "weave") == 0)
        return print_woven(argv[2]);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/script-weaver/keeps-the-head-and-the-lines",
                    test_keeps_the_head_and_the_lines);
    g_test_add_func("/script-weaver/a-long-chain-stays-small", test_a_long_chain_stays_small);
    g_test_add_func("/script-weaver/refuses-what-a-bundler-reads",
                    test_refuses_what_a_bundler_reads);
    return g_test_run();
}
