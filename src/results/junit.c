/* JUnit-style XML, which has no schema: each of its many writers has habits of its own. */
#include "results/xml_report.h"

typedef struct {
    XmlReport xml;
    GPtrArray *suites; /* The names of those that are open. */
    gboolean in_suite_error;
} Junit;

typedef struct {
    const char *name, *classname, *time, *file, *line, *status, *result;
} CaseAttributes;

static CaseAttributes case_attributes(XmlAttributes pair)
{
    CaseAttributes found = {0};
    for (; pair[0] != NULL; pair += 2) {
        if (text_is(pair[0], "name"))
            found.name = pair[1];
        else if (text_is(pair[0], "classname"))
            found.classname = pair[1];
        else if (text_is(pair[0], "time"))
            found.time = pair[1];
        else if (text_is(pair[0], "file"))
            found.file = pair[1];
        else if (text_is(pair[0], "line"))
            found.line = pair[1];
        else if (text_is(pair[0], "status"))
            found.status = pair[1];
        else if (text_is(pair[0], "result"))
            found.result = pair[1];
    }
    return found;
}

static void mark(Draft *draft, CaseStatus status)
{
    if (draft->test.status != CASE_FAILED)
        draft->test.status = (guint8)status;
}

/* Some writers give the outcome in an attribute alone. */
static void apply_outcome_word(Draft *draft, const char *word)
{
    static const struct {
        const char *word;
        CaseStatus status;
    } outcomes[] = {
        {"notrun", CASE_SKIPPED},
        {"disabled", CASE_SKIPPED},
        {"skipped", CASE_SKIPPED},
        {"skip", CASE_SKIPPED},
        {"ignored", CASE_SKIPPED},
        {"suppressed", CASE_SKIPPED},
        {"pending", CASE_SKIPPED},
        {"untested", CASE_SKIPPED},
        {"fail", CASE_FAILED},
        {"failed", CASE_FAILED},
        {"failure", CASE_FAILED},
        {"error", CASE_FAILED},
        {"timedout", CASE_FAILED},
        {"timeout", CASE_FAILED},
        {"aborted", CASE_FAILED},
        {"errored", CASE_FAILED},
        {"inconclusive", CASE_INCONCLUSIVE},
    };
    if (word == NULL || text_is(word, "run") || text_is(word, "completed"))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        if (g_ascii_strcasecmp(word, outcomes[i].word) == 0)
            mark(draft, outcomes[i].status);
    }
}

static const char *suite_name(const Junit *junit)
{
    return junit->suites->len > 0 ? junit->suites->pdata[junit->suites->len - 1] : NULL;
}

static void begin_case(Junit *junit, XmlAttributes attributes)
{
    Draft *draft = &junit->xml.draft;
    if (draft->open)
        draft_commit(draft);
    CaseAttributes found = case_attributes(attributes);
    if (!text_is_set(found.classname)) {
        draft_begin(draft, suite_name(junit), NULL, found.name);
    } else {
        /* CTest and Jest repeat the name as the class; others put the class in the name. */
        const char *rest = found.name != NULL ? text_after(found.name, found.classname) : NULL;
        gboolean is_full = rest != NULL && (*rest == '\0' || *rest == '.' || *rest == ':');
        draft_begin(draft, found.classname, is_full ? NULL : ".", found.name);
    }
    draft_set_file(draft, found.file);
    draft->test.line = count_from_text(found.line);
    draft->test.seconds = seconds_from_text(found.time);
    apply_outcome_word(draft, found.status);
    apply_outcome_word(draft, found.result);
    if (text_is(xml_attribute(attributes, "ignored"), "true"))
        mark(draft, CASE_SKIPPED);
}

static void capture_problem(XmlReport *xml, XmlAttributes attributes)
{
    const char *message = xml_attribute(attributes, "message");
    if (text_is_set(message))
        excerpt_add_line(&xml->draft.message, message);
    xml_report_capture(xml, &xml->draft.detail);
}

static gboolean is_failure(const char *name)
{
    return text_is(name, "failure") || text_is(name, "error");
}

/* CTest counts a test that it could not start as failed, yet writes it as skipped. */
static void notice_unrunnable(XmlReport *xml, const char *reason)
{
    if (text_is(reason, "Unable to find executable") || text_is(reason, "Required Files Missing"))
        report_add_error(xml->report, "%s could not start: %s", xml->draft.name->str, reason);
}

static void start_in_case(XmlReport *xml, const char *name, XmlAttributes attributes)
{
    Draft *draft = &xml->draft;
    if (is_failure(name)) {
        mark(draft, CASE_FAILED);
        capture_problem(xml, attributes);
    } else if (text_is(name, "skipped") || text_is(name, "skip")) {
        const char *type = xml_attribute(attributes, "type");
        mark(draft, CASE_SKIPPED);
        notice_unrunnable(xml, xml_attribute(attributes, "message"));
        draft->test.expected_failure = text_is(type, "pytest.xfail") || text_is(type, "todo");
        capture_problem(xml, attributes);
    } else if (text_is(name, "flakyFailure") || text_is(name, "flakyError")) {
        draft->test.flaky = TRUE;
        if (excerpt_is_empty(&draft->message))
            excerpt_add_line(&draft->message, xml_attribute(attributes, "message"));
        xml_report_capture(xml, &draft->output);
    } else if (text_is(name, "rerunFailure") || text_is(name, "rerunError")) {
        /* Its text repeats that of the failure beside it. */
        mark(draft, CASE_FAILED);
        xml_report_capture(xml, NULL);
    } else if (text_is(name, "system-out") || text_is(name, "system-err")) {
        xml_report_capture(xml, &draft->output);
    } else if (text_is(name, "property")) {
        draft_add_trait(draft, xml_attribute(attributes, "name"),
                        xml_attribute(attributes, "value"));
    }
}

static void on_start(XmlReport *xml, const char *name, XmlAttributes attributes)
{
    Junit *junit = (Junit *)xml;
    if (xml->depth == 1)
        xml->announced = count_from_text(xml_attribute(attributes, "tests"));
    if (text_is(name, "testcase")) {
        begin_case(junit, attributes);
    } else if (text_is(name, "testsuite")) {
        g_ptr_array_add(junit->suites, g_strdup(xml_attribute(attributes, "name")));
    } else if (xml->draft.open) {
        start_in_case(xml, name, attributes);
    } else if (xml->depth == 2 && text_is(name, "suite")) {
        xml->foreign = TRUE; /* Check's. */
    } else if (is_failure(name)) {
        junit->in_suite_error = TRUE;
        capture_problem(xml, attributes);
    } else if (text_is(name, "system-out") || text_is(name, "system-err")) {
        xml_report_capture(xml, NULL);
    }
}

static void on_end(XmlReport *xml, const char *name)
{
    Junit *junit = (Junit *)xml;
    if (junit->in_suite_error) {
        junit->in_suite_error = FALSE;
        const char *suite = suite_name(junit);
        draft_commit_error(&xml->draft, "%s has an error outside its tests",
                           text_is_set(suite) ? suite : "the run");
    } else if (text_is(name, "testcase") && xml->draft.open) {
        draft_commit(&xml->draft);
    } else if (text_is(name, "testsuite")) {
        g_ptr_array_remove_index(junit->suites, junit->suites->len - 1);
    }
}

static gboolean read_junit(TextSource *source, Report *report, GError **error)
{
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func(g_free);
    Junit junit = {.xml = {.start = on_start, .end = on_end}, .suites = suites};
    return xml_report_read(&junit.xml, source, report, error);
}

const Format format_junit = {
    .name = "junit",
    .roots = (const char *const[]){"testsuites", "testsuite", "testrun", NULL},
    .read = read_junit,
};
