/* Bats. proctor always names the files, so that it can choose among them. */
#include "runners/bats/bats.h"

#include "base/glob.h"
#include "base/regex.h"
#include "runners/arguments.h"
#include "runners/picking.h"

#include <string.h>

const char bats_valued[] =
    "-f --filter --negative-filter --filter-tags --filter-status -F --formatter --report-formatter "
    "-o --output -j --jobs --parallel-binary-name --gather-test-outputs-in --setup-suite-file "
    "--code-quote-style --line-reference-format --tempdir";

/* Tests are started from the folder that holds their test folder. */
static gboolean detect(const ProjectFolder *folder, GPtrArray *suites)
{
    for (guint i = 0; i < folder->files->len; i++) {
        const char *file = folder->files->pdata[i];
        if (g_str_has_suffix(file, ".bats") &&
            glob_match("{*,{test,tests,t,spec,e2e,bats}/**}", file)) {
            runner_add_suite(suites, "bats", folder);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean adopt(char *const *argv, Suite *suite)
{
    guint words = arguments_name_program(argv[0], "npx") && argv[1] != NULL ? 2 : 1;
    return arguments_name_program(argv[words - 1], "bats") &&
           !arguments_have(argv + words, bats_valued, "-c --count -h --help -v --version") &&
           arguments_adopt(argv, words, words, suite);
}

/* A project that brings its own bats means that version. */
static char **default_program(const RunnerJob *job, GError **error G_GNUC_UNUSED)
{
    static const char *const own[] = {
        "node_modules/.bin/bats",   "test/bats/bin/bats",       "tests/bats/bin/bats",
        "test/libs/bats/bin/bats",  "tests/libs/bats/bin/bats", "test/bats-core/bin/bats",
        "tests/bats-core/bin/bats", "vendor/bats/bin/bats",
    };
    g_autofree char *found = NULL;
    for (gsize i = 0; found == NULL && i < G_N_ELEMENTS(own); i++)
        found = runner_job_find_program(job, own[i]);
    return g_strdupv((char *[]){found != NULL ? found : "bats", NULL});
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases,
                     GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) files = bats_files(job);
    for (guint i = 0; i < files->len; i++) {
        if (!bats_read_source(job, files->pdata[i], cases))
            runner_job_note(job,
                            "%s registers tests as it runs: those are chosen only by their full "
                            "names, or with all of the file's others",
                            bats_shown_file(job, files->pdata[i]));
    }
    picking_keep_paths(job, paths, cases);
    return TRUE;
}

/* A name that is made as its test runs is in no listing. */
static gboolean can_select(RunnerJob *job, const Selection *selection)
{
    g_autoptr(GPtrArray) names = picking_exact_names(selection->filter);
    if (names == NULL || selection->paths != NULL)
        return FALSE;
    g_autoptr(GPtrArray) files = bats_files(job);
    g_autoptr(Report) listed = report_new();
    for (guint i = 0; i < files->len; i++)
        bats_read_source(job, files->pdata[i], listed);
    guint matches = 0;
    for (guint i = 0; i < listed->cases->len; i++)
        matches += (guint)filter_matches(selection->filter, report_case(listed, i));
    return matches < names->len;
}

static Step *add_step(RunnerJob *job, const char *setup_suite_file, GPtrArray *steps)
{
    g_autofree char *folder = runner_job_new_folder(job);
    Step *step = runner_job_step(job);
    for (Argument arg = arguments_begin(job->args, bats_valued); arguments_next(&arg);) {
        if (arg.name_length > 0)
            argument_add_to(&arg, step);
    }
    step_add(step, "--formatter", "cat", NULL);
    if (setup_suite_file != NULL && !arguments_have(job->args, bats_valued, "--setup-suite-file"))
        step_add(step, "--setup-suite-file", setup_suite_file, NULL);
    step_set_env(step, "BATS_TEST_NAME_PREFIX", NULL);
    gint64 limit_us = job->suite->case_timeout_us;
    if (limit_us > 0 && !job->attached) {
        g_autofree char *seconds =
            g_strdup_printf("%" G_GINT64_FORMAT, (limit_us - 1) / G_USEC_PER_SEC + 1);
        step_set_env(step, "BATS_TEST_TIMEOUT", seconds);
    }
    step->stdout_file = g_build_filename(folder, "bats.tap", NULL);
    step->with_stderr = TRUE;
    if (!job->suite->split)
        step->locks = g_strdupv((char *[]){"bats", NULL});
    g_ptr_array_add(steps, step);
    return step;
}

/* Bats matches a description as it is written, with its escapes and quotes. */
static void append_description(GString *pattern, const char *description)
{
    g_string_append(pattern, pattern->len > 0 ? "|^\"*" : "^\"*");
    for (const char *at = description; *at != '\0'; at++) {
        if (strchr("\"$`\\", *at) != NULL)
            g_string_append(pattern, "\\\\?");
        if (strchr("\\.[(){*+?|^$", *at) != NULL)
            g_string_append_c(pattern, '\\');
        g_string_append_c(pattern, *at);
        if (!g_ascii_isalpha(*at) || !g_ascii_isalpha(at[1]))
            g_string_append(pattern, (guchar)at[1] < 0x80 ? "\"*" : "");
    }
    g_string_append_c(pattern, '$');
}

typedef struct {
    gboolean is_whole;
    GPtrArray *descriptions;
    Report *listed; /* Lends some of them. */
} Choice;

static void choice_clear(Choice *choice)
{
    g_ptr_array_unref(choice->descriptions);
    report_free(choice->listed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choice, choice_clear)

static Choice choose_in_file(const RunnerJob *job, const char *file, const GPtrArray *names)
{
    Choice choice = {names == NULL, g_ptr_array_new(), report_new()};
    g_autofree char *prefix = g_strconcat(bats_shown_file(job, file), "::", NULL);
    g_autoptr(GHashTable) unlisted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        char *name = names->pdata[i];
        if (g_str_has_prefix(name, prefix) && g_hash_table_add(unlisted, name))
            g_ptr_array_add(choice.descriptions, name + strlen(prefix));
    }
    if (choice.descriptions->len == 0)
        return choice;

    bats_read_source(job, file, choice.listed);
    g_autoptr(GPtrArray) computed = g_ptr_array_new();
    choice.is_whole = choice.listed->cases->len > 0;
    for (guint i = 0; i < choice.listed->cases->len; i++) {
        const TestCase *test = report_case(choice.listed, i);
        gboolean is_asked = g_hash_table_remove(unlisted, test->name);
        choice.is_whole &= is_asked;
        if (!is_asked && test->status == CASE_INCONCLUSIVE)
            g_ptr_array_add(computed, (gpointer)test->short_name);
    }
    /* A name that the source does not show may come from any description with a variable in it. */
    if (g_hash_table_size(unlisted) > 0)
        g_ptr_array_extend(choice.descriptions, computed, NULL, NULL);
    return choice;
}

/* The pattern takes the place of the suite's own, which must still hold. */
static void keep_own_filter(const RunnerJob *job, Choice *choice)
{
    const char *own = arguments_value(job->args, bats_valued, "-f --filter");
    g_autoptr(GRegex) regex = own != NULL ? regex_new(own, 0, NULL) : NULL;
    for (guint i = choice->descriptions->len; regex != NULL && i-- > 0;) {
        if (!g_regex_match(regex, choice->descriptions->pdata[i], 0, NULL))
            g_ptr_array_remove_index(choice->descriptions, i);
    }
}

static void plan_part(RunnerJob *job, const char *file, const char *setup_suite_file,
                      Choice *choice, GPtrArray *steps)
{
    keep_own_filter(job, choice);
    g_autoptr(GPtrArray) batches = picking_batches(choice->descriptions);
    for (guint b = 0; b < batches->len; b++) {
        const GPtrArray *batch = batches->pdata[b];
        g_autoptr(GString) pattern = g_string_new(NULL);
        for (guint i = 0; i < batch->len; i++)
            append_description(pattern, batch->pdata[i]);
        step_add(add_step(job, setup_suite_file, steps), "--filter", pattern->str, file, NULL);
    }
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps,
                     GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) exact = picking_exact_names(selection->filter);
    g_autoptr(GPtrArray) files = bats_files(job);
    if (job->shuffle_seed != 0)
        picking_shuffle(files, job->shuffle_seed);
    /* Whole files that share a setup_suite run together. */
    g_autoptr(GHashTable) step_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_auto(Choice) choice = choose_in_file(job, file, exact != NULL ? exact : selection->names);
        g_autofree char *setup = bats_setup_suite_file(job, file);
        if (!choice.is_whole) {
            guint first = steps->len;
            plan_part(job, file, setup, &choice, steps);
            for (; exact != NULL && first < steps->len; first++)
                picking_remember(steps->pdata[first], exact);
            continue;
        }
        const char *key = setup != NULL ? setup : "";
        if (!g_hash_table_contains(step_of, key))
            g_hash_table_insert(step_of, g_strdup(key), add_step(job, setup, steps));
        step_add(g_hash_table_lookup(step_of, key), file, NULL);
    }
    return TRUE;
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    if (evidence->ending != ENDING_NOT_STARTED)
        bats_read_output(job, step->stdout_file, evidence);
    picking_drop_unasked(step, evidence->report);
}

const Runner runner_bats = {
    .name = "bats",
    .summary = "Bats tests of shell scripts and programs",
    .how_to_install = "install Bats (Debian: apt install bats)",
    .keys = RUNNER_KEY_CASE_TIMEOUT,
    .caches = (const char *const[]){".bats", NULL},
    .selects_names = TRUE,
    .detect = detect,
    .adopt = adopt,
    .default_program = default_program,
    .list = list,
    .plan = plan,
    .can_select = can_select,
    .interpret = interpret,
};
