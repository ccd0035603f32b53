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
    LONGEST_OUTPUT = 16 << 20,
    /* Far below the system's limit on a command line. */
    MOST_WORD_BYTES = 100 << 10,
};

/* The first words of each entry; its command follows. */
enum {
    WORD_RUNNER,
    WORD_NAME,
    WORD_ORIGIN,        /* The test's entry in the list of CTest or Meson. */
    WORD_STDOUT_FORMAT, /* Empty if that is no report. */
    WORD_SURROUNDINGS,  /* A digest of its folder and variables. */
    WORD_PROGRAM_LENGTH,
    WORD_COMMAND_LENGTH,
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
    GPtrArray *wholes; /* Step *: unless the runner picks cases, one for each entry. */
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
    host->cwd = g_strdup(planned->cwd);
    /* Each entry has its own such file. An early exit is for the run of all tests to find. */
    host->env = g_environ_unsetenv(g_strdupv(planned->env), GTEST_EXIT_FILE_VARIABLE);
    step_set_env(host, GTEST_EXIT_FILE_VARIABLE, NULL);
    g_autofree char *variables = g_strjoinv("\n", host->env);
    g_autofree char *surroundings = g_strjoin("\n", variables, planned->cwd, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, surroundings, -1);

    const ImportedTest *test = kind->rule != NULL ? planned->data : NULL;
    const char *format = planned->report_format != NULL ? planned->report_format : "any";
    step_add(host, kind->runner, test != NULL ? test->name : job->suite->name,
             test != NULL ? json_object_to_json_string((Json *)test->origin) : "{}",
             has_report ? format : "", digest, NULL);
    step_add_printf(host, "%u", kind->planned_options != NULL ? g_strv_length(job->program) : 0);
    step_add_printf(host, "%u", planned->argv->len);
    for (guint i = 0; i < planned->argv->len; i++)
        step_add(host, planned->argv->pdata[i], NULL);
    return TRUE;
}

static guint number_in(char *const *words, guint place)
{
    return (guint)strtoul(words[place], NULL, 10);
}

static char *const *next_entry(char *const *words)
{
    return words + WORD_COUNT + number_in(words, WORD_COMMAND_LENGTH);
}

gboolean subject_extend(const RunnerJob *job, const Step *planned, Step *host, guint first)
{
    static const guint shared[] = {WORD_STDOUT_FORMAT, WORD_SURROUNDINGS, WORD_COUNT};
    g_autoptr(Step) entry = step_new();
    if (!subject_describe(job, planned, entry) || kind_of(job->suite->runner)->rule == NULL)
        return FALSE;
    char *const *own = (char **)entry->argv->pdata, *const *all = (char **)host->argv->pdata;
    for (gsize i = 0; i < G_N_ELEMENTS(shared); i++) {
        if (strcmp(own[shared[i]], all[first + shared[i]]) != 0)
            return FALSE;
    }
    gsize bytes = 0;
    for (guint i = 0; i < host->argv->len; i++)
        bytes += strlen(all[i]);
    for (char *const *other = all + first; other < all + host->argv->len;
         other = next_entry(other)) {
        if (bytes > MOST_WORD_BYTES || strcmp(other[WORD_NAME], own[WORD_NAME]) == 0)
            return FALSE;
    }
    for (guint i = 0; i < entry->argv->len; i++)
        step_add(host, own[i], NULL);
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

static void imported_free(gpointer test)
{
    json_free((Json *)((ImportedTest *)test)->origin);
    g_free(test);
}

static Step *plan_whole(const Subject *subject, char *const *words)
{
    Step *step = step_new();
    for (char *const *word = words + WORD_COUNT; word < next_entry(words); word++)
        step_add(step, *word, NULL);
    const char *format = words[WORD_STDOUT_FORMAT];
    if (*format != '\0') {
        step->report_need = REPORT_REQUIRED;
        step->report_format = strcmp(format, "any") != 0 ? g_strdup(format) : NULL;
        step->stdout_file = g_build_filename(subject->folder, "stdout", NULL);
    }
    ImportedTest test = {.name = words[WORD_NAME],
                         .protocol = step->report_format,
                         .origin = json_read_line(words[WORD_ORIGIN], strlen(words[WORD_ORIGIN]))};
    step->data = g_memdup2(&test, sizeof test);
    step->data_free = imported_free;
    return step;
}

static void plan_entries(Subject *subject, char *const *words)
{
    if (*next_entry(words) != NULL)
        subject->cases = report_new();
    for (; *words != NULL; words = next_entry(words)) {
        g_ptr_array_add(subject->wholes, plan_whole(subject, words));
        if (subject->cases != NULL)
            report_add_case(subject->cases, words[WORD_NAME], CASE_SKIPPED);
    }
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
    subject->wholes = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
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
        plan_entries(subject, words);
    else if (!list_cases(subject, words + WORD_COUNT, number_in(words, WORD_PROGRAM_LENGTH)))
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
    g_ptr_array_unref(subject->wholes);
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

static StepEvidence *run_and_judge(Subject *subject, const Step *step)
{
    StepEvidence *evidence = run_step(&subject->job, step);
    if (subject->kind->rule == NULL) {
        subject->runner->interpret(&subject->job, step, evidence);
        return evidence;
    }
    imported_interpret(&subject->job, step, evidence, subject->kind->rule);
    /* As with the other runners, what crashed is unfinished, and has no result. */
    if (evidence->report->unfinished->len > 0)
        g_array_set_size(evidence->report->cases, 0);
    return evidence;
}

static const Step *entry_named(const Subject *subject, const char *name)
{
    guint index = 0;
    while (strcmp(report_case(subject->cases, index)->name, name) != 0)
        index++;
    return subject->wholes->pdata[index];
}

/* The evidence of the last that ran, with the cases of all. */
static StepEvidence *run_entries(Subject *subject, const GPtrArray *names)
{
    g_autoptr(Report) all = report_new();
    for (guint i = 0;; i++) {
        g_autoptr(StepEvidence) evidence =
            run_and_judge(subject, entry_named(subject, names->pdata[i]));
        Counts counts = report_counts(evidence->report);
        report_absorb(all, evidence->report);
        if (counts.total == 0 || counts.failed > 0 || i + 1 == names->len) {
            report_absorb(evidence->report, all);
            return g_steal_pointer(&evidence);
        }
    }
}

StepEvidence *subject_run(Subject *subject, const GPtrArray *names)
{
    if (names == NULL)
        return run_and_judge(subject, subject->wholes->pdata[0]);
    if (subject->wholes->len > 0)
        return run_entries(subject, names);
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    if (subject->runner->plan(&subject->job, &(Selection){.names = names}, steps, NULL))
        return run_and_judge(subject, steps->pdata[0]);
    StepEvidence *evidence = step_evidence_new();
    evidence->ending = ENDING_LOST;
    return evidence;
}
