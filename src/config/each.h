/* each.h: the matches of an `each`, and their names. */
#ifndef CONFIG_EACH_H
#define CONFIG_EACH_H

#include "runners/runner.h"

#include <glib.h>

typedef struct {
    char *path; /* Relative to the root, unless the pattern leads outside it. */
    char *stem; /* Its name without the extension, and longer where that would not be unique. */
} Member;

/* Member *, in order. A match that `runner` knows as a list of projects stands for those. */
GPtrArray *each_members(const char *root, const char *pattern, const Runner *runner,
                        GError **error);

#endif
