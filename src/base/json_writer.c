#include "base/json_writer.h"

#include "base/digits.h"
#include "base/escape.h"

#include <math.h>

static void start_line(JsonWriter *json)
{
    g_string_append_c(json->out, '\n');
    for (guint level = 0; level < json->depth; level++)
        g_string_append(json->out, "  ");
}

static void append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    escape_json(out, text);
    g_string_append_c(out, '"');
}

static void start_value(JsonWriter *json, const char *key)
{
    if (json->depth == 0)
        return;
    gboolean spaced = json->line_depth > 0;
    if (json->has_items)
        g_string_append_c(json->out, ',');
    if (json->depth <= json->line_depth)
        start_line(json);
    else if (json->has_items && spaced)
        g_string_append_c(json->out, ' ');
    json->has_items = TRUE;
    if (key == NULL)
        return;
    append_quoted(json->out, key);
    g_string_append_c(json->out, ':');
    if (spaced)
        g_string_append_c(json->out, ' ');
}

static void open_level(JsonWriter *json, const char *key, gboolean is_array)
{
    start_value(json, key);
    g_string_append_c(json->out, is_array ? '[' : '{');
    json->in_array = json->in_array << 1 | (is_array ? 1 : 0);
    json->depth++;
    json->has_items = FALSE;
}

void json_open_object(JsonWriter *json, const char *key)
{
    open_level(json, key, FALSE);
}

void json_open_array(JsonWriter *json, const char *key)
{
    open_level(json, key, TRUE);
}

void json_close(JsonWriter *json)
{
    json->depth--;
    if (json->has_items && json->depth < json->line_depth)
        start_line(json);
    g_string_append_c(json->out, (json->in_array & 1) != 0 ? ']' : '}');
    json->in_array >>= 1;
    json->has_items = TRUE;
    if (json->depth == 0)
        g_string_append_c(json->out, '\n');
}

void json_put_text(JsonWriter *json, const char *key, const char *text)
{
    start_value(json, key);
    if (text == NULL)
        g_string_append(json->out, "null");
    else
        append_quoted(json->out, text);
}

void json_put_optional_text(JsonWriter *json, const char *key, const char *text)
{
    if (text != NULL && *text != '\0')
        json_put_text(json, key, text);
}

void json_put_texts(JsonWriter *json, const char *key, const GPtrArray *texts)
{
    json_open_array(json, key);
    for (guint i = 0; i < texts->len; i++)
        json_put_text(json, NULL, texts->pdata[i]);
    json_close(json);
}

void json_put_int(JsonWriter *json, const char *key, gint64 number)
{
    start_value(json, key);
    digits_append(json->out, number);
}

void json_put_double(JsonWriter *json, const char *key, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    start_value(json, key);
    g_string_append(
        json->out, isfinite(number) ? g_ascii_formatd(text, sizeof text, "%.15g", number) : "null");
}

void json_put_seconds(JsonWriter *json, const char *key, gint64 microseconds)
{
    start_value(json, key);
    digits_append_scaled(json->out, microseconds, 6);
}

void json_put_verbatim(JsonWriter *json, const char *key, const char *text)
{
    start_value(json, key);
    g_string_append(json->out, text);
}

void json_put_bool(JsonWriter *json, const char *key, gboolean value)
{
    json_put_verbatim(json, key, value ? "true" : "false");
}
