#include "mutation/lab/session.h"

#include "mutation/lab/state.h"
#include "mutation/trial/channel.h"
#include "mutation/trial/warden.h"
#include "os/file.h"

#include <string.h>

enum {
    LOOK_UP_MS = 50,
};

struct Session {
    Lab *lab;
    Worker *worker;
    OsScope *scope;
    char *folder;
    Channel to_warden;
    GString *heard;
    gboolean is_launched, has_ended;
};

void session_reply_clear(SessionReply *reply)
{
    g_clear_pointer(&reply->lines, g_strfreev);
}

gint64 session_memory_to_use(const Lab *lab)
{
    return lab->limits.memory_bytes / 2;
}

static gboolean listen_for(Session *session, int timeout_ms)
{
    if (session->has_ended || lab_is_stopped(session->lab))
        return FALSE;
    OsScopeEvent event;
    os_scope_wait(session->scope, timeout_ms, &event);
    if (event.kind == OS_SCOPE_STDOUT)
        g_string_append_len(session->heard, event.bytes, (gssize)event.length);
    session->has_ended = event.kind == OS_SCOPE_ENDED;
    return TRUE;
}

static gboolean is_there(gpointer session)
{
    return listen_for(session, 0);
}

/* NULL until the warden has said its line. */
static char *find_last_line(GString *heard)
{
    char *line = heard->str + heard->len;
    if (heard->len == 0 || *--line != '\n')
        return NULL;
    while (line > heard->str && line[-1] != '\n')
        line--;
    return g_str_has_prefix(line, WARDEN_WORD) ? line : NULL;
}

static gint64 take_number(char **text)
{
    return g_ascii_strtoll(*text, text, 10);
}

static SessionReply converse(Session *session, const char *line)
{
    SessionReply reply = {0};
    g_string_truncate(session->heard, 0);
    char *last = NULL;
    if (channel_send(&session->to_warden, line, is_there, session)) {
        while ((last = find_last_line(session->heard)) == NULL && listen_for(session, LOOK_UP_MS))
            continue;
    }
    if (last != NULL) {
        char *numbers = last + strlen(WARDEN_WORD);
        reply.excess = (Excess)take_number(&numbers);
        reply.is_answered = take_number(&numbers) != 0;
        reply.is_fit = take_number(&numbers) != 0;
        reply.has_rewritten = take_number(&numbers) != 0;
        reply.idle_us = take_number(&numbers);
        reply.memory_bytes = take_number(&numbers);
        *last = '\0';
    }
    reply.lines = g_strsplit(session->heard->str, "\n", -1);
    return reply;
}

static gboolean launch(Session *session, GError **error)
{
    Lab *lab = session->lab;
    TrialRequest request = {.selection = &lab->options.selection, .weave.mutants = ""};
    Launch launch = {&request, session->worker->for_sessions.key, session->scope, session->folder,
                     .is_session = TRUE};
    return lab_make_empty(session->folder, error) &&
           channel_open(&session->to_warden, session->folder, WARDEN_PIPE, error) &&
           lab_launch(lab, session->worker, &launch, error);
}

Session *session_open(Lab *lab, guint worker, const Step *host, SessionReply *reply)
{
    Worker *owner = lab->workers->pdata[worker];
    Session *session = g_new(Session, 1);
    *session = (Session){lab, owner, os_scope_new(),
                         g_strdup_printf("%s/session-%u", owner->folder, owner->sessions_ever++),
                         .heard = g_string_new(NULL)};
    g_mutex_lock(&lab->lock);
    g_ptr_array_add(lab->session_scopes, session->scope);
    g_mutex_unlock(&lab->lock);
    g_autoptr(GString) description = g_string_new(NULL);
    order_put_host(&(JsonWriter){.out = description}, host);
    gboolean is_held = owner->sessions++ > 0 || lab_hold(lab, &owner->for_sessions);
    session->is_launched = is_held && launch(session, NULL);
    *reply = session->is_launched ? converse(session, description->str)
                                  : (SessionReply){g_new0(char *, 1)};
    if (reply->is_fit)
        return session;
    session_close(session);
    return NULL;
}

SessionReply session_order(Session *session, const char *order, gint64 cpu_us)
{
    g_autofree char *line = g_strdup_printf("%" G_GINT64_FORMAT " %s\n", cpu_us, order);
    return converse(session, line);
}

void session_close(Session *session)
{
    if (session == NULL)
        return;
    Lab *lab = session->lab;
    g_mutex_lock(&lab->lock);
    g_ptr_array_remove_fast(lab->session_scopes, session->scope);
    g_mutex_unlock(&lab->lock);
    /* What is killed with its namespace never counts in anyone's CPU time. */
    if (session->is_launched && channel_send(&session->to_warden, "\n", is_there, session)) {
        while (listen_for(session, LOOK_UP_MS))
            continue;
    }
    os_scope_end(session->scope, 0);
    os_scope_free(session->scope);
    if (--session->worker->sessions == 0)
        lab_release(&session->worker->for_sessions);
    channel_close(&session->to_warden);
    (void)os_remove_tree(session->folder);
    g_string_free(session->heard, TRUE);
    g_free(session->folder);
    g_free(session);
}
