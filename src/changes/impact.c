#include "changes/impact.h"

#include "changes/digest.h"
#include "tree/path.h"

enum {
    CLAIMED = 1 << 0,
    NO_INPUT = 1 << 1,
};

typedef struct {
    const GPtrArray *paths;
    guint64 *digests;
    guint8 *flags;
    GHashTable *known; /* Many suites share a rule: from its digest to its Impact *. */
} Scale;

static guint first_not_before(const GPtrArray *paths, const char *text)
{
    guint low = 0;
    for (guint high = paths->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (strcmp(paths->pdata[middle], text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void glob_unref(gpointer glob)
{
    glob_free(glob);
}

/* A folder that `text` names stands for all below it. */
static void add_covering(GPtrArray *globs, const char *text)
{
    g_autofree char *below =
        g_str_equal(text, ".") ? g_strdup("**") : g_strconcat(text, "/**", NULL);
    g_ptr_array_add(globs, glob_new(text));
    g_ptr_array_add(globs, glob_new(below));
}

static gboolean any_accepts(const GPtrArray *globs, const char *path)
{
    for (guint i = 0; i < globs->len; i++) {
        if (glob_accepts(globs->pdata[i], path))
            return TRUE;
    }
    return FALSE;
}

static void add_impact(Impact *sum, Impact more)
{
    sum->digest += more.digest;
    if (sum->first == NULL) {
        sum->first = more.first;
        sum->is_unclaimed = more.is_unclaimed;
    }
}

static Impact apply(Scale *scale, const Rule *rule, const GPtrArray *exceptions, guint8 flag)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func(glob_unref);
    g_autoptr(GPtrArray) unwanted = g_ptr_array_new_with_free_func(glob_unref);
    if (glob_has_wildcard(rule->glob))
        add_covering(wanted, rule->glob);
    for (guint i = 0; exceptions != NULL && i < exceptions->len; i++)
        add_covering(unwanted, exceptions->pdata[i]);
    g_autoptr(Glob) claims = rule->claims != NULL ? glob_new(rule->claims) : NULL;
    g_autofree char *start =
        file_set_starting_point(g_str_equal(rule->glob, ".") ? "" : rule->glob);
    gsize length = strlen(start);
    Impact impact = {0};
    for (guint i = first_not_before(scale->paths, start); i < scale->paths->len; i++) {
        const char *path = scale->paths->pdata[i];
        if (strncmp(path, start, length) != 0 || (rule->is_file && path[length] != '\0'))
            break;
        if ((length > 0 && path[length] != '\0' && path[length] != '/') ||
            (wanted->len > 0 && !any_accepts(wanted, path)) || any_accepts(unwanted, path))
            continue;
        add_impact(&impact, (Impact){scale->digests[i], path});
        if (claims != NULL && !(scale->flags[i] & flag) && glob_accepts(claims, path_name(path)))
            scale->flags[i] |= flag;
    }
    return impact;
}

static Impact apply_once(Scale *scale, const Rule *rule, const GPtrArray *exceptions)
{
    guint64 key = digest_text(digest_text(rule->is_file, rule->glob), rule->claims);
    for (guint i = 0; exceptions != NULL && i < exceptions->len; i++)
        key = digest_text(key, exceptions->pdata[i]);
    Impact *impact = g_hash_table_lookup(scale->known, &key);
    if (impact == NULL) {
        impact = g_new(Impact, 1);
        *impact = apply(scale, rule, exceptions, CLAIMED);
        g_hash_table_insert(scale->known, g_memdup2(&key, sizeof key), impact);
    }
    return *impact;
}

Impact *impact_weigh(const GPtrArray *reaches, const GPtrArray *paths, const Stamp *contents,
                     const Inventory *inventory, char *const *not_inputs)
{
    g_autofree guint64 *digests = g_new(guint64, paths->len + 1);
    g_autofree guint8 *flags = g_new0(guint8, paths->len + 1);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    Scale scale = {paths, digests, flags, known};
    for (guint i = 0; i < paths->len; i++) {
        const Stamped *file = stamp_find(contents, STAMP_INPUTS, paths->pdata[i]);
        digests[i] = digest_text(file != NULL ? file->digest : 0, paths->pdata[i]);
    }
    Impact *impacts = g_new0(Impact, reaches->len + 1);
    for (guint i = 0; i < reaches->len; i++) {
        const Reach *reach = reaches->pdata[i];
        for (guint n = 0; n < reach->rules->len; n++) {
            const Rule *rule = &g_array_index(reach->rules, Rule, n);
            add_impact(&impacts[i],
                       apply_once(&scale, rule, rule->is_file ? NULL : reach->exceptions));
        }
    }
    for (; not_inputs != NULL && *not_inputs != NULL; not_inputs++) {
        g_autofree char *glob = reach_glob_from_top(inventory, *not_inputs);
        apply(&scale, &(Rule){glob, "*"}, NULL, NO_INPUT);
    }

    Impact all = {0};
    Impact unclaimed = {0};
    for (guint i = 0; i < paths->len; i++) {
        if (!(flags[i] & NO_INPUT))
            add_impact(&all, (Impact){digests[i], paths->pdata[i]});
        if (flags[i] == 0)
            add_impact(&unclaimed, (Impact){digests[i], paths->pdata[i], TRUE});
    }
    for (guint i = 0; i < reaches->len; i++)
        add_impact(&impacts[i],
                   ((const Reach *)reaches->pdata[i])->is_everything ? all : unclaimed);
    return impacts;
}
