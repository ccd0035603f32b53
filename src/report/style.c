#include "report/style.h"

#include "base/escape.h"
#include "os/terminal.h"
#include "report/phrase.h"

#include <string.h>

enum {
    LONGEST_BLOCK_LINE = 400
};

gboolean style_is_terminal(void)
{
    return os_terminal_width(OS_STDOUT) > 0 && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

gboolean style_wants_color(ColorChoice choice)
{
    if (choice != COLOR_AUTO)
        return choice == COLOR_ALWAYS;
    const char *refusal = g_getenv("NO_COLOR");
    return (refusal == NULL || *refusal == '\0') && style_is_terminal();
}

Paint style_of_verdict(Verdict verdict)
{
    switch (verdict) {
    case VERDICT_PASSED:
        return PAINT_GOOD;
    case VERDICT_FAILED:
        return PAINT_BAD;
    case VERDICT_SKIPPED:
    case VERDICT_REUSED:
        return PAINT_FAINT;
    default:
        return PAINT_DOUBT;
    }
}

void canvas_put(Canvas *canvas, Paint paint, const char *text)
{
    static const char *const sequences[] = {
        [PAINT_STRONG] = "\033[1m", [PAINT_FAINT] = "\033[2m",    [PAINT_GOOD] = "\033[32m",
        [PAINT_BAD] = "\033[1;31m", [PAINT_DOUBT] = "\033[1;33m",
    };
    gboolean painted = canvas->color && paint != PAINT_PLAIN && *text != '\0';
    if (painted)
        g_string_append(canvas->text, sequences[paint]);
    escape_terminal(canvas->text, text);
    if (painted)
        g_string_append(canvas->text, "\033[0m");
}

void canvas_put_padded(Canvas *canvas, Paint paint, const char *text, int width)
{
    int padding = MAX(ABS(width) - style_width(text), 0);
    if (width < 0)
        g_string_append_printf(canvas->text, "%*s", padding, "");
    canvas_put(canvas, paint, text);
    if (width > 0)
        g_string_append_printf(canvas->text, "%*s", padding, "");
}

static const char *next_line(const char *line, const char *end)
{
    const char *line_end = memchr(line, '\n', (gsize)(end - line));
    return line_end != NULL ? line_end + 1 : end;
}

static void put_block_line(Canvas *canvas, Paint paint, const char *indent, const char *start,
                           const char *end, gboolean cut)
{
    g_autofree char *raw = g_strchomp(g_strndup(start, (gsize)(end - start)));
    g_autoptr(GString) line = g_string_new(NULL);
    escape_terminal(line, raw);
    if (cut)
        style_fit(line, LONGEST_BLOCK_LINE);
    if (line->len > 0)
        g_string_append(canvas->text, indent);
    canvas_put(canvas, paint, line->str);
    g_string_append_c(canvas->text, '\n');
}

void canvas_put_block(Canvas *canvas, Paint paint, const char *indent, const char *text,
                      guint most_lines)
{
    text += strspn(text, "\r\n");
    const char *end = text + strlen(text);
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    guint count = 0;
    for (const char *line = text; line < end; line = next_line(line, end))
        count++;

    guint hidden = most_lines > 0 && count > most_lines + 1 ? count - most_lines : 0;
    guint first_hidden = most_lines / 2;
    guint index = 0;
    for (const char *line = text; line < end; line = next_line(line, end), index++) {
        if (index < first_hidden || index >= first_hidden + hidden) {
            put_block_line(canvas, paint, indent, line, next_line(line, end), most_lines > 0);
        } else if (index == first_hidden) {
            g_string_append_printf(canvas->text, "%s... ", indent);
            phrase_count(canvas->text, hidden, "more line");
            g_string_append(canvas->text, " ...\n");
        }
    }
}

static int character_width(const char *character)
{
    if ((guchar)*character < 0x80)
        return 1;
    gunichar decoded = g_utf8_get_char(character);
    return g_unichar_iszerowidth(decoded) ? 0 : g_unichar_iswide(decoded) ? 2 : 1;
}

int style_width(const char *text)
{
    /* Most text is ASCII that is shown as it is. The markers of CI services have a bracket. */
    int plain = 0;
    while (g_ascii_isprint(text[plain]) && text[plain] != '[')
        plain++;
    if (text[plain] == '\0' && text[0] != ':' && text[0] != ' ')
        return plain;
    g_autoptr(GString) shown = g_string_new(NULL);
    escape_terminal(shown, text);
    int width = 0;
    for (const char *at = shown->str; *at != '\0'; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

void style_fit(GString *line, int width)
{
    static const char mark[] = "...";
    gsize kept = 0;
    int used = 0;
    for (const char *at = line->str; *at != '\0'; at = g_utf8_next_char(at)) {
        if (used + (int)strlen(mark) <= width)
            kept = (gsize)(at - line->str);
        used += character_width(at);
        if (used > width) {
            g_string_truncate(line, kept);
            g_string_append_len(line, mark, CLAMP(width, 0, (int)strlen(mark)));
            return;
        }
    }
}
