/* anchor.h: where an edit of a cut lies in its file, and what it puts there. */
#ifndef MUTATION_CUTS_ANCHOR_H
#define MUTATION_CUTS_ANCHOR_H

#include "mutation/cuts/map.h"
#include "source/parse.h"

/* Adds the edit to `splices` (see rewrite.h), and gives the line of its match. `file` is parsed if
 * it has a language. 0 with an error, which has no place, unless it matches exactly once. */
guint anchor_place(const SourceFile *file, const CutEdit *edit, GArray *splices, GError **error);

#endif
