#include "mutation/schemata/fabric.h"

#include "base/out_file.h"
#include "base/parallel.h"
#include "mutation/harmless.h"
#include "mutation/rewrite.h"
#include "mutation/schemata/rollback.h"
#include "workspace/paths.h"

enum {
    /* A build may stop at its first error. Each round costs about as much as one naive mutant. */
    LEAST_ROUNDS = 4,
    STRANDS_FOR_A_ROUND = 10,
    STRANDS_FOR_A_SEARCH = 5,
    /* What counters may add to the tests' CPU time, before the lab multiplies it. */
    SLOWING_FACTOR = 4,
    SLOWING_MARGIN_US = 10000000,
};

const char fabric_not_compiled[] = "it does not compile when woven";
const char fabric_differs[] = "the woven build fails with it in";

void cloth_refuse(Cloth *cloth, const char *why)
{
    for (guint i = 0; i < cloth->count; i++) {
        if (cloth->strands[i].refusal == NULL)
            cloth->strands[i].refusal = why;
    }
    g_clear_pointer(&cloth->woven, g_bytes_unref);
    cloth->is_stale = FALSE;
}

void fabric_refuse(Fabric *fabric, const char *why)
{
    for (guint i = 0; i < fabric->cloth_count; i++)
        cloth_refuse(&fabric->cloths[i], why);
}

Fabric *fabric_new(const MutationResult *result, const char *root)
{
    guint count = result->mutants->len;
    Fabric *fabric = g_new(Fabric, 1);
    *fabric = (Fabric){g_new0(Strand, count), g_new0(char *, count), count,
                       g_new0(Cloth, count),  .root = root,          .horizon = count};
    Cloth *cloth = NULL;
    for (guint i = 0; i < count; i++) {
        const Mutant *mutant = result->mutants->pdata[i];
        fabric->strands[i] = (Strand){mutant, i};
        if (cloth == NULL || cloth->file != mutant->file) {
            cloth = &fabric->cloths[fabric->cloth_count++];
            *cloth = (Cloth){mutant->file, weaver_for(mutant->file->language), &fabric->strands[i],
                             .is_stale = TRUE};
        }
        cloth->count++;
    }
    for (guint i = 0; i < fabric->cloth_count; i++) {
        if (fabric->cloths[i].weaver == NULL)
            cloth_refuse(&fabric->cloths[i], "its language has no schemata");
    }
    return fabric;
}

void fabric_free(Fabric *fabric)
{
    if (fabric == NULL)
        return;
    for (guint i = 0; i < fabric->cloth_count; i++)
        g_clear_pointer(&fabric->cloths[i].woven, g_bytes_unref);
    for (guint i = 0; i < fabric->count; i++)
        g_free(fabric->errors[i]);
    trial_free(fabric->trial);
    g_free(fabric->trouble);
    g_free(fabric->errors);
    g_free(fabric->cloths);
    g_free(fabric->strands);
    g_free(fabric);
}

static guint count_placed(const Fabric *fabric)
{
    guint count = 0;
    for (guint i = 0; i < fabric->count; i++)
        count += fabric->strands[i].refusal == NULL;
    return count;
}

gboolean fabric_has_placed(const Fabric *fabric)
{
    return count_placed(fabric) > 0;
}

typedef struct {
    Fabric *fabric;
    Loom loom;
} Weaving;

static void weave_cloth(guint index, gpointer data)
{
    const Weaving *weaving = data;
    Fabric *fabric = weaving->fabric;
    Cloth *cloth = &fabric->cloths[index];
    if (!cloth->is_stale)
        return;
    g_autofree Strand *offered = g_new(Strand, cloth->count);
    guint count = 0;
    for (guint i = 0; i < cloth->count; i++) {
        const Strand *strand = &cloth->strands[i];
        if (strand->refusal == NULL && strand->number < fabric->horizon)
            offered[count++] = (Strand){strand->mutant, strand->number};
    }
    g_autoptr(GBytes) woven =
        count > 0 ? cloth->weaver->weave(&weaving->loom, cloth->file, offered, count) : NULL;
    for (guint i = 0; i < count; i++) {
        Strand *strand = &offered[i];
        if (strand->refusal == NULL && (woven == NULL || strand->counter >= fabric->count))
            strand->refusal = "its file could not be woven";
        fabric->strands[strand->number] = *strand;
    }
    g_clear_pointer(&cloth->woven, g_bytes_unref);
    cloth->woven = g_steal_pointer(&woven);
    cloth->is_stale = FALSE;
}

static gboolean write_runtime(const Weaver *weaver, const char *folder)
{
    for (const RuntimeFile *file = weaver->runtime; file != NULL && file->name != NULL; file++) {
        g_autofree char *path = path_join(folder, file->name);
        g_autofree char *parent = g_path_get_dirname(path);
        (void)g_mkdir_with_parents(parent, 0777);
        if (!out_file_put_whole(path, file->text, -1, 0644, NULL))
            return FALSE;
    }
    return TRUE;
}

/* Gives one language (char *) for each weaver in use. */
static GPtrArray *write_runtimes(const Fabric *fabric, const char *folder)
{
    g_autoptr(GPtrArray) languages = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < fabric->cloth_count; i++) {
        const Cloth *cloth = &fabric->cloths[i];
        if (cloth->weaver == NULL || !g_hash_table_add(seen, (gpointer)cloth->weaver))
            continue;
        g_ptr_array_add(languages, (gpointer)cloth->file->language);
        if (!write_runtime(cloth->weaver, folder))
            return NULL;
    }
    return g_steal_pointer(&languages);
}

/* NULL if no strand is placed. Every file is edited, so that the trial shows what the baseline's
 * second run would. */
static Trial *try_woven(Fabric *fabric, Lab *lab, char **disagreement)
{
    Weaving weaving = {fabric,
                       {fabric->root, lab_runtime_folder(lab), fabric->count, fabric->keeps_lines}};
    g_autoptr(GPtrArray) languages = write_runtimes(fabric, weaving.loom.runtime_folder);
    if (languages == NULL)
        fabric_refuse(fabric, "its runtime could not be written");
    parallel_for(fabric->cloth_count, 2, weave_cloth, &weaving);
    if (!fabric_has_placed(fabric) || lab_is_stopped(lab))
        return NULL;
    g_autoptr(GArray) edits = trial_edits_new();
    for (guint i = 0; i < fabric->cloth_count; i++) {
        const Cloth *cloth = &fabric->cloths[i];
        GBytes *content = cloth->woven != NULL ? cloth->woven : cloth->file->bytes;
        trial_edits_add(edits, cloth->file->path, harmless_version(cloth->file, content));
    }
    TrialRequest request = {
        .edits = (TrialEdit *)(gpointer)edits->data,
        .edit_count = edits->len,
        .stops_early = TRUE,
        .extra_cpu_us = SLOWING_FACTOR * lab_reference(lab)->cost.cpu_us + SLOWING_MARGIN_US,
        .weave = {.lays = TRUE, .languages = languages, .strand_count = fabric->count},
    };
    return lab_lay(lab, "woven build", &request, disagreement);
}

/* The tests may have failed on line numbers, which were moved only to trace a compiler's errors. */
static gboolean restore_lines(Fabric *fabric)
{
    gboolean were_moved = FALSE;
    for (Cloth *cloth = fabric->cloths; cloth < fabric->cloths + fabric->cloth_count; cloth++) {
        if (!fabric->keeps_lines && cloth->woven != NULL && cloth->weaver->moves_lines)
            cloth->is_stale = were_moved = TRUE;
    }
    fabric->keeps_lines = TRUE;
    return were_moved;
}

gboolean fabric_lay(Fabric *fabric, Lab *lab)
{
    guint most_rounds = LEAST_ROUNDS + count_placed(fabric) / STRANDS_FOR_A_ROUND;
    for (guint round = 0;; round++) {
        g_clear_pointer(&fabric->trouble, g_free);
        g_autoptr(Trial) trial = try_woven(fabric, lab, &fabric->trouble);
        if (trial == NULL || fabric->trouble == NULL) {
            fabric->trial = g_steal_pointer(&trial);
            return fabric->trial != NULL;
        }
        if (trial->outcome != TRIAL_NOT_BUILT && restore_lines(fabric))
            continue;
        if (trial->outcome != TRIAL_NOT_BUILT || round >= 2 * most_rounds ||
            !rollback(fabric, trial, round >= most_rounds))
            return FALSE;
    }
}

/* Keeps the trial if it has all the strands. */
static gboolean passes_up_to(Fabric *fabric, Lab *lab, guint horizon)
{
    fabric->horizon = horizon;
    for (guint i = 0; i < fabric->cloth_count; i++)
        fabric->cloths[i].is_stale = fabric->cloths[i].weaver != NULL;
    g_autofree char *disagreement = NULL;
    g_autoptr(Trial) trial = try_woven(fabric, lab, &disagreement);
    if (disagreement == NULL && horizon == fabric->count)
        fabric->trial = g_steal_pointer(&trial);
    return disagreement == NULL;
}

/* The first strand of a function near the middle, or 0 if those between are of one function. */
static guint place_to_part(const Fabric *fabric, guint from, guint to)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint));
    const Mutant *last = NULL;
    for (guint i = from; i < to; i++) {
        const Mutant *mutant = fabric->strands[i].mutant;
        if (fabric->strands[i].refusal != NULL)
            continue;
        if (last != NULL &&
            (last->file != mutant->file || last->function.start != mutant->function.start))
            g_array_append_val(starts, i);
        last = mutant;
    }
    return starts->len > 0 ? g_array_index(starts, guint, starts->len / 2) : 0;
}

static void refuse_between(Fabric *fabric, guint from, guint to)
{
    for (guint i = from; i < to; i++) {
        if (fabric->strands[i].refusal == NULL)
            fabric->strands[i].refusal = fabric_differs;
    }
}

/* Where two of a file's functions fail before any has passed, the file as such is at fault. */
static void refuse_culprit(Fabric *fabric, guint from, guint to)
{
    while (fabric->strands[from].refusal != NULL && from + 1 < to)
        from++;
    Cloth *cloth = fabric->cloths;
    while (cloth->file != fabric->strands[from].mutant->file)
        cloth++;
    gboolean has_failed = FALSE, has_passed = FALSE;
    for (const Strand *strand = cloth->strands; strand->number < from; strand++) {
        has_failed |= strand->refusal == fabric_differs;
        has_passed |= strand->refusal == NULL;
    }
    refuse_between(fabric, from, to);
    if (has_failed && !has_passed)
        cloth_refuse(cloth, fabric_differs);
}

/* As when a test reads a function's source, or counts on the depth of the stack. */
gboolean fabric_mend(Fabric *fabric, Lab *lab)
{
    if (!lab_is_sealed(lab) && fabric_lay(fabric, lab))
        return TRUE;
    /* The strands before `good` pass together, and those before `bad` do not. */
    guint good = 0, bad = fabric->count;
    for (guint rounds = count_placed(fabric) / STRANDS_FOR_A_SEARCH; rounds > 0; rounds--) {
        guint part = place_to_part(fabric, good, bad);
        if (part != 0) {
            *(passes_up_to(fabric, lab, part) ? &good : &bad) = part;
            continue;
        }
        if (good < bad)
            refuse_culprit(fabric, good, bad);
        good = bad;
        bad = fabric->count;
        if (passes_up_to(fabric, lab, bad))
            return fabric->trial != NULL;
    }
    refuse_between(fabric, good, fabric->count);
    return passes_up_to(fabric, lab, fabric->count) && fabric->trial != NULL;
}

/* A copy of the same function that did compile shows that the copying is not at fault. */
gboolean fabric_is_uncompilable(const Fabric *fabric, const Strand *strand)
{
    if (fabric->trial == NULL || fabric->errors[strand->number] == NULL)
        return FALSE;
    const Mutant *mutant = strand->mutant;
    guint first = strand->number;
    while (first > 0 && fabric->strands[first - 1].mutant->file == mutant->file &&
           fabric->strands[first - 1].mutant->range.start >= mutant->function.start)
        first--;
    for (guint i = first; i < fabric->count; i++) {
        const Strand *other = &fabric->strands[i];
        if (other->mutant->file != mutant->file ||
            other->mutant->range.start >= mutant->function.end)
            break;
        if (other->refusal == NULL && other->is_verbatim &&
            other->mutant->function.start == mutant->function.start)
            return TRUE;
    }
    return FALSE;
}
