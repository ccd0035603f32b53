/* The messages between Microsoft.Testing.Platform and its client: JSON-RPC, each after a header. */
#include "runners/dotnet/mtp.h"

#include "base/json_writer.h"
#include "runners/dotnet/names.h"

#include <string.h>

typedef struct {
    DotnetSession *session;
    gint64 last_id;
    gboolean is_discovering;
    GPtrArray *chosen; /* The uid and the display name of each discovered case that is to run. */
} Client;

/* What VSTest would call its FullyQualifiedName. */
static char *qualified_name(const DotnetModule *module, const Json *node)
{
    const char *type = json_text(node, "location.type");
    const char *method = json_text_or_empty(node, "location.method");
    const char *display = json_text_or_empty(node, "display-name");
    const char *uid = json_text_or_empty(node, "uid");
    const char *bridged = json_text(node, "vstest.TestCase.FullyQualifiedName");
    if (bridged != NULL || type == NULL)
        return g_strdup(bridged != NULL ? bridged : display);
    if (module->framework == DOTNET_NUNIT)
        return g_str_has_suffix(uid, display) ? g_strdup(uid) : g_strjoin(".", type, display, NULL);
    return g_strdup_printf("%s.%.*s", type, (int)strcspn(method, "("), method);
}

/* NUnit and MSTest send a category as a trait with no value. */
static char *traits_of(const Json *node)
{
    GString *traits = g_string_new(NULL);
    const Json *pairs = json_member(node, "traits");
    for (gsize i = 0; i < json_length(pairs); i++) {
        if (!json_object_is_type(json_item(pairs, i), json_type_object))
            continue;
        json_object_object_foreach(json_item(pairs, i), name, value)
        {
            const char *text = json_text_or_empty(value, NULL);
            g_string_append_printf(traits, "%s=%s\n", text[0] != '\0' ? name : "Category",
                                   text[0] != '\0' ? text : name);
        }
    }
    return g_string_free(traits, traits->len == 0);
}

static TestCase *add_case(Report *report, const DotnetModule *module, const Json *node,
                          CaseStatus status)
{
    g_autofree char *qualified = qualified_name(module, node);
    g_autofree char *traits = traits_of(node);
    TestCase *test = dotnet_add_case(report, module->framework, qualified,
                                     json_text(node, "display-name"), status);
    test->traits = report_shared_text(report, traits);
    test->file = report_shared_text(report, json_text(node, "location.file"));
    test->line = (guint32)MAX(json_integer(node, "location.line-start", 0), 0);
    test->seconds = (float)(json_number(node, "time.duration-ms", 0) / 1000);
    return test;
}

static gboolean is_chosen(const DotnetSession *session, const TestCase *test, const Json *node)
{
    if (session->names != NULL && !g_hash_table_contains(session->names, test->name) &&
        !g_hash_table_contains(session->methods, test->name))
        return FALSE;
    if (session->filter == NULL)
        return TRUE;
    /* As in VSTest, a row also answers to its method's name, and to its whole display name. */
    g_autofree char *method = qualified_name(session->module, node);
    TestCase as_adapters_see_it = *test;
    as_adapters_see_it.name = method;
    as_adapters_see_it.short_name = json_text_or_empty(node, "display-name");
    return dotnet_filter_matches(session->filter, test, &as_adapters_see_it);
}

static void take_discovered(Client *client, const Json *node)
{
    DotnetSession *session = client->session;
    g_autoptr(Report) alone = report_new();
    const TestCase *test = add_case(alone, session->module, node, CASE_SKIPPED);
    if (session->lists) {
        if (test->traits == NULL || strstr(test->traits, "Category=Explicit\n") == NULL)
            report_copy_case(session->report, test);
    } else if (is_chosen(session, test, node)) {
        g_ptr_array_add(client->chosen, g_strdup(json_text_or_empty(node, "uid")));
        g_ptr_array_add(client->chosen, g_strdup(json_text_or_empty(node, "display-name")));
    }
}

static void take_result(DotnetSession *session, const Json *node, const char *state)
{
    CaseStatus status = strcmp(state, "passed") == 0    ? CASE_PASSED
                        : strcmp(state, "skipped") == 0 ? CASE_SKIPPED
                                                        : CASE_FAILED;
    TestCase *test = add_case(session->report, session->module, node, status);
    session_case_ended(session, test->name);
    if (status == CASE_PASSED)
        return;
    g_autofree char *detail =
        g_strstrip(g_strjoin("\n", json_text_or_empty(node, "error.stacktrace"),
                             json_text_or_empty(node, "standardOutput"),
                             json_text_or_empty(node, "standardError"), NULL));
    test->message = report_text(session->report, json_text(node, "error.message"));
    test->detail = detail[0] != '\0' ? report_text(session->report, detail) : NULL;
}

static void take_update(Client *client, const Json *node)
{
    DotnetSession *session = client->session;
    const char *state = json_text(node, "execution-state");
    if (state == NULL)
        return;
    if (strcmp(state, "discovered") == 0) {
        if (client->is_discovering)
            take_discovered(client, node);
    } else if (strcmp(state, "in-progress") == 0) {
        g_autofree char *qualified = qualified_name(session->module, node);
        g_autofree char *name = dotnet_case_name(session->module->framework, qualified,
                                                 json_text(node, "display-name"));
        session_case_began(session, name);
    } else {
        take_result(session, node, state);
    }
}

static Json *receive(DotnetSession *session)
{
    static const char field[] = "Content-Length:";
    const char *header = "", *end = NULL;
    for (gsize seen = 0; end == NULL; seen = session->unread->len) {
        header = session_peek(session, seen + 1);
        if (header == NULL)
            return NULL;
        end = strstr(header, "\r\n\r\n");
    }
    const char *length = g_strstr_len(header, end - header, field);
    return session_take(session, (gsize)(end + 4 - header),
                        length != NULL ? g_ascii_strtoull(length + strlen(field), NULL, 10) : 0);
}

/* An `id` of 0 is a notification, which gets no answer. */
static JsonWriter begin_message(gint64 id, const char *method)
{
    JsonWriter json = {.out = g_string_new(NULL)};
    json_open_object(&json, NULL);
    json_put_text(&json, "jsonrpc", "2.0");
    if (id != 0)
        json_put_int(&json, "id", id);
    json_put_text(&json, "method", method);
    json_open_object(&json, "params");
    return json;
}

static void send_message(DotnetSession *session, JsonWriter *json)
{
    while (json->depth > 0)
        json_close(json);
    g_autoptr(GString) frame = json->out;
    g_autofree char *header = g_strdup_printf(
        "Content-Length: %" G_GSIZE_FORMAT "\r\nContent-Type: application/testingplatform\r\n\r\n",
        frame->len);
    g_string_prepend(frame, header);
    session_send(session, frame->str, frame->len);
}

/* Sends the request, and takes in what comes until its answer. NULL if none does. */
static Json *ask(Client *client, JsonWriter *request)
{
    DotnetSession *session = client->session;
    send_message(session, request);
    for (;;) {
        g_autoptr(Json) message = receive(session);
        if (message == NULL)
            return NULL;
        const Json *params = json_member(message, "params");
        const Json *changes = json_member(params, "changes");
        for (gsize i = 0; i < json_length(changes); i++)
            take_update(client, json_member(json_item(changes, i), "node"));
        if (json_text_is(message, "method", "client/log") && json_text_is(params, "level", "Error"))
            session_add_error(session, json_text(params, "message"));
        if (json_member(message, "method") == NULL &&
            json_integer(message, "id", 0) == client->last_id)
            return g_steal_pointer(&message);
    }
}

/* With --report-trx or --crashdump, a first process only watches; the one that tests comes next. */
static gboolean greet(Client *client)
{
    for (;;) {
        if (!session_accept(client->session))
            return FALSE;
        JsonWriter json = begin_message(++client->last_id, "initialize");
        json_put_int(&json, "processId", os_loopback_owner());
        json_open_object(&json, "clientInfo");
        json_put_text(&json, "name", "proctor");
        json_put_text(&json, "version", "1.0.0");
        json_close(&json);
        json_open_object(&json, "capabilities");
        json_open_object(&json, "testing");
        json_put_bool(&json, "debuggerProvider", FALSE);
        g_autoptr(Json) answer = ask(client, &json);
        const Json *capabilities = json_member(json_member(answer, "result"), "capabilities");
        if (!json_is_true(json_member(capabilities, "testing"), "multipleConnectionProvider"))
            return answer != NULL;
    }
}

static gboolean request_tests(Client *client, gboolean discovers)
{
    client->is_discovering = discovers;
    JsonWriter json =
        begin_message(++client->last_id, discovers ? "testing/discoverTests" : "testing/runTests");
    g_autofree char *run = g_uuid_string_random();
    json_put_text(&json, "runId", run);
    if (client->chosen->len > 0)
        json_open_array(&json, "tests");
    for (guint i = 0; i < client->chosen->len; i += 2) {
        json_open_object(&json, NULL);
        json_put_text(&json, "uid", client->chosen->pdata[i]);
        json_put_text(&json, "display-name", client->chosen->pdata[i + 1]);
        json_close(&json);
    }
    g_autoptr(Json) answer = ask(client, &json);
    const Json *failure = json_member(answer, "error");
    if (failure != NULL)
        report_add_error(client->session->report, "the test framework failed outside any test\n%s",
                         json_text_or_empty(failure, "message"));
    return answer != NULL && failure == NULL;
}

void mtp_converse(DotnetSession *session)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(g_free);
    Client client = {.session = session, .chosen = chosen};
    if (!greet(&client))
        return;
    gboolean discovers = session->lists || session->names != NULL || session->filter != NULL;
    session->is_complete =
        request_tests(&client, discovers) && (chosen->len == 0 || request_tests(&client, FALSE));
    JsonWriter json = begin_message(0, "exit");
    send_message(session, &json);
}
