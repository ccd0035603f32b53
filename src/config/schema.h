/* schema.h: a JSON Schema for proctor.yaml, made from the tables of keys. */
#ifndef CONFIG_SCHEMA_H
#define CONFIG_SCHEMA_H

#include <glib.h>

void schema_write(GString *out);

#endif
