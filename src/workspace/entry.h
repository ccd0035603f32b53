/* entry.h: one file, link or folder as it stood at some moment. Folders make these a tree. */
#ifndef WORKSPACE_ENTRY_H
#define WORKSPACE_ENTRY_H

#include "os/file.h"

#include <glib.h>

typedef enum {
    ENTRY_LEFT_ALONE = 1 << 0, /* Ignored or exempt: only its name is known. */
    ENTRY_TRACKED = 1 << 1,
    ENTRY_AS_STAGED = 1 << 2, /* It holds what the index says that it holds. */
    ENTRY_CACHE = 1 << 3,     /* Untracked, and of a kind that a test tool writes. */
    ENTRY_RECENT = 1 << 4,    /* So new that a further change might leave its times as they are. */
    ENTRY_DIGESTED = 1 << 5,
    ENTRY_MARKED = 1 << 6, /* Left alone because it holds a skip marker. */
} EntryFlag;

typedef struct {
    guint64 low, high;
} Digest;

typedef struct Entry {
    const char *name;
    struct Entry *children; /* Sorted by name. */
    guint32 child_count;
    guint32 flags; /* EntryFlag */
    OsFileInfo info;
    Digest digest; /* Of a file's contents, or of a link's target. */
    guint64 pack;  /* Which pack holds those bytes; 0 for none. */
    gint64 offset;
} Entry;

/* Frees what lies below `entry`. */
void entry_clear(Entry *entry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entry, entry_clear)

/* Fills the children of `folder` from `path`, one level deep. Gives 0 or an errno value. */
int entry_list(Entry *folder, const char *path);

/* NULL when there is none. Both accept a NULL `folder`. */
Entry *entry_child(const Entry *folder, const char *name);
/* The entry at `relative`, or the one that is left alone on the way to it. */
Entry *entry_below(const Entry *folder, const char *relative);

/* Visits all below `folder` that is not left alone, parents first. `path` is that of `folder`. */
typedef void (*EntryVisitor)(Entry *entry, const char *path, gpointer data);
void entry_walk(const Entry *folder, const char *path, EntryVisitor visit, gpointer data);

/* Reads the file or link at `path`, sets the digest, and passes the bytes to `sink` (NULL for
 * none), which gives 0 to go on. Gives 0 or an errno value: EAGAIN if `info` is out of date. With
 * `as_it_is`, `info` is brought up to date instead. */
typedef int (*EntrySink)(const char *bytes, gsize length, gpointer data);
int entry_read(Entry *entry, const char *path, gboolean as_it_is, EntrySink sink, gpointer data);

/* The same for `size` bytes at `offset` of an open file. */
int entry_read_range(int file, gint64 offset, gint64 size, Digest *digest, EntrySink sink,
                     gpointer data);

/* Whether nothing has touched the file between the two looks at it. */
gboolean file_info_same(const OsFileInfo *a, const OsFileInfo *b);
/* Whether a look at `now_us` (since 1970) fell in the same tick of the disk's clock as a change. */
gboolean file_info_recent(const OsFileInfo *info, gint64 now_us);

static inline gboolean entry_is_folder(const Entry *entry)
{
    return entry->info.kind == OS_FILE_FOLDER;
}

static inline gboolean digest_equal(Digest a, Digest b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
