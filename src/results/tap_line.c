#include "results/tap_line.h"

#include "results/draft.h"
#include "results/format.h"

#define BLANKS " \t"
#define DIGITS "0123456789"

static gboolean ends_word(char next)
{
    return next == '\0' || next == '\x1B' || g_ascii_isspace(next);
}

static const char *after_any_case(const char *text, const char *prefix)
{
    gsize length = strlen(prefix);
    return g_ascii_tolower(text[0]) == prefix[0] && g_ascii_strncasecmp(text, prefix, length) == 0
               ? text + length
               : NULL;
}

gboolean tap_is_point(const char *text)
{
    const char *rest = text_after(text, text[0] == 'n' ? "not ok" : "ok");
    /* Plain `go test` prints "ok  \tPACKAGE". */
    return rest != NULL && ends_word(*rest) && text_after(rest, "  \t") == NULL;
}

gboolean tap_read_plan(const char *text, guint32 *count)
{
    const char *digits = text_after(text, "1..");
    if (digits == NULL || !g_ascii_isdigit(*digits))
        return FALSE;
    *count = count_from_text(digits);
    const char *rest = digits + strspn(digits, DIGITS);
    rest += strspn(rest, BLANKS);
    return ends_word(*rest) || *rest == '#' || text_after(rest, "todo") != NULL;
}

gboolean tap_is_version(const char *text)
{
    return after_any_case(text, "tap version ") != NULL;
}

const char *tap_bail_out_reason(const char *text)
{
    const char *reason = after_any_case(text, "bail out!");
    return reason != NULL ? reason + strspn(reason, BLANKS) : NULL;
}

/* `text` follows a "#". */
static gboolean read_directive(const char *text, TapPoint *point)
{
    static const char *const words[] = {"todo", "skip", "skipped", "skipping"};
    text += strspn(text, BLANKS);
    const char *time = text_after(text, "time=");
    if (time != NULL) {
        point->seconds = seconds_from_text(time) / (strstr(time, "ms") != NULL ? 1000.0F : 1.0F);
        return TRUE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        const char *rest = after_any_case(text, words[i]);
        if (rest == NULL || g_ascii_isalnum(*rest) || *rest == '_')
            continue;
        point->todo = i == 0;
        point->skip = i != 0;
        point->reason = rest + strspn(rest, BLANKS ":");
        return TRUE;
    }
    return FALSE;
}

/* Ends `text` before its directive, and unescapes it. */
static void split_description(char *text, TapPoint *point)
{
    char *out = text;
    char previous = ' ';
    /* Only the first "#" may start a directive, but some writers leave those in a name unescaped.
     * A later one may therefore turn a pass into a skip, though it never excuses a failure. */
    gboolean may_direct = TRUE;
    for (const char *in = text; *in != '\0'; in++) {
        if (in[0] == '\\' && (in[1] == '\\' || in[1] == '#')) {
            in++;
        } else if (in[0] == '#' && (point->ok || g_ascii_isspace(previous))) {
            if (may_direct && read_directive(in + 1, point))
                break;
            may_direct = point->ok || !g_ascii_isspace(in[1]);
        }
        *out++ = previous = *in;
    }
    *out = '\0';
    g_strchomp(text);
}

static gboolean take_brace(char *text)
{
    if (!g_str_has_suffix(g_strchomp(text), " {"))
        return FALSE;
    text[strlen(text) - strlen(" {")] = '\0';
    return TRUE;
}

TapPoint tap_read_point(char *text)
{
    TapPoint point = {.ok = text[0] == 'o'};
    point.opens_block = take_brace(text);
    text += strlen(point.ok ? "ok" : "not ok");
    text += strspn(text, BLANKS);
    gsize digits = strspn(text, DIGITS);
    if (digits > 0 && (ends_word(text[digits]) || text[digits] == '#')) {
        point.number = count_from_text(text);
        text += digits + strspn(text + digits, BLANKS);
    }
    if (text[0] == '-' && ends_word(text[1]))
        text += 1 + strspn(text + 1, BLANKS);
    split_description(text, &point);
    point.opens_block |= take_brace(text);
    point.description = text;
    return point;
}
