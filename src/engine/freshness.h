/* freshness.h: tells the files that a step wrote from those that were there before it. */
#ifndef ENGINE_FRESHNESS_H
#define ENGINE_FRESHNESS_H

#include <glib.h>

typedef struct Freshness Freshness;

/* Call before the step starts. `pattern` is an absolute glob. May wait a moment, so that a rewrite
 * cannot get the timestamp that the file has now. */
Freshness *freshness_new(const char *pattern);
void freshness_free(Freshness *freshness); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Freshness, freshness_free)

/* Call after it. Adds the path (char *) of each regular file that matches to one of the two. */
void freshness_sort(const Freshness *freshness, GPtrArray *fresh, GPtrArray *stale);

#endif
