/* Maven, with Surefire and Failsafe. One process builds and tests all modules. */
#include "runners/jvm/maven.h"

#include "base/diag.h"
#include "base/glob.h"
#include "results/format.h"
#include "runners/arguments.h"
#include "runners/jvm/coverage.h"
#include "runners/jvm/jvm.h"
#include "runners/jvm/listing.h"
#include "runners/picking.h"
#include "tree/contains.h"
#include "tree/find.h"

#include <string.h>

/* -D is left out, or it would swallow the name of its property. */
static const char valued[] =
    "-f --file -pl --projects -P --activate-profiles -s --settings -gs --global-settings -t "
    "--toolchains -gt --global-toolchains -T --threads -rf --resume-from -l --log-file -b "
    "--builder --define --color";

static const char runs_unit_tests[] = "{test,prepare-package,package,surefire:test}";
static const char runs_all_tests[] =
    "{{,pre-,post-}integration-test,verify,install,deploy,failsafe:integration-test}";
static const char only_tests[] =
    "{clean,validate,compile,test-compile,test,prepare-package,package,"
    "*integration-test,verify,surefire:*,failsafe:*,jacoco:*}";

static gboolean is_goal(const Argument *argument, char *const *all)
{
    return argument->name_length == 0 &&
           (argument->words == all || !text_is(argument->words[-1], "-D"));
}

static guint count_goals(char *const *words, const char *glob)
{
    guint count = 0;
    for (Argument arg = arguments_begin(words, valued); arguments_next(&arg);)
        count += is_goal(&arg, words) && (glob == NULL || glob_match(glob, arg.value));
    return count;
}

static gboolean detect(const ProjectFolder *folder, GPtrArray *suites)
{
    /* A POM among sources is a test's data. */
    if (!g_hash_table_contains(folder->entries, "pom.xml") ||
        glob_match("**/src/{it,test,main}/**", folder->path))
        return FALSE;
    g_autofree char *pom = g_build_filename(folder->absolute, "pom.xml", NULL);
    return jvm_detect(folder, "maven", suites) &&
           (tree_file_contains(pom, "<module>") || tree_file_contains(pom, "<subproject>"));
}

static gboolean adopt(char *const *argv, Suite *suite)
{
    g_autofree char *name = g_path_get_basename(argv[0]);
    return glob_match("mvn{,w,d}{,.cmd,.exe}", name) &&
           count_goals(argv + 1, runs_unit_tests) + count_goals(argv + 1, runs_all_tests) > 0 &&
           arguments_adopt(argv, 1, 1, suite);
}

static char **default_program(const RunnerJob *job, GError **error G_GNUC_UNUSED)
{
    return jvm_program(job, "mvnw", "mvn");
}

/* Quiet, or with its log elsewhere, Maven would not show a JVM that died. */
static Step *maven_step(const RunnerJob *job, gboolean with_goals)
{
    Step *step = runner_job_step(job);
    step_add(step, "--batch-mode", "-Dstyle.color=never", NULL);
    for (Argument arg = arguments_begin(job->args, valued); arguments_next(&arg);) {
        if (!argument_is(&arg, "-q --quiet --log-file") && !text_is(arg.words[0], "-l") &&
            (with_goals || !is_goal(&arg, job->args)))
            argument_add_to(&arg, step);
    }
    if (!g_file_test(job->path, G_FILE_TEST_IS_DIR) || !text_is(job->path, job->cwd))
        step_add(step, "--file", job->path, NULL);
    step->keep_output = TRUE;
    return step;
}

typedef struct {
    MavenPoms *poms;
    gboolean with_failsafe;
    const char *own_choice; /* The user's -Dtest, which also overrides the POM. */
} Admission;

static gboolean admits(const char *module, const char *class, gpointer data)
{
    const Admission *admission = data;
    if (admission->own_choice != NULL)
        return maven_choice_admits(admission->own_choice, class);
    return maven_poms_admit(admission->poms, MAVEN_SUREFIRE, module, class) ||
           (admission->with_failsafe &&
            maven_poms_admit(admission->poms, MAVEN_FAILSAFE, module, class));
}

static gboolean make_listing(RunnerJob *job, Report *cases)
{
    gboolean with_failsafe = count_goals(job->args, runs_all_tests) > 0;
    g_autoptr(Step) step = maven_step(job, FALSE);
    /* A module may need the packaged form of another. */
    gboolean packages = with_failsafe || count_goals(job->args, "package") > 0;
    step_add(step, "-DskipTests", packages ? "package" : "test-compile", NULL);
    if (!job->no_build && !jvm_compile(job, step, maven_explain_build))
        return FALSE;

    static const char below_module[] = "/target/test-classes";
    g_autoptr(JvmClasses) classes = jvm_classes_new();
    g_autofree char *reached = runner_job_reach(job, job->cwd);
    g_autoptr(GPtrArray) folders = tree_find(reached, "**/target/test-classes");
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *folder = g_build_filename(job->cwd, folders->pdata[i], NULL);
        g_autofree char *module = g_strndup(folder, strlen(folder) - strlen(below_module));
        jvm_classes_add(classes, job, module, folder);
    }
    g_autoptr(MavenPoms) poms = maven_poms_new();
    Admission admission = {poms, with_failsafe, arguments_value(job->args, "", "-Dtest")};
    jvm_classes_list(classes, admits, &admission, cases);
    return TRUE;
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases,
                     GError **error G_GNUC_UNUSED)
{
    return jvm_list(job, make_listing, paths, cases);
}

/* Surefire's patterns have no escape, so any character that means something there matches any. */
static char *pattern_for(const JvmChoice *choice)
{
    GString *pattern = g_string_new(choice->name);
    g_strdelimit(pattern->str, ",#!%*", '?');
    for (guint i = 0; choice->methods != NULL && i < choice->methods->len; i++) {
        g_autofree char *method =
            g_strdelimit(g_strdup(choice->methods->pdata[i]), ",+#!%*\\()", '?');
        g_string_append_printf(pattern, "%c%s+%s[*]", i == 0 ? '#' : '+', method, method);
    }
    return g_string_free(pattern, FALSE);
}

static gboolean is_for_failsafe(const RunnerJob *job, MavenPoms *poms, const char *pattern)
{
    g_autofree char *class = g_strndup(pattern, strcspn(pattern, "#$"));
    const Report *listing = job->state;
    const char *place = job->cwd;
    for (guint i = 0; listing != NULL && i < listing->cases->len; i++) {
        if (text_is(report_case(listing, i)->fixture, class))
            place = report_case(listing, i)->file;
    }
    return maven_poms_admit(poms, MAVEN_FAILSAFE, place, class) &&
           !maven_poms_admit(poms, MAVEN_SUREFIRE, place, class);
}

static void add_patterns(const RunnerJob *job, Step *step, const GPtrArray *patterns)
{
    gboolean with_failsafe = count_goals(job->args, runs_all_tests) > 0;
    g_autoptr(MavenPoms) poms = maven_poms_new();
    /* An empty list would mean all tests. */
    g_autoptr(GString) unit = g_string_new("-Dtest=no.such.Class");
    g_autoptr(GString) integration = g_string_new("-Dit.test=no.such.Class");
    for (guint i = 0; i < patterns->len; i++) {
        const char *pattern = patterns->pdata[i];
        g_string_append_printf(with_failsafe && is_for_failsafe(job, poms, pattern) ? integration
                                                                                    : unit,
                               ",%s", pattern);
    }
    step_add(step, unit->str, "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false",
             NULL);
    if (with_failsafe)
        step_add(step, integration->str, "-Dit.failIfNoSpecifiedTests=false",
                 "-Dfailsafe.failIfNoSpecifiedTests=false", NULL);
}

static Step *add_run(RunnerJob *job, GPtrArray *steps)
{
    Step *step = maven_step(job, TRUE);
    if (count_goals(job->args, runs_unit_tests) + count_goals(job->args, runs_all_tests) == 0)
        step_add(step, "test", NULL);
    /* Ignoring failures lets dependent modules run; before `deploy` it would publish them. */
    if (count_goals(job->args, only_tests) == count_goals(job->args, NULL)) {
        step_add(step, "-Dmaven.test.failure.ignore=true", NULL);
        if (!arguments_have(job->args, "", "-ff --fail-fast"))
            step_add(step, "--fail-at-end", NULL);
    }
    step_add(step, "-Dmaven.build.cache.skipCache=true", "-Ddevelocity.cache.local.enabled=false",
             "-Ddevelocity.cache.remote.enabled=false", NULL);
    if (job->shuffle_seed != 0) {
        step_add(step, "-Dsurefire.runOrder=random", "-Dfailsafe.runOrder=random", NULL);
        step_add_printf(step, "-Dsurefire.runOrder.random.seed=%u", job->shuffle_seed);
        step_add_printf(step, "-Dfailsafe.runOrder.random.seed=%u", job->shuffle_seed);
    }

    g_autofree char *folder = runner_job_new_folder(job);
    g_autofree char *base = glob_escape(job->cwd);
    const char *from = job->suite->results.from;
    step->stdout_file = g_build_filename(folder, "maven.log", NULL);
    step->with_stderr = TRUE;
    step->report_need = REPORT_REQUIRED;
    step->report_format = g_strdup("junit");
    step->report_from = g_strconcat(
        base, "/", from != NULL ? from : "**/target/{surefire,failsafe}-reports/TEST-*.xml", NULL);
    step->locks = g_strdupv((char *[]){"maven", NULL});
    g_ptr_array_add(steps, step);
    return step;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    if (runner_job_is_isolated(job) && arguments_name_program(job->program[0], "mvnd")) {
        diag_set(error, "mvnd's daemon would build in the real workspace, not in the isolated one");
        return diag_next(error, "use mvn, or the workspace mode `copy`");
    }
    g_autoptr(GPtrArray) names = jvm_chosen_names(selection);
    if (names == NULL) {
        add_run(job, steps);
        return TRUE;
    }
    g_autoptr(GPtrArray) choices = jvm_choose(job, names);
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < choices->len; i++)
        g_ptr_array_add(patterns, pattern_for(choices->pdata[i]));
    g_autoptr(GPtrArray) batches = picking_batches(patterns);
    for (guint i = 0; i < batches->len; i++) {
        Step *step = add_run(job, steps);
        add_patterns(job, step, batches->pdata[i]);
        picking_remember(step, names);
    }
    return TRUE;
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    if (evidence->ending == ENDING_NOT_STARTED)
        return;
    maven_read_log(job, step->stdout_file, evidence);
    /* Surefire never clears its folder, so old reports are normal there. */
    if (!evidence->report_missing)
        g_clear_pointer(&evidence->stale_files, g_strfreev);
    jvm_tidy_report(evidence->report, step->data);
}

static void review(StepEvidence *evidence, const char *log_file G_GNUC_UNUSED)
{
    jvm_tidy_report(evidence->report, NULL);
}

const Runner runner_maven = {
    .name = "maven",
    .summary = "The Surefire and Failsafe tests of a Maven build",
    .how_to_install = "install Maven (Debian: apt install maven)",
    .build_servers =
        (const OsProcessPattern[]){
            {"java", "-Dmvnd.id="},
            {"java", "KotlinCompileDaemon"},
            {NULL, NULL},
        },
    .caches = (const char *const[]){"target", NULL},
    .stacks = &(const StackRequest){.who = {"java", NULL}, .request = OS_REQUEST_QUIT},
    .selects_names = TRUE,
    .detect = detect,
    .adopt = adopt,
    .validate = jvm_validate,
    .default_program = default_program,
    .list = list,
    .plan = plan,
    .can_select = jvm_can_select,
    .collector = &maven_collector,
    .interpret = interpret,
    .review = review,
};
