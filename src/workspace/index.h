/* index.h: what a repository's index holds, as `git ls-files` lists it. */
#ifndef WORKSPACE_INDEX_H
#define WORKSPACE_INDEX_H

#include "os/file.h"

#include <glib.h>

typedef struct {
    const char *path;   /* From the repository's top. */
    const char *staged; /* "MODE OBJECT STAGE" */
    guint32 marks;      /* Assume-unchanged, skip-worktree and intent-to-add. */
    /* The file as git last saw it hold those contents; all 0 when unknown. */
    guint32 size, changed_s;
    gint64 modified_ns;
} IndexEntry;

typedef struct {
    GArray *entries; /* IndexEntry, in git's order. */
    GString *text;   /* NULL, or what the entries point into. */
    OsFileInfo file; /* Of the index itself; all 0 when there is none. */
} Index;

/* Takes `listing`, the output of `ls-files -z --stage --debug`. */
void index_parse(Index *index, GString *listing);
void index_clear(Index *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Index, index_clear)

/* The entries below one folder, whose paths all share `prefix_length` bytes. */
typedef struct {
    const IndexEntry *first;
    guint count;
    gsize prefix_length;
} IndexRange;

IndexRange index_whole(const Index *index);
IndexRange index_folder(IndexRange range, const char *name);
/* `name` is relative to the range's folder. NULL when it is not tracked. */
const IndexEntry *index_find(IndexRange range, const char *name);

/* Whether the file that `info` describes is known to hold what `entry` has staged. */
gboolean index_vouches_for(const Index *index, const IndexEntry *entry, const OsFileInfo *info);
gboolean index_entry_holds(const IndexEntry *entry, const char *object);

/* The paths (borrowed, each once) that are staged differently in the two. */
GPtrArray *index_differences(const Index *before, const Index *after);

#endif
