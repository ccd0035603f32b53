/* json_writer.h: the one JSON emitter. It appends to a string and never looks back, so the caller
 * may empty that string between calls to stream a document of any size.
 *
 *     JsonWriter json = {.out = text, .line_depth = 2};
 *     json_open_object(&json, NULL);
 *     json_put_int(&json, "files", 3);
 *     json_close(&json);
 *
 * `key` is NULL at the top and inside an array. Closing the top value ends the line. */
#ifndef BASE_JSON_WRITER_H
#define BASE_JSON_WRITER_H

#include <glib.h>

typedef struct {
    GString *out;
    guint line_depth; /* Values nested up to this deep get a line each. 0: one compact line. */

    guint depth;      /* At most 64. */
    guint64 in_array; /* A bit for each open level. */
    gboolean has_items;
} JsonWriter;

void json_open_object(JsonWriter *json, const char *key);
void json_open_array(JsonWriter *json, const char *key);
void json_close(JsonWriter *json);

/* `text` may hold any bytes. NULL writes null. */
void json_put_text(JsonWriter *json, const char *key, const char *text);
/* Writes nothing for NULL or "". */
void json_put_optional_text(JsonWriter *json, const char *key, const char *text);
/* An array of the char * in `texts`. */
void json_put_texts(JsonWriter *json, const char *key, const GPtrArray *texts);
void json_put_int(JsonWriter *json, const char *key, gint64 number);
void json_put_double(JsonWriter *json, const char *key, double number); /* null unless finite. */
void json_put_seconds(JsonWriter *json, const char *key, gint64 microseconds);
/* `text` is JSON already. */
void json_put_verbatim(JsonWriter *json, const char *key, const char *text);
void json_put_bool(JsonWriter *json, const char *key, gboolean value);

#endif
