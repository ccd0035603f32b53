#include "config/schema.h"

#include "base/json_writer.h"
#include "config/keys.h"

#include <string.h>

static void put_type(JsonWriter *json, const KeyType *type);

static void put_keys(JsonWriter *json, const Key *keys)
{
    for (; keys->name != NULL; keys++) {
        json_open_object(json, keys->name);
        json_put_text(json, "description", keys->description);
        put_type(json, keys->type);
        json_close(json);
    }
}

/* A suite's keys hold themselves, under `overrides`, and a lane has them too. */
static void put_references(JsonWriter *json, const Key *except)
{
    for (const Key *key = suite_keys; key->name != NULL; key++) {
        if (except != NULL && key_find(except, key->name) != NULL)
            continue;
        g_autofree char *target = g_strconcat("#/definitions/", key->name, NULL);
        json_open_object(json, key->name);
        json_put_text(json, "$ref", target);
        json_close(json);
    }
}

static void put_mapping(JsonWriter *json, const KeyType *type)
{
    json_open_object(json, NULL);
    json_put_text(json, "type", "object");
    if (type->values != NULL) {
        json_open_object(json, "additionalProperties");
        put_type(json, type->values);
    } else {
        json_put_bool(json, "additionalProperties", FALSE);
        json_open_object(json, "properties");
        if (type->keys != suite_keys)
            put_keys(json, type->keys);
        if (type->keys == suite_keys || type->keys == lane_keys)
            put_references(json, type->keys == lane_keys ? lane_keys : NULL);
    }
    json_close(json);
    json_close(json);
}

/* The items of a list of mappings. Its type says which other forms an item may have. */
static void put_items(JsonWriter *json, const KeyType *type)
{
    json_open_object(json, "items");
    json_open_array(json, "anyOf");
    put_mapping(json, type);
    json_put_verbatim(json, NULL, type->schema);
    json_close(json);
    json_close(json);
}

/* Null takes back an inherited value, and a blank is an empty mapping. */
static void put_type(JsonWriter *json, const KeyType *type)
{
    json_open_array(json, "anyOf");
    if (type->schema != NULL)
        json_put_verbatim(json, NULL, type->schema);
    if (type->keys != NULL || type->values != NULL)
        put_mapping(json, type);
    json_put_verbatim(json, NULL, "{\"type\": \"null\"}");
    json_close(json);
    if (type->keys != NULL && type->schema != NULL && strstr(type->schema, "\"array\"") != NULL)
        put_items(json, type);
}

void schema_write(GString *out)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_text(&json, "$schema", "http://json-schema.org/draft-07/schema#");
    json_put_text(&json, "title", "proctor.yaml");
    json_put_text(&json, "type", "object");
    json_put_bool(&json, "additionalProperties", FALSE);
    json_open_object(&json, "properties");
    put_keys(&json, top_keys);
    json_close(&json);
    json_open_object(&json, "definitions");
    put_keys(&json, suite_keys);
    json_close(&json);
    json_close(&json);
}
