#include "base/units.h"

#include "base/diag.h"

#include <string.h>

#define KIB ((gint64)1024)
#define MIB (KIB * KIB)
/* Leaves room to add a quantity to a clock reading, or to turn it into nanoseconds. */
#define LARGEST_QUANTITY 4e15

typedef struct {
    const char *names; /* Each between spaces. */
    gint64 factor;
} Unit;

typedef struct {
    const char *noun;
    const char *examples;
    const Unit *units;
} Measure;

static const Unit time_units[] = {
    {" ms msec millisecond milliseconds ", G_TIME_SPAN_MILLISECOND},
    {" s sec secs second seconds ", G_TIME_SPAN_SECOND},
    {" m min mins minute minutes ", G_TIME_SPAN_MINUTE},
    {" h hr hrs hour hours ", G_TIME_SPAN_HOUR},
    {" d day days ", G_TIME_SPAN_DAY},
    {NULL},
};

static const Unit size_units[] = {
    {" b byte bytes ", 1},     {" kb ", 1000},
    {" mb ", 1000000},         {" gb ", 1000000000},
    {" tb ", 1000000000000},   {" kib ki ", KIB},
    {" mib mi ", MIB},         {" gib gi ", (KIB * MIB)},
    {" tib ti ", (MIB * MIB)}, {NULL},
};

static const Measure duration = {"duration", "250ms, 90s, 4m or 1h30m", time_units};
static const Measure size = {"size", "512KiB, 700MiB or 2GB", size_units};

static gboolean refuse(const Measure *measure, const char *text, const char *why, GError **error)
{
    diag_set(error, "'%.60s' is not a %s%s", text, measure->noun, why);
    return diag_next(error, "write it like %s", measure->examples);
}

static gint64 unit_factor(const Measure *measure, const char *name, gsize length)
{
    g_autofree char *lower = g_ascii_strdown(name, (gssize)length);
    g_autofree char *word = g_strconcat(" ", lower, " ", NULL);
    for (const Unit *unit = measure->units; unit->names != NULL; unit++) {
        if (strstr(unit->names, word) != NULL)
            return unit->factor;
    }
    return 0;
}

/* A comma before exactly three digits may be a decimal comma or part thousands. */
static double read_number(const char **cursor, gboolean *ambiguous)
{
    const char *at = *cursor;
    double number = 0;
    for (; g_ascii_isdigit(*at); at++)
        number = number * 10 + (*at - '0');
    if ((*at == '.' || *at == ',') && g_ascii_isdigit(at[1])) {
        *ambiguous = *at == ',' && number > 0 && strspn(at + 1, "0123456789") == 3;
        double weight = 1;
        for (at++; g_ascii_isdigit(*at); at++) {
            weight /= 10;
            number += weight * (*at - '0');
        }
    }
    *cursor = at;
    return number;
}

static gboolean parse(const Measure *measure, const char *text, gint64 *result, GError **error)
{
    double sum = 0;
    const char *at = text + strspn(text, " \t");
    do {
        const char *start = at;
        gboolean ambiguous = FALSE;
        double number = read_number(&at, &ambiguous);
        if (at == start)
            return refuse(measure, text, "", error);
        if (ambiguous)
            return refuse(measure, text, ": its comma could mean decimals or thousands", error);
        at += strspn(at, " \t");
        if (*at == '\0')
            return refuse(measure, text, ": it has no unit", error);
        gsize length = 0;
        while (g_ascii_isalpha(at[length]))
            length++;
        gint64 factor = unit_factor(measure, at, length);
        if (factor == 0)
            return refuse(measure, text, length > 0 ? ": its unit is not known" : "", error);
        sum += number * (double)factor;
        at += length + strspn(at + length, " \t");
    } while (*at != '\0');
    if (!(sum <= LARGEST_QUANTITY))
        return refuse(measure, text, ": it is too large", error);
    *result = (gint64)(sum + 0.5);
    return TRUE;
}

gboolean units_parse_duration(const char *text, gint64 *microseconds, GError **error)
{
    return parse(&duration, text, microseconds, error);
}

gboolean units_parse_size(const char *text, gint64 *bytes, GError **error)
{
    return parse(&size, text, bytes, error);
}

gboolean units_parse_percentage(const char *text, double *percent, GError **error)
{
    static const Measure percentage = {"percentage from 0 to 100", "80% or 72.5%"};
    g_autofree char *number = g_strstrip(g_strdelimit(g_strdup(text), ",", '.'));
    char *end;
    *percent = g_ascii_strtod(number, &end);
    const char *unit = end + strspn(end, " ");
    if (end == number || !(*percent >= 0 && *percent <= 100) ||
        (*unit != '\0' && strcmp(unit, "%") != 0))
        return refuse(&percentage, text, "", error);
    if (*unit == '\0' && *percent > 0 && *percent <= 1)
        return refuse(&percentage, text, ": with no % it could be a share of 1", error);
    return TRUE;
}

char *units_format_duration(gint64 microseconds)
{
    microseconds = MAX(microseconds, 0);
    gint64 tenths = (microseconds + G_TIME_SPAN_SECOND / 20) / (G_TIME_SPAN_SECOND / 10);
    if (tenths < 600)
        return g_strdup_printf("%d.%ds", (int)(tenths / 10), (int)(tenths % 10));
    gint64 seconds = (microseconds + G_TIME_SPAN_SECOND / 2) / G_TIME_SPAN_SECOND;
    if (seconds < 3600)
        return g_strdup_printf("%dm %02ds", (int)(seconds / 60), (int)(seconds % 60));
    gint64 minutes = (seconds + 30) / 60;
    return g_strdup_printf("%" G_GINT64_FORMAT "h %02dm", minutes / 60, (int)(minutes % 60));
}

char *units_format_size(gint64 bytes)
{
    const char *name = bytes >= MIB ? "MiB" : bytes >= KIB ? "KiB" : "B";
    gint64 unit = bytes >= MIB ? MIB : bytes >= KIB ? KIB : 1;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GINT64_FORMAT, (MAX(bytes, 0) + unit / 2) / unit);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_string_append_printf(text, " %s", name);
    return g_string_free(text, FALSE);
}
