#include "coverage/inline_tests.h"

#include "source/syntax.h"

#include <string.h>

/* Both kinds of item start with the number of their line. */
static void drop_between(GArray *items, guint32 first, guint32 last)
{
    gsize size = g_array_get_element_size(items);
    guint before = 0, within = 0;
    for (guint i = 0; i < items->len; i++) {
        guint32 number;
        memcpy(&number, items->data + i * size, sizeof number);
        before += number < first;
        within += number >= first && number <= last;
    }
    if (within > 0)
        g_array_remove_range(items, before, within);
}

static gboolean marks_a_test(const SourceFile *source, TSNode attribute)
{
    g_autofree char *text = syntax_text(source, attribute);
    return g_str_has_prefix(text, "#[cfg(test)") || g_str_has_prefix(text, "#[cfg(all(test,") ||
           strcmp(text, "#[test]") == 0 || g_str_has_suffix(text, "::test]");
}

void coverage_drop_inline_tests(const char *root, CoverageFile *file)
{
    g_autoptr(SourceFile) source =
        g_str_has_suffix(file->path, ".rs") ? source_read(root, file->path, NULL) : NULL;
    if (source == NULL || strstr(source->text, "test") == NULL || !source_parse(source, NULL))
        return;
    gboolean is_marked = FALSE;
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(source));
    for (TSNode node; syntax_walk_next(&walk, &node);) {
        if (syntax_is(node, "attribute_item") || ts_node_is_extra(node)) {
            is_marked |= marks_a_test(source, node);
            syntax_walk_skip(&walk);
        } else if (is_marked) {
            drop_between(file->lines, syntax_line(node), syntax_end_line(node));
            drop_between(file->branches, syntax_line(node), syntax_end_line(node));
            is_marked = FALSE;
            syntax_walk_skip(&walk);
        }
    }
}
