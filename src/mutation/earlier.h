/* earlier.h: the results of finished runs, which stand while nothing that they depend on changes.
 *
 * Call order: open before the baseline; reuse once the campaign has begun; gather before it ends;
 * close. All but open accept NULL. A record that cannot be read or written only costs time. */
#ifndef MUTATION_EARLIER_H
#define MUTATION_EARLIER_H

#include "mutation/campaign.h"

#include <glib.h>

typedef struct Earlier Earlier;

/* Borrows `settings`. `choices` is a digest of the options that a result depends on. NULL if the
 * files that it depends on cannot be listed. */
Earlier *earlier_open(const Settings *settings, char *const *words, guint64 choices);
/* Settles the mutants whose results stand, and has the others' former killers tried first. To learn
 * what else they depend on, it may run a trial with `harmless`. */
void earlier_reuse(Earlier *earlier, Campaign *campaign, const TrialRequest *harmless);
void earlier_gather(Earlier *earlier, const Campaign *campaign);
/* What was gathered is stored only with `keeps`. */
void earlier_close(Earlier *earlier, gboolean keeps);

#endif
