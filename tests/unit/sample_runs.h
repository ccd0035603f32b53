/* sample_runs.h: judged runs for tests, from a short notation. */
#ifndef TESTS_UNIT_SAMPLE_RUNS_H
#define TESTS_UNIT_SAMPLE_RUNS_H

#include "model/result.h"
#include "verdict/weight.h"

#include <string.h>

/* `text` is a suite's name and its cases, between spaces. A case passes unless it starts with
 * ! (failed), - (skipped) or ~ (flaky). A suite whose name starts with ? ran filtered, with !
 * crashed, and with ~ crashed and then passed. */
static inline SuiteResult *sample_suite(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    SuiteResult *suite = suite_result_new(words[0] + strspn(words[0], "?!~"));
    suite->name = g_strdup(suite->id);
    suite->lane = g_strdup(g_str_has_prefix(suite->id, "opt") ? "opt-in" : "default");
    suite->slot = suite->attempts = 1;
    suite->partial = words[0][0] == '?';
    if (words[0][0] == '!')
        findings_add(suite->findings, FINDING_CRASHED, "debug it", "was ended by SIGSEGV");
    if (words[0][0] == '~')
        findings_add(suite->findings, FINDING_FLAKY, "find the race", "passed only on a retry");
    for (char **word = words + 1; *word != NULL; word++) {
        char mark = **word;
        CaseStatus status = mark == '!' ? CASE_FAILED : mark == '-' ? CASE_SKIPPED : CASE_PASSED;
        report_add_case(suite->report, *word + strspn(*word, "!-~"), status)->flaky = mark == '~';
    }
    suite->counts = report_counts(suite->report);
    if (suite->counts.failed > 0)
        findings_add(suite->findings, FINDING_TEST_FAILED, "fix them", "some failed");
    suite->verdict = weight_verdict(weight_heaviest(suite->findings));
    return suite;
}

/* `text` holds suites, with ", " between them. */
static inline RunResult *sample_run(const char *text, gint64 started_at_s)
{
    RunResult *run = run_result_new();
    run->started_at_us = started_at_s * G_USEC_PER_SEC;
    g_auto(GStrv) suites = g_strsplit(text, ", ", -1);
    for (char **each = suites; *each != NULL; each++) {
        SuiteResult *suite = sample_suite(*each);
        counts_add(&run->counts, &suite->counts);
        g_ptr_array_add(run->suites, suite);
    }
    g_autoptr(GPtrArray) findings = run_result_all_findings(run);
    run->verdict = weight_verdict(weight_heaviest(findings));
    return run;
}

#endif
