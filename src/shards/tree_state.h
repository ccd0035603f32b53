/* tree_state.h: the files that a shard tested, in terms that hold on any machine and in any folder.
 *
 * Tracked files are HEAD's tree and the edits to it, so line endings of a checkout do not count.
 * Of the rest, what git ignores and what runs write does not count. */
#ifndef SHARDS_TREE_STATE_H
#define SHARDS_TREE_STATE_H

#include "base/json.h"
#include "base/json_writer.h"
#include "config/settings.h"

#include <glib.h>

typedef struct {
    char *tree, *commit; /* Git's ids for HEAD; NULL outside git. */
    /* From a path to a digest of its content, as text. */
    GHashTable *edited, *untracked;
    GHashTable *written; /* The set of paths that were found to be output. */
} TreeState;

/* `outputs` holds the absolute files and folders that proctor is to write, and ends in NULL. */
TreeState *tree_state_take(const Settings *settings, char *const *outputs);
void tree_state_free(TreeState *state); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TreeState, tree_state_free)

/* After the run: notes each file that is no longer as it was. */
void tree_state_note_writes(TreeState *state, const Settings *settings, char *const *outputs);

/* NULL, or how `state` differs from `usual`. `written` is the set of paths to pass over. */
char *tree_state_difference(const TreeState *state, const TreeState *usual, GHashTable *written);

/* NULL, or the uncommitted files in which a checkout of the tested commit differs from what was
 * tested. Each job of a pipeline may prepare its checkout in its own way, so unless the tests ran
 * in this very one, only source code that is edited here counts. */
char *tree_state_edits_since(const TreeState *here, const TreeState *tested, GHashTable *written,
                             gboolean was_tested_here);

/* The id of a commit's tree; NULL outside git, or if the repository lacks that commit. */
char *tree_state_of_commit(const char *root, const char *commit);

void tree_state_put(JsonWriter *json, const TreeState *state);
TreeState *tree_state_from_json(const Json *json);

#endif
