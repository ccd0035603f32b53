#include "mutation/schemata/python/python.h"

#include <string.h>

enum {
    LAST_LINE_OF_ENCODING = 2, /* A comment up to here may name the file's encoding. */
};

static guint32 code_start(const FlatTree *tree, guint line)
{
    guint32 start = flat_tree_line_start(tree, line);
    return start + (guint32)strspn(tree->text + start, " \t\f");
}

static gboolean is_continued(const FlatTree *tree, guint line)
{
    guint32 end = flat_tree_line_start(tree, line + 1);
    while (end > flat_tree_line_start(tree, line) && strchr("\r\n", tree->text[end - 1]) != NULL)
        end--;
    return end > 0 && tree->text[end - 1] == '\\';
}

gboolean python_starts_line(const FlatTree *tree, const Node *node)
{
    guint line = flat_tree_line(tree, node->start);
    return code_start(tree, line) == node->start && (line == 1 || !is_continued(tree, line - 1));
}

char *python_next_line(const FlatTree *tree, const Node *node)
{
    guint line = flat_tree_line(tree, node->start);
    guint32 start = flat_tree_line_start(tree, line);
    return g_strdup_printf("\n%.*s", (int)(code_start(tree, line) - start), tree->text + start);
}

/* For a line that only spare ones part from the statement below. The last line of a string may look
 * like a comment. */
static gboolean is_spare(const Splice *splice, guint line)
{
    const FlatTree *tree = splice_tree(splice);
    guint32 at = code_start(tree, line);
    if (tree->text[at] == '#')
        return line > LAST_LINE_OF_ENCODING &&
               splice_node_at(splice, (ByteRange){at, at + 1})->comment;
    return (tree->text[at] == '\n' || tree->text[at] == '\r') &&
           (line == 1 || !is_continued(tree, line - 1));
}

void python_take_back_lines(Splice *splice, const guint *added)
{
    const FlatTree *tree = splice_tree(splice);
    guint owed = 0, counted = 0;
    for (const Node *node = tree->nodes; node < tree->end; node++) {
        if (!node->named || node->comment || !node_is(node->parent, "module block") ||
            !python_starts_line(tree, node))
            continue;
        guint line = flat_tree_line(tree, node->start);
        while (counted < line)
            owed += added[++counted];
        for (; owed > 0 && line > 1 && is_spare(splice, line - 1); line--, owed--)
            splice_wrap(splice, (ByteRange){flat_tree_line_start(tree, line - 1),
                                            flat_tree_line_start(tree, line)});
    }
}
