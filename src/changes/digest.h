/* digest.h: chains of hashes, in which order counts and no two texts run together. */
#ifndef CHANGES_DIGEST_H
#define CHANGES_DIGEST_H

#include "os/file.h"

#include <glib.h>
#include <string.h>
#include <xxhash.h>

static inline guint64 digest_number(guint64 digest, guint64 number)
{
    return XXH3_64bits_withSeed(&number, sizeof number, digest);
}

/* Accepts NULL. */
static inline guint64 digest_text(guint64 digest, const char *text)
{
    return XXH3_64bits_withSeed(text, text != NULL ? strlen(text) + 1 : 0, digest);
}

static inline char *digest_format(guint64 digest)
{
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", digest);
}

/* Changes when the file is replaced or written, or a folder gains or loses an entry. */
static inline guint64 digest_look(guint64 digest, const char *path)
{
    OsFileInfo info = {0};
    (void)os_file_info(path, true, &info);
    const gint64 facts[] = {info.size, info.modified_ns, info.changed_ns, (gint64)info.inode};
    return XXH3_64bits_withSeed(facts, sizeof facts, digest_text(digest, path));
}

#endif
