#include "mutation/trial/hits.h"

#include "tree/find.h"

#include <glib/gstdio.h>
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

/* One Hit for each counter, however many processes there were. */
static void add_up(GArray *hits)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    guint kept = 0;
    for (guint i = 0; i < hits->len; i++) {
        Hit hit = g_array_index(hits, Hit, i);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, GUINT_TO_POINTER(hit.counter)));
        if (place != 0) {
            g_array_index(hits, Hit, place - 1).count += hit.count;
            continue;
        }
        g_array_index(hits, Hit, kept++) = hit;
        g_hash_table_insert(places, GUINT_TO_POINTER(hit.counter), GUINT_TO_POINTER(kept));
    }
    g_array_set_size(hits, kept);
}

gboolean hits_take_folder(const char *folder, GArray *hits)
{
    gboolean went_over = FALSE;
    g_autoptr(GPtrArray) names = tree_find(folder, "*");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL)) {
            hits_read(text, hits);
            went_over |= strstr(text, "over") != NULL;
        }
        (void)g_unlink(path);
    }
    add_up(hits);
    return went_over;
}
