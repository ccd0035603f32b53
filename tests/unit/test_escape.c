#include "base/escape.h"

#include "base/digits.h"
#include "base/json_writer.h"
#include "rows.h"

#include <math.h>
#include <string.h>

#define CHECK(escape, rows) check(escape, rows, G_N_ELEMENTS(rows))
#define BAD "\357\277\275" /* U+FFFD */

static void check(void (*escape)(GString *, const char *), const char *const rows[][2], gsize count)
{
    for (gsize i = 0; i < count; i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        escape(out, rows[i][0]);
        expect_text(rows[i][0], out->str, rows[i][1]);
    }
}

static void test_xml(void)
{
    static const char *const rows[][2] = {
        {"größe 大", "größe 大"},
        {"<a b=\"c\" d='e'>&]]>", "&lt;a b=&quot;c&quot; d=&#39;e&#39;&gt;&amp;]]&gt;"},
        {"a\r\n\tb", "a&#13;&#10;&#9;b"},
        {"\033[31mred\033[0m\001", "red␁"},
        {"\377 \357\277\276 \355\240\200", BAD " " BAD " " BAD BAD BAD},
    };
    CHECK(escape_xml, rows);
}

static void test_json(void)
{
    static const char *const rows[][2] = {
        {"\"\\/\n\t", "\\\"\\\\/\\n\\t"},
        {"\033[1m\177\302\233", "\\u001b[1m\\u007f\\u009b"},
        {"é\342\200\250\303", "é\\u2028" BAD},
    };
    CHECK(escape_json, rows);
}

static void test_markdown(void)
{
    static const char *const rows[][2] = {
        {"Orders.Refunds(1.5)", "Orders.Refunds(1.5)"},
        {"![x](y) <b>*a*_b_`c`|#", "!\\[x\\](y) &lt;b&gt;\\*a\\*\\_b\\_\\`c\\`\\|\\#"},
        {"one\r\n# two", "one \\# two"},
        {"    - item", "\\- item"},
        {"12. item", "12\\. item"},
        {"1.5 s", "1.5 s"},
    };
    CHECK(escape_markdown, rows);
    static const char *const blocks[][2] = {
        {"a\r\n\t<b>\n\n", "```\na\n\t<b>\n```\n"},
        {"````\n# out", "`````\n````\n# out\n`````\n"},
        {"``\033[0m`", "````\n```\n````\n"},
    };
    CHECK(escape_markdown_block, blocks);
}

static void test_terminal(void)
{
    static const char *const rows[][2] = {
        {"\033[1;31mred\033[0m \033[2J\033(Bclear", "red clear"},
        {"\033]0;title\007a\033]8;;link\033\\b", "ab"},
        {"\033]0;never closed", "␛]0;never closed"},
        {"end\033[", "end␛["},
        {"end\033", "end␛"},
        {"a\rb\nc\bd\177\te", "a␍b␊c␈d␡    e"},
        {"\302\2332J \2332J", BAD "2J " BAD "2J"},
        {"a\342\200\256b\342\200\254", "a" BAD "b" BAD},
    };
    CHECK(escape_terminal, rows);
}

static void test_shell(void)
{
    static const char *const rows[][2] = {
        {"year=2024", "year=2024"},       {"", "''"},   {"a b", "'a b'"},
        {"$(x) it's", "'$(x) it'\\''s'"}, {"~", "'~'"}, {"a\nit's\033\\", "$'a\\nit\\'s\\033\\\\'"},
    };
    CHECK(escape_shell, rows);
}

static void test_file_names(void)
{
    g_autofree char *long_a = g_strnfill(300, 'a');
    g_autofree char *long_b = g_strnfill(301, 'a');
    const char *const texts[] = {"a/b", "a\\b", "a-b", "a b", "",     ".",    "..",   "../x",
                                 "-rf", "NUL",  "大",  "小",  "end.", long_a, long_b, "com1.txt"};
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        char *name = escape_file_name(texts[i]);
        g_assert_true(g_regex_match_simple("^(?!nul\\b|com1\\b)\\w([\\w.-]{0,78}\\w)?$", name,
                                           G_REGEX_CASELESS | G_REGEX_RAW, 0));
        g_assert_true(g_hash_table_add(names, name));
    }
    g_assert_true(g_hash_table_contains(names, "a-b"));
}

static void test_digits(void)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const gint64 numbers[] = {0, 7, 1000, 1250, -1234567, G_MININT64};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        digits_append_scaled(out, numbers[i], 3);
        g_string_append_c(out, '=');
        digits_append_grouped(out, numbers[i]);
        g_string_append_c(out, ' ');
    }
    g_assert_cmpstr(out->str, ==,
                    "0=0 0.007=7 1=1,000 1.25=1,250 -1234.567=-1,234,567 "
                    "-9223372036854775.808=-9,223,372,036,854,775,808 ");
}

static char *sample_document(guint line_depth)
{
    JsonWriter json = {.out = g_string_new(NULL), .line_depth = line_depth};
    json_open_object(&json, NULL);
    json_put_optional_text(&json, "absent", "");
    json_put_text(&json, "a\"", NULL);
    json_open_array(&json, "none");
    json_close(&json);
    json_open_array(&json, "list");
    json_open_object(&json, NULL);
    json_put_seconds(&json, "s", 1500000);
    json_put_double(&json, "nan", NAN);
    json_close(&json);
    json_put_double(&json, NULL, 0.1);
    json_close(&json);
    json_close(&json);
    return g_string_free(json.out, FALSE);
}

static void test_json_writer(void)
{
    g_autofree char *compact = sample_document(0);
    g_assert_cmpstr(compact, ==,
                    "{\"a\\\"\":null,\"none\":[],\"list\":[{\"s\":1.5,\"nan\":null},0.1]}\n");
    g_autofree char *spread = sample_document(2);
    g_assert_cmpstr(spread, ==,
                    "{\n  \"a\\\"\": null,\n  \"none\": [],\n  \"list\": [\n"
                    "    {\"s\": 1.5, \"nan\": null},\n    0.1\n  ]\n}\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/escape/xml", test_xml);
    g_test_add_func("/escape/json", test_json);
    g_test_add_func("/escape/markdown", test_markdown);
    g_test_add_func("/escape/terminal", test_terminal);
    g_test_add_func("/escape/shell", test_shell);
    g_test_add_func("/escape/file-names", test_file_names);
    g_test_add_func("/digits/scaled-and-grouped", test_digits);
    g_test_add_func("/json-writer/layouts", test_json_writer);
    return g_test_run();
}
