/* The events of `go test -json`. Parents and their subtests are all cases. */
#include "results/draft.h"
#include "results/json_lines.h"

typedef struct {
    char *name;
    guint64 order;
    Excerpt output;
    gboolean has_hidden_end;
    CaseStatus hidden_status;
} RunningTest;

/* From its first event to its last. */
typedef struct {
    char *name;
    GHashTable *running; /* Name to RunningTest. */
    Excerpt output;      /* What belongs to no running test. */
    char *panic;         /* The line that began one, unless the tests went on to their end. */
    guint failures;
    gboolean has_begun; /* Output alone, such as a line on coverage, begins no run. */
} Package;

typedef struct {
    Report *report;
    Draft draft;
    GHashTable *packages;     /* Name to Package. */
    GHashTable *builds;       /* Import path to Package, for the compiler's output. */
    GHashTable *build_errors; /* The set of import paths that failed to build. */
    guint64 tests_begun;
} Gotest;

static void free_test(gpointer data)
{
    RunningTest *test = data;
    g_free(test->name);
    excerpt_clear(&test->output);
    g_free(test);
}

static void free_package(gpointer data)
{
    Package *package = data;
    g_free(package->name);
    g_hash_table_unref(package->running);
    excerpt_clear(&package->output);
    g_free(package->panic);
    g_free(package);
}

static Package *package_in(GHashTable *table, const char *name)
{
    if (name == NULL)
        name = "";
    Package *package = g_hash_table_lookup(table, name);
    if (package == NULL) {
        package = g_new0(Package, 1);
        package->name = g_strdup(name);
        package->running = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_test);
        g_hash_table_insert(table, package->name, package);
    }
    return package;
}

static const char *package_title(const Package *package)
{
    return package->name[0] != '\0' ? package->name : "the package";
}

static gboolean is_framing(const char *output)
{
    static const char *const marks[] = {"=== RUN ",   "=== PAUSE ", "=== CONT ", "=== NAME ",
                                        "--- PASS: ", "--- FAIL: ", "--- SKIP: "};
    const char *text = output + strspn(output, " ");
    for (gsize i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (text_after(text, marks[i]) != NULL)
            return TRUE;
    }
    return FALSE;
}

/* Before Go 1.20, a test whose last output has no line end gets no event for its end. */
static void find_hidden_end(RunningTest *test, const char *output)
{
    static const char *const words[] = {
        [CASE_PASSED] = "PASS", [CASE_FAILED] = "FAIL", [CASE_SKIPPED] = "SKIP"};
    for (guint status = 0; status < G_N_ELEMENTS(words) && strstr(output, "--- "); status++) {
        g_autofree char *mark = g_strdup_printf("--- %s: %s (", words[status], test->name);
        if (strstr(output, mark) != NULL) {
            test->has_hidden_end = TRUE;
            test->hidden_status = status;
        }
    }
}

static void add_output(Package *package, const char *test_name, const char *output)
{
    if (output == NULL || is_framing(output))
        return;
    if (text_is(output, "PASS\n") || text_is(output, "FAIL\n")) {
        g_clear_pointer(&package->panic, g_free);
        return;
    }
    if (package->panic == NULL &&
        (text_after(output, "panic: ") != NULL || text_after(output, "fatal error: ") != NULL))
        package->panic = g_strndup(output, MIN(strcspn(output, "\n"), 200));
    RunningTest *test = test_name != NULL ? g_hash_table_lookup(package->running, test_name) : NULL;
    if (test != NULL)
        find_hidden_end(test, output);
    if (test != NULL && text_after(output, "    ") != NULL)
        output += strlen("    ");
    excerpt_append(test != NULL ? &test->output : &package->output, output, strlen(output));
}

static void begin_test(Gotest *go, Package *package, const char *name)
{
    if (g_hash_table_contains(package->running, name))
        return;
    RunningTest *test = g_new0(RunningTest, 1);
    test->name = g_strdup(name);
    test->order = go->tests_begun++;
    g_hash_table_insert(package->running, test->name, test);
}

static void end_test(Gotest *go, Package *package, const char *name, CaseStatus status,
                     double seconds)
{
    draft_begin(&go->draft, package->name, ".", name);
    go->draft.test.status = (guint8)status;
    go->draft.test.seconds = (float)seconds;
    RunningTest *test = g_hash_table_lookup(package->running, name);
    if (test != NULL && status != CASE_PASSED)
        excerpt_absorb(&go->draft.detail, &test->output);
    draft_commit(&go->draft);
    package->failures += status == CASE_FAILED;
    g_hash_table_remove(package->running, name);
}

static gint compare_order(gconstpointer a, gconstpointer b)
{
    return ((const RunningTest *)a)->order < ((const RunningTest *)b)->order ? -1 : 1;
}

/* Returns how many tests had begun and not ended. They failed if the package `died`. */
static guint end_running_tests(Gotest *go, Package *package, gboolean died)
{
    g_autoptr(GList) tests = g_list_sort(g_hash_table_get_values(package->running), compare_order);
    guint count = 0;
    for (const GList *item = tests; item != NULL; item = item->next) {
        RunningTest *test = item->data;
        if (test->has_hidden_end) {
            end_test(go, package, test->name, test->hidden_status, 0);
            continue;
        }
        /* A benchmark that succeeds has no event for its end. */
        if (text_after(test->name, "Benchmark") != NULL && package->panic == NULL) {
            end_test(go, package, test->name, CASE_PASSED, 0);
            continue;
        }
        count++;
        if (died) {
            if (excerpt_is_empty(&test->output))
                excerpt_add_line(&test->output, "the test program ended while this test ran");
            end_test(go, package, test->name, CASE_FAILED, 0);
        } else {
            draft_begin(&go->draft, package->name, ".", test->name);
            report_add_unfinished(go->report, go->draft.name->str);
        }
    }
    return count;
}

static void add_package_error(Gotest *go, Package *package, const char *what)
{
    excerpt_add_line(&go->draft.message, package->panic);
    excerpt_absorb(&go->draft.detail, &package->output);
    draft_commit_error(&go->draft, "%s %s", package_title(package), what);
}

static void fail_package(Gotest *go, Package *package)
{
    if (end_running_tests(go, package, TRUE) > 0 || package->panic != NULL)
        add_package_error(go, package, "stopped before the end of its tests");
    else if (package->failures == 0)
        add_package_error(go, package, "failed, though none of its tests did");
}

static void read_package_end(Gotest *go, Package *package, const Json *event)
{
    const char *failed_build = json_text(event, "FailedBuild");
    if (failed_build != NULL) {
        if (!g_hash_table_contains(go->build_errors, failed_build))
            add_package_error(go, package, "failed to build");
    } else if (json_text_is(event, "Action", "fail")) {
        fail_package(go, package);
    } else if (end_running_tests(go, package, FALSE) > 0) {
        report_set_defect(go->report, "%s ended while some of its tests were running",
                          package_title(package));
    }
    g_hash_table_remove(go->packages, package->name);
}

static void read_build_event(Gotest *go, const char *action, const Json *event)
{
    Package *build = package_in(go->builds, json_text(event, "ImportPath"));
    add_output(build, NULL, json_text(event, "Output"));
    if (text_is(action, "build-fail") && g_hash_table_add(go->build_errors, g_strdup(build->name)))
        add_package_error(go, build, "failed to build");
}

static void read_event(Gotest *go, const Json *event)
{
    const char *action = json_text(event, "Action");
    if (action == NULL)
        return;
    if (text_after(action, "build-") != NULL) {
        read_build_event(go, action, event);
        return;
    }
    Package *package = package_in(go->packages, json_text(event, "Package"));
    const char *test = json_text(event, "Test");
    if (!text_is_set(test))
        test = NULL;
    package->has_begun |= test != NULL || text_is(action, "start");
    gboolean passed = text_is(action, "pass") || text_is(action, "bench");
    gboolean failed = text_is(action, "fail");
    if (text_is(action, "output")) {
        add_output(package, test, json_text(event, "Output"));
    } else if (text_is(action, "run") && test != NULL) {
        begin_test(go, package, test);
    } else if (passed || failed || text_is(action, "skip")) {
        CaseStatus status = failed ? CASE_FAILED : CASE_SKIPPED;
        if (test == NULL)
            read_package_end(go, package, event);
        else
            end_test(go, package, test, passed ? CASE_PASSED : status,
                     json_number(event, "Elapsed", 0));
    }
}

/* Before Go 1.24 a package that does not build has no event. */
static void read_plain_line(Gotest *go, const char *text)
{
    const char *rest = text_after(text, "FAIL");
    if (rest == NULL ||
        !(g_str_has_suffix(rest, " [build failed]") || g_str_has_suffix(rest, " [setup failed]")))
        return;
    rest += strspn(rest, " \t");
    report_add_error(go->report, "%.*s failed to build", (int)strcspn(rest, " "), rest);
}

static gint compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Package *)a)->name, ((const Package *)b)->name);
}

static void end_open_packages(Gotest *go)
{
    g_autoptr(GList) open = g_list_sort(g_hash_table_get_values(go->packages), compare_names);
    for (const GList *item = open; item != NULL; item = item->next) {
        Package *package = item->data;
        /* Older Go gives a package's last event to the test that panicked. */
        if (package->panic != NULL) {
            fail_package(go, package);
        } else if (package->has_begun || go->report->cases->len == 0) {
            end_running_tests(go, package, FALSE);
            report_set_defect(go->report, "the report ends before %s does", package_title(package));
        }
    }
}

static gboolean is_event(const char *text)
{
    return json_line_has(text, "\"Action\":");
}

/* Half of all events only echo another, and parsing is nearly all of the cost. */
static gboolean is_framing_event(const char *text)
{
    const char *output = strstr(text, ",\"Output\":\"");
    return output != NULL && is_framing(output + strlen(",\"Output\":\"")) &&
           strchr(output, '{') == NULL;
}

static gboolean read_gotest(TextSource *source, Report *report, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) packages =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_package);
    g_autoptr(GHashTable) builds =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_package);
    g_autoptr(GHashTable) build_errors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Gotest go = {
        .report = report, .packages = packages, .builds = builds, .build_errors = build_errors};
    draft_init(&go.draft, report);
    for (TextLine line; text_next_line(source, &line);) {
        if (line.ended && is_framing_event(line.text))
            continue;
        g_autoptr(Json) event = json_line_read(source, &line, is_event, report);
        if (event != NULL)
            read_event(&go, event);
        else
            read_plain_line(&go, line.text);
    }
    end_open_packages(&go);
    draft_clear(&go.draft);
    return TRUE;
}

static gboolean starts_gotest(const char *text)
{
    if (text_after(text, "FAIL\t") == NULL)
        return is_event(text) &&
               (json_line_has(text, "\"Package\":") || json_line_has(text, "\"Test\":") ||
                json_line_has(text, "\"ImportPath\":") || json_line_has(text, "\"Output\":"));
    const char *mark = text + strcspn(text, "[\n");
    return text_after(mark, "[build failed]") != NULL || text_after(mark, "[setup failed]") != NULL;
}

const Format format_gotest = {
    .name = "gotest",
    .starts = starts_gotest,
    .by_lines = TRUE,
    .read = read_gotest,
};
