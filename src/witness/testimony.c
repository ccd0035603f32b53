#include "witness/testimony.h"

#include "base/regex.h"
#include "source/mentions.h"
#include "tree/path.h"
#include "verdict/wording.h"
#include "witness/due.h"

#include <string.h>

enum {
    NAMES_SAMPLED = 16,
    MOST_GUESSED_FILES = 8,
};

#define BIT(language) (1U << (language))
#define SCRIPTS (BIT(LANGUAGE_JAVASCRIPT) | BIT(LANGUAGE_TYPESCRIPT) | BIT(LANGUAGE_TSX))

/* How a plain command shows which language it tests. */
static const struct {
    guint languages;
    const char *command; /* In its words, or its report's format. */
    const char *name;    /* NULL, or in the name of each case. */
} tongues[] = {
    {BIT(LANGUAGE_CSHARP), "dotnet (vs)?test|\\b(trx|nunit[23]|xunit)\\b",
     "^[A-Z]\\w*([.+][A-Z_]\\w*)+($| ?[(<])"},
    {BIT(LANGUAGE_CPP), "gtest_output", "^(\\w+/)?[A-Z]\\w*(/\\d+)?\\.\\w+($|/)"},
    {BIT(LANGUAGE_DART), "(dart|flutter) test"},
    {BIT(LANGUAGE_GO), "\\bgo ?test", "[a-z0-9]\\.(Test|Example|Fuzz)[A-Z_]\\w*($|/)"},
    {BIT(LANGUAGE_JAVA), "\\b(mvn|gradle)w?\\b",
     "^([a-z_]\\w*\\.)+[A-Z][\\w$]*\\.[a-z]\\w*($|[(\\[])"},
    {BIT(LANGUAGE_PYTHON), "\\b(pytest|unittest)\\b", "^[\\w./:]*[.:]test_\\w+($|\\[)"},
    {BIT(LANGUAGE_RUST), "cargo (nex)?test|libtest"},
    {SCRIPTS, "\\b(jest|vitest|mocha)\\b|node --test"},
};

#define DOTNET_FILES "cs,fs,vb,razor,tt,feature"
#define JVM_FILES "java,kt,scala,groovy,clj,feature"
#define NATIVE_FILES "c,cc,cpp,cxx,h,hh,hpp,hxx,inc,ipp,cu,m,mm"
/* What a plain command's tests may be written in. */
#define ANY_FILES                                                                                 \
    "*.{" DOTNET_FILES "," JVM_FILES "," NATIVE_FILES ",py,pyx,go,rs,dart,js,mjs,cjs,jsx,ts,tsx," \
    "rb,php,ex,exs,lua,sh,bash,bats,ps1,swift,robot,hurl,sql,R,jl,hs,ml,zig,nim,gd}"

/* These run what was built earlier, from such files. The other tools read the source themselves, so
 * a test of theirs that is not in the tree is one that they were told to run. */
static const char *files_built_by(const char *runner)
{
    static const char *const rows[][2] = {
        {"dotnet", "*.{" DOTNET_FILES "}"}, {"unity", "*.{" DOTNET_FILES "}"},
        {"maven", "*.{" JVM_FILES "}"},     {"gradle", "*.{" JVM_FILES "}"},
        {"gtest", "*.{" NATIVE_FILES "}"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (g_strcmp0(rows[i][0], runner) == 0)
            return rows[i][1];
    }
    return NULL;
}

gboolean testimony_doubts_runner(const char *runner)
{
    return files_built_by(runner) != NULL;
}

static guint languages_of_command(const Suite *suite)
{
    const Command *run = &suite->run;
    g_autofree char *words = run->argv != NULL ? g_strjoinv(" ", run->argv) : g_strdup(run->shell);
    g_autofree char *text = g_strconcat(words ? words : "", " ", suite->results.format, NULL);
    guint languages = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(tongues); i++) {
        if (regex_finds(tongues[i].command, text))
            languages |= tongues[i].languages;
    }
    return languages;
}

static guint languages_of_names(const Report *report)
{
    guint languages = 0;
    for (gsize n = 0; report_case(report, 0)->fixture != NULL && n < G_N_ELEMENTS(tongues); n++) {
        g_autoptr(GRegex) shape =
            tongues[n].name != NULL ? regex_new(tongues[n].name, 0, NULL) : NULL;
        gboolean fits = shape != NULL;
        for (guint i = 0; fits && i < MIN(report->cases->len, NAMES_SAMPLED); i++)
            fits = g_regex_match(shape, report_case(report, i)->name, 0, NULL);
        languages |= fits ? tongues[n].languages : 0;
    }
    return languages;
}

static gboolean is_shared(const Suite *suite, const SourceTest *test)
{
    for (const Suite *const *each = test->suites; *each != NULL; each++) {
        if (!g_str_equal((*each)->name, suite->name))
            return TRUE;
    }
    return FALSE;
}

/* Whether no other suite could be the one that runs the tests which nobody claims. */
static gboolean is_alone(const Settings *settings, const Suite *suite)
{
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *each = settings->suites->pdata[i];
        if (!g_str_equal(each->name, suite->name) && !suite_only_checks_artifacts(each) &&
            (each->runner == NULL || suite_is_built_apart(each)))
            return FALSE;
    }
    return TRUE;
}

static gboolean has_own_folder(const Suite *suite)
{
    const char *path = suite->path != NULL ? suite->path : suite->cwd;
    return path != NULL && !g_str_equal(path, ".") && !suite_is_built_apart(suite);
}

/* The suite's tests in those languages, without those that only a guess gives it. */
static GPtrArray *own_tests(Sources *sources, const Suite *suite, guint languages,
                            gboolean may_share)
{
    gboolean is_guess = FALSE;
    GPtrArray *tests = sources_of_suite(sources, suite, &is_guess);
    gboolean is_sound =
        !is_guess || has_own_folder(suite) || is_alone(sources_settings(sources), suite);
    guint kept = 0;
    for (guint i = 0; is_sound && i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        if ((languages & BIT(test->language->id)) && !test_is_for_another_tool(suite, test) &&
            ((may_share && !is_guess) || !is_shared(suite, test)))
            tests->pdata[kept++] = (gpointer)test;
    }
    g_ptr_array_set_size(tests, (gint)kept);
    return tests;
}

/* A skip for another platform is an #if that is decided as the tests run. */
static gboolean skips_are_for_platform(const Report *report)
{
    g_autoptr(GRegex) platform = regex_new(
        "(?i)(?<![a-z])(windows|win32|linux|mac(os)?|osx|darwin|unix|posix|\\w*bsd|android|ios|"
        "platforms?|operating system|architecture|x86|x64|amd64|arm(64)?)(?![a-z])",
        0, NULL);
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        const char *reason = test->message != NULL ? test->message : test->detail;
        if (test->expected_failure || (reason != NULL && g_regex_match(platform, reason, 0, NULL)))
            return TRUE;
    }
    return FALSE;
}

static gboolean ran_any(const Report *report)
{
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        if (!test->artifact_check && (test->status != CASE_SKIPPED || test->quarantined))
            return TRUE;
    }
    return FALSE;
}

/* A build folder's suite is given every test in its language, which is no proof that it is theirs.
 */
static void keep_in_folder(GPtrArray *tests, const char *root, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, root);
    const char *folder = path_below(root, absolute);
    for (guint i = tests->len; i-- > 0;) {
        if (folder == NULL || !path_below(folder, ((const SourceTest *)tests->pdata[i])->home))
            g_ptr_array_remove_index(tests, i);
    }
}

void testify_to_absence(Sources *sources, const Suite *suite, const Filter *filter,
                        SuiteResult *result)
{
    const Report *report = result->report;
    /* A command that gives no report says so itself that it skipped. */
    if (ran_any(report) || (suite->runner == NULL && !suite->results.required) ||
        suite_may_choose(suite) || skips_are_for_platform(report))
        return;
    guint languages = suite->runner != NULL ? G_MAXUINT : languages_of_command(suite);
    if (languages == 0)
        return;
    g_autoptr(GPtrArray) due = own_tests(sources, suite, languages, FALSE);
    due_keep(sources, suite, filter, due);
    if (due->len > 0 && suite->path != NULL && suite_is_built_apart(suite) &&
        !g_str_equal(suite->runner, "dotnet"))
        keep_in_folder(due, sources_settings(sources)->root, suite->path);
    if (due->len == 0)
        return;
    const SourceTest *first = due->pdata[0];
    gboolean was_found = report_counts(report).skipped > 0;
    findings_add(result->findings, FINDING_NO_TESTS,
                 was_found ? "find out why they are skipped, or declare them `optional`"
                           : "check that they are built, and that the tool finds them",
                 "%s, but its source has %u test%s, such as %s (%s:%u)",
                 was_found ? "every test was skipped" : "no test was found", due->len,
                 wording_plural(due->len), first->name, first->file, first->line);
}

static const Report *first_with_cases(const GPtrArray *reports)
{
    for (guint i = 0; i < reports->len; i++) {
        const Report *report = reports->pdata[i];
        if (report->cases->len > 0 && !report_case(report, 0)->artifact_check)
            return report;
    }
    return NULL;
}

static gboolean names_own_file(const char *root, const TestCase *test)
{
    g_autofree char *path = test->file != NULL ? g_canonicalize_filename(test->file, root) : NULL;
    return path != NULL && path_below(root, path) != NULL &&
           g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* 0 if one of them is in the index. */
static guint count_strangers(const CaseIndex *index, const GPtrArray *reports)
{
    guint count = 0;
    for (guint i = 0; i < reports->len; i++) {
        const Report *report = reports->pdata[i];
        for (guint n = 0; n < report->cases->len; n++) {
            const TestCase *test = report_case(report, n);
            if (!test->artifact_check && case_index_find(index, test->name) != NULL)
                return 0;
            count += !test->artifact_check;
        }
    }
    return count;
}

static guint languages_of_origin(const Settings *settings, const Suite *suite, const Report *sample)
{
    if (suite->runner != NULL)
        return testimony_doubts_runner(suite->runner) ? G_MAXUINT : 0;
    /* A command that is typed for one run may test anything. */
    gboolean is_bound = suite->origin != SUITE_COMMAND_LINE &&
                        report_case(sample, 0)->fixture != NULL &&
                        (has_own_folder(suite) || is_alone(settings, suite));
    return is_bound ? languages_of_names(sample) : 0;
}

void testify_to_origin(Sources *sources, const Suite *suite, const GPtrArray *reports,
                       GPtrArray *findings)
{
    const Settings *settings = sources_settings(sources);
    const Report *sample = first_with_cases(reports);
    guint languages = sample != NULL ? languages_of_origin(settings, suite, sample) : 0;
    if (languages == 0 || names_own_file(settings->root, report_case(sample, 0)) ||
        suite_may_choose(suite))
        return;
    g_autofree char *ground = suite_ground(suite, settings->root);
    g_autofree char *folder = ground ? g_canonicalize_filename(ground, settings->root) : NULL;
    const char *files = suite->runner != NULL ? files_built_by(suite->runner) : ANY_FILES;
    /* A healthy suite mostly gets no further than the first file that is read here. */
    if (folder == NULL || mentions_found(folder, files, reports))
        return;

    /* A program from outside the project, beside a suite for the same source, is somebody else's.
     */
    g_autofree char *path =
        g_canonicalize_filename(suite->path ? suite->path : ".", settings->root);
    g_autoptr(GPtrArray) own =
        own_tests(sources, suite, languages, path_below(settings->root, path) != NULL);
    g_autoptr(Filter) filter = suite->filter != NULL ? filter_parse(suite->filter, NULL) : NULL;
    const SourceTest *example = NULL;
    for (guint i = 0; example == NULL && i < own->len; i++) {
        if (test_is_certain(own->pdata[i]) && source_test_matches(own->pdata[i], filter))
            example = own->pdata[i];
    }
    guint count = example != NULL ? count_strangers(sources_index(sources, ground), reports) : 0;
    if (count == 0 || (!g_str_equal(ground, ".") && mentions_found(settings->root, files, reports)))
        return;
    findings_add(
        findings, FINDING_FOREIGN_RESULTS,
        "check that it tests a build of this checkout, and reads that run's report",
        "the report has %u test%s, such as %s, and none is in this tree, which has %s (%s:%u)",
        count, wording_plural(count), report_case(sample, 0)->name, example->name, example->file,
        example->line);
}

/* NULL unless the name leads to one place, among the tests that may be the suite's. */
static const SourceTest *sole_test(const GPtrArray *found, const Suite *suite, const char *ground)
{
    const SourceTest *sole = NULL;
    for (guint i = 0; found != NULL && i < found->len; i++) {
        const SourceTest *test = found->pdata[i];
        if (path_below(ground, test->home) == NULL ||
            (found->len > 1 && test->suites[0] != NULL && suite->runner != NULL &&
             !suite_claims(suite, test)))
            continue;
        if (sole != NULL && (sole->line != test->line || !g_str_equal(sole->file, test->file)))
            return NULL;
        sole = test;
    }
    return sole;
}

/* A class or a module mostly has a file of its name, and then no other need be read. */
static const char *likely_file(Sources *sources, const TestCase *test, const char *ground)
{
    g_autofree char *words = case_name_words(test->fixture != NULL ? test->fixture : "");
    g_autofree char *stems = g_strconcat("{", g_strdelimit(words, " ", ','), "}.*", NULL);
    g_autoptr(GPtrArray) files = sources_files_named(sources, stems);
    const char *sole = NULL;
    for (guint i = 0; i < files->len; i++) {
        if (language_for_path(files->pdata[i]) == NULL || !path_below(ground, files->pdata[i]))
            continue;
        if (sole != NULL)
            return NULL;
        sole = files->pdata[i];
    }
    return sole;
}

static const SourceTest *find_test(Sources *sources, const Suite *suite, const char *ground,
                                   const TestCase *test, gboolean *has_read_all)
{
    const char *file = *has_read_all ? NULL : likely_file(sources, test, ground);
    const GPtrArray *found =
        file ? case_index_find(sources_glance(sources, file), test->name) : NULL;
    *has_read_all = found == NULL;
    if (found == NULL)
        found = case_index_find(sources_index(sources, ground), test->name);
    return sole_test(found, suite, ground);
}

static gboolean wants_position(const Suite *suite, const TestCase *test)
{
    /* A bare word, as a shell script's check has, is too likely to fit by chance. */
    gboolean is_bare =
        suite->runner == NULL && test->fixture == NULL && strpbrk(test->name, "./:_ ") == NULL;
    return test->status == CASE_FAILED && test->line == 0 && !test->artifact_check && !is_bare &&
           !g_str_equal(test->name, suite->name);
}

void testify_to_positions(Sources *sources, const Suite *suite, Report *report)
{
    g_autofree char *ground = NULL;
    gboolean has_read_all = FALSE;
    for (guint i = 0, asked = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        if (!wants_position(suite, test))
            continue;
        if (asked++ == 0)
            ground = suite_ground(suite, sources_settings(sources)->root);
        has_read_all |= asked > MOST_GUESSED_FILES;
        const SourceTest *source =
            ground != NULL ? find_test(sources, suite, ground, test, &has_read_all) : NULL;
        if (source != NULL &&
            (test->file == NULL || g_str_equal(path_name(test->file), path_name(source->home)) ||
             g_str_equal(path_name(test->file), path_name(source->file)))) {
            test->file = report_shared_text(report, source->file);
            test->line = source->line;
        }
    }
}
