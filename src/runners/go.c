/* Go. `go test` builds as it goes, so a compile error is found in its output. A case is named
 * PACKAGE.TestName/subtest. */
#include "base/json.h"
#include "runners/arguments.h"
#include "runners/inherited.h"
#include "runners/picking.h"
#include "runners/runner.h"
#include "tree/contains.h"
#include "tree/path.h"

#include <string.h>

static const char valued[] =
    "-run --run -skip --skip -list -bench --bench -benchtime -count --count -cpu -parallel "
    "--parallel -timeout --timeout -shuffle -fuzz -fuzztime -fuzzminimizetime -tags --tags -vet "
    "-exec -mod -modfile -overlay -pgo -pkgdir -toolexec -ldflags -gcflags -asmflags -gccgoflags "
    "-buildmode -compiler -installsuffix -covermode -coverpkg -coverprofile --coverprofile "
    "-cpuprofile -memprofile -memprofilerate -blockprofile -blockprofilerate -mutexprofile "
    "-mutexprofilefraction -outputdir -trace -p -o -C";

typedef struct {
    GPtrArray *packages; /* Patterns. */
    char *flags;         /* NULL, or what replaces GOFLAGS. */
    gboolean outside_workspace;
} Go;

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
            Suite *suite = suite_new("go");
            suite->runner = g_strdup("go");
            suite->path = g_strdup(folder->path);
            g_ptr_array_add(suites, suite);
            break;
        }
    }
    return FALSE;
}

static gboolean adopt(char *const *argv, Suite *suite)
{
    return arguments_name_program(argv[0], "go") && g_strcmp0(argv[1], "test") == 0 &&
           !arguments_have(argv, valued, "-c -n -list -bench --bench -fuzz -C -h --help") &&
           arguments_adopt(argv, 1, 2, suite);
}

static char **default_program(const RunnerJob *job, GError **error)
{
    (void)job;
    (void)error;
    return g_strdupv((char *[]){"go", NULL});
}

static gboolean has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static gboolean is_below_workspace(const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    return has_file(folder, "go.work") ||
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
    if (has_file(job->cwd, "go.work") && job->suite->origin == SUITE_DECLARED) {
        for (char **module = modules; *module != NULL; module++)
            g_ptr_array_add(go->packages, g_build_filename(*module, "...", NULL));
    } else if (has_file(job->cwd, "go.mod")) {
        go->outside_workspace = !g_strv_contains((const char *const *)modules, job->cwd);
    }
    return TRUE;
}

static void clean_inherited_flags(RunnerJob *job, Go *go)
{
    const char *flags = inherited_value(job, "GOFLAGS");
    g_autoptr(GRegex) narrowing = g_regex_new(
        "(^|\\s)--?(test\\.)?(run|skip|list|failfast)(=\\S*)?(?=\\s|$)", G_REGEX_RAW, 0, NULL);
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
    for (Argument arg = arguments_begin(job->args, valued); arguments_next(&arg);) {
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

static Step *go_step(const RunnerJob *job)
{
    const Go *go = job->state;
    Step *step = runner_job_step(job);
    if (go->flags != NULL)
        step_set_env(step, "GOFLAGS", go->flags);
    if (go->outside_workspace)
        step_set_env(step, "GOWORK", "off");
    return step;
}

/* `go test`, with `option` and its `value` after the user's own, so that they prevail. */
static Step *test_step(const RunnerJob *job, const GPtrArray *packages, const char *option,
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
    Argument arg = arguments_begin(job->args, valued);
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

/* Where the test's own name starts in a full name; NULL if it has none. */
static const char *test_part(const char *name)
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

/* Turns what the report calls errors of the run into a failed build. */
static gboolean find_build_failure(StepEvidence *evidence, gboolean tested_nothing)
{
    if (evidence->ending != ENDING_EXITED || evidence->code == 0)
        return FALSE;
    Report *report = evidence->report;
    gboolean failed = FALSE;
    for (guint i = report->errors->len; i-- > 0;) {
        if (g_regex_match_simple("\\A.* failed to build", report->errors->pdata[i], G_REGEX_RAW,
                                 0)) {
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
    findings_add(evidence->findings, FINDING_BUILD_FAILED, "fix the error below",
                 "the tests did not build")
        ->detail = g_steal_pointer(&said);
    return TRUE;
}

/* Each package's names come first, and then "ok  \tPACKAGE\t...". */
static void read_listing(const char *text, Report *cases)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    char **first = lines;
    for (char **line = lines; *line != NULL; line++) {
        if (!g_str_has_prefix(*line, "ok  \t"))
            continue;
        char *package = strchr(*line, '\t') + 1;
        package[strcspn(package, "\t ")] = '\0';
        for (; first < line; first++) {
            if (test_part(*first) != *first || strpbrk(*first, " \t:") != NULL)
                continue;
            g_autofree char *name = g_strconcat(package, ".", *first, NULL);
            TestCase *test = report_add_case(cases, name, CASE_SKIPPED);
            test->fixture = report_shared_text(cases, package);
            test->short_name = test->name + strlen(package) + 1;
        }
    }
}

static gboolean list_packages(RunnerJob *job, const GPtrArray *packages, Report *cases)
{
    const char *chosen = arguments_value(job->args, valued, "-run --run");
    g_autofree char *pattern = g_strndup(chosen, chosen != NULL ? strcspn(chosen, "/") : 0);
    g_autoptr(Step) step = test_step(job, packages, "-list", pattern != NULL ? pattern : ".");
    g_autofree char *folder = runner_job_new_folder(job);
    step->stdout_file = g_build_filename(folder, "list.txt", NULL);
    g_autoptr(StepEvidence) evidence = runner_job_run(job, step);
    g_autofree char *text = NULL;
    g_file_get_contents(step->stdout_file, &text, NULL, NULL);
    if (text != NULL && step_exited_with(evidence, 0)) {
        read_listing(text, cases);
        return TRUE;
    }
    gboolean built_nothing = text == NULL || text[0] == '\0' || strstr(text, " [build failed]") ||
                             strstr(text, " [setup failed]");
    if (!find_build_failure(evidence, built_nothing) && evidence->ending_explained)
        return TRUE;
    runner_job_give_up(job, g_steal_pointer(&evidence));
    return FALSE;
}

/* Adds those of `found` that a test file declares, or that the path names. */
static void keep_for_path(const Report *found, const PickedPath *path, Report *cases)
{
    for (guint i = 0; i < found->cases->len; i++) {
        const TestCase *test = report_case(found, i);
        g_autofree char *declaration = g_strdup_printf("func %s(", test->short_name);
        if (g_str_has_suffix(path->place, "_test.go") &&
            !tree_file_contains(path->place, declaration))
            continue;
        const char *subtest = "";
        if (path->name != NULL) {
            subtest = path->name + strcspn(path->name, "/");
            g_autofree char *top = g_strndup(path->name, (gsize)(subtest - path->name));
            if (strcmp(top, test->short_name) != 0)
                continue;
        }
        g_autofree char *name = g_strconcat(test->name, subtest, NULL);
        TestCase *copy = report_copy_case(cases, test);
        copy->name = report_text(cases, name);
    }
}

static gboolean list_path(RunnerJob *job, const PickedPath *path, Report *cases)
{
    const Go *go = job->state;
    g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
    if (path_below(path->place, job->path) != NULL) {
        for (guint i = 0; i < go->packages->len; i++)
            g_ptr_array_add(packages, g_strdup(go->packages->pdata[i]));
    } else if (path_below(job->path, path->place) == NULL) {
        return TRUE;
    } else {
        gboolean is_folder = g_file_test(path->place, G_FILE_TEST_IS_DIR);
        g_autofree char *folder =
            is_folder ? g_strdup(path->place) : g_path_get_dirname(path->place);
        if (!is_folder && !g_str_has_suffix(path->place, ".go"))
            return TRUE;
        /* A module below this one is another suite's, unless this is their workspace. */
        for (g_autofree char *at = g_strdup(folder); strlen(at) > strlen(job->path);
             *strrchr(at, G_DIR_SEPARATOR) = '\0') {
            if (has_file(at, "go.mod") && strcmp(go->packages->pdata[0], "./...") == 0)
                return TRUE;
        }
        g_ptr_array_add(packages, g_build_filename(folder, is_folder ? "..." : NULL, NULL));
    }
    g_autoptr(Report) found = report_new();
    if (!list_packages(job, packages, found))
        return FALSE;
    keep_for_path(found, path, cases);
    return TRUE;
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    (void)error;
    if (paths == NULL)
        return list_packages(job, ((const Go *)job->state)->packages, cases);
    for (; *paths != NULL; paths++) {
        g_auto(PickedPath) path = picked_path_parse(*paths);
        if (!list_path(job, &path, cases))
            return FALSE;
    }
    return TRUE;
}

/* Subtests exist only while their parent runs, so no listing has them. A filter that spells out
 * the way to one is translated; this adds its conditions to `found`. */
static gboolean find_subtest_conditions(const Filter *filter, GPtrArray *found)
{
    if (filter->kind != FILTER_CONDITION) {
        gboolean all = filter->kind == FILTER_OR;
        for (guint i = 0; all && i < filter->parts->len; i++)
            all = find_subtest_conditions(filter->parts->pdata[i], found);
        return all;
    }
    const char *test = test_part(filter->value);
    gboolean has_package = test != filter->value;
    g_ptr_array_add(found, (gpointer)filter);
    if (filter->negated || test == NULL)
        return FALSE;
    if (filter->property == FILTER_SHORT_NAME)
        return !has_package;
    return filter->property == FILTER_FULL_NAME && has_package != filter->contains;
}

static gboolean can_select(RunnerJob *job, const Selection *selection)
{
    (void)job;
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    if (selection->paths != NULL || selection->filter == NULL ||
        !find_subtest_conditions(selection->filter, conditions))
        return FALSE;
    for (guint i = 0; i < conditions->len; i++) {
        if (strchr(test_part(((const Filter *)conditions->pdata[i])->value), '/') != NULL)
            return TRUE;
    }
    return FALSE;
}

/* -run matches each level of a name by itself, and takes alternatives of whole names. */
static void append_run_pattern(GString *pattern, const char *test, const char *flags,
                               gboolean open_ended)
{
    g_auto(GStrv) levels = g_strsplit(test, "/", -1);
    for (char **level = levels; *level != NULL; level++) {
        g_autofree char *escaped = g_regex_escape_string(*level, -1);
        const char *separator = level != levels ? "/" : pattern->len > 0 ? "|" : "";
        g_string_append_printf(pattern, "%s%s%s%s%s", separator, flags,
                               open_ended && level == levels ? "" : "^", escaped,
                               open_ended && level[1] == NULL ? "" : "$");
    }
}

static void add_run(RunnerJob *job, const GPtrArray *packages, const char *pattern,
                    GPtrArray *steps)
{
    g_autofree char *folder = runner_job_new_folder(job);
    Step *step = test_step(job, packages, pattern != NULL ? "-run" : NULL, pattern);
    step->stdout_file = g_build_filename(folder, "go-test.json", NULL);
    step->report_need = REPORT_REQUIRED;
    step->report_format = g_strdup("gotest");
    g_ptr_array_add(steps, step);
}

static void plan_package(RunnerJob *job, const char *package, const GPtrArray *tests,
                         GPtrArray *steps)
{
    g_autoptr(GPtrArray) packages = g_ptr_array_new();
    g_ptr_array_add(packages, (gpointer)package);
    g_autoptr(GPtrArray) batches = picking_batches(tests);
    for (guint b = 0; b < batches->len; b++) {
        const GPtrArray *batch = batches->pdata[b];
        g_autoptr(GString) pattern = g_string_new(NULL);
        for (guint i = 0; i < batch->len; i++)
            append_run_pattern(pattern, batch->pdata[i], "", FALSE);
        add_run(job, packages, pattern->str, steps);
        /* The tests of one package do not expect a second process beside them. */
        ((Step *)steps->pdata[steps->len - 1])->locks =
            g_strdupv((char *[]){(char *)package, NULL});
    }
}

static void plan_names(RunnerJob *job, const GPtrArray *names, GPtrArray *steps)
{
    g_autoptr(GHashTable) tests_of =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *test = test_part(name);
        if (test == NULL || test == name)
            continue;
        g_autofree char *package = g_strndup(name, (gsize)(test - name - 1));
        GPtrArray *tests = g_hash_table_lookup(tests_of, package);
        if (tests == NULL) {
            g_hash_table_insert(tests_of, package, tests = g_ptr_array_new());
            g_ptr_array_add(packages, g_steal_pointer(&package));
        }
        g_ptr_array_add(tests, (gpointer)test);
    }
    for (guint i = 0; i < packages->len; i++)
        plan_package(job, packages->pdata[i], g_hash_table_lookup(tests_of, packages->pdata[i]),
                     steps);
}

static gboolean plan_filter(RunnerJob *job, const Filter *filter, GPtrArray *steps)
{
    const Go *go = job->state;
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    find_subtest_conditions(filter, conditions);
    g_autoptr(GString) everywhere = g_string_new(NULL);
    g_autoptr(GPtrArray) full_names = g_ptr_array_new();
    for (guint i = 0; i < conditions->len; i++) {
        const Filter *condition = conditions->pdata[i];
        if (test_part(condition->value) == condition->value)
            append_run_pattern(everywhere, condition->value, "(?i)", condition->contains);
        else
            g_ptr_array_add(full_names, condition->value);
    }
    if (everywhere->len > 0)
        add_run(job, go->packages, everywhere->str, steps);
    if (full_names->len == 0)
        return TRUE;

    /* The same filter goes to every suite, so a package that it names may be another's. */
    g_autoptr(Step) step = go_step(job);
    step_add(step, "list", "-e", NULL);
    const char *tags = arguments_value(job->args, valued, "-tags --tags");
    if (tags != NULL)
        step_add(step, "-tags", tags, NULL);
    for (guint i = 0; i < go->packages->len; i++)
        step_add(step, go->packages->pdata[i], NULL);
    g_autofree char *answer = runner_job_query(job, step);
    if (answer == NULL)
        return FALSE;
    g_auto(GStrv) own = g_strsplit(answer, "\n", -1);
    for (guint i = full_names->len; i-- > 0;) {
        const char *name = full_names->pdata[i];
        g_autofree char *package = g_strndup(name, (gsize)(test_part(name) - name - 1));
        if (!g_strv_contains((const char *const *)own, package))
            g_ptr_array_remove_index(full_names, i);
    }
    plan_names(job, full_names, steps);
    return TRUE;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    (void)error;
    if (selection->filter != NULL)
        return plan_filter(job, selection->filter, steps);
    if (selection->names != NULL)
        plan_names(job, selection->names, steps);
    else
        add_run(job, ((const Go *)job->state)->packages, NULL, steps);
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
    find_build_failure(evidence, !step_exited_with(evidence, 0) &&
                                     !tree_file_contains(step->stdout_file, "\"Action\""));
}

const Runner runner_go = {
    .name = "go",
    .summary = "The tests of a Go module or workspace",
    .how_to_install = "install Go, for example with: apt install golang-go",
    .stacks = &(const StackRequest){.request = OS_REQUEST_QUIT},
    .selects_names = TRUE,
    .detect = detect,
    .adopt = adopt,
    .default_program = default_program,
    .build = build,
    .list = list,
    .plan = plan,
    .can_select = can_select,
    .interpret = interpret,
};
