#include "mutation/schemata/native/subject.h"

#include "base/json.h"
#include "os/file.h"
#include "os/forker.h"
#include "results/results.h"
#include "runners/arguments.h"
#include "runners/cpp/ctest_list.h"
#include "runners/cpp/gtest.h"
#include "runners/cpp/meson.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_OUTPUT = 16 << 20
};

/* The first words; the command follows. */
enum {
    WORD_RUNNER,
    WORD_NAME,
    WORD_ORIGIN,        /* The test's entry in the list of CTest or Meson. */
    WORD_STDOUT_FORMAT, /* Empty if that is no report. */
    WORD_PROGRAM_LENGTH,
    WORD_COUNT,
};

typedef struct {
    const char *runner;
    ImportedRule rule;
    /* For one that can pick cases: the options that its `plan` adds, and those that take a word. */
    const char *planned_options, *valued;
} Kind;

static const Kind kinds[] = {
    {"command"},
    {"ctest", ctest_list_rule},
    {"meson", meson_rule},
    {"gtest", NULL, "--gtest_output --gtest_color", ""},
    {"catch2", NULL, "--reporter --durations --out", "--reporter --durations --out"},
};

struct Subject {
    RunnerJob job; /* First, since its services are given only this. */
    const Kind *kind;
    const Runner *runner;
    Suite *suite;
    char *folder, *cwd, **env;
    Step *whole;
    ImportedTest imported;
    Json *origin;
    Report *cases;
    OsForker *forker;
    GString *output;
};

static const Kind *kind_of(const char *runner)
{
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (strcmp(kinds[i].runner, runner != NULL ? runner : "command") == 0)
            return &kinds[i];
    }
    return NULL;
}

gboolean subject_describe(const RunnerJob *job, const Step *planned, Step *host)
{
    const Kind *kind = kind_of(job->suite->runner);
    if (kind == NULL)
        return FALSE;
    gboolean has_report = kind->planned_options == NULL && planned->report_need == REPORT_REQUIRED;
    if (has_report && planned->report_from != NULL)
        return FALSE;
    const ImportedTest *test = kind->rule != NULL ? planned->data : NULL;
    step_add(host, kind->runner, test != NULL ? test->name : job->suite->name,
             test != NULL ? json_object_to_json_string((Json *)test->origin) : "{}",
             !has_report                      ? ""
             : planned->report_format != NULL ? planned->report_format
                                              : "any",
             NULL);
    step_add_printf(host, "%u", kind->planned_options != NULL ? g_strv_length(job->program) : 0);
    for (guint i = 0; i < planned->argv->len; i++)
        step_add(host, planned->argv->pdata[i], NULL);
    host->cwd = g_strdup(planned->cwd);
    host->env = g_strdupv(planned->env);
    /* A run that ends early with status 0 is for the run of all tests to find. */
    step_set_env(host, GTEST_EXIT_FILE_VARIABLE, NULL);
    return TRUE;
}

static void keep_output(const char *bytes, size_t length, void *data)
{
    GString *output = data;
    if (output->len < LONGEST_OUTPUT)
        g_string_append_len(output, bytes, (gssize)length);
}

static void read_report(const Step *step, StepEvidence *evidence)
{
    const char *path = step->report_from != NULL ? step->report_from : step->stdout_file;
    g_autoptr(Report) report = results_read_file(path, step->report_format, NULL);
    evidence->report_missing = report == NULL;
    evidence->report_count = report != NULL;
    if (report != NULL)
        report_absorb(evidence->report, report);
}

static StepEvidence *run_step(RunnerJob *job, const Step *step)
{
    Subject *subject = (Subject *)job;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_extend(argv, step->argv, NULL, NULL);
    g_ptr_array_add(argv, NULL);
    if (step->report_from != NULL)
        (void)os_remove_tree(step->report_from);
    g_string_truncate(subject->output, 0);

    StepEvidence *evidence = step_evidence_new();
    gint64 start = g_get_monotonic_time();
    OsExit exit = os_forker_run(subject->forker, (const char *const *)argv->pdata,
                                (const char *const *)subject->env);
    evidence->duration_us = g_get_monotonic_time() - start;
    evidence->code = exit.code;
    evidence->ending = exit.kind == OS_EXITED      ? ENDING_EXITED
                       : exit.kind == OS_SIGNALLED ? ENDING_SIGNALLED
                                                   : ENDING_LOST;
    evidence->output_is_cut = subject->output->len >= LONGEST_OUTPUT;
    if (subject->kind->rule != NULL)
        evidence->output = g_utf8_make_valid(subject->output->str, (gssize)subject->output->len);
    if (step->stdout_file != NULL &&
        !g_file_set_contents_full(step->stdout_file, subject->output->str,
                                  (gssize)subject->output->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                  NULL))
        evidence->ending = ENDING_LOST;
    if (step->report_need == REPORT_REQUIRED)
        read_report(step, evidence);
    return evidence;
}

static void give_up(RunnerJob *job G_GNUC_UNUSED, StepEvidence *evidence)
{
    step_evidence_free(evidence);
}

static char *lend_folder(RunnerJob *job)
{
    return g_strdup(((Subject *)job)->folder);
}

static void drop_note(RunnerJob *job G_GNUC_UNUSED, const char *text G_GNUC_UNUSED)
{
}

static char **words_of(Step *step)
{
    g_ptr_array_add(step->argv, NULL);
    return g_strdupv((char **)step->argv->pdata);
}

static gboolean list_cases(Subject *subject, char *const *command, guint program_length)
{
    g_autoptr(Step) program = step_new(), args = step_new();
    for (guint i = 0; i < program_length; i++)
        step_add(program, command[i], NULL);
    subject->job.program = words_of(program);
    arguments_add_except(command + program_length, subject->kind->valued,
                         subject->kind->planned_options, args);
    subject->job.args = words_of(args);
    subject->cases = report_new();
    return subject->runner->list(&subject->job, NULL, subject->cases, NULL);
}

static void plan_whole(Subject *subject, char *const *words)
{
    Step *step = subject->whole = step_new();
    step_add_all(step, words + WORD_COUNT);
    const char *format = words[WORD_STDOUT_FORMAT];
    if (*format != '\0') {
        step->report_need = REPORT_REQUIRED;
        step->report_format = strcmp(format, "any") != 0 ? g_strdup(format) : NULL;
        step->stdout_file = g_build_filename(subject->folder, "stdout", NULL);
    }
    subject->origin = json_read_line(words[WORD_ORIGIN], strlen(words[WORD_ORIGIN]));
    subject->imported = (ImportedTest){
        .name = words[WORD_NAME], .protocol = step->report_format, .origin = subject->origin};
    step->data = &subject->imported;
}

Subject *subject_open(char *const *words, const char *folder)
{
    static const RunnerServices services = {NULL, run_step, give_up, lend_folder, drop_note};
    static const char *const no_variables[] = {NULL};
    if (g_strv_length((char **)words) <= WORD_COUNT || kind_of(words[WORD_RUNNER]) == NULL)
        return NULL;
    g_autoptr(Subject) subject = g_new0(Subject, 1);
    subject->kind = kind_of(words[WORD_RUNNER]);
    subject->runner = runner_find(subject->kind == kinds ? NULL : words[WORD_RUNNER], NULL);
    subject->suite = suite_new(words[WORD_NAME]);
    subject->folder = g_strdup(folder);
    subject->cwd = g_get_current_dir();
    subject->env = g_environ_setenv(g_get_environ(), "PROCTOR_HITS", "", TRUE);
    subject->output = g_string_new(NULL);
    subject->job = (RunnerJob){.suite = subject->suite,
                               .root = subject->cwd,
                               .cwd = subject->cwd,
                               .env = no_variables,
                               .services = &services};
    gboolean picks = subject->kind->planned_options != NULL;
    subject->forker = os_forker_new(&(OsForkerOptions){!picks && *words[WORD_STDOUT_FORMAT] == '\0',
                                                       keep_output, subject->output});
    if (subject->forker == NULL)
        return NULL;
    if (!picks)
        plan_whole(subject, words);
    else if (!list_cases(subject, words + WORD_COUNT,
                         (guint)strtoul(words[WORD_PROGRAM_LENGTH], NULL, 10)))
        return NULL;
    return g_steal_pointer(&subject);
}

void subject_free(Subject *subject)
{
    if (subject == NULL)
        return;
    os_forker_free(subject->forker);
    g_string_free(subject->output, TRUE);
    report_free(subject->cases);
    json_free(subject->origin);
    step_free(subject->whole);
    g_strfreev(subject->job.program);
    g_strfreev(subject->job.args);
    g_strfreev(subject->env);
    g_free(subject->cwd);
    g_free(subject->folder);
    suite_free(subject->suite);
    g_free(subject);
}

const Report *subject_cases(const Subject *subject)
{
    return subject->cases;
}

void subject_set_env(Subject *subject, const char *name, const char *value)
{
    subject->env = g_environ_setenv(subject->env, name, value, TRUE);
}

static Step *plan_cases(Subject *subject, const GPtrArray *names)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    gboolean planned =
        subject->runner->plan(&subject->job, &(Selection){.names = names}, steps, NULL);
    return planned ? g_ptr_array_steal_index(steps, 0) : NULL;
}

StepEvidence *subject_run(Subject *subject, const GPtrArray *names)
{
    g_autoptr(Step) picked = names != NULL ? plan_cases(subject, names) : NULL;
    const Step *step = names != NULL ? picked : subject->whole;
    if (step == NULL) {
        StepEvidence *evidence = step_evidence_new();
        evidence->ending = ENDING_LOST;
        return evidence;
    }
    StepEvidence *evidence = run_step(&subject->job, step);
    if (subject->kind->rule != NULL)
        imported_interpret(&subject->job, step, evidence, subject->kind->rule);
    else
        subject->runner->interpret(&subject->job, step, evidence);
    return evidence;
}
