#include "mutation/schemata/warm.h"

#include "mutation/schemata/hangs.h"
#include "mutation/schemata/stable.h"

#include <string.h>

enum {
    /* For fewer, recording costs more than it saves. */
    LEAST_STRANDS = 3,
    /* And for fewer than one more with each few hosts, which are slower to start than tests. Past
     * the second number that is repaid however many there are. */
    HOSTS_FOR_A_STRAND = 4,
    ENOUGH_STRANDS = 40,
    /* Each test that is set aside makes the proof of a hang cheaper. After this many, looking for
     * more may take only as long as that proof would. */
    LEAST_SET_ASIDE = 8,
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
    GMutex lock;
    GPtrArray *built_tests;
} Warm;

/* One mutant's way through the tests that come to it. */
typedef struct {
    Warm *warm;
    Stable *stable;
    Suspect suspect;
    gint64 began_us;
    gboolean is_whole; /* All that come to it have been heard, so far. */
    gboolean went_over;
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
    Claim claim = {course->suspect.strand,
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
    if (bout->outcome == BOUT_FAILED || bout->outcome == BOUT_CIRCLE)
        claim(course, terms, bout, g_strdup(bout->reason));
    else if (bout->outcome == BOUT_STUCK)
        claim(course, terms, bout, g_strdup("the tests sat idle past their limit"));
    else
        return FALSE;
    return TRUE;
}

static void leave_to_naive(const Course *course)
{
    mill_mutant(course->warm->mill, course->suspect.strand)->why_naive = mill_may_not_end;
    course->warm->fates[course->suspect.strand->number] = FATE_SETTLED;
}

static void judge_suspect(const Course *course)
{
    Warm *warm = course->warm;
    const Suspect *suspect = &course->suspect;
    HangPlan plan = hangs_plan(warm->mill->campaign->lab, suspect);
    BoutTerms terms = {suspect->strand, &suspect->least, 1, TRUE, plan.share_us};
    if (plan.test == HANG_TEST_WHOLE || !stable_control(course->stable, &terms)) {
        leave_to_naive(course);
    } else if (plan.test == HANG_TEST_BUILT) {
        warm->fates[suspect->strand->number] = FATE_SETTLED;
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&warm->lock);
        g_ptr_array_add(warm->built_tests, hangs_keep(suspect, plan.share_us));
    } else {
        g_auto(Bout) bout = stable_fight(course->stable, &terms);
        if (bout.outcome == BOUT_SPUN)
            claim(course, &terms, &bout, hangs_describe(suspect, plan.share_us));
        else if (!claim_if_noticed(course, &terms, &bout))
            leave_to_naive(course);
    }
}

/* Takes out the tests before the one that went over. That one counts only if it had the limit to
 * itself. FALSE if the course is not worth going on with. */
static gboolean set_aside(Course *course, GPtrArray *tests, guint first, HostedTest *culprit)
{
    Suspect *suspect = &course->suspect;
    course->went_over = TRUE;
    guint place = 0;
    if (culprit == NULL || !g_ptr_array_find(tests, culprit, &place) || place < first ||
        culprit->host->rewrites_files)
        return FALSE;
    g_ptr_array_remove_range(tests, first, MAX(place - first, 1));
    if (place > first)
        return TRUE;
    if (suspect->count++ == 0 || culprit->hits < suspect->least->hits)
        suspect->least = culprit;
    return suspect->count < LEAST_SET_ASIDE ||
           g_get_monotonic_time() - course->began_us <
               hangs_plan(course->warm->mill->campaign->lab, suspect).cost_us;
}

/* A test that seems endless is set aside, since another may fail outright. Says whether one did. */
static gboolean run_course(Course *course, GPtrArray *tests)
{
    Warm *warm = course->warm;
    const Strand *strand = course->suspect.strand;
    const Host *host = NULL;
    for (guint first = 0, hosts = 0; first < tests->len;) {
        HostedTest *const *rest = (HostedTest *const *)tests->pdata + first;
        /* More would push each other out. */
        if (rest[0]->host != host && ++hosts > STABLE_MOST_HOSTS) {
            course->is_whole = FALSE;
            break;
        }
        host = rest[0]->host;
        BoutTerms terms = {strand, rest, 1, FALSE, lab_cpu_limit(warm->mill->campaign->lab)};
        while (first + terms.count < tests->len && rest[terms.count]->host == rest[0]->host)
            terms.count++;
        g_auto(Bout) bout = stable_fight(course->stable, &terms);
        if (bout.outcome == BOUT_FAILED && bout.culprit != NULL)
            atlas_learn(warm->atlas, strand, (HostedTest *const *)tests->pdata,
                        first + bout.extent);
        if (claim_if_noticed(course, &terms, &bout))
            return TRUE;
        if (bout.outcome != BOUT_OVER && bout.outcome != BOUT_SPUN) {
            course->is_whole &= bout.outcome == BOUT_PASSED && !bout.has_skipped;
            first += terms.count;
        } else if (!set_aside(course, tests, first,
                              bout.outcome == BOUT_OVER ? bout.culprit : NULL)) {
            break;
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
    Course course = {warm, warm->stables[worker], {strand}, g_get_monotonic_time(), TRUE};
    g_autoptr(GPtrArray) tests = atlas_choose(warm->atlas, strand, &course.is_whole);
    if (tests->len == 0 || run_course(&course, tests))
        return;
    if (course.went_over)
        judge_suspect(&course);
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
    host->rewrites_files = reply.has_rewritten;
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
    campaign_tally(((const Warm *)warm)->mill->campaign, line);
}

static void run_hosts(Warm *warm)
{
    Lab *lab = warm->mill->campaign->lab;
    guint host_count = atlas_hosts(warm->atlas)->len;
    guint least = MIN(LEAST_STRANDS + host_count / HOSTS_FOR_A_STRAND, ENOUGH_STRANDS);
    if (host_count == 0 || warm->strands->len < least)
        return;
    guint workers = lab_worker_count(lab);
    g_autofree Stable **stables = warm->stables = g_new(Stable *, workers);
    for (guint i = 0; i < workers; i++)
        stables[i] = stable_new(lab, i, host_count, handle_claim, warm);
    if (lab_each(lab,
                 &(LabBatch){"recording", MAX(host_count, workers), record_host, .data = warm}))
        lab_each(lab,
                 &(LabBatch){"mutants", warm->strands->len, try_strand, tally, warm, settle_rest});
    for (guint i = 0; i < workers; i++)
        stable_free(stables[i]);
}

void warm_try(Mill *mill, const GPtrArray *strands, GPtrArray *passed, GPtrArray *doubtful,
              GPtrArray *built_tests)
{
    const Campaign *campaign = mill->campaign;
    g_autofree Fate *fates = g_new0(Fate, mill->fabric->count);
    /* A host stops at the first failure. Nothing sweeps what is outside the views. */
    if (!campaign->by_test && !campaign->result->arrange && lab_is_sealed(campaign->lab)) {
        Warm warm = {mill, strands, atlas_new(mill->fabric->trial, strands, mill->fabric->count),
                     .fates = fates, .built_tests = built_tests};
        g_mutex_init(&warm.lock);
        run_hosts(&warm);
        g_mutex_clear(&warm.lock);
        atlas_free(warm.atlas);
    }
    for (guint i = 0; i < strands->len; i++) {
        Strand *strand = strands->pdata[i];
        if (fates[strand->number] != FATE_SETTLED)
            g_ptr_array_add(fates[strand->number] == FATE_PASSED ? passed : doubtful, strand);
    }
}
