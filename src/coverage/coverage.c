#include "coverage/coverage.h"

#include "base/diag.h"
#include "base/parallel.h"
#include "coverage/inline_tests.h"
#include "coverage/locate.h"
#include "coverage/names.h"
#include "coverage/scope.h"
#include "coverage/totals.h"
#include "coverage/unite.h"
#include "tree/find.h"

#include <string.h>
#include <xxhash.h>

enum {
    FILES_WORTH_A_THREAD = 200,
};

typedef struct {
    const CoverageRequest *request;
    Coverage *coverage;
    Project *project;
    CoverageInput *inputs;
    CoverageOutcome *outcomes;
    GError **errors;

    GMutex lock;
    GHashTable *files; /* Path to MergedFile *. */
    GHashTable *seen;  /* The fingerprints of the reports that are merged. */
    gboolean root_unknown;
} Merge;

static void free_merged(gpointer data)
{
    MergedFile *merged = data;
    coverage_file_free(merged->file);
    g_clear_pointer(&merged->reports, g_array_unref);
    g_free(merged);
}

static guint64 hash_text(const char *text, guint64 seed)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

/* Of all that it says, so a copy has the same one wherever it is and however it was saved. Its
 * `lines` are counted on the same pass through memory. */
static guint64 fingerprint(const Reading *reading, guint64 *lines)
{
    guint64 hash = hash_text(reading->format, reading->stamp);
    for (guint i = 0; i < reading->sources->len; i++)
        hash = hash_text(reading->sources->pdata[i], hash);
    for (guint i = 0; i < reading->files->len; i++) {
        const CoverageFile *file = ((const ReadFile *)reading->files->pdata[i])->file;
        for (guint k = 0; k < file->lines->len; k++)
            *lines += !coverage_line(file, k)->only_branches;
        hash = hash_text(file->path, hash);
        hash =
            XXH3_64bits_withSeed(file->lines->data, file->lines->len * sizeof(CoverageLine), hash);
        hash = XXH3_64bits_withSeed(file->branches->data,
                                    file->branches->len * sizeof(CoverageBranch), hash);
    }
    return hash;
}

/* Two packages may have the very same report, each about its own files. */
static gboolean is_first_of_its_kind(Merge *merge, const Reading *reading, guint64 hash)
{
    for (guint i = 0; i < reading->files->len; i++)
        hash = hash_text(((const ReadFile *)reading->files->pdata[i])->file->path, hash);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&merge->lock);
    return g_hash_table_add(merge->seen, g_memdup2(&hash, sizeof hash));
}

static void add_file(Merge *merge, const Reading *reading, ReadFile *read, guint report)
{
    const char *source = reading->sources->len == 1 ? reading->sources->pdata[0] : NULL;
    const char *rest = source != NULL ? name_below(source, read->file->path) : NULL;
    gsize source_length = rest != NULL ? (gsize)(rest - read->file->path) : 0;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&merge->lock);
    MergedFile *merged = g_hash_table_lookup(merge->files, read->file->path);
    if (merged != NULL) {
        coverage_file_absorb(merged->file, read->file);
    } else {
        merged = g_new0(MergedFile, 1);
        merged->file = g_steal_pointer(&read->file);
        merged->reports = merged->file->found ? NULL : g_array_new(FALSE, FALSE, sizeof(guint));
        g_hash_table_insert(merge->files, merged->file->path, merged);
    }
    if (merged->reports != NULL)
        g_array_append_val(merged->reports, report);
    merged->source_length = MAX(merged->source_length, source_length);
}

static void read_input(guint index, gpointer data)
{
    Merge *merge = data;
    CoverageInput *input = &merge->inputs[index];
    GError **error = &merge->errors[index];
    merge->outcomes[index] = COVERAGE_UNREADABLE;
    g_autoptr(TextSource) source = text_open(input->path, error);
    g_autoptr(Reading) reading =
        source != NULL ? reading_new(source, &merge->outcomes[index], error) : NULL;
    input->unusable = reading == NULL;
    input->lines = 0;
    if (source == NULL)
        diag_next(error, "name the report that the coverage tool wrote");
    if (reading == NULL)
        return;
    guint64 hash = fingerprint(reading, &input->lines);
    locate_files(merge->project, input, reading);
    if (reading->note != NULL) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&merge->lock);
        g_ptr_array_add(merge->coverage->notes, g_strjoin(" ", input->path, reading->note, NULL));
    }
    if (!is_first_of_its_kind(merge, reading, hash))
        return;
    for (guint i = 0; i < reading->files->len; i++)
        add_file(merge, reading, reading->files->pdata[i], index);
}

/* Leaves `totals` empty for a file that does not count. */
static void judge_file(guint index, gpointer data)
{
    Merge *merge = data;
    const CoverageScope *scope = merge->coverage->scope;
    CoverageFile *file = merge->coverage->files->pdata[index];
    gboolean product_only = merge->request->product_only;
    if (!coverage_scope_admits(scope, file->path, merge->root_unknown && !file->in_project) ||
        (product_only && !(file->found && coverage_scope_is_product(scope, file->path))))
        return;
    if (product_only)
        coverage_drop_inline_tests(merge->coverage->root, file);
    coverage_file_total(file);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp((*(CoverageFile *const *)a)->path, (*(CoverageFile *const *)b)->path);
}

static void take_files(Merge *merge, guint report_count)
{
    g_autoptr(GPtrArray) unfound = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, merge->files);
    for (MergedFile *merged; g_hash_table_iter_next(&each, NULL, (gpointer *)&merged);) {
        if (merged->reports != NULL)
            g_ptr_array_add(unfound, merged);
    }
    merge->root_unknown = unfound->len == g_hash_table_size(merge->files);
    unite_files(unfound, report_count);
    g_hash_table_iter_init(&each, merge->files);
    for (MergedFile *merged; g_hash_table_iter_next(&each, NULL, (gpointer *)&merged);) {
        if (merged->absorbed_by == NULL)
            g_ptr_array_add(merge->coverage->files, g_steal_pointer(&merged->file));
    }
}

void coverage_sum_files(Coverage *coverage)
{
    GPtrArray *files = coverage->files;
    coverage->totals = (CoverageTotals){0};
    for (guint i = files->len; i-- > 0;) {
        const CoverageFile *file = files->pdata[i];
        if (file->totals.lines.total > 0) {
            coverage_totals_add(&coverage->totals, &file->totals);
            continue;
        }
        coverage->left_out += file->lines->len > 0 && file->totals.branches.total == 0;
        g_ptr_array_remove_index_fast(files, i);
    }
    g_ptr_array_sort(files, compare_paths);
}

static void finish(Merge *merge, guint report_count)
{
    Coverage *coverage = merge->coverage;
    take_files(merge, report_count);
    parallel_for(coverage->files->len, FILES_WORTH_A_THREAD, judge_file, merge);
    coverage_sum_files(coverage);
    tree_sort_paths(coverage->notes);
    coverage->reports = g_hash_table_size(merge->seen);
}

Coverage *coverage_new(const char *root, const CoverageSetting *setting)
{
    Coverage *coverage = g_new0(Coverage, 1);
    coverage->root = g_strdup(root);
    coverage->scope = coverage_scope_new(root, setting);
    coverage->notes = g_ptr_array_new_with_free_func(g_free);
    coverage->files = g_ptr_array_new_with_free_func(coverage_file_free);
    return coverage;
}

Coverage *coverage_read(const CoverageRequest *request, CoverageInput *inputs, guint count,
                        CoverageOutcome *outcome, GError **error)
{
    g_autoptr(Coverage) coverage = coverage_new(request->root, request->setting);
    g_autoptr(Project) project = project_new(request->root, request->other_roots);
    g_autofree CoverageOutcome *outcomes = g_new0(CoverageOutcome, count);
    g_autofree GError **errors = g_new0(GError *, count);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_merged);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Merge merge = {request,  coverage, project,        inputs,
                   outcomes, errors,   .files = files, .seen = seen};
    g_mutex_init(&merge.lock);
    parallel_for(count, 1, read_input, &merge);
    g_mutex_clear(&merge.lock);

    CoverageOutcome first = COVERAGE_READ;
    for (guint i = 0; i < count; i++) {
        if (first == COVERAGE_READ && errors[i] != NULL) {
            first = outcomes[i];
            g_propagate_error(error, g_steal_pointer(&errors[i]));
        }
        g_clear_error(&errors[i]);
    }
    if (outcome != NULL)
        *outcome = first;
    if (first != COVERAGE_READ)
        return NULL;
    finish(&merge, count);
    return g_steal_pointer(&coverage);
}

void coverage_free(Coverage *coverage)
{
    if (coverage == NULL)
        return;
    g_free(coverage->root);
    coverage_scope_free(coverage->scope);
    g_ptr_array_unref(coverage->notes);
    g_ptr_array_unref(coverage->files);
    g_free(coverage);
}
