#include "coverage/unite.h"

#include "coverage/lines.h"
#include "coverage/names.h"

#include <string.h>

enum {
    NEIGHBOURS = 4,
};

/* What comes before the common tail of some pairs of names. */
typedef struct {
    char *a, *b;
    guint alike;        /* Pairs whose reports list the same lines. */
    gboolean plausible; /* They make one file of some pair. */
    gboolean is_judged, is_too_deep;
} Roots;

/* Two names with the same tail. */
typedef struct {
    MergedFile *a, *b;
    gsize tail;  /* In bytes. */
    guint parts; /* Folders in the tail, and one for the file. */
    Roots *roots;
    gboolean alike;
} Pair;

static const char *name_of(const MergedFile *merged)
{
    return merged->file->path;
}

static int compare_from_end(gconstpointer left, gconstpointer right)
{
    const char *a = name_of(*(MergedFile *const *)left), *b = name_of(*(MergedFile *const *)right);
    gsize i = strlen(a), k = strlen(b);
    for (; i > 0 && k > 0 && a[i - 1] == b[k - 1]; i--, k--)
        continue;
    /* A name that ends here goes beside those that go on with a folder. */
    int x = i == 0 ? 0 : a[i - 1] == '/' ? 1 : (guchar)a[i - 1] + 1;
    int y = k == 0 ? 0 : b[k - 1] == '/' ? 1 : (guchar)b[k - 1] + 1;
    return x - y;
}

static void measure_tail(Pair *pair)
{
    const char *a = name_of(pair->a), *b = name_of(pair->b);
    gsize i = strlen(a), k = strlen(b);
    for (gsize length = 1; i > 0 && k > 0 && a[i - 1] == b[k - 1]; length++) {
        i--;
        k--;
        if ((i == 0 || a[i - 1] == '/') && (k == 0 || b[k - 1] == '/')) {
            pair->tail = length;
            pair->parts++;
        }
    }
}

static gboolean have_same_lines(const CoverageFile *a, const CoverageFile *b)
{
    for (guint i = 0; a->lines->len == b->lines->len && i < a->lines->len; i++) {
        if (coverage_line(a, i)->number != coverage_line(b, i)->number)
            return FALSE;
    }
    return a->lines->len == b->lines->len;
}

/* `marks` has a zero for each report, and is left so. */
static gboolean share_report(const MergedFile *a, const MergedFile *b, guchar *marks)
{
    gboolean shared = FALSE;
    for (guint i = 0; i < a->reports->len; i++)
        marks[g_array_index(a->reports, guint, i)] = 1;
    for (guint i = 0; i < b->reports->len; i++)
        shared |= marks[g_array_index(b->reports, guint, i)];
    for (guint i = 0; i < a->reports->len; i++)
        marks[g_array_index(a->reports, guint, i)] = 0;
    return shared;
}

/* The drive, the first folder, or a user's home: what one checkout cannot have two of. */
static gsize machine_length(const char *name)
{
    const char *start = name + (name_is_windows(name) ? 3 : 1);
    gboolean is_home = g_str_has_prefix(start, "home/") || g_str_has_prefix(start, "Users/");
    const char *end = name_next_tail(is_home ? name_next_tail(start) : start);
    return (gsize)((end != NULL ? end : start) - name);
}

static gboolean differ_only_in_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

static gboolean is_declared_root(const MergedFile *merged, gsize tail)
{
    return merged->source_length > 0 && merged->source_length + tail >= strlen(name_of(merged));
}

static gboolean may_be_one_file(const Pair *pair)
{
    const char *a = name_of(pair->a), *b = name_of(pair->b);
    gboolean has_folder = pair->parts > 1;
    if (name_is_dependency(a) != name_is_dependency(b))
        return FALSE;
    if (!name_is_absolute(a) || !name_is_absolute(b)) {
        const char *relative = name_is_absolute(a) ? b : a;
        return name_is_absolute(a) != name_is_absolute(b) && strlen(relative) == pair->tail &&
               (has_folder || pair->alike);
    }
    if (strncmp(a, b, MAX(machine_length(a), machine_length(b))) != 0)
        return has_folder || pair->alike;
    gboolean declared =
        is_declared_root(pair->a, pair->tail) && is_declared_root(pair->b, pair->tail);
    return pair->alike && (pair->roots->alike > 1 || pair->parts > 2 ||
                           (has_folder && (declared || differ_only_in_digits(a, b))));
}

static char *roots_key(const char *a, gsize a_length, const char *b, gsize b_length)
{
    return g_strdup_printf("%.*s\n%.*s", (int)a_length, a, (int)b_length, b);
}

static void free_roots(gpointer data)
{
    Roots *roots = data;
    g_free(roots->a);
    g_free(roots->b);
    g_free(roots);
}

static Roots *find_roots(GHashTable *all_roots, const Pair *pair)
{
    const char *a = name_of(pair->a), *b = name_of(pair->b);
    gsize a_length = strlen(a) - pair->tail, b_length = strlen(b) - pair->tail;
    g_autofree char *key = roots_key(a, a_length, b, b_length);
    Roots *roots = g_hash_table_lookup(all_roots, key);
    if (roots == NULL) {
        roots = g_new(Roots, 1);
        *roots = (Roots){g_strndup(a, a_length), g_strndup(b, b_length)};
        g_hash_table_insert(all_roots, g_steal_pointer(&key), roots);
    }
    return roots;
}

static gboolean has_roots_above(GHashTable *all_roots, const Roots *own, const char *a,
                                const char *b)
{
    for (const char *x = a; x != NULL; x = name_next_tail(x)) {
        for (const char *y = b; y != NULL; y = name_next_tail(y)) {
            g_autofree char *key = roots_key(a, (gsize)(x - a), b, (gsize)(y - b));
            const Roots *above = g_hash_table_lookup(all_roots, key);
            if (above != NULL && above != own && above->plausible)
                return TRUE;
        }
    }
    return FALSE;
}

/* If /v and /w are two roots of one project, then /v/a and /w/b are two of its folders. */
static gboolean is_too_deep(GHashTable *all_roots, Roots *roots)
{
    if (!roots->is_judged)
        roots->is_too_deep = has_roots_above(all_roots, roots, roots->a, roots->b) ||
                             has_roots_above(all_roots, roots, roots->b, roots->a);
    roots->is_judged = TRUE;
    return roots->is_too_deep;
}

static GArray *find_pairs(const GPtrArray *files, GHashTable *all_roots, guchar *marks)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint i = 0; i < files->len; i++) {
        for (guint k = i + 1; k < files->len && k <= i + NEIGHBOURS; k++) {
            Pair pair = {files->pdata[i], files->pdata[k]};
            measure_tail(&pair);
            if (pair.parts == 0 || share_report(pair.a, pair.b, marks))
                continue;
            pair.alike = have_same_lines(pair.a->file, pair.b->file);
            pair.roots = find_roots(all_roots, &pair);
            pair.roots->alike += pair.alike;
            g_array_append_val(pairs, pair);
        }
    }
    return pairs;
}

static int longest_tail_first(gconstpointer left, gconstpointer right)
{
    const Pair *a = left, *b = right;
    return a->parts != b->parts ? (int)b->parts - (int)a->parts : b->alike - a->alike;
}

static MergedFile *survivor(MergedFile *merged)
{
    while (merged->absorbed_by != NULL)
        merged = merged->absorbed_by;
    return merged;
}

/* A relative name stays, or else the first in order, which keeps a folder's files together. */
static void join(MergedFile *a, MergedFile *b)
{
    int order = b->file->in_project - a->file->in_project;
    gboolean a_stays = (order != 0 ? order : strcmp(name_of(a), name_of(b))) < 0;
    MergedFile *kept = a_stays ? a : b, *gone = a_stays ? b : a;
    coverage_file_absorb(kept->file, gone->file);
    g_array_append_vals(kept->reports, gone->reports->data, gone->reports->len);
    gone->absorbed_by = kept;
}

void unite_files(GPtrArray *files, guint report_count)
{
    g_autofree guchar *marks = g_malloc0(report_count + 1);
    g_ptr_array_sort(files, compare_from_end);
    g_autoptr(GHashTable) all_roots =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_roots);
    g_autoptr(GArray) pairs = find_pairs(files, all_roots, marks);
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        pair->roots->plausible |= may_be_one_file(pair);
    }
    g_array_sort(pairs, longest_tail_first);
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        MergedFile *a = survivor(pair->a), *b = survivor(pair->b);
        if (a != b && may_be_one_file(pair) && !share_report(a, b, marks) &&
            !is_too_deep(all_roots, pair->roots))
            join(a, b);
    }
}
