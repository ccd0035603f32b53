#include "runners/dotnet/evidence.h"

#include "base/out_file.h"
#include "base/regex.h"
#include "results/location.h"
#include "results/results.h"
#include "runners/dotnet/mtp.h"
#include "runners/dotnet/names.h"
#include "runners/dotnet/projects.h"
#include "runners/dotnet/runsettings.h"
#include "runners/dotnet/stacks.h"
#include "runners/dotnet/trx.h"
#include "runners/dotnet/vstest.h"
#include "runners/dotnet/worker.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

static void ask_for_nunit_report(DotnetSession *session)
{
    XmlNode *settings = session->settings;
    const char *own = runsettings_get(settings, "NUnit", "TestOutputXml");
    const char *work = runsettings_get(settings, "NUnit", "WorkDirectory");
    if (own != NULL) {
        g_autofree char *base = dotnet_resolve(session->module->folder, work != NULL ? work : ".");
        session->nunit_copy_folder = dotnet_resolve(base, own);
    }
    g_autofree char *folder = session_file(session, "nunit");
    runsettings_set(settings, "NUnit", "TestOutputXml", folder);
    runsettings_set(settings, "NUnit", "OutputXmlFolderMode", "AsSpecified");
    /* Past its limit of 2,000 conditions, the adapter would drop the filter in silence. */
    runsettings_set(settings, "NUnit", "AssemblySelectLimit", "2147483647");
}

void dotnet_ask_for_evidence(const RunnerJob *job, DotnetSession *session, Step *step)
{
    step->keep_output = TRUE;
    if (session->lists)
        return;
    if (session->module->framework == DOTNET_NUNIT)
        ask_for_nunit_report(session);
    dotnet_ask_for_stacks(job, session->folder, step);
}

static void copy_for_user(const char *path, const char *folder)
{
    g_autoptr(GMappedFile) report = g_mapped_file_new(path, FALSE, NULL);
    g_autofree char *copy = g_build_filename(folder, path_name(path), NULL);
    if (report != NULL && g_mkdir_with_parents(folder, 0777) == 0)
        g_file_set_contents(copy, g_mapped_file_get_contents(report),
                            (gssize)g_mapped_file_get_length(report), NULL);
}

static gboolean is_undecided(const TestCase *test)
{
    return test->status == CASE_SKIPPED || test->status == CASE_INCONCLUSIVE;
}

/* Only NUnit's own report tells ignored, inconclusive and a theory's rejected row apart. */
static void apply_nunit_report(const DotnetSession *session, Report *report)
{
    g_autoptr(GPtrArray) names = tree_find(session->folder, "nunit/*.xml");
    g_autofree char *path = names->len > 0 ? session_file(session, names->pdata[0]) : NULL;
    if (path != NULL && session->nunit_copy_folder != NULL)
        copy_for_user(path, session->nunit_copy_folder);
    Counts counts = report_counts(report);
    if (counts.skipped + counts.inconclusive == 0)
        return;
    g_autoptr(Report) own = path != NULL ? results_read_file(path, "nunit3", NULL) : NULL;
    if (own == NULL || own->defect != NULL) {
        if (session->is_complete && session->module->uses_mtp)
            report_set_defect(report, "NUnit wrote no report to tell skipped from inconclusive");
        return;
    }
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < own->cases->len; i++) {
        TestCase *test = report_case(own, i);
        if (test->status == CASE_INCONCLUSIVE || !g_hash_table_contains(by_name, test->name))
            g_hash_table_insert(by_name, (gpointer)test->name, test);
    }
    gint64 found = 0;
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        const TestCase *known = g_hash_table_lookup(by_name, test->name);
        if (known != NULL && is_undecided(test) && is_undecided(known))
            test->status = known->status;
        found += test->status == CASE_INCONCLUSIVE;
    }
    /* The adapter may name a case otherwise than NUnit does. */
    for (guint i = 0; found == 0 && i < own->cases->len; i++) {
        if (report_case(own, i)->status == CASE_INCONCLUSIVE)
            report_copy_case(report, report_case(own, i));
    }
}

/* In every language, MSTest's message holds the name of the call. */
static void mark_mstest_inconclusive(Report *report)
{
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        if (test->status == CASE_SKIPPED && test->message != NULL &&
            strstr(test->message, "Assert.Inconclusive") != NULL)
            test->status = CASE_INCONCLUSIVE;
    }
}

void dotnet_review(StepEvidence *evidence, const char *log_file G_GNUC_UNUSED)
{
    mark_mstest_inconclusive(evidence->report);
}

static void drop_unasked_rows(const DotnetSession *session, Report *report)
{
    guint kept = 0;
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        g_autofree char *method = dotnet_method_of(test->name);
        if (test->status != CASE_PASSED || g_hash_table_contains(session->names, test->name) ||
            g_hash_table_contains(session->names, method))
            *report_case(report, kept++) = *test;
    }
    g_array_set_size(report->cases, kept);
}

static void take_console_results(DotnetSession *session, const StepEvidence *evidence)
{
    g_autofree char *log = session_file(session, VSTEST_LOG_NAME);
    g_autofree char *trx = session_file(session, VSTEST_TRX_NAME);
    vstest_read_log(session, log);
    if (session->is_complete || !step_exited_with(evidence, 0))
        return;
    /* The log's wording is no contract; the report is, though it says less. */
    Report *report = results_read_file(trx, "trx", NULL);
    if (report != NULL) {
        report_free(session->report);
        session->report = report;
        session->is_complete = TRUE;
    }
}

/* The host's complaint is never translated, and ends with a link that names the runtime. */
static gboolean explain_missing_runtime(StepEvidence *evidence)
{
    if (evidence->ending != ENDING_EXITED || evidence->code == 0 || evidence->output == NULL)
        return FALSE;
    g_autoptr(GRegex) link =
        regex_new("applaunch\\?framework=([\\w.]+)&framework_version=([\\w.-]+)", 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(link, evidence->output, 0, &match))
        return FALSE;
    evidence->ending = ENDING_NOT_STARTED;
    evidence->why_not_started =
        g_match_info_expand_references(match, "the runtime \\1 \\2 is not installed", NULL);
    evidence->next_step = g_strdup("install it from https://dotnet.microsoft.com/download, or set "
                                   "the suite's `framework` to one that is installed");
    return TRUE;
}

/* NUnit and xUnit report from a queue, so at a crash the last start heard of may be an old one. */
static void blame(Report *report, const char *method)
{
    for (guint i = report->unfinished->len; i > 0; i--) {
        g_autofree char *unfinished = dotnet_method_of(report->unfinished->pdata[i - 1]);
        if (strcmp(unfinished, method) != 0)
            g_ptr_array_remove_index(report->unfinished, i - 1);
    }
    if (report->unfinished->len == 0)
        report_add_unfinished(report, method);
}

static void only_suspect(StepEvidence *evidence, Report *report)
{
    if (report->unfinished->len == 0)
        return;
    const char *name = report->unfinished->pdata[0];
    report_set_defect(report, "the test process ended in %s, or soon after it", name);
    evidence->next_step = g_strdup_printf("look at %s, and at the tests that follow it", name);
    g_ptr_array_set_size(report->unfinished, 0);
}

static void explain_early_end(DotnetSession *session, StepEvidence *evidence)
{
    if (session->report->cases->len == 0 && explain_missing_runtime(evidence))
        return;
    if (session->module->uses_mtp && !session->lists)
        mtp_read_progress(session);
    session_name_unfinished(session);
    g_autofree char *culprit = dotnet_take_stacks(session->folder, evidence);
    /* `dotnet test` gives status 1 whatever became of the test host. */
    if (session->through_console && session->case_limit_us > 0 && step_exited_with(evidence, 1) &&
        culprit == NULL && session->report->unfinished->len > 0 &&
        evidence->duration_us > session->case_limit_us) {
        evidence->ending = ENDING_TIMED_OUT;
        evidence->limit_us = session->case_limit_us;
    }
    gboolean was_sudden = evidence->ending == ENDING_EXITED ||
                          evidence->ending == ENDING_SIGNALLED ||
                          evidence->ending == ENDING_UNKNOWN;
    if (was_sudden && culprit != NULL)
        blame(session->report, culprit);
    else if (was_sudden && session->module->framework != DOTNET_MSTEST)
        only_suspect(evidence, session->report);
    report_set_defect(session->report, "the test process ended before its tests did");
}

static void explain_no_adapter(const DotnetSession *session, StepEvidence *evidence)
{
    const DotnetModule *module = session->module;
    if (module->uses_mtp || module->adapters->len > 0 || session->report->cases->len > 0)
        return;
    findings_add(evidence->findings, FINDING_NOT_STARTED,
                 "add Microsoft.NET.Test.Sdk and NUnit3TestAdapter, MSTest or "
                 "xunit.runner.visualstudio, with: dotnet add package NAME",
                 "%s has no test adapter", path_name(module->assembly));
}

static void write_names(const char *path, const Report *report)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < report->cases->len; i++)
        g_string_append_printf(lines, "%s\n", report_case(report, i)->name);
    out_file_put_whole(path, lines->str, -1, 0666, NULL);
}

void dotnet_interpret(RunnerJob *job G_GNUC_UNUSED, const Step *step, StepEvidence *evidence)
{
    DotnetSession *session = step->data;
    session_finish(session);
    if (evidence->ending == ENDING_NOT_STARTED)
        return;
    if (session->through_console)
        take_console_results(session, evidence);
    dotnet_worker_explain(session, evidence);
    Report *report = session->report;
    /* xUnit v3 tests in a process of its own, which the test host outlives. */
    if (session->module->framework == DOTNET_XUNIT && !session->module->uses_mtp &&
        g_hash_table_size(session->running) > 0)
        session->is_complete = FALSE;
    if (!session->is_complete)
        explain_early_end(session, evidence);
    else if (evidence->ending != ENDING_EXITED)
        g_free(dotnet_take_stacks(session->folder, evidence));
    explain_no_adapter(session, evidence);

    if (session->module->framework == DOTNET_NUNIT && !session->lists)
        apply_nunit_report(session, report);
    mark_mstest_inconclusive(report);
    if (session->names != NULL)
        drop_unasked_rows(session, report);
    for (guint i = 0; i < report->cases->len; i++) {
        if (report_case(report, i)->status == CASE_FAILED)
            location_find(report, report_case(report, i));
    }
    g_autofree char *log = session_file(session, "adapter.log");
    g_autofree char *trx = session_file(session, VSTEST_TRX_NAME);
    if (session->log->len > 0)
        out_file_put_whole(log, session->log->str, -1, 0666, NULL);
    if (!session->through_console && !session->lists)
        dotnet_write_trx(trx, session->module->assembly, report);
    if (session->names_file != NULL)
        write_names(session->names_file, report);
    report_absorb(evidence->report, report);
    if (session->module->uses_mtp)
        mtp_interpret(step, evidence);
}
