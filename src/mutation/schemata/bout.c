#include "mutation/schemata/bout.h"

#include <string.h>

enum {
    /* Passing the limit proves nothing, so it is low: a loop is spotted in a moment. */
    HIT_FACTOR = 2,
    LONGEST_TEST_FACTOR = 20,
    LONG_TEST_MARGIN = 1000000, /* Where that factor would take more than a moment. */
    HIT_MARGIN = 50000,
    /* A test that fails after this long at work may have run out of its framework's time. */
    SUSPECT_US = 500000,
    SUSPECT_FACTOR = 5,
    SIGNAL_KILL = 9,
};

void bout_clear(Bout *bout)
{
    g_clear_pointer(&bout->reason, g_free);
}

static gint64 hit_limit(const BoutTerms *terms)
{
    gint64 sum = terms->tests[0]->host->other_hits, most = sum;
    for (guint i = 0; i < terms->count; i++) {
        sum += terms->tests[i]->hits;
        most = MAX(most, terms->tests[i]->hits);
    }
    return HIT_FACTOR * sum + MIN(LONGEST_TEST_FACTOR * most, most + LONG_TEST_MARGIN) + HIT_MARGIN;
}

static char *write_order(const BoutTerms *terms)
{
    /* The most that every runtime can count to. */
    const gint64 no_limit = G_GINT64_CONSTANT(1) << 52;
    GString *order = g_string_new(NULL);
    g_string_printf(order, "run %" G_GINT64_FORMAT,
                    terms->has_no_hit_limit ? no_limit : MIN(hit_limit(terms), no_limit));
    if (terms->strand != NULL)
        g_string_append_printf(order, " %u", terms->strand->number);
    else
        g_string_append(order, " -");
    for (guint i = 0; i < terms->count; i++)
        g_string_append_printf(order, "%c%u", i > 0 ? ',' : ' ', terms->tests[i]->number);
    return g_string_free(order, FALSE);
}

typedef struct {
    const BoutTerms *terms;
    const SessionReply *reply;
    Bout bout;
    GHashTable *places; /* From a test's number to its place in the order, from 1. */
    guint passed;
    gboolean is_decided;
} Hearing;

static void decide(Hearing *hearing, BoutOutcome outcome, char *reason)
{
    hearing->is_decided = TRUE;
    hearing->bout.outcome = outcome;
    hearing->bout.reason = reason;
}

static void hear_failure(Hearing *hearing, const HostedTest *test, const char *words)
{
    char *message = NULL;
    gint64 duration_us = g_ascii_strtoll(words, &message, 10);
    gboolean is_slow = test != NULL && duration_us > SUSPECT_US &&
                       duration_us > SUSPECT_FACTOR * test->duration_us;
    gboolean may_be_late =
        (is_slow || trial_speaks_of_time(message)) && hearing->reply->idle_us < duration_us / 2;
    if (test == NULL || !g_atomic_int_get(&test->is_usable) || may_be_late)
        decide(hearing, BOUT_DOUBTFUL, NULL);
    else
        decide(hearing, BOUT_FAILED, g_strconcat(test->name, " failed", NULL));
}

static void hear_test(Hearing *hearing, const char *line)
{
    Bout *bout = &hearing->bout;
    char *rest = NULL;
    gpointer number = GUINT_TO_POINTER(g_ascii_strtoull(strchr(line, ' '), &rest, 10));
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(hearing->places, number));
    /* One that ends without having begun is a further row of the last that did. */
    if (place != 0 || g_str_has_prefix(line, "begin ") || bout->extent == 0)
        bout->extent = place != 0 ? MAX(bout->extent, place) : hearing->terms->count;
    bout->culprit = g_hash_table_lookup(hearing->terms->tests[0]->host->tests, number);
    if (g_str_has_prefix(rest, " failed")) {
        hear_failure(hearing, bout->culprit, rest + strlen(" failed"));
    } else if (g_str_has_prefix(line, "end ")) {
        hearing->passed += place != 0 && g_str_has_prefix(rest, " passed");
        bout->culprit = NULL;
    }
}

/* An early exit with 0 measures nothing, and SIGKILL may be the machine's doing. */
static void hear_death(Hearing *hearing, const char *line)
{
    gboolean is_signal = g_str_has_prefix(line, "died signal ");
    int code = (int)g_ascii_strtoll(strrchr(line, ' '), NULL, 10);
    if (code == (is_signal ? SIGNAL_KILL : 0))
        decide(hearing, BOUT_DOUBTFUL, NULL);
    else if (is_signal)
        decide(hearing, BOUT_FAILED, g_strconcat("was ended by ", os_signal_name(code), NULL));
    else
        decide(hearing, BOUT_FAILED, g_strdup_printf("exited with status %d", code));
}

static void hear(Hearing *hearing, const char *line)
{
    if (g_str_has_prefix(line, "begin ") || g_str_has_prefix(line, "end "))
        hear_test(hearing, line);
    else if (g_str_has_prefix(line, "died "))
        hear_death(hearing, line);
    else if (g_str_has_prefix(line, "error "))
        decide(hearing, BOUT_FAILED, g_utf8_make_valid(line + strlen("error "), -1));
    else if (g_str_equal(line, "over"))
        decide(hearing, BOUT_OVER, NULL);
    else if (g_str_equal(line, "circle"))
        decide(hearing, BOUT_CIRCLE, g_strdup("the tests go round in a circle, and cannot end"));
}

static BoutOutcome outcome_of(const Hearing *hearing)
{
    const SessionReply *reply = hearing->reply;
    /* A test may fail because its child was ended for that. */
    if (g_strv_contains((const char *const *)reply->lines, "over"))
        return BOUT_OVER;
    if (reply->excess == EXCESS_CPU || reply->excess == EXCESS_IDLE)
        return hearing->is_decided           ? BOUT_DOUBTFUL
               : reply->excess == EXCESS_CPU ? BOUT_SPUN
                                             : BOUT_STUCK;
    if (reply->excess != EXCESS_NONE || !reply->is_answered)
        return BOUT_DOUBTFUL;
    return hearing->is_decided ? hearing->bout.outcome : BOUT_PASSED;
}

Bout bout_fight(Session *session, const BoutTerms *terms)
{
    g_autofree char *order = write_order(terms);
    g_auto(SessionReply) reply = session_order(session, order, terms->cpu_us);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < terms->count; i++)
        g_hash_table_insert(places, GUINT_TO_POINTER(terms->tests[i]->number),
                            GUINT_TO_POINTER(i + 1));
    Hearing hearing = {terms, &reply, {.is_host_fit = reply.is_fit}, places};
    for (char **line = reply.lines; *line != NULL && !hearing.is_decided; line++)
        hear(&hearing, *line);
    Bout *bout = &hearing.bout;
    bout->outcome = outcome_of(&hearing);
    bout->has_skipped = hearing.passed < terms->count;
    /* Outside a test it may have been in the set-up of any that was still to come. */
    if (bout->culprit == NULL)
        bout->extent = terms->count;
    return *bout;
}
