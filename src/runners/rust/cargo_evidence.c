#include "runners/rust/cargo_evidence.h"

#include "base/regex.h"
#include "model/finding.h"
#include "os/program.h"
#include "results/results.h"
#include "runners/rust/cargo_output.h"

#include <string.h>

enum {
    LISTING_MS = 10000,
    LAST_OUTPUT_BYTES = 4096,
};

typedef struct {
    const CargoRun *run;
    StepEvidence *evidence;
} Reading;

static const char *last_output(const GString *text)
{
    return text->str + (text->len > LAST_OUTPUT_BYTES ? text->len - LAST_OUTPUT_BYTES : 0);
}

static void take_whole_program(const CargoSection *section, StepEvidence *evidence)
{
    Report *report = evidence->report;
    if (section->is_last && !section->failed && evidence->ending != ENDING_EXITED) {
        report_add_unfinished(report, section->program->id);
        return;
    }
    TestCase *test = cargo_add_whole_program(report, section->program,
                                             section->failed ? CASE_FAILED : CASE_PASSED);
    if (section->failed) {
        test->message =
            report_text(report, section->ending != NULL ? section->ending : "it failed");
        test->detail = report_text(report, last_output(section->text));
    }
}

static void keep_stdout(bool is_stderr, const char *bytes, size_t length, void *text)
{
    if (!is_stderr)
        g_string_append_len(text, bytes, (gssize)length);
}

/* Stable Rust prints a test's name only when it ends. It starts them in the order listed, so the
 * first few with no result are those that were running. The program is asked directly, since the
 * suite's time may be up. */
static void find_running_tests(const CargoRun *run, const CargoProgram *program, Report *found)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, program->executable);
    g_ptr_array_extend(argv, (GPtrArray *)run->choice, NULL, NULL);
    g_ptr_array_add(argv, "--list");
    g_ptr_array_add(argv, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    OsProgram listing = {.argv = (const char *const *)argv->pdata,
                         .env = run->env,
                         .timeout_ms = LISTING_MS,
                         .on_output = keep_stdout,
                         .data = text};
    int status = 0;
    if (os_program_run(&listing, &status) != 0 || status != 0)
        return;
    g_ptr_array_set_size(found->unfinished, 0);
    g_autoptr(Report) listed = report_new();
    cargo_add_listed(listed, program, text->str);
    g_autoptr(GHashTable) ended = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < found->cases->len; i++)
        g_hash_table_add(ended, (gpointer)report_case(found, i)->name);
    for (guint i = 0; i < listed->cases->len && found->unfinished->len < run->threads; i++) {
        const char *name = report_case(listed, i)->name;
        gboolean was_asked =
            run->step->data == NULL || g_hash_table_contains(run->step->data, name);
        if (was_asked && !g_hash_table_contains(ended, name))
            report_add_unfinished(found, name);
    }
}

/* Cargo went on to the other programs, so its own status does not tell of this. */
static void record_death(const CargoSection *section, Report *found, GPtrArray *findings)
{
    const char *ending = section->ending != NULL ? section->ending : "exit status: 101";
    g_autofree char *message = g_strdup_printf("never finished: the program ended (%s)", ending);
    for (guint i = 0; i < found->unfinished->len; i++)
        report_add_case(found, found->unfinished->pdata[i], CASE_FAILED)->message =
            report_text(found, message);
    const char *hint = found->unfinished->len > 1
                           ? "to tell which test it was, run with RUST_TEST_THREADS=1"
                           : "look for the cause at the end of its log";
    g_ptr_array_set_size(found->unfinished, 0);
    findings_add(findings,
                 g_str_has_prefix(ending, "signal") ? FINDING_CRASHED : FINDING_EXIT_STATUS, hint,
                 "%s ended early (%s)", section->program->id, ending)
        ->detail = g_utf8_make_valid(last_output(section->text), -1);
}

/* What a test's child process prints can land in the middle of a line, and hide an outcome. The
 * closing line still says that every test passed. */
static gboolean passed_to_its_end(const CargoSection *section, const Report *own)
{
    g_autofree char *tail = g_strchomp(g_strdup(last_output(section->text)));
    const char *last_line = strrchr(tail, '\n');
    g_autofree char *heading =
        g_strdup_printf("running %u test", own->cases->len + own->unfinished->len);
    return !section->failed && last_line != NULL &&
           g_str_has_prefix(last_line, "\ntest result: ok.") &&
           strstr(section->text->str, "running ") == strstr(section->text->str, heading);
}

static void take_section(const CargoSection *section, gpointer data)
{
    const Reading *reading = data;
    const CargoProgram *program = section->program;
    const GString *text = section->text;
    Report *report = reading->evidence->report;
    if (strstr(text->str, "\ntest result: ") == NULL && cargo_program_is_one_case(program)) {
        take_whole_program(section, reading->evidence);
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) own =
        results_read_bytes(text->str, text->len, program->id, "libtest", &error);
    if (own == NULL) {
        report_set_defect(report, "%s: %s", program->id, error->message);
        return;
    }
    gboolean is_whole = own->defect == NULL || passed_to_its_end(section, own);
    g_autoptr(Report) found = report_new();
    for (guint i = 0; i < own->cases->len; i++)
        cargo_add_case(found, program, report_case(own, i));
    for (guint i = 0; i < own->errors->len; i++)
        report_add_error(found, "%s: %s", program->id, (const char *)own->errors->pdata[i]);
    for (guint i = 0; i < own->unfinished->len; i++) {
        g_autofree char *name = g_strconcat(program->id, "::", own->unfinished->pdata[i], NULL);
        if (is_whole && !section->failed)
            cargo_add_case(found, program, &(TestCase){.name = own->unfinished->pdata[i]});
        else
            report_add_unfinished(found, name);
    }
    /* With several threads, a line that was cut off is that of a test which had ended. */
    if (!is_whole && program->executable != NULL &&
        (found->unfinished->len == 0 || reading->run->threads > 1))
        find_running_tests(reading->run, program, found);
    if (!is_whole && section->failed) {
        record_death(section, found, reading->evidence->findings);
        reading->evidence->ending_explained |= reading->evidence->ending == ENDING_EXITED;
    } else if (!is_whole) {
        report_set_defect(found, "%s: %s", program->id, own->defect);
    }
    report_absorb(report, found);
}

static char *without_events(const char *log)
{
    g_autoptr(GRegex) event = regex_new("^\\{\"reason\":.*\\n?", G_REGEX_MULTILINE, NULL);
    return log != NULL ? g_regex_replace_literal(event, log, -1, 0, "", 0, NULL) : NULL;
}

static void read_transcript(const Step *step, Reading *reading, StepEvidence *evidence)
{
    gboolean build_failed = FALSE;
    g_ptr_array_unref(cargo_output_read(step->stdout_file, reading != NULL ? take_section : NULL,
                                        reading, &build_failed));
    if (build_failed && evidence->ending == ENDING_EXITED) {
        evidence->ending_explained = TRUE;
        findings_add(evidence->findings, FINDING_BUILD_FAILED, "fix that error",
                     "the tests did not build")
            ->detail = without_events(evidence->log_tail);
    }
}

void cargo_evidence_complete(const CargoRun *run, StepEvidence *evidence)
{
    read_transcript(run->step, &(Reading){run, evidence}, evidence);
}

void cargo_evidence_note_build(const Step *step, StepEvidence *evidence)
{
    read_transcript(step, NULL, evidence);
}
