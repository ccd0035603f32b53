#include "cli/command.h"

#include "base/json_writer.h"
#include "drivers/list.h"
#include "report/phrase.h"
#include "report/source_problems.h"
#include "tree/find.h"

#include <string.h>

enum {
    WIDEST_NAME_COLUMN = 72,
    MOST_PROBLEMS_SHOWN = 10,
    BYTES_PER_WRITE = 256 << 10
};

static ListRequest request;
static gboolean summary;

#define LIST(name, letter, target, value, help)                            \
    {                                                                      \
        name, letter, 0, G_OPTION_ARG_STRING_ARRAY, &(target), help, value \
    }

static const GOptionEntry options[] = {
    LIST("filter", 'f', request.filter.filters, "EXPR", "List the tests that match EXPR"),
    LIST("fixture", 0, request.filter.fixtures, "NAME", "List the tests of one class or group"),
    LIST("category", 0, request.filter.categories, "NAME", "List the tests of a category"),
    LIST("exclude-category", 0, request.filter.excluded_categories, "NAME",
         "Leave out the tests of a category"),
    LIST("select", 0, request.filter.selections, "NAME",
         "Apply a filter from `selections`; !NAME is its opposite"),
    LIST("exclude-projects", 0, request.settings.exclude_projects, "GLOB",
         "Leave out the projects that match GLOB"),
    LIST("param", 'p', request.settings.params, "NAME=VALUE",
         "Choose a parameter's value, or all of them"),
    {"summary", 0, 0, G_OPTION_ARG_NONE, &summary, "Count the tests by suite and by category"},
    {0},
};

static const struct {
    SourceTestFlags flag;
    const char *word;
} marks[] = {
    {TEST_SKIPPED, "skipped"},          {TEST_FOCUSED, "focused"},
    {TEST_EXPLICIT, "explicit"},        {TEST_PARAMETERISED, "parameterised"},
    {TEST_NAME_GENERATED, "generated"}, {TEST_CONDITIONAL, "conditional"},
    {TEST_INHERITED, "inherited"},
};

/* From a name to its number of tests. */
typedef struct {
    GHashTable *suites, *categories;
    guint in_no_suite, in_no_category;
} Tally;

static void count(GHashTable *counts, const char *name)
{
    guint before = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
    g_hash_table_insert(counts, (char *)name, GUINT_TO_POINTER(before + 1));
}

static void add_up(Tally *tally, const GPtrArray *tests)
{
    for (guint i = 0; i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        gboolean is_run = FALSE;
        for (const Suite *const *suite = test->suites; *suite != NULL; suite++) {
            if (list_suite_has(*suite, test)) {
                count(tally->suites, (*suite)->id);
                is_run = TRUE;
            }
        }
        for (const char *const *category = test->categories; *category != NULL; category++)
            count(tally->categories, *category);
        tally->in_no_suite += !is_run;
        tally->in_no_category += test->categories[0] == NULL;
    }
}

static GPtrArray *sorted_names(GHashTable *counts)
{
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, counts);
    for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);)
        g_ptr_array_add(names, name);
    tree_sort_paths(names);
    return names;
}

static void put_counts(JsonWriter *json, const char *key, GHashTable *counts)
{
    g_autoptr(GPtrArray) names = sorted_names(counts);
    json_open_object(json, key);
    for (guint i = 0; i < names->len; i++)
        json_put_int(json, names->pdata[i],
                     GPOINTER_TO_UINT(g_hash_table_lookup(counts, names->pdata[i])));
    json_close(json);
}

static void put_test(JsonWriter *json, const SourceTest *test)
{
    json_open_object(json, NULL);
    json_put_text(json, "name", test->name);
    json_put_text(json, "file", test->file);
    json_put_int(json, "line", test->line);
    json_put_text(json, "framework", test->framework);
    json_open_array(json, "categories");
    for (const char *const *category = test->categories; *category != NULL; category++)
        json_put_text(json, NULL, *category);
    json_close(json);
    json_put_text(json, "fixture", test->fixture);
    json_open_array(json, "suites");
    for (const Suite *const *suite = test->suites; *suite != NULL; suite++) {
        if (list_suite_has(*suite, test))
            json_put_text(json, NULL, (*suite)->id);
    }
    json_close(json);
    for (gsize i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (test->flags & marks[i].flag)
            json_put_bool(json, marks[i].word, TRUE);
    }
    json_put_optional_text(json, "skip_reason", test->skip_reason);
    json_close(json);
}

static gboolean flush_if_full(GString *out, GError **error)
{
    if (out->len < BYTES_PER_WRITE)
        return TRUE;
    gboolean written = cli_print(out, error);
    g_string_truncate(out, 0);
    return written;
}

static gboolean write_json(GString *out, const TestList *list, const Tally *tally, GError **error)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", 1);
    json_put_int(&json, "count", list->tests->len);
    if (summary) {
        put_counts(&json, "suites", tally->suites);
        put_counts(&json, "categories", tally->categories);
        json_put_int(&json, "in_no_suite", tally->in_no_suite);
        json_put_int(&json, "in_no_category", tally->in_no_category);
    } else {
        json_open_array(&json, "tests");
        for (guint i = 0; i < list->tests->len; i++) {
            put_test(&json, list->tests->pdata[i]);
            if (!flush_if_full(out, error))
                return FALSE;
        }
        json_close(&json);
    }
    source_problems_put_json(&json, list->discovery->problems);
    json_close(&json);
    return TRUE;
}

static void append_test(Canvas *canvas, const SourceTest *test, int width, GString *scratch)
{
    canvas_put_padded(canvas, PAINT_PLAIN, test->name, width);
    g_string_printf(scratch, "  %s:%u", test->file, test->line);
    canvas_put(canvas, PAINT_FAINT, scratch->str);
    for (const char *const *category = test->categories; *category != NULL; category++) {
        g_string_append(canvas->text, category == test->categories ? "  [" : ", ");
        canvas_put(canvas, PAINT_PLAIN, *category);
        g_string_append(canvas->text, category[1] == NULL ? "]" : "");
    }
    for (gsize i = 0; marks[i].flag & (TEST_SKIPPED | TEST_FOCUSED | TEST_EXPLICIT); i++) {
        if (test->flags & marks[i].flag) {
            g_string_append(canvas->text, "  ");
            canvas_put(canvas, PAINT_DOUBT, marks[i].word);
        }
    }
    g_string_append_c(canvas->text, '\n');
}

/* The places line up within each file. */
static gboolean write_tests(Canvas *canvas, const GPtrArray *tests, GError **error)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    SourceTest *const *each = (SourceTest *const *)tests->pdata;
    for (guint first = 0, end = 0; first < tests->len; first = end) {
        int width = 0;
        for (; end < tests->len && each[end]->home == each[first]->home; end++)
            width = MAX(width, MIN(style_width(each[end]->name), WIDEST_NAME_COLUMN));
        for (guint i = first; i < end; i++)
            append_test(canvas, each[i], width, scratch);
        if (!flush_if_full(canvas->text, error))
            return FALSE;
    }
    return TRUE;
}

static void append_count(Canvas *canvas, Paint paint, const char *name, guint tests)
{
    g_string_append_printf(canvas->text, "%9u  ", tests);
    canvas_put(canvas, paint, name);
    g_string_append_c(canvas->text, '\n');
}

static void append_counts(Canvas *canvas, const char *heading, GHashTable *counts,
                          const char *others, guint other_tests)
{
    g_autoptr(GPtrArray) names = sorted_names(counts);
    canvas_put(canvas, PAINT_STRONG, heading);
    g_string_append_c(canvas->text, '\n');
    for (guint i = 0; i < names->len; i++)
        append_count(canvas, PAINT_PLAIN, names->pdata[i],
                     GPOINTER_TO_UINT(g_hash_table_lookup(counts, names->pdata[i])));
    if (other_tests > 0)
        append_count(canvas, PAINT_FAINT, others, other_tests);
}

static void append_closing(Canvas *canvas, const TestList *list, gboolean verbose)
{
    const GArray *problems = list->discovery->problems;
    GString *out = canvas->text;
    guint files = 0;
    for (guint i = 0; i < list->tests->len; i++)
        files += i == 0 || ((SourceTest *)list->tests->pdata[i])->home !=
                               ((SourceTest *)list->tests->pdata[i - 1])->home;
    for (guint i = 0; i < problems->len && (verbose || i < MOST_PROBLEMS_SHOWN); i++) {
        const SourceProblem *problem = &g_array_index(problems, SourceProblem, i);
        g_autofree char *line =
            problem->line > 0
                ? g_strdup_printf("%s:%u: %s", problem->file, problem->line, problem->message)
                : g_strdup_printf("%s: %s", problem->file, problem->message);
        canvas_put(canvas, PAINT_DOUBT, "warning: ");
        canvas_put(canvas, PAINT_PLAIN, line);
        g_string_append_c(out, '\n');
    }
    phrase_count(out, list->tests->len, "test");
    if (files > 0)
        phrase_count(g_string_append(out, " in "), files, "file");
    else if (list->is_narrowed && list->discovery->tests->len > 0)
        g_string_append_printf(out, " chosen, of %u", list->discovery->tests->len);
    if (list->uncollected->len > 0)
        g_string_append_printf(out, "; %u more would not be collected (see `proctor lint`)",
                               list->uncollected->len);
    if (problems->len > 0) {
        phrase_count(g_string_append(out, "; "), problems->len, "file");
        g_string_append(out, " could not be read in full, so tests may be missing");
    }
    if (problems->len > MOST_PROBLEMS_SHOWN && !verbose)
        g_string_append(out, " (-v names all)");
    g_string_append_c(out, '\n');
}

static gboolean write_text(Canvas *canvas, const TestList *list, const Tally *tally,
                           const Invocation *invocation, GError **error)
{
    if (invocation->quiet && !summary) {
        for (guint i = 0; i < list->tests->len; i++) {
            canvas_put(canvas, PAINT_PLAIN, ((SourceTest *)list->tests->pdata[i])->name);
            g_string_append_c(canvas->text, '\n');
        }
        return TRUE;
    }
    if (summary && list->tests->len > 0) {
        append_counts(canvas, "suites", tally->suites, "in no suite", tally->in_no_suite);
        append_counts(canvas, "categories", tally->categories, "in no category",
                      tally->in_no_category);
    } else if (!write_tests(canvas, list->tests, error)) {
        return FALSE;
    }
    if (list->tests->len > 0)
        g_string_append_c(canvas->text, '\n');
    append_closing(canvas, list, invocation->verbose);
    if (list->discovery->tests->len == 0 && request.words[0] == NULL)
        g_string_append(canvas->text,
                        "only known frameworks are read: `proctor run` also runs tests "
                        "that macros write, and a project's own harness\n");
    return TRUE;
}

static int run(const Invocation *invocation, GError **error)
{
    request.settings.config_file = invocation->config_file;
    request.words = invocation->words;
    g_autoptr(TestList) list = list_tests(&request, error);
    if (list == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(GHashTable) suites = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) categories = g_hash_table_new(g_str_hash, g_str_equal);
    Tally tally = {suites, categories};
    if (summary)
        add_up(&tally, list->tests);
    g_autoptr(GString) out = g_string_new(NULL);
    Canvas canvas = {out, style_wants_color(invocation->color)};
    gboolean written = invocation->json ? write_json(out, list, &tally, error)
                                        : write_text(&canvas, list, &tally, invocation, error);
    if (!written || !cli_print(out, error))
        return EXIT_UNTRUSTED;
    if (invocation->quiet && !invocation->json && !summary && list->discovery->problems->len > 0) {
        append_closing(&(Canvas){g_string_truncate(out, 0)}, list, invocation->verbose);
        g_printerr("%s", out->str);
    }
    return EXIT_PASSED;
}

const CliCommand command_list = {
    .name = "list",
    .usage = "[LANE|SUITE|PATH...]",
    .summary = "List the tests in the source, with no build",
    .options = options,
    .run = run,
};
