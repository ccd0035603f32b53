#include "mutation/sample.h"

#include "base/diag.h"
#include "changes/digest.h"

typedef struct {
    guint64 number;
    guint place;
} Lot;

static gboolean parse_number(const char *option, const char *text, guint64 least, guint64 *number,
                             GError **error)
{
    if (text == NULL || g_ascii_string_to_unsigned(text, 10, least, G_MAXUINT32, number, NULL))
        return TRUE;
    diag_set(error, "%s takes a whole number from %u to %u, not '%s'", option, (guint)least,
             G_MAXUINT32, text);
    diag_next(error, "write, for example, --sample 200 --seed 7");
    return FALSE;
}

gboolean sample_parse(const char *size, const char *seed, Sample *sample, GError **error)
{
    if (size == NULL && seed != NULL) {
        diag_set(error, "--seed chooses a sample, and none was asked for");
        diag_next(error, "add --sample N, or leave out --seed");
        return FALSE;
    }
    guint64 count = 0;
    *sample = (Sample){.seed = 1};
    if (!parse_number("--sample", size, 1, &count, error) ||
        !parse_number("--seed", seed, 0, &sample->seed, error))
        return FALSE;
    sample->size = (guint)count;
    return TRUE;
}

static int compare_lots(gconstpointer first, gconstpointer second)
{
    const Lot *a = first;
    const Lot *b = second;
    return (a->number > b->number) - (a->number < b->number);
}

/* Each mutant draws its own lot, so an edit elsewhere changes little of the sample, and a larger
 * sample holds a smaller one. */
gboolean sample_keep(MutationResult *result, Sample sample)
{
    if (sample.size == 0 || sample.size >= result->mutants->len)
        return FALSE;
    gsize count = 0;
    g_autofree Mutant **all = (Mutant **)g_ptr_array_steal(result->mutants, &count);
    g_autoptr(GArray) lots = g_array_sized_new(FALSE, FALSE, sizeof(Lot), (guint)count);
    for (guint i = 0; i < count; i++)
        g_array_append_vals(lots, &(Lot){digest_text(sample.seed, all[i]->id), i}, 1);
    g_array_sort(lots, compare_lots);
    for (guint i = sample.size; i < count; i++)
        g_clear_pointer(&all[g_array_index(lots, Lot, i).place], mutant_free);
    for (guint i = 0; i < count; i++) {
        if (all[i] != NULL)
            g_ptr_array_add(result->mutants, all[i]);
    }
    g_ptr_array_add(result->notes, g_strdup_printf("a sample: %u of the %u mutants, with --seed %u",
                                                   sample.size, (guint)count, (guint)sample.seed));
    return TRUE;
}
