/* view.h: shows a sweep that has been judged. */
#ifndef MUTATION_CUTS_VIEW_H
#define MUTATION_CUTS_VIEW_H

#include "mutation/cuts/cuts.h"
#include "report/mutation.h"

/* For the terminal, and under GitHub Actions also for its pages. */
void sweep_text(GString *out, const Sweep *sweep, const MutationView *view);
void sweep_json(GString *out, const Sweep *sweep, int exit_code);

#endif
