#include "mutation/schemata/warm.h"

#include "base/units.h"
#include "mutation/schemata/stable.h"

#include <string.h>

enum {
    /* For fewer, recording costs more than it saves. */
    LEAST_STRANDS = 3,
    /* How much slower than the mutant's own build a woven loop is taken to be. */
    WOVEN_SLOWNESS = 4,
    LEAST_SPIN_US = 200000,
};

typedef enum {
    FATE_DOUBTFUL,
    FATE_PASSED,
    FATE_SETTLED, /* Or left to the naive engine. */
} Fate;

typedef struct {
    Mill *mill;
    const GPtrArray *strands;
    Atlas *atlas;
    Stable **stables; /* By worker. */
    Fate *fates;      /* By a strand's number. */
} Warm;

/* One mutant's way through the tests that come to it. */
typedef struct {
    Warm *warm;
    Stable *stable;
    const Strand *strand;
    gint64 began_us;
    GPtrArray *endless; /* HostedTest *: those that passed the hit limit. */
    gboolean is_whole;  /* All that come to it have been heard, so far. */
} Course;

static void handle_claim(const Claim *claim, gboolean stands, gpointer data)
{
    Warm *warm = data;
    warm->fates[claim->strand->number] = stands ? FATE_SETTLED : FATE_DOUBTFUL;
    if (!stands)
        return;
    g_autoptr(GPtrArray) killers = g_ptr_array_new();
    if (claim->killer != NULL) {
        g_ptr_array_add(killers, (gpointer)claim->suite);
        g_ptr_array_add(killers, (gpointer)claim->killer);
    }
    MutantStatus status = claim->outcome == BOUT_FAILED ? MUTANT_KILLED : MUTANT_HUNG;
    g_atomic_int_set(&warm->mill->fails, GATE_OPEN);
    campaign_enter(
        warm->mill->campaign, mill_mutant(warm->mill, claim->strand),
        &(LedgerEntry){status, claim->reason, killers, claim->duration_us, MUTANT_ENGINE_SCHEMATA});
}

/* Takes `reason`. */
static void claim(const Course *course, const BoutTerms *terms, const Bout *bout, char *reason)
{
    const char *suite = terms->tests[0]->host->footprint->suite;
    g_autofree char *plain = reason;
    Claim claim = {course->strand,
                   bout->outcome,
                   g_strconcat(suite, ": ", plain, NULL),
                   suite,
                   .tests = g_ptr_array_sized_new(bout->extent),
                   .duration_us = g_get_monotonic_time() - course->began_us};
    if (bout->outcome == BOUT_FAILED)
        claim.killer = bout->culprit != NULL ? bout->culprit->name : suite;
    for (guint i = 0; i < bout->extent; i++)
        g_ptr_array_add(claim.tests, terms->tests[i]);
    stable_claim(course->stable, claim);
}

/* Whether the bout gave a claim. */
static gboolean claim_if_noticed(const Course *course, const BoutTerms *terms, const Bout *bout)
{
    if (bout->outcome == BOUT_FAILED)
        claim(course, terms, bout, g_strdup(bout->reason));
    else if (bout->outcome == BOUT_STUCK)
        claim(course, terms, bout, g_strdup("the tests sat idle past their limit"));
    return bout->outcome == BOUT_FAILED || bout->outcome == BOUT_STUCK;
}

/* All the tests together get the lab's limit, so each of those that seem endless has a share. */
static gint64 share_of_limit(const Course *course)
{
    gint64 limit_us = lab_cpu_limit(course->warm->mill->campaign->lab);
    return MAX(WOVEN_SLOWNESS * limit_us / course->endless->len, LEAST_SPIN_US);
}

static void leave_to_naive(const Course *course)
{
    mill_mutant(course->warm->mill, course->strand)->why_naive = mill_may_not_end;
    course->warm->fates[course->strand->number] = FATE_SETTLED;
}

/* A hit count cannot tell slow from endless. If the least of those tests outlasts its share, all
 * of them would outlast the limit. */
static void judge_endless(const Course *course)
{
    const Lab *lab = course->warm->mill->campaign->lab;
    HostedTest *least = course->endless->pdata[0];
    for (guint i = 1; i < course->endless->len; i++) {
        HostedTest *test = course->endless->pdata[i];
        least = test->hits < least->hits ? test : least;
    }
    BoutTerms terms = {course->strand, &least, 1, TRUE, share_of_limit(course)};
    if (course->endless->len < 2 ||
        terms.cpu_us > lab_cpu_limit(lab) + lab_usual(lab)->build_cpu_us) {
        leave_to_naive(course);
        return;
    }
    g_auto(Bout) bout = stable_fight(course->stable, &terms);
    g_autofree char *share = units_format_duration(terms.cpu_us);
    if (bout.outcome == BOUT_SPUN)
        claim(
            course, &terms, &bout,
            g_strdup_printf("%u tests passed the hit limit, and the least took over %s of CPU time",
                            course->endless->len, share));
    else if (!claim_if_noticed(course, &terms, &bout))
        leave_to_naive(course);
}

/* A framework may run its tests in an order of its own, so any but the culprit may be left. */
static void set_aside(Course *course, GPtrArray *tests, guint first, const Bout *bout)
{
    guint place = 0;
    if (!g_ptr_array_find(tests, bout->culprit, &place) || place < first) {
        course->is_whole = FALSE;
        place = first;
    }
    g_ptr_array_add(course->endless, tests->pdata[place]);
    g_ptr_array_remove_range(tests, first, place + 1 - first);
}

/* A test that seems endless is set aside, since another may fail outright. Says whether the course
 * came to an end. */
static gboolean run_course(Course *course, GPtrArray *tests)
{
    Warm *warm = course->warm;
    for (guint first = 0; first < tests->len;) {
        HostedTest *const *rest = (HostedTest *const *)tests->pdata + first;
        BoutTerms terms = {course->strand, rest, 1, FALSE,
                           lab_cpu_limit(warm->mill->campaign->lab)};
        while (first + terms.count < tests->len && rest[terms.count]->host == rest[0]->host)
            terms.count++;
        g_auto(Bout) bout = stable_fight(course->stable, &terms);
        if (bout.outcome == BOUT_FAILED && bout.culprit != NULL)
            atlas_learn(warm->atlas, course->strand, (HostedTest *const *)tests->pdata,
                        first + bout.extent);
        if (claim_if_noticed(course, &terms, &bout))
            return TRUE;
        if (bout.outcome == BOUT_SPUN || (bout.outcome == BOUT_OVER && bout.culprit == NULL)) {
            leave_to_naive(course);
            return TRUE;
        }
        if (bout.outcome == BOUT_OVER) {
            set_aside(course, tests, first, &bout);
            if (g_get_monotonic_time() - course->began_us > share_of_limit(course))
                return FALSE;
        } else {
            course->is_whole &= bout.outcome == BOUT_PASSED && !bout.has_skipped;
            first += terms.count;
        }
    }
    return FALSE;
}

static gboolean is_hosted(const Warm *warm, const Strand *strand)
{
    const GPtrArray *footprints = warm->mill->footprints[strand->counter];
    for (guint i = 0; i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];
        if (footprint->suite != NULL && !atlas_covers(warm->atlas, footprint))
            return FALSE;
    }
    return TRUE;
}

static void try_strand(Lab *lab G_GNUC_UNUSED, guint worker, guint item, gpointer data)
{
    Warm *warm = data;
    const Strand *strand = warm->strands->pdata[item];
    g_autoptr(GPtrArray) endless = g_ptr_array_new();
    Course course = {warm, warm->stables[worker], strand, g_get_monotonic_time(), endless, TRUE};
    g_autoptr(GPtrArray) tests = atlas_choose(warm->atlas, strand, &course.is_whole);
    if (tests->len == 0 || run_course(&course, tests))
        return;
    if (endless->len > 0)
        judge_endless(&course);
    else if (course.is_whole && is_hosted(warm, strand))
        warm->fates[strand->number] = FATE_PASSED;
}

static void settle_rest(Lab *lab G_GNUC_UNUSED, guint worker, gpointer warm)
{
    stable_settle(((Warm *)warm)->stables[worker]);
}

static char *describe_silence(const SessionReply *reply)
{
    for (char **line = reply->lines; *line != NULL; line++) {
        if (g_str_has_prefix(*line, "gone ") && (*line)[strlen("gone ")] != '\0') {
            g_autofree char *words = g_utf8_make_valid(*line + strlen("gone "), -1);
            return g_strconcat("it ended with: ", words, NULL);
        }
    }
    return g_strdup(reply->excess != EXCESS_NONE ? "it passed a limit" : "it ended early");
}

static void record_host(Lab *lab, guint worker, guint item, gpointer data)
{
    Warm *warm = data;
    const GPtrArray *hosts = atlas_hosts(warm->atlas);
    Host *host = hosts->pdata[item % hosts->len];
    if (item >= hosts->len) {
        stable_start(warm->stables[worker], host);
        return;
    }
    g_auto(SessionReply) reply = stable_record(warm->stables[worker], host);
    g_autofree char *fault = NULL;
    if (reply.is_answered && reply.excess == EXCESS_NONE)
        fault = atlas_record(warm->atlas, host, reply.lines, lab_reference(lab)->run);
    else
        fault = describe_silence(&reply);
    if (fault != NULL && !lab_is_stopped(lab))
        lab_note(lab, "%s starts anew for each mutant, since a warm host did not serve (%s)",
                 host->footprint->suite, fault);
}

static void tally(GString *line, gpointer warm)
{
    mill_tally(line, ((const Warm *)warm)->mill);
}

static void run_hosts(Warm *warm)
{
    Lab *lab = warm->mill->campaign->lab;
    guint host_count = atlas_hosts(warm->atlas)->len;
    guint workers = lab_worker_count(lab);
    g_autofree Stable **stables = warm->stables = g_new(Stable *, workers);
    for (guint i = 0; i < workers; i++)
        stables[i] = stable_new(lab, i, host_count, handle_claim, warm);
    if (host_count > 0 && lab_each(lab, &(LabBatch){"recording", MAX(host_count, workers),
                                                    record_host, .data = warm}))
        lab_each(lab,
                 &(LabBatch){"mutants", warm->strands->len, try_strand, tally, warm, settle_rest});
    for (guint i = 0; i < workers; i++)
        stable_free(stables[i]);
}

void warm_try(Mill *mill, const GPtrArray *strands, GPtrArray *passed, GPtrArray *doubtful)
{
    const Campaign *campaign = mill->campaign;
    g_autofree Fate *fates = g_new0(Fate, mill->fabric->count);
    /* A host stops at the first failure. Nothing sweeps what is outside the views. */
    if (strands->len >= LEAST_STRANDS && !campaign->by_test && !campaign->result->arrange &&
        lab_is_sealed(campaign->lab)) {
        Warm warm = {mill, strands, atlas_new(mill->fabric->trial, strands, mill->fabric->count),
                     .fates = fates};
        run_hosts(&warm);
        atlas_free(warm.atlas);
    }
    for (guint i = 0; i < strands->len; i++) {
        Strand *strand = strands->pdata[i];
        if (fates[strand->number] != FATE_SETTLED)
            g_ptr_array_add(fates[strand->number] == FATE_PASSED ? passed : doubtful, strand);
    }
}
