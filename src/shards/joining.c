#include "shards/joining.h"

#include "tree/path.h"
#include "verdict/verdict.h"
#include "verdict/wording.h"

/* What one shard found of one suite. */
typedef struct {
    guint shard;
    SuiteResult **result; /* In the shard's run, so that it can be taken. */
} Piece;

typedef struct {
    const RollCall *call;
    const PlannedSuite *planned;
    const Allotment *allotment;
    const GArray *pieces; /* Piece; may be NULL. */
    SuiteResult *sum;
    GPtrArray *faults;
} Joining;

/* Less those that are known, and those about one shard's part. */
static void add_notes(GPtrArray *notes, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++) {
        if (!g_str_has_prefix(more->pdata[i], DIVISION_NOTE) &&
            !g_ptr_array_find_with_equal_func(notes, more->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(notes, g_strdup(more->pdata[i]));
    }
}

/* A failure's file is then found in any checkout. */
static void make_files_relative(Report *report, const char *root)
{
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        const char *inside = test->file != NULL ? path_below(root, test->file) : NULL;
        test->file = inside != NULL ? inside : test->file;
    }
}

/* From a suite's id to its pieces. Each shard's slots come after those of the one before. */
static GHashTable *index_pieces(const RollCall *call)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    guint slots_before = 0;
    for (guint number = 1; number <= call->manifest->shard_count; number++) {
        const ShardBundle *bundle = call->shards[number];
        const GPtrArray *suites = bundle != NULL ? bundle->stored->run->suites : NULL;
        guint slots = 0;
        for (guint i = 0; suites != NULL && i < suites->len; i++) {
            SuiteResult *suite = suites->pdata[i];
            slots = MAX(slots, suite->slot);
            suite->slot += suite->slot > 0 ? slots_before : 0;
            make_files_relative(suite->report, bundle->receipt->root);
            if (!g_hash_table_contains(index, suite->id))
                g_hash_table_insert(index, g_strdup(suite->id),
                                    g_array_new(FALSE, FALSE, sizeof(Piece)));
            g_array_append_vals(g_hash_table_lookup(index, suite->id),
                                &(Piece){number, (SuiteResult **)&suites->pdata[i]}, 1);
        }
        slots_before += slots;
    }
    return index;
}

static SuiteResult *take_piece(const Joining *joining, guint shard)
{
    for (guint i = 0; joining->pieces != NULL && i < joining->pieces->len; i++) {
        const Piece *piece = &g_array_index(joining->pieces, Piece, i);
        if (piece->shard == shard)
            return g_steal_pointer(piece->result);
    }
    return NULL;
}

static gboolean says_the_same(gconstpointer a, gconstpointer b)
{
    const Finding *one = a;
    const Finding *other = b;
    return one->code == other->code && g_str_equal(one->message, other->message);
}

static void add_part(SuiteResult *sum, SuiteResult *part)
{
    report_absorb(sum->report, part->report);
    for (guint i = part->findings->len; i-- > 0;) {
        if (g_ptr_array_find_with_equal_func(sum->findings, part->findings->pdata[i], says_the_same,
                                             NULL))
            g_ptr_array_remove_index(part->findings, i);
    }
    findings_absorb(sum->findings, part->findings);
    add_notes(sum->notes, part->notes);
    g_array_append_vals(sum->log, part->log->data, part->log->len);
    sum->left_out &= part->left_out;
    sum->reused |= part->reused;
    sum->interrupted |= part->interrupted;
    sum->instrumented |= part->instrumented;
    sum->has_coverage |= part->has_coverage;
    sum->attempts = MAX(sum->attempts, part->attempts);
    sum->duration_us += part->duration_us;
    sum->cpu_us += part->cpu_us;
    if (part->peak_memory_bytes > sum->peak_memory_bytes) {
        sum->peak_memory_bytes = part->peak_memory_bytes;
        g_free(sum->largest_process);
        sum->largest_process = g_steal_pointer(&part->largest_process);
    }
    sum->peak_private_bytes = MAX(sum->peak_private_bytes, part->peak_private_bytes);
    sum->peak_tree_bytes = MAX(sum->peak_tree_bytes, part->peak_tree_bytes);
    if (sum->command == NULL)
        sum->command = g_steal_pointer(&part->command);
}

/* `seen` maps each name of the earlier parts to its status + 1. Some tools name what they skip
 * whichever tests are asked for, so a skip that is known already is dropped. */
static void check_overlap(Joining *joining, Report *report, GHashTable *seen)
{
    g_autoptr(GPtrArray) twice = g_ptr_array_new();
    guint kept = 0;
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(seen, test->name));
        if (earlier != 0 && test->status == CASE_SKIPPED && !test->quarantined)
            continue;
        if (earlier != 0 && earlier != CASE_SKIPPED + 1)
            g_ptr_array_add(twice, (gpointer)test->name);
        *report_case(report, kept++) = *test;
    }
    g_array_set_size(report->cases, kept);
    if (twice->len == 0)
        return;
    g_autofree char *names = wording_list((const char *const *)twice->pdata, twice->len);
    findings_add(joining->faults, FINDING_SHARD_MISMATCH, "run the suite without `split`",
                 "%u test%s ran on more than one shard: %s", twice->len, wording_plural(twice->len),
                 names);
}

static void remember_names(const Report *report, guint first, GHashTable *seen)
{
    for (guint i = first; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        g_hash_table_insert(seen, (gpointer)test->name, GUINT_TO_POINTER(test->status + 1));
    }
}

/* The parts' own shares, added up. */
typedef struct {
    CaseShare total;
    guint first_lister;
    guint odd_lister; /* 0, or a shard that listed other cases than the first. */
    guint odd_count;
    guint silent;        /* 0, or a shard that listed none, and has no fault to explain it. */
    gboolean has_broken; /* A finding explains why a part has no share. */
} Shares;

static void add_share(Shares *shares, const SuiteResult *part, guint shard)
{
    const CaseShare *share = &part->share;
    if (!share->is_known) {
        shares->has_broken |= !verdict_stands(part->verdict);
        shares->silent = verdict_stands(part->verdict) ? shard : shares->silent;
    } else if (!shares->total.is_known) {
        shares->total = *share;
        shares->first_lister = shard;
    } else {
        shares->total.taken += share->taken;
        shares->total.taken_sum += share->taken_sum;
        if (share->listed != shares->total.listed ||
            share->listed_sum != shares->total.listed_sum) {
            shares->odd_lister = shard;
            shares->odd_count = share->listed;
        }
    }
}

/* Whether every listed case is known to have gone to one part. */
static gboolean check_shares(Joining *joining, const Shares *shares)
{
    const CaseShare *total = &shares->total;
    if (shares->odd_lister != 0)
        findings_add(joining->faults, FINDING_SHARD_MISMATCH,
                     "give its tests names that are the same on every machine, or drop `split`",
                     "shard %u found %u tests in it, and shard %u found %u%s", shares->first_lister,
                     total->listed, shares->odd_lister, shares->odd_count,
                     shares->odd_count == total->listed ? " with other names" : "");
    else if (shares->has_broken || joining->sum->reused || !total->is_known)
        return FALSE;
    else if (shares->silent != 0)
        findings_add(joining->faults, FINDING_SHARD_MISMATCH,
                     "give every shard the same environment", "shard %u left out its part of it",
                     shares->silent);
    else if (total->taken != total->listed || total->taken_sum != total->listed_sum)
        findings_add(joining->faults, FINDING_SHARD_MISMATCH, "run the suite without `split`",
                     "the shards did not take each of its %u tests once", total->listed);
    return joining->faults->len == 0;
}

/* A shard that is missing or not whole has a finding of its own. */
static void report_absence(Joining *joining, guint shard)
{
    const ShardBundle *bundle = joining->call->shards[shard];
    if (joining->allotment->is_divided || (bundle != NULL && bundle->is_whole))
        findings_add(joining->faults, FINDING_SHARD_MISMATCH, "run that shard again",
                     "shard %u has no result for %s", shard,
                     joining->allotment->is_divided ? "its part of it" : "it");
}

/* One part may reach no line. The whole suite may not, as on one machine. */
static void check_coverage(Joining *joining)
{
    const SuiteResult *sum = joining->sum;
    Counts counts = report_counts(sum->report);
    if (sum->instrumented && !sum->has_coverage && !sum->partial && counts_executed(&counts) > 0)
        findings_add(joining->faults, FINDING_UNMEASURED,
                     "run it with no --shard to see what its collector needs; or give the suite "
                     "`coverage: false`",
                     "no coverage: its report has no lines on any shard");
}

static void join_parts(Joining *joining)
{
    const GArray *shards = joining->allotment->shards;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Shares shares = {0};
    gboolean all_stand = TRUE;
    for (guint i = 0; i < shards->len; i++) {
        guint shard = g_array_index(shards, guint, i);
        g_autoptr(SuiteResult) part = take_piece(joining, shard);
        if (part == NULL) {
            report_absence(joining, shard);
            shares.has_broken = TRUE;
            continue;
        }
        verdict_reopen_suite(part);
        all_stand &= verdict_stands(part->verdict);
        add_share(&shares, part, shard);
        check_overlap(joining, part->report, seen);
        guint first_new = joining->sum != NULL ? joining->sum->report->cases->len : 0;
        if (joining->sum == NULL) {
            g_autoptr(GPtrArray) notes = part->notes;
            part->notes = g_ptr_array_new_with_free_func(g_free);
            add_notes(part->notes, notes);
            joining->sum = g_steal_pointer(&part);
        } else {
            add_part(joining->sum, part);
        }
        remember_names(joining->sum->report, first_new, seen);
    }
    if (joining->sum == NULL)
        return;
    joining->sum->partial = !check_shares(joining, &shares) || joining->allotment->is_narrowed;
    joining->sum->share = (CaseShare){0};
    if (all_stand)
        check_coverage(joining);
}

static gboolean tells_more(const SuiteResult *other, const SuiteResult *own)
{
    return own == NULL || own->left_out ||
           (verdict_stands(own->verdict) && !verdict_stands(other->verdict)) ||
           (own->verdict != VERDICT_FAILED && other->verdict == VERDICT_FAILED);
}

/* A suite also runs wherever another needs it. */
static void weigh_other_runs(Joining *joining)
{
    for (guint i = 0; joining->pieces != NULL && i < joining->pieces->len; i++) {
        const Piece *piece = &g_array_index(joining->pieces, Piece, i);
        const SuiteResult *other = *piece->result;
        if (other == NULL || other->left_out)
            continue;
        if (!other->supporting)
            findings_add(joining->faults, FINDING_SHARD_MISMATCH, "run that shard again",
                         "it also ran on shard %u, against the plan", piece->shard);
        if (!tells_more(other, joining->sum))
            continue;
        g_autoptr(SuiteResult) own = joining->sum;
        joining->sum = g_steal_pointer(piece->result);
        joining->sum->supporting = own != NULL ? own->supporting : !joining->planned->chosen;
        g_ptr_array_add(joining->sum->notes,
                        g_strdup_printf("this is its run on shard %u, where another suite needs it",
                                        piece->shard));
    }
}

static void join_whole(Joining *joining)
{
    const GArray *shards = joining->allotment->shards;
    guint owner = shards->len > 0 ? g_array_index(shards, guint, 0) : 0;
    joining->sum = take_piece(joining, owner);
    if (joining->sum == NULL)
        report_absence(joining, owner);
    weigh_other_runs(joining);
    if (joining->sum != NULL)
        verdict_reopen_suite(joining->sum);
}

static SuiteResult *absent_result(const Suite *suite)
{
    SuiteResult *result = suite_result_new(suite->id);
    result->name = g_strdup(suite->name);
    result->params = g_strdup(suite->params);
    result->lane = g_strdup(suite->lane->name);
    result->left_out = TRUE;
    g_ptr_array_add(result->notes, g_strdup("its shard gave no result"));
    return result;
}

static SuiteResult *join_suite(const RollCall *call, guint place, GHashTable *index)
{
    const PlannedSuite *planned = plan_suite(call->manifest->plan, place);
    g_autoptr(GPtrArray) faults = findings_new();
    Joining joining = {call,
                       planned,
                       &g_array_index(call->manifest->allotments, Allotment, place),
                       g_hash_table_lookup(index, planned->suite->id),
                       NULL,
                       faults};
    (joining.allotment->is_divided ? join_parts : join_whole)(&joining);
    SuiteResult *result = joining.sum != NULL ? joining.sum : absent_result(planned->suite);
    findings_absorb(result->findings, faults);
    verdict_judge_suite(result, planned->suite);
    return result;
}

/* Whether anything was executed is judged anew, for all shards together. */
static void take_run_findings(const ShardBundle *bundle, RunResult *result)
{
    GPtrArray *findings = bundle->stored->run->findings;
    for (guint i = findings->len; i-- > 0;) {
        Finding *finding = findings->pdata[i];
        g_autofree char *message = finding->message;
        finding->message =
            g_strdup_printf("on shard %u: %s", bundle->receipt->shard.number, message);
        if (finding->code == FINDING_NO_TESTS)
            g_ptr_array_remove_index(findings, i);
    }
    verdict_reopen_findings(findings);
    findings_absorb(result->findings, findings);
}

void joining_join(const RollCall *call, RunResult *result)
{
    g_autoptr(GHashTable) index = index_pieces(call);
    for (guint i = 0; i < call->manifest->allotments->len; i++)
        g_ptr_array_add(result->suites, join_suite(call, i, index));
    for (guint i = 0; i < call->bundles->len; i++) {
        const ShardBundle *bundle = &g_array_index(call->bundles, ShardBundle, i);
        if (bundle->stored == NULL)
            continue;
        take_run_findings(bundle, result);
        add_notes(result->notes, bundle->stored->run->notes);
    }
}
