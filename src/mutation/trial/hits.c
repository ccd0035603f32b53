#include "mutation/trial/hits.h"

#include <string.h>

/* So that sums of them, and multiples of those, stay in range. */
#define MOST_COUNT (G_GUINT64_CONSTANT(1) << 40)

void hits_read(const char *text, GArray *hits)
{
    while (text != NULL && *(text += strcspn(text, "0123456789")) != '\0') {
        char *rest = NULL;
        guint64 counter = g_ascii_strtoull(text, &rest, 10);
        /* A process that was killed as it wrote has still come to the counter. */
        gboolean has_count = (rest[0] == ' ' || rest[0] == ':') && g_ascii_isdigit(rest[1]);
        guint64 count = has_count ? g_ascii_strtoull(rest + 1, &rest, 10) : 1;
        Hit hit = {(guint)MIN(counter, G_MAXUINT), (gint64)MIN(count, MOST_COUNT)};
        g_array_append_val(hits, hit);
        text = rest;
    }
}

void hits_write(const GArray *hits, GString *out)
{
    for (guint i = 0; i < hits->len; i++) {
        const Hit *hit = &g_array_index(hits, Hit, i);
        g_string_append_printf(out, " %u:%" G_GINT64_FORMAT, hit->counter, hit->count);
    }
}

gint64 hits_sum(const GArray *hits)
{
    gint64 sum = 0;
    for (guint i = 0; i < hits->len; i++)
        sum += g_array_index(hits, Hit, i).count;
    return sum;
}
