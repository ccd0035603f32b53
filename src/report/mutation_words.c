#include "report/mutation_words.h"

#include "base/digits.h"
#include "base/units.h"
#include "report/phrase.h"

#include <string.h>

enum {
    MOST_DIFF_LINES = 6,
    MOST_CONTEXT = 100, /* Bytes on each side of the change. */
};

char *mutation_tally(const MutationResult *result)
{
    guint counts[MUTANT_STATUS_COUNT];
    mutation_result_count(result, counts);
    GString *tally = g_string_new(NULL);
    phrase_count(tally, result->mutants->len, result->arrange ? "set-up statement" : "mutant");
    const char *separator = ": ";
    /* The pending come last. */
    for (int i = 1; i <= MUTANT_STATUS_COUNT; i++) {
        MutantStatus status = (MutantStatus)(i % MUTANT_STATUS_COUNT);
        if (counts[status] == 0)
            continue;
        g_string_append(tally, separator);
        digits_append_grouped(tally, counts[status]);
        g_string_append_printf(tally, " %s",
                               status == MUTANT_PENDING ? "not run" : mutant_status_name(status));
        separator = ", ";
    }
    g_autofree char *duration = units_format_duration(result->duration_us);
    g_string_append_printf(tally, " in %s", duration);
    return g_string_free(tally, FALSE);
}

static int commonest_first(gconstpointer a, gconstpointer b)
{
    return (int)((const Handover *)b)->count - (int)((const Handover *)a)->count;
}

GArray *mutation_count_engines(const MutationResult *result, guint counts[MUTANT_ENGINE_COUNT])
{
    memset(counts, 0, MUTANT_ENGINE_COUNT * sizeof *counts);
    GArray *handovers = g_array_new(FALSE, FALSE, sizeof(Handover));
    for (guint i = 0; i < result->mutants->len; i++) {
        const Mutant *mutant = result->mutants->pdata[i];
        counts[mutant->engine]++;
        if (mutant->engine != MUTANT_ENGINE_NAIVE || mutant->why_naive == NULL)
            continue;
        guint place = 0;
        while (place < handovers->len &&
               !g_str_equal(g_array_index(handovers, Handover, place).why, mutant->why_naive))
            place++;
        if (place == handovers->len)
            g_array_append_vals(handovers, &(Handover){mutant->why_naive}, 1);
        g_array_index(handovers, Handover, place).count++;
    }
    g_array_sort(handovers, commonest_first);
    return handovers;
}

char *mutation_engines(const MutationResult *result, guint most_reasons)
{
    guint counts[MUTANT_ENGINE_COUNT];
    g_autoptr(GArray) handovers = mutation_count_engines(result, counts);
    if (counts[MUTANT_ENGINE_SCHEMATA] == 0 && handovers->len == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    digits_append_grouped(text, counts[MUTANT_ENGINE_SCHEMATA]);
    g_string_append(text, " by schemata, ");
    digits_append_grouped(text, counts[MUTANT_ENGINE_NAIVE]);
    g_string_append(text, " by naive");
    for (guint i = 0; i < handovers->len && i <= most_reasons; i++) {
        const Handover *handover = &g_array_index(handovers, Handover, i);
        g_string_append(text, i == 0 ? " (" : "; ");
        if (i == most_reasons)
            g_string_append(text, "...");
        else
            g_string_append_printf(text, "%u: %s", handover->count, handover->why);
    }
    g_string_append(text, handovers->len > 0 ? ")" : "");
    return g_string_free(text, FALSE);
}

GPtrArray *mutation_escapes(const MutationResult *result)
{
    GPtrArray *escapes = g_ptr_array_new();
    for (MutantStatus status = MUTANT_SURVIVED; status <= MUTANT_UNREACHED; status++) {
        for (guint i = 0; i < result->mutants->len; i++) {
            if (((const Mutant *)result->mutants->pdata[i])->status == status)
                g_ptr_array_add(escapes, result->mutants->pdata[i]);
        }
    }
    return escapes;
}

const char *mutation_advice(const MutationResult *result)
{
    return result->arrange ? "assert what the statement is there for, or delete it"
                           : "add a test that fails with the change; if none can, put the comment\n"
                             "MUTANT_SURVIVES(equivalent): REASON above the statement";
}

char *mutant_title(const Mutant *mutant)
{
    if (mutant->test != NULL)
        return g_strconcat(mutant->test, mutant_escaped(mutant) ? " passes without this" : "",
                           NULL);
    return g_strconcat(mutant_operator_name(mutant->operator_),
                       mutant->function_name != NULL ? " in " : NULL, mutant->function_name, NULL);
}

static void put_side(GString *diff, char sign, const char *text, gsize indent)
{
    guint count = 0;
    for (const char *line = text; *line != '\0'; line += *line == '\n') {
        gsize blank = strspn(line, " \t\r");
        gsize length = strcspn(line, "\n");
        if (blank < length && count++ < MOST_DIFF_LINES) {
            gsize skipped = MIN(blank, indent);
            g_autofree char *shown = g_strchomp(g_strndup(line + skipped, length - skipped));
            g_string_append_printf(diff, "%c %s\n", sign, shown);
        }
        line += length;
    }
    if (count > MOST_DIFF_LINES) {
        g_string_append_printf(diff, "%c ... ", sign);
        phrase_count(diff, count - MOST_DIFF_LINES, "more line");
        g_string_append_c(diff, '\n');
    }
}

static gboolean is_inside_character(const char *at)
{
    return ((guchar)*at & 0xC0) == 0x80;
}

char *mutant_diff(const Mutant *mutant)
{
    const char *text = mutant->file->text;
    const char *start = text + mutant->in_text.start, *end = text + mutant->in_text.end;
    const char *first = start, *last = end;
    while (first > text && first[-1] != '\n' &&
           (start - first < MOST_CONTEXT || is_inside_character(first)))
        first--;
    while (*last != '\0' && *last != '\n' &&
           (last - end < MOST_CONTEXT || is_inside_character(last)))
        last++;
    g_autofree char *before = g_strdup_printf(
        "%s%.*s", first > text && first[-1] != '\n' ? "..." : "", (int)(start - first), first);
    g_autofree char *after = g_strdup_printf("%.*s%s", (int)(last - end), end,
                                             *last != '\0' && *last != '\n' ? "..." : "");
    g_autofree char *old = g_strconcat(before, mutant->original, after, NULL);
    g_autofree char *new = g_strconcat(before, mutant->replacement, after, NULL);

    GString *diff = g_string_new(NULL);
    put_side(diff, '-', old, strspn(old, " \t"));
    /* What only holds the place of a removed statement is not worth reading. */
    gboolean is_removal =
        mutant->operator_ == OPERATOR_STATEMENT || mutant->operator_ == OPERATOR_ARRANGE;
    if (!is_removal || before[strspn(before, " \t")] != '\0')
        put_side(diff, '+', new, strspn(old, " \t"));
    return g_string_free(diff, FALSE);
}
