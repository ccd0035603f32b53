/* nearest.h: finds what a mistyped word was meant to be. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include <glib.h>

/* Edits that turn one word into the other. Letter case is free, and swapping neighbours is one. */
guint nearest_distance(const char *a, const char *b);

/* The entry of `known` (which ends in NULL) closest to `word`, or NULL when none is plausible. */
const char *nearest_word(const char *word, const char *const *known);

#endif
