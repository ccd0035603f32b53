#include "mutation/red/graft.h"

#include "base/regex.h"
#include "source/syntax.h"

#include <string.h>

/* #[test], #[tokio::test], #[rstest], #[cfg(test)] and #[cfg(all(test, …))]. */
static const char TEST_MARK[] =
    "#\\[\\s*((\\w+::)*(rs)?test(_case)?\\b"
    "|cfg\\s*\\(\\s*(all\\s*\\(([^()]*(\\([^()]*\\))?,)*\\s*)?test\\s*[,)])";

static gboolean has_mark(const char *text)
{
    return regex_finds(TEST_MARK, text);
}

gboolean graft_has_tests(const SourceFile *file)
{
    return has_mark(file->text);
}

/* Appends the text, with either its test items or all the rest blanked. An item goes with the
 * comments and attributes before it. */
static void append_items(GString *out, const SourceFile *file, gboolean wants_tests)
{
    gsize origin = out->len;
    g_string_append_len(out, file->text, file->length);
    guint32 start = 0;
    gboolean is_test = FALSE;
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(file));
    for (gboolean goes_on = TRUE; goes_on;) {
        TSNode item = {0};
        goes_on = syntax_walk_next_child(&walk, &item);
        if (goes_on && syntax_is(item, "attribute_item")) {
            g_autofree char *text = syntax_text(file, item);
            is_test |= has_mark(text);
            continue;
        }
        guint32 end = goes_on ? syntax_range(item).end : file->length;
        /* The semicolon after a macro's call is an item of its own. */
        end += end < file->length && file->text[end] == ';';
        for (guint32 i = start; is_test != wants_tests && i < end; i++)
            out->str[origin + i] = file->text[i] == '\n' ? '\n' : ' ';
        start = MAX(start, end);
        is_test = FALSE;
    }
}

SourceFile *graft_tests(SourceFile *head, const char *path, GBytes *base, guint32 *shift)
{
    g_autoptr(SourceFile) old =
        source_from_bytes(head->path, g_bytes_get_data(base, NULL), g_bytes_get_size(base), NULL);
    if (old == NULL || !source_parse(old, NULL) || !source_parse(head, NULL))
        return NULL;
    /* The code comes first, since inner attributes and macros must. */
    g_autoptr(GString) text = g_string_new(NULL);
    append_items(text, old, FALSE);
    g_string_append_c(text, '\n');
    *shift = (guint32)text->len;
    append_items(text, head, TRUE);
    return source_from_bytes(path, text->str, text->len, NULL);
}
