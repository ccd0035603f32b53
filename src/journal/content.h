/* content.h: what the journal does to one file. */
#ifndef JOURNAL_CONTENT_H
#define JOURNAL_CONTENT_H

#include <glib.h>

char *content_digest(GBytes *content);
/* `*digest` is NULL if nothing is at `path`, and "" if that is no regular file. */
gboolean content_digest_at(const char *path, char **digest, GError **error);

/* Gives the file at `path` a second, durable home at `copy`. */
gboolean content_keep(const char *path, const char *copy, GError **error);

/* Replaces the file at `path` in one step, by way of `draft`. `mode` is for a new file. */
gboolean content_replace(const char *path, const char *draft, GBytes *content, guint mode,
                         GError **error);
/* A file that is gone already is no error. */
gboolean content_remove(const char *path, GError **error);
/* As content_replace(), with what content_keep() saved, which gets the present time. */
gboolean content_put_back(const char *path, const char *draft, const char *saved, GError **error);

/* Keeps the file or folder at `source` in the state folder, where nothing ever removes it, under
 * the name of `path`. Returns where. `source` itself may or may not remain. */
char *content_rescue(const char *source, const char *path, GError **error);

#endif
