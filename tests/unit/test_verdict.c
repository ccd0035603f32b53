/* The judge, on the scenes in tests/data/verdict. A line that starts with > is a scene, and the
 * indented lines below it are all that the judge made of it. Words in capitals call the judge.
 * With REWRITE=1 the files get what it says now: read that difference before you commit it. */
#include "rows.h"
#include "scene.h"
#include "verdict/memory.h"
#include "verdict/retry.h"

static Baselines give_baselines(const MetricGate *gate G_GNUC_UNUSED,
                                const Metric *metric G_GNUC_UNUSED, gpointer data)
{
    return ((Scene *)data)->baselines;
}

static void examine_metrics(Scene *scene, gboolean compares)
{
    scene->result->measurements = measurements_new("machine");
    MetricEvidence evidence = {&scene->metrics, (GArray *const *)scene->readings->pdata,
                               compares ? give_baselines : NULL, scene};
    verdict_examine_metrics(scene->result, &evidence);
}

static void ask_about_retry(Scene *scene)
{
    static const char *const scopes[] = {"nothing", "failed cases", "whole", "hopeless"};
    g_string_append_printf(scene->said, "  retry %s", scopes[retry_scope(scene->result)]);
    g_autoptr(GPtrArray) names = retry_failed_names(scene->result);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(scene->said, " %s", (const char *)names->pdata[i]);
    g_string_append_c(scene->said, '\n');
}

static void say(Scene *scene, gboolean holds, const char *what)
{
    if (holds)
        g_string_append_printf(scene->said, "  %s\n", what);
}

static gboolean call_on_suite(Scene *scene, const char *name)
{
    SuiteResult *result = scene->result;
    if (IS("TAKE")) {
        say(scene, verdict_step_stopped_early(scene->step), "stopped early");
        say(scene, verdict_step_succeeded(scene->step), "succeeded");
        verdict_take_step(result, scene->step);
    } else if (IS("CHORE")) {
        say(scene, verdict_take_chore(result->findings, scene->step, FINDING_BUILD_FAILED, "make"),
            "succeeded");
    } else if (IS("JUDGE") || IS("SHARD")) {
        (IS("JUDGE") ? verdict_judge_suite : verdict_judge_shard_suite)(result, scene->suite);
        say(scene, TRUE, verdict_name(result->verdict));
    } else if (IS("REOPEN")) {
        verdict_reopen_suite(result);
    } else if (IS("MEMORY")) {
        verdict_examine_memory(result, &scene->suite->memory);
    } else if (IS("METRICS") || IS("LIMITS")) {
        examine_metrics(scene, IS("METRICS"));
    } else if (IS("RETRY")) {
        ask_about_retry(scene);
    } else if (IS("WHOLE") || IS("CHOSEN")) {
        retry_merge(result, scene->later, IS("WHOLE"));
    } else if (IS("QUARANTINE")) {
        quarantine_apply(scene->entries, scene->suite, result->report);
        quarantine_report(scene->entries, scene->suite, result);
    } else {
        return FALSE;
    }
    scene->report = result->report;
    scene->findings = result->findings;
    return TRUE;
}

static gboolean call_on_run(Scene *scene, const char *name)
{
    RunResult *run = scene->run;
    if (IS("UNMATCHED")) {
        quarantine_report_unmatched(scene->entries, scene->suites, scene->suites, run);
        return TRUE;
    }
    if (IS("RUN"))
        verdict_judge_run(run, &scene->terms);
    else if (IS("BUILDS"))
        verdict_judge_builds(run, &scene->policy);
    else
        return FALSE;
    g_string_append_printf(scene->said, "  run %s, %d in %u suites\n", verdict_name(run->verdict),
                           (int)run->counts.total, run->suites->len);
    return TRUE;
}

static void put_if_set(GString *out, const char *label, const char *text)
{
    if (text != NULL && text[0] != '\0') {
        g_autofree char *one_line = g_strescape(text, NULL);
        g_string_append_printf(out, " %s%s", label, one_line);
    }
}

static void describe_findings(GString *out, const GPtrArray *findings, const char *owner)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_string_append_printf(out, "  %s: %s, %s: %s", owner, finding_kind(finding->code)->name,
                               severity_name(finding->severity), finding->message);
        g_autofree char *hint = g_strndup(finding->hint, 24);
        put_if_set(out, "| ", g_strstrip(hint));
        put_if_set(out, "@", finding->suite);
        if (finding->detail != NULL)
            put_if_set(g_string_append(out, " | detail"), "", finding->detail);
        put_if_set(out, "| ", finding->tentative ? "tentative" : NULL);
        put_if_set(out, "| ", finding->follows_failure ? "follows a failure" : NULL);
        g_string_append_c(out, '\n');
    }
}

static void describe_cases(GString *out, const SuiteResult *result)
{
    const Report *report = result->report;
    if (report->cases->len + report->unfinished->len == 0)
        return;
    g_string_append_printf(out, "  %s:", result->id);
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        g_string_append_printf(out, " %s %s%s%s", test->name, case_status_name(test->status),
                               test->flaky ? " flaky" : "",
                               test->quarantined ? " quarantined" : "");
        put_if_set(out, "", test->message);
        put_if_set(out, "", test->detail);
        g_string_append_c(out, ';');
    }
    for (guint i = 0; i < report->unfinished->len; i++)
        put_if_set(out, "unfinished ", report->unfinished->pdata[i]);
    g_string_append_c(out, '\n');
}

static void describe_suite(GString *out, const SuiteResult *result)
{
    describe_cases(out, result);
    if (result->quarantined_passed != 0 || result->quarantined_failed != 0)
        g_string_append_printf(out, "  in quarantine %d passed, %d failed\n",
                               (int)result->quarantined_passed, (int)result->quarantined_failed);
    const Measurements *measured = result->measurements;
    for (guint i = 0; measured != NULL && i < measured->metrics->len; i++) {
        const Metric *metric = &g_array_index(measured->metrics, Metric, i);
        g_string_append_printf(out, "  %s %g %s, %u baselines of %g\n", metric->name, metric->value,
                               metric_status_name(metric->status), metric->baselines,
                               metric->baseline);
    }
    if (measured != NULL && measured->lacks_values)
        g_string_append(out, "  lacks values\n");
    describe_findings(out, result->findings, result->id);
    for (guint i = 0; i < result->notes->len; i++)
        g_string_append_printf(out, "  note: %s\n", (const char *)result->notes->pdata[i]);
}

/* "pass=a*3" stands for the cases a1, a2 and a3, and "value=a*3:1" likewise. */
static void add_words(GPtrArray *words, const char *word)
{
    const char *star = strchr(word, '*');
    char *rest = NULL;
    guint64 count = star != NULL ? g_ascii_strtoull(star + 1, &rest, 10) : 0;
    if (count == 0)
        g_ptr_array_add(words, g_strcompress(word));
    for (guint number = 1; number <= count; number++)
        g_ptr_array_add(words, g_strdup_printf("%.*s%u%s", (int)(star - word), word, number, rest));
}

static char *play(const char *line)
{
    g_auto(GStrv) typed = NULL;
    g_assert_true(g_shell_parse_argv(line, NULL, &typed, NULL));
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (char **word = typed; *word != NULL; word++)
        add_words(words, *word);

    Scene scene;
    scene_open(&scene);
    for (guint i = 0; i < words->len; i++) {
        char *name = words->pdata[i];
        char *value = name + strcspn(name, "=");
        if (*value == '=')
            *value++ = '\0';
        if (!scene_take_word(&scene, name, value) && !call_on_suite(&scene, name) &&
            !call_on_run(&scene, name))
            g_error("unknown word '%s' in: %s", name, line);
    }
    GString *out = g_string_new(scene.said->str);
    for (guint i = 0; i < scene.run->suites->len; i++)
        describe_suite(out, scene.run->suites->pdata[i]);
    describe_findings(out, scene.run->findings, "run");
    scene_close(&scene);
    return g_string_free(out, FALSE);
}

static void test_scenes(gconstpointer name)
{
    g_autofree char *path = g_strconcat(TESTS_FOLDER "/data/verdict/", name, ".txt", NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_autoptr(GString) now = g_string_new(NULL);
    guint scenes = 0;
    for (char **line = lines; *line != NULL; line++) {
        g_string_append_printf(now, "%s\n", *line);
        if (**line != '>')
            continue;
        const char *scene = *line + 1;
        g_autoptr(GString) expected = g_string_new(NULL);
        while (line[1] != NULL && line[1][0] == ' ')
            g_string_append_printf(expected, "%s\n", *++line);
        g_autofree char *got = play(scene);
        expect_text(scene, got, expected->str);
        g_string_append(now, got);
        scenes++;
    }
    g_assert_cmpuint(scenes, >, 0);
    if (g_getenv("REWRITE") != NULL)
        g_assert_true(g_file_set_contents(path, now->str, -1, NULL));
}

int main(int argc, char **argv)
{
    static const char *const files[] = {"step",    "suite",  "run",       "retry",
                                        "metrics", "memory", "quarantine"};
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_strconcat("/verdict/", files[i], NULL);
        g_test_add_data_func(path, files[i], test_scenes);
    }
    return g_test_run();
}
