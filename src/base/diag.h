/* diag.h: errors with a cause, a place and a next step, carried in a GError.
 *
 * A cause starts in lower case and has no full stop. Any GError may be passed where one of these
 * is expected, and each `error` may be NULL. Only cli/ prints them. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include <glib.h>

/* Both return FALSE, so that a failing function can end with them. */
gboolean diag_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends ": " and the system's words for `code`, an errno value. */
gboolean diag_set_errno(GError **error, int code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Each adds to the error already set, replacing an earlier value, and returns FALSE. */
gboolean diag_at(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean diag_next(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The next step for an unknown `word`: the nearest of `known` (which ends in NULL), or else the
 * first few of them. Returns FALSE. */
gboolean diag_suggest(GError **error, const char *word, const char *const *known);

/* NULL when the error has none. */
const char *diag_place(const GError *error);
const char *diag_next_step(const GError *error);

#endif
