#include "mutation/solo.h"

/* A test that fails whenever it runs alone would seem to kill everything. */
static gboolean passes_alone(Campaign *campaign, guint worker, const Guess *guess,
                             const TrialRequest *terms)
{
    Alone alone = killers_alone(campaign->killers, guess);
    if (alone != ALONE_UNKNOWN)
        return alone == ALONE_PASSES;
    TrialRequest request = {.first_suite = guess->suite,
                            .first_cases = guess->cases,
                            .only_first = TRUE,
                            .stops_early = TRUE};
    request.weave.mutants = trial_request_is_woven(terms) ? "" : NULL;
    g_autoptr(Trial) trial = lab_try(campaign->lab, worker, &request);
    gboolean passes = trial->outcome == TRIAL_PASSED;
    killers_set_alone(campaign->killers, guess, passes ? ALONE_PASSES : ALONE_FAILS);
    return passes;
}

static Trial *try_once(Campaign *campaign, guint worker, const Mutant *mutant,
                       const TrialRequest *request)
{
    if (trial_request_is_woven(request))
        return lab_try(campaign->lab, worker, request);
    g_autoptr(GBytes) content = mutant_apply(mutant);
    return campaign_try(campaign, worker, mutant->file, content, request);
}

static void prefer(Guess *guess, GPtrArray *reaching)
{
    guint place = 0;
    for (guint i = 0; i < guess->suite_order->len; i++) {
        if (g_ptr_array_find_with_equal_func(reaching, guess->suite_order->pdata[i], g_str_equal,
                                             NULL))
            g_ptr_array_insert(guess->suite_order, (gint)place++,
                               g_ptr_array_steal_index(guess->suite_order, i));
    }
    if (guess->suite != NULL &&
        !g_ptr_array_find_with_equal_func(reaching, guess->suite, g_str_equal, NULL))
        guess->suite = NULL;
}

Trial *solo_try(Campaign *campaign, guint worker, const Mutant *mutant, const TrialRequest *terms,
                GPtrArray *reaching)
{
    if (campaign->by_test)
        return try_once(campaign, worker, mutant, terms);
    g_auto(Guess) guess = killers_guess(campaign->killers, mutant);
    if (reaching != NULL && mutant->test == NULL)
        prefer(&guess, reaching);
    TrialRequest request = *terms;
    request.stops_early = TRUE;
    /* Out of turn, a test might read what another test wrote with the unchanged code. */
    gboolean may_meet_stale = lab_reference(campaign->lab)->has_left_files && mutant->test == NULL;
    request.suite_order = may_meet_stale ? NULL : guess.suite_order;
    request.first_suite = may_meet_stale ? NULL : guess.suite;
    request.first_cases = guess.cases;
    request.only_first = mutant->test != NULL;
    Trial *trial = try_once(campaign, worker, mutant, &request);
    if (!trial->by_first || trial->outcome == TRIAL_PASSED || trial->outcome == TRIAL_NOT_BUILT ||
        trial->went_over ||
        (trial->outcome != TRIAL_UNMEASURED && passes_alone(campaign, worker, &guess, terms)))
        return trial;
    trial_free(trial);
    request.first_suite = NULL;
    return try_once(campaign, worker, mutant, &request);
}
