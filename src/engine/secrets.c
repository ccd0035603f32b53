#include "engine/secrets.h"

#include "base/escape.h"
#include "model/suite.h"
#include "os/file.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    /* Shorter values are switches such as 1 or false, and masking them would garble every log. */
    SHORTEST_SECRET = 6,
};

struct Secrets {
    GPtrArray *values; /* GString *, longest first. */
};

static void add_value(GHashTable *values, const char *value)
{
    if (value == NULL || strlen(value) < SHORTEST_SECRET)
        return;
    g_hash_table_add(values, g_strdup(value));
    /* A raw report holds it escaped. */
    void (*const escapes[])(GString *, const char *) = {escape_xml, escape_json};
    for (gsize i = 0; i < G_N_ELEMENTS(escapes); i++) {
        GString *escaped = g_string_new(NULL);
        escapes[i](escaped, value);
        g_hash_table_add(values, g_string_free(escaped, FALSE));
    }
}

static void add_variables(GHashTable *values, char *const *names, char **env)
{
    for (; names != NULL && *names != NULL; names++)
        add_value(values, g_environ_getenv(env, *names));
}

static int longest_first(gconstpointer a, gconstpointer b)
{
    gsize left = (*(GString *const *)a)->len;
    gsize right = (*(GString *const *)b)->len;
    return (left < right) - (left > right);
}

static void string_free(gpointer string)
{
    g_string_free(string, TRUE);
}

Secrets *secrets_new(const GPtrArray *suites, char **env)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < suites->len; i++) {
        const Suite *suite = suites->pdata[i];
        add_variables(values, suite->requires_env, env);
        add_variables(values, suite->optional.requires_env, env);
    }
    if (g_hash_table_size(values) == 0)
        return NULL;
    Secrets *secrets = g_new0(Secrets, 1);
    secrets->values = g_ptr_array_new_with_free_func(string_free);
    g_autofree const char **list = (const char **)g_hash_table_get_keys_as_array(values, NULL);
    for (gsize i = 0; list[i] != NULL; i++)
        g_ptr_array_add(secrets->values, g_string_new(list[i]));
    g_ptr_array_sort(secrets->values, longest_first);
    return secrets;
}

void secrets_free(Secrets *secrets)
{
    if (secrets == NULL)
        return;
    g_ptr_array_unref(secrets->values);
    g_free(secrets);
}

gsize secrets_mask(const Secrets *secrets, char *bytes, gsize length)
{
    gsize undecided = 0;
    char *end = bytes + length;
    for (guint i = 0; secrets != NULL && i < secrets->values->len; i++) {
        const GString *value = secrets->values->pdata[i];
        for (char *at = bytes; (at = memchr(at, value->str[0], end - at)) != NULL; at++) {
            gsize seen = MIN(value->len, (gsize)(end - at));
            if (memcmp(at, value->str, seen) != 0)
                continue;
            if (seen == value->len)
                memset(at, '*', seen);
            else
                undecided = MAX(undecided, seen);
        }
    }
    return undecided;
}

/* A report's text is constant only to its readers. */
static void mask_text(const Secrets *secrets, const char *text)
{
    if (text != NULL)
        secrets_mask(secrets, (char *)text, strlen(text));
}

static void mask_texts(const Secrets *secrets, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        mask_text(secrets, texts->pdata[i]);
}

void secrets_mask_findings(const Secrets *secrets, GPtrArray *findings)
{
    for (guint i = 0; secrets != NULL && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        mask_text(secrets, finding->message);
        mask_text(secrets, finding->hint);
        mask_text(secrets, finding->detail);
    }
}

void secrets_mask_result(const Secrets *secrets, SuiteResult *result)
{
    if (secrets == NULL)
        return;
    const Report *report = result->report;
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        const char *texts[] = {test->name,   test->fixture, test->short_name, test->message,
                               test->detail, test->file,    test->traits};
        for (gsize n = 0; n < G_N_ELEMENTS(texts); n++)
            mask_text(secrets, texts[n]);
    }
    g_autoptr(GList) excerpts =
        result->excerpts != NULL ? g_hash_table_get_values(result->excerpts) : NULL;
    for (const GList *excerpt = excerpts; excerpt != NULL; excerpt = excerpt->next)
        mask_text(secrets, ((const Excerpt *)excerpt->data)->text);
    mask_texts(secrets, report->errors);
    mask_texts(secrets, report->unfinished);
    mask_text(secrets, report->defect);
    mask_texts(secrets, result->notes);
    mask_text(secrets, result->command);
    mask_text(secrets, result->rerun);
    secrets_mask_findings(secrets, result->findings);
}

/* Writes a new file, because the old one may be a hard link to one of the user's. */
static gboolean mask_file(const Secrets *secrets, const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (file == NULL)
        return FALSE;
    gsize length = g_mapped_file_get_length(file);
    if (length == 0)
        return TRUE;
    const char *original = g_mapped_file_get_contents(file);
    g_autofree char *masked = g_try_malloc(length);
    if (masked == NULL)
        return FALSE;
    memcpy(masked, original, length);
    secrets_mask(secrets, masked, length);
    return memcmp(masked, original, length) == 0 ||
           g_file_set_contents_full(path, masked, (gssize)length, G_FILE_SET_CONTENTS_CONSISTENT,
                                    0666, NULL);
}

static bool collect_name(const char *name, OsFileKind kind, void *names)
{
    (void)kind;
    g_ptr_array_add(names, g_strdup(name));
    return true;
}

void secrets_mask_files(const Secrets *secrets, const char *path)
{
    OsFileInfo info;
    if (secrets == NULL || os_file_info(path, false, &info) != 0)
        return;
    if (info.kind == OS_FILE_REGULAR && !mask_file(secrets, path))
        g_remove(path);
    if (info.kind != OS_FILE_FOLDER)
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    os_folder_list(path, collect_name, names);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        secrets_mask_files(secrets, child);
    }
}
