#include "report/status_view.h"

#include "base/json_writer.h"
#include "base/units.h"
#include "host/ticket.h"
#include "store/event_log.h"
#include "store/layout.h"
#include "tree/path.h"
#include "verdict/wording.h"

enum {
    STATE_WIDTH = 12
};

char *status_view_run_name(const RunResult *run)
{
    g_autofree char *shelf = layout_path(run->root, LAYOUT_RUNS);
    g_autofree char *folder = g_canonicalize_filename(run->bundle, run->root);
    const char *name = path_below(shelf, folder);
    return g_strdup(name != NULL ? name : folder);
}

static void put_run(Canvas *canvas, const StoredRun *stored)
{
    const RunResult *run = stored->run;
    g_autofree char *name = status_view_run_name(run);
    g_autofree char *duration = units_format_duration(run->duration_us);
    g_autofree char *begun =
        wording_list((const char *const *)stored->begun->pdata, stored->begun->len);
    canvas_put_padded(canvas, style_of_verdict(run->verdict), verdict_name(run->verdict),
                      STATE_WIDTH);
    canvas_put(canvas, PAINT_PLAIN, name);
    g_string_append_printf(canvas->text, "  %s", duration);
    if (!stored->finished)
        g_string_append_printf(canvas->text, "  %s%u of %u suites finished",
                               run->verdict == VERDICT_RUNNING ? "" : "killed outright, with ",
                               run->suites->len, MAX(stored->planned->len, run->suites->len));
    if (run->verdict == VERDICT_RUNNING && stored->begun->len > 0) {
        g_string_append(canvas->text, ", now ");
        canvas_put(canvas, PAINT_PLAIN, begun);
    }
    g_string_append_c(canvas->text, '\n');
}

static const char *state_of(const Ticket *ticket)
{
    if (!ticket->is_granted)
        return "waiting";
    return ticket->kind == TICKET_RUN ? "shared" : "held";
}

static void put_ticket(Canvas *canvas, const Ticket *ticket)
{
    g_autofree char *locks = ticket_describe_locks(ticket);
    g_autofree char *owner = ticket_describe_owner(ticket);
    g_autofree char *line = g_strconcat(locks, ": ", owner, NULL);
    canvas_put_padded(canvas, ticket->is_granted ? PAINT_PLAIN : PAINT_DOUBT, state_of(ticket),
                      STATE_WIDTH);
    canvas_put(canvas, PAINT_PLAIN, line);
    g_string_append_c(canvas->text, '\n');
}

void status_view_put(Canvas *canvas, const GPtrArray *runs, const GPtrArray *tickets)
{
    for (guint i = 0; i < runs->len; i++)
        put_run(canvas, runs->pdata[i]);
    if (runs->len == 0)
        g_string_append(canvas->text, "no run is stored in this project\n");
    if (tickets->len > 0)
        g_string_append_c(canvas->text, '\n');
    for (guint i = 0; i < tickets->len; i++)
        put_ticket(canvas, tickets->pdata[i]);
}

static void put_run_json(JsonWriter *json, const StoredRun *stored)
{
    const RunResult *run = stored->run;
    g_autofree char *name = status_view_run_name(run);
    json_open_object(json, NULL);
    json_put_text(json, "name", name);
    json_put_text(json, "verdict", verdict_name(run->verdict));
    json_put_text(json, "bundle", run->bundle);
    json_put_seconds(json, "duration_s", run->duration_us);
    json_put_int(json, "suites_planned", MAX(stored->planned->len, run->suites->len));
    json_put_int(json, "suites_finished", run->suites->len);
    json_put_texts(json, "suites_begun", stored->begun);
    json_close(json);
}

static void put_ticket_json(JsonWriter *json, const Ticket *ticket)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(ticket->since_us / G_USEC_PER_SEC);
    g_autofree char *since = time != NULL ? g_date_time_format_iso8601(time) : NULL;
    json_open_object(json, NULL);
    json_put_text(json, "state", state_of(ticket));
    json_open_array(json, "names");
    for (char **name = ticket->names; *name != NULL; name++)
        json_put_text(json, NULL, *name);
    json_close(json);
    json_put_text(json, "user", ticket->user);
    json_put_text(json, "root", ticket->root);
    json_put_text(json, "run", ticket->run);
    json_put_optional_text(json, "suite", ticket->suite);
    json_put_int(json, "pid", ticket->pid);
    json_put_text(json, "since", since);
    json_close(json);
}

static void put_tickets_json(JsonWriter *json, const char *key, const GPtrArray *tickets,
                             gboolean named)
{
    json_open_array(json, key);
    for (guint i = 0; i < tickets->len; i++) {
        const Ticket *ticket = tickets->pdata[i];
        if ((ticket->kind == TICKET_NAMES) == named)
            put_ticket_json(json, ticket);
    }
    json_close(json);
}

void status_view_put_json(GString *out, const GPtrArray *runs, const GPtrArray *tickets)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", 1);
    json_open_array(&json, "runs");
    for (guint i = 0; i < runs->len; i++)
        put_run_json(&json, runs->pdata[i]);
    json_close(&json);
    put_tickets_json(&json, "locks", tickets, TRUE);
    put_tickets_json(&json, "machine", tickets, FALSE);
    json_close(&json);
}
