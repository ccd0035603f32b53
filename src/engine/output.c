#include "engine/output.h"

#include "base/glob.h"
#include "base/out_file.h"
#include "base/text.h"
#include "engine/capture.h"
#include "engine/freshness.h"
#include "engine/log_scan.h"

#include <errno.h>

#define LARGEST_STDOUT_FILE (G_GINT64_CONSTANT(4) << 30)

enum {
    LOG_CHUNK_BYTES = 64 << 10
};

/* Each is scanned apart, so that a line of one is never broken by the other. */
typedef struct {
    GString *held_back; /* May be the start of a secret. */
    LogScan scan;
    Capture *capture;
} Stream;

struct StepOutput {
    SuiteRun *run;
    const Step *step;
    Capture console, log;
    Stream mixed, standard_output, logged;
    Freshness *log_freshness;
    OutFile *stdout_file, *held_file; /* Each may be NULL. */
};

StepOutput *output_new(SuiteRun *run, const Step *step, gboolean scanned)
{
    StepOutput *output = g_new0(StepOutput, 1);
    output->run = run;
    output->step = step;
    output->console.spool_folder = output->log.spool_folder =
        run->private_folder != NULL ? run->private_folder : run->engine->suites_folder;
    Stream stream = {.scan.patterns = scanned ? run->log_patterns : NULL,
                     .capture = &output->console};
    output->mixed = output->standard_output = output->logged = stream;
    output->logged.capture = &output->log;
    if (step->stdout_file != NULL)
        output->stdout_file = out_file_open_held(step->stdout_file);
    if (step->held_file != NULL)
        output->held_file = out_file_open_held(step->held_file);
    if (step->log_file != NULL) {
        g_autofree char *reached = view_reach(run->guarded.view, step->log_file);
        g_autofree char *pattern = glob_escape(reached);
        output->log_freshness = freshness_new(pattern);
    }
    return output;
}

static void keep(StepOutput *output, Stream *stream, const char *bytes, gsize length)
{
    if (length == 0)
        return;
    capture_add(stream->capture, bytes, length);
    if (stream != &output->logged) {
        Event event = {EVENT_OUTPUT, .suite_id = output->run->result->id, .text = bytes, length};
        engine_send(output->run->engine, &event);
    }
}

static void pass_on(StepOutput *output, Stream *stream, const char *bytes, gsize length)
{
    const Secrets *secrets = output->run->engine->secrets;
    if (secrets == NULL) {
        keep(output, stream, bytes, length);
        return;
    }
    if (stream->held_back == NULL)
        stream->held_back = g_string_new(NULL);
    GString *text = g_string_append_len(stream->held_back, bytes, (gssize)length);
    gsize decided = text->len - secrets_mask(secrets, text->str, text->len);
    keep(output, stream, text->str, decided);
    g_string_erase(text, 0, (gssize)decided);
}

static void save_stdout(StepOutput *output, const char *bytes, gsize length)
{
    OutFile *file = output->stdout_file;
    if (file->error == 0 && file->written > LARGEST_STDOUT_FILE)
        file->error = EFBIG;
    g_string_append_len(file->text, bytes, (gssize)length);
    out_file_spill(file);
}

void output_take(StepOutput *output, const OsScopeEvent *event)
{
    gboolean is_stdout = event->kind == OS_SCOPE_STDOUT;
    Stream *stream = is_stdout ? &output->standard_output : &output->mixed;
    if (is_stdout || output->step->with_stderr)
        save_stdout(output, event->bytes, event->length);
    log_scan_add(&stream->scan, event->bytes, event->length);
    if (!is_stdout || !output->step->quiet_stdout)
        pass_on(output, stream, event->bytes, event->length);
}

char *output_last_lines(const StepOutput *output)
{
    char *lines = capture_last_lines(&output->log);
    return lines != NULL ? lines : capture_last_lines(&output->console);
}

static void report_lost(StepEvidence *evidence, const char *what, const char *reason)
{
    findings_add(evidence->findings, FINDING_EVIDENCE_LOST, "mend that, and run again",
                 "cannot %s: %c%s", what, g_ascii_tolower(reason[0]), reason + 1);
}

static void read_log_file(StepOutput *output, StepEvidence *evidence)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) stale = g_ptr_array_new_with_free_func(g_free);
    freshness_sort(output->log_freshness, fresh, stale);
    gboolean is_needed = output->logged.scan.patterns != NULL;
    if (fresh->len == 0) {
        if (is_needed && step_exited_with(evidence, 0))
            findings_add(evidence->findings,
                         stale->len > 0 ? FINDING_STALE_RESULTS : FINDING_NO_RESULTS,
                         "make the command write it on every run, or correct `log`",
                         "this run did not write the log that `fail-on-log` must search: %s",
                         output->step->log_file);
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(TextSource) source = text_open(fresh->pdata[0], &error);
    for (gsize length = 1; source != NULL && length > 0;) {
        const char *text = text_peek(source, LOG_CHUNK_BYTES, &length);
        log_scan_add(&output->logged.scan, text, length);
        pass_on(output, &output->logged, text, length);
        text_skip(source, length);
    }
    if (is_needed && (source == NULL || !text_check(source, &error)))
        findings_add_error(evidence->findings, FINDING_EVIDENCE_LOST, error);
}

static void finish_stream(StepOutput *output, Stream *stream, StepEvidence *evidence)
{
    if (stream->held_back != NULL) {
        keep(output, stream, stream->held_back->str, stream->held_back->len);
        g_string_free(stream->held_back, TRUE);
    }
    log_scan_finish(&stream->scan);
    if (evidence->log_match == NULL)
        evidence->log_match = g_steal_pointer(&stream->scan.match);
    if (evidence->log_match == NULL && stream->scan.failure != NULL)
        report_lost(evidence, "apply `fail-on-log`", stream->scan.failure->message);
    log_scan_clear(&stream->scan);
}

static void store(StepOutput *output, Capture *capture, const char *source, StepEvidence *evidence)
{
    SuiteRun *run = output->run;
    if (!run->job.suite->keep_output)
        capture_clear(capture);
    if (capture->tail == NULL)
        return;
    g_autoptr(GString) heading = g_string_new(run->result->id);
    if (run->result->attempts > 1)
        g_string_append_printf(heading, ", attempt %u", run->result->attempts);
    if (evidence->label != NULL)
        g_string_append_printf(heading, ", %s", evidence->label);
    g_string_append_printf(heading, ": %s", source);
    secrets_mask(run->engine->secrets, heading->str, heading->len);
    LogSpan span = capture_store(capture, run->engine->bundle, heading->str);
    g_mutex_lock(&run->engine->lock);
    g_array_append_val(run->result->log, span);
    g_mutex_unlock(&run->engine->lock);
    if (capture->failure != 0)
        report_lost(evidence, "save the output", g_strerror(capture->failure));
    capture_clear(capture);
}

static void close_held(OutFile *file, StepEvidence *evidence)
{
    if (file == NULL)
        return;
    g_autoptr(GError) error = NULL;
    out_file_put_back(file);
    if (!out_file_close(file, &error))
        findings_add_error(evidence->findings, FINDING_EVIDENCE_LOST, error);
}

void output_finish(StepOutput *output, StepEvidence *evidence)
{
    close_held(output->stdout_file, evidence);
    close_held(output->held_file, evidence);
    if (output->log_freshness != NULL)
        read_log_file(output, evidence);
    finish_stream(output, &output->mixed, evidence);
    finish_stream(output, &output->standard_output, evidence);
    finish_stream(output, &output->logged, evidence);

    evidence->log_tail = output_last_lines(output);
    evidence->output_is_cut = output->console.dropped > 0;
    if (output->step->keep_output)
        evidence->output = capture_text(&output->console);
    store(output, &output->console, evidence->command, evidence);
    store(output, &output->log, output->step->log_file, evidence);
    freshness_free(output->log_freshness);
    g_free(output);
}
