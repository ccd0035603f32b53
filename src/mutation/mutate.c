#include "mutation/mutate.h"

#include "changes/digest.h"
#include "config/detect.h"
#include "mutation/earlier.h"
#include "mutation/harmless.h"
#include "mutation/naive.h"
#include "mutation/probes.h"
#include "mutation/schemata/schemata.h"
#include "report/closing.h"
#include "report/mutation.h"
#include "store/layout.h"
#include "tree/path.h"
#include "verdict/weight.h"

/* In turns, so that each shard gets its share of every slow file. */
static void keep_shard(Mutation *mutation, Shard shard)
{
    MutationResult *result = mutation->result;
    gsize count = 0;
    g_autofree Mutant **all = (Mutant **)g_ptr_array_steal(result->mutants, &count);
    for (gsize i = 0; i < count; i++) {
        if (i % shard.count == shard.number - 1)
            g_ptr_array_add(result->mutants, all[i]);
        else
            mutant_free(all[i]);
    }
    mutation->is_empty_shard = count > 0 && result->mutants->len == 0;
    g_ptr_array_add(result->notes,
                    g_strdup_printf("shard %u/%u has %u of the %" G_GSIZE_FORMAT " mutants",
                                    shard.number, shard.count, result->mutants->len, count));
}

Mutation *mutate_plan(const MutateRequest *request, GError **error)
{
    g_autoptr(Mutation) mutation = g_new0(Mutation, 1);
    mutation->request = request;
    SettingsRequest wanted = request->settings;
    wanted.before_build = TRUE;
    const Settings *settings = mutation->settings = settings_load(&wanted, error);
    if (settings == NULL)
        return NULL;
    SitesRequest sites = request->sites;
    sites.root = settings->root;
    sites.include = settings->mutate.include;
    sites.exclude = settings->mutate.exclude;
    sites.exclusions = &settings->exclusions;
    mutation->result = sites_find(&sites, error);
    if (mutation->result == NULL)
        return NULL;
    mutation->is_part = sample_keep(mutation->result, request->sample) || request->shard.count > 1;
    if (request->shard.count > 1)
        keep_shard(mutation, request->shard);
    return g_steal_pointer(&mutation);
}

void mutation_free(Mutation *mutation)
{
    if (mutation == NULL)
        return;
    mutation_result_free(mutation->result);
    settings_free(mutation->settings);
    g_free(mutation->baseline_failures);
    g_free(mutation);
}

static void edit_clear(gpointer edit)
{
    g_bytes_unref(((TrialEdit *)edit)->content);
}

/* Each file is built again as a mutant's would be. */
static GArray *harmless_edits(const GPtrArray *files)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(TrialEdit));
    g_array_set_clear_func(edits, edit_clear);
    for (guint i = 0; i < files->len; i++) {
        const MutantFile *file = files->pdata[i];
        g_array_append_vals(edits, &(TrialEdit){file->path, harmless_version(file, file->bytes)},
                            1);
    }
    return edits;
}

static guint64 digest_texts(guint64 digest, char *const *texts)
{
    for (; texts != NULL && *texts != NULL; texts++)
        digest = digest_text(digest, *texts);
    return digest_text(digest, NULL);
}

static guint64 digest_choices(const Mutation *mutation, const TrialSelection *selection)
{
    const MutateRequest *request = mutation->request;
    guint64 key = digest_text(digest_text(0, PROCTOR_VERSION), mutation->settings->file);
    key = digest_texts(digest_texts(key, selection->words), selection->params);
    key = digest_number(digest_number(key, request->by_test), request->lab.mode);
    return digest_number(key, request->engine == MUTANT_ENGINE_NAIVE);
}

static guint64 key_of(const Mutation *mutation, const Lab *lab, const TrialSelection *selection)
{
    const Shard *shard = &mutation->request->shard;
    guint64 key = digest_number(digest_choices(mutation, selection), lab_fingerprint(lab));
    key = digest_number(digest_number(key, shard->number), shard->count);
    /* A variable can turn tests on. */
    return digest_number(key, (guint64)lab_reference(lab)->run->counts.passed);
}

static void explain_baseline(Mutation *mutation, const Trial *baseline)
{
    if (baseline->outcome == TRIAL_PASSED || mutation->result->signal != 0)
        return;
    Canvas canvas = {g_string_new("With no mutant:\n")};
    closing_put(&canvas, baseline->run, CLOSING_FULL, TRUE);
    mutation->baseline_failures = g_string_free(canvas.text, FALSE);
}

/* Takes `lab`. */
static void run_mutants(Mutation *mutation, Lab *lab, const TrialSelection *selection,
                        Schemata *schemata)
{
    const MutateRequest *request = mutation->request;
    MutationResult *result = mutation->result;
    Earlier *earlier = request->lab.mode == LAB_CONFINED
                           ? earlier_open(mutation->settings, selection->words,
                                          digest_choices(mutation, selection))
                           : NULL;
    g_autoptr(GArray) edits = harmless_edits(result->files);
    TrialRequest harmless = {(const TrialEdit *)edits->data, edits->len};
    if (!lab_baseline(lab, harmless.edits, harmless.edit_count, result->mutants->len)) {
        earlier_close(earlier, FALSE);
        explain_baseline(mutation, lab_reference(lab));
        lab_close(lab);
        return;
    }
    Campaign campaign = {.result = mutation->result, .lab = lab, .by_test = request->by_test};
    campaign.ledger =
        ledger_open(mutation->settings->root, key_of(mutation, lab, selection), request->is_fresh);
    guint findings = result->findings->len;
    campaign_begin(&campaign);
    earlier_reuse(request->is_fresh ? NULL : earlier, &campaign, &harmless);
    if (schemata != NULL)
        schemata_run(schemata, &campaign);
    else
        probes_find_inactive(&campaign, NULL);
    naive_run(&campaign);
    probes_check_reach(&campaign);
    earlier_gather(earlier, &campaign);
    campaign_end(&campaign);
    earlier_close(earlier, result->findings->len == findings);
}

static void judge(Mutation *mutation)
{
    MutationResult *result = mutation->result;
    for (guint i = 0; i < result->mutants->len; i++) {
        Mutant *mutant = result->mutants->pdata[i];
        if (mutant->status == MUTANT_PENDING)
            mutant->status = MUTANT_UNMEASURED;
    }
    sites_apply_excuses(result, !mutation->is_part && result->signal == 0);
    guint counts[MUTANT_STATUS_COUNT];
    mutation_result_count(result, counts);
    guint untested = counts[MUTANT_UNCOMPILABLE] + counts[MUTANT_INACTIVE];
    if (untested == result->mutants->len && untested > 0 && mutation->request->shard.count <= 1)
        mutation_result_add_finding(result, "nothing-tested", SEVERITY_UNTRUSTED, "see why with -v",
                                    "no mutant came as far as the tests");
    if (result->mutants->len == 0 && !mutation->is_empty_shard)
        mutation_result_add_finding(result, "no-mutants", SEVERITY_UNTRUSTED,
                                    "name files, or give --all or another --base",
                                    "there is nothing to mutate in %s", result->scope);
    Severity heaviest = SEVERITY_ALLOWED;
    for (guint i = 0; i < result->findings->len; i++)
        heaviest = MAX(heaviest, ((const MutationFinding *)result->findings->pdata[i])->severity);
    if (counts[MUTANT_UNMEASURED] > 0)
        heaviest = MAX(heaviest, SEVERITY_UNTRUSTED);
    if (counts[MUTANT_SURVIVED] + counts[MUTANT_UNREACHED] > 0)
        heaviest = SEVERITY_FAILED;
    result->verdict = result->signal != 0 ? VERDICT_INTERRUPTED : weight_verdict(heaviest);
}

static char *choose_folder(const Mutation *mutation, GError **error)
{
    const MutateRequest *request = mutation->request;
    if (request->out_folder != NULL)
        return g_canonicalize_filename(request->out_folder, NULL);
    g_autofree char *folder = layout_make(mutation->settings->root, LAYOUT_MUTATION, error);
    if (folder == NULL || request->shard.count <= 1)
        return g_steal_pointer(&folder);
    return g_strdup_printf("%s/shard-%u", folder, request->shard.number);
}

static void write_reports(Mutation *mutation)
{
    MutationResult *result = mutation->result;
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = choose_folder(mutation, &error);
    if (folder != NULL) {
        g_autofree char *here = g_get_current_dir();
        const char *near = path_below(here, folder);
        result->report = g_build_filename(near != NULL ? near : folder, "report.html", NULL);
        mutation_write_reports(result, folder, &error);
    }
    if (error == NULL)
        return;
    g_clear_pointer(&result->report, g_free);
    mutation_result_add_finding(result, "evidence-lost", SEVERITY_UNTRUSTED,
                                "name a folder that can be written, with --out", "%s",
                                error->message);
    if (result->verdict == VERDICT_PASSED)
        result->verdict = VERDICT_UNTRUSTED;
}

static ExitCode open_lab_and_run(Mutation *mutation, GError **error)
{
    const MutateRequest *request = mutation->request;
    Settings *settings = mutation->settings;
    if (!settings->declares_suites && !settings_detect_all(settings, error))
        return EXIT_BAD_INPUT;
    LabOptions options = request->lab;
    options.settings = settings;
    options.result = mutation->result;
    options.selection.words = request->lanes != NULL ? request->lanes : settings->mutate.lanes;
    options.selection.params = request->settings.params;
    g_autoptr(Schemata) schemata = NULL;
    if (request->engine != MUTANT_ENGINE_NAIVE)
        schemata = schemata_new(mutation->result, &options);
    if (request->engine == MUTANT_ENGINE_SCHEMATA && !schemata_check(schemata, error))
        return EXIT_BAD_INPUT;
    gboolean is_refusal = FALSE;
    Lab *lab = lab_open(&options, &is_refusal, error);
    if (lab == NULL)
        return is_refusal ? EXIT_REFUSED : EXIT_BAD_INPUT;
    run_mutants(mutation, lab, &options.selection, schemata);
    return EXIT_PASSED;
}

ExitCode mutate_carry_out(Mutation *mutation, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    ExitCode code =
        mutation->result->mutants->len > 0 ? open_lab_and_run(mutation, error) : EXIT_PASSED;
    if (code != EXIT_PASSED)
        return code;
    mutation->result->duration_us = g_get_monotonic_time() - began_us;
    judge(mutation);
    write_reports(mutation);
    return EXIT_PASSED;
}
