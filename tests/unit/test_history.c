#include "store/history_query.h"

#include "rows.h"
#include "sample_runs.h"
#include "store/baseline.h"
#include "store/history_fold.h"
#include "store/layout.h"

typedef GArray *(*Question)(const History *history);

/* `text` holds runs with " | " between them, a second apart. Before its suites a run may have
 * "full: ", and before that "@" and a letter for its content. */
static void add_runs(const char *root, const char *text, gint64 first_s)
{
    g_auto(GStrv) texts = g_strsplit(text, " | ", -1);
    for (gint64 i = 0; texts[i] != NULL; i++) {
        gboolean has_content = texts[i][0] == '@';
        const char *rest = texts[i] + (has_content ? 3 : 0);
        gboolean full = g_str_has_prefix(rest, "full: ");
        g_autoptr(RunResult) run = sample_run(rest + (full ? 6 : 0), first_s + i);
        run->full = full;
        run->fingerprint = has_content ? g_strndup(texts[i] + 1, 1) : NULL;
        g_assert_true(history_add(root, run, NULL));
    }
}

static char *ask(const char *root, Question question)
{
    g_autoptr(History) history = history_load(root, NULL);
    g_assert_nonnull(history);
    g_autoptr(GArray) answers = question(history);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < answers->len; i++) {
        const HistoryTest *test = g_array_index(answers, HistoryAnswer, i).test;
        g_string_append_printf(text, "%s%s/%s", i > 0 ? " " : "", test->suite->name,
                               history_test_is_suite(test) ? "*" : test->name);
    }
    return g_string_free(text, FALSE);
}

/* Asks twice: of the runs' own files, and then of the database that they were folded into. */
static void check(Question question, const char *const rows[][2], gsize count)
{
    for (gsize i = 0; i < count; i++) {
        g_autofree char *root = scratch_folder_with("");
        add_runs(root, rows[i][0], 1);
        for (int round = 0; round < 2; round++) {
            g_autofree char *got = ask(root, question);
            expect_text(rows[i][0], got, rows[i][1]);
        }
        os_remove_tree(root);
    }
}

static void test_failed(void)
{
    static const char *const rows[][2] = {
        {"s !b !a c, t !a", "s/a s/b t/a"},
        {"s !a !b | s a !b", "s/b"},
        {"s !a !b | ?s a", "s/b"},
        {"s !a !b | ?s a -b", "s/b"},
        {"s !a b | s -a b", ""},
        {"s a !a", "s/a"},
        {"s a b, t a b | s b a, t !b a", "t/b"},
        {"s a, t b | s !b, t a", "s/b"},
        {"s !a b | s b", ""},
        {"s !a b | !s b", "s/* s/a"},
        {"!s a | ?s a", "s/*"},
        {"!s a | s a", ""},
        {"s !a | t a", "s/a"},
        {"s !a | full: t a", ""},
        {"opt !a | full: t a", "opt/a"},
        {"full: t a | s !a", "s/a"},
    };
    check(history_failed, rows, G_N_ELEMENTS(rows));
}

static void test_flaky(void)
{
    static const char *const rows[][2] = {
        {"s ~a b", "s/a"},        {"s !a | s a", ""},
        {"@x s !a | @y s a", ""}, {"@x s !a !b | @y s a b | @x s a !b", "s/a"},
        {"@x s -a | @x s a", ""}, {"s ~a ~b | s a ~b", "s/b s/a"},
        {"s ~a b | s b", ""},     {"~s a", "s/*"},
    };
    check(history_flaky, rows, G_N_ELEMENTS(rows));
}

static GArray *stale_since_third_second(const History *history)
{
    return history_stale(history, (gint64)3 * G_USEC_PER_SEC);
}

static void test_stale(void)
{
    static const char *const rows[][2] = {
        {"s a b c | ?s a | ?s b", "s/c s/a"},
        {"s a -b | s a -b | s !a -b", "s/b"},
        {"s a b | s a b | s a", ""},
    };
    check(stale_since_third_second, rows, G_N_ELEMENTS(rows));
}

static void test_slowest_ignores_one_outlier(void)
{
    g_autofree char *root = scratch_folder_with("");
    const float seconds[][2] = {{1, 2}, {1, 2}, {60, 2}};
    for (gint64 i = 0; i < 3; i++) {
        g_autoptr(RunResult) run = sample_run("s a b -c", i + 1);
        for (guint k = 0; k < 2; k++)
            report_case(((SuiteResult *)run->suites->pdata[0])->report, k)->seconds = seconds[i][k];
        g_assert_true(history_add(root, run, NULL));
    }
    for (int round = 0; round < 2; round++) {
        g_autofree char *got = ask(root, history_slowest);
        g_assert_cmpstr(got, ==, "s/b s/a");
    }
    os_remove_tree(root);
}

static void test_stays_bounded_and_keeps_last_executions(void)
{
    g_autofree char *root = scratch_folder_with("");
    add_runs(root, "opt rare | s a -forgotten", 1);
    for (gint64 i = 0; i < HISTORY_RUNS_KEPT + 250; i++)
        add_runs(root, "s a", 10 + i);
    g_autofree char *folder = layout_path(root, LAYOUT_HISTORY);
    g_autoptr(GPtrArray) waiting = layout_list_runs(folder);
    g_assert_cmpuint(waiting->len, <, 32);
    g_autofree char *stale = ask(root, stale_since_third_second);
    g_assert_cmpstr(stale, ==, "opt/rare");

    add_runs(root, "s a !new", 5000);
    g_autoptr(History) history = history_load(root, NULL);
    g_assert_cmpuint(history->runs->len, >, HISTORY_RUNS_KEPT);
    g_assert_cmpuint(history->runs->len, <, HISTORY_RUNS_KEPT + 100);
    g_assert_cmpstr(history_test(history, 4)->name, ==, "new");
    g_assert_cmpuint(history->tests->len, ==, 5);
    g_clear_pointer(&history, history_free);
    os_remove_tree(root);
}

static void test_record_is_whole_or_unread(void)
{
    g_autofree char *root = scratch_folder_with("");
    g_autofree char *path = g_build_filename(root, "record", NULL);
    g_autoptr(RunResult) run = sample_run("s a !b, t c", 1);
    gint64 size = run_record_write(run, RECORD_WITH_NAMES, path, NULL);
    g_autofree char *bytes = NULL;
    g_assert_true(g_file_get_contents(path, &bytes, NULL, NULL));
    for (gint64 length = 0; length <= size; length++) {
        os_remove_tree(path);
        g_file_set_contents_full(path, bytes, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
        g_autoptr(RunRecord) record = run_record_read(path);
        g_assert_cmpint(record != NULL, ==, length == size);
    }
    os_remove_tree(root);
}

static char *compare_with_baseline(const char *root, const char *text)
{
    g_autoptr(RunResult) run = sample_run(text, 1);
    run->full = strchr(text, '?') == NULL;
    g_assert_true(history_add(root, run, NULL));
    Baseline *baseline = baseline_load(root, "main");
    g_autoptr(GArray) losses = baseline_compare(baseline, run);
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < losses->len; i++) {
        const Vanished *loss = &g_array_index(losses, Vanished, i);
        for (guint k = 0; k < loss->names->len; k++)
            g_string_append_printf(names, " %s/%s", loss->suite, (char *)loss->names->pdata[k]);
    }
    baseline_advance(baseline, run);
    baseline_free(baseline);
    return g_strchug(g_string_free(names, FALSE));
}

static void test_vanished(void)
{
    static const char *const rows[][2] = {
        {"s a b c | s c a", "s/b"},
        {"s a b | s b -a new", ""},
        {"s a a | s a", ""},
        {"s a, t b | t b", "s/a"},
        {"s a, t b | ?t b", ""},
        {"s a b | ?s a", ""},
        {"s a b | !s a", ""},
        {"s a b | s !a", ""},
        {"s a b, t c | s a, t !c | s a, t c", "s/b"},
        {"s a b | s a | s a", ""},
        {"s a | s a b | s a", "s/b"},
        {"s f(91) f(17) | s f(44) f(35)", ""},
        {"s f[1] f[2] | s f[3]", "s/f[2]"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *root = scratch_folder_with("");
        g_auto(GStrv) texts = g_strsplit(rows[i][0], " | ", -1);
        g_autofree char *got = NULL;
        for (char **text = texts; *text != NULL; text++) {
            g_free(got);
            got = compare_with_baseline(root, *text);
        }
        expect_text(rows[i][0], got, rows[i][1]);
        os_remove_tree(root);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/history/failed", test_failed);
    g_test_add_func("/history/flaky", test_flaky);
    g_test_add_func("/history/stale", test_stale);
    g_test_add_func("/history/slowest", test_slowest_ignores_one_outlier);
    g_test_add_func("/history/bounded", test_stays_bounded_and_keeps_last_executions);
    g_test_add_func("/history/record-cut-short", test_record_is_whole_or_unread);
    g_test_add_func("/history/vanished", test_vanished);
    return g_test_run();
}
