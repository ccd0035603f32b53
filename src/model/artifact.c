#include "model/artifact.h"

#include "base/glob.h"
#include "base/vars.h"

void artifact_free(Artifact *artifact)
{
    if (artifact == NULL)
        return;
    g_free(artifact->path);
    g_free(artifact->framework);
    g_strfreev(artifact->forbid_references);
    g_strfreev(artifact->namespaces);
    g_strfreev(artifact->resources);
    g_free(artifact);
}

static gboolean expand_glob(const char *glob, const char *const *env, char **expanded,
                            GError **error)
{
    *expanded = vars_expand_escaped(glob, env, glob_append_escaped, error);
    return *expanded != NULL;
}

static gboolean expand_globs(char **globs, const char *const *env, char ***expanded, GError **error)
{
    if (globs == NULL)
        return TRUE;
    *expanded = g_new0(char *, g_strv_length(globs) + 1);
    for (gsize i = 0; globs[i] != NULL; i++) {
        if (!expand_glob(globs[i], env, &(*expanded)[i], error))
            return FALSE;
    }
    return TRUE;
}

Artifact *artifact_expand(const Artifact *artifact, const char *const *env, GError **error)
{
    g_autoptr(Artifact) copy = g_new0(Artifact, 1);
    copy->kind = artifact->kind;
    if (artifact->framework != NULL) {
        copy->framework = vars_expand(artifact->framework, env, error);
        if (copy->framework == NULL)
            return NULL;
    }
    if (!expand_glob(artifact->path, env, &copy->path, error) ||
        !expand_globs(artifact->forbid_references, env, &copy->forbid_references, error) ||
        !expand_globs(artifact->namespaces, env, &copy->namespaces, error) ||
        !expand_globs(artifact->resources, env, &copy->resources, error))
        return NULL;
    return g_steal_pointer(&copy);
}
