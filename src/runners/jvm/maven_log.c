/* Surefire writes a class's report only when the class is done, and when failures are ignored even
 * a dead JVM ends in BUILD SUCCESS. Only the log shows those. */
#include "runners/jvm/maven.h"

#include "base/regex.h"
#include "base/text.h"
#include "results/draft.h"
#include "results/format.h"
#include "runners/jvm/jvm.h"

#include <string.h>

enum {
    MOST_ERROR_BYTES = 4000,
};

/* Maven's closing errors, one for each goal that failed, without its standing advice. */
static GPtrArray *closing_errors(const char *output)
{
    GPtrArray *errors = g_ptr_array_new_with_free_func(g_free);
    const char *summary = g_strrstr(output, "] BUILD FAILURE");
    g_auto(GStrv) lines = g_strsplit(summary != NULL ? summary : output, "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **line = lines;; line++) {
        const char *said = *line != NULL ? strstr(*line, "[ERROR] ") : NULL;
        said = said != NULL ? said + strlen("[ERROR] ") : NULL;
        gboolean is_last = *line == NULL || (said != NULL && text_after(said, "To see the full"));
        if (text->len > 0 && (is_last || (said != NULL && text_after(said, "Failed to execute")))) {
            g_ptr_array_add(errors, g_strchomp(g_strdup(text->str)));
            g_string_truncate(text, 0);
        }
        if (is_last)
            return errors;
        if (said != NULL && text->len < MOST_ERROR_BYTES && !text_after(said, "-> [Help"))
            g_string_append_printf(text, "%s\n", said);
    }
}

static void explain_errors(StepEvidence *evidence, gboolean has_died)
{
    g_autoptr(GPtrArray) errors = closing_errors(evidence->output != NULL ? evidence->output : "");
    if (errors->len == 0 && evidence->report->cases->len == 0 && !has_died)
        jvm_explain_build(evidence, evidence->log_tail);
    for (guint i = 0; i < errors->len; i++) {
        const char *error = errors->pdata[i];
        if (regex_finds("No tests (were executed|to run|matching pattern)", error))
            evidence->ending_explained = TRUE;
        else if (!regex_finds("^Failed to execute goal \\S*(surefire|failsafe)", error) ||
                 regex_finds("[Cc]ould not (be )?resolve", error))
            jvm_explain_build(evidence, error);
        else if (!has_died && !regex_finds("There are test failures", error))
            report_add_error(evidence->report, "Surefire failed\n%s", error);
    }
}

void maven_explain_build(StepEvidence *evidence)
{
    explain_errors(evidence, FALSE);
}

typedef struct {
    GPtrArray *running;    /* Classes. */
    GPtrArray *dump_files; /* Where Surefire put what the JVM itself printed. */
    gboolean has_run_tests;
    char *failure_tally; /* The first that counts a failure. */
    int death_status;    /* -1: no JVM died. */
    gboolean expects_status;
    char *provider_error;
} Log;

static void read_line(Log *log, const char *line)
{
    const char *class = strstr(line, "[INFO] Running ");
    class = class != NULL ? class + strlen("[INFO] Running ") : NULL;
    if (class != NULL && strchr(class, ' ') == NULL) {
        g_ptr_array_add(log->running, g_strdup(class));
    } else if (strstr(line, "Tests run: ") != NULL) {
        g_autofree char *done = regex_first_group(" --? in (\\S+)$", line);
        guint index = 0;
        if (log->failure_tally == NULL &&
            regex_finds("Tests run: \\d+, Failures: ([1-9]|0, Errors: [1-9])(?!.*Time elapsed)",
                        line))
            log->failure_tally = g_strdup(line);
        log->has_run_tests |= strstr(line, "Tests run: 0,") == NULL;
        if (done != NULL &&
            g_ptr_array_find_with_equal_func(log->running, done, g_str_equal, &index))
            g_ptr_array_remove_index(log->running, index);
    } else if (strstr(line, "The forked VM terminated without properly saying goodbye") != NULL) {
        log->death_status = MAX(log->death_status, 0);
        log->expects_status = TRUE;
    } else if (log->expects_status && strstr(line, "Process Exit Code: ") != NULL) {
        log->death_status = MAX(log->death_status, (int)count_from_text(strrchr(line, ' ') + 1));
        log->expects_status = FALSE;
    } else if (log->provider_error == NULL && (strstr(line, "There was an error in the forked") ||
                                               strstr(line, "There was a timeout"))) {
        log->provider_error = g_strdup(line);
    } else if (strstr(line, ".dumpstream") != NULL) {
        char *file = regex_first_group("the dump file (.*\\.dumpstream)", line);
        if (file != NULL)
            g_ptr_array_add(log->dump_files, file);
    }
}

/* Surefire names only the class. The stacks that proctor asked for show the method. */
static void name_hung_tests(const RunnerJob *job, const Log *log, StepEvidence *evidence)
{
    g_autoptr(GString) dumps = g_string_new(evidence->output);
    for (guint i = 0; i < log->dump_files->len; i++) {
        g_autofree char *path = runner_job_reach(job, log->dump_files->pdata[i]);
        g_autofree char *text = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
        g_string_append(dumps, text != NULL ? text : "");
    }
    /* Surefire 2 wraps each line in a complaint. */
    g_autoptr(GRegex) wrapping =
        regex_new("^Corrupted STDOUT by .*?\\. Stream '(.*)'\\.$|^\\s+at org.apache.maven.*",
                  G_REGEX_MULTILINE, NULL);
    g_autofree char *plain = g_regex_replace(wrapping, dumps->str, -1, 0, "\\1", 0, NULL);
    for (guint i = 0; i < log->running->len; i++) {
        g_autofree char *method = NULL;
        char *stack = jvm_find_stack(plain, log->running->pdata[i], &method);
        report_add_unfinished(evidence->report, method != NULL ? method : log->running->pdata[i]);
        if (stack != NULL) {
            g_free(evidence->log_tail);
            evidence->log_tail = stack;
        }
    }
}

void maven_read_log(const RunnerJob *job, const char *log_file, StepEvidence *evidence)
{
    g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) dump_files = g_ptr_array_new_with_free_func(g_free);
    Log log = {.running = running, .dump_files = dump_files, .death_status = -1};
    g_autoptr(TextSource) source = text_open(log_file, NULL);
    for (TextLine line; source != NULL && text_next_line(source, &line);)
        read_line(&log, line.text);
    g_autofree char *provider_error = log.provider_error;
    g_autofree char *failure_tally = log.failure_tally;

    /* A build with no tests writes no report. */
    evidence->report_missing &= log.has_run_tests;
    if (evidence->ending != ENDING_EXITED) {
        name_hung_tests(job, &log, evidence);
        return;
    }
    if (log.death_status >= 0) {
        for (guint i = 0; i < running->len; i++)
            report_add_unfinished(evidence->report, running->pdata[i]);
        jvm_explain_death(evidence, log.death_status, NULL);
    } else if (provider_error != NULL && evidence->code == 0) {
        g_autofree char *said =
            regex_first_group("(There was (?:an error in the forked|a timeout).*(?:\n.*){0,12})",
                              evidence->output != NULL ? evidence->output : "");
        report_add_error(evidence->report, "Surefire failed\n%s", said ? said : provider_error);
    }
    if (failure_tally != NULL && report_counts(evidence->report).failed == 0)
        report_add_error(evidence->report,
                         "Maven counts failures that no report shows; if the reports go to an "
                         "unusual place, set `results.from`\n%s",
                         failure_tally);
    if (evidence->code != 0)
        explain_errors(evidence, log.death_status >= 0);
}
