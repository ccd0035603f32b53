/* wording.h: phrases that several findings share. */
#ifndef VERDICT_WORDING_H
#define VERDICT_WORDING_H

#include <glib.h>

/* "a, b, c and 4 more" */
char *wording_list(const char *const *names, guint count);

static inline const char *wording_plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

#endif
