/* choice.h: the suites that the words of a command line name. */
#ifndef PLAN_CHOICE_H
#define PLAN_CHOICE_H

#include "config/settings.h"

#include <glib.h>

typedef struct {
    gboolean whole;
    GPtrArray *paths; /* NULL, or the absolute paths (char *) asked for within it. */
} SuiteChoice;

/* Fills `choices`, one for each of the settings' suites, and says whether a word was a path. With
 * no words it chooses every lane that is not opt-in. The caller frees each `paths`. */
gboolean choice_from_words(const Settings *settings, char *const *words, SuiteChoice *choices,
                           gboolean *by_path, GError **error);

#endif
