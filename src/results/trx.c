/* TRX, the results of Visual Studio and `dotnet test`. Results and the definitions that hold their
 * class names come in either order, so the cases get their full names at the end. */
#include "results/xml_report.h"

#include <xxhash.h>

typedef struct {
    const char *class_name, *traits; /* The report's. */
    const char *method;
} Definition;

/* A result that holds the rows of a data-driven test, and is no case itself. */
typedef struct {
    guint depth;
    guint failures_before;
    char *error; /* NULL unless it failed. */
} Parent;

typedef struct {
    XmlReport xml;
    guint first_case;
    guint failures;
    GPtrArray *case_ids; /* For each case, id_key() of its test. */
    gpointer open_id;
    GArray *parents;

    gboolean in_definitions;
    GArray *definitions;
    GHashTable *definition_numbers; /* id_key() to a position in `definitions`, from 1. */
    GStringChunk *methods;
    GString *traits, *scratch;
    Excerpt key, value;
    const char *last_class;

    char *run_outcome;
    gboolean in_run_error;
    Excerpt run_info, run_errors;
} Trx;

static gpointer id_key(const char *id)
{
    return id != NULL ? GSIZE_TO_POINTER(XXH3_64bits(id, strlen(id))) : NULL;
}

static CaseStatus status_of(const char *outcome)
{
    if (text_is(outcome, "Passed") || text_is(outcome, "PassedButRunAborted") ||
        text_is(outcome, "Warning") || text_is(outcome, "Completed"))
        return CASE_PASSED;
    if (text_is(outcome, "NotExecuted") || text_is(outcome, "Skipped"))
        return CASE_SKIPPED;
    /* Error is the attribute's default, which the writer leaves out. */
    if (outcome == NULL || text_is(outcome, "Failed") || text_is(outcome, "Error") ||
        text_is(outcome, "Timeout") || text_is(outcome, "Aborted") ||
        text_is(outcome, "NotRunnable"))
        return CASE_FAILED;
    return CASE_INCONCLUSIVE;
}

static gboolean is_result(const char *name)
{
    static const char *const others[] = {
        "WebTestResult",    "TestResultAggregation", "TestResult", "GenericTestResult",
        "ManualTestResult", "LoadTestResult",        NULL};
    return text_is(name, "UnitTestResult") ||
           (strstr(name, "TestResult") != NULL && g_strv_contains(others, name));
}

static void commit_result(Trx *trx)
{
    trx->failures += trx->xml.draft.test.status == CASE_FAILED;
    draft_commit(&trx->xml.draft);
}

static void begin_result(Trx *trx, XmlAttributes attributes)
{
    Draft *draft = &trx->xml.draft;
    if (draft->open) {
        Parent parent = {.depth = trx->xml.depth - 1, .failures_before = trx->failures};
        if (draft->test.status == CASE_FAILED) {
            g_autofree char *heading =
                g_strdup_printf("%s failed, though none of its rows did", draft->name->str);
            parent.error = draft_take_error(draft, heading);
        }
        g_array_append_val(trx->parents, parent);
        g_ptr_array_set_size(trx->case_ids, (gint)trx->case_ids->len - 1);
    }
    const char *id = xml_attribute(attributes, "testId");
    if (id != NULL || trx->parents->len == 0)
        trx->open_id = id_key(id);
    g_ptr_array_add(trx->case_ids, trx->open_id);

    const char *outcome = xml_attribute(attributes, "outcome");
    draft_begin(draft, NULL, NULL, xml_attribute(attributes, "testName"));
    draft->test.status = (guint8)status_of(outcome);
    draft->test.seconds = seconds_from_text(xml_attribute(attributes, "duration"));
    if (text_is(outcome, "PassedButRunAborted"))
        report_set_defect(trx->xml.report, "the report says that the run was aborted");
}

static void end_result(Trx *trx)
{
    if (trx->xml.draft.open) {
        commit_result(trx);
        return;
    }
    while (trx->parents->len > 0) {
        const Parent *parent = &g_array_index(trx->parents, Parent, trx->parents->len - 1);
        if (parent->depth < trx->xml.depth)
            break;
        if (parent->error != NULL && trx->failures == parent->failures_before) {
            report_add_error(trx->xml.report, "%s", parent->error);
            trx->failures++;
        }
        g_array_set_size(trx->parents, trx->parents->len - 1);
    }
}

static void start_in_result(XmlReport *xml, const char *name)
{
    if (text_is(name, "Message"))
        xml_report_capture(xml, &xml->draft.message);
    else if (text_is(name, "StackTrace"))
        xml_report_capture(xml, &xml->draft.detail);
    else if (text_is(name, "StdOut") || text_is(name, "StdErr") || text_is(name, "DebugTrace") ||
             text_is(name, "TextMessages"))
        xml_report_capture(xml, xml->draft.test.status != CASE_PASSED ? &xml->draft.output : NULL);
}

static Definition *last_definition(const Trx *trx)
{
    return &g_array_index(trx->definitions, Definition, trx->definitions->len - 1);
}

/* Old files follow the class with its assembly: "Shop.Cart, Shop, Version=1.0.0.0". */
static const char *class_without_assembly(Trx *trx, const char *text)
{
    if (text_is(trx->last_class, text))
        return trx->last_class;
    gsize length = 0;
    for (gint64 nesting = 0; text[length] != '\0' && (text[length] != ',' || nesting > 0); length++)
        nesting += (strchr("([<", text[length]) != NULL) - (strchr(")]>", text[length]) != NULL);
    g_string_append_len(g_string_truncate(trx->scratch, 0), text, (gssize)length);
    trx->last_class = report_shared_text(trx->xml.report, trx->scratch->str);
    return trx->last_class;
}

static void start_in_definitions(Trx *trx, const char *name, XmlAttributes attributes)
{
    if (trx->xml.depth == 3) {
        g_array_set_size(trx->definitions, trx->definitions->len + 1);
        g_hash_table_insert(trx->definition_numbers, id_key(xml_attribute(attributes, "id")),
                            GUINT_TO_POINTER(trx->definitions->len));
        traits_append(trx->traits, "Priority", xml_attribute(attributes, "priority"));
    } else if (text_is(name, "TestMethod")) {
        const char *class_name = xml_attribute(attributes, "className");
        const char *method = xml_attribute(attributes, "name");
        if (text_is_set(class_name))
            last_definition(trx)->class_name = class_without_assembly(trx, class_name);
        if (text_is_set(method))
            last_definition(trx)->method = g_string_chunk_insert(trx->methods, method);
    } else if (text_is(name, "TestCategoryItem")) {
        traits_append(trx->traits, "Category", xml_attribute(attributes, "TestCategory"));
    } else if (text_is(name, "Owner")) {
        const char *owner = xml_attribute(attributes, "name");
        traits_append(trx->traits, "Owner", text_is_set(owner) ? owner : NULL);
    } else if (text_is(name, "Key")) {
        xml_report_capture(&trx->xml, &trx->key);
    } else if (text_is(name, "Value")) {
        xml_report_capture(&trx->xml, &trx->value);
    }
}

static void end_in_definitions(Trx *trx, const char *name)
{
    if (trx->xml.depth == 2) {
        trx->in_definitions = FALSE;
    } else if (trx->xml.depth == 3 && trx->traits->len > 0) {
        last_definition(trx)->traits = report_shared_text(trx->xml.report, trx->traits->str);
        g_string_truncate(trx->traits, 0);
    } else if (text_is(name, "Property")) {
        g_autofree char *key = excerpt_text(&trx->key, EXCERPT_MESSAGE_BYTES);
        g_autofree char *value = excerpt_text(&trx->value, EXCERPT_MESSAGE_BYTES);
        traits_append(trx->traits, key, value);
        excerpt_reset(&trx->key);
        excerpt_reset(&trx->value);
    }
}

/* xUnit echoes each failed test as an error of the run, and the testing platform does the same
 * with its exit code for failed tests. Neither mark is translated. */
static gboolean only_echoes_failures(const char *text)
{
    return g_str_has_suffix(text, "[FAIL]") ||
           (strstr(text, "testingplatform/exitcodes") != NULL && strstr(text, "'2'") != NULL);
}

static void end_run_error(Trx *trx)
{
    g_autofree char *text = excerpt_text(&trx->run_info, EXCERPT_DETAIL_BYTES);
    if (text != NULL && !only_echoes_failures(text))
        excerpt_add_line(&trx->run_errors, text);
    excerpt_reset(&trx->run_info);
    trx->in_run_error = FALSE;
}

static void on_start(XmlReport *xml, const char *name, XmlAttributes attributes)
{
    Trx *trx = (Trx *)xml;
    if (trx->in_definitions) {
        start_in_definitions(trx, name, attributes);
    } else if (is_result(name)) {
        begin_result(trx, attributes);
    } else if (xml->draft.open) {
        start_in_result(xml, name);
    } else if (xml->depth == 2 && text_is(name, "TestDefinitions")) {
        trx->in_definitions = TRUE;
    } else if (text_is(name, "SuccessfulTests") || text_is(name, "FailedTests")) {
        xml->foreign = TRUE; /* CppUnit's. */
    } else if (text_is(name, "TestEntries")) {
        xml_report_capture(xml, NULL);
    } else if (text_is(name, "ResultSummary")) {
        const char *outcome = xml_attribute(attributes, "outcome");
        g_free(trx->run_outcome);
        trx->run_outcome = g_strdup(outcome != NULL ? outcome : "Error");
    } else if (text_is(name, "RunInfo")) {
        trx->in_run_error = status_of(xml_attribute(attributes, "outcome")) == CASE_FAILED;
        xml_report_capture(xml, trx->in_run_error ? &trx->run_info : NULL);
    }
}

static void on_end(XmlReport *xml, const char *name)
{
    Trx *trx = (Trx *)xml;
    if (trx->in_definitions)
        end_in_definitions(trx, name);
    else if (trx->in_run_error)
        end_run_error(trx);
    else if (is_result(name))
        end_result(trx);
}

static void name_case(Trx *trx, TestCase *test, const Definition *definition)
{
    const char *class_name = definition->class_name;
    test->fixture = class_name;
    test->short_name = name_without_fixture(test->name, class_name);
    if (class_name == NULL || test->short_name != test->name)
        return;
    const char *method =
        definition->method != NULL ? name_without_fixture(definition->method, class_name) : NULL;
    GString *name = g_string_append_c(g_string_assign(trx->scratch, class_name), '.');
    name_append_displayed(name, method, test->name);
    test->name = report_text(trx->xml.report, name->str);
}

static void apply_definitions(Trx *trx)
{
    Report *report = trx->xml.report;
    for (guint i = trx->first_case; i < report->cases->len; i++) {
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(
            trx->definition_numbers, trx->case_ids->pdata[i - trx->first_case]));
        if (number == 0)
            continue;
        const Definition *definition = &g_array_index(trx->definitions, Definition, number - 1);
        TestCase *test = report_case(report, i);
        test->traits = definition->traits;
        name_case(trx, test, definition);
    }
}

static void judge_run(Trx *trx)
{
    const char *outcome = trx->run_outcome;
    Report *report = trx->xml.report;
    g_autofree char *errors = excerpt_text(&trx->run_errors, EXCERPT_DETAIL_BYTES);
    if (text_is(outcome, "InProgress") || text_is(outcome, "Pending") ||
        text_is(outcome, "Disconnected") || text_is(outcome, "PassedButRunAborted"))
        report_set_defect(report, "the run did not finish: its outcome is %s", outcome);
    if (outcome == NULL || status_of(outcome) != CASE_FAILED)
        return;
    if (errors != NULL)
        report_add_error(report, "the run reported an error: %s", errors + strspn(errors, " \t"));
    else if (!text_is(outcome, "Failed"))
        report_add_error(report, "the outcome of the run is %s", outcome);
    else if (trx->failures == 0 && report->defect == NULL)
        report_add_error(report, "the run failed, though none of its tests did");
}

static void clear_parent(gpointer parent)
{
    g_free(((Parent *)parent)->error);
}

static void trx_clear(Trx *trx)
{
    g_ptr_array_unref(trx->case_ids);
    g_array_unref(trx->parents);
    g_array_unref(trx->definitions);
    g_hash_table_unref(trx->definition_numbers);
    g_string_chunk_free(trx->methods);
    g_string_free(trx->traits, TRUE);
    g_string_free(trx->scratch, TRUE);
    excerpt_clear(&trx->key);
    excerpt_clear(&trx->value);
    excerpt_clear(&trx->run_info);
    excerpt_clear(&trx->run_errors);
    g_free(trx->run_outcome);
}

static gboolean read_trx(TextSource *source, Report *report, GError **error)
{
    Trx trx = {
        .xml = {.start = on_start, .end = on_end},
        .first_case = report->cases->len,
        .case_ids = g_ptr_array_new(),
        .parents = g_array_new(FALSE, FALSE, sizeof(Parent)),
        .definitions = g_array_new(FALSE, TRUE, sizeof(Definition)),
        .definition_numbers = g_hash_table_new(NULL, NULL),
        .methods = g_string_chunk_new(4096),
        .traits = g_string_new(NULL),
        .scratch = g_string_new(NULL),
    };
    g_array_set_clear_func(trx.parents, clear_parent);
    gboolean accepted = xml_report_read(&trx.xml, source, report, error);
    apply_definitions(&trx);
    judge_run(&trx);
    trx_clear(&trx);
    return accepted;
}

const Format format_trx = {
    .name = "trx",
    .roots = (const char *const[]){"TestRun", NULL},
    .read = read_trx,
};
