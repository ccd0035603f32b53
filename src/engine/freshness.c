#include "engine/freshness.h"

#include "os/file.h"
#include "tree/find.h"

enum {
    FINE_TICK_US = 12000,     /* A kernel stamps files from a clock that moves in ticks. */
    COARSE_TICK_US = 2000000, /* Some file systems keep whole seconds, or every other one. */
    CLOCK_SKEW_US = 30000000, /* Between this machine and a file server or container. */
};

struct Freshness {
    char *pattern;
    gint64 began_us;
    GHashTable *before; /* Path to OsFileInfo; NULL if nothing matched. */
};

Freshness *freshness_new(const char *pattern)
{
    Freshness *freshness = g_new0(Freshness, 1);
    freshness->pattern = g_strdup(pattern);
    freshness->began_us = g_get_real_time();
    g_autoptr(GPtrArray) paths = tree_find("/", pattern);
    if (paths->len == 0)
        return freshness;

    freshness->before = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    gint64 wait_us = 0;
    for (guint i = 0; i < paths->len; i++) {
        OsFileInfo info;
        if (os_file_info(paths->pdata[i], true, &info) != 0)
            continue;
        g_hash_table_insert(freshness->before, g_strdup(paths->pdata[i]),
                            g_memdup2(&info, sizeof info));
        gint64 tick_us = info.modified_ns % 1000000000 == 0 ? COARSE_TICK_US : FINE_TICK_US;
        gint64 age_us = freshness->began_us - info.modified_ns / 1000;
        if (age_us > -tick_us)
            wait_us = MAX(wait_us, tick_us - age_us);
    }
    if (wait_us > 0)
        g_usleep((gulong)wait_us);
    return freshness;
}

void freshness_free(Freshness *freshness)
{
    if (freshness == NULL)
        return;
    g_free(freshness->pattern);
    g_clear_pointer(&freshness->before, g_hash_table_unref);
    g_free(freshness);
}

static gboolean is_fresh(const Freshness *freshness, const char *path, const OsFileInfo *now)
{
    /* An old report that was moved or copied into place keeps its date. */
    if (now->modified_ns / 1000 < freshness->began_us - CLOCK_SKEW_US)
        return FALSE;
    const OsFileInfo *then =
        freshness->before != NULL ? g_hash_table_lookup(freshness->before, path) : NULL;
    return then == NULL || then->modified_ns != now->modified_ns || then->size != now->size;
}

void freshness_sort(const Freshness *freshness, GPtrArray *fresh, GPtrArray *stale)
{
    g_autoptr(GPtrArray) paths = tree_find("/", freshness->pattern);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        OsFileInfo info;
        if (os_file_info(path, true, &info) == 0 && info.kind == OS_FILE_REGULAR)
            g_ptr_array_add(is_fresh(freshness, path, &info) ? fresh : stale, g_strdup(path));
    }
}
