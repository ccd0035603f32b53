/* stamp.h: the content that a build read and made, and the file that remembers it. */
#ifndef HOST_STAMP_H
#define HOST_STAMP_H

#include "host/file_set.h"

#include <glib.h>

typedef enum {
    STAMP_INPUTS,
    STAMP_OUTPUTS,
    STAMP_SIDES,
} StampSide;

typedef enum {
    STAMPED_WRITTEN = 1 << 0,  /* An output that a build with these parameters has written. */
    STAMPED_BORROWED = 1 << 1, /* One that only a build with other parameters has. */
} StampedFlag;

typedef struct {
    guint64 mark;   /* 0 if it proves nothing, and the file must be read again. */
    guint64 digest; /* 0 equals no content. */
    guint8 flags;   /* StampedFlag */
    char path[];
} Stamped;

/* All that is needed to see that nothing was touched. */
typedef struct {
    guint64 recipe;            /* Of the command, the parameters and the globs. */
    guint64 sums[STAMP_SIDES]; /* As FileSet.sum; 0 proves nothing. */
    guint64 identity;          /* Of the content. */
} StampHead;

typedef struct {
    StampHead head;
    GHashTable *files[STAMP_SIDES]; /* From a path to its Stamped *. */
} Stamp;

Stamp *stamp_new(guint64 recipe);
void stamp_free(Stamp *stamp); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stamp, stamp_free)

/* Replaces any entry with that path. */
Stamped *stamp_add(Stamp *stamp, StampSide side, const char *path);
/* NULL if there is none. Accepts a NULL `stamp`. */
Stamped *stamp_find(const Stamp *stamp, StampSide side, const char *path);
/* Fills one side from `set`. Reads only the files whose marks `known` (may be NULL) lacks. */
void stamp_fill(Stamp *stamp, StampSide side, const char *root, const FileSet *set,
                const Stamp *known);

/* A file that is missing, damaged or of another version is no stamp. */
gboolean stamp_read_head(const char *path, StampHead *head);
Stamp *stamp_read(const char *path);
/* Sets the identity first. With no `path`, does only that. */
gboolean stamp_write(Stamp *stamp, const char *path, GError **error);

#endif
