#include "mutation/schemata/stable.h"

#include <string.h>

enum {
    MOST_WAITING = 64,
    /* So that the progress line moves, and an interrupt loses little. */
    LONGEST_WAIT_US = 5000000,
    /* Times that a host may fail to start, or fail a control outside any test. */
    MOST_FAULTS = 3,
    RECORDING_FACTOR = 4,
};

typedef struct {
    Host *host;
    Session *session; /* May be NULL. */
    gint64 used_at_us, memory_bytes;
    GArray *waiting; /* Claim, all from this session. */
    gint64 waits_since_us;
    /* How many claims may wait. They are lost with the session, so it grows while that lasts. */
    guint patience;
    gboolean was_new, has_lost_host; /* In the last fight. */
} Stall;

struct Stable {
    Lab *lab;
    guint worker;
    ClaimHandler handle;
    gpointer data;
    Stall *stalls;
    guint count;
};

static void claim_clear(gpointer data)
{
    Claim *claim = data;
    g_free(claim->reason);
    g_ptr_array_unref(claim->tests);
}

static GArray *claims_new(void)
{
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    g_array_set_clear_func(claims, claim_clear);
    return claims;
}

Stable *stable_new(Lab *lab, guint worker, guint host_count, ClaimHandler handle, gpointer data)
{
    Stable *stable = g_new(Stable, 1);
    *stable = (Stable){lab, worker, handle, data, g_new0(Stall, host_count), host_count};
    for (guint i = 0; i < host_count; i++)
        stable->stalls[i] = (Stall){.waiting = claims_new(), .patience = 4};
    return stable;
}

void stable_free(Stable *stable)
{
    for (guint i = 0; i < stable->count; i++) {
        session_close(stable->stalls[i].session);
        g_array_unref(stable->stalls[i].waiting);
    }
    g_free(stable->stalls);
    g_free(stable);
}

static void note_fault(Host *host)
{
    if (g_atomic_int_add(&host->faults, 1) + 1 >= MOST_FAULTS)
        g_atomic_int_set(&host->is_usable, FALSE);
}

static void settle(Stable *stable, Stall *stall);

static void make_room(Stable *stable)
{
    for (;;) {
        Stall *oldest = NULL;
        guint open = 0;
        gint64 memory_bytes = 0;
        for (Stall *stall = stable->stalls; stall < stable->stalls + stable->count; stall++) {
            if (stall->session == NULL)
                continue;
            open++;
            memory_bytes += stall->memory_bytes;
            if (oldest == NULL || stall->used_at_us < oldest->used_at_us)
                oldest = stall;
        }
        if (oldest == NULL ||
            (open < STABLE_MOST_HOSTS && memory_bytes < session_memory_to_use(stable->lab)))
            return;
        settle(stable, oldest);
        g_clear_pointer(&oldest->session, session_close);
    }
}

static void start(Stable *stable, Stall *stall, SessionReply *reply)
{
    stall->session = session_open(stable->lab, stable->worker, stall->host->step, reply);
    stall->memory_bytes = MAX(stall->memory_bytes, reply->memory_bytes);
    if (stall->session == NULL)
        note_fault(stall->host);
}

static Stall *stall_for(Stable *stable, Host *host)
{
    Stall *stall = &stable->stalls[host->place];
    stall->host = host;
    stall->used_at_us = g_get_monotonic_time();
    if (stall->session == NULL)
        make_room(stable);
    return stall;
}

SessionReply stable_record(Stable *stable, Host *host)
{
    Stall *stall = stall_for(stable, host);
    SessionReply reply;
    start(stable, stall, &reply);
    if (stall->session == NULL)
        return reply;
    session_reply_clear(&reply);
    reply = session_order(stall->session, "record", RECORDING_FACTOR * lab_cpu_limit(stable->lab));
    stall->memory_bytes = MAX(stall->memory_bytes, reply.memory_bytes);
    if (!reply.is_fit)
        g_clear_pointer(&stall->session, session_close);
    return reply;
}

void stable_start(Stable *stable, Host *host)
{
    Stall *stall = stall_for(stable, host);
    g_auto(SessionReply) reply = {0};
    if (stall->session == NULL)
        start(stable, stall, &reply);
}

static Bout fight(Stable *stable, Stall *stall, const BoutTerms *terms)
{
    g_auto(SessionReply) reply = {0};
    if (stall->session == NULL && g_atomic_int_get(&stall->host->is_usable))
        start(stable, stall, &reply);
    if (stall->session == NULL)
        return (Bout){BOUT_DOUBTFUL};
    Bout bout = bout_fight(stall->session, terms);
    if (!bout.is_host_fit)
        g_clear_pointer(&stall->session, session_close);
    return bout;
}

static BoutTerms terms_of(const Stable *stable, const Claim *claim)
{
    return (BoutTerms){claim->strand, (HostedTest *const *)claim->tests->pdata, claim->tests->len,
                       FALSE, lab_cpu_limit(stable->lab)};
}

/* A test that fails with nothing on is never asked again, and nor is that process. */
static gboolean control(Stable *stable, Stall *stall, BoutTerms terms)
{
    terms = (BoutTerms){NULL, terms.tests, terms.count, TRUE, lab_cpu_limit(stable->lab)};
    g_auto(Bout) bout = fight(stable, stall, &terms);
    if (bout.outcome == BOUT_PASSED && !bout.has_skipped)
        return TRUE;
    if (bout.culprit != NULL)
        g_atomic_int_set(&bout.culprit->is_usable, FALSE);
    else if (bout.outcome != BOUT_PASSED)
        note_fault(stall->host);
    g_clear_pointer(&stall->session, session_close);
    return FALSE;
}

/* For a claim whose session is gone, and so cannot have its control. */
static gboolean prove_afresh(Stable *stable, Stall *stall, const Claim *claim)
{
    BoutTerms terms = terms_of(stable, claim);
    g_auto(Bout) bout = fight(stable, stall, &terms);
    return bout.outcome == claim->outcome;
}

static gboolean starts_with(const GPtrArray *tests, const GPtrArray *first)
{
    return tests->len >= first->len &&
           memcmp(tests->pdata, first->pdata, first->len * sizeof(gpointer)) == 0;
}

static int longest_first(gconstpointer a, gconstpointer b)
{
    return (int)((const Claim *)b)->tests->len - (int)((const Claim *)a)->tests->len;
}

static void settle(Stable *stable, Stall *stall)
{
    g_autoptr(GArray) claims = stall->waiting;
    stall->waiting = claims_new();
    g_array_sort(claims, longest_first);
    g_autoptr(GPtrArray) passed = g_ptr_array_new();
    gboolean is_lost = FALSE;
    for (guint i = 0; i < claims->len && !lab_is_stopped(stable->lab); i++) {
        const Claim *claim = &g_array_index(claims, Claim, i);
        is_lost |= stall->session == NULL;
        gboolean stands = FALSE;
        for (guint n = 0; !stands && n < passed->len; n++)
            stands = starts_with(passed->pdata[n], claim->tests);
        if (!stands && (!is_lost || prove_afresh(stable, stall, claim))) {
            stands = control(stable, stall, terms_of(stable, claim));
            if (stands && !is_lost)
                g_ptr_array_add(passed, claim->tests);
        }
        stable->handle(claim, stands, stable->data);
    }
    if (claims->len > 0)
        stall->patience = is_lost ? 1 : MIN(2 * stall->patience, MOST_WAITING);
}

void stable_settle(Stable *stable)
{
    for (guint i = 0; i < stable->count; i++)
        settle(stable, &stable->stalls[i]);
}

gboolean stable_control(Stable *stable, const BoutTerms *terms)
{
    Stall *stall = stall_for(stable, terms->tests[0]->host);
    settle(stable, stall);
    return control(stable, stall, *terms);
}

Bout stable_fight(Stable *stable, const BoutTerms *terms)
{
    Stall *stall = stall_for(stable, terms->tests[0]->host);
    if (stall->waiting->len > 0 && stall->used_at_us - stall->waits_since_us > LONGEST_WAIT_US)
        settle(stable, stall);
    stall->was_new = stall->session == NULL;
    Bout bout = fight(stable, stall, terms);
    stall->has_lost_host = stall->session == NULL;
    if (stall->has_lost_host)
        settle(stable, stall);
    return bout;
}

void stable_claim(Stable *stable, Claim claim)
{
    Stall *stall = &stable->stalls[((HostedTest *)claim.tests->pdata[0])->host->place];
    if (stall->has_lost_host) {
        gboolean stands = claim.outcome == BOUT_SPUN ||
                          ((stall->was_new || prove_afresh(stable, stall, &claim)) &&
                           control(stable, stall, terms_of(stable, &claim)));
        stable->handle(&claim, stands, stable->data);
        claim_clear(&claim);
        return;
    }
    if (stall->waiting->len == 0)
        stall->waits_since_us = g_get_monotonic_time();
    g_array_append_val(stall->waiting, claim);
    if (stall->waiting->len >= stall->patience)
        settle(stable, stall);
}
