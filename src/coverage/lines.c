#include "coverage/lines.h"

#include "base/digits.h"
#include "coverage/totals.h"

#include <string.h>

static const guint32 NAMED_LABEL = 1U << 31;

CoverageFile *coverage_file_new(const char *path)
{
    CoverageFile *file = g_new0(CoverageFile, 1);
    file->path = g_strdup(path);
    file->lines = g_array_new(FALSE, FALSE, sizeof(CoverageLine));
    file->branches = g_array_new(FALSE, FALSE, sizeof(CoverageBranch));
    return file;
}

void coverage_file_free(gpointer data)
{
    CoverageFile *file = data;
    if (file == NULL)
        return;
    g_free(file->path);
    g_array_unref(file->lines);
    g_array_unref(file->branches);
    g_free(file);
}

/* GLib's quarks would do, but their memory grows with the square of their number. */
static struct {
    GMutex lock;
    GPtrArray *texts;
    GHashTable *places; /* From 1. */
} labels;

static guint32 place_of_label(const char *text)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&labels.lock);
    if (labels.texts == NULL) {
        labels.texts = g_ptr_array_new();
        labels.places = g_hash_table_new(g_str_hash, g_str_equal);
    }
    guint32 place = GPOINTER_TO_UINT(g_hash_table_lookup(labels.places, text));
    if (place == 0) {
        g_ptr_array_add(labels.texts, g_strdup(text));
        place = labels.texts->len;
        g_hash_table_insert(labels.places, labels.texts->pdata[place - 1], GUINT_TO_POINTER(place));
    }
    return place;
}

static const char *text_of_label(guint32 label)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&labels.lock);
    return labels.texts->pdata[(label & ~NAMED_LABEL) - 1];
}

guint32 coverage_label(const char *text)
{
    guint32 number = 0;
    const char *at = text;
    for (; g_ascii_isdigit(*at) && at - text < 9; at++)
        number = number * 10 + (guint32)(*at - '0');
    return *at == '\0' && at != text ? number : NAMED_LABEL | place_of_label(text);
}

void coverage_append_label(GString *out, guint32 label)
{
    if (label & NAMED_LABEL)
        g_string_append(out, text_of_label(label));
    else
        digits_append(out, label);
}

static inline int compare_numbers(guint32 a, guint32 b)
{
    return (a > b) - (a < b);
}

/* Names go by their text: their numbers depend on which was read first. */
static inline int compare_labels(guint32 a, guint32 b)
{
    if (a == b || !(a & b & NAMED_LABEL))
        return compare_numbers(a, b);
    return strcmp(text_of_label(a), text_of_label(b));
}

static inline int compare_lines(gconstpointer a, gconstpointer b)
{
    return compare_numbers(((const CoverageLine *)a)->number, ((const CoverageLine *)b)->number);
}

static inline int compare_branches(gconstpointer left, gconstpointer right)
{
    const CoverageBranch *a = left, *b = right;
    int order = compare_numbers(a->line, b->line);
    order = order != 0 ? order : compare_labels(a->block, b->block);
    return order != 0 ? order : compare_labels(a->branch, b->branch);
}

static inline void join_lines(CoverageLine *line, const CoverageLine *other, Repeats repeats)
{
    guint64 hits = line->hits, more = other->hits;
    *line = (CoverageLine){
        .number = line->number,
        .branches = MAX(line->branches, other->branches),
        .branches_covered = MAX(line->branches_covered, other->branches_covered),
        .hits = repeats == REPEATS_ADD ? MIN(hits + more, MOST_HITS) : MAX(hits, more),
        .only_branches = line->only_branches & other->only_branches,
    };
}

static inline void join_branches(CoverageBranch *branch, const CoverageBranch *other)
{
    branch->hits = (guint32)MIN((guint64)branch->hits + other->hits, G_MAXUINT32);
}

/* Most reports have theirs in order already, and each once. */
static inline gboolean is_settled(const GArray *items, gsize size, GCompareFunc compare)
{
    for (guint i = 1; i < items->len; i++) {
        if (compare(items->data + (i - 1) * size, items->data + i * size) >= 0)
            return FALSE;
    }
    return TRUE;
}

static void settle_lines(CoverageFile *file, Repeats repeats)
{
    g_array_sort(file->lines, compare_lines);
    CoverageLine *lines = (CoverageLine *)file->lines->data;
    guint kept = 0;
    for (guint i = 0; i < file->lines->len; i++) {
        if (kept > 0 && lines[kept - 1].number == lines[i].number)
            join_lines(&lines[kept - 1], &lines[i], repeats);
        else
            lines[kept++] = lines[i];
    }
    g_array_set_size(file->lines, kept);
}

static void settle_branches(CoverageFile *file)
{
    g_array_sort(file->branches, compare_branches);
    CoverageBranch *branches = (CoverageBranch *)file->branches->data;
    guint kept = 0;
    for (guint i = 0; i < file->branches->len; i++) {
        if (kept > 0 && compare_branches(&branches[kept - 1], &branches[i]) == 0)
            join_branches(&branches[kept - 1], &branches[i]);
        else
            branches[kept++] = branches[i];
    }
    g_array_set_size(file->branches, kept);
}

void coverage_file_settle(CoverageFile *file, Repeats repeats)
{
    if (!is_settled(file->lines, sizeof(CoverageLine), compare_lines))
        settle_lines(file, repeats);
    if (!is_settled(file->branches, sizeof(CoverageBranch), compare_branches))
        settle_branches(file);
}

/* Returns how many lines the two start with alike, which it has joined. */
static guint join_in_step(CoverageLine *restrict lines, const CoverageLine *restrict others,
                          guint count)
{
    guint i = 0;
    for (; i < count && lines[i].number == others[i].number; i++) {
        /* Most of a shard's lines say nothing new. */
        if (others[i].hits != 0 || others[i].branches != 0 || lines[i].only_branches)
            join_lines(&lines[i], &others[i], REPEATS_ADD);
    }
    return i;
}

/* Joins in place what both have, which as a rule is everything, and appends the rest. */
void coverage_file_absorb(CoverageFile *file, CoverageFile *other)
{
    guint line_count = file->lines->len, branch_count = file->branches->len;
    guint alike =
        join_in_step((CoverageLine *)file->lines->data, (CoverageLine *)other->lines->data,
                     MIN(line_count, other->lines->len));
    for (guint i = alike, at = alike; i < other->lines->len; i++) {
        const CoverageLine *line = coverage_line(other, i);
        CoverageLine *lines = (CoverageLine *)file->lines->data;
        while (at < line_count && lines[at].number < line->number)
            at++;
        if (at < line_count && lines[at].number == line->number)
            join_lines(&lines[at], line, REPEATS_ADD);
        else
            g_array_append_vals(file->lines, line, 1);
    }
    for (guint i = 0, at = 0; i < other->branches->len; i++) {
        const CoverageBranch *branch = &g_array_index(other->branches, CoverageBranch, i);
        CoverageBranch *branches = (CoverageBranch *)file->branches->data;
        int order = -1;
        while (at < branch_count && (order = compare_branches(&branches[at], branch)) < 0)
            at++;
        if (order == 0)
            join_branches(&branches[at], branch);
        else
            g_array_append_vals(file->branches, branch, 1);
    }
    if (file->lines->len > line_count || file->branches->len > branch_count)
        coverage_file_settle(file, REPEATS_ADD);
    g_free(g_array_steal(other->lines, NULL));
    g_free(g_array_steal(other->branches, NULL));
}

const CoverageBranch *coverage_file_branches(const CoverageFile *file, guint32 number, guint *next,
                                             CoverageCount *count)
{
    const CoverageBranch *branches = (const CoverageBranch *)file->branches->data;
    *count = (CoverageCount){0};
    for (; *next < file->branches->len && branches[*next].line <= number; ++*next) {
        count->total += branches[*next].line == number;
        count->covered += branches[*next].line == number && branches[*next].hits > 0;
    }
    return count->total > 0 ? &branches[*next - count->total] : NULL;
}

static void add_lines_for_branches(CoverageFile *file)
{
    guint line_count = file->lines->len;
    for (guint i = 0, at = 0; i < file->branches->len; i++) {
        guint32 number = g_array_index(file->branches, CoverageBranch, i).line;
        while (at < line_count && coverage_line(file, at)->number < number)
            at++;
        if (at == line_count || coverage_line(file, at)->number != number)
            g_array_append_vals(file->lines, &(CoverageLine){number, .only_branches = TRUE}, 1);
    }
    if (file->lines->len > line_count)
        coverage_file_settle(file, REPEATS_ADD);
}

void coverage_file_total(CoverageFile *file)
{
    add_lines_for_branches(file);
    file->totals = (CoverageTotals){0};
    for (guint i = 0, next = 0; i < file->lines->len; i++) {
        CoverageLine *line = &g_array_index(file->lines, CoverageLine, i);
        CoverageCount count;
        if (coverage_file_branches(file, line->number, &next, &count) != NULL) {
            /* Past what a line can count, the missed ones still show. */
            guint64 total = MIN(count.total, G_MAXUINT16);
            guint64 covered = total - MIN(count.total - count.covered, total);
            line->branches = (guint16)MAX(line->branches, total);
            line->branches_covered = (guint16)MAX(line->branches_covered, covered);
        }
        coverage_totals_add_line(&file->totals, line);
    }
}
