#include "runners/dotnet/session.h"

#include "base/diag.h"
#include "base/out_file.h"
#include "os/file.h"
#include "runners/dotnet/runsettings.h"

#include <errno.h>
#include <string.h>

enum {
    PATIENCE_MS = 50, /* How soon the thread notices that the process has ended in silence. */
    LOG_LIMIT = 16 << 20,
    READ_SIZE = 16 << 10,
};

DotnetSession *session_new(const DotnetModule *module, char *folder)
{
    DotnetSession *session = g_new0(DotnetSession, 1);
    session->module = module;
    session->folder = folder;
    session->report = report_new();
    session->log = g_string_new(NULL);
    session->unread = g_string_new(NULL);
    session->running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_mutex_init(&session->lock);
    return session;
}

void session_free(DotnetSession *session)
{
    session_finish(session);
    if (session->plain_folder != NULL)
        os_remove_tree(session->plain_folder);
    g_free(session->plain_folder);
    g_free(session->folder);
    xml_node_free(session->settings);
    g_free(session->settings_file);
    g_free(session->nunit_copy_folder);
    g_free(session->filter_text);
    g_free(session->names_file);
    filter_free(session->filter);
    g_clear_pointer(&session->names, g_hash_table_unref);
    g_clear_pointer(&session->methods, g_hash_table_unref);
    report_free(session->report);
    g_string_free(session->log, TRUE);
    g_string_free(session->unread, TRUE);
    g_hash_table_unref(session->running);
    g_mutex_clear(&session->lock);
    g_free(session);
}

char *session_file(const DotnetSession *session, const char *name)
{
    return g_build_filename(session->folder, name, NULL);
}

char *session_write_settings(const DotnetSession *session, GError **error)
{
    const char *folder = session->plain_folder != NULL ? session->plain_folder : session->folder;
    g_autofree char *path = g_build_filename(folder, "used.runsettings", NULL);
    g_autofree char *text = runsettings_format(session->settings);
    if (!out_file_put_whole(path, text, -1, 0666, error))
        return NULL;
    return g_steal_pointer(&path);
}

static gpointer hold_conversation(gpointer data)
{
    DotnetSession *session = data;
    session->converse(session);
    return NULL;
}

gboolean session_listen(DotnetSession *session, void (*converse)(DotnetSession *), int *port,
                        GError **error)
{
    int code = os_loopback_listen(&session->loopback, port);
    if (code != 0)
        return diag_set_errno(error, code, "cannot listen on 127.0.0.1 for the test process");
    session->converse = converse;
    session->thread = g_thread_try_new("dotnet", hold_conversation, session, error);
    return session->thread != NULL;
}

void session_finish(DotnetSession *session)
{
    g_atomic_int_set(&session->is_over, TRUE);
    g_clear_pointer(&session->thread, g_thread_join);
    g_clear_pointer(&session->loopback, os_loopback_free);
}

/* Asked before a wait, so that what the process sent just before its end is still read. */
static gboolean is_last_try(DotnetSession *session)
{
    return g_atomic_int_get(&session->is_over);
}

gboolean session_accept(DotnetSession *session)
{
    g_string_truncate(session->unread, 0);
    int code = ETIMEDOUT;
    while (code == ETIMEDOUT && !is_last_try(session))
        code = os_loopback_accept(session->loopback, PATIENCE_MS);
    return code == 0;
}

gboolean session_send(DotnetSession *session, const char *bytes, gsize length)
{
    while (length > 0 && session->loopback != NULL && !is_last_try(session)) {
        size_t sent = 0;
        int code = os_loopback_write(session->loopback, bytes, length, PATIENCE_MS, &sent);
        if (code != 0 && code != ETIMEDOUT)
            return FALSE;
        bytes += sent;
        length -= sent;
    }
    return length == 0;
}

const char *session_peek(DotnetSession *session, gsize length)
{
    while (session->unread->len < length) {
        char bytes[READ_SIZE];
        size_t got = 0;
        gboolean is_last = is_last_try(session);
        int code = os_loopback_read(session->loopback, bytes, sizeof bytes,
                                    is_last ? 0 : PATIENCE_MS, &got);
        if (got == 0 && (code != ETIMEDOUT || is_last))
            return NULL;
        g_string_append_len(session->unread, bytes, (gssize)got);
    }
    return session->unread->str;
}

Json *session_take(DotnetSession *session, gsize header_length, gsize length)
{
    const char *bytes =
        length <= JSON_SIZE_LIMIT ? session_peek(session, header_length + length) : NULL;
    if (bytes == NULL && length <= JSON_SIZE_LIMIT)
        return NULL;
    Json *message = bytes != NULL ? json_read_line(bytes + header_length, length) : NULL;
    if (message == NULL) {
        report_set_defect(session->report, "the test process sent a message that cannot be read");
        /* Otherwise it would wait for an answer until its time ran out. */
        g_clear_pointer(&session->loopback, os_loopback_free);
        return NULL;
    }
    g_string_erase(session->unread, 0, (gssize)(header_length + length));
    return message;
}

void session_case_began(DotnetSession *session, const char *name)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&session->lock);
    gint64 now = g_get_monotonic_time();
    if (!g_hash_table_contains(session->running, name))
        g_hash_table_insert(session->running, g_strdup(name), g_memdup2(&now, sizeof now));
}

void session_case_ended(DotnetSession *session, const char *name)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&session->lock);
    g_hash_table_remove(session->running, name);
}

static gboolean began_before(gpointer name G_GNUC_UNUSED, gpointer began, gpointer time)
{
    return *(gint64 *)began < *(gint64 *)time;
}

gboolean session_is_overdue(DotnetSession *session)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&session->lock);
    gint64 earliest = g_get_monotonic_time() - session->case_limit_us;
    return g_hash_table_find(session->running, began_before, &earliest) != NULL;
}

void session_name_running(DotnetSession *session, GPtrArray *names)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&session->lock);
    g_autoptr(GList) running = g_hash_table_get_keys(session->running);
    for (const GList *name = running; name != NULL; name = name->next)
        g_ptr_array_add(names, g_strdup(name->data));
}

void session_name_unfinished(DotnetSession *session)
{
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(session->running), (GCompareFunc)strcmp);
    for (const GList *name = names; name != NULL; name = name->next)
        report_add_unfinished(session->report, name->data);
}

void session_add_error(DotnetSession *session, const char *text)
{
    /* xUnit logs each failed case as an error too. */
    if (text == NULL || g_str_has_suffix(text, "[FAIL]"))
        return;
    /* Adapters log one error in several pieces, and NUnit one for each fixture. */
    GPtrArray *errors = session->report->errors;
    if (errors->len == 0 || strstr(text, " failed for test fixture ") != NULL ||
        strlen(errors->pdata[errors->len - 1]) > READ_SIZE) {
        report_add_error(session->report, "%s", text + strspn(text, " \r\n"));
        return;
    }
    g_autofree char *joined = g_strconcat(errors->pdata[errors->len - 1], "\n", text, NULL);
    g_ptr_array_remove_index(errors, errors->len - 1);
    report_add_error(session->report, "%s", joined);
}

void session_log(DotnetSession *session, const char *text)
{
    if (text != NULL && !session->through_console && session->log->len < LOG_LIMIT)
        g_string_append_printf(session->log, "%s\n", text);
}
