#include "source/mentions.h"

#include "base/glob.h"
#include "base/text.h"
#include "os/file.h"
#include "source/case_index.h"

#include <string.h>

enum {
    LARGEST_FILE = 8 << 20,
    MOST_GUESSES = 16, /* Files that are read out of turn only because they look like tests. */
};

typedef struct {
    /* From a fixture's last word to a GPtrArray of the words (char **) of each such fixture. */
    GHashTable *fixtures;
    Glob *names;
    GQueue folders;
    GPtrArray *put_off; /* Files. */
    const char *folder;
    gboolean is_in_tests;
    guint guesses;
    gboolean is_found;
} Hunt;

static void add_fixture(Hunt *hunt, const char *fixture)
{
    g_autofree char *joined = case_name_words(fixture);
    char **words = g_strsplit(joined, " ", -1);
    guint count = g_strv_length(words);
    /* A number tells the types of one class apart. */
    while (count > 0 && g_ascii_isdigit(words[count - 1][0]))
        g_clear_pointer(&words[--count], g_free);
    /* What stands before a slash, such as a Go module's name, is in some other file. */
    for (; count > 1 && strchr(fixture, '/') != NULL; count--) {
        g_free(words[0]);
        memmove((gpointer)words, (gpointer)(words + 1), count * sizeof *words);
    }
    if (count == 0) {
        g_strfreev(words);
        return;
    }
    GPtrArray *alike = g_hash_table_lookup(hunt->fixtures, words[count - 1]);
    if (alike == NULL) {
        alike = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
        g_hash_table_insert(hunt->fixtures, words[count - 1], alike);
    }
    g_ptr_array_add(alike, words);
}

static void add_report(Hunt *hunt, const Report *report)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        const char *fixture = test->fixture != NULL ? test->fixture : test->name;
        if (!test->artifact_check && g_hash_table_add(seen, (gpointer)fixture))
            add_fixture(hunt, fixture);
    }
}

static gboolean has_all(GHashTable *present, char *const *words)
{
    while (*words != NULL && g_hash_table_contains(present, *words))
        words++;
    return *words == NULL;
}

static gboolean file_mentions(const Hunt *hunt, const char *path)
{
    g_autofree char *content = text_read_file(path, LARGEST_FILE, NULL, NULL);
    g_autofree char *text = g_strconcat(path, " ", content, NULL);
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (char *at = text, *end = text + strlen(text); at < end; at++) {
        char *word = at;
        while (is_word_byte(*at))
            at++;
        *at = '\0';
        GPtrArray *alike = at > word && g_hash_table_add(present, word)
                               ? g_hash_table_lookup(hunt->fixtures, word)
                               : NULL;
        if (alike != NULL)
            g_ptr_array_extend(candidates, alike, NULL, NULL);
    }
    for (guint i = 0; i < candidates->len; i++) {
        if (has_all(present, candidates->pdata[i]))
            return TRUE;
    }
    return FALSE;
}

static gboolean looks_like_tests(const char *name)
{
    return strstr(name, "test") != NULL || strstr(name, "Test") != NULL;
}

static void visit_file(Hunt *hunt, const char *name)
{
    if (!glob_accepts(hunt->names, name))
        return;
    g_autofree char *path = g_build_filename(hunt->folder, name, NULL);
    g_autofree char *stem = g_strndup(name, strcspn(name, "."));
    if (g_hash_table_contains(hunt->fixtures, stem) ||
        ((hunt->is_in_tests || looks_like_tests(name)) && hunt->guesses++ < MOST_GUESSES))
        hunt->is_found = file_mentions(hunt, path);
    else
        g_ptr_array_add(hunt->put_off, g_steal_pointer(&path));
}

static bool visit(const char *name, OsFileKind kind, void *data)
{
    Hunt *hunt = data;
    if (kind == OS_FILE_REGULAR) {
        visit_file(hunt, name);
    } else if (kind == OS_FILE_FOLDER && name[0] != '.' && !g_str_equal(name, "node_modules")) {
        char *folder = g_build_filename(hunt->folder, name, NULL);
        if (hunt->is_in_tests || looks_like_tests(name))
            g_queue_push_head(&hunt->folders, folder);
        else
            g_queue_push_tail(&hunt->folders, folder);
    }
    return !hunt->is_found;
}

gboolean mentions_found(const char *folder, const char *pattern, const GPtrArray *reports)
{
    g_autoptr(GHashTable) fixtures =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(Glob) names = glob_new(pattern);
    g_autoptr(GPtrArray) put_off = g_ptr_array_new_with_free_func(g_free);
    Hunt hunt = {fixtures, names, G_QUEUE_INIT, put_off};
    for (guint i = 0; i < reports->len; i++)
        add_report(&hunt, reports->pdata[i]);

    g_queue_push_head(&hunt.folders, g_strdup(folder));
    while (!hunt.is_found && hunt.folders.length > 0) {
        g_autofree char *next = g_queue_pop_head(&hunt.folders);
        hunt.folder = next;
        hunt.is_in_tests = looks_like_tests(next + strlen(folder));
        os_folder_list(next, visit, &hunt);
    }
    g_queue_clear_full(&hunt.folders, g_free);
    for (guint i = 0; !hunt.is_found && i < put_off->len; i++)
        hunt.is_found = file_mentions(&hunt, put_off->pdata[i]);
    return hunt.is_found;
}
