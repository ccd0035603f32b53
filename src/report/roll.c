#include "report/roll.h"

#include "base/digits.h"
#include "base/units.h"
#include "report/phrase.h"

enum {
    MANY_SUITES = 50,
    NOTABLE_US = G_USEC_PER_SEC,
    NOTABLE_BYTES = 1024 * 1024 * 1024,
    VERDICT_WIDTH = 11,
    WIDEST_NAME = 48,
    COUNT_WIDTH = 5,
    DURATION_WIDTH = 7,
};

struct Roll {
    Canvas *canvas;
    gboolean show_all;
    gboolean is_crowded;
    int name_width;
    GHashTable *added; /* Ids. */
    guint shown[VERDICT_COUNT];
    guint hidden[VERDICT_COUNT];
};

Roll *roll_new(Canvas *canvas, const GPtrArray *suite_ids, gboolean show_all)
{
    Roll *roll = g_new0(Roll, 1);
    roll->canvas = canvas;
    roll->show_all = show_all;
    roll->is_crowded = !show_all && suite_ids->len > MANY_SUITES;
    roll->added = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < suite_ids->len; i++) {
        int width = style_width(suite_ids->pdata[i]);
        roll->name_width = MAX(roll->name_width, MIN(width, WIDEST_NAME));
    }
    return roll;
}

void roll_free(Roll *roll)
{
    if (roll == NULL)
        return;
    g_hash_table_unref(roll->added);
    g_free(roll);
}

int roll_name_width(const Roll *roll)
{
    return roll->name_width;
}

static void put_verdict(Canvas *canvas, Verdict verdict)
{
    g_autofree char *word = phrase_verdict(verdict);
    g_string_append(canvas->text, "  ");
    canvas_put_padded(canvas, style_of_verdict(verdict), word, VERDICT_WIDTH - 1);
    g_string_append_c(canvas->text, ' ');
}

static void put_line(const Roll *roll, const SuiteResult *suite)
{
    Canvas *canvas = roll->canvas;
    put_verdict(canvas, suite->verdict);
    if (suite->verdict == VERDICT_SKIPPED || (suite->reused && suite->partial)) {
        canvas_put(canvas, PAINT_PLAIN, suite->id);
        g_string_append_c(canvas->text, '\n');
        return;
    }
    g_autoptr(GString) count = g_string_new(NULL);
    digits_append_grouped(count, suite->counts.total);
    g_autofree char *duration =
        suite->reused ? g_strdup("-") : units_format_duration(suite->duration_us);
    canvas_put_padded(canvas, PAINT_PLAIN, suite->id, roll->name_width);
    g_string_append_printf(canvas->text, " %*s %s%*s", COUNT_WIDTH, count->str,
                           suite->counts.total == 1 ? "test " : "tests", DURATION_WIDTH, duration);
    if (suite->peak_memory_bytes >= (roll->show_all ? 1 : NOTABLE_BYTES)) {
        g_autofree char *memory = units_format_size(suite->peak_memory_bytes);
        g_string_append_printf(canvas->text, "  %s", memory);
    }
    g_string_append_c(canvas->text, '\n');
}

void roll_add(Roll *roll, const SuiteResult *suite)
{
    if (!g_hash_table_add(roll->added, g_strdup(suite->id)))
        return;
    gboolean has_room = suite->verdict != VERDICT_PASSED && !suite->reused &&
                        roll->shown[suite->verdict] < MANY_SUITES;
    if (roll->is_crowded && !has_room && suite->duration_us < NOTABLE_US) {
        roll->hidden[suite->verdict]++;
        return;
    }
    roll->shown[suite->verdict]++;
    put_line(roll, suite);
}

void roll_finish(Roll *roll, const RunResult *run)
{
    if (g_hash_table_size(roll->added) < run->suites->len) {
        for (guint i = 0; i < run->suites->len; i++)
            roll_add(roll, run->suites->pdata[i]);
    }
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (roll->hidden[verdict] == 0)
            continue;
        put_verdict(roll->canvas, verdict);
        phrase_count(roll->canvas->text, roll->hidden[verdict],
                     roll->shown[verdict] > 0 ? "more suite" : "suite");
        g_string_append_c(roll->canvas->text, '\n');
        roll->hidden[verdict] = 0;
    }
}
