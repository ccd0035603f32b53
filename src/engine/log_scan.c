#include "engine/log_scan.h"

#include "base/escape.h"
#include "base/regex.h"

#include <string.h>

enum {
    LONGEST_LINE = 1 << 20, /* A longer one is scanned in pieces that overlap. */
    OVERLAP = 16 << 10,
    SHOWN_BEFORE_MATCH = 100,
    SHOWN_IN_ALL = 400,
};

/* An escape, a class, an option, or a dot that counts. */
static const char TELLS_CHARACTERS_FROM_BYTES[] = "[\\\\[]|\\(\\?|\\.(?![*+])";

typedef struct {
    GRegex *bytes;      /* For any output. NULL if the pattern is not ASCII. */
    GRegex *characters; /* For UTF-8. NULL if `bytes` means the same, which saves checking that. */
} Pattern;

static void pattern_free(gpointer data)
{
    Pattern *pattern = data;
    g_clear_pointer(&pattern->bytes, g_regex_unref);
    g_clear_pointer(&pattern->characters, g_regex_unref);
    g_free(pattern);
}

GPtrArray *log_scan_compile(char *const *patterns)
{
    if (patterns == NULL || patterns[0] == NULL)
        return NULL;
    GPtrArray *compiled = g_ptr_array_new_with_free_func(pattern_free);
    GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_OPTIMIZE | G_REGEX_NEWLINE_ANYCRLF;
    for (; *patterns != NULL; patterns++) {
        Pattern *pattern = g_new0(Pattern, 1);
        if (g_str_is_ascii(*patterns))
            pattern->bytes = regex_new(*patterns, flags, NULL);
        if (pattern->bytes == NULL || regex_finds(TELLS_CHARACTERS_FROM_BYTES, *patterns))
            pattern->characters = g_regex_new(*patterns, flags, 0, NULL);
        g_assert(pattern->bytes != NULL || pattern->characters != NULL);
        g_ptr_array_add(compiled, pattern);
    }
    return compiled;
}

static char *line_around(const char *text, gsize length, gsize at)
{
    gsize start = at;
    while (start > 0 && at - start < SHOWN_BEFORE_MATCH && text[start - 1] != '\n')
        start--;
    gsize end = at;
    while (end < length && end - start < SHOWN_IN_ALL && text[end] != '\n')
        end++;
    return g_strstrip(g_utf8_make_valid(text + start, (gssize)(end - start)));
}

static void search(LogScan *scan, const char *text, gsize length, gboolean is_utf8)
{
    int first = G_MAXINT;
    for (guint i = 0; i < scan->patterns->len; i++) {
        g_autoptr(GMatchInfo) info = NULL;
        int at;
        const Pattern *pattern = scan->patterns->pdata[i];
        const GRegex *regex =
            is_utf8 && pattern->characters != NULL ? pattern->characters : pattern->bytes;
        if (regex != NULL &&
            g_regex_match_full(regex, text, (gssize)length, 0, 0, &info,
                               scan->failure == NULL ? &scan->failure : NULL) &&
            g_match_info_fetch_pos(info, 0, &at, NULL))
            first = MIN(first, at);
    }
    if (first != G_MAXINT)
        scan->match = line_around(text, length, (gsize)first);
}

/* A colour in the middle of a line must not hide it. */
static void scan_text(LogScan *scan, const char *text, gsize length)
{
    gboolean wants_utf8 = FALSE;
    for (guint i = 0; i < scan->patterns->len; i++)
        wants_utf8 |= ((const Pattern *)scan->patterns->pdata[i])->characters != NULL;
    gboolean is_utf8 = wants_utf8 && g_utf8_validate_len(text, length, NULL);
    if (wants_utf8 != is_utf8 || memchr(text, '\033', length) != NULL) {
        g_autoptr(GString) screen = g_string_sized_new(length);
        escape_screen(screen, text, length);
        search(scan, screen->str, screen->len, TRUE);
    }
    if (scan->match == NULL)
        search(scan, text, length, is_utf8);
}

void log_scan_add(LogScan *scan, const char *bytes, gsize length)
{
    if (scan->patterns == NULL || scan->match != NULL)
        return;
    if (scan->unscanned == NULL)
        scan->unscanned = g_string_new(NULL);
    GString *text = g_string_append_len(scan->unscanned, bytes, (gssize)length);
    gsize whole_lines = text->len;
    while (whole_lines > text->len - length && text->str[whole_lines - 1] != '\n')
        whole_lines--;
    if (whole_lines > text->len - length) {
        scan_text(scan, text->str, whole_lines);
        g_string_erase(text, 0, (gssize)whole_lines);
    } else if (text->len > LONGEST_LINE) {
        scan_text(scan, text->str, text->len);
        g_string_erase(text, 0, (gssize)(text->len - OVERLAP));
    }
}

void log_scan_finish(LogScan *scan)
{
    if (scan->unscanned != NULL && scan->unscanned->len > 0)
        log_scan_add(scan, "\n", 1);
}

void log_scan_clear(LogScan *scan)
{
    if (scan->unscanned != NULL)
        g_string_free(scan->unscanned, TRUE);
    g_free(scan->match);
    g_clear_error(&scan->failure);
    *scan = (LogScan){0};
}
