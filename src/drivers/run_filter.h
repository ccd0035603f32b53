/* run_filter.h: the options that choose tests, as one filter. */
#ifndef DRIVERS_RUN_FILTER_H
#define DRIVERS_RUN_FILTER_H

#include "config/settings.h"
#include "model/filter.h"

#include <glib.h>

/* Each list ends in NULL, and may itself be NULL. A test must satisfy every list; of fixtures, and
 * of categories, any one is enough. */
typedef struct {
    char **filters;
    char **fixtures;
    char **categories;
    char **excluded_categories;
    char **selections; /* A name from the settings, or "!" and a name for its opposite. */
} FilterRequest;

/* `*filter` is NULL if nothing was asked for. */
gboolean run_filter_compose(const FilterRequest *request, const Settings *settings, Filter **filter,
                            GError **error);

#endif
