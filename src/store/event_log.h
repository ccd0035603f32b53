/* event_log.h: events.jsonl, from which a run can be shown again. One object a line; a reader skips
 * the events and fields that it does not know. */
#ifndef STORE_EVENT_LOG_H
#define STORE_EVENT_LOG_H

#include "model/event.h"

#include <glib.h>

enum {
    EVENT_LOG_SCHEMA = 1
};

/* What every such file starts with; the schema follows. */
#define EVENT_LOG_MARK "{\"event\":\"proctor\",\"schema\":"

typedef struct EventLog EventLog;

EventLog *event_log_create(const char *path, GError **error);
void event_log_free(EventLog *log); /* Accepts NULL. */
void event_log_add(EventLog *log, const Event *event);
/* Puts the file back if it was removed. Fails with the first write that failed. */
gboolean event_log_flush(EventLog *log, GError **error);

/* Whether the file starts as one of these does. */
gboolean event_log_is_at(const char *path);

typedef struct {
    RunResult *run;     /* Its counts are summed; its verdict means something only if `finished`. */
    gboolean finished;  /* The file reaches the run's end, with nothing missing on the way. */
    GPtrArray *planned; /* Suite ids. */
    GPtrArray *begun;   /* The ids of suites that were seen running and did not finish. */
    GPtrArray *arrivals; /* The run's suites (borrowed), in the order that they finished. */
} StoredRun;

/* A file that is cut short or damaged is read as far as it goes. */
StoredRun *event_log_read(const char *path, GError **error);
void stored_run_free(StoredRun *stored); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredRun, stored_run_free)

#endif
