/* The messages between a VSTest runner and its test host: JSON, each after its length. */
#include "runners/dotnet/vstest.h"

#include "base/json_writer.h"
#include "runners/dotnet/names.h"
#include "runners/dotnet/runsettings.h"

#include <string.h>

enum {
    NEWEST_PROTOCOL = 7,
    MESSAGE_LEVEL_ERROR = 2,
};

typedef enum {
    OUTCOME_NONE,
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_SKIPPED,
} Outcome;

static const Json *property(const Json *object, const char *id)
{
    const Json *properties = json_member(object, "Properties");
    for (gsize i = 0; i < json_length(properties); i++) {
        const Json *entry = json_item(properties, i);
        if (json_text_is(json_member(entry, "Key"), "Id", id))
            return json_member(entry, "Value");
    }
    return NULL;
}

static char *traits_of(const Json *test_case)
{
    static const char *const category_lists[] = {"NUnit.TestCategory",
                                                 "MSTestDiscoverer.TestCategory"};
    GString *traits = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(category_lists); i++) {
        g_auto(GStrv) categories = json_texts(property(test_case, category_lists[i]), NULL);
        for (char **category = categories; *category != NULL; category++)
            g_string_append_printf(traits, "Category=%s\n", *category);
    }
    const Json *pairs = property(test_case, "TestObject.Traits");
    for (gsize i = 0; i < json_length(pairs); i++) {
        const char *name = json_text(json_item(pairs, i), "Key");
        const char *value = json_text(json_item(pairs, i), "Value");
        if (name != NULL)
            g_string_append_printf(traits, "%s=%s\n", name, value != NULL ? value : "");
    }
    return g_string_free(traits, traits->len == 0);
}

static const char *qualified_name(const Json *test_case)
{
    const char *name = json_text(test_case, "FullyQualifiedName");
    return name != NULL ? name : "(unnamed)";
}

static char *name_of(const DotnetSession *session, const Json *test_case)
{
    return dotnet_case_name(session->module->framework, qualified_name(test_case),
                            json_text(test_case, "DisplayName"));
}

static TestCase *add_case(DotnetSession *session, const Json *test_case, const char *display,
                          CaseStatus status)
{
    Report *report = session->report;
    TestCase *test =
        dotnet_add_case(report, session->module->framework, qualified_name(test_case),
                        display != NULL ? display : json_text(test_case, "DisplayName"), status);
    g_autofree char *traits = traits_of(test_case);
    test->traits = report_shared_text(report, traits);
    test->file = report_shared_text(report, json_text(test_case, "CodeFilePath"));
    test->line = (guint32)MAX(json_integer(test_case, "LineNumber", 0), 0);
    return test;
}

/* Passing its name would run a test that is meant to run only when it is asked for. */
static gboolean is_explicit(const Json *test_case)
{
    g_autofree char *traits = traits_of(test_case);
    return json_is_true(property(test_case, "XunitTestCaseExplicit"), NULL) ||
           (traits != NULL && strstr(traits, "Explicit=") != NULL);
}

static void take_discovered(DotnetSession *session, const Json *test_cases)
{
    for (gsize i = 0; i < json_length(test_cases); i++) {
        if (!is_explicit(json_item(test_cases, i)))
            add_case(session, json_item(test_cases, i), NULL, CASE_SKIPPED);
    }
}

static CaseStatus status_of(const DotnetSession *session, const Json *result)
{
    const char *stack = json_text(result, "ErrorStackTrace");
    switch (json_integer(result, "Outcome", -1)) {
    case OUTCOME_PASSED:
        return CASE_PASSED;
    case OUTCOME_SKIPPED: /* MSTest's inconclusive is a skip that something threw. */
        return session->module->framework == DOTNET_MSTEST && stack != NULL && stack[0] != '\0'
                   ? CASE_INCONCLUSIVE
                   : CASE_SKIPPED;
    case OUTCOME_NONE:
        return session->module->framework == DOTNET_XUNIT ||
                       is_explicit(json_member(result, "TestCase"))
                   ? CASE_SKIPPED
                   : CASE_INCONCLUSIVE;
    default:
        return CASE_FAILED;
    }
}

/* "00:01:02.5" */
static float seconds_in(const char *span)
{
    double seconds = 0;
    g_auto(GStrv) parts = g_strsplit(span != NULL ? span : "", ":", -1);
    for (char **part = parts; *part != NULL; part++)
        seconds = seconds * 60 + g_ascii_strtod(*part, NULL);
    return (float)seconds;
}

static void take_result(DotnetSession *session, const Json *result)
{
    TestCase *test = add_case(session, json_member(result, "TestCase"),
                              json_text(result, "DisplayName"), status_of(session, result));
    test->seconds = seconds_in(json_text(result, "Duration"));
    g_autofree char *began_as = name_of(session, json_member(result, "TestCase"));
    session_case_ended(session, began_as);
    if (test->status == CASE_PASSED)
        return;
    g_autoptr(GString) detail = g_string_new(json_text(result, "ErrorStackTrace"));
    const Json *outputs = json_member(result, "Messages");
    for (gsize i = 0; i < json_length(outputs); i++) {
        const char *text = json_text(json_item(outputs, i), "Text");
        if (text != NULL)
            g_string_append_printf(detail, "%s%s", detail->len > 0 ? "\n" : "", text);
    }
    test->message = report_text(session->report, json_text(result, "ErrorMessage"));
    test->detail = detail->len > 0 ? report_text(session->report, detail->str) : NULL;
}

static void take_progress(DotnetSession *session, const Json *progress)
{
    const Json *active = json_member(progress, "ActiveTests");
    for (gsize i = 0; i < json_length(active); i++) {
        g_autofree char *name = name_of(session, json_item(active, i));
        session_case_began(session, name);
    }
    const Json *results = json_member(progress, "NewTestResults");
    for (gsize i = 0; i < json_length(results); i++)
        take_result(session, json_item(results, i));
}

static void take_ending(DotnetSession *session, const Json *ending)
{
    const Json *failure = json_member(ending, "Error");
    session_add_error(session, json_text(failure, "Message"));
    session->is_complete =
        !json_is_true(ending, "IsAborted") && !json_is_true(ending, "IsCanceled");
}

static void count_message(DotnetSession *session, const Json *message)
{
    const char *text = json_text(json_member(message, "Payload"), "Message");
    g_atomic_int_inc(&session->messages);
    if (json_text_is(message, "MessageType", "TestExecution.Completed") ||
        (text != NULL && strstr(text, "]   Finished: ") != NULL))
        g_atomic_int_set(&session->is_testing, FALSE);
    else if (text != NULL && strstr(text, "]   Starting: ") != NULL)
        g_atomic_int_set(&session->is_testing, TRUE);
}

/* Returns whether more is to come. */
static gboolean take_message(DotnetSession *session, const Json *message)
{
    const Json *payload = json_member(message, "Payload");
    count_message(session, message);
    if (json_text_is(message, "MessageType", "TestExecution.StatsChange")) {
        take_progress(session, payload);
    } else if (json_text_is(message, "MessageType", "TestDiscovery.TestFound")) {
        take_discovered(session, payload);
    } else if (json_text_is(message, "MessageType", "TestSession.Message")) {
        if (json_integer(payload, "MessageLevel", 0) == MESSAGE_LEVEL_ERROR)
            session_add_error(session, json_text(payload, "Message"));
        session_log(session, json_text(payload, "Message"));
    } else if (json_text_is(message, "MessageType", "TestExecution.Completed")) {
        take_progress(session, json_member(payload, "LastRunTests"));
        take_ending(session, json_member(payload, "TestRunCompleteArgs"));
        return FALSE;
    } else if (json_text_is(message, "MessageType", "TestDiscovery.Completed")) {
        take_discovered(session, json_member(payload, "LastDiscoveredTests"));
        take_ending(session, payload);
        return FALSE;
    }
    return TRUE;
}

void vstest_read_log(DotnetSession *session, const char *path)
{
    g_autoptr(TextSource) log = text_open(path, NULL);
    for (TextLine line; log != NULL && text_next_line(log, &line);) {
        const char *start = strchr(line.text, '{');
        if (start == NULL ||
            g_strstr_len(line.text, start - line.text, "MessageReceived: Received message") == NULL)
            continue;
        g_autoptr(Json) message = json_read_line(start, line.length - (gsize)(start - line.text));
        if (message == NULL) {
            /* A result may be lost with it. */
            session->is_complete = FALSE;
            return;
        }
        take_message(session, message);
    }
}

/* A length has seven bits in each byte, lowest first; the eighth says that another follows. */
static Json *receive(DotnetSession *session)
{
    gsize length = 0;
    for (gsize used = 0; used < 5; used++) {
        const char *bytes = session_peek(session, used + 1);
        if (bytes == NULL)
            return NULL;
        length |= (gsize)(bytes[used] & 0x7f) << (7 * used);
        if (!(bytes[used] & 0x80))
            return session_take(session, used + 1, length);
    }
    return NULL;
}

static JsonWriter begin_message(gint64 version, const char *type)
{
    JsonWriter json = {.out = g_string_new(NULL)};
    json_open_object(&json, NULL);
    if (version > 0)
        json_put_int(&json, "Version", version);
    json_put_text(&json, "MessageType", type);
    return json;
}

static void send_message(DotnetSession *session, JsonWriter *json)
{
    while (json->depth > 0)
        json_close(json);
    g_autoptr(GString) frame = json->out;
    g_strchomp(frame->str);
    g_string_truncate(frame, strlen(frame->str));
    gssize used = 0;
    for (gsize length = frame->len; length > 0; length >>= 7)
        g_string_insert_c(frame, used++, (char)((length & 0x7f) | (length > 0x7f ? 0x80 : 0)));
    session_send(session, frame->str, frame->len);
}

static void send_request(DotnetSession *session, gint64 version)
{
    JsonWriter json = begin_message(version, session->lists ? "TestDiscovery.Initialize"
                                                            : "TestExecution.Initialize");
    json_put_texts(&json, "Payload", session->module->adapters);
    send_message(session, &json);

    g_autofree char *settings = runsettings_format(session->settings);
    json = begin_message(version,
                         session->lists ? "TestDiscovery.Start" : "TestExecution.StartWithSources");
    json_open_object(&json, "Payload");
    json_open_object(&json, "AdapterSourceMap");
    json_open_array(&json, "_none_");
    json_put_text(&json, NULL, session->module->assembly);
    json_close(&json);
    json_close(&json);
    json_put_text(&json, "RunSettings", settings);
    if (session->lists) {
        json_put_int(&json, "FrequencyOfDiscoveredTestsEvent", 1000);
        json_put_text(&json, "DiscoveredTestEventTimeout", "00:00:10");
    } else {
        json_open_object(&json, "TestExecutionContext");
        /* Every start is sent at once, so that a crash or a hang has a name. */
        json_put_int(&json, "FrequencyOfRunStatsChangeEvent", 1);
        json_put_text(&json, "RunStatsChangeEventTimeout", "00:00:01");
    }
    json_put_text(&json, "TestCaseFilter", session->filter_text);
    send_message(session, &json);
}

void vstest_converse(DotnetSession *session)
{
    if (!session_accept(session))
        return;
    JsonWriter json = begin_message(0, "ProtocolVersion");
    json_put_int(&json, "Payload", NEWEST_PROTOCOL);
    send_message(session, &json);

    gint64 version = 0;
    for (gboolean goes_on = TRUE; goes_on;) {
        g_autoptr(Json) message = receive(session);
        if (message == NULL)
            return;
        if (json_text_is(message, "MessageType", "ProtocolVersion")) {
            version = json_integer(message, "Payload", 0);
            send_request(session, version);
        }
        goes_on = take_message(session, message);
    }
    json = begin_message(version, "TestSession.Terminate");
    json_put_text(&json, "Payload", NULL);
    send_message(session, &json);
}
