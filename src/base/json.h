/* json.h: reads JSON with json-c, under a size limit. Comments and trailing commas are accepted. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/text.h"

#include <glib.h>
#include <json_object.h>
#include <linkhash.h>

enum {
    JSON_SIZE_LIMIT = 256 << 20,
    JSON_DEPTH_LIMIT = 200,
};

/* json-c's own type, so json_object_object_foreach() and the rest apply. */
typedef struct json_object Json;
void json_free(Json *json); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Json, json_free)

/* One whole document, which is an object or an array. */
Json *json_read_file(const char *path, GError **error);
Json *json_read_bytes(const char *bytes, gsize length, const char *origin, GError **error);

/* For JSON lines: the one object that `line` starts with, or else NULL. */
Json *json_read_line(const char *line, gsize length);

typedef enum {
    JSON_WHOLE,
    JSON_CUT_SHORT,
    JSON_MALFORMED,
    JSON_REFUSED, /* It is past a limit, or could not be read. */
} JsonOutcome;

/* Reads the next value, and leaves what follows it unread. JSON's null gives a NULL `value`. Any
 * outcome but JSON_WHOLE sets `error`. */
JsonOutcome json_read_value(TextSource *source, Json **value, GError **error);

/* All that follow accept NULL and values of the wrong type, so that calls can be chained, and
 * return what `json` owns. A NULL `key` means `json` itself. */
Json *json_member(const Json *json, const char *key);
const char *json_text(const Json *json, const char *key); /* NULL unless it is a string. */
const char *json_text_or_empty(const Json *json, const char *key);
gboolean json_text_is(const Json *json, const char *key, const char *expected);
gint64 json_integer(const Json *json, const char *key, gint64 otherwise);
double json_number(const Json *json, const char *key, double otherwise);
gboolean json_is_true(const Json *json, const char *key);

gsize json_length(const Json *array);
Json *json_item(const Json *array, gsize index);
/* A copy of the strings in an array, ending in NULL; never NULL itself. */
char **json_texts(const Json *json, const char *key);

#endif
