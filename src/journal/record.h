/* record.h: the files in a journal's folder. Each is whole or absent, and durable once written. */
#ifndef JOURNAL_RECORD_H
#define JOURNAL_RECORD_H

#include <glib.h>

typedef struct {
    char *path;
    char *written;  /* The digest of what proctor wrote; NULL if it removed the file. */
    char *original; /* The digest of what was there; NULL if nothing was. */
} RecordedFile;

/* One batch of writes. */
typedef struct {
    GArray *files;      /* RecordedFile */
    GPtrArray *folders; /* char *: those that it makes, parents first. */
} Record;

Record *record_new(void);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Records are numbered from 1, with no gaps. */
char *record_path(const char *folder, guint number);
/* Where the original of a record's file is kept. */
char *record_saved_path(const char *folder, guint number, guint file);
/* Where the new content of `path` waits, beside it, until it is whole. */
char *record_draft_path(const char *folder, const char *path);

gboolean record_write(const Record *record, const char *path, GError **error);
Record *record_read(const char *path, GError **error);

gboolean record_write_claim(const char *folder, const char *run, char *const *paths,
                            GError **error);
/* The claimed paths; none if the journal died before it claimed any. `*run` is then NULL. */
char **record_read_claim(const char *folder, char **run, GError **error);

#endif
