#include "runners/dotnet/worker.h"

#include "os/neighbours.h"
#include "runners/dotnet/vstest.h"
#include "tree/find.h"

#include <signal.h>
#include <string.h>

enum {
    LOOK_US = 500000,
    /* A host on a busy machine may need some of this to pass on a healthy worker's last results, */
    SILENCE_US = 10000000,
    /* and before the tests it has work of its own, between the processes that list them. */
    EARLY_SILENCE_US = 60000000,
};

gboolean dotnet_has_worker(const DotnetSession *session)
{
    return !session->lists && !session->module->uses_mtp &&
           dotnet_module_has_beside(session->module, "xunit.v3.core.dll");
}

typedef struct {
    const char *logs; /* How the path of this session's host's log starts. */
    long host;
    GHashTable *parents;
} Census;

static bool count_process(const OsNeighbour *process, void *data)
{
    Census *census = data;
    gboolean is_host = FALSE, is_ours = FALSE;
    for (gsize at = 0; at < process->arguments_length; at += strlen(process->arguments + at) + 1) {
        is_host |= strcmp(process->arguments + at, "--endpoint") == 0;
        is_ours |= g_str_has_prefix(process->arguments + at, census->logs);
    }
    if (is_host && is_ours)
        census->host = process->pid;
    g_hash_table_add(census->parents, GSIZE_TO_POINTER((gsize)process->parent));
    return true;
}

static gboolean host_is_childless(const DotnetSession *session)
{
    g_autofree char *logs = session_file(session, "vstest.");
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    Census census = {logs, 0, parents};
    os_neighbours_visit(count_process, &census);
    return census.host != 0 &&
           !g_hash_table_contains(parents, GSIZE_TO_POINTER((gsize)census.host));
}

static void read_progress(DotnetSession *session, int *messages, gboolean *is_testing)
{
    g_autoptr(DotnetSession) logged = NULL;
    if (session->through_console) {
        g_autofree char *log = session_file(session, VSTEST_LOG_NAME);
        session = logged = session_new(session->module, NULL);
        vstest_read_log(logged, log);
    }
    *messages = g_atomic_int_get(&session->messages);
    *is_testing = g_atomic_int_get(&session->is_testing);
}

static void look(DotnetSession *session, gint64 now)
{
    WorkerWatch *watch = &session->worker;
    int before = watch->messages;
    watch->messages = 0;
    watch->looked_us = now;
    if (!host_is_childless(session))
        return;
    read_progress(session, &watch->messages, &watch->was_testing);
    if (watch->messages != before)
        watch->silent_since_us = now;
    g_autoptr(GPtrArray) reports = tree_find(session->folder, "stacks.*.json");
    watch->has_crashed = reports->len > 0;
}

static gboolean is_silent_for(const WorkerWatch *watch, gint64 time_us)
{
    return watch->messages > 0 && watch->looked_us - watch->silent_since_us >= time_us;
}

gboolean dotnet_worker_is_lost(DotnetSession *session)
{
    const WorkerWatch *watch = &session->worker;
    gint64 now = g_get_monotonic_time();
    if (now - watch->looked_us >= LOOK_US)
        look(session, now);
    return is_silent_for(watch, watch->was_testing ? SILENCE_US : EARLY_SILENCE_US);
}

void dotnet_worker_explain(DotnetSession *session, StepEvidence *evidence)
{
    const WorkerWatch *watch = &session->worker;
    if (evidence->ending != ENDING_TIMED_OUT ||
        !is_silent_for(watch, watch->was_testing ? 0 : EARLY_SILENCE_US))
        return;
    /* Only the host learned its status. */
    evidence->ending = watch->has_crashed ? ENDING_SIGNALLED : ENDING_UNKNOWN;
    evidence->code = watch->has_crashed ? SIGABRT : 0;
}
