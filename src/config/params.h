/* params.h: the parameters that the file declares, and the values chosen for this run. */
#ifndef CONFIG_PARAMS_H
#define CONFIG_PARAMS_H

#include "config/keys.h"

#include <glib.h>

extern const KeyType type_params;

typedef struct Params Params;

/* `declared` is the key `params`, or NULL; it must outlive the result. `choices` holds NAME=VALUE
 * as typed after -p, and may be NULL. */
Params *params_read(Node *declared, char *const *choices, GError **error);
void params_free(Params *params); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Params, params_free)

/* One value for each parameter that a suite uses. */
typedef struct {
    char *text;      /* "year=2024,tool=walls"; NULL when it uses none. */
    char **choices;  /* The same, one by one. */
    char *id_suffix; /* "[year=2024]", for those with several values chosen; or "". */
    char **env;      /* NULL when it uses none. */
    GError *unset;   /* NULL, or says that one of them has no value. */
} ParamSet;

/* Every ParamSet * for a suite whose own key `params` is `used` (NULL: it uses all). */
GPtrArray *params_combine(Params *params, Node *used, GError **error);

#endif
