#include "report/ticker.h"

#include "os/terminal.h"
#include "report/style.h"

enum {
    LONGEST_SILENCE_US = 10000000,
};

void ticker_show(const char *line, gpointer data)
{
    Ticker *ticker = data;
    g_autoptr(GString) out = g_string_new(NULL);
    if (line != NULL)
        canvas_put(&(Canvas){out}, PAINT_PLAIN, line);
    gint64 now = g_get_monotonic_time();
    if (ticker->spoke_at_us == 0)
        ticker->spoke_at_us = now;
    int width = os_terminal_width(OS_STDERR);
    if (width > 0 && g_strcmp0(g_getenv("TERM"), "dumb") != 0) {
        style_fit(out, width - 1);
        if (line != NULL || ticker->is_drawn)
            g_string_prepend(out, "\r\033[K");
        ticker->is_drawn = line != NULL;
    } else if (line != NULL && now - ticker->spoke_at_us > LONGEST_SILENCE_US) {
        g_string_append_c(out, '\n');
        ticker->spoke_at_us = now;
    } else {
        return;
    }
    size_t written;
    (void)os_terminal_write(OS_STDERR, out->str, out->len, 0, &written);
}
