#include "mutation/red/cases.h"

#include "base/regex.h"
#include "mutation/inquiry.h"
#include "tree/path.h"

#include <string.h>

/* Where a name that is computed has its gaps: %s, $name, ${value} and {0}. */
static const char GAP[] = "%[a-z#]|\\$?\\{[^}]*\\}|\\$[\\w.]+";

static char *stem_of(const RedTest *test)
{
    const char *name = path_name(test->file->change->path);
    return g_strndup(name, (gsize)(strrchr(name, '.') - name));
}

/* CTest and Meson often call the program of test_orders.c "orders". */
static char *bare_stem_of(const RedTest *test)
{
    g_autofree char *stem = stem_of(test);
    g_autoptr(GRegex) affix = regex_new("(?i)^tests?[-_.](?=.)|(?<=.)[-_.]tests?$", 0, NULL);
    return g_regex_replace_literal(affix, stem, -1, 0, "", 0, NULL);
}

static Filter *name_has(const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    return trimmed[0] != '\0' ? filter_condition(NULL, "~", trimmed) : NULL;
}

static Filter *filter_for_pieces(const char *name)
{
    g_auto(GStrv) pieces = g_regex_split_simple(GAP, name, 0, 0);
    Filter *filter = NULL;
    for (char **piece = pieces; *piece != NULL; piece++)
        filter = filter_join(FILTER_AND, filter, name_has(*piece));
    return filter != NULL ? filter : name_has(name);
}

Filter *cases_filter(const RedTest *test)
{
    const SourceTest *source = test->source;
    if (source == NULL) {
        g_autofree char *stem = stem_of(test);
        g_autofree char *bare = bare_stem_of(test);
        return filter_join(FILTER_OR, name_has(stem), filter_condition(NULL, "=", bare));
    }
    if (source->flags & TEST_NAME_GENERATED)
        return filter_for_pieces(source->name);
    /* A fixture's own arguments come between the two. */
    if ((source->flags & TEST_PARAMETERISED) && source->fixture != NULL &&
        g_str_has_prefix(source->name, source->fixture) &&
        g_str_has_suffix(source->name, source->short_name))
        return filter_join(FILTER_AND, name_has(source->fixture), name_has(source->short_name));
    return name_has(source->name);
}

/* The name in `known` that `name` is, or builds on by arguments or a subtest's name. */
static const char *find_definition(GHashTable *known, const char *name)
{
    g_autofree char *part = g_strdup(name);
    for (char *end = part + strlen(part); end > part; end--) {
        gpointer found = NULL;
        if (strchr("([</ :", *end) == NULL)
            continue;
        *end = '\0';
        if (g_hash_table_lookup_extended(known, part, &found, NULL))
            return found;
    }
    return NULL;
}

static gboolean has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)) != NULL; at++) {
        char next = at[strlen(word)];
        if ((at == text || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(next) && next != '_')
            return TRUE;
    }
    return FALSE;
}

/* For a test whose cases need not start with its name. */
static gboolean may_own(const RedTest *test, const TestCase *reported)
{
    if (!filter_matches(test->filter, reported))
        return FALSE;
    if (test->source != NULL)
        return (test->source->flags & TEST_NAME_GENERATED) ||
               has_word(reported->name, test->source->short_name);
    g_autofree char *stem = stem_of(test);
    g_autofree char *bare = bare_stem_of(test);
    return has_word(reported->name, stem) || g_str_equal(reported->name, bare);
}

static void take_case(RedTest *test, const SuiteResult *suite, const TestCase *reported)
{
    if (reported->status == CASE_PASSED)
        g_ptr_array_add(test->cases,
                        g_memdup2(&(Asked){suite, reported, test->filter, test}, sizeof(Asked)));
    else
        red_test_settle(test, RED_SKIPPED, "it is skipped on this branch");
}

static gboolean is_only_opt_in(const SourceTest *source)
{
    for (const Suite *const *suite = source->suites; *suite != NULL; suite++) {
        if (!(*suite)->lane->opt_in)
            return FALSE;
    }
    return source->suites[0] != NULL;
}

static void settle_without_cases(const Branch *branch, RedTest *test)
{
    const SourceTest *source = test->source;
    if (source == NULL)
        red_test_settle(test, RED_SKIPPED, "no case is named after this file");
    else if (source->flags & (TEST_SKIPPED | TEST_EXPLICIT | TEST_CONDITIONAL))
        red_test_settle(test, RED_SKIPPED, "it does not run on this branch, as it is built here");
    else if (branch->request->lanes != NULL || is_only_opt_in(source))
        red_test_settle(test, RED_SKIPPED, "it is in none of the lanes that ran");
    else
        red_test_settle(test, RED_UNMEASURED, "no suite reported a case of this name");
}

static void assign_suite(const SuiteResult *suite, GHashTable *known, const GPtrArray *loose)
{
    for (guint i = 0; !suite->supporting && i < suite->report->cases->len; i++) {
        const TestCase *reported = report_case(suite->report, i);
        const char *name = find_definition(known, reported->name);
        const GPtrArray *owners = name != NULL ? g_hash_table_lookup(known, name) : NULL;
        for (guint n = 0; owners != NULL && n < owners->len; n++)
            take_case(owners->pdata[n], suite, reported);
        gboolean is_exact = name != NULL && g_str_equal(name, reported->name);
        for (guint n = 0; !is_exact && (owners == NULL || owners->len == 0) && n < loose->len;
             n++) {
            if (may_own(loose->pdata[n], reported))
                take_case(loose->pdata[n], suite, reported);
        }
    }
}

void cases_assign(Branch *branch, const RunResult *baseline)
{
    /* Every test's name, so that "adds twice" is not taken for a row of "adds". */
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < branch->discovery->tests->len; i++) {
        const SourceTest *source = branch->discovery->tests->pdata[i];
        g_hash_table_insert(known, (gpointer)source->name, g_ptr_array_new());
    }
    g_autoptr(GPtrArray) loose = g_ptr_array_new();
    for (guint i = 0; i < branch->tests->len; i++) {
        RedTest *test = branch->tests->pdata[i];
        if (test->status != RED_PENDING)
            continue;
        if (test->source != NULL)
            g_ptr_array_add(g_hash_table_lookup(known, test->source->name), test);
        if (test->source == NULL ||
            (test->source->flags & (TEST_NAME_GENERATED | TEST_PARAMETERISED)))
            g_ptr_array_add(loose, test);
    }
    for (guint i = 0; i < baseline->suites->len; i++)
        assign_suite(baseline->suites->pdata[i], known, loose);
    for (guint i = 0; i < branch->tests->len; i++) {
        RedTest *test = branch->tests->pdata[i];
        if (test->cases->len > 0)
            red_test_settle(test, RED_PENDING, NULL);
        else if (test->status == RED_PENDING)
            settle_without_cases(branch, test);
    }
}
