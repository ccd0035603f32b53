#include "base/json.h"

#include "base/diag.h"

#include <errno.h>
#include <json_tokener.h>
#include <string.h>

enum {
    CHUNK_BYTES = 64 << 10
};

void json_free(Json *json)
{
    json_object_put(json);
}

/* Making a tokener costs as much as reading a short line, so each thread keeps one. */
static json_tokener *fresh_tokener(void)
{
    static GPrivate kept = G_PRIVATE_INIT((GDestroyNotify)json_tokener_free);
    json_tokener *tokener = g_private_get(&kept);
    if (tokener == NULL) {
        tokener = json_tokener_new_ex(JSON_DEPTH_LIMIT);
        g_private_set(&kept, tokener);
    }
    json_tokener_reset(tokener);
    return tokener;
}

static JsonOutcome explain(enum json_tokener_error code, gboolean too_large, GError **error)
{
    if (too_large || code == json_tokener_error_depth) {
        diag_set(error, "the JSON %s",
                 too_large ? "is larger than the limit of 256 MiB"
                           : "nests deeper than the limit of 200 levels");
        diag_next(error, "check that this is the file you meant, as its tool wrote it");
        return JSON_REFUSED;
    }
    if (code == json_tokener_continue) {
        diag_set(error, "the JSON stops midway");
        diag_next(error, "check that the file was written to its end");
        return JSON_CUT_SHORT;
    }
    diag_set(error, "the JSON is malformed: %s", json_tokener_error_desc(code));
    diag_next(error, "look at the file at that line");
    return JSON_MALFORMED;
}

static void set_place(const TextSource *source, GError **error)
{
    diag_at(error, "%s:%" G_GINT64_FORMAT, text_origin(source), text_line_number(source));
}

JsonOutcome json_read_value(TextSource *source, Json **value, GError **error)
{
    json_tokener *tokener = fresh_tokener();
    enum json_tokener_error code = json_tokener_continue;
    gsize total = 0;
    *value = NULL;
    gboolean lacks_memory = FALSE;
    while (!lacks_memory && code == json_tokener_continue && total <= JSON_SIZE_LIMIT) {
        gsize length = 0;
        const char *text = text_peek(source, 1, &length);
        if (length == 0)
            break;
        errno = 0;
        *value = json_tokener_parse_ex(tokener, text, (int)MIN(length, (gsize)CHUNK_BYTES));
        /* json-c has no code for it, and may even give a part of the value as the whole. */
        lacks_memory = errno == ENOMEM;
        code = json_tokener_get_error(tokener);
        total += json_tokener_get_parse_end(tokener);
        text_skip(source, json_tokener_get_parse_end(tokener));
    }
    if (code == json_tokener_success && !lacks_memory)
        return JSON_WHOLE;
    json_tokener_reset(tokener);
    if (lacks_memory) {
        json_free(g_steal_pointer(value));
        diag_set(error, "there is too little memory to read the JSON");
        diag_next(error, "have its tool write less, or allow more memory");
        set_place(source, error);
        return JSON_REFUSED;
    }
    if (!text_check(source, error))
        return JSON_REFUSED;
    JsonOutcome outcome = explain(code, total > JSON_SIZE_LIMIT, error);
    set_place(source, error);
    return outcome;
}

static Json *read_document(TextSource *source, GError **error)
{
    g_autoptr(Json) json = NULL;
    if (json_read_value(source, &json, error) != JSON_WHOLE)
        return NULL;
    gsize length = 0;
    const char *rest = text_peek(source, CHUNK_BYTES, &length);
    if (strspn(rest, " \t\r\n") < length)
        diag_set(error, "the JSON is followed by other text");
    else if (!json_object_is_type(json, json_type_object) &&
             !json_object_is_type(json, json_type_array))
        diag_set(error, "the JSON is neither an object nor an array");
    else
        return g_steal_pointer(&json);
    set_place(source, error);
    diag_next(error, "look at the file at that line");
    return NULL;
}

Json *json_read_file(const char *path, GError **error)
{
    g_autoptr(TextSource) source = text_open(path, error);
    return source != NULL ? read_document(source, error) : NULL;
}

Json *json_read_bytes(const char *bytes, gsize length, const char *origin, GError **error)
{
    g_autoptr(TextSource) source = text_open_bytes(bytes, length, origin);
    return read_document(source, error);
}

Json *json_read_line(const char *line, gsize length)
{
    if (length == 0 || length > JSON_SIZE_LIMIT || line[0] != '{')
        return NULL;
    json_tokener *tokener = fresh_tokener();
    g_autoptr(Json) json = json_tokener_parse_ex(tokener, line, (int)length);
    gsize end = json_tokener_get_parse_end(tokener);
    /* A second object on the line must not go unnoticed. */
    return memchr(line + end, '{', length - end) == NULL ? g_steal_pointer(&json) : NULL;
}

Json *json_member(const Json *json, const char *key)
{
    return key == NULL ? (Json *)json : json_object_object_get(json, key);
}

const char *json_text(const Json *json, const char *key)
{
    Json *value = json_member(json, key);
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

const char *json_text_or_empty(const Json *json, const char *key)
{
    const char *text = json_text(json, key);
    return text != NULL ? text : "";
}

gboolean json_text_is(const Json *json, const char *key, const char *expected)
{
    return g_strcmp0(json_text(json, key), expected) == 0;
}

static gboolean is_number(const Json *value)
{
    return json_object_is_type(value, json_type_int) ||
           json_object_is_type(value, json_type_double);
}

gint64 json_integer(const Json *json, const char *key, gint64 otherwise)
{
    const Json *value = json_member(json, key);
    return is_number(value) ? json_object_get_int64(value) : otherwise;
}

double json_number(const Json *json, const char *key, double otherwise)
{
    const Json *value = json_member(json, key);
    return is_number(value) ? json_object_get_double(value) : otherwise;
}

gboolean json_is_true(const Json *json, const char *key)
{
    const Json *value = json_member(json, key);
    return json_object_is_type(value, json_type_boolean) && json_object_get_boolean(value);
}

gsize json_length(const Json *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

Json *json_item(const Json *array, gsize index)
{
    return index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

char **json_texts(const Json *json, const char *key)
{
    const Json *array = json_member(json, key);
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (gsize i = 0; i < json_length(array); i++) {
        const char *text = json_text(json_item(array, i), NULL);
        if (text != NULL)
            g_strv_builder_add(texts, text);
    }
    return g_strv_builder_end(texts);
}
