#include "mutation/cuts/anchor.h"

#include "base/diag.h"
#include "base/nearest.h"
#include "base/regex.h"
#include "mutation/cuts/neuter.h"
#include "mutation/rewrite.h"
#include "source/syntax.h"

#include <string.h>

enum {
    MOST_LINES_NAMED = 5,
    LONGEST_SUGGESTION = 300,
};

/* With no grammar: the comments that open a line, as most languages write them. */
static gboolean seems_in_comment(const SourceFile *file, SourceRange range)
{
    g_autoptr(GRegex) comments =
        regex_new("^[ \\t]*(/\\*(?s:.*?)\\*/|<!--(?s:.*?)-->|--\\[\\[(?s:.*?)\\]\\]|<#(?s:.*?)#>"
                  "|=begin(?s:.*?)^=end|(#|--)[ \\t].*|//.*)",
                  G_REGEX_MULTILINE, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(comments, file->text, file->length, 0, 0, &match, NULL);
    for (int start, end; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        if ((guint32)start <= range.start && range.end <= (guint32)end)
            return TRUE;
    }
    return FALSE;
}

/* A line of a long string is no code either, but `find` may be meant for one. */
static gboolean is_no_code(const SourceFile *file, SourceRange range, gboolean is_anchor)
{
    if (file->tree == NULL)
        return seems_in_comment(file, range);
    while (range.start < range.end && g_ascii_isspace(file->text[range.start]))
        range.start++;
    while (range.start < range.end && g_ascii_isspace(file->text[range.end - 1]))
        range.end--;
    for (TSNode node = syntax_at(file, range); !ts_node_is_null(node);
         node = ts_node_parent(node)) {
        const char *type = ts_node_type(node);
        gboolean is_docstring =
            syntax_is(node, "string") && syntax_is(ts_node_parent(node), "expression_statement");
        if (strstr(type, "comment") != NULL || is_docstring ||
            (is_anchor && strstr(type, "string") != NULL))
            return TRUE;
    }
    return FALSE;
}

/* The line at `*offset`, trimmed. Moves `*offset` to the next. */
static SourceRange next_line(const SourceFile *file, guint32 *offset)
{
    const char *end = memchr(file->text + *offset, '\n', file->length - *offset);
    SourceRange line = {*offset, end != NULL ? (guint32)(end - file->text) : file->length};
    *offset = line.end + 1;
    while (line.start < line.end && g_ascii_isspace(file->text[line.start]))
        line.start++;
    while (line.start < line.end && g_ascii_isspace(file->text[line.end - 1]))
        line.end--;
    return line;
}

static void match_lines(const SourceFile *file, const char *anchor, GArray *matches)
{
    gsize length = strlen(anchor);
    for (guint32 offset = 0; length > 0 && offset < file->length;) {
        SourceRange line = next_line(file, &offset);
        if (line.end - line.start == length && memcmp(file->text + line.start, anchor, length) == 0)
            g_array_append_val(matches, line);
    }
}

/* A line end in `wanted` matches either kind. */
static void match_text(const SourceFile *file, const char *wanted, GArray *matches)
{
    for (guint32 start = 0; start < file->length; start++) {
        const char *at = file->text + start;
        const char *rest = wanted;
        if (start > 0 && at[0] == '\n' && at[-1] == '\r')
            continue;
        for (; *rest != '\0'; at++, rest++) {
            rest += rest[0] == '\r' && rest[1] == '\n';
            at += at[0] == '\r' && at[1] == '\n' && *rest == '\n';
            if (*at != *rest)
                break;
        }
        if (*rest == '\0')
            g_array_append_vals(matches, &(SourceRange){start, (guint32)(at - file->text)}, 1);
    }
}

static void suggest_line(const SourceFile *file, const char *anchor, GError **error)
{
    gsize length = strlen(anchor);
    guint best = (guint)length / 2;
    guint number = 0;
    for (guint32 offset = 0; length <= LONGEST_SUGGESTION && offset < file->length;) {
        SourceRange line = next_line(file, &offset);
        number++;
        if (line.end - line.start > LONGEST_SUGGESTION)
            continue;
        g_autofree char *text = g_utf8_make_valid(file->text + line.start, line.end - line.start);
        guint distance = strstr(text, anchor) != NULL ? 0 : nearest_distance(anchor, text);
        if (distance < best && !is_no_code(file, line, TRUE)) {
            best = distance;
            diag_next(error, "an anchor is a whole line; did you mean line %u, '%s'?", number,
                      text);
        }
    }
}

static void refuse(const SourceFile *file, const CutEdit *edit, const GArray *matches,
                   guint in_comments, GError **error)
{
    const char *what = edit->anchor != NULL ? "the anchor" : "the text to find";
    if (matches->len == 0) {
        diag_set(error,
                 in_comments > 0 ? "%s is only in a comment or a string of %s" : "%s is not in %s",
                 what, file->path);
        diag_next(error, "copy it from the code as that is now");
        if (edit->anchor != NULL)
            suggest_line(file, edit->anchor, error);
        return;
    }
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < MIN(matches->len, MOST_LINES_NAMED); i++)
        g_string_append_printf(lines, "%s%u", i > 0 ? ", " : "",
                               rewrite_line_at(file, g_array_index(matches, SourceRange, i).start));
    diag_set(error, "%s is %u times in %s, at lines %s%s", what, matches->len, file->path,
             lines->str, matches->len > MOST_LINES_NAMED ? "..." : "");
    diag_next(error, "use 'find', with enough of the code around it to match once");
}

guint anchor_place(const SourceFile *file, const CutEdit *edit, GArray *splices, GError **error)
{
    gboolean is_anchor = edit->anchor != NULL;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(SourceRange));
    (is_anchor ? match_lines : match_text)(file, is_anchor ? edit->anchor : edit->find, all);
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(SourceRange));
    for (guint i = 0; i < all->len; i++) {
        if (!is_no_code(file, g_array_index(all, SourceRange, i), is_anchor))
            g_array_append_val(matches, g_array_index(all, SourceRange, i));
    }
    if (matches->len != 1) {
        refuse(file, edit, matches, all->len, error);
        return 0;
    }
    SourceRange match = g_array_index(matches, SourceRange, 0);
    guint line = rewrite_line_at(file, match.start);
    Splice splice = is_anchor ? neuter_body(file, match, edit->neuter)
                              : (Splice){match, g_strdup(edit->replace)};
    if (splice.text == NULL) {
        diag_set(error, "no body follows the anchor at %s:%u", file->path, line);
        diag_next(error, "anchor a line of a function's signature, or use 'find' and 'replace'");
    } else if (!splices_add(splices, file, splice.range, splice.text)) {
        diag_set(error, "two edits overlap at %s:%u", file->path, line);
        diag_next(error, "make one edit of the two");
    } else if (!is_anchor && g_str_equal(edit->find, edit->replace)) {
        diag_set(error, "the edit at %s:%u changes nothing", file->path, line);
        diag_next(error, "make 'replace' differ from 'find'");
    } else {
        return line;
    }
    return 0;
}
