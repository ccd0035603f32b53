#include "runners/jvm/jvm.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/regex.h"
#include "results/format.h"
#include "results/location.h"
#include "runners/picking.h"
#include "tree/contains.h"
#include "tree/path.h"

#include <string.h>

gboolean jvm_detect(const ProjectFolder *folder, const char *runner, GPtrArray *suites)
{
    g_autoptr(Glob) test_source = glob_new(
        "{**/*{test,Test,tests}/**/*,**/*{Test,Tests}}.{java,kt,groovy,scala,clj,feature}");
    for (guint i = 0; i < folder->files->len; i++) {
        if (glob_accepts(test_source, folder->files->pdata[i])) {
            runner_add_suite(suites, runner, folder);
            return TRUE;
        }
    }
    return FALSE;
}

gboolean jvm_validate(const Suite *suite, const char *root G_GNUC_UNUSED, GError **error)
{
    if (!suite->split)
        return TRUE;
    diag_set(error, "`split` would run several builds in one folder at once");
    return diag_next(error, "remove it, and set Surefire's forkCount or Gradle's maxParallelForks");
}

char **jvm_program(const RunnerJob *job, const char *wrapper, const char *tool)
{
    g_autofree char *folder = g_strdup(job->cwd);
    while (!tree_has_file(folder, wrapper)) {
        if (path_below(job->root, folder) == NULL || strlen(folder) <= strlen(job->root))
            return g_strdupv((char *[]){(char *)tool, NULL});
        *strrchr(folder, G_DIR_SEPARATOR) = '\0';
    }
    g_autofree char *script = g_build_filename(folder, wrapper, NULL);
    g_autofree char *runnable = runner_job_find_program(job, script);
    /* A wrapper that was committed from Windows has lost its permission to run. */
    return g_strdupv(runnable != NULL ? (char *[]){runnable, NULL}
                                      : (char *[]){"sh", script, NULL});
}

gboolean jvm_compile(RunnerJob *job, Step *step, void (*explain)(StepEvidence *evidence))
{
    step->keep_output = TRUE;
    g_autoptr(StepEvidence) evidence = runner_job_run(job, step);
    if (step_exited_with(evidence, 0))
        return TRUE;
    if (evidence->ending == ENDING_EXITED)
        explain(evidence);
    runner_job_give_up(job, g_steal_pointer(&evidence));
    return FALSE;
}

static const Report *listing_of(RunnerJob *job, JvmLister make)
{
    g_autoptr(Report) listing = report_new();
    if (job->state == NULL && make(job, listing)) {
        job->state = g_steal_pointer(&listing);
        job->state_free = (GDestroyNotify)report_free;
    }
    return job->state;
}

gboolean jvm_list(RunnerJob *job, JvmLister make, char *const *paths, Report *cases)
{
    const Report *listing = listing_of(job, make);
    for (guint i = 0; listing != NULL && i < listing->cases->len; i++)
        report_copy_case(cases, report_case(listing, i));
    picking_keep_paths(job, paths, cases);
    return listing != NULL;
}

gboolean jvm_can_select(RunnerJob *job G_GNUC_UNUSED, const Selection *selection)
{
    g_autoptr(GPtrArray) names = picking_exact_names(selection->filter);
    for (guint i = 0; names != NULL && selection->paths == NULL && i < names->len; i++) {
        if (g_str_has_suffix(names->pdata[i], "]"))
            return TRUE;
    }
    return FALSE;
}

GPtrArray *jvm_chosen_names(const Selection *selection)
{
    if (selection->names != NULL)
        return g_ptr_array_ref((GPtrArray *)selection->names);
    return picking_exact_names(selection->filter);
}

static void choice_free(gpointer data)
{
    JvmChoice *choice = data;
    g_free(choice->name);
    g_clear_pointer(&choice->methods, g_ptr_array_unref);
    g_free(choice);
}

/* A package starts with a small letter and a class with a
 * capital, which settles it even if a display name with dots follows. */
gsize jvm_class_length(const char *name)
{
    gsize end = strcspn(name, "[ ");
    gsize last_dot = end;
    for (gsize start = 0; start < end; start++) {
        gsize length = strcspn(name + start, ".[ ");
        if (g_ascii_isupper(name[start]))
            return start + length;
        start += length;
        last_dot = name[start] == '.' ? start : last_dot;
    }
    return last_dot;
}

/* A class is asked for whole if nothing that would run with it is left out. */
static void merge_whole_classes(const Report *listing, const GPtrArray *names, GPtrArray *choices)
{
    g_autoptr(GHashTable) asked = picking_name_set(names);
    g_autoptr(GHashTable) partial = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < listing->cases->len; i++) {
        const TestCase *test = report_case(listing, i);
        g_hash_table_add(known, (gpointer)test->fixture);
        if (!g_hash_table_contains(asked, test->name))
            g_hash_table_add(partial, g_strndup(test->fixture, strcspn(test->fixture, "$")));
    }
    for (guint i = 0; i < choices->len; i++) {
        JvmChoice *choice = choices->pdata[i];
        g_autofree char *outermost = g_strndup(choice->name, strcspn(choice->name, "$"));
        if (g_hash_table_contains(known, choice->name) &&
            !g_hash_table_contains(partial, outermost))
            g_clear_pointer(&choice->methods, g_ptr_array_unref);
    }
}

GPtrArray *jvm_choose(const RunnerJob *job, const GPtrArray *names)
{
    GPtrArray *choices = g_ptr_array_new_with_free_func(choice_free);
    g_autoptr(GHashTable) by_class = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        gsize length = jvm_class_length(name);
        g_autofree char *class = g_strndup(name, length);
        JvmChoice *choice = g_hash_table_lookup(by_class, class);
        if (choice == NULL) {
            choice = g_new(JvmChoice, 1);
            *choice = (JvmChoice){g_steal_pointer(&class), g_ptr_array_new_with_free_func(g_free)};
            g_ptr_array_add(choices, choice);
            g_hash_table_insert(by_class, choice->name, choice);
        }
        const char *method = name + length + (name[length] == '.');
        if (*method == '\0' || *method == '[')
            g_clear_pointer(&choice->methods, g_ptr_array_unref);
        else if (choice->methods != NULL)
            g_ptr_array_add(choice->methods, g_strndup(method, strcspn(method, "[")));
    }
    if (job->state != NULL)
        merge_whole_classes(job->state, names, choices);
    return choices;
}

static const char *without_signature(Report *report, const GRegex *signature, const char *name)
{
    g_autofree char *plain = g_regex_replace(signature, name, -1, 0, "\\1", 0, NULL);
    return plain != NULL && !text_is(plain, name) ? report_text(report, plain) : name;
}

static gboolean is_about_class(const TestCase *test)
{
    static const char *const stand_ins[] = {"initializationError", "executionError", "classMethod",
                                            NULL};
    return test->fixture != NULL &&
           (text_is(test->name, test->fixture) ||
            g_strv_contains(stand_ins, test->short_name != NULL ? test->short_name : ""));
}

static gboolean is_asked(GHashTable *asked, const TestCase *test)
{
    g_autofree char *method = g_strndup(test->name, strcspn(test->name, "["));
    return g_hash_table_contains(asked, test->name) || g_hash_table_contains(asked, method);
}

static gboolean names_class(gpointer name, gpointer value G_GNUC_UNUSED,
                            gpointer data G_GNUC_UNUSED)
{
    return jvm_class_length(name) == strlen(name);
}

void jvm_tidy_report(Report *report, GHashTable *asked)
{
    /* The tools write rates(String)[1], rates{String}[1] or rates[1], by version. */
    g_autoptr(GRegex) signature =
        regex_new("^([^\\[]*[^\\s\\[])[({](?:(?:[A-Z][\\w$]*|int|long|short|byte|char|boolean|"
                  "float|double)(?:\\[\\])*(?:, )?)*[)}](?=\\[|$)",
                  G_REGEX_OPTIMIZE, NULL);
    for (guint i = 0; i < report->unfinished->len; i++)
        report->unfinished->pdata[i] =
            (gpointer)without_signature(report, signature, report->unfinished->pdata[i]);
    /* A suite class reports its members' tests under their own names. */
    if (asked != NULL && g_hash_table_find(asked, names_class, NULL) != NULL)
        asked = NULL;
    guint kept = 0;
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        test->name = without_signature(report, signature, test->name);
        const char *rest = test->fixture != NULL ? text_after(test->name, test->fixture) : NULL;
        test->short_name = rest != NULL && *rest == '.' ? rest + 1 : test->name;
        gboolean failed = test->status == CASE_FAILED;
        if (failed && test->file == NULL)
            location_find(report, test);
        if (failed && is_about_class(test))
            report_add_error(report, "%s failed outside its tests\n%s", test->fixture,
                             test->detail != NULL ? test->detail : "");
        else if (failed || asked == NULL || is_asked(asked, test))
            *report_case(report, kept++) = *test;
    }
    g_array_set_size(report->cases, kept);
}

void jvm_explain_death(StepEvidence *evidence, int status, const char *detail)
{
    Report *report = evidence->report;
    evidence->ending_explained = TRUE;
    evidence->report_missing = FALSE;
    if (status == 0) {
        report_set_defect(report, "the test JVM exited with status 0 before its tests were done");
        return;
    }
    const char *during = report->unfinished->len > 0 ? report->unfinished->pdata[0] : NULL;
    findings_add(evidence->findings, FINDING_CRASHED,
                 "look for System.exit, a lack of memory, or an hs_err_pid file",
                 "the test JVM ended with status %d%s%s", status, during != NULL ? " in " : "",
                 during != NULL ? during : "")
        ->detail = g_strdup(detail);
    g_ptr_array_set_size(report->unfinished, 0);
}

void jvm_explain_build(StepEvidence *evidence, const char *words)
{
    static const struct {
        const char *pattern;
        FindingCode code;
        const char *message, *hint;
    } causes[] = {
        {"JAVA_HOME|No compiler is provided|Cannot find a Java installation|"
         "does not provide the required capabilities",
         FINDING_NOT_STARTED, "there is no fitting JDK",
         "install one (Debian: apt install default-jdk-headless); or correct JAVA_HOME"},
        {"[Cc]ould not (be )?resolve|Non-resolvable|No cached version|was not found in any of",
         FINDING_NOT_STARTED, "a dependency or plugin is missing",
         "check its name and version, and build once with its repository in reach"},
        {"", FINDING_BUILD_FAILED, "the tests did not build", "fix that error"},
    };
    gsize i = 0;
    while (!regex_finds(causes[i].pattern, words != NULL ? words : ""))
        i++;
    findings_add(evidence->findings, causes[i].code, causes[i].hint, "%s", causes[i].message)
        ->detail = g_strdup(words);
    evidence->ending_explained = TRUE;
    evidence->report_missing = FALSE;
}

char *jvm_find_stack(const char *dumps, const char *class, char **method)
{
    g_autofree char *frame = g_strconcat("\tat ", class, NULL);
    GString *stack = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(dumps != NULL ? dumps : "", "\n", -1);
    gsize shown = 0;
    for (char **line = lines; *line != NULL && (shown == 0 || **line != '"'); line++) {
        if (**line == '"')
            g_string_assign(stack, *line);
        else if (stack->len > 0 && **line == '\t')
            g_string_append_printf(stack, "\n%s", *line);
        const char *rest = stack->len > 0 ? text_after(*line, frame) : NULL;
        if (rest != NULL && (*rest == '.' || *rest == '$')) {
            g_free(*method);
            *method = g_strndup(rest - strlen(class), strlen(class) + strcspn(rest, "("));
            shown = stack->len;
        }
    }
    return g_string_free(g_string_truncate(stack, shown), shown == 0);
}
