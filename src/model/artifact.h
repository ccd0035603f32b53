/* artifact.h: what must hold of one built file, or of each match of a glob. Plain data. */
#ifndef MODEL_ARTIFACT_H
#define MODEL_ARTIFACT_H

#include <glib.h>

typedef enum {
    ARTIFACT_UNSAID, /* The other keys and the file's extension decide. */
    ARTIFACT_FILE,
    ARTIFACT_ASSEMBLY,
    ARTIFACT_NATIVE,
} ArtifactKind;

/* Variables in the text are expanded when the suite runs. NULL where not given. */
typedef struct {
    char *path; /* A glob, relative to the project root unless absolute. */
    ArtifactKind kind;
    char *framework;
    char **forbid_references, **namespaces, **resources; /* Globs. */
} Artifact;

void artifact_free(Artifact *artifact); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Artifact, artifact_free)

/* A copy with the variables of `env` expanded. In a glob, a value matches only itself. */
Artifact *artifact_expand(const Artifact *artifact, const char *const *env, GError **error);

/* Whether it asks for something that only a .NET assembly has. */
static inline gboolean artifact_needs_metadata(const Artifact *artifact)
{
    return artifact->framework != NULL || artifact->namespaces != NULL ||
           artifact->resources != NULL;
}

#endif
