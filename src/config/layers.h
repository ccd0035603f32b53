/* layers.h: the mappings that one suite takes its keys from, and how they combine. */
#ifndef CONFIG_LAYERS_H
#define CONFIG_LAYERS_H

#include "config/node.h"
#include "model/suite.h"

#include <glib.h>

/* A later one wins. */
typedef enum {
    LAYER_DEFAULTS,
    LAYER_LANE,
    LAYER_SUITE,
    LAYER_OVERRIDE,
    LAYER_COUNT,
} Layer;

typedef struct {
    Node *maps[LAYER_COUNT]; /* Any may be NULL. */
} Layers;

/* Refuses keys that are unknown, or that have no meaning in this layer. */
gboolean layer_check_keys(const Node *map, Layer layer, GError **error);
/* That, and bad values too: for a layer of which some keys may reach no suite. */
gboolean layer_check(Node *map, Layer layer, GError **error);

/* The value that holds for `key`, or NULL. `layer` may be NULL. */
Node *layers_find(const Layers *layers, const char *key, Layer *layer);

/* Reads every key that holds into `suite`. Of the keys that its runner does not honour, those
 * inherited are passed over, and its own are refused. */
gboolean layers_apply(const Layers *layers, Suite *suite, GError **error);

#endif
