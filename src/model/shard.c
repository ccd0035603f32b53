#include "model/shard.h"

#include "base/diag.h"

static gboolean read_part(char *text, guint64 most, guint64 *number)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, most, number, NULL);
}

gboolean shard_parse(const char *text, Shard *shard, GError **error)
{
    if (text == NULL)
        return TRUE;
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 number;
    guint64 count;
    if (g_strv_length(parts) != 2 || !read_part(parts[1], MOST_SHARDS, &count) ||
        !read_part(parts[0], count, &number)) {
        diag_set(error, "bad value '%s' for --shard", text);
        return diag_next(error, "write I/N, such as 2/4: I counts from 1 to N, and N is at most %d",
                         MOST_SHARDS);
    }
    *shard = (Shard){(guint)number, (guint)count};
    return TRUE;
}
