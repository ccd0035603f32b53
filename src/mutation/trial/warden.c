#include "mutation/trial/warden.h"

#include "mutation/trial/broom.h"
#include "mutation/trial/channel.h"
#include "mutation/trial/meter.h"
#include "os/scope.h"
#include "os/terminal.h"

#include <string.h>

/* On a line of its own, even if the host has left one unfinished. */
#define HOST_GONE "gone"

enum {
    LOOK_UP_MS = 50,
    /* As for a suite, the clock is only a last resort. */
    PATIENCE_FACTOR = 20,
    LONGEST_LAST_WORDS = 300,
};

typedef struct {
    const TrialOrder *order;
    Channel from_lab, orders, answers;
    OsScope *scope;
    GThread *drain;
    gint is_gone;
    Broom *broom;
    size_t processes_seen;
} Warden;

static gboolean is_there(gpointer warden)
{
    return !g_atomic_int_get(&((Warden *)warden)->is_gone);
}

static void keep_last_words(GString *words, const OsScopeEvent *event)
{
    gsize kept = MIN(event->length, LONGEST_LAST_WORDS);
    g_string_append_len(words, event->bytes + event->length - kept, (gssize)kept);
    if (words->len > LONGEST_LAST_WORDS)
        g_string_erase(words, 0, (gssize)(words->len - LONGEST_LAST_WORDS));
}

static gpointer drain(gpointer data)
{
    Warden *warden = data;
    g_autoptr(GString) words = g_string_new(NULL);
    for (OsScopeEvent event = {0}; event.kind != OS_SCOPE_ENDED;) {
        os_scope_wait(warden->scope, -1, &event);
        if (event.kind == OS_SCOPE_OUTPUT)
            keep_last_words(words, &event);
    }
    g_atomic_int_set(&warden->is_gone, TRUE);
    const char *last = strrchr(g_strchomp(words->str), '\n');
    g_autofree char *line =
        g_strconcat("\n" HOST_GONE " ", last != NULL ? last + 1 : words->str, "\n", NULL);
    channel_send(&warden->answers, line, is_there, warden);
    return NULL;
}

static void start_host(Warden *warden, const char *description)
{
    g_autoptr(Json) json = json_read_line(description, strlen(description));
    g_autoptr(Step) host = order_take_host(json);
    host->env = g_environ_setenv(host->env, "PROCTOR_ORDERS", warden->orders.path, TRUE);
    host->env = g_environ_setenv(host->env, "PROCTOR_ANSWERS", warden->answers.path, TRUE);
    /* The engine takes that folder away when a suite is over. */
    const char *out_folder = g_environ_getenv(host->env, "PROCTOR_OUT");
    if (out_folder != NULL)
        (void)g_mkdir_with_parents(out_folder, 0777);
    g_ptr_array_add(host->argv, NULL);
    os_scope_start(warden->scope, &(OsCommand){.argv = (const char *const *)host->argv->pdata,
                                               .env = (const char *const *)host->env,
                                               .cwd = host->cwd,
                                               .memory_limit = -1});
    warden->drain = g_thread_new("host", drain, warden);
}

static gboolean tidy_up(Warden *warden, gboolean *has_rewritten)
{
    if (warden->broom != NULL)
        return broom_sweep(warden->broom, has_rewritten) &&
               !os_confine_has_orphans(&warden->processes_seen);
    g_autofree char *scratch = g_path_get_dirname(warden->order->runtime_folder);
    warden->broom = broom_new(&warden->order->confinement, scratch);
    return TRUE;
}

/* Most orders are over before the first look at what they take. Says whether the host is fit. */
static gboolean relay(Warden *warden, const char *last_line, gint64 cpu_us)
{
    TrialLimits limits = warden->order->limits;
    gint64 began_us = g_get_monotonic_time();
    gint64 patience_us = PATIENCE_FACTOR * (MAX(limits.cpu_us, cpu_us) + limits.idle_us);
    limits.cpu_us = cpu_us;
    TrialCost cost = {0};
    Meter meter = {&limits, warden->order->confinement.room, &cost};
    g_autoptr(GString) reply = g_string_new(NULL);
    Excess excess = EXCESS_NONE;
    gboolean is_answered = FALSE, is_fit = TRUE, is_over = FALSE;
    for (gint64 looked_us = began_us; !is_over && excess == EXCESS_NONE;) {
        g_autofree char *line = channel_take_line(&warden->answers, LOOK_UP_MS);
        if (line != NULL) {
            is_answered = g_str_equal(line, last_line);
            is_over = is_answered || g_str_has_prefix(line, HOST_GONE " ");
            is_fit &= !g_str_equal(line, "spent");
            if (!is_answered && !g_str_has_prefix(line, WARDEN_WORD))
                g_string_append_c(g_string_append(reply, line), '\n');
        }
        gint64 now = g_get_monotonic_time();
        if (!is_over && now - looked_us >= LOOK_UP_MS * G_TIME_SPAN_MILLISECOND) {
            looked_us = now;
            excess = meter_check(&meter);
            is_over = cost.wall_us > patience_us;
        }
    }
    if (excess == EXCESS_NONE && limits.disk_bytes > 0 &&
        os_confine_room_used(meter.room) > limits.disk_bytes)
        excess = EXCESS_DISK;
    gboolean has_rewritten = FALSE;
    is_fit &= is_answered && excess == EXCESS_NONE && tidy_up(warden, &has_rewritten);
    g_string_append_printf(reply, WARDEN_WORD "%d %d %d %d", excess, is_answered, is_fit,
                           has_rewritten);
    g_string_append_printf(reply, " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n", meter.idle_us,
                           cost.memory_bytes);
    size_t written = 0;
    return os_terminal_write(OS_STDOUT, reply->str, reply->len, -1, &written) == 0 && is_fit;
}

static void obey(Warden *warden)
{
    g_autofree char *description = channel_take_line(&warden->from_lab, -1);
    if (description == NULL)
        return;
    start_host(warden, description);
    gboolean is_fit = relay(warden, "ready", warden->order->limits.cpu_us);
    while (is_fit) {
        g_autofree char *line = channel_take_line(&warden->from_lab, -1);
        if (line == NULL || line[0] == '\0')
            break;
        char *rest = NULL;
        gint64 cpu_us = g_ascii_strtoll(line, &rest, 10);
        g_autofree char *order = g_strconcat(g_strchug(rest), "\n", NULL);
        channel_send(&warden->orders, order, is_there, warden);
        is_fit = relay(warden, "done", cpu_us);
    }
    os_scope_end(warden->scope, 0);
    g_thread_join(warden->drain);
}

gboolean warden_serve(const TrialOrder *order, const char *folder, GError **error)
{
    Warden warden = {order, .scope = os_scope_new()};
    gboolean can_serve = channel_open(&warden.from_lab, folder, WARDEN_PIPE, error) &&
                         channel_open(&warden.orders, order->runtime_folder, "orders", error) &&
                         channel_open(&warden.answers, order->runtime_folder, "answers", error);
    if (can_serve)
        obey(&warden);
    broom_free(warden.broom);
    os_scope_free(warden.scope);
    channel_close(&warden.answers);
    channel_close(&warden.orders);
    channel_close(&warden.from_lab);
    return can_serve;
}
