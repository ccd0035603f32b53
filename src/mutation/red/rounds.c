/* Runs the tests on the base, in rounds: each gets further than the last, by leaving out what did
 * not compile. */
#include "mutation/red/red.h"

#include "base/regex.h"
#include "mutation/inquiry.h"
#include "mutation/red/blame.h"
#include "mutation/red/cases.h"
#include "mutation/red/sides.h"
#include "mutation/rewrite.h"

/* What a compiler would have found, in a language that has none. */
static const char NAME_IS_MISSING[] =
    "\\b(Import|ModuleNotFound|Name|Reference)Error\\b|(?<!'NoneType' object) has no attribute '"
    "|unexpected keyword argument|is not (a function|a constructor|defined)\\b|Cannot find module";

typedef struct {
    Branch *branch;
    Inquiry *inquiry;
    gint round;
} Rounds;

static const Asked *first_with(const RedTest *test, Answer answer)
{
    for (guint i = 0; i < test->cases->len; i++) {
        if (((const Asked *)test->cases->pdata[i])->answer == answer)
            return test->cases->pdata[i];
    }
    return NULL;
}

static gboolean is_in_new_module(const RedTest *test)
{
    const ChangedFile *change = test->file->change;
    return g_str_has_suffix(change->path, ".rs") && g_strcmp0(change->path, change->old_path) != 0;
}

/* One failed row is enough. FALSE if something kept the test from running. */
static gboolean settle_by_cases(RedTest *test)
{
    const Asked *asked = first_with(test, ANSWER_FAILED);
    if (asked != NULL) {
        gboolean is_missing = asked->reason != NULL && regex_finds(NAME_IS_MISSING, asked->reason);
        red_test_settle(test, is_missing ? RED_NOT_BUILT : RED_FAILED, asked->reason);
    } else if ((asked = first_with(test, ANSWER_NOT_BUILT)) ||
               (asked = first_with(test, ANSWER_NOT_LOADED))) {
        red_test_settle(test, RED_PENDING, asked->reason);
    } else if (first_with(test, ANSWER_ABSENT) != NULL && is_in_new_module(test)) {
        red_test_settle(test, RED_NOT_BUILT, "the base has no such module");
    } else if ((asked = first_with(test, ANSWER_UNMEASURED)) ||
               (asked = first_with(test, ANSWER_ABSENT)) ||
               (asked = first_with(test, ANSWER_INCONCLUSIVE))) {
        red_test_settle(test, RED_UNMEASURED,
                        asked->answer == ANSWER_INCONCLUSIVE ? "it is inconclusive on the base"
                                                             : asked->reason);
    } else {
        red_test_settle(test, RED_GREEN,
                        first_with(test, ANSWER_SKIPPED) != NULL ? "it skips itself there" : NULL);
    }
    return test->status != RED_PENDING;
}

static gboolean revert_build_files(Branch *branch)
{
    for (guint i = 0; !branch->reverts_build && i < branch->files->len; i++) {
        if (((const BranchFile *)branch->files->pdata[i])->side == SIDE_BUILD) {
            branch->reverts_build = TRUE;
            g_ptr_array_add(branch->result->notes,
                            g_strdup("the base's code did not build with this branch's build "
                                     "files, so those went back too"));
            return TRUE;
        }
    }
    return FALSE;
}

static GPtrArray *pending_tests(const Branch *branch)
{
    GPtrArray *tests = g_ptr_array_new();
    for (guint i = 0; i < branch->tests->len; i++) {
        if (((const RedTest *)branch->tests->pdata[i])->status == RED_PENDING)
            g_ptr_array_add(tests, branch->tests->pdata[i]);
    }
    return tests;
}

/* Whether another round may settle more. */
static gboolean run_round(const Rounds *rounds, guint worker)
{
    Branch *branch = rounds->branch;
    g_autoptr(GPtrArray) tests = pending_tests(branch);
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    for (guint i = 0; i < tests->len; i++)
        g_ptr_array_extend(cases, ((RedTest *)tests->pdata[i])->cases, NULL, NULL);
    if (cases->len == 0)
        return FALSE;
    g_autoptr(GArray) edits = sides_edits(branch);
    g_autoptr(GPtrArray) trials = inquiry_ask(rounds->inquiry, worker, edits, cases);
    gboolean is_done = TRUE;
    for (guint i = 0; i < tests->len; i++)
        is_done &= settle_by_cases(tests->pdata[i]);
    return !is_done && (blame_errors(branch, trials) || revert_build_files(branch));
}

static void run_rounds(Lab *lab G_GNUC_UNUSED, guint worker, guint item G_GNUC_UNUSED,
                       gpointer data)
{
    Rounds *rounds = data;
    do
        g_atomic_int_inc(&rounds->round);
    while (run_round(rounds, worker));
}

static void show_round(GString *line, gpointer data)
{
    gint round = g_atomic_int_get(&((Rounds *)data)->round);
    if (round > 1)
        g_string_append_printf(line, "  round %d, without what does not compile", round);
}

/* An error that is in no test proves nothing about one. */
static void leave_unmeasured(const Branch *branch, gboolean answers_stand)
{
    for (guint i = 0; i < branch->tests->len; i++) {
        RedTest *test = branch->tests->pdata[i];
        g_autofree char *reason =
            test->reason == NULL
                ? NULL
                : g_strconcat("it could not run on the base: ", test->reason, NULL);
        if (!answers_stand || test->status == RED_PENDING)
            red_test_settle(test, RED_UNMEASURED, answers_stand ? reason : NULL);
        g_ptr_array_set_size(test->cases, 0);
    }
}

/* Nothing would be gained by a run for tests that are marked never to run. */
static gboolean settle_if_all_skipped(const GPtrArray *tests)
{
    for (guint i = 0; i < tests->len; i++) {
        const SourceTest *source = ((const RedTest *)tests->pdata[i])->source;
        if (source == NULL || !(source->flags & TEST_SKIPPED))
            return FALSE;
    }
    for (guint i = 0; i < tests->len; i++)
        red_test_settle(tests->pdata[i], RED_SKIPPED, "it is skipped on this branch");
    return TRUE;
}

ExitCode red_carry_out(Branch *branch, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    g_autoptr(GPtrArray) tests = pending_tests(branch);
    if (settle_if_all_skipped(tests))
        return EXIT_PASSED;
    g_autoptr(Filter) filter = NULL;
    for (guint i = 0; i < tests->len; i++) {
        RedTest *test = tests->pdata[i];
        test->filter = cases_filter(test);
        filter = filter_join(FILTER_OR, filter, filter_copy(test->filter));
    }
    const RedRequest *request = branch->request;
    g_autoptr(GArray) none = trial_edits_new();
    InquiryOptions options = {request->lab, filter, none, 1,
                              "give the suite of these tests a `runner` or `results`, so that its "
                              "cases have names; for an opt-in lane, use --lane"};
    options.lab.settings = branch->settings;
    options.lab.selection = (TrialSelection){request->lanes, request->settings.params};
    options.lab.result = branch->result;
    ExitCode code = EXIT_PASSED;
    Rounds rounds = {branch, inquiry_open(&options, &code, error)};
    if (rounds.inquiry == NULL)
        return code;
    if (inquiry_baseline(rounds.inquiry) != NULL) {
        cases_assign(branch, inquiry_baseline(rounds.inquiry));
        inquiry_each(rounds.inquiry,
                     &(LabBatch){"on the base", 1, run_rounds, show_round, &rounds});
    } else {
        inquiry_explain(rounds.inquiry, branch->baseline_failures);
    }
    leave_unmeasured(branch, inquiry_close(rounds.inquiry));
    branch->result->duration_us = g_get_monotonic_time() - began_us;
    return EXIT_PASSED;
}
