/* history_db.h: the tables of history, in SQLite. After a failure to read, calls do nothing. */
#ifndef STORE_HISTORY_DB_H
#define STORE_HISTORY_DB_H

#include "store/history.h"

#include <glib.h>

typedef struct HistoryDb HistoryDb;

/* Begins a transaction: one that may write if that is possible at once, or else one that reads,
 * for which it waits up to `patience_ms`. */
HistoryDb *history_db_open(const char *path, int patience_ms);
/* Drops what was not committed. A database that proved damaged is renamed. Accepts NULL. */
void history_db_close(HistoryDb *db);

gboolean history_db_check(const HistoryDb *db, GError **error);
gboolean history_db_is_writable(const HistoryDb *db);

/* Fills an empty `history`. Every id in its runs is then that of a test. */
void history_db_read(HistoryDb *db, History *history);
GBytes *history_db_read_times(HistoryDb *db, const HistoryRun *run);

/* These do nothing unless it is writable. A failure only ends that: reading goes on. */
void history_db_put_test(HistoryDb *db, const HistoryTest *test);
void history_db_put_run(HistoryDb *db, const HistoryRun *run);
void history_db_remove_test(HistoryDb *db, const HistoryTest *test);
void history_db_remove_run(HistoryDb *db, const HistoryRun *run);
gboolean history_db_commit(HistoryDb *db);

#endif
