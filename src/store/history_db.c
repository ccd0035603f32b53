#include "store/history_db.h"

#include "base/diag.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

enum {
    SCHEMA_VERSION = 1,
    /* Far above what pruning lets stay, so only damage gives such an id. */
    LARGEST_ID = 1 << 26,
    LATER_SCHEMA = -1, /* Besides SQLite's own codes. */
};

/* Times have a table of their own because most queries do not need them. */
static const char SCHEMA[] =
    "CREATE TABLE tests(id INTEGER PRIMARY KEY, suite INTEGER, name TEXT, params TEXT, lane TEXT);"
    "CREATE TABLE runs(started_at_us INTEGER PRIMARY KEY, duration_us INTEGER, verdict TEXT,"
    " label TEXT, branch TEXT, fingerprint TEXT, bundle TEXT, full INTEGER, passed INTEGER,"
    " failed INTEGER, typed TEXT, ranges BLOB, outcomes BLOB, peaks BLOB);"
    "CREATE TABLE times(run INTEGER PRIMARY KEY, ticks BLOB);"
    "PRAGMA user_version = 1";

typedef enum {
    READ_VERSION,
    READ_TESTS,
    READ_RUNS,
    READ_TIMES,
    PUT_TEST,
    PUT_RUN,
    PUT_TIMES,
    REMOVE_TEST,
    REMOVE_RUN,
    REMOVE_TIMES,
    STATEMENT_COUNT,
} Statement;

static const char *const statement_texts[STATEMENT_COUNT] = {
    [READ_VERSION] = "PRAGMA user_version",
    [READ_TESTS] = "SELECT * FROM tests",
    [READ_RUNS] = "SELECT * FROM runs ORDER BY started_at_us DESC",
    [READ_TIMES] = "SELECT ticks FROM times WHERE run = ?",
    [PUT_TEST] = "REPLACE INTO tests VALUES (?, ?, ?, ?, ?)",
    [PUT_RUN] = "REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [PUT_TIMES] = "REPLACE INTO times VALUES (?, ?)",
    [REMOVE_TEST] = "DELETE FROM tests WHERE id = ?",
    [REMOVE_RUN] = "DELETE FROM runs WHERE started_at_us = ?",
    [REMOVE_TIMES] = "DELETE FROM times WHERE run = ?",
};

struct HistoryDb {
    char *path;
    sqlite3 *connection;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    gboolean writable;
    gboolean has_tables;
    int failure;
};

static gboolean note(HistoryDb *db, int code)
{
    if (db->failure == SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
        db->failure = code;
    return db->failure == SQLITE_OK;
}

static int execute(HistoryDb *db, const char *text)
{
    return sqlite3_exec(db->connection, text, NULL, NULL, NULL);
}

/* SQLite's functions accept the NULL that a failure gives. */
static sqlite3_stmt *statement(HistoryDb *db, Statement which)
{
    if (db->statements[which] == NULL && db->failure == SQLITE_OK)
        note(db, sqlite3_prepare_v2(db->connection, statement_texts[which], -1,
                                    &db->statements[which], NULL));
    return db->statements[which];
}

static gboolean next_row(HistoryDb *db, sqlite3_stmt *query)
{
    int code = db->failure == SQLITE_OK ? sqlite3_step(query) : SQLITE_DONE;
    if (code != SQLITE_ROW)
        sqlite3_reset(query);
    return note(db, code) && code == SQLITE_ROW;
}

static int read_version(HistoryDb *db)
{
    sqlite3_stmt *query = statement(db, READ_VERSION);
    int version = 0;
    while (next_row(db, query))
        version = sqlite3_column_int(query, 0);
    return version;
}

static void disconnect(HistoryDb *db)
{
    for (Statement which = 0; which < STATEMENT_COUNT; which++)
        sqlite3_finalize(g_steal_pointer(&db->statements[which]));
    sqlite3_close(g_steal_pointer(&db->connection));
}

static void begin(HistoryDb *db, const char *name, int flags, int patience_ms)
{
    db->failure = sqlite3_open_v2(name, &db->connection, flags | SQLITE_OPEN_NOMUTEX, NULL);
    if (db->failure != SQLITE_OK)
        return;
    db->writable = execute(db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
                               "BEGIN IMMEDIATE") == SQLITE_OK &&
                   sqlite3_db_readonly(db->connection, "main") == 0;
    sqlite3_busy_timeout(db->connection, patience_ms);
    if (sqlite3_get_autocommit(db->connection))
        note(db, execute(db, "BEGIN"));
    int version = read_version(db);
    if (version > SCHEMA_VERSION)
        note(db, LATER_SCHEMA);
    if (version == 0 && history_db_is_writable(db))
        db->writable = execute(db, SCHEMA) == SQLITE_OK;
    db->has_tables = version > 0 || db->writable;
}

HistoryDb *history_db_open(const char *path, int patience_ms)
{
    HistoryDb *db = g_new0(HistoryDb, 1);
    db->path = g_strdup(path);
    begin(db, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, patience_ms);
    if (db->failure != SQLITE_CANTOPEN && db->failure != SQLITE_READONLY)
        return db;

    /* In a read-only folder even a reader cannot make the files that a write-ahead log needs. */
    disconnect(db);
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    g_autofree char *immutable = g_strconcat(uri, "?immutable=1", NULL);
    begin(db, g_file_test(path, G_FILE_TEST_EXISTS) ? immutable : "file::memory:?mode=ro",
          SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, patience_ms);
    return db;
}

static gboolean is_damaged(const HistoryDb *db)
{
    /* The statements are sound, so a plain error means that a table is not as it was made. */
    return db->failure == SQLITE_CORRUPT || db->failure == SQLITE_NOTADB ||
           db->failure == SQLITE_ERROR;
}

void history_db_close(HistoryDb *db)
{
    if (db == NULL)
        return;
    disconnect(db);
    if (is_damaged(db)) {
        g_autofree char *aside = g_strconcat(db->path, ".damaged", NULL);
        (void)g_rename(db->path, aside);
    }
    g_free(db->path);
    g_free(db);
}

gboolean history_db_check(const HistoryDb *db, GError **error)
{
    if (db->failure == SQLITE_OK)
        return TRUE;
    if (db->failure == LATER_SCHEMA) {
        diag_set(error, "a later release of proctor wrote the history");
        diag_next(error, "upgrade proctor");
    } else if (is_damaged(db)) {
        diag_set(error, "the history is damaged, and a new one begins");
        diag_next(error, "bring the stored runs back with: proctor history import .proctor/runs/*");
    } else {
        diag_set(error, "cannot read the history: %s", sqlite3_errstr(db->failure));
        diag_next(error, "check that no other program holds it, and try again");
    }
    return diag_at(error, "%s", db->path);
}

gboolean history_db_is_writable(const HistoryDb *db)
{
    return db->writable && db->failure == SQLITE_OK;
}

static const char *column_text(sqlite3_stmt *query, int column, History *history)
{
    const char *text = (const char *)sqlite3_column_text(query, column);
    return g_string_chunk_insert(history->strings, text != NULL ? text : "");
}

static GBytes *column_bytes(sqlite3_stmt *query, int column)
{
    const void *bytes = sqlite3_column_blob(query, column);
    return g_bytes_new(bytes, (gsize)sqlite3_column_bytes(query, column));
}

static HistoryTest *test_with_id(History *history, sqlite3_int64 id)
{
    if (id < 0 || id > LARGEST_ID)
        return NULL;
    if (id >= history->tests->len)
        g_ptr_array_set_size(history->tests, (int)id + 1);
    if (history->tests->pdata[id] == NULL)
        history->tests->pdata[id] = g_new0(HistoryTest, 1);
    return history->tests->pdata[id];
}

static gboolean read_tests(HistoryDb *db, History *history)
{
    sqlite3_stmt *query = statement(db, READ_TESTS);
    while (next_row(db, query)) {
        HistoryTest *test = test_with_id(history, sqlite3_column_int64(query, 0));
        if (test == NULL)
            return FALSE;
        test->id = (guint32)sqlite3_column_int(query, 0);
        test->suite = test_with_id(history, sqlite3_column_int64(query, 1));
        test->name = column_text(query, 2, history);
        if (history_test_is_suite(test)) {
            test->params = column_text(query, 3, history);
            test->lane = column_text(query, 4, history);
        }
    }
    for (guint id = 0; id < history->tests->len; id++) {
        const HistoryTest *test = history_test(history, id);
        if (test != NULL && (test->suite == NULL || !history_test_is_suite(test->suite)))
            return FALSE;
    }
    return TRUE;
}

/* `free_below[id]` counts the free ids under `id`. */
static gboolean has_sound_ranges(const HistoryRun *run, const guint *free_below, guint id_count)
{
    gsize size;
    const guint8 *ranges = g_bytes_get_data(run->ranges, &size);
    guint64 total = 0;
    for (gsize i = 0; i + 1 < size / sizeof(guint32); i += 2) {
        guint64 first = record_number_at(ranges, i);
        guint64 count = record_number_at(ranges, i + 1);
        if (count == 0 || first + count > id_count ||
            free_below[first] != free_below[first + count])
            return FALSE;
        total += count;
    }
    return total == run->count;
}

static gint64 column_amount(sqlite3_stmt *query, int column)
{
    return CLAMP(sqlite3_column_int64(query, column), 0, G_MAXINT64 >> 4);
}

static gboolean read_runs(HistoryDb *db, History *history)
{
    g_autofree guint *free_below = g_new0(guint, history->tests->len + 1);
    for (guint id = 0; id < history->tests->len; id++)
        free_below[id + 1] = free_below[id] + (history_test(history, id) == NULL ? 1 : 0);

    sqlite3_stmt *query = statement(db, READ_RUNS);
    while (next_row(db, query)) {
        HistoryRun *run = g_new0(HistoryRun, 1);
        g_ptr_array_add(history->runs, run);
        run->facts = (RunFacts){
            .started_at_us = column_amount(query, 0),
            .duration_us = column_amount(query, 1),
            .verdict = column_text(query, 2, history),
            .label = column_text(query, 3, history),
            .branch = column_text(query, 4, history),
            .fingerprint = column_text(query, 5, history),
            .bundle = column_text(query, 6, history),
            .full = sqlite3_column_int(query, 7),
            .passed = column_amount(query, 8),
            .failed = column_amount(query, 9),
            .typed = column_text(query, 10, history),
        };
        run->ranges = column_bytes(query, 11);
        run->outcomes = column_bytes(query, 12);
        run->peaks = column_bytes(query, 13);
        run->count = (guint32)g_bytes_get_size(run->outcomes);
        if (!has_sound_ranges(run, free_below, history->tests->len))
            return FALSE;
    }
    return TRUE;
}

void history_db_read(HistoryDb *db, History *history)
{
    if (db->has_tables && !(read_tests(db, history) && read_runs(db, history)))
        note(db, SQLITE_CORRUPT);
}

GBytes *history_db_read_times(HistoryDb *db, const HistoryRun *run)
{
    sqlite3_stmt *query = statement(db, READ_TIMES);
    sqlite3_bind_int64(query, 1, run->facts.started_at_us);
    GBytes *times = next_row(db, query) ? column_bytes(query, 0) : NULL;
    sqlite3_reset(query);
    return times;
}

static sqlite3_stmt *begin_change(HistoryDb *db, Statement which, gint64 key)
{
    sqlite3_stmt *change = history_db_is_writable(db) ? statement(db, which) : NULL;
    if (change != NULL)
        sqlite3_bind_int64(change, 1, key);
    return change;
}

static void finish_change(HistoryDb *db, sqlite3_stmt *change)
{
    if (change == NULL)
        return;
    int code = sqlite3_step(change);
    sqlite3_reset(change);
    db->writable = code == SQLITE_DONE;
    if (code == SQLITE_CORRUPT)
        note(db, code);
}

static void bind_text(sqlite3_stmt *change, int place, const char *text)
{
    sqlite3_bind_text(change, place, text, -1, SQLITE_STATIC);
}

static void bind_bytes(sqlite3_stmt *change, int place, GBytes *bytes)
{
    sqlite3_bind_blob64(change, place, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                        SQLITE_STATIC);
}

void history_db_put_test(HistoryDb *db, const HistoryTest *test)
{
    sqlite3_stmt *change = begin_change(db, PUT_TEST, test->id);
    if (change == NULL)
        return;
    sqlite3_bind_int64(change, 2, test->suite->id);
    bind_text(change, 3, test->name);
    bind_text(change, 4, test->params);
    bind_text(change, 5, test->lane);
    finish_change(db, change);
}

void history_db_put_run(HistoryDb *db, const HistoryRun *run)
{
    const RunFacts *facts = &run->facts;
    sqlite3_stmt *change = begin_change(db, PUT_RUN, facts->started_at_us);
    if (change == NULL)
        return;
    sqlite3_bind_int64(change, 2, facts->duration_us);
    bind_text(change, 3, facts->verdict);
    bind_text(change, 4, facts->label);
    bind_text(change, 5, facts->branch);
    bind_text(change, 6, facts->fingerprint);
    bind_text(change, 7, facts->bundle);
    sqlite3_bind_int(change, 8, facts->full);
    sqlite3_bind_int64(change, 9, facts->passed);
    sqlite3_bind_int64(change, 10, facts->failed);
    bind_text(change, 11, facts->typed);
    bind_bytes(change, 12, run->ranges);
    bind_bytes(change, 13, run->outcomes);
    bind_bytes(change, 14, run->peaks);
    finish_change(db, change);

    change = begin_change(db, PUT_TIMES, facts->started_at_us);
    if (change != NULL)
        bind_bytes(change, 2, run->times);
    finish_change(db, change);
}

void history_db_remove_test(HistoryDb *db, const HistoryTest *test)
{
    finish_change(db, begin_change(db, REMOVE_TEST, test->id));
}

void history_db_remove_run(HistoryDb *db, const HistoryRun *run)
{
    finish_change(db, begin_change(db, REMOVE_RUN, run->facts.started_at_us));
    finish_change(db, begin_change(db, REMOVE_TIMES, run->facts.started_at_us));
}

gboolean history_db_commit(HistoryDb *db)
{
    gboolean committed = history_db_is_writable(db) && execute(db, "COMMIT") == SQLITE_OK;
    db->writable = FALSE;
    return committed;
}
