/* Go. `go test` builds as it goes, so a compile error is found in its output. A case is named
 * PACKAGE.TestName/subtest. */
#include "runners/go/go.h"

#include "base/json.h"
#include "base/regex.h"
#include "runners/arguments.h"
#include "runners/inherited.h"
#include "tree/contains.h"

#include <string.h>

const char go_valued[] =
    "-run --run -skip --skip -list -bench --bench -benchtime -count --count -cpu -parallel "
    "--parallel -timeout --timeout -shuffle -fuzz -fuzztime -fuzzminimizetime -tags --tags -vet "
    "-exec -mod -modfile -overlay -pgo -pkgdir -toolexec -ldflags -gcflags -asmflags -gccgoflags "
    "-buildmode -compiler -installsuffix -covermode -coverpkg -coverprofile --coverprofile "
    "-cpuprofile -memprofile -memprofilerate -blockprofile -blockprofilerate -mutexprofile "
    "-mutexprofilefraction -outputdir -trace -p -o -C";

static void go_free(gpointer data)
{
    Go *go = data;
    g_ptr_array_unref(go->packages);
    g_free(go->flags);
    g_free(go);
}

/* Each module is a suite, since "./..." never enters another. */
static gboolean detect(const ProjectFolder *folder, GPtrArray *suites)
{
    if (!g_hash_table_contains(folder->entries, "go.mod"))
        return FALSE;
    for (guint i = 0; i < folder->files->len; i++) {
        if (g_str_has_suffix(folder->files->pdata[i], "_test.go")) {
            runner_add_suite(suites, "go", folder);
            break;
        }
    }
    return FALSE;
}

static gboolean adopt(char *const *argv, Suite *suite)
{
    return arguments_name_program(argv[0], "go") && g_strcmp0(argv[1], "test") == 0 &&
           !arguments_have(argv, go_valued, "-c -n -list -bench --bench -fuzz -C -h --help") &&
           arguments_adopt(argv, 1, 2, suite);
}

static char **default_program(const RunnerJob *job, GError **error)
{
    (void)job;
    (void)error;
    return g_strdupv((char *[]){"go", NULL});
}

static gboolean is_below_workspace(const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    return tree_has_file(folder, "go.work") ||
           (strcmp(parent, folder) != 0 && is_below_workspace(parent));
}

/* The words after -args are the test program's. */
static gboolean ends_go_arguments(const Argument *argument)
{
    return argument_is(argument, "-args --args");
}

/* Packages are the first run of words that are no options. */
static gboolean is_package(const Argument *argument, gboolean *past_packages, gboolean *in_packages)
{
    gboolean is_word = argument->name_length == 0;
    *past_packages |= ends_go_arguments(argument) || (*in_packages && !is_word);
    *in_packages = is_word && !*past_packages;
    return *in_packages;
}

static gboolean choose_workspace_modules(RunnerJob *job, Go *go)
{
    g_autoptr(Step) step = runner_job_step(job);
    step_add(step, "list", "-m", "-f", "{{.Dir}}", NULL);
    g_autofree char *answer = runner_job_query(job, step);
    if (answer == NULL)
        return FALSE;
    g_auto(GStrv) modules = g_strsplit(g_strchomp(answer), "\n", -1);
    if (tree_has_file(job->cwd, "go.work") && job->suite->origin == SUITE_DECLARED) {
        for (char **module = modules; *module != NULL; module++)
            g_ptr_array_add(go->packages, g_build_filename(*module, "...", NULL));
    } else if (tree_has_file(job->cwd, "go.mod")) {
        go->outside_workspace = !g_strv_contains((const char *const *)modules, job->cwd);
    }
    return TRUE;
}

static void clean_inherited_flags(RunnerJob *job, Go *go)
{
    const char *flags = inherited_value(job, "GOFLAGS");
    g_autoptr(GRegex) narrowing =
        regex_new("(^|\\s)--?(test\\.)?(run|skip|list|failfast)(=\\S*)?(?=\\s|$)", 0, NULL);
    if (flags == NULL || !g_regex_match(narrowing, flags, 0, NULL))
        return;
    go->flags = g_regex_replace_literal(narrowing, flags, -1, 0, " ", 0, NULL);
    runner_job_note(job, "ignored the choice of tests in the inherited GOFLAGS; set it under `env` "
                         "if it is meant");
}

static gboolean build(RunnerJob *job, GError **error)
{
    (void)error;
    Go *go = g_new0(Go, 1);
    go->packages = g_ptr_array_new_with_free_func(g_free);
    job->state = go;
    job->state_free = go_free;
    clean_inherited_flags(job, go);

    gboolean past = FALSE, within = FALSE;
    for (Argument arg = arguments_begin(job->args, go_valued); arguments_next(&arg);) {
        if (is_package(&arg, &past, &within))
            g_ptr_array_add(go->packages, g_strdup(arg.value));
    }
    if (go->packages->len > 0)
        return TRUE;
    gboolean is_literal = job->suite->origin == SUITE_COMMAND_LINE;
    if (!is_literal && is_below_workspace(job->cwd) && !choose_workspace_modules(job, go))
        return FALSE;
    if (go->packages->len == 0) {
        gboolean is_elsewhere = job->suite->cwd != NULL && job->suite->path != NULL;
        g_ptr_array_add(go->packages, g_strconcat(is_elsewhere ? job->path : ".",
                                                  is_literal ? NULL : "/...", NULL));
    }
    return TRUE;
}

Step *go_step(const RunnerJob *job)
{
    const Go *go = job->state;
    Step *step = runner_job_step(job);
    if (go->flags != NULL)
        step_set_env(step, "GOFLAGS", go->flags);
    if (go->outside_workspace)
        step_set_env(step, "GOWORK", "off");
    return step;
}

Step *go_test_step(const RunnerJob *job, const GPtrArray *packages, const char *option,
                   const char *value)
{
    gboolean lists = g_strcmp0(option, "-list") == 0;
    Step *step = go_step(job);
    step_add(step, "test", "-count=1", lists ? NULL : "-json", NULL);
    if (job->shuffle_seed != 0 && !lists)
        step_add_printf(step, "-shuffle=%u", job->shuffle_seed);
    for (guint i = 0; i < packages->len; i++)
        step_add(step, packages->pdata[i], NULL);

    gboolean past = FALSE, within = FALSE;
    Argument arg = arguments_begin(job->args, go_valued);
    gboolean has_more = FALSE;
    while ((has_more = arguments_next(&arg)) && !ends_go_arguments(&arg)) {
        if (!is_package(&arg, &past, &within) && !argument_is(&arg, "-json --json"))
            argument_add_to(&arg, step);
    }
    step_add(step, option, value, NULL);
    step_add_all(step, has_more ? arg.words : NULL);
    step->keep_output = TRUE;
    return step;
}

const char *go_test_part(const char *name)
{
    static const char *const prefixes[] = {"Test", "Example", "Fuzz"};
    for (const char *at = name; *at != '\0'; at++) {
        for (gsize i = 0; (at == name || at[-1] == '.') && i < G_N_ELEMENTS(prefixes); i++) {
            if (g_str_has_prefix(at, prefixes[i]) && at[strcspn(at, "./")] != '.')
                return at;
        }
    }
    return NULL;
}

/* The output as `go test -v` would print it, or with `all` unset only what Go itself said. */
static char *readable_output(const char *output, gboolean all)
{
    GString *text = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(output != NULL ? output : "", "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_autoptr(Json) event = json_read_line(*line, strlen(*line));
        if (event == NULL && **line != '\0')
            g_string_append_printf(text, "%s\n", *line);
        else if (json_text(event, "Output") != NULL &&
                 (all || json_text_is(event, "Action", "build-output")))
            g_string_append(text, json_text(event, "Output"));
    }
    return g_strchomp(g_string_free(text, FALSE));
}

gboolean go_find_build_failure(StepEvidence *evidence, gboolean tested_nothing)
{
    if (evidence->ending != ENDING_EXITED || evidence->code == 0)
        return FALSE;
    Report *report = evidence->report;
    gboolean failed = FALSE;
    for (guint i = report->errors->len; i-- > 0;) {
        if (regex_finds("\\A.* failed to build", report->errors->pdata[i])) {
            failed = TRUE;
            g_ptr_array_remove_index(report->errors, i);
        }
    }
    if (!failed && !tested_nothing)
        return FALSE;
    evidence->ending_explained = TRUE;
    evidence->report_missing = FALSE;
    if (report->cases->len == 0)
        report->defect = NULL;
    g_autofree char *said = readable_output(evidence->output, FALSE);
    if (!failed && strstr(said, "no packages to test") != NULL)
        return FALSE;
    findings_add(evidence->findings, FINDING_BUILD_FAILED, "fix that error",
                 "the tests did not build")
        ->detail = g_steal_pointer(&said);
    return TRUE;
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    (void)job;
    Report *report = evidence->report;
    if (evidence->log_tail != NULL) {
        g_autofree char *events = evidence->log_tail;
        /* The first line may be part of one. */
        const char *whole =
            events[0] != '{' && strchr(events, '\n') ? strchr(events, '\n') : events;
        evidence->log_tail = readable_output(whole, TRUE);
    }
    /* Asked for its stacks, the program died, and Go took that for a failure of its own. */
    if (evidence->ending == ENDING_TIMED_OUT) {
        g_ptr_array_set_size(report->errors, 0);
        for (guint i = 0; i < report->cases->len; i++) {
            const TestCase *test = report_case(report, i);
            if (test->status == CASE_FAILED && test->seconds == 0 && test->detail != NULL &&
                strstr(test->detail, "SIGQUIT") != NULL)
                report_add_unfinished(report, test->name);
        }
    }
    go_find_build_failure(evidence, !step_exited_with(evidence, 0) &&
                                        !tree_file_contains(step->stdout_file, "\"Action\""));
}

const Runner runner_go = {
    .name = "go",
    .stop_early = (const char *const[]){"-failfast", NULL},
    .summary = "The tests of a Go module or workspace",
    .how_to_install = "install Go (Debian: apt install golang-go)",
    .stacks = &(const StackRequest){.request = OS_REQUEST_QUIT},
    .graph = &go_graph,
    .selects_names = TRUE,
    .detect = detect,
    .adopt = adopt,
    .default_program = default_program,
    .build = build,
    .list = go_list,
    .plan = go_plan,
    .can_select = go_can_select,
    .collector = &go_collector,
    .interpret = interpret,
};
