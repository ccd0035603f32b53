/* judge.h: what a trial's run says about its edits. Touches no file or process. */
#ifndef MUTATION_TRIAL_JUDGE_H
#define MUTATION_TRIAL_JUDGE_H

#include "mutation/trial/order.h"

#include <glib.h>

/* Sets the outcome and the reason. `usual` is what the unchanged project takes. */
void trial_judge(Trial *trial, const TrialEnding *ending, const TrialRequest *request,
                 const TrialLimits *limits, const TrialCost *usual);

#endif
