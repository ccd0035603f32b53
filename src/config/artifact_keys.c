/* The `artifacts` key of a suite. */
#include "config/keys.h"

#include "base/diag.h"
#include "base/regex.h"
#include "model/artifact.h"

static const char EXAMPLE[] = "write artifacts: [{path: out/App.dll, framework: net8.0}]";

static gboolean read_kind(Node *node, gpointer field, GError **error)
{
    static const char *const choices[] = {"file", "assembly", "native", NULL};
    int choice = node_expect_choice(node, choices, error);
    *(ArtifactKind *)field = (ArtifactKind)(ARTIFACT_FILE + choice);
    return choice >= 0;
}

/* "A, B" with no brackets is one name, which nothing has: a ban on it could never fail. */
static gboolean read_names(Node *node, gpointer field, GError **error)
{
    if (!type_texts.read(node, field, error))
        return FALSE;
    for (guint i = 0; i < node_item_count(node); i++) {
        const Node *item = node_item(node, i);
        if (regex_finds("^[^{]*[,;]", item->text)) {
            node_fail(item, error, "'%.80s' is not one name", item->text);
            return diag_next(error, "write a list of plain names: [First, Second]");
        }
    }
    return TRUE;
}

static const KeyType type_kind = {"{\"enum\": [\"file\", \"assembly\", \"native\"]}",
                                  .read = read_kind};
static const KeyType type_names = {
    "{\"type\": [\"string\", \"array\"], \"items\": {\"type\": \"string\"}}", .read = read_names};

static const Key artifact_keys[] = {
    {"path", &type_text, offsetof(Artifact, path), "A file or a glob, from the project root."},
    {"kind", &type_kind, offsetof(Artifact, kind),
     "What it must be; by default what the other keys and its extension imply."},
    {"framework", &type_text, offsetof(Artifact, framework), "The assembly's target framework."},
    {"forbid-references", &type_names, offsetof(Artifact, forbid_references),
     "Assemblies and native libraries that it must not refer to."},
    {"namespaces", &type_names, offsetof(Artifact, namespaces),
     "Namespaces in which the assembly must define a type."},
    {"resources", &type_texts, offsetof(Artifact, resources),
     "Resources that the assembly must embed."},
    {NULL},
};

static gboolean read_artifact(Node *node, Artifact *artifact, GError **error)
{
    if (node->kind != NODE_MAP)
        return type_text.read(node, &artifact->path, error) || diag_next(error, EXAMPLE);
    if (!keys_read(artifact_keys, node, artifact, error))
        return FALSE;
    if (artifact->path == NULL) {
        node_fail(node, error, "an artifact needs the key 'path'");
        return diag_next(error, EXAMPLE);
    }
    gboolean is_read = artifact_needs_metadata(artifact) || artifact->forbid_references != NULL;
    if ((artifact->kind == ARTIFACT_FILE && is_read) ||
        (artifact->kind == ARTIFACT_NATIVE && artifact_needs_metadata(artifact))) {
        const Node *kind = node_get(node, "kind");
        node_fail(kind, error, "the other checks cannot be made on 'kind: %s'", kind->text);
        return diag_next(error, "remove 'kind', or those checks");
    }
    return TRUE;
}

static gboolean read_artifacts(Node *node, gpointer field, GError **error)
{
    if (node_item_count(node) == 0) {
        node_fail(node, error, "'artifacts' names no file");
        return diag_next(error, EXAMPLE);
    }
    GPtrArray *artifacts = g_ptr_array_new_with_free_func((GDestroyNotify)artifact_free);
    *(GPtrArray **)field = artifacts;
    for (guint i = 0; i < node_item_count(node); i++) {
        g_ptr_array_add(artifacts, g_new0(Artifact, 1));
        if (!read_artifact(node_item(node, i), artifacts->pdata[i], error))
            return FALSE;
    }
    return TRUE;
}

const KeyType type_artifacts = {"{\"type\": [\"string\", \"array\"]}", .keys = artifact_keys,
                                .read = read_artifacts};
