/* The bundle of the run that is going on. shelf.c looks after those of earlier runs. */
#include "store/bundle.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/out_file.h"
#include "os/file.h"
#include "store/event_log.h"
#include "store/layout.h"
#include "tree/path.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    COPY_BYTES = 64 * 1024
};

struct Bundle {
    char *folder;
    OsFileLock *lock;
    OsFileLock *keeper_lock; /* On the events. */
    EventLog *events;

    GMutex log_mutex;
    OutFile *log;
};

static const char *const parts[] = {
    BUNDLE_SUMMARY, BUNDLE_JUNIT,       BUNDLE_DIGEST, BUNDLE_PAGES, BUNDLE_LOG,
    BUNDLE_SUITES,  BUNDLE_DIAGNOSTICS, BUNDLE_STOP,   BUNDLE_HTML,  BUNDLE_COVERAGE,
    BUNDLE_PLAN,    BUNDLE_RECEIPT,     BUNDLE_SHARDS, BUNDLE_OUTER,
};

static int make_folder(const char *path, const char *unused)
{
    (void)unused;
    return g_mkdir(path, 0777) == 0 ? 0 : errno;
}

static int make_signpost(const char *path, const char *target)
{
    FILE *file = g_fopen(path, "wbx");
    if (file == NULL)
        return errno;
    gboolean written = fputs(target, file) >= 0;
    return fclose(file) == 0 && written ? 0 : EIO;
}

/* Takes the first free name from now on, with `make`, which fails on one that is taken. */
static char *claim_name(const char *root, const char *label,
                        int (*make)(const char *, const char *), const char *content,
                        GError **error)
{
    g_autofree char *runs = layout_make(root, LAYOUT_RUNS, error);
    for (gint64 time = g_get_real_time(); runs != NULL; time += G_TIME_SPAN_MILLISECOND) {
        g_autofree char *name = layout_run_name(time, label);
        g_autofree char *path = g_build_filename(runs, name, NULL);
        int failure = make(path, content);
        if (failure == 0)
            return g_canonicalize_filename(path, NULL);
        if (failure != EEXIST) {
            diag_set_errno(error, failure, "cannot make the bundle %s", path);
            diag_next(error, "make room there, or choose another folder with --bundle");
            break;
        }
    }
    return NULL;
}

/* A checkout may be read-only, or another user's. */
static char *make_own_folder(const char *root, const char *label, GError **error)
{
    g_autoptr(GError) failure = NULL;
    char *folder = claim_name(root, label, make_folder, NULL, &failure);
    if (folder == NULL)
        folder = g_dir_make_tmp("proctor-run-XXXXXX", NULL);
    if (folder == NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return folder;
}

static bool find_stranger(const char *name, OsFileKind kind, void *found)
{
    (void)kind;
    *(gboolean *)found = !g_str_equal(name, BUNDLE_LOCK);
    return !*(gboolean *)found;
}

static char *accept_folder(const char *folder, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *events = g_build_filename(path, BUNDLE_EVENTS, NULL);
    gboolean is_occupied = FALSE;
    int failure = g_mkdir_with_parents(path, 0777) == 0
                      ? os_folder_list(path, find_stranger, &is_occupied)
                      : errno;
    if (failure != 0)
        diag_set_errno(error, failure, "cannot use %s for the bundle", folder);
    else if (is_occupied && !event_log_is_at(events))
        diag_set(error, "%s holds files that are not a bundle's", folder);
    else
        return g_steal_pointer(&path);
    diag_next(error, "give --bundle a folder that is new or empty");
    return NULL;
}

static gboolean mark_live(Bundle *bundle, GError **error)
{
    g_autofree char *path = g_build_filename(bundle->folder, BUNDLE_LOCK, NULL);
    int failure = os_file_lock_try(path, &bundle->lock);
    if (failure == EWOULDBLOCK) {
        diag_set(error, "another run is writing its bundle to %s", bundle->folder);
        return diag_next(error, "wait for it, or give --bundle another folder");
    }
    /* Some network file systems have no locks; the run is then not known to be live. */
    return failure == 0 || failure == ENOLCK ||
           diag_set_errno(error, failure, "cannot write in %s", bundle->folder);
}

/* Files that someone else has put beside an earlier bundle stay. */
static gboolean remove_earlier_parts(const Bundle *bundle, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *path = g_build_filename(bundle->folder, parts[i], NULL);
        int failure = os_remove_tree(path);
        if (failure != 0)
            return diag_set_errno(error, failure, "cannot remove the earlier run's %s", path);
    }
    return TRUE;
}

static void note_outer_run(const Bundle *bundle, const char *root)
{
    const char *outer = g_getenv("PROCTOR_RUN");
    g_autoptr(GPtrArray) folders = outer != NULL ? bundle_list(root) : NULL;
    for (guint i = 0; folders != NULL && i < folders->len; i++) {
        if (g_str_equal(path_name(folders->pdata[i]), outer) && bundle_is_live(folders->pdata[i])) {
            g_autofree char *path = g_build_filename(bundle->folder, BUNDLE_OUTER, NULL);
            (void)make_signpost(path, outer);
        }
    }
}

Bundle *bundle_create(const char *root, const char *label, const char *folder, GError **error)
{
    g_autoptr(Bundle) bundle = g_new0(Bundle, 1);
    g_mutex_init(&bundle->log_mutex);
    bundle->folder =
        folder != NULL ? accept_folder(folder, error) : make_own_folder(root, label, error);
    if (bundle->folder == NULL || !mark_live(bundle, error) ||
        (folder != NULL && !remove_earlier_parts(bundle, error)))
        return NULL;
    g_autofree char *events = g_build_filename(bundle->folder, BUNDLE_EVENTS, NULL);
    if (os_file_lock_try(events, &bundle->keeper_lock) == 0)
        os_file_lock_keep_to_self(bundle->keeper_lock);
    bundle->events = event_log_create(events, error);
    if (bundle->events == NULL) {
        (void)os_remove_tree(folder != NULL ? events : bundle->folder);
        return NULL;
    }
    g_autofree char *log = g_build_filename(bundle->folder, BUNDLE_LOG, NULL);
    bundle->log = out_file_open_held(log);
    if (root != NULL)
        note_outer_run(bundle, root);
    /* So that it can be the latest run. The project's folder may well be read-only. */
    if (folder != NULL && root != NULL && !bundle_is_nested(bundle))
        g_free(claim_name(root, label, make_signpost, bundle->folder, NULL));
    return g_steal_pointer(&bundle);
}

void bundle_free(Bundle *bundle)
{
    if (bundle == NULL)
        return;
    if (bundle->log != NULL)
        out_file_close(bundle->log, NULL);
    event_log_free(bundle->events);
    if (bundle->lock != NULL) {
        g_autofree char *path = g_build_filename(bundle->folder, BUNDLE_LOCK, NULL);
        (void)g_remove(path);
    }
    os_file_lock_release(bundle->keeper_lock);
    os_file_lock_release(bundle->lock);
    g_mutex_clear(&bundle->log_mutex);
    g_free(bundle->folder);
    g_free(bundle);
}

const char *bundle_folder(const Bundle *bundle)
{
    return bundle->folder;
}

gboolean bundle_is_nested(const Bundle *bundle)
{
    g_autofree char *parent = g_path_get_dirname(bundle->folder);
    g_autofree char *events = g_canonicalize_filename("../" BUNDLE_EVENTS, parent);
    return g_str_equal(path_name(parent), BUNDLE_SHARDS) && event_log_is_at(events);
}

gboolean bundle_take_stop_request(Bundle *bundle)
{
    g_autofree char *path = g_build_filename(bundle->folder, BUNDLE_STOP, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) && g_unlink(path) == 0;
}

char *bundle_coverage_of_suite(const char *folder, const char *suite_id)
{
    g_autofree char *name = escape_file_name(suite_id);
    return g_strdup_printf("%s/" BUNDLE_COVERAGE "/suites/%s.info", folder, name);
}

void bundle_record(Bundle *bundle, const Event *event)
{
    /* The log first, since events point into it. A copy that is under way flushes as it goes. */
    if (event->kind == EVENT_TICK && g_mutex_trylock(&bundle->log_mutex)) {
        out_file_flush(bundle->log, NULL);
        g_mutex_unlock(&bundle->log_mutex);
    }
    event_log_add(bundle->events, event);
}

static void copy_into(OutFile *file, FILE *from, gint64 length)
{
    gboolean readable = fseek(from, 0, SEEK_SET) == 0;
    while (readable && length > 0) {
        gsize before = file->text->len;
        gsize wanted = (gsize)MIN(length, COPY_BYTES);
        g_string_set_size(file->text, before + wanted);
        gsize got = fread(file->text->str + before, 1, wanted, from);
        g_string_truncate(file->text, before + got);
        out_file_spill(file);
        readable = got == wanted;
        length -= (gint64)got;
    }
    if (!readable && file->error == 0)
        file->error = EIO;
}

LogSpan bundle_append_log(Bundle *bundle, const char *heading, FILE *head, gint64 head_length,
                          const GString *tail)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bundle->log_mutex);
    OutFile *log = bundle->log;
    if (log->written > 0 || log->text->len > 0)
        g_string_append_c(log->text, '\n');
    escape_terminal(log->text, heading);
    g_string_append_c(log->text, '\n');
    LogSpan span = {.offset = log->written + (gint64)log->text->len};
    if (head != NULL && head_length > 0)
        copy_into(log, head, head_length);
    if (tail != NULL)
        g_string_append_len(log->text, tail->str, (gssize)tail->len);
    span.length = log->written + (gint64)log->text->len - span.offset;
    out_file_spill(log);
    return span;
}

gboolean bundle_was_removed(const Bundle *bundle)
{
    g_autofree char *events = g_build_filename(bundle->folder, BUNDLE_EVENTS, NULL);
    return !g_file_test(events, G_FILE_TEST_EXISTS);
}

gboolean bundle_flush(Bundle *bundle, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bundle->log_mutex);
    out_file_put_back(bundle->log);
    gboolean whole = out_file_flush(bundle->log, error);
    return event_log_flush(bundle->events, whole ? error : NULL) && whole;
}
