#include "store/bundle.h"

#include "base/text.h"
#include "drivers/stored_runs.h"
#include "report/formats.h"
#include "report/outputs.h"
#include "rows.h"
#include "sample_runs.h"

#include <glib/gstdio.h>

static char *render(FormatWriter write, const RunResult *run)
{
    OutFile *file = out_file_in_memory();
    write(file, run);
    char *text = g_strdup(file->text->str);
    out_file_close(file, NULL);
    return text;
}

static void record_suites(Bundle *bundle, const RunResult *run)
{
    g_autoptr(GPtrArray) planned = g_ptr_array_new();
    for (guint i = 0; i < run->suites->len; i++)
        g_ptr_array_add(planned, ((SuiteResult *)run->suites->pdata[i])->id);
    bundle_record(bundle, &(Event){.kind = EVENT_RUN_STARTED, .run = run, .planned = planned});
    for (guint i = run->suites->len; i-- > 0;)
        bundle_record(bundle,
                      &(Event){.kind = EVENT_SUITE_FINISHED, .suite = run->suites->pdata[i]});
}

static char *finish(Bundle *bundle, const RunResult *run)
{
    bundle_record(bundle, &(Event){.kind = EVENT_RUN_FINISHED, .run = run});
    g_assert_true(bundle_flush(bundle, NULL));
    char *folder = g_strdup(bundle_folder(bundle));
    g_assert_true(outputs_write_bundle(run, folder, NULL));
    bundle_free(bundle);
    return folder;
}

static void test_stored_run_gives_the_same_reports(void)
{
    g_autofree char *root = scratch_folder_with("");
    g_autoptr(RunResult) run = sample_run("s !a -b ~c, !t d, many", 1);
    Report *report = ((SuiteResult *)run->suites->pdata[0])->report;
    g_autofree char *huge = g_strnfill(TEXT_LINE_LIMIT + 1, 'x');
    *report_case(report, 0) = (TestCase){.name = "A.\"a\"\n",
                                         .fixture = "A",
                                         .message = "no",
                                         .detail = huge,
                                         .file = "a.c",
                                         .line = 7,
                                         .seconds = 1.5F,
                                         .status = CASE_FAILED};
    SuiteResult *many = run->suites->pdata[2];
    for (guint i = 0; i < 1201; i++)
        report_add_case(many->report, "F.x", CASE_PASSED)->fixture = i % 700 != 0 ? "F" : NULL;
    many->counts = report_counts(many->report);
    counts_add(&run->counts, &many->counts);

    Bundle *bundle = bundle_create(root, "all", NULL, NULL);
    record_suites(bundle, run);
    findings_add(many->findings, FINDING_ORPHANS, "end them", "found after the suite finished");
    g_autofree char *folder = finish(bundle, run);

    g_autoptr(StoredRun) stored = stored_runs_open(root, folder, NULL);
    run->bundle = g_strdup(stored->run->bundle);
    const FormatWriter writers[] = {summary_json_write, junit_xml_write, markdown_write_digest};
    for (gsize i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autofree char *original = render(writers[i], run);
        g_autofree char *again = render(writers[i], stored->run);
        g_assert_true(strcmp(again, original) == 0);
    }
    os_remove_tree(root);
}

static Verdict verdict_of_events(const char *folder, const char *bytes, gssize length,
                                 guint *suites)
{
    g_autofree char *path = g_build_filename(folder, BUNDLE_EVENTS, NULL);
    os_remove_tree(path);
    g_file_set_contents_full(path, bytes, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_autoptr(StoredRun) stored = stored_runs_open(folder, folder, NULL);
    g_assert_cmpint(findings_contain(stored->run->findings, FINDING_INCOMPLETE_RESULTS), ==,
                    stored->run->verdict != VERDICT_PASSED);
    *suites = stored->run->suites->len;
    return stored->run->verdict;
}

static void test_no_cut_or_lost_line_passes(void)
{
    g_autofree char *root = scratch_folder_with("");
    g_autoptr(RunResult) run = sample_run("s a b, t c", 1);
    Bundle *bundle = bundle_create(root, "all", NULL, NULL);
    record_suites(bundle, run);
    g_autofree char *folder = finish(bundle, run);
    g_autofree char *path = g_build_filename(folder, BUNDLE_EVENTS, NULL);
    g_autofree char *bytes = NULL;
    g_assert_true(g_file_get_contents(path, &bytes, NULL, NULL));

    guint suites = 0;
    gssize whole = (gssize)strlen(g_strchomp(bytes));
    for (gssize length = 0; length < whole; length++) {
        guint before = suites;
        g_assert_cmpint(verdict_of_events(folder, bytes, length, &suites), ==, VERDICT_UNTRUSTED);
        g_assert_cmpuint(suites, >=, before);
    }
    g_assert_cmpuint(suites, ==, 2);
    g_assert_cmpint(verdict_of_events(folder, bytes, whole, &suites), ==, VERDICT_PASSED);

    g_autofree char *summary = g_build_filename(folder, BUNDLE_SUMMARY, NULL);
    os_remove_tree(summary);
    g_assert_cmpint(verdict_of_events(folder, bytes, whole, &suites), ==, VERDICT_UNTRUSTED);
    g_assert_true(outputs_write_bundle(run, folder, NULL));

    char *line = strstr(bytes, "{\"event\":\"suite-finished\"");
    const char *next = strchr(line, '\n') + 1;
    memmove(line, next, strlen(next) + 1);
    g_assert_cmpint(verdict_of_events(folder, bytes, -1, &suites), ==, VERDICT_UNTRUSTED);
    os_remove_tree(root);
}

static char *add_bundle(const char *root, const char *part)
{
    g_autoptr(Bundle) bundle = bundle_create(root, "all", NULL, NULL);
    g_autofree char *path = g_build_filename(bundle_folder(bundle), part, NULL);
    g_mkdir(path, 0700);
    return g_strdup(bundle_folder(bundle));
}

static void test_pruning_spares_live_runs_failures_and_strangers(void)
{
    g_autofree char *root = scratch_folder_with(".proctor/runs/0-my-copy/events.jsonl");
    g_autofree char *passed = add_bundle(root, BUNDLE_SUITES);
    g_autofree char *failed = add_bundle(root, BUNDLE_PAGES);
    g_autoptr(Bundle) live = bundle_create(root, "all", NULL, NULL);
    for (int i = 0; i < 60; i++)
        g_free(add_bundle(root, BUNDLE_SUITES));
    bundle_prune(root);

    g_autoptr(GPtrArray) left = bundle_list(root);
    g_assert_cmpuint(left->len, ==, 52);
    g_assert_cmpstr(left->pdata[50], ==, bundle_folder(live));
    g_assert_cmpstr(left->pdata[51], ==, failed);
    g_assert_false(g_file_test(passed, G_FILE_TEST_EXISTS));
    g_autofree char *stranger = bundle_find(root, "0-my-copy", NULL);
    g_assert_nonnull(stranger);
    os_remove_tree(root);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bundle/round-trip", test_stored_run_gives_the_same_reports);
    g_test_add_func("/bundle/cut-short", test_no_cut_or_lost_line_passes);
    g_test_add_func("/bundle/pruning", test_pruning_spares_live_runs_failures_and_strangers);
    return g_test_run();
}
