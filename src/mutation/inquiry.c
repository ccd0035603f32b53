#include "mutation/inquiry.h"

#include "report/closing.h"
#include "results/short_name.h"
#include "verdict/weight.h"

#include <string.h>

struct Inquiry {
    InquiryOptions options;
    Lab *lab;
    gboolean stands;
    char *groups, *filter; /* The baseline's filter, before and after widen(). */
    GMutex lock;
    GHashTable *controls; /* A Question's `key` to its Trial on the unchanged code. */
};

/* One trial's worth of cases. */
typedef struct {
    const GPtrArray *cases;
    gboolean is_exact; /* They are selected by name, and not by group. */
    GPtrArray *words;
    char *filter, *key;
    gboolean is_as_baseline;
} Question;

typedef struct {
    Inquiry *inquiry;
    guint worker;
    const GArray *edits;
    GPtrArray *trials;
} Hearing;

void asked_free(gpointer asked)
{
    g_free(((Asked *)asked)->reason);
    g_free(asked);
}

/* A command with a report cannot be filtered, and runs only if the filter has its name. */
static char *widen(const Filter *filter, const Settings *settings)
{
    g_autoptr(Filter) wider = filter_copy(filter);
    for (guint i = 0; filter != NULL && i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        if (suite->runner == NULL && suite->results.required)
            wider = filter_join(FILTER_OR, wider, filter_condition(NULL, "=", suite->name));
    }
    return wider != NULL ? filter_format(wider) : NULL;
}

static void reword_hint(const Inquiry *inquiry)
{
    const GPtrArray *findings = inquiry->options.lab.result->findings;
    MutationFinding *last = findings->len > 0 ? findings->pdata[findings->len - 1] : NULL;
    if (last != NULL && g_str_equal(last->code, "baseline-empty")) {
        g_free(last->hint);
        last->hint = g_strdup(inquiry->options.hint_if_empty);
    }
}

/* A trial's answer does not carry them. */
static void add_short_names(const RunResult *run)
{
    for (guint i = 0; i < run->suites->len; i++) {
        const Report *report = ((const SuiteResult *)run->suites->pdata[i])->report;
        for (guint n = 0; n < report->cases->len; n++) {
            TestCase *test = report_case(report, n);
            test->short_name = name_without_fixture(test->name, test->fixture);
        }
    }
}

Inquiry *inquiry_open(const InquiryOptions *options, ExitCode *code, GError **error)
{
    Inquiry *inquiry = g_new0(Inquiry, 1);
    inquiry->options = *options;
    inquiry->groups = options->filter != NULL ? filter_format(options->filter) : NULL;
    inquiry->filter = widen(options->filter, options->lab.settings);
    inquiry->options.lab.selection.filter = inquiry->filter;
    inquiry->controls =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)trial_free);
    g_mutex_init(&inquiry->lock);
    gboolean is_refusal = FALSE;
    inquiry->lab = lab_open(&inquiry->options.lab, &is_refusal, error);
    if (inquiry->lab == NULL) {
        *code = is_refusal ? EXIT_REFUSED : EXIT_BAD_INPUT;
        inquiry_close(inquiry);
        return NULL;
    }
    inquiry->stands = lab_baseline(inquiry->lab, (const TrialEdit *)options->harmless->data,
                                   options->harmless->len, options->most_trials);
    if (inquiry->stands)
        add_short_names(inquiry_baseline(inquiry));
    else
        reword_hint(inquiry);
    return inquiry;
}

const RunResult *inquiry_baseline(const Inquiry *inquiry)
{
    return inquiry->stands ? lab_reference(inquiry->lab)->run : NULL;
}

void inquiry_explain(const Inquiry *inquiry, GString *out)
{
    const Trial *baseline = lab_reference(inquiry->lab);
    if (baseline->outcome == TRIAL_PASSED || inquiry->options.lab.result->signal != 0)
        return;
    closing_put(&(Canvas){out}, baseline->run, CLOSING_FULL, FALSE);
    g_string_append_c(out, '\n');
}

gboolean inquiry_each(Inquiry *inquiry, const LabBatch *batch)
{
    return lab_each(inquiry->lab, batch);
}

gboolean inquiry_close(Inquiry *inquiry)
{
    gboolean held = lab_close(inquiry->lab) == LAB_HELD_STILL;
    g_hash_table_unref(inquiry->controls);
    g_mutex_clear(&inquiry->lock);
    g_free(inquiry->groups);
    g_free(inquiry->filter);
    g_free(inquiry);
    return held;
}

void inquiry_judge(MutationResult *result, Severity least)
{
    for (guint i = 0; i < result->findings->len; i++)
        least = MAX(least, ((const MutationFinding *)result->findings->pdata[i])->severity);
    result->verdict = result->signal != 0 ? VERDICT_INTERRUPTED : weight_verdict(least);
}

static Question question_new(const Inquiry *inquiry, const GPtrArray *cases, gboolean is_exact)
{
    Question question = {cases, is_exact, g_ptr_array_new()};
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    g_autoptr(Filter) filter = NULL;
    for (guint i = 0; i < cases->len; i++) {
        const Asked *asked = cases->pdata[i];
        if (!g_ptr_array_find_with_equal_func(question.words, asked->suite->name, g_str_equal,
                                              NULL))
            g_ptr_array_add(question.words, asked->suite->name);
        if (is_exact)
            filter = filter_join(FILTER_OR, filter, filter_condition(NULL, "=", asked->test->name));
        else if (g_hash_table_add(groups, (gpointer)asked->group))
            filter = filter_join(FILTER_OR, filter, filter_copy(asked->group));
    }
    g_ptr_array_add(question.words, NULL);
    g_autofree char *chosen = filter != NULL ? filter_format(filter) : NULL;
    g_autofree char *suites = g_strjoinv("\n", (char **)question.words->pdata);
    question.is_as_baseline = g_strcmp0(chosen, inquiry->groups) == 0;
    question.filter = widen(filter, inquiry->options.lab.settings);
    question.key = g_strconcat(suites, "\n", chosen, NULL);
    return question;
}

static void question_clear(Question *question)
{
    g_ptr_array_unref(question->words);
    g_free(question->filter);
    g_free(question->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

static Trial *put_question(const Hearing *hearing, const Question *question, const GArray *edits)
{
    TrialSelection selection = {(char *const *)question->words->pdata,
                                hearing->inquiry->options.lab.selection.params, question->filter};
    TrialRequest request = {edits != NULL ? (const TrialEdit *)edits->data : NULL,
                            edits != NULL ? edits->len : 0, &selection};
    return lab_try(hearing->inquiry->lab, hearing->worker, &request);
}

static const Trial *control_for(const Hearing *hearing, const Question *question)
{
    Inquiry *inquiry = hearing->inquiry;
    g_mutex_lock(&inquiry->lock);
    Trial *control = g_hash_table_lookup(inquiry->controls, question->key);
    g_mutex_unlock(&inquiry->lock);
    if (control != NULL)
        return control;
    g_autoptr(Trial) fresh = put_question(hearing, question, NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inquiry->lock);
    if (!g_hash_table_contains(inquiry->controls, question->key))
        g_hash_table_insert(inquiry->controls, g_strdup(question->key), g_steal_pointer(&fresh));
    return g_hash_table_lookup(inquiry->controls, question->key);
}

static char *case_key(const SuiteResult *suite, const TestCase *test)
{
    return g_strconcat(suite->id, "\n", test->name, NULL);
}

/* Of cases with one name, a failed one stands for all. */
static GHashTable *index_cases(const Trial *trial)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < trial->run->suites->len; i++) {
        const SuiteResult *suite = trial->run->suites->pdata[i];
        for (guint n = 0; n < suite->report->cases->len; n++) {
            TestCase *test = report_case(suite->report, n);
            g_autofree char *key = case_key(suite, test);
            if (test->status == CASE_FAILED || !g_hash_table_contains(index, key))
                g_hash_table_insert(index, g_steal_pointer(&key), test);
        }
    }
    return index;
}

static const TestCase *find_case(GHashTable *index, const Asked *asked)
{
    g_autofree char *key = case_key(asked->suite, asked->test);
    return g_hash_table_lookup(index, key);
}

static const SuiteResult *find_suite(const Trial *trial, const Asked *asked)
{
    for (guint i = 0; i < trial->run->suites->len; i++) {
        const SuiteResult *suite = trial->run->suites->pdata[i];
        if (g_str_equal(suite->id, asked->suite->id))
            return suite;
    }
    return NULL;
}

static void settle(Asked *asked, Answer answer, const char *reason)
{
    asked->answer = answer;
    g_free(asked->reason);
    asked->reason = reason != NULL ? g_strndup(reason, strcspn(reason, "\r\n")) : NULL;
}

/* A command that fails before any case has begun may only be unable to start. */
static gboolean broke_off(const Trial *trial, const SuiteResult *suite)
{
    if (trial->outcome == TRIAL_HUNG)
        return TRUE;
    return trial->outcome == TRIAL_FAILED && suite != NULL &&
           (suite->report->unfinished->len > 0 ||
            findings_contain(suite->findings, FINDING_CRASHED) ||
            (findings_contain(suite->findings, FINDING_EXIT_STATUS) && suite->counts.total > 0));
}

/* Then not even the cases that it reported are evidence. */
static gboolean is_spoilt(const Trial *trial)
{
    g_autoptr(GPtrArray) findings = run_result_all_findings(trial->run);
    return trial->outcome == TRIAL_UNMEASURED &&
           !findings_contain(findings, FINDING_INCONCLUSIVE) &&
           !findings_contain(findings, FINDING_NO_TESTS) &&
           !findings_contain(findings, FINDING_TOO_FEW_TESTS) &&
           !findings_contain(findings, FINDING_INCOMPLETE_RESULTS);
}

static gboolean take_reported(Asked *asked, const Trial *trial, const TestCase *test)
{
    static const Answer answers[] = {[CASE_PASSED] = ANSWER_PASSED,
                                     [CASE_FAILED] = ANSWER_FAILED,
                                     [CASE_SKIPPED] = ANSWER_SKIPPED,
                                     [CASE_INCONCLUSIVE] = ANSWER_INCONCLUSIVE};
    const SuiteResult *suite = find_suite(trial, asked);
    /* A command that builds as it tests fails its one case when the build does. */
    if (test == NULL || (trial->outcome == TRIAL_NOT_BUILT && suite->counts.passed == 0))
        return FALSE;
    /* What was reported as the process was ended says nothing about the case. */
    if (trial->outcome == TRIAL_HUNG && test->status != CASE_PASSED && test->status != CASE_FAILED)
        return FALSE;
    settle(asked, answers[test->status], test->message);
    return TRUE;
}

/* For a case that the trial did not report. FALSE if a narrower question may yet answer it. */
static gboolean take_missing(Asked *asked, const Trial *trial, const Question *question)
{
    const SuiteResult *suite = find_suite(trial, asked);
    gboolean is_alone =
        (question->is_exact && question->cases->len == 1) || asked->suite->report->cases->len == 1;
    gboolean broke = broke_off(trial, suite);
    gboolean is_culprit = broke && suite != NULL && suite->report->unfinished->len == 1 &&
                          g_str_equal(suite->report->unfinished->pdata[0], asked->test->name);
    if (trial->outcome == TRIAL_NOT_BUILT)
        settle(asked, ANSWER_NOT_BUILT, trial->reason);
    else if (is_culprit || (broke && is_alone && question->words->len == 2))
        settle(asked, ANSWER_FAILED, trial->reason);
    else if (broke && asked->suite->selects_cases)
        return FALSE;
    else if (suite == NULL || broke)
        settle(asked, ANSWER_UNMEASURED, trial->reason);
    else if (suite->verdict == VERDICT_FAILED)
        settle(asked, ANSWER_NOT_LOADED, trial->reason);
    else if (verdict_stands(suite->verdict) || findings_contain(suite->findings, FINDING_NO_TESTS))
        settle(asked, ANSWER_ABSENT, "it was not among the results");
    else
        settle(asked, ANSWER_UNMEASURED, trial->reason);
    return TRUE;
}

static void confirm_failures(const Hearing *hearing, const Question *question)
{
    g_autoptr(GHashTable) index = NULL;
    for (guint i = 0; !question->is_as_baseline && i < question->cases->len; i++) {
        Asked *asked = question->cases->pdata[i];
        if (asked->answer != ANSWER_FAILED)
            continue;
        if (index == NULL)
            index = index_cases(control_for(hearing, question));
        const TestCase *test = find_case(index, asked);
        if (test == NULL || test->status != CASE_PASSED)
            settle(asked, ANSWER_UNMEASURED,
                   "without the other tests, it does not pass on the unchanged code either");
    }
}

/* Adds to `queue` the sets of cases that are to be asked again. */
static void hear(const Hearing *hearing, const GPtrArray *cases, gboolean is_exact, GQueue *queue)
{
    g_auto(Question) question = question_new(hearing->inquiry, cases, is_exact);
    Trial *trial = put_question(hearing, &question, hearing->edits);
    g_ptr_array_add(hearing->trials, trial);
    for (guint i = 0; i < cases->len; i++)
        settle(cases->pdata[i], ANSWER_UNMEASURED, trial->reason);
    if (is_spoilt(trial))
        return;

    g_autoptr(GHashTable) index = index_cases(trial);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (guint i = 0; i < cases->len; i++) {
        if (!take_reported(cases->pdata[i], trial, find_case(index, cases->pdata[i])))
            g_ptr_array_add(missing, cases->pdata[i]);
    }
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (guint i = 0; i < missing->len; i++) {
        Asked *asked = missing->pdata[i];
        gboolean is_settled = take_missing(asked, trial, &question);
        /* Some tools stop at a failure, as Go does at a panic. */
        gboolean was_cut_off = asked->answer == ANSWER_NOT_LOADED && asked->suite->selects_cases &&
                               find_suite(trial, asked)->counts.failed > 0 &&
                               (missing->len < cases->len || !is_exact);
        if (!is_settled || was_cut_off)
            g_ptr_array_add(open, asked);
    }
    confirm_failures(hearing, &question);

    /* Each new question is narrower than this one, so the asking ends. */
    if (open->len == cases->len && open->len > 1 && is_exact) {
        GPtrArray *half = g_ptr_array_new();
        while (half->len < open->len)
            g_ptr_array_insert(half, 0, g_ptr_array_steal_index(open, open->len - 1));
        g_queue_push_tail(queue, half);
    }
    if (open->len > 0 && (open->len < cases->len || !is_exact))
        g_queue_push_tail(queue, g_steal_pointer(&open));
}

GPtrArray *inquiry_ask(Inquiry *inquiry, guint worker, const GArray *edits, const GPtrArray *cases)
{
    Hearing hearing = {inquiry, worker, edits,
                       g_ptr_array_new_with_free_func((GDestroyNotify)trial_free)};
    GQueue queue = G_QUEUE_INIT;
    hear(&hearing, cases, FALSE, &queue);
    while (!g_queue_is_empty(&queue)) {
        g_autoptr(GPtrArray) some = g_queue_pop_head(&queue);
        hear(&hearing, some, TRUE, &queue);
    }
    return hearing.trials;
}
