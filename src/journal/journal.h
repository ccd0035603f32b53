/* journal.h: temporary changes to users' files, which are undone even after proctor was killed.
 *
 * A change is recorded on the disk before it is made. A journal claims its paths from open to
 * close, against every other journal of this user. Undoing never destroys a version of a file that
 * proctor did not write: it saves that version, and says where. Paths are absolute. */
#ifndef JOURNAL_JOURNAL_H
#define JOURNAL_JOURNAL_H

#include <glib.h>

typedef struct Journal Journal;

typedef struct {
    char *const *paths;    /* Files or folders, ending in NULL, with their links resolved. */
    const char *run;       /* The name of the run that asks, */
    const char *outer_run; /* and NULL or that of the run around it, whose claims it shares. */
} JournalClaim;

/* Recovers a dead journal that claims one of the paths. Gives NULL with `*holder` set, and no
 * error, while a live one does: ask again later. */
Journal *journal_open(const JournalClaim *claim, GPtrArray *notes, char **holder, GError **error);

typedef struct {
    char *path;      /* At or below a claimed path. Missing folders are made. */
    GBytes *content; /* NULL removes the file. */
    guint mode;      /* For a file that is not there yet. */
} JournalWrite;

/* Each path may stand once. After a failure some may be written; closing undoes those, and
 * the journal can still be used. */
gboolean journal_write(Journal *journal, const JournalWrite *writes, guint count, GError **error);

/* Undoes every change, latest first, and frees the journal. Restored files get the present time, so
 * that builds notice. After a failure the rest is left to recovery. Accepts NULL. */
gboolean journal_close(Journal *journal, GPtrArray *notes, GError **error);

/* Undoes the journals whose processes are gone, and adds a note (char *) for each. A file that has
 * changed since stays as it is, because days may have passed. With `only_look` nothing changes. */
gboolean journal_recover(gboolean only_look, GPtrArray *notes, GError **error);

#endif
