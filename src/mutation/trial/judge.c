#include "mutation/trial/judge.h"

#include "base/regex.h"
#include "base/units.h"
#include "tree/path.h"

#include <string.h>

Footprint *footprint_new(FootprintKind kind, const char *suite)
{
    Footprint *footprint = g_new(Footprint, 1);
    *footprint = (Footprint){kind, g_strdup(suite), g_array_new(FALSE, FALSE, sizeof(Hit)),
                             g_ptr_array_new_with_free_func((GDestroyNotify)step_free)};
    return footprint;
}

void footprint_free(Footprint *footprint)
{
    g_free(footprint->suite);
    g_array_unref(footprint->hits);
    g_ptr_array_unref(footprint->hosts);
    g_free(footprint);
}

Trial *trial_new(void)
{
    Trial *trial = g_new0(Trial, 1);
    trial->run = run_result_new();
    trial->footprints = g_ptr_array_new_with_free_func((GDestroyNotify)footprint_free);
    return trial;
}

void trial_free(Trial *trial)
{
    if (trial == NULL)
        return;
    run_result_free(trial->run);
    g_free(trial->reason);
    g_ptr_array_unref(trial->footprints);
    g_free(trial->log);
    g_free(trial);
}

/* Takes `reason`. */
static void conclude(Trial *trial, TrialOutcome outcome, char *reason)
{
    trial->outcome = outcome;
    trial->reason = reason;
}

static char *describe(const Finding *finding)
{
    return finding->suite != NULL ? g_strdup_printf("%s: %s", finding->suite, finding->message)
                                  : g_strdup(finding->message);
}

static char *describe_excess(Excess excess, const TrialLimits *limits, gboolean was_building)
{
    g_autofree char *amount = NULL;
    switch (excess) {
    case EXCESS_CPU:
        amount = units_format_duration(was_building ? limits->build_cpu_us : limits->cpu_us);
        return g_strdup_printf("took over %s of CPU time", amount);
    case EXCESS_IDLE:
        amount = units_format_duration(limits->idle_us);
        return g_strdup_printf("sat idle for over %s", amount);
    case EXCESS_MEMORY:
        amount =
            units_format_size(was_building ? limits->build_memory_bytes : limits->memory_bytes);
        return g_strdup_printf("took over %s of memory", amount);
    case EXCESS_DISK:
        amount = units_format_size(limits->disk_bytes);
        return g_strdup_printf("wrote over %s", amount);
    default:
        return g_strdup_printf("started over %" G_GINT64_FORMAT " processes and threads",
                               limits->tasks);
    }
}

/* A limit that only protects the machine proves nothing unless it is far above the usual need. */
static const char *key_of_tight_limit(Excess excess, const TrialLimits *limits,
                                      const TrialCost *usual)
{
    if (excess == EXCESS_MEMORY && limits->memory_bytes < 2 * usual->memory_bytes)
        return "memory";
    return excess == EXCESS_DISK && limits->disk_bytes < 2 * usual->disk_bytes ? "disk" : NULL;
}

static void judge_excess(Trial *trial, const TrialEnding *ending, const TrialLimits *limits,
                         const TrialCost *usual)
{
    g_autofree char *what = describe_excess(ending->excess, limits, ending->was_building);
    const char *key = key_of_tight_limit(ending->excess, limits, usual);
    if (ending->was_building)
        conclude(trial, TRIAL_UNMEASURED, g_strconcat("the build ", what, NULL));
    else if (key != NULL)
        conclude(
            trial, TRIAL_UNMEASURED,
            g_strdup_printf("the tests %s, near their usual need: raise `mutate.%s`", what, key));
    else
        conclude(trial, TRIAL_HUNG, g_strconcat("the tests ", what, NULL));
    trial->spent_cpu = trial->outcome == TRIAL_HUNG && ending->excess == EXCESS_CPU;
}

/* A compiler's driver then exits as if the code were at fault. As GCC, Clang, Go, Cargo, make and
 * the JVM put it. */
static gboolean lost_its_compiler(const Finding *finding)
{
    static const char anywhere[] = "Killed signal terminated program|execute command: Killed";
    static const char in_a_build[] = "signal: killed|signal: 9, SIGKILL|\\] (Killed|Error 137)|"
                                     "OutOfMemoryError|Cannot allocate memory|No space left on";
    return finding->detail != NULL && finding->code != FINDING_TEST_FAILED &&
           (regex_finds(anywhere, finding->detail) ||
            (finding->code == FINDING_BUILD_FAILED && regex_finds(in_a_build, finding->detail)));
}

/* The kernel sends SIGKILL to some process when the machine is short of memory. */
static gboolean may_be_the_machine(const Finding *finding)
{
    return finding->code == FINDING_TIMEOUT || finding->code == FINDING_CONTENDED ||
           (finding->code != FINDING_TEST_FAILED &&
            (strstr(finding->message, "ended by SIGKILL") != NULL ||
             strstr(finding->message, "ran out of time") != NULL));
}

static gboolean is_build_failure(const Finding *finding)
{
    return finding->code == FINDING_BUILD_FAILED;
}

static gboolean is_failed_test(const Finding *finding)
{
    return finding->code == FINDING_TEST_FAILED && finding->severity == SEVERITY_FAILED;
}

/* A finding that only a policy makes a failure, such as `inconclusive`, is none here. */
static gboolean is_other_failure(const Finding *finding)
{
    switch (finding->code) {
    case FINDING_EXIT_STATUS:
    case FINDING_CRASHED:
    case FINDING_RUN_ERROR:
    case FINDING_LOG_MATCH:
    case FINDING_SETUP_FAILED:
    case FINDING_ARTIFACT:
    case FINDING_OUT_OF_DATE:
    case FINDING_MEMORY_LIMIT:
    case FINDING_BOUNDARY:
        return finding->severity == SEVERITY_FAILED;
    default:
        return FALSE;
    }
}

static gboolean is_doubt(const Finding *finding)
{
    return finding->severity >= SEVERITY_UNTRUSTED && finding->code != FINDING_NOT_STARTED;
}

static gboolean is_any_fault(const Finding *finding)
{
    return finding->severity >= SEVERITY_UNTRUSTED;
}

static const Finding *find(const GPtrArray *findings, gboolean (*fits)(const Finding *))
{
    for (guint i = 0; i < findings->len; i++) {
        if (fits(findings->pdata[i]))
            return findings->pdata[i];
    }
    return NULL;
}

/* As GCC, Clang, javac and MSBuild; tsc; Go; Dart and esbuild; rustc; Python; and Node write them.
 */
static GRegex *compile_errors_in(const TrialRequest *request)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < request->edit_count; i++) {
        g_autofree char *name = g_regex_escape_string(path_name(request->edits[i].path), -1);
        g_string_append_printf(names, "%s%s", i > 0 ? "|" : "", name);
    }
    g_autofree char *pattern = g_strdup_printf(
        "(?(DEFINE)(?<file>(?<![\\w-])(?:%s)))"
        "(?&file)[:(]\\[?\\d+(?:[:,]\\d+)?[)\\]]?(?::| -) (?:fatal )?error\\b.*"
        "|(?&file):\\d+:\\d+: .*(?=[\\s\\S]*\\[build failed\\])"
        "|(?&file):\\d+:\\d+: (?:Error|ERROR): .*"
        "|^error: could not compile .*"
        "|(?&file)(?:\", line |:)\\d+\\n(?:.*\\n){0,4}(?:E +)?\\K(?:Syntax|Indentation)Error: .*",
        names->str);
    return regex_new(pattern, G_REGEX_MULTILINE, NULL);
}

static char *first_match(const GRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return text != NULL && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 0)
                                                                 : NULL;
}

/* A command such as `make test` builds too, and an interpreter compiles as it loads. */
static char *find_compile_error(const Trial *trial, const GPtrArray *findings,
                                const TrialRequest *request)
{
    g_autoptr(GPtrArray) logs = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++)
        g_ptr_array_add(logs, ((const Finding *)findings->pdata[i])->detail);
    for (guint i = 0; i < trial->run->suites->len; i++) {
        const SuiteResult *suite = trial->run->suites->pdata[i];
        for (guint n = 0; suite->counts.passed == 0 && n < suite->report->cases->len; n++)
            g_ptr_array_add(logs, (gpointer)report_case(suite->report, n)->detail);
    }
    g_autoptr(GRegex) regex = NULL;
    char *found = NULL;
    for (guint i = 0; request->edit_count > 0 && found == NULL && i < logs->len; i++) {
        if (logs->pdata[i] != NULL && regex == NULL && (regex = compile_errors_in(request)) == NULL)
            return NULL;
        found = first_match(regex, logs->pdata[i]);
    }
    return found;
}

void trial_judge(Trial *trial, const TrialEnding *ending, const TrialRequest *request,
                 const TrialLimits *limits, const TrialCost *usual)
{
    if (ending->excess != EXCESS_NONE) {
        judge_excess(trial, ending, limits, usual);
        return;
    }
    if (trial->run->verdict == VERDICT_PASSED) {
        conclude(trial, TRIAL_PASSED, NULL);
        return;
    }
    g_autoptr(GPtrArray) findings = run_result_all_findings(trial->run);
    const Finding *finding = find(findings, may_be_the_machine);
    char *compile_error = NULL;
    if (finding != NULL)
        conclude(trial, TRIAL_UNMEASURED, describe(finding));
    else if (find(findings, lost_its_compiler) != NULL)
        conclude(trial, TRIAL_UNMEASURED, g_strdup("the build ran out of memory or disk"));
    else if ((compile_error = find_compile_error(trial, findings, request)) != NULL)
        conclude(trial, TRIAL_NOT_BUILT, compile_error);
    else if ((finding = find(findings, is_build_failure)) != NULL)
        conclude(trial, TRIAL_NOT_BUILT, describe(finding));
    else if ((finding = find(findings, is_failed_test)) != NULL ||
             (finding = find(findings, is_other_failure)) != NULL)
        conclude(trial, TRIAL_FAILED, describe(finding));
    else if ((finding = find(findings, is_doubt)) != NULL ||
             (finding = find(findings, is_any_fault)) != NULL)
        conclude(trial, TRIAL_UNMEASURED, describe(finding));
    else
        conclude(trial, TRIAL_UNMEASURED, g_strdup("the tests were interrupted"));
}

gboolean trial_speaks_of_time(const char *message)
{
    return regex_finds("(?i)timed? ?out|deadline exceeded", message);
}

gboolean trial_failed_only_on_time(const Trial *trial)
{
    guint late = 0;
    for (guint i = 0; trial->outcome == TRIAL_FAILED && i < trial->run->suites->len; i++) {
        const Report *report = ((const SuiteResult *)trial->run->suites->pdata[i])->report;
        for (guint n = 0; n < report->cases->len; n++) {
            const TestCase *test = report_case(report, n);
            late += test->status == CASE_FAILED && trial_speaks_of_time(test->message);
        }
    }
    return late > 0 && late == trial->run->counts.failed;
}

static const char *const outcomes[] = {
    [CASE_PASSED] = "passed",
    [CASE_FAILED] = "failed",
    [CASE_SKIPPED] = "was skipped",
    [CASE_INCONCLUSIVE] = "was inconclusive",
};

static char *compare_suites(const SuiteResult *earlier, const SuiteResult *later)
{
    /* A name may repeat, so each has a set of statuses. */
    g_autoptr(GHashTable) statuses = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < earlier->report->cases->len; i++) {
        const TestCase *test = report_case(earlier->report, i);
        guint set = GPOINTER_TO_UINT(g_hash_table_lookup(statuses, test->name));
        g_hash_table_insert(statuses, (gpointer)test->name,
                            GUINT_TO_POINTER(set | 1U << test->status));
    }
    for (guint i = 0; i < later->report->cases->len; i++) {
        const TestCase *test = report_case(later->report, i);
        guint set = GPOINTER_TO_UINT(g_hash_table_lookup(statuses, test->name));
        if (set != 0 && (set & 1U << test->status) == 0)
            return g_strdup_printf("%s %s, and then %s", test->name,
                                   outcomes[g_bit_nth_lsf(set, -1)], outcomes[test->status]);
    }
    if (earlier->counts.passed == later->counts.passed)
        return NULL;
    return g_strdup_printf("%s passed %" G_GINT64_FORMAT " tests, and then %" G_GINT64_FORMAT,
                           earlier->id, earlier->counts.passed, later->counts.passed);
}

char *trial_difference(const Trial *earlier, const Trial *later)
{
    const GPtrArray *these = earlier->run->suites;
    const GPtrArray *those = later->run->suites;
    if (these->len != those->len)
        return g_strdup_printf("there were %u suites, and then %u", these->len, those->len);
    char *difference = NULL;
    for (guint i = 0; difference == NULL && i < these->len; i++)
        difference = compare_suites(these->pdata[i], those->pdata[i]);
    return difference;
}
