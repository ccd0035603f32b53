/* A suite is the commands of a script, or else one command. Those before the tool's first are its
 * build, and the rest are its steps, in order. */
#include "runners/javascript/javascript.h"

#include "base/diag.h"
#include "base/regex.h"
#include "runners/javascript/checks.h"
#include "runners/javascript/package.h"
#include "runners/javascript/script.h"
#include "runners/link_events.h"

#include <string.h>

typedef struct {
    Json *package;       /* May be NULL. */
    const char *script;  /* NULL, or the name of the one that the commands come from. */
    GPtrArray *commands; /* ScriptCommand * */
    guint first_test;
} Recipe;

static void recipe_clear(Recipe *recipe)
{
    json_free(recipe->package);
    g_clear_pointer(&recipe->commands, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recipe, recipe_clear)

static const ScriptCommand *command_at(const Recipe *recipe, guint index)
{
    return recipe->commands->pdata[index];
}

static gboolean recipe_read(const RunnerJob *job, Recipe *recipe, GError **error)
{
    const Suite *suite = job->suite;
    guint count = 0;
    const char *asked = suite->program != NULL ? script_asked_for(job->program, &count) : NULL;
    recipe->package = package_read(job->cwd);
    /* "yarn jest" names a command, unless there is such a script. */
    if (g_strcmp0(asked, suite->runner) == 0 && package_script(recipe->package, asked) == NULL)
        asked = NULL;
    const char *script = suite->program == NULL && suite->args == NULL ? "test" : asked;
    if (script != NULL)
        recipe->commands = script_read(job->cwd, recipe->package, script, suite->runner);

    if (asked != NULL && (recipe->commands == NULL || job->program[count] != NULL)) {
        diag_set(error, "the script '%s' in %s does not simply start %s", asked, job->cwd,
                 suite->runner);
        return diag_next(error,
                         "give the tool's own command as `program`, and its flags as `args`");
    }
    if (recipe->commands != NULL) {
        recipe->script = script;
    } else {
        char *plain[] = {suite->runner, NULL};
        ScriptCommand *command = script_command_new(suite->program != NULL ? job->program : plain);
        command->tool = suite->runner;
        recipe->commands = g_ptr_array_new_with_free_func((GDestroyNotify)script_command_free);
        g_ptr_array_add(recipe->commands, command);
    }
    if (runner_job_getenv(job, "PROCTOR_ONLY_TESTS") != NULL)
        checks_leave_out(recipe->commands);
    while (command_at(recipe, recipe->first_test)->tool == NULL)
        recipe->first_test++;
    return TRUE;
}

static gboolean has_plug_and_play(const RunnerJob *job)
{
    return package_sees(job->cwd, ".pnp.cjs");
}

static char *find_program(const RunnerJob *job, const char *name, GError **error)
{
    g_autofree char *path = package_search_path(job->cwd, runner_job_getenv(job, "PATH"));
    g_autofree char *entry = g_strconcat("PATH=", path, NULL);
    RunnerJob with_packages = {.cwd = job->cwd, .env = (const char *[]){entry, NULL}};
    char *found = runner_job_find_program(&with_packages, name);
    if (found != NULL)
        return found;

    g_autoptr(Json) package = package_read(job->cwd);
    const char *manager = package_manager(job->cwd);
    diag_set(error, "%s is not installed for %s", name, job->cwd);
    if (strcmp(name, "node") == 0 || strcmp(name, "yarn") == 0)
        diag_next(error, "install %s, and put it on PATH", name[0] == 'n' ? "Node.js" : "Yarn");
    else if (package_depends_on(package, name) || !package_sees(job->cwd, "node_modules"))
        diag_next(error, "install the project's packages: %s install", manager);
    else
        diag_next(error, "install the project's packages, or add it: %s add -D %s", manager, name);
    return NULL;
}

/* The words that start the command's tool, or its wrapper. */
static char **program_of(const RunnerJob *job, const ScriptCommand *command, GError **error)
{
    if (command->program[0] == NULL) {
        diag_set(error, "`program` names no command");
        return NULL;
    }
    gboolean through_yarn = has_plug_and_play(job);
    g_autofree char *node = find_program(job, "node", error);
    g_autofree char *first =
        node != NULL ? find_program(job, through_yarn ? "yarn" : command->program[0], error) : NULL;
    if (first == NULL)
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, first);
    if (through_yarn)
        g_strv_builder_add_many(words, "exec", command->program[0], NULL);
    g_strv_builder_addv(words, (const char **)command->program + 1);
    return g_strv_builder_end(words);
}

char **javascript_default_program(const RunnerJob *job, GError **error)
{
    g_auto(Recipe) recipe = {0};
    if (!recipe_read(job, &recipe, error))
        return NULL;
    return program_of(job, command_at(&recipe, recipe.first_test), error);
}

/* With what a package manager gives a script, and tests tend to use. */
static Step *new_step(const RunnerJob *job, const Recipe *recipe)
{
    Step *step = step_new();
    g_autofree char *path = package_search_path(job->cwd, runner_job_getenv(job, "PATH"));
    step_set_env(step, "PATH", path);
    if (recipe->script != NULL) {
        step_set_env(step, "INIT_CWD", job->cwd);
        step_set_env(step, "npm_lifecycle_event", recipe->script);
        step_set_env(step, "npm_package_name", json_text(recipe->package, "name"));
        step_set_env(step, "npm_package_version", json_text(recipe->package, "version"));
    }
    return step;
}

static Step *shell_step(const RunnerJob *job, const Recipe *recipe, const ScriptCommand *command)
{
    Step *step = new_step(job, recipe);
    step->cwd = g_strdup(job->cwd);
    step->shell_text = g_strdup(command->shell);
    if (has_plug_and_play(job))
        step_add(step, "yarn", "exec", NULL);
    else
        step_add_all(step, (char *const *)os_shell_prefix());
    step_add(step, command->shell, NULL);
    step_set_env(step, "npm_config_yes", "false"); /* npx would download what is missing. */
    return step;
}

Step *javascript_script_without_checks(const RunnerJob *job, const Step *step)
{
    if (runner_job_getenv(job, "PROCTOR_ONLY_TESTS") == NULL || job->args[0] != NULL)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < step->argv->len; i++)
        g_strv_builder_add(builder, step->argv->pdata[i]);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    if (step->shell_text != NULL) {
        g_clear_pointer(&words, g_strfreev);
        if (!g_shell_parse_argv(step->shell_text, NULL, &words, NULL))
            return NULL;
    }
    guint count = 0;
    g_auto(Recipe) recipe = {.script = script_asked_for(words, &count)};
    if (recipe.script == NULL || words[count] != NULL)
        return NULL;
    recipe.package = package_read(job->cwd);
    if (package_script(recipe.package, recipe.script) != NULL)
        recipe.commands = script_read(job->cwd, recipe.package, recipe.script, NULL);
    if (recipe.commands == NULL || !checks_leave_out(recipe.commands) || recipe.commands->len == 0)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < recipe.commands->len; i++)
        g_string_append_printf(text, "%s( %s\n)", i > 0 ? " && " : "",
                               command_at(&recipe, i)->shell);
    return shell_step(job, &recipe, &(ScriptCommand){.shell = text->str});
}

static Step *tool_step(RunnerJob *job, const Recipe *recipe, const ScriptCommand *command,
                       const Selection *selection, gboolean listing, GError **error)
{
    g_autoptr(Step) step = new_step(job, recipe);
    g_auto(GStrv) program = program_of(job, command, error);
    g_autofree char *modules =
        program != NULL ? javascript_link_open(job, step, selection, listing, error) : NULL;
    if (modules == NULL)
        return NULL;
    for (char **entry = command->env; *entry != NULL; entry++) {
        g_auto(GStrv) halves = g_strsplit(*entry, "=", 2);
        step_set_env(step, halves[0], halves[1]);
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command->args);
    g_strv_builder_addv(builder, (const char **)job->args);
    g_auto(GStrv) args = g_strv_builder_end(builder);
    step_add_all(step, program);
    javascript_tool(job->suite->runner)->add_arguments(job, args, modules, step);
    return g_steal_pointer(&step);
}

gboolean javascript_build(RunnerJob *job, GError **error)
{
    g_auto(Recipe) recipe = {0};
    if (!recipe_read(job, &recipe, error))
        return FALSE;
    if (job->suite->split && recipe.first_test + 1 < recipe.commands->len) {
        diag_set(error, "cannot split a script that runs more after %s", job->suite->runner);
        return diag_next(error, "give the suite the tool's flags as `args`, or drop `split`");
    }
    for (guint i = 0; i < recipe.first_test; i++) {
        g_autoptr(Step) step = shell_step(job, &recipe, command_at(&recipe, i));
        if (!runner_job_build(job, step))
            return FALSE;
    }
    return TRUE;
}

gboolean javascript_plan(RunnerJob *job, const Selection *selection, GPtrArray *steps,
                         GError **error)
{
    g_auto(Recipe) recipe = {0};
    if (!recipe_read(job, &recipe, error))
        return FALSE;
    /* What follows the tests, such as a check of their coverage, is about all of them. */
    gboolean is_whole = selection->names == NULL && selection->paths == NULL &&
                        selection->filter == NULL && job->args[0] == NULL;
    Step *previous = NULL;
    for (guint i = recipe.first_test; i < recipe.commands->len; i++) {
        const ScriptCommand *command = command_at(&recipe, i);
        gboolean is_needed = is_whole;
        for (guint later = i; later < recipe.commands->len; later++)
            is_needed |= command_at(&recipe, later)->tool != NULL;
        if (!is_needed) {
            runner_job_note(job, "left out the end of its script, from: %s", command->shell);
            break;
        }
        Step *step = command->tool != NULL
                         ? tool_step(job, &recipe, command, selection, FALSE, error)
                         : shell_step(job, &recipe, command);
        if (step == NULL)
            return FALSE;
        if (previous != NULL) {
            step->label = g_strdup(command->shell);
            g_ptr_array_add(step->after = g_ptr_array_new(), previous);
        }
        g_ptr_array_add(steps, previous = step);
    }
    return TRUE;
}

static gboolean lacks_packages(const RunnerJob *job)
{
    g_autoptr(Json) package = package_read(job->cwd);
    return (json_member(package, "dependencies") != NULL ||
            json_member(package, "devDependencies") != NULL) &&
           !package_sees(job->cwd, "node_modules") && !has_plug_and_play(job);
}

/* With no package installed, a file that cannot load says nothing about the code. */
static void explain_missing_packages(const RunnerJob *job, StepEvidence *evidence)
{
    GPtrArray *errors = evidence->report->errors;
    guint before = errors->len;
    if (before == 0 || !lacks_packages(job))
        return;
    for (guint i = before; i > 0; i--) {
        if (regex_finds("Cannot find (module|package) '[^./]", errors->pdata[i - 1]))
            g_ptr_array_remove_index(errors, i - 1);
    }
    if (errors->len == before)
        return;
    g_autofree char *hint =
        g_strdup_printf("install the project's packages: %s install", package_manager(job->cwd));
    findings_add(evidence->findings, FINDING_NOT_STARTED, hint,
                 "tests cannot load: there is no node_modules for %s", job->cwd);
    evidence->ending_explained = evidence->ending == ENDING_EXITED;
}

static LinkProgress read_events(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    const JavascriptTool *tool = javascript_tool(job->suite->runner);
    Report *report = evidence->report;
    LinkProgress log = link_events_read(step->held_file, job->root, evidence);
    if (!log.begun && tool->no_files != NULL && evidence->log_tail != NULL &&
        strstr(evidence->log_tail, tool->no_files) != NULL && report->errors->len == 0)
        log.ended = log.empty = TRUE;

    if (log.overran) {
        report_set_defect(report, "Node was ended before %s had finished", tool->name);
        g_ptr_array_set_size(report->unfinished, 0);
        evidence->ending_explained = evidence->ending != ENDING_TIMED_OUT;
    } else if (log.empty) {
        evidence->ending_explained = step_exited_with(evidence, 1);
    } else if (log.ended && evidence->ending == ENDING_TIMED_OUT) {
        evidence->next_step = g_strdup("its tests were over: close what they leave open, such as a "
                                       "server or a timer");
    } else if (!log.ended && !tool->reports_files && report->errors->len == 0) {
        if (log.begun || report->unfinished->len > 0)
            report_set_defect(report, "Node ended before %s had finished", tool->name);
        else
            evidence->report_missing = step_exited_with(evidence, 0);
    }
    if (evidence->ending == ENDING_TIMED_OUT && report->unfinished->len > 0 &&
        job->suite->case_timeout_us == 0 && evidence->next_step == NULL)
        evidence->next_step =
            g_strdup("set `case-timeout` to get the stack of a busy test, or raise its `timeout`");
    /* A wrapper that dies of the request for stacks leaves the tool behind. */
    if (evidence->ending == ENDING_TIMED_OUT)
        evidence->usage.leftover_count = 0;
    explain_missing_packages(job, evidence);
    return log;
}

void javascript_interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    if (step->data != NULL)
        read_events(job, step, evidence);
}

static gboolean take_listing(RunnerJob *job, const Step *step, Report *cases)
{
    g_autoptr(StepEvidence) evidence = runner_job_run(job, step);
    LinkProgress log = read_events(job, step, evidence);
    Report *report = evidence->report;
    /* A wrapper may fail the run for its lack of coverage. */
    gboolean is_whole = log.ended || step_exited_with(evidence, 0) || report->cases->len > 0;
    if (is_whole && evidence->ending == ENDING_EXITED && !evidence->report_missing &&
        report->errors->len == 0 && report->defect == NULL && report->unfinished->len == 0 &&
        evidence->findings->len == 0) {
        report_absorb(cases, report);
        return TRUE;
    }
    g_array_set_size(report->cases, 0);
    runner_job_give_up(job, g_steal_pointer(&evidence));
    return FALSE;
}

gboolean javascript_list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    g_auto(Recipe) recipe = {0};
    if (!recipe_read(job, &recipe, error))
        return FALSE;
    for (guint i = recipe.first_test; i < recipe.commands->len; i++) {
        const ScriptCommand *command = command_at(&recipe, i);
        if (command->tool == NULL)
            continue;
        g_autoptr(Step) step =
            tool_step(job, &recipe, command, &(Selection){.paths = paths}, TRUE, error);
        if (step == NULL || !take_listing(job, step, cases))
            return FALSE;
    }
    return TRUE;
}
