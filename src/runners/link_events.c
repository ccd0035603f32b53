#include "runners/link_events.h"

#include "base/json.h"
#include "base/text.h"
#include "results/location.h"
#include "tree/path.h"

#include <string.h>

static CaseStatus status_of(const Json *event)
{
    for (CaseStatus status = CASE_PASSED; status < CASE_INCONCLUSIVE; status++) {
        if (json_text_is(event, "status", case_status_name(status)))
            return status;
    }
    return CASE_INCONCLUSIVE;
}

static void add_case(Report *report, const char *root, const char *name, const Json *event)
{
    TestCase *test = report_add_case(report, name, status_of(event));
    test->fixture = report_shared_text(report, json_text(event, "fixture"));
    test->short_name = report_text(report, json_text(event, "short_name"));
    test->message = report_text(report, json_text(event, "message"));
    test->detail = report_text(report, json_text(event, "detail"));
    test->seconds = (float)json_number(event, "seconds", 0);
    test->line = json_integer(event, "line", 0);
    test->flaky = json_is_true(event, "flaky");
    test->expected_failure = json_is_true(event, "expected");
    const char *file = json_text(event, "file");
    if (file != NULL && *file != '\0') {
        const char *inside = path_below(root, file);
        test->file = report_shared_text(report, inside != NULL ? inside : file);
    }
    if (test->status == CASE_FAILED)
        location_find(report, test);

    g_auto(GStrv) categories = json_texts(event, "categories");
    g_autoptr(GString) traits = g_string_new(NULL);
    for (char **category = categories; *category != NULL; category++)
        g_string_append_printf(traits, "%sCategory=%s", traits->len > 0 ? "\n" : "", *category);
    if (traits->len > 0)
        test->traits = report_shared_text(report, traits->str);
}

static void set_running(GPtrArray *running, const char *name, gboolean is_running)
{
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(running, name, g_str_equal, &index))
        g_ptr_array_remove_index(running, index);
    if (is_running)
        g_ptr_array_add(running, g_strdup(name));
}

static gboolean is_inside(gconstpointer name, gconstpointer scope)
{
    return g_str_has_prefix(name, scope) &&
           g_str_has_prefix((const char *)name + strlen(scope), "::");
}

static void add_remark(StepEvidence *evidence, const char *text)
{
    g_autofree char *tail = evidence->log_tail;
    evidence->log_tail = tail != NULL ? g_strjoin("\n", tail, text, NULL) : g_strdup(text);
}

LinkProgress link_events_read(const char *path, const char *root, StepEvidence *evidence)
{
    LinkProgress log = {0};
    Report *report = evidence->report;
    g_autoptr(TextSource) source = text_open(path, NULL);
    g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func(g_free);
    for (TextLine line; source != NULL && text_next_line(source, &line);) {
        g_autoptr(Json) event = json_read_line(line.text, line.length);
        const char *name = json_text(event, "name"), *text = json_text(event, "text");
        if (name != NULL) {
            set_running(running, name, json_text_is(event, "event", "start"));
            if (json_text_is(event, "event", "case"))
                add_case(report, root, name, event);
        } else if (text != NULL && json_text_is(event, "event", "error")) {
            report_add_error(report, "%s", text);
        } else if (text != NULL && json_text_is(event, "event", "stopped")) {
            /* An error already says why, and fails the suite. */
            if (report->errors->len == 0 && report->defect == NULL) {
                report_set_defect(report, "%s", text);
                evidence->chose_to_stop = TRUE;
            }
        } else if (text != NULL && json_text_is(event, "event", "remark")) {
            add_remark(evidence, text);
        } else if (text != NULL && json_text_is(event, "event", "foreign")) {
            if (!findings_contain(evidence->findings, FINDING_FOREIGN_RESULTS))
                findings_add(
                    evidence->findings, FINDING_FOREIGN_RESULTS,
                    "install this folder in place of that copy: python3 -m pip install -e .", "%s",
                    text);
        } else if (json_text_is(event, "event", "begin")) {
            log = (LinkProgress){.begun = TRUE, .overran = log.overran};
        } else if (json_text_is(event, "event", "end") || json_text_is(event, "event", "empty")) {
            log.ended = TRUE;
            log.empty = json_text_is(event, "event", "empty");
        } else if (json_text_is(event, "event", "overran")) {
            log.overran = TRUE;
        } else {
            report_set_defect(report, "%s has a damaged line", text_origin(source));
        }
    }
    /* A file is named only if none of its tests is. */
    for (guint i = 0; i < running->len; i++) {
        if (!g_ptr_array_find_with_equal_func(running, running->pdata[i], is_inside, NULL))
            report_add_unfinished(report, running->pdata[i]);
    }
    return log;
}

void link_events_name_running(const Step *step, GPtrArray *names)
{
    g_autofree char *path = g_build_filename(step->data, "events.jsonl", NULL);
    g_autoptr(StepEvidence) so_far = step_evidence_new();
    link_events_read(path, "/", so_far);
    for (guint i = 0; i < so_far->report->unfinished->len; i++)
        g_ptr_array_add(names, g_strdup(so_far->report->unfinished->pdata[i]));
}
