/* undo.h: takes back what a journal's folder records. It may be cut short and run again. */
#ifndef JOURNAL_UNDO_H
#define JOURNAL_UNDO_H

#include <glib.h>

typedef enum {
    UNDO_AT_ONCE, /* A file that has changed is saved, and the original takes its place. */
    UNDO_LATER,   /* A file that has changed stays, and the original is saved. */
} UndoTime;

/* The caller holds the journal's lock, and removes the folder afterwards. */
gboolean undo_journal(const char *folder, UndoTime time, GPtrArray *notes, GError **error);

#endif
