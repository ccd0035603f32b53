/* session.h: one module's run or listing, and what its process has reported so far.
 *
 * A test process reports over a loopback connection, as it does to `dotnet test` or an editor. A
 * thread of the session holds that conversation while the engine runs the step. */
#ifndef RUNNERS_DOTNET_SESSION_H
#define RUNNERS_DOTNET_SESSION_H

#include "base/json.h"
#include "base/xml.h"
#include "model/filter.h"
#include "os/loopback.h"
#include "runners/dotnet/module.h"

/* For worker.c. */
typedef struct {
    gboolean is_watched;
    gint64 looked_us, silent_since_us;
    int messages; /* How many had come at the last look if the host had no worker, or else 0. */
    gboolean was_testing, has_crashed;
} WorkerWatch;

typedef struct DotnetSession {
    const DotnetModule *module;
    char *folder; /* For its logs and reports. */
    char
        *plain_folder; /* NULL, or a temporary one for the settings, which ends with the session. */
    gboolean lists;
    XmlNode *settings;
    char *settings_file;     /* NULL, or the user's runsettings that `settings` began as. */
    char *nunit_copy_folder; /* NULL, or where the user's settings want NUnit's own report. */
    char *filter_text;       /* NULL, or a filter for the adapter to apply. */
    Filter *filter;          /* NULL, or one to apply to what is discovered. */
    GHashTable *names;       /* NULL, or the set of cases asked for. */
    GHashTable *methods;     /* With `names`: those names without their arguments. */
    gboolean is_narrowed;    /* By any of the above. */
    char *names_file;        /* NULL, or where to list the cases that it reports. */
    gint64 case_limit_us;
    gboolean through_console; /* `dotnet test` holds the conversation, and logs it. */

    Report *report;
    GString *log;         /* What the adapter would have had `dotnet test` print. */
    gboolean is_complete; /* The process said that it had reported everything. */
    /* Atomic, and under VSTest only. */
    gint messages;
    gint is_testing; /* xUnit has said that its tests began, and not that they ended. */
    WorkerWatch worker;

    /* For session.c, and for `converse` to read. */
    OsLoopback *loopback;
    void (*converse)(struct DotnetSession *session);
    GThread *thread;
    GString *unread;
    gint is_over;
    GMutex lock;         /* Guards `running`. */
    GHashTable *running; /* Case name to the monotonic time of its start. */
} DotnetSession;

DotnetSession *session_new(const DotnetModule *module, char *folder); /* Takes `folder`. */
void session_free(DotnetSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DotnetSession, session_free)
char *session_file(const DotnetSession *session, const char *name);
/* Saves `settings` in its folder, and gives the path. */
char *session_write_settings(const DotnetSession *session, GError **error);

/* Opens a port and calls `converse` on a new thread. */
gboolean session_listen(DotnetSession *session, void (*converse)(DotnetSession *), int *port,
                        GError **error);
/* Once the process has ended: waits until all that it sent is taken in. */
void session_finish(DotnetSession *session);

/* For `converse`. Each gives FALSE or NULL once the process is gone. */
gboolean session_accept(DotnetSession *session);
gboolean session_send(DotnetSession *session, const char *bytes, gsize length);
/* The unread bytes, at least `length` of them, with a NUL after them. */
const char *session_peek(DotnetSession *session, gsize length);
/* Consumes a header and the JSON after it. */
Json *session_take(DotnetSession *session, gsize header_length, gsize length);

void session_case_began(DotnetSession *session, const char *name);
void session_case_ended(DotnetSession *session, const char *name);
/* Any thread: whether a case has run for longer than `case_limit_us`. */
gboolean session_is_overdue(DotnetSession *session);
/* Any thread: adds copies of the names of the cases in progress. */
void session_name_running(DotnetSession *session, GPtrArray *names);
/* Makes the cases in progress the report's unfinished ones. */
void session_name_unfinished(DotnetSession *session);

/* An error that the framework logged outside any case. */
void session_add_error(DotnetSession *session, const char *text);
void session_log(DotnetSession *session, const char *text);

#endif
