#include "base/digits.h"

static void append(GString *out, gint64 number, guint places, gboolean grouped)
{
    char text[48];
    char *end = text + sizeof text;
    char *start = end;
    guint64 rest = number < 0 ? -(guint64)number : (guint64)number;
    for (guint place = 0; place < places; place++, rest /= 10) {
        if (start != end || rest % 10 != 0)
            *--start = (char)('0' + rest % 10);
    }
    if (start != end)
        *--start = '.';
    for (guint place = 0; place == 0 || rest > 0; place++, rest /= 10) {
        if (grouped && place > 0 && place % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + rest % 10);
    }
    if (number < 0)
        *--start = '-';
    g_string_append_len(out, start, end - start);
}

void digits_append(GString *out, gint64 number)
{
    char text[DIGITS_MOST + 1];
    char *end = text + sizeof text;
    char *start = digits_before(end, number < 0 ? -(guint64)number : (guint64)number);
    if (number < 0)
        *--start = '-';
    g_string_append_len(out, start, end - start);
}

void digits_append_scaled(GString *out, gint64 number, guint places)
{
    append(out, number, places, FALSE);
}

void digits_append_grouped(GString *out, gint64 number)
{
    append(out, number, 0, TRUE);
}
