#include "base/glob.h"
#include "tree/exclusions.h"
#include "tree/find.h"

#include "os/disk.h"
#include "rows.h"

static void expect_each(const char *pattern, const char *paths, gboolean expected,
                        gboolean (*match)(char *const *, const char *))
{
    g_auto(GStrv) list = g_strsplit(paths, " ", -1);
    for (char **path = list; *path != NULL; path++) {
        g_autofree char *row = g_strconcat(pattern, " on ", *path, NULL);
        expect_text(row, match((char *[]){(char *)pattern, NULL}, *path) ? "yes" : "no",
                    expected ? "yes" : "no");
    }
}

static void test_matching(void)
{
    /* The pattern, paths that match, and paths that do not. */
    static const char *const rows[][3] = {
        {"*.c", "a.c .c a.b.c", "a.h d/a.c a.cc A.C"},
        {"a?c", "abc aéc a\377c", "ac a/c abbc"},
        {"[a-c]x", "ax cx", "dx x /x"},
        {"[!a-c]x", "dx éx", "ax /x"},
        {"[]-]", "] -", "a"},
        {"**/x", "x a/x a/b/x", "ax a/bx x/a"},
        {"a/**/x", "a/x a/b/c/x", "ax a/bx b/a/x"},
        {"a/**", "a/b a/b/c", "a ab/c"},
        {"{a/**,b}", "a/x/y b", "bx b/x"},
        {"{b,a*/**}", "ax/y/z b", "ax b/x"},
        {"**.cs", "a.cs a/b.cs", "a.css"},
        {"{a,b/c,}.x", "a.x b/c.x .x", "b.x ab.x"},
        {"{a,{b,c}d}e", "ae bde cde", "be ade"},
        {"{src,lib}/**/*.{c,h}", "src/a.c lib/x/a.h", "doc/a.c src/a.o"},
        {"{a}[b", "{a}[b", "a[b"},
        {"{a,b", "{a,b", "a"},
        {"\\*\\{a,b}", "*{a,b}", "x{a,b} *a"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        expect_each(rows[i][0], rows[i][1], TRUE, glob_match_any);
        expect_each(rows[i][0], rows[i][2], FALSE, glob_match_any);
    }
}

static void test_escaping(void)
{
    const char *text = "a[1]/*?{x,y}\\z";
    g_autofree char *pattern = glob_escape(text);
    g_autofree char *back = glob_unescape(pattern);
    g_assert_true(glob_has_wildcard(text));
    g_assert_false(glob_has_wildcard(pattern));
    g_assert_true(glob_match(pattern, text));
    g_assert_cmpstr(back, ==, text);
}

/* A matcher that backtracks would never finish this. */
static void test_many_ways_to_fail(void)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (int i = 0; i < 100; i++)
        g_string_append(pattern, "*a**{a,aa}");
    g_string_append(pattern, "[b]");
    g_autofree char *path = g_strnfill(1000, 'a');
    g_assert_false(glob_match(pattern->str, path));
    path[999] = 'b';
    g_assert_true(glob_match(pattern->str, path));
}

static void test_finding(void)
{
    static const char *const rows[][2] = {
        {"*.c", "a.c"},
        {"./src/*.c", "src/b.c"},
        {"**/*.c", "a.c od[d]/e.c src/b.c src/deep/c.c"},
        {"*/b.c", "link/b.c src/b.c"},
        {"link/**/*.c", "link/b.c link/deep/c.c"},
        {"{src/deep,.git}/*.c", ".git/d.c src/deep/c.c"},
        {"s*/", "src"},
        {"a*/", ""},
        {"od\\[d\\]/*.c", "od[d]/e.c"},
        {"src/b.c", "src/b.c"},
        {"src/../*.c", "src/../a.c"},
        {"missing/*.c", ""},
        {"missing.c", ""},
    };
    g_autofree char *folder = scratch_folder_with("a.c src/b.c src/deep/c.c .git/d.c od[d]/e.c");
    g_autofree char *link = g_build_filename(folder, "link", NULL);
    g_assert_cmpint(os_link_create("src", link), ==, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GPtrArray) found = tree_find(folder, rows[i][0]);
        g_ptr_array_add(found, NULL);
        g_autofree char *got = g_strjoinv(" ", (char **)found->pdata);
        expect_text(rows[i][0], got, rows[i][1]);
    }
    g_autofree char *absolute = g_build_filename(folder, "a.?", NULL);
    g_autoptr(GPtrArray) found = tree_find("/nowhere", absolute);
    g_assert_cmpuint(found->len, ==, 1);
    g_assert_true(g_str_has_prefix(found->pdata[0], folder));
    os_remove_tree(folder);
}

static void test_excluding(void)
{
    static const char *const rows[][3] = {
        {"zom_*", "zom_a x/zom_a x/zom_a/p.csproj", "a_zom ."},
        {"basics/*", "basics/a basics/a/b ./basics/a", "basics x/basics/a"},
        {"**/old", "old a/old a/old/b", "a/older"},
        {"./legacy/", "legacy legacy/a", "a/legacy"},
        {"legacy/**", "legacy legacy/a", "a/legacy"},
        {"*", "a", "."},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        expect_each(rows[i][0], rows[i][1], TRUE, exclusions_match);
        expect_each(rows[i][0], rows[i][2], FALSE, exclusions_match);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/glob/matching", test_matching);
    g_test_add_func("/glob/escaping", test_escaping);
    g_test_add_func("/glob/many-ways-to-fail", test_many_ways_to_fail);
    g_test_add_func("/glob/finding", test_finding);
    g_test_add_func("/glob/excluding", test_excluding);
    return g_test_run();
}
