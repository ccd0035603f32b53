/* known.h: the baseline of known holes: lines of fixture, cut, short case name and result. */
#ifndef MUTATION_CUTS_KNOWN_H
#define MUTATION_CUTS_KNOWN_H

#include "mutation/cuts/cuts.h"

typedef struct KnownHoles KnownHoles;

/* With `may_be_new`, a missing file is an empty one. */
KnownHoles *known_read(const char *path, gboolean may_be_new, GError **error);
void known_free(KnownHoles *known); /* Accepts NULL. */

/* Marks the sweep's known holes, and adds a finding for each line that no longer holds; or else
 * updates the file. Lines of a pairing that was not measured stay as they are. */
void known_settle(Sweep *sweep);

#endif
