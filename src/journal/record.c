#include "journal/record.h"

#include "base/diag.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "tree/path.h"

enum {
    JOURNAL_VERSION = 1
};

static void recorded_file_clear(gpointer data)
{
    RecordedFile *file = data;
    g_free(file->path);
    g_free(file->written);
    g_free(file->original);
}

Record *record_new(void)
{
    Record *record = g_new0(Record, 1);
    record->files = g_array_new(FALSE, FALSE, sizeof(RecordedFile));
    g_array_set_clear_func(record->files, recorded_file_clear);
    record->folders = g_ptr_array_new_with_free_func(g_free);
    return record;
}

void record_free(Record *record)
{
    g_array_unref(record->files);
    g_ptr_array_unref(record->folders);
    g_free(record);
}

char *record_path(const char *folder, guint number)
{
    return g_strdup_printf("%s/%u.json", folder, number);
}

char *record_saved_path(const char *folder, guint number, guint file)
{
    return g_strdup_printf("%s/%u-%u.original", folder, number, file);
}

char *record_draft_path(const char *folder, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_strdup_printf("%s/.proctor-%s", parent, path_name(folder));
}

/* A name may hold bytes that JSON cannot. */
static void put_path(JsonWriter *json, const char *key, const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/ ", TRUE);
    json_put_text(json, key, escaped);
}

static char *take_path(const Json *json, const char *key)
{
    char *path = g_uri_unescape_string(json_text(json, key), NULL);
    if (path != NULL && !g_path_is_absolute(path))
        g_clear_pointer(&path, g_free);
    return path;
}

static JsonWriter open_document(GString *text)
{
    JsonWriter json = {.out = text, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "version", JOURNAL_VERSION);
    return json;
}

static gboolean close_document(JsonWriter *json, const char *path, GError **error)
{
    json_close(json);
    if (g_file_set_contents_full(path, json->out->str, (gssize)json->out->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 error))
        return TRUE;
    return diag_next(error, "free some space in the state folder, or move it with $PROCTOR_HOME");
}

static gpointer refuse_document(const char *path, GError **error)
{
    diag_set(error, "the journal is damaged, or from a newer proctor");
    diag_at(error, "%s", path);
    diag_next(error, "put back the *.original files beside it by hand, then remove that folder");
    return NULL;
}

static Json *read_document(const char *path, GError **error)
{
    g_autoptr(Json) json = json_read_file(path, NULL);
    if (json_integer(json, "version", 0) != JOURNAL_VERSION)
        return refuse_document(path, error);
    return g_steal_pointer(&json);
}

gboolean record_write(const Record *record, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = open_document(text);
    json_open_array(&json, "files");
    for (guint i = 0; i < record->files->len; i++) {
        const RecordedFile *file = &g_array_index(record->files, RecordedFile, i);
        json_open_object(&json, NULL);
        put_path(&json, "path", file->path);
        json_put_optional_text(&json, "written", file->written);
        if (file->written == NULL)
            json_put_bool(&json, "removed", TRUE);
        json_put_optional_text(&json, "original", file->original);
        json_close(&json);
    }
    json_close(&json);
    json_open_array(&json, "folders");
    for (guint i = 0; i < record->folders->len; i++)
        put_path(&json, NULL, record->folders->pdata[i]);
    json_close(&json);
    return close_document(&json, path, error);
}

static gboolean take_paths(const Json *list, GPtrArray *paths)
{
    for (gsize i = 0; i < json_length(list); i++) {
        char *path = take_path(json_item(list, i), NULL);
        if (path == NULL)
            return FALSE;
        g_ptr_array_add(paths, path);
    }
    return list != NULL;
}

Record *record_read(const char *path, GError **error)
{
    g_autoptr(Json) json = read_document(path, error);
    if (json == NULL)
        return NULL;
    g_autoptr(Record) record = record_new();
    const Json *files = json_member(json, "files");
    for (gsize i = 0; i < json_length(files); i++) {
        const Json *item = json_item(files, i);
        RecordedFile file = {take_path(item, "path"), g_strdup(json_text(item, "written")),
                             g_strdup(json_text(item, "original"))};
        g_array_append_val(record->files, file);
        if (file.path == NULL || (file.written == NULL && !json_is_true(item, "removed")))
            return refuse_document(path, error);
    }
    if (files == NULL || !take_paths(json_member(json, "folders"), record->folders))
        return refuse_document(path, error);
    return g_steal_pointer(&record);
}

gboolean record_write_claim(const char *folder, const char *run, char *const *paths, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = open_document(text);
    json_put_text(&json, "run", run);
    json_open_array(&json, "paths");
    for (; *paths != NULL; paths++)
        put_path(&json, NULL, *paths);
    json_close(&json);
    g_autofree char *path = g_build_filename(folder, "claim.json", NULL);
    return close_document(&json, path, error);
}

char **record_read_claim(const char *folder, char **run, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "claim.json", NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Json) json = read_document(path, NULL);
    if (!take_paths(json_member(json, "paths"), paths) && g_file_test(path, G_FILE_TEST_EXISTS))
        return refuse_document(path, error);
    *run = g_strdup(json_text(json, "run"));
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_steal(paths, NULL);
}
