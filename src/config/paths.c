#include "config/paths.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/vars.h"

#include <string.h>

static char **with_entries(char **env, char *const *entries, gboolean expand)
{
    for (; entries != NULL && *entries != NULL; entries++) {
        const char *value = strchr(*entries, '=') + 1;
        g_autofree char *name = g_strndup(*entries, value - 1 - *entries);
        g_autofree char *expanded =
            expand ? vars_expand(value, (const char *const *)env, NULL) : g_strdup(value);
        if (expanded != NULL)
            env = g_environ_setenv(env, name, expanded, TRUE);
    }
    return env;
}

/* The part of a suite's environment that does not depend on the run. */
static char **known_environment(const Suite *suite, const char *root)
{
    char **env = g_environ_unsetenv(g_get_environ(), "PROCTOR_PATH");
    for (const char *const *name = suite_run_variables; *name != NULL; name++)
        env = g_environ_unsetenv(env, *name);
    env = g_environ_setenv(env, "PROCTOR_ROOT", root, TRUE);
    env = g_environ_setenv(env, "PROCTOR_SUITE", suite->name, TRUE);
    if (suite->path != NULL)
        env = g_environ_setenv(env, "PROCTOR_PATH", suite->path, TRUE);
    return with_entries(with_entries(env, suite->param_env, FALSE), suite->env, TRUE);
}

static gboolean expand(Suite *suite, const Layers *layers, const char *root, const char *key,
                       char **text, GError **error)
{
    if (*text == NULL || strchr(*text, '$') == NULL)
        return TRUE;
    g_auto(GStrv) env = known_environment(suite, root);
    g_autoptr(GError) why = NULL;
    char *expanded = text == &suite->each ? vars_expand_escaped(*text, (const char *const *)env,
                                                                glob_append_escaped, &why)
                                          : vars_expand(*text, (const char *const *)env, &why);
    if (expanded != NULL) {
        g_free(*text);
        *text = expanded;
        return TRUE;
    }
    node_blame(layers_find(layers, key, NULL), &why);
    if (strstr(why->message, "$PROCTOR_") != NULL)
        diag_next(&why,
                  "'%s' is settled before the run: of proctor's variables it can use "
                  "$PROCTOR_ROOT, $PROCTOR_SUITE and $PROCTOR_PATH",
                  key);
    if (suite->unready != NULL || suite_lacks_variables(suite))
        return TRUE;
    g_propagate_error(suite->lane->opt_in ? &suite->unready : error, g_steal_pointer(&why));
    return suite->lane->opt_in;
}

gboolean paths_expand_each(Suite *suite, const Layers *layers, const char *root, GError **error)
{
    return expand(suite, layers, root, "each", &suite->each, error);
}

gboolean paths_expand(Suite *suite, const Layers *layers, const char *root, GError **error)
{
    return (suite->each != NULL || expand(suite, layers, root, "path", &suite->path, error)) &&
           expand(suite, layers, root, "cwd", &suite->cwd, error);
}
