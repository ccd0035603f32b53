#include "metrics/direction.h"

#include "base/regex.h"

/* "p95LatencyMs" gives "p95 latency ms", and "ops/s" gives "ops per s". */
static char *words_of(const char *text)
{
    GString *words = g_string_new(NULL);
    for (const char *at = text; *at != '\0'; at++) {
        if (at > text && g_ascii_isupper(*at) &&
            (!g_ascii_isupper(at[-1]) || g_ascii_islower(at[1])))
            g_string_append_c(words, ' ');
        if (*at == '/')
            g_string_append(words, " per ");
        else
            g_string_append_c(words, g_ascii_isalnum(*at) ? g_ascii_tolower(*at) : ' ');
    }
    return g_string_free(words, FALSE);
}

typedef struct {
    const char *words;
    MetricBetter better;
} Sign;

/* The first that matches decides: errors per second are bad, and bytes per second good. */
static const Sign signs[] = {
    {"errors?|failures?|failed|retries|retry|conflicts?|timeouts?|miss(es)?|dropped|latenc(y|ies)|"
     "alloc\\w*|collections|overhead",
     BETTER_LOWER},
    {"per +(s|sec|second|ms|min|minute|hour|h)|throughput|bandwidth|speed(up)?|[rqtf]ps|iops|"
     "[kmg]i?bps|ops +s(ec)?|[kmg]b +s|hz|(hit|success|request|frame) +rate|accuracy",
     BETTER_HIGHER},
    {"time|duration|elapsed|delay|(nano|micro|milli)?seconds|millis|secs?|[num]s|memory|rss|heap|"
     "bytes|size|[kmg]i?b|cycles|instructions",
     BETTER_LOWER},
    {"ops", BETTER_HIGHER},
    /* On their own, these are times. */
    {"p\\d+|mean|median|average|avg", BETTER_LOWER},
};

static gpointer compile_signs(gpointer patterns)
{
    for (gsize i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *pattern = g_strdup_printf("\\b(%s)\\b", signs[i].words);
        ((GRegex **)patterns)[i] = regex_new(pattern, 0, NULL);
    }
    return patterns;
}

static MetricBetter read_name(const char *name)
{
    static GRegex *patterns[G_N_ELEMENTS(signs)];
    static GOnce once = G_ONCE_INIT;
    g_once(&once, compile_signs, patterns);
    /* The last step that says anything decides, so "throughput.median" is a throughput. */
    const gsize weakest = G_N_ELEMENTS(signs) - 1;
    MetricBetter fallback = BETTER_UNKNOWN;
    g_auto(GStrv) steps = g_strsplit(name, ".", -1);
    for (guint step = g_strv_length(steps); step-- > 0;) {
        g_autofree char *words = words_of(steps[step]);
        gsize i = 0;
        while (i <= weakest && !g_regex_match(patterns[i], words, 0, NULL))
            i++;
        if (i < weakest)
            return signs[i].better;
        if (i == weakest)
            fallback = signs[i].better;
    }
    return fallback;
}

MetricBetter direction_of(const MetricGate *gate, const char *name, const char *unit)
{
    if (gate->better != BETTER_UNKNOWN)
        return gate->better;
    MetricBetter named = unit != NULL ? BETTER_LOWER : read_name(name);
    if (named != BETTER_UNKNOWN || gate->max.is_set == gate->min.is_set)
        return named;
    return gate->max.is_set ? BETTER_LOWER : BETTER_HIGHER;
}
