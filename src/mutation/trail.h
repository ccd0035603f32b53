/* trail.h: whether the files that the build and the tests look at, beyond the inventory, are as
 * they were at some earlier moment. A run that meets no changed file goes the same way as it did
 * then, so what it looks at now is all that it looked at before. */
#ifndef MUTATION_TRAIL_H
#define MUTATION_TRAIL_H

#include "base/json.h"
#include "base/json_writer.h"
#include "changes/inventory.h"

#include <glib.h>

typedef struct Trail Trail;

/* Notes the present moment. Borrows the arguments. */
Trail *trail_new(const Settings *settings, const Inventory *inventory);
void trail_free(Trail *trail); /* Accepts NULL. */
/* That moment, as members of the open object. */
void trail_put_moment(const Trail *trail, JsonWriter *json);

/* Whether it lies in a tool's cache or the build's outputs, which follow from the other files. */
gboolean trail_is_derived(const Trail *trail, const char *path);

/* `path` is absolute, and need not exist. */
void trail_add(Trail *trail, const char *path);
/* NULL, or an added path that has changed or gone since the moment that `json` holds. */
const char *trail_find_change(const Trail *trail, const Json *json);

#endif
