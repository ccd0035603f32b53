#include "source/case_index.h"

#include <string.h>

enum {
    MOST_SUBTEST_LEVELS = 16
};

/* Each table leads to a GPtrArray of tests. */
struct CaseIndex {
    GHashTable *by_name;
    GHashTable *by_words;
    GHashTable *by_ending; /* The last words, from those of the short name upward. */
    GStringChunk *keys;
};

/* What one spelling has and another lacks: a file's ending, or the kind of a Rust target. */
static gsize noise_at(const char *text)
{
    static const char *const noises[] = {".py::", "/test::", NULL};
    for (const char *const *noise = noises; *noise != NULL; noise++) {
        if (*text == **noise && g_str_has_prefix(text, *noise))
            return strlen(*noise);
    }
    return 0;
}

char *case_name_words(const char *name)
{
    GString *words = g_string_sized_new(strlen(name));
    int depth = 0;
    gboolean is_quoted = FALSE, has_gap = FALSE;
    for (const char *at = name; *at != '\0'; at++) {
        if (depth == 0 && is_word_byte(*at)) {
            if (has_gap && words->len > 0)
                g_string_append_c(words, ' ');
            g_string_append_c(words, *at);
            has_gap = FALSE;
            continue;
        }
        has_gap = TRUE;
        if (is_quoted && *at == '\\' && at[1] != '\0')
            at++;
        else if (*at == '"' && depth > 0)
            is_quoted = !is_quoted;
        else if (!is_quoted && strchr("([<", *at) != NULL)
            depth++;
        else if (!is_quoted && strchr(")]>", *at) != NULL)
            depth -= depth > 0;
        else if (depth == 0 && noise_at(at) > 0)
            at += noise_at(at) - 1;
    }
    return g_string_free(words, FALSE);
}

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void file_under(GHashTable *table, const char *key, const SourceTest *test)
{
    GPtrArray *tests = g_hash_table_lookup(table, key);
    if (tests == NULL)
        g_hash_table_insert(table, (char *)key, tests = g_ptr_array_sized_new(1));
    g_ptr_array_add(tests, (gpointer)test);
}

static const char *next_word(const char *words)
{
    const char *gap = strchr(words, ' ');
    return gap != NULL ? gap + 1 : NULL;
}

static void add_test(CaseIndex *index, const SourceTest *test)
{
    file_under(index->by_name, test->name, test);
    g_autofree char *all = case_name_words(test->name);
    g_autofree char *own = case_name_words(test->short_name);
    if (own[0] == '\0')
        return;
    const char *words = g_string_chunk_insert(index->keys, all);
    file_under(index->by_words, words, test);
    const char *last = words + strlen(words) - MIN(strlen(words), strlen(own));
    while ((words = next_word(words)) != NULL && words <= last)
        file_under(index->by_ending, words, test);
}

CaseIndex *case_index_new(const GPtrArray *tests)
{
    CaseIndex *index = g_new(CaseIndex, 1);
    *index = (CaseIndex){table_new(), table_new(), table_new(), g_string_chunk_new(1 << 14)};
    for (guint i = 0; i < tests->len; i++)
        add_test(index, tests->pdata[i]);
    return index;
}

void case_index_free(CaseIndex *index)
{
    if (index == NULL)
        return;
    g_hash_table_unref(index->by_name);
    g_hash_table_unref(index->by_words);
    g_hash_table_unref(index->by_ending);
    g_string_chunk_free(index->keys);
    g_free(index);
}

/* The report may name more or less of the way to a test than discovery does. */
static const GPtrArray *find_words(const CaseIndex *index, const char *name, gboolean may_be_short)
{
    const GPtrArray *found = g_hash_table_lookup(index->by_name, name);
    g_autofree char *words = found == NULL ? case_name_words(name) : NULL;
    if (found == NULL)
        found = g_hash_table_lookup(index->by_words, words);
    if (found == NULL && may_be_short)
        found = g_hash_table_lookup(index->by_ending, words);
    for (const char *rest = words; found == NULL && (rest = next_word(rest)) != NULL;) {
        if (next_word(rest) != NULL)
            found = g_hash_table_lookup(index->by_words, rest);
    }
    return found;
}

/* Takes off a subtest or a row: "/name", "::name" or "[row]", whose brackets need not match. */
static gboolean shorten(char *name)
{
    char *row = g_str_has_suffix(name, "]") ? strchr(name, '[') : NULL;
    char *slash = strrchr(name, '/'), *colons = g_strrstr(name, "::");
    char *end = row != NULL ? row : slash != NULL && (!colons || slash > colons) ? slash : colons;
    if (end != NULL)
        *end = '\0';
    return end != NULL;
}

const GPtrArray *case_index_find(const CaseIndex *index, const char *name)
{
    const GPtrArray *found = find_words(index, name, TRUE);
    g_autofree char *parent = found == NULL ? g_strdup(name) : NULL;
    for (guint level = 0; found == NULL && level < MOST_SUBTEST_LEVELS && shorten(parent); level++)
        found = find_words(index, parent, FALSE);
    return found;
}
