#include "runners/dart/evidence.h"

#include "base/regex.h"
#include "results/format.h"
#include "tree/path.h"

#include <string.h>

enum {
    STATUS_NO_TESTS = 79,
};

/* Flutter prints the compiler's errors, and reports only that there were some. */
static void explain_failed_load(StepEvidence *evidence, const TestCase *test, const char *file)
{
    const char *said = test->message != NULL ? test->message : "";
    if (regex_finds(": Error: |Compilation failed|Dart compiler exited", said))
        findings_add(evidence->findings, FINDING_BUILD_FAILED, "fix that error",
                     "%s does not compile", file)
            ->detail = g_strdup(regex_finds(": Error: ", said) ? said : evidence->log_tail);
    else
        report_add_error(evidence->report, "%s failed to load\n%s", file, said);
    evidence->ending_explained |= step_exited_with(evidence, 1);
}

void dart_review_report(StepEvidence *evidence, const char *package)
{
    Report *report = evidence->report;
    guint kept = 0;
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        const char *inside = package && test->file ? path_below(package, test->file) : NULL;
        const char *file = inside != NULL ? inside : test->file != NULL ? test->file : "";
        gboolean failed = test->status == CASE_FAILED;
        if (failed && regex_finds("(?m)^(loading|compiling) .*\\.dart$", test->name)) {
            explain_failed_load(evidence, test, file);
        } else if (failed && regex_finds("(?m)\\((setUpAll|tearDownAll)\\)$", test->name)) {
            report_add_error(report, "%s::%s failed\n%s", file, test->name,
                             test->message != NULL ? test->message : "");
        } else {
            if (test->status == CASE_SKIPPED &&
                regex_finds("does not have \"solo\"", test->message))
                report_set_defect(report, "`solo` leaves out the other tests of %s", file);
            g_autofree char *name = g_strconcat(file, "::", test->name, NULL);
            test->short_name = test->name;
            test->name = report_text(report, name);
            test->fixture = report_shared_text(report, file);
            *report_case(report, kept++) = *test;
        }
    }
    g_array_set_size(report->cases, kept);
}

void dart_explain_status(StepEvidence *evidence)
{
    static const struct {
        const char *pattern, *message, *hint;
    } lacks[] = {
        {"Could not find package `test`|dev_dependency on package:test|"
         "cannot run without a dependency on",
         "the package does not depend on a test framework", "add it with: dart pub add dev:test"},
        {"version solving failed|Got socket error|[Ff]ailed to update packages|pub get failed",
         "the package's dependencies cannot be had", "see why with: dart pub get"},
        {"Flutter users should use|requires the Flutter SDK", "the package needs Flutter",
         "set the suite's `program` to [flutter, test]"},
    };
    Report *report = evidence->report;
    if (evidence->ending != ENDING_EXITED || evidence->code == 0 || report->cases->len > 0 ||
        evidence->ending_explained)
        return;
    gboolean is_known =
        evidence->code == STATUS_NO_TESTS ||
        regex_finds(
            "(?m)^No tests (match|ran|were found)|^No test files were passed|^Test directory .* "
            "(not found|does not appear to contain)",
            evidence->log_tail);
    for (gsize i = 0; !is_known && i < G_N_ELEMENTS(lacks); i++) {
        is_known = regex_finds(lacks[i].pattern, evidence->log_tail);
        if (is_known)
            findings_add(evidence->findings, FINDING_NOT_STARTED, lacks[i].hint, "%s",
                         lacks[i].message)
                ->detail = g_strdup(evidence->log_tail);
    }
    if (is_known) {
        evidence->ending_explained = TRUE;
        evidence->report_missing = FALSE;
        report->defect = NULL;
        g_ptr_array_set_size(report->errors, 0);
    }
}
