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
    /* What counters may add to the tests' CPU time, before the lab multiplies it. */
    SLOWING_FACTOR = 4,
    SLOWING_MARGIN_US = 10000000,
};

const char fabric_not_compiled[] = "it does not compile when woven";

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
    *fabric = (Fabric){g_new0(Strand, count), g_new0(char *, count), count, g_new0(Cloth, count),
                       .root = root};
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
        if (strand->refusal == NULL)
            offered[count++] = (Strand){strand->mutant, strand->number};
    }
    g_autoptr(GBytes) woven =
        count > 0 ? cloth->weaver->weave(&weaving->loom, cloth->file, offered, count) : NULL;
    for (guint i = 0; i < count; i++)
        fabric->strands[offered[i].number] = offered[i];
    if (woven == NULL) {
        cloth_refuse(cloth, "its file could not be woven");
        return;
    }
    g_clear_pointer(&cloth->woven, g_bytes_unref);
    cloth->woven = g_steal_pointer(&woven);
    cloth->is_stale = FALSE;
}

static gboolean write_runtime(const Weaver *weaver, const char *folder, GError **error)
{
    for (const RuntimeFile *file = weaver->runtime; file != NULL && file->name != NULL; file++) {
        g_autofree char *path = path_join(folder, file->name);
        g_autofree char *parent = g_path_get_dirname(path);
        (void)g_mkdir_with_parents(parent, 0777);
        if (!out_file_put_whole(path, file->text, -1, 0644, error))
            return FALSE;
    }
    return TRUE;
}

/* Gives one language (char *) for each weaver in use. */
static GPtrArray *write_runtimes(const Fabric *fabric, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) languages = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < fabric->cloth_count; i++) {
        const Cloth *cloth = &fabric->cloths[i];
        if (cloth->weaver == NULL || !g_hash_table_add(seen, (gpointer)cloth->weaver))
            continue;
        g_ptr_array_add(languages, (gpointer)cloth->file->language);
        if (!write_runtime(cloth->weaver, folder, error))
            return NULL;
    }
    return g_steal_pointer(&languages);
}

/* Every file is edited, so that the trial shows what the baseline's second run would. */
static Trial *try_woven(Fabric *fabric, Lab *lab, const GPtrArray *languages)
{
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
    g_clear_pointer(&fabric->trouble, g_free);
    return lab_lay(lab, "woven build", &request, &fabric->trouble);
}

gboolean fabric_lay(Fabric *fabric, Lab *lab)
{
    Weaving weaving = {fabric, {fabric->root, lab_runtime_folder(lab), fabric->count}};
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) languages = write_runtimes(fabric, weaving.loom.runtime_folder, &error);
    if (languages == NULL) {
        fabric->trouble = g_strdup(error->message);
        return FALSE;
    }
    for (guint round = 0; !lab_is_stopped(lab); round++) {
        parallel_for(fabric->cloth_count, 2, weave_cloth, &weaving);
        guint placed = count_placed(fabric);
        if (placed == 0)
            return FALSE;
        g_autoptr(Trial) trial = try_woven(fabric, lab, languages);
        if (fabric->trouble == NULL) {
            fabric->trial = g_steal_pointer(&trial);
            return TRUE;
        }
        guint most_rounds = LEAST_ROUNDS + placed / STRANDS_FOR_A_ROUND;
        if (trial->outcome != TRIAL_NOT_BUILT || round >= 2 * most_rounds ||
            !rollback(fabric, trial, round >= most_rounds))
            return FALSE;
    }
    return FALSE;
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
