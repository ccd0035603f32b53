/* view.h: shows a branch that has been judged, or under `only_lists` planned. */
#ifndef MUTATION_RED_VIEW_H
#define MUTATION_RED_VIEW_H

#include "mutation/red/red.h"
#include "report/mutation.h"

/* For the terminal, and under GitHub Actions also for its pages. */
void branch_text(GString *out, const Branch *branch, const MutationView *view);
void branch_json(GString *out, const Branch *branch, int exit_code);

#endif
