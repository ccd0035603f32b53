#include "changes/reach.h"

#include "base/vars.h"
#include "model/artifact.h"
#include "model/placement.h"
#include "runners/job_setup.h"
#include "workspace/paths.h"

#include <string.h>

static const char ANY_NAME[] = "*";

static void rule_clear(gpointer data)
{
    g_free(((Rule *)data)->glob);
}

static void add_rule(Reach *reach, Rule rule)
{
    g_array_append_val(reach->rules, rule);
}

static void add_path(Reach *reach, const Inventory *inventory, const char *path, Rule rule)
{
    const char *inside = path_below(inventory->bounds->top, path);
    if (inside == NULL)
        return;
    rule.glob = glob_escape(inside);
    add_rule(reach, rule);
}

char *reach_glob_from_top(const Inventory *inventory, const char *glob)
{
    g_autofree char *root = glob_escape(inventory->bounds->root);
    g_autofree char *top = glob_escape(inventory->bounds->top);
    g_autofree char *absolute = g_canonicalize_filename(glob, root);
    if (g_str_has_suffix(absolute, "/**"))
        absolute[strlen(absolute) - strlen("/**")] = '\0';
    return g_strdup(path_seen_from(top, absolute));
}

/* NULL if it has a variable that is not set. */
static char *expand_glob(Reach *reach, const Inventory *inventory, const char *written)
{
    g_autofree char *expanded =
        vars_expand_escaped(written, (const char *const *)reach->env, glob_append_escaped, NULL);
    reach->is_everything |= expanded == NULL;
    return expanded != NULL ? reach_glob_from_top(inventory, expanded) : NULL;
}

static void add_glob(Reach *reach, const Inventory *inventory, const char *written,
                     const char *claims)
{
    /* What lies in a run's own folders is new each time. */
    if (written == NULL || strstr(written, "PROCTOR_OUT") != NULL)
        return;
    char *glob = expand_glob(reach, inventory, written);
    if (glob == NULL)
        return;
    g_autofree char *start = file_set_starting_point(glob);
    if (g_path_is_absolute(glob) || inventory_omits(inventory, start)) {
        g_autofree char *top = glob_escape(inventory->bounds->top);
        g_ptr_array_add(reach->unseen, g_canonicalize_filename(glob, top));
    }
    add_rule(reach, (Rule){glob, claims});
}

static void add_inputs(Reach *reach, const Inventory *inventory)
{
    const Suite *suite = reach->job.suite;
    for (char **input = suite->inputs; input != NULL && *input != NULL; input++) {
        char *exception = **input == '!' ? expand_glob(reach, inventory, *input + 1) : NULL;
        if (exception != NULL)
            g_ptr_array_add(reach->exceptions, exception);
        else
            add_glob(reach, inventory, *input, ANY_NAME);
    }
    for (char **glob = suite->regenerates; glob != NULL && *glob != NULL; glob++)
        add_glob(reach, inventory, *glob, NULL);
    for (guint i = 0; suite->artifacts != NULL && i < suite->artifacts->len; i++)
        add_glob(reach, inventory, ((const Artifact *)suite->artifacts->pdata[i])->path, NULL);
    for (guint i = 0; suite->files != NULL && i < suite->files->len; i++) {
        const Placement *placement = &g_array_index(suite->files, Placement, i);
        add_glob(reach, inventory, placement->from, NULL);
        add_glob(reach, inventory, placement->template, NULL);
        add_glob(reach, inventory, placement->replace != NULL ? placement->to : NULL, NULL);
    }
}

static void add_word(Reach *reach, const char *word)
{
    const Suite *suite = reach->job.suite;
    if (word == NULL || *word == '\0' || *word == '-' || g_strcmp0(word, suite->log) == 0 ||
        g_strcmp0(word, suite->results.from) == 0 || g_strcmp0(word, suite->coverage.from) == 0)
        return;
    char *expanded = vars_expand(word, (const char *const *)reach->env, NULL);
    g_ptr_array_add(reach->words, expanded != NULL ? expanded : g_strdup(word));
}

/* No shell's grammar is needed: a word too many costs one look at the disk. */
static void add_shell_words(Reach *reach, const char *text)
{
    static const char separators[] = " \t\r\n;|&()<>\"'`=";
    while (*text != '\0') {
        gsize gap = strspn(text, separators);
        gsize length = strcspn(text + gap, separators);
        g_autofree char *word = g_strndup(text + gap, length);
        if (memchr(text, '>', gap) == NULL)
            add_word(reach, word);
        text += gap + length;
    }
}

static void add_words(Reach *reach, const char *const *words)
{
    for (; words != NULL && *words != NULL; words++) {
        add_word(reach, *words);
        if (strchr(*words, ' ') != NULL)
            add_shell_words(reach, *words);
    }
}

static void add_command(Reach *reach, const Command *command)
{
    add_words(reach, (const char *const *)command->argv);
    if (command->shell != NULL)
        add_shell_words(reach, command->shell);
}

static void set_up_job(Reach *reach)
{
    reach->env = g_get_environ();
    for (const char *const *name = suite_run_variables; *name != NULL; name++)
        reach->env = g_environ_setenv(reach->env, *name, "", TRUE);
    job_setup_folders(&reach->job);
    g_autoptr(GError) error = NULL;
    /* The run itself will say what is wrong. */
    reach->is_everything = !job_setup_environment(&reach->job, &reach->env, &error) ||
                           !job_setup_words(&reach->job, reach->runner, NULL, &error);
}

Reach *reach_new(const Suite *suite, const Settings *settings, const Inventory *inventory)
{
    Reach *reach = g_new0(Reach, 1);
    reach->job = (RunnerJob){.suite = suite, .root = inventory->bounds->root};
    reach->runner = runner_find(suite->runner, NULL);
    reach->words = g_ptr_array_new_with_free_func(g_free);
    reach->unseen = g_ptr_array_new_with_free_func(g_free);
    reach->exceptions = g_ptr_array_new_with_free_func(g_free);
    reach->rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    g_array_set_clear_func(reach->rules, rule_clear);
    set_up_job(reach);
    add_inputs(reach, inventory);

    add_command(reach, &suite->run);
    add_command(reach, &suite->setup);
    add_command(reach, &suite->teardown);
    guint own_words = reach->words->len;
    add_command(reach, &settings->build.run);
    /* Only its program: a build folder that it names would tie each suite to all the others. */
    g_ptr_array_set_size(reach->words, (gint)MIN(reach->words->len, own_words + 1));
    add_words(reach, (const char *const *)reach->job.program);
    add_words(reach, (const char *const *)reach->job.args);
    add_word(reach, reach->job.runsettings);
    if (reach->runner->graph != NULL)
        add_words(reach, reach->runner->graph->tools);
    return reach;
}

static gboolean follow_graph(Reach *reach, const Inventory *inventory)
{
    const ProjectGraph *graph = reach->runner->graph;
    if (graph == NULL || reach->is_everything)
        return FALSE;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    gboolean is_certain = graph->follow(&reach->job, paths);
    for (guint i = 0; i < paths->len; i++) {
        const char *inside = path_below(inventory->bounds->top, paths->pdata[i]);
        if (inside != NULL && !inventory_omits(inventory, inside))
            add_path(reach, inventory, paths->pdata[i],
                     (Rule){.claims = is_certain ? graph->sources : NULL});
        else if (reach->stray == NULL && reach->job.suite->inputs == NULL &&
                 path_is_taken(paths->pdata[i]))
            reach->stray = g_strdup(paths->pdata[i]);
    }
    return is_certain;
}

void reach_complete(Reach *reach, const Inventory *inventory)
{
    if (reach->is_complete)
        return;
    reach->is_complete = TRUE;
    const RunnerJob *job = &reach->job;
    gboolean has_graph = follow_graph(reach, inventory);
    /* A plain command around the tool, or its setup, may read more than the project does. */
    has_graph &= !command_is_set(&job->suite->setup) && !command_is_set(&job->suite->teardown) &&
                 (job->suite->program == NULL || job->suite->origin == SUITE_COMMAND_LINE);
    reach->is_everything |= !has_graph && job->suite->inputs == NULL;
    if (reach->is_everything && job->suite->inputs == NULL)
        g_array_set_size(reach->rules, 0);
    if (job->suite->path != NULL && !reach->is_everything)
        add_path(reach, inventory, job->path, (Rule){0});
    for (guint i = 0; i < reach->words->len; i++) {
        g_autofree char *path = g_canonicalize_filename(reach->words->pdata[i], job->cwd);
        add_path(reach, inventory, path, (Rule){.is_file = TRUE});
    }
}

void reach_free(Reach *reach)
{
    if (reach == NULL)
        return;
    job_setup_clear(&reach->job);
    g_strfreev(reach->env);
    g_ptr_array_unref(reach->words);
    g_ptr_array_unref(reach->unseen);
    g_ptr_array_unref(reach->exceptions);
    g_array_unref(reach->rules);
    g_free(reach->stray);
    g_free(reach);
}
