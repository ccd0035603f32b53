/* The keys under `workspace:`, which are read into the whole of Settings. */
#include "config/keys.h"

#include "config/settings.h"

#define FIELD(name) offsetof(Settings, name)

static gboolean read_mode(Node *node, gpointer field, GError **error)
{
    int choice = node_expect_choice(node, WORKSPACE_MODE_NAMES, error);
    *(WorkspaceMode *)field = (WorkspaceMode)(WORKSPACE_OFF + choice);
    return choice >= 0;
}

static const KeyType type_mode = {
    .schema = "{\"enum\": [\"off\", \"audit\", \"restore\", \"isolate\", \"copy\"]}",
    .read = read_mode,
};

static const Key workspace_keys[] = {
    {"mode", &type_mode, FIELD(workspace.mode), "What is done about changes; by default audit."},
    {"writable", &type_texts, FIELD(workspace.writable), "Globs of paths that tests may change."},
    {"require-clean", &type_flag, FIELD(workspace.require_clean),
     "Refuse to run while anything is uncommitted."},
    {"require-pushed", &type_flag, FIELD(workspace.require_pushed),
     "Refuse to run while a commit is on no remote."},
    {"backup", &type_flag, FIELD(workspace.backup), "Copy the whole workspace before each run."},
    {"skip-markers", &type_texts, FIELD(exclusions.markers),
     "Files that take their folder out of discovery and guarding, besides proctor_skip.yaml."},
    {NULL},
};

static gboolean read_workspace(Node *node, gpointer settings, GError **error)
{
    ((Settings *)settings)->workspace.declared = TRUE;
    return keys_read(workspace_keys, node, settings, error);
}

const KeyType type_workspace = {.keys = workspace_keys, .read = read_workspace};
