/* The text, XML and JSON front ends, as code other than the report readers uses them. */
#include "base/diag.h"
#include "base/json.h"
#include "base/text.h"
#include "base/xml.h"

#include <glib/gstdio.h>
#include <string.h>

static void test_whole_file(void)
{
    g_autofree char *folder = g_dir_make_tmp("proctor-text-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "a.txt", NULL);
    g_assert_true(g_file_set_contents(path,
                                      "\xFF\xFE"
                                      "a\0\r\0\n\0\xAC\x20",
                                      10, NULL));
    gsize length = 0;
    g_autofree char *text = text_read_file(path, 100, &length, NULL);
    g_assert_cmpstr(text, ==, "a\n€");
    g_assert_cmpuint(length, ==, 5);

    g_autoptr(GError) error = NULL;
    g_assert_null(text_read_file(path, 2, NULL, &error));
    g_assert_cmpstr(diag_place(error), ==, path);
    g_assert_nonnull(strstr(error->message, "larger than the limit"));
    g_assert_null(text_read_file(folder, 100, NULL, NULL));
    g_remove(path);
    g_assert_null(text_read_file(path, 100, NULL, NULL));
    g_rmdir(folder);
}

static void test_lines(void)
{
    g_autofree char *long_line = g_strnfill(TEXT_LINE_LIMIT + 200000, 'x');
    g_autofree char *text = g_strconcat("a\r\n\n", long_line, "\nlast", NULL);
    g_autoptr(TextSource) source = text_open_bytes(text, strlen(text), "t");
    TextLine line;
    g_assert_true(text_next_line(source, &line) && line.ended && !line.too_long);
    g_assert_cmpstr(line.text, ==, "a");
    g_assert_true(text_next_line(source, &line) && line.length == 0);
    g_assert_true(text_next_line(source, &line) && line.too_long);
    g_assert_cmpuint(line.length, ==, TEXT_LINE_LIMIT);
    g_assert_cmpint(text_line_number(source), ==, 4);
    g_assert_true(text_next_line(source, &line) && !line.ended);
    g_assert_cmpstr(line.text, ==, "last");
    g_assert_false(text_next_line(source, &line));
}

/* Enough of each that some straddle the end of a block. */
static void test_characters_across_blocks(void)
{
    g_autoptr(GString) xml = g_string_new("\uFEFF<a>");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 40000; i++) {
        g_string_append(xml, "\U0001F600&#27;");
        g_string_append(expected, "\U0001F600␛");
    }
    g_string_append(xml, "</a>");
    gsize length = 0;
    g_autofree char *bytes = g_convert(xml->str, -1, "UTF-16LE", "UTF-8", NULL, &length, NULL);
    g_autoptr(XmlNode) root = xml_read_bytes(bytes, length, "t", NULL);
    g_assert_true(strcmp(root->text, expected->str) == 0);
}

static void test_xml_tree(void)
{
    static const char text[] = "<p:Project xmlns:p='x' Sdk='s'><Group><Item> one </Item></Group>"
                               "<item>two</item></p:Project>";
    g_autoptr(XmlNode) root = xml_read_bytes(text, strlen(text), "t", NULL);
    g_assert_cmpstr(root->name, ==, "Project");
    g_assert_cmpstr(xml_node_attribute(root, "sdk"), ==, "s");
    g_assert_cmpstr(xml_node_find(root, "Item")->text, ==, "one");
    g_assert_cmpstr(xml_node_find(root, "Item")->parent->name, ==, "Group");
    g_autoptr(GPtrArray) items = xml_node_find_all(root, "Item");
    g_assert_cmpuint(items->len, ==, 2);
    g_assert_null(xml_node_attribute(xml_node_find(root, "None"), "a"));

    g_autoptr(GError) error = NULL;
    g_assert_null(xml_read_bytes("\n<a>\n<b></a>", 12, "t", &error));
    g_assert_cmpstr(diag_place(error), ==, "t:3");
}

static void tell_start(gpointer story, const char *name, XmlAttributes attributes)
{
    g_autofree char *words = g_strjoinv("|", (char **)attributes);
    g_string_append_printf(story, "<%s %s>", name, words);
}

static void tell_end(gpointer story, const char *name)
{
    g_string_append_printf(story, "</%s>", name);
}

/* All that a caller learns of the document, and what is left after it. */
static char *tell_elements(const GString *xml, const char *leaf)
{
    GString *story = g_string_new(NULL);
    g_autoptr(TextSource) source = text_open_bytes(xml->str, xml->len, "t");
    g_autoptr(GError) error = NULL;
    gsize length;
    if (xml_stream(source, &(XmlHandlers){tell_start, tell_end, .leaf = leaf}, story, &error) ==
        XML_WHOLE)
        g_string_append(story, text_peek(source, xml->len, &length));
    else
        g_string_append_printf(story, "%s at %s", error->message, diag_place(error));
    return g_string_free(story, FALSE);
}

static void test_xml_leaves_read_as_expat_reads_them(void)
{
    static const char *const oddities[] = {
        "<l a='1'/>",
        "<l a=\"&lt;\"/>",
        "<l a=\"\t\"/>",
        "<l a=\"1\"><l/></l>",
        "<ll/>",
        "\r",
        "<!-- <b><l/> -->",
        "<![CDATA[<b> <l/>]]>",
        "<?p <b><l/> ?>",
        "a > <l/>",
        "</r>",
        "<l a=\"1\" a=\"2\"/>",
        "<l a=\"<\"/>",
        "<l a=\"1\"b=\"2\"/>",
        "<l a=\"1",
        "<l/ >",
        "<l a=\"\" b=\"\" c=\"\" d=\"\" e=\"\" f=\"\" g=\"\" h=\"\" i=\"\"/>",
        "<l a=\"\1\"/>"};
    static const char *const plain[] = {"\n<l a=\"1\" b-c=\"é >\"/>", "\r\n\t<l a=\"\" />", "<l/>"};
    for (guint round = 0; round < 300; round++) {
        g_autoptr(GString) xml = g_string_new("<r>");
        /* Some span several chunks. */
        gint32 count = round % 20 == 0 ? 6000 : 12;
        for (gint32 i = 0; i < count; i++)
            g_string_append(xml, g_test_rand_int_range(0, count) < 2
                                     ? oddities[(guint)g_test_rand_int() % G_N_ELEMENTS(oddities)]
                                     : plain[(guint)g_test_rand_int() % G_N_ELEMENTS(plain)]);
        g_string_append(xml, round % 3 == 0 ? "\n</x>" : "</r>");
        g_autofree char *quickly = tell_elements(xml, "l"), *slowly = tell_elements(xml, NULL);
        g_assert_cmpstr(quickly, ==, slowly);
    }
}

static void test_xml_tag_limit(void)
{
    g_autofree char *text = g_strnfill(XML_TAG_LIMIT + 100000, 'a');
    text[0] = '<';
    g_autoptr(GError) error = NULL;
    g_assert_null(xml_read_bytes(text, strlen(text), "t", &error));
    g_assert_cmpstr(error->message, ==, "the XML has a tag longer than the limit of 64 MiB");
}

static void test_json(void)
{
    static const char text[] =
        "\uFEFF{\"a\": {\"n\": 2, \"yes\": true, \"list\": [\"x\", 1, \"y\"]}}\n";
    g_autoptr(Json) json = json_read_bytes(text, strlen(text), "t", NULL);
    const Json *inner = json_member(json, "a");
    g_assert_cmpint(json_integer(inner, "n", 0), ==, 2);
    g_assert_cmpint(json_integer(inner, "yes", 7), ==, 7);
    g_assert_true(json_is_true(inner, "yes"));
    g_assert_null(json_text(inner, "n"));
    g_assert_null(json_text(json_item(json_member(json_member(json, "none"), "a"), 3), NULL));
    g_auto(GStrv) texts = json_texts(inner, "list");
    g_autofree char *joined = g_strjoinv(",", texts);
    g_assert_cmpstr(joined, ==, "x,y");
}

static void test_bad_json(void)
{
    static const char *const rows[][3] = {
        {"{\n\"a\": [", "the JSON stops midway", "t:2"},
        {"{\n\n\"a\" 1}", "the JSON is malformed: ", "t:3"},
        {"{} {}", "the JSON is followed by other text", "t:1"},
        {"\"a\"", "the JSON is neither an object nor an array", "t:1"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(json_read_bytes(rows[i][0], strlen(rows[i][0]), "t", &error));
        g_assert_true(g_str_has_prefix(error->message, rows[i][1]));
        g_assert_cmpstr(diag_place(error), ==, rows[i][2]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/whole-file", test_whole_file);
    g_test_add_func("/text/lines", test_lines);
    g_test_add_func("/xml/characters-across-blocks", test_characters_across_blocks);
    g_test_add_func("/xml/tree", test_xml_tree);
    g_test_add_func("/xml/leaves", test_xml_leaves_read_as_expat_reads_them);
    g_test_add_func("/xml/tag-limit", test_xml_tag_limit);
    g_test_add_func("/json/accessors", test_json);
    g_test_add_func("/json/errors", test_bad_json);
    return g_test_run();
}
