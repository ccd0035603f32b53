#include "store/baseline.h"

#include "base/diag.h"
#include "os/file.h"
#include "store/layout.h"
#include "store/run_record.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    MOST_BASELINES = 50
};

static const char FOLDER[] = LAYOUT_HISTORY "/baselines";

struct Baseline {
    char *folder;
    char *path;
    RunRecord *record;   /* NULL when there is none. */
    gboolean is_current; /* The run has just the same suites and cases. */
};

Baseline *baseline_load(const char *root, const char *variant)
{
    Baseline *baseline = g_new0(Baseline, 1);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, variant, -1);
    baseline->folder = layout_path(root, FOLDER);
    baseline->path = g_build_filename(baseline->folder, name, NULL);
    baseline->record = run_record_read(baseline->path);
    return baseline;
}

void baseline_free(Baseline *baseline)
{
    if (baseline == NULL)
        return;
    run_record_free(baseline->record);
    g_free(baseline->folder);
    g_free(baseline->path);
    g_free(baseline);
}

/* Arguments such as a time or a random id change from run to run. In a title that is a sentence,
 * they are the words that start with a digit. NULL if there are none. */
static char *without_arguments(const char *name)
{
    gsize length = strcspn(name, "([");
    if (length > 0 && name[length] != '\0')
        return g_strndup(name, length);
    GString *stem = g_string_new(NULL);
    for (const char *at = name; *at != '\0'; at++) {
        g_string_append_c(stem, *at);
        if (*at == ' ' && g_ascii_isdigit(at[1]))
            at += strcspn(at + 1, " ");
    }
    return g_string_free(stem, stem->len == strlen(name));
}

/* Takes out of `missing` each name for which `added` has one that differs only in arguments. */
static void excuse_changed_arguments(GPtrArray *missing, GHashTable *added)
{
    g_autoptr(GHashTable) spare = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    gpointer name;
    for (g_hash_table_iter_init(&each, added); g_hash_table_iter_next(&each, &name, NULL);) {
        char *stem = without_arguments(name);
        if (stem != NULL)
            g_hash_table_insert(
                spare, stem,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(spare, stem)) + 1));
    }
    guint kept = 0;
    for (guint i = 0; i < missing->len; i++) {
        g_autofree char *stem = without_arguments(missing->pdata[i]);
        guint count = stem != NULL ? GPOINTER_TO_UINT(g_hash_table_lookup(spare, stem)) : 0;
        if (count > 0)
            g_hash_table_insert(spare, g_steal_pointer(&stem), GUINT_TO_POINTER(count - 1));
        else
            missing->pdata[kept++] = missing->pdata[i];
    }
    g_ptr_array_set_size(missing, (int)kept);
}

/* `now` may be NULL. */
static GPtrArray *missing_names(const SuiteRecord *before, const Report *now)
{
    g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; now != NULL && i < now->cases->len; i++)
        g_hash_table_add(added, (gpointer)report_case(now, i)->name);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *missing = g_ptr_array_new();
    for (const char *name = before->names; name < before->names_end; name += strlen(name) + 1) {
        if (g_hash_table_add(seen, (gpointer)name) && !g_hash_table_remove(added, name))
            g_ptr_array_add(missing, (gpointer)name);
    }
    if (missing->len > 0)
        excuse_changed_arguments(missing, added);
    return missing;
}

static gboolean is_record_of(const SuiteRecord *before, const SuiteResult *suite)
{
    return strcmp(before->name, suite->name) == 0 &&
           strcmp(before->params, suite->params != NULL ? suite->params : "") == 0;
}

/* Looks at the same place first, and builds `*by_key` only if it must. */
static const SuiteResult *find_suite(const RunResult *run, const SuiteRecord *before, guint place,
                                     GHashTable **by_key)
{
    if (place < run->suites->len && is_record_of(before, run->suites->pdata[place]))
        return run->suites->pdata[place];
    if (*by_key == NULL) {
        *by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < run->suites->len; i++) {
            SuiteResult *suite = run->suites->pdata[i];
            g_hash_table_insert(*by_key, suite_key(suite->name, suite->params), suite);
        }
    }
    g_autofree char *key = suite_key(before->name, before->params);
    return g_hash_table_lookup(*by_key, key);
}

/* A tool may stop at its first failure, and a failed test may not reach its subtests. */
static gboolean shows_every_case(const SuiteResult *suite)
{
    return (suite_outcome(suite) & (OUTCOME_COMPLETE | OUTCOME_FAILED)) == OUTCOME_COMPLETE;
}

static void vanished_clear(gpointer data)
{
    g_ptr_array_unref(((Vanished *)data)->names);
}

GArray *baseline_compare(Baseline *baseline, const RunResult *run)
{
    GArray *losses = g_array_new(FALSE, FALSE, sizeof(Vanished));
    g_array_set_clear_func(losses, vanished_clear);
    if (baseline->record == NULL)
        return losses;
    const GArray *suites = baseline->record->suites;
    g_autoptr(GHashTable) by_key = NULL;
    baseline->is_current = suites->len == run->suites->len;
    for (guint i = 0; i < suites->len; i++) {
        const SuiteRecord *before = &g_array_index(suites, SuiteRecord, i);
        const SuiteResult *suite = find_suite(run, before, i, &by_key);
        if (suite != NULL && before->digest == names_digest(suite->report))
            continue;
        baseline->is_current = FALSE;
        if (suite != NULL ? !shows_every_case(suite) : !run->full)
            continue;
        Vanished loss = {
            .suite = suite != NULL ? suite->id : before->name,
            .suite_is_gone = suite == NULL,
            .names = missing_names(before, suite != NULL ? suite->report : NULL),
        };
        if (loss.names->len > 0)
            g_array_append_val(losses, loss);
        else
            vanished_clear(&loss);
    }
    return losses;
}

typedef struct {
    const char *folder;
    guint count;
    char *oldest;
    gint64 oldest_ns;
} Census;

static bool count_baseline(const char *name, OsFileKind kind, void *data)
{
    (void)kind;
    Census *census = data;
    g_autofree char *path = g_build_filename(census->folder, name, NULL);
    OsFileInfo info;
    census->count++;
    if (os_file_info(path, false, &info) == 0 && info.modified_ns < census->oldest_ns) {
        g_free(census->oldest);
        census->oldest = g_steal_pointer(&path);
        census->oldest_ns = info.modified_ns;
    }
    return true;
}

static void make_room(const char *folder)
{
    (void)g_mkdir(folder, 0777);
    Census census = {.folder = folder, .oldest_ns = G_MAXINT64};
    (void)os_folder_list(folder, count_baseline, &census);
    if (census.count >= MOST_BASELINES && census.oldest != NULL)
        (void)g_remove(census.oldest);
    g_free(census.oldest);
}

void baseline_advance(const Baseline *baseline, const RunResult *run)
{
    if (!run->full || run->verdict != VERDICT_PASSED || baseline->is_current)
        return;
    if (baseline->record == NULL)
        make_room(baseline->folder);
    run_record_write(run, RECORD_WITH_NAMES, baseline->path, NULL);
}

gboolean baseline_forget_all(const char *root, GError **error)
{
    g_autofree char *folder = layout_path(root, FOLDER);
    int failure = os_remove_tree(folder);
    return failure == 0 || diag_set_errno(error, failure, "cannot remove %s", folder);
}
