/* Cargo. One `cargo test` runs every test program, and its output is cut up by program. */
#include "runners/rust/cargo.h"

#include "base/regex.h"
#include "runners/arguments.h"
#include "runners/picking.h"
#include "runners/rust/cargo_evidence.h"
#include "runners/rust/cargo_output.h"
#include "tree/contains.h"

#include <stdlib.h>
#include <string.h>

static const char valued[] =
    "-p --package --exclude --bin --example --test --bench -F --features -j --jobs --profile "
    "--target --target-dir --manifest-path --lockfile-path --message-format --color --config -Z";
static const char harness_valued[] = "--skip --test-threads --format --color --logfile -Z";

#define PACKAGE_OPTIONS "-p --package --workspace --all --exclude"
#define FEATURE_OPTIONS "-F --features --all-features --no-default-features"
#define TARGET_OPTIONS \
    "--lib --doc --bin --bins --example --examples --test --tests --bench --benches --all-targets"
/* These change what Cargo prints, or proctor gives them itself. */
#define OUTPUT_OPTIONS "-q --quiet -v -vv --verbose --message-format --color --no-fail-fast"

const OsProcessPattern cargo_servers[] = {{"sccache"}, {NULL}};
const char *const cargo_caches[] = {"target/**", "Cargo.lock", NULL};

typedef struct {
    char **own_args;           /* The words of the job's `args` before "--", */
    char *const *harness_args; /* and those after it. */
    gboolean whole_workspace;
    GPtrArray *programs; /* CargoProgram *; NULL until they are needed. */
    Report *doc_tests;   /* Likewise. */
} Cargo;

static void cargo_free(gpointer data)
{
    Cargo *cargo = data;
    g_free(cargo->own_args);
    g_clear_pointer(&cargo->programs, g_ptr_array_unref);
    report_free(cargo->doc_tests);
    g_free(cargo);
}

/* Crates below a package or a workspace that are not its members are fuzzers, examples and
 * fixtures. */
static gboolean detect(const ProjectFolder *folder, GPtrArray *suites)
{
    if (!g_hash_table_contains(folder->entries, "Cargo.toml"))
        return FALSE;
    runner_add_suite(suites, "cargo", folder);
    return TRUE;
}

guint cargo_find_command(char *const *argv)
{
    if (!arguments_name_program(argv[0], "cargo") || argv[1] == NULL)
        return 0;
    return argv[1][0] == '+' ? 2 : 1;
}

static gboolean adopt(char *const *argv, Suite *suite)
{
    guint command = cargo_find_command(argv);
    return command != 0 &&
           (g_strcmp0(argv[command], "test") == 0 || g_strcmp0(argv[command], "t") == 0) &&
           !arguments_have(argv, valued, "--no-run --list -h --help") &&
           arguments_adopt(argv, command, command + 1, suite);
}

char **cargo_default_program(const RunnerJob *job, GError **error)
{
    (void)job;
    (void)error;
    return g_strdupv((char *[]){"cargo", NULL});
}

static gboolean has_option(const Cargo *cargo, const char *names)
{
    return arguments_have(cargo->own_args, valued, names);
}

/* In a workspace whose root is a package, Cargo by itself tests only that one. */
static gboolean should_test_whole_workspace(const RunnerJob *job, const Cargo *cargo)
{
    if (job->suite->origin == SUITE_COMMAND_LINE ||
        has_option(cargo, "-p --package --workspace --all --manifest-path"))
        return FALSE;
    g_autofree char *manifest = tree_read_file(job->cwd, "Cargo.toml");
    return manifest != NULL && regex_finds("(?m)^\\s*\\[workspace[].]", manifest) &&
           !regex_finds("(?m)^\\s*default-members", manifest);
}

typedef enum {
    AS_ASKED = 0,
    OWN_TARGETS = 1 << 0, /* The caller names the targets, */
    OWN_PACKAGE = 1 << 1, /* the package, */
    OWN_TESTS = 1 << 2,   /* or the tests. */
} Choice;

static Step *cargo_step(RunnerJob *job, Choice choice)
{
    const Cargo *cargo = job->state;
    Step *step = runner_job_step(job);
    step_add(step, "test", "--color=never", NULL);
    if (cargo->whole_workspace && !(choice & OWN_PACKAGE))
        step_add(step, "--workspace", NULL);
    if (job->suite->configuration != NULL && !has_option(cargo, "--profile --release -r"))
        step_add(step, "--profile", job->suite->configuration, NULL);
    for (Argument arg = arguments_begin(cargo->own_args, valued); arguments_next(&arg);) {
        if (!argument_is(&arg, OUTPUT_OPTIONS) &&
            !((choice & OWN_TARGETS) && argument_is(&arg, TARGET_OPTIONS)) &&
            !((choice & OWN_PACKAGE) && argument_is(&arg, PACKAGE_OPTIONS " " FEATURE_OPTIONS)) &&
            !((choice & OWN_TESTS) && arg.name_length == 0))
            argument_add_to(&arg, step);
    }
    step_set_env(step, "CARGO_TERM_QUIET", "false");
    step_set_env(step, "CARGO_TERM_VERBOSE", "false");
    return step;
}

static void keep_transcript(RunnerJob *job, Step *step)
{
    g_autofree char *folder = runner_job_new_folder(job);
    step_add(step, "--message-format=json-render-diagnostics", NULL);
    step->stdout_file = g_build_filename(folder, "cargo-test.txt", NULL);
    step->with_stderr = TRUE;
}

static void add_harness_args(const Cargo *cargo, Choice choice, Step *step)
{
    step_add(step, "--", NULL);
    for (Argument arg = arguments_begin(cargo->harness_args, harness_valued);
         arguments_next(&arg);) {
        gboolean chooses = arg.name_length == 0 || argument_is(&arg, "--exact --skip");
        if (!((choice & OWN_TESTS) && chooses) && !argument_is(&arg, "-q --quiet --format --color"))
            argument_add_to(&arg, step);
    }
}

/* Variables in the arguments are expanded anew for each attempt. */
static void split_args(RunnerJob *job)
{
    Cargo *cargo = job->state;
    guint count = 0;
    while (job->args[count] != NULL && strcmp(job->args[count], "--") != 0)
        count++;
    g_free(cargo->own_args);
    cargo->own_args = g_new0(char *, count + 1);
    memcpy(cargo->own_args, job->args, count * sizeof(char *));
    cargo->harness_args = job->args + count + (job->args[count] != NULL);
}

Step *cargo_build_step(RunnerJob *job)
{
    Step *step = cargo_step(job, AS_ASKED);
    step_add(step, "--no-run", NULL);
    return step;
}

static gboolean build(RunnerJob *job, GError **error)
{
    (void)error;
    Cargo *cargo = g_new0(Cargo, 1);
    job->state = cargo;
    job->state_free = cargo_free;
    split_args(job);
    cargo->whole_workspace = should_test_whole_workspace(job, cargo);
    if (job->shuffle_seed != 0)
        runner_job_note(job,
                        "not shuffled: stable Rust runs its tests in the order of their names");
    /* Doc tests are compiled as they run. */
    if (has_option(cargo, "--doc"))
        return TRUE;
    g_autoptr(Step) step = cargo_build_step(job);
    return cargo_build_if_changed(job, step);
}

/* Runs a step that is no test. Gives the programs that it built, or NULL. */
static GPtrArray *ask(RunnerJob *job, const Step *step, CargoVisit visit, gpointer data)
{
    g_autoptr(StepEvidence) evidence = runner_job_run(job, step);
    if (step_exited_with(evidence, 0))
        return cargo_output_read(step->stdout_file, visit, data, NULL);
    cargo_evidence_note_build(step, evidence);
    runner_job_give_up(job, g_steal_pointer(&evidence));
    return NULL;
}

static void add_listed(const CargoSection *section, gpointer cases)
{
    cargo_add_listed(cases, section->program, section->text->str);
}

static gboolean list_into(RunnerJob *job, Step *step, Report *cases)
{
    Cargo *cargo = job->state;
    keep_transcript(job, step);
    add_harness_args(cargo, AS_ASKED, step);
    step_add(step, "--list", NULL);
    g_autoptr(GPtrArray) programs = ask(job, step, add_listed, cases);
    if (programs != NULL && cargo->programs == NULL)
        cargo->programs = g_ptr_array_ref(programs);
    return programs != NULL;
}

static gboolean is_doc(const CargoProgram *program)
{
    return program->executable == NULL;
}

static gboolean find_programs(RunnerJob *job)
{
    Cargo *cargo = job->state;
    if (cargo->programs != NULL || has_option(cargo, "--doc"))
        return TRUE;
    g_autoptr(Step) step = cargo_build_step(job);
    keep_transcript(job, step);
    cargo->programs = ask(job, step, NULL, NULL);
    return cargo->programs != NULL;
}

/* A library may have been built only as a dependency. */
static gboolean is_tested(const Cargo *cargo, const CargoProgram *library)
{
    gboolean found = cargo->whole_workspace || cargo->programs->len == 1;
    for (guint i = 0; i < cargo->programs->len && !found; i++) {
        const CargoProgram *program = cargo->programs->pdata[i];
        found = !is_doc(program) && strcmp(program->package, library->package) == 0;
    }
    return found;
}

static gboolean find_doc_tests(RunnerJob *job)
{
    Cargo *cargo = job->state;
    if (cargo->doc_tests != NULL)
        return TRUE;
    cargo->doc_tests = report_new();
    gboolean is_wanted = has_option(cargo, "--doc");
    for (guint i = 0; !has_option(cargo, TARGET_OPTIONS) && i < cargo->programs->len; i++)
        is_wanted |=
            is_doc(cargo->programs->pdata[i]) && is_tested(cargo, cargo->programs->pdata[i]);
    if (!is_wanted)
        return TRUE;
    g_autoptr(Step) step = cargo_step(job, OWN_TARGETS);
    step_add(step, "--doc", NULL);
    return list_into(job, step, cargo->doc_tests);
}

static void add_target(const CargoProgram *program, Step *step)
{
    step_add_printf(step, "--%s", program->kind);
    if (!is_doc(program) && strcmp(program->kind, "lib") != 0)
        step_add(step, program->target, NULL);
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    (void)error;
    const Cargo *cargo = job->state;
    split_args(job);
    if (!find_programs(job) || !find_doc_tests(job))
        return FALSE;
    /* A harness of the project's own would take --list for a reason to run. */
    g_autoptr(Step) step = cargo_step(job, OWN_TARGETS);
    guint without_targets = step->argv->len;
    gboolean has_library = FALSE;
    for (guint i = 0; i < cargo->programs->len; i++) {
        const CargoProgram *program = cargo->programs->pdata[i];
        gboolean is_library = strcmp(program->kind, "lib") == 0;
        if (cargo_program_is_one_case(program)) {
            cargo_add_whole_program(cases, program, CASE_SKIPPED);
        } else if (!is_doc(program) && !(is_library && has_library)) {
            add_target(program, step);
            has_library |= is_library;
        }
    }
    if (step->argv->len > without_targets && !list_into(job, step, cases))
        return FALSE;
    for (guint i = 0; i < cargo->doc_tests->cases->len; i++)
        report_copy_case(cases, report_case(cargo->doc_tests, i));
    picking_keep_paths(job, paths, cases);
    return TRUE;
}

static Step *add_run(RunnerJob *job, const CargoProgram *program, GPtrArray *steps)
{
    const Cargo *cargo = job->state;
    Choice choice = program != NULL ? OWN_TARGETS | OWN_TESTS : AS_ASKED;
    for (guint i = 0; program != NULL && i < cargo->programs->len; i++) {
        if (strcmp(((const CargoProgram *)cargo->programs->pdata[i])->package, program->package) !=
            0)
            choice |= OWN_PACKAGE;
    }
    Step *step = cargo_step(job, choice);
    /* Alone, a package would lose the features that the rest of the workspace turns on. */
    if (choice & OWN_PACKAGE)
        step_add(step, "--package", program->package, "--no-default-features", "--features",
                 program->features, NULL);
    if (program != NULL)
        add_target(program, step);
    step_add(step, "--no-fail-fast", NULL);
    keep_transcript(job, step);
    add_harness_args(cargo, choice, step);
    step->locks = g_strdupv((char *[]){"cargo", NULL});
    g_ptr_array_add(steps, step);
    return step;
}

static gboolean is_in_any(const char *word, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        if (strstr(names->pdata[i], word) != NULL)
            return TRUE;
    }
    return FALSE;
}

/* rustdoc splits its arguments at spaces, so it cannot be given a whole name. Tests are chosen by
 * their last word, the line number, and others on such a line are skipped by a word of their own.
 */
static void choose_doc_tests(const Cargo *cargo, const CargoProgram *program,
                             const GPtrArray *wanted, Step *step)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < wanted->len; i++) {
        const char *space = strrchr(wanted->pdata[i], ' ');
        g_ptr_array_add(lines, (gpointer)(space != NULL ? space + 1 : wanted->pdata[i]));
        step_add(step, lines->pdata[i], NULL);
    }
    for (guint i = 0; i < cargo->doc_tests->cases->len; i++) {
        const TestCase *other = report_case(cargo->doc_tests, i);
        gboolean is_chosen = FALSE;
        for (guint l = 0; l < lines->len && !is_chosen; l++)
            is_chosen = strstr(other->short_name, lines->pdata[l]) != NULL;
        if (!is_chosen || strcmp(other->fixture, program->id) != 0)
            continue;
        g_auto(GStrv) words = g_strsplit(other->short_name, " ", -1);
        for (char **word = words; *word != NULL; word++) {
            if (!is_in_any(*word, wanted)) {
                step_add(step, "--skip", *word, NULL);
                break;
            }
        }
    }
}

static gboolean plan_program(RunnerJob *job, const CargoProgram *program, const GPtrArray *names,
                             GPtrArray *steps)
{
    g_autofree char *prefix = g_strconcat(program->id, "::", NULL);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        if (strcmp(name, program->id) == 0)
            add_run(job, program, steps);
        else if (g_str_has_prefix(name, prefix))
            g_ptr_array_add(own, name + strlen(prefix));
    }
    if (own->len > 0 && is_doc(program) && !find_doc_tests(job))
        return FALSE;
    g_autoptr(GPtrArray) batches = picking_batches(own);
    for (guint b = 0; b < batches->len; b++) {
        const GPtrArray *batch = batches->pdata[b];
        Step *step = add_run(job, program, steps);
        g_autoptr(GPtrArray) full_names = g_ptr_array_new();
        for (guint i = 0; i < batch->len; i++)
            g_ptr_array_add(full_names, (char *)batch->pdata[i] - strlen(prefix));
        picking_remember(step, full_names);
        if (is_doc(program)) {
            choose_doc_tests(job->state, program, batch, step);
            continue;
        }
        step_add(step, "--exact", NULL);
        for (guint i = 0; i < batch->len; i++)
            step_add(step, batch->pdata[i], NULL);
    }
    return TRUE;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    (void)error;
    const Cargo *cargo = job->state;
    split_args(job);
    if (selection->names == NULL) {
        add_run(job, NULL, steps);
        return TRUE;
    }
    if (!find_programs(job) || (cargo->programs == NULL && !find_doc_tests(job)))
        return FALSE;
    for (guint i = 0; i < cargo->programs->len; i++) {
        if (!plan_program(job, cargo->programs->pdata[i], selection->names, steps))
            return FALSE;
    }
    return TRUE;
}

static guint count_threads(const RunnerJob *job)
{
    const Cargo *cargo = job->state;
    const char *asked = arguments_value(cargo->harness_args, harness_valued, "--test-threads");
    if (asked == NULL)
        asked = runner_job_getenv(job, "RUST_TEST_THREADS");
    return asked != NULL ? (guint)strtoul(asked, NULL, 10) : g_get_num_processors();
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    const Cargo *cargo = job->state;
    g_autoptr(Step) choice = step_new();
    for (Argument arg = arguments_begin(cargo->own_args, valued); arguments_next(&arg);) {
        if (arg.name_length == 0)
            argument_add_to(&arg, choice);
    }
    step_add_all(choice, cargo->harness_args);
    CargoRun run = {
        .step = step, .env = job->env, .choice = choice->argv, .threads = count_threads(job)};
    cargo_evidence_complete(&run, evidence);
    picking_drop_unasked(step, evidence->report);
}

const Runner runner_cargo = {
    .name = "cargo",
    .summary = "The tests of a Rust package or workspace",
    .how_to_install = "install Rust with rustup (Debian: apt install cargo)",
    .keys = RUNNER_KEY_CONFIGURATION,
    .build_servers = cargo_servers,
    .caches = cargo_caches,
    .graph = &cargo_graph,
    .selects_names = TRUE,
    .detect = detect,
    .adopt = adopt,
    .default_program = cargo_default_program,
    .build = build,
    .list = list,
    .plan = plan,
    .collector = &cargo_collector,
    .interpret = interpret,
};
