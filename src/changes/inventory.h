/* inventory.h: the content of every file of a project's workspace, less what git ignores and what
 * runs are declared to write. Paths are relative to the workspace's top. */
#ifndef CHANGES_INVENTORY_H
#define CHANGES_INVENTORY_H

#include "config/settings.h"
#include "host/stamp.h"
#include "workspace/bounds.h"

#include <glib.h>

#define LAYOUT_CHANGES "changes"

typedef struct {
    /* Gives up past this many files and folders, of which a large file counts as several. 0 is no
     * limit. */
    guint budget;
    gboolean stores_nothing;
    char **outputs; /* NULL, or the files and folders that proctor was asked to write. */
    /* NULL, or hears of each folder (absolute) before it is read, from any thread. */
    void (*on_folder)(const char *path, gpointer data);
    gpointer data;
} InventoryRequest;

typedef struct {
    Bounds *bounds; /* Its `top` and `root` have no link in them. */
    gboolean in_git;
    GHashTable *ignored; /* The set of topmost paths that git ignores. */
    guint64 identity;    /* Equal for equal content. */

    /* NULL, or the paths (char *) whose content differs from that of the last inventory taken. */
    GPtrArray *news;
    guint64 earlier_identity;

    InventoryRequest request;
    GPtrArray *left_out; /* Globs, ending in NULL. */
    char *stamp_path, *ignored_path;
    FileSet *set;
    Stamp *stamp; /* Read when first needed. */
    gint spent;
} Inventory;

/* NULL with no error if it is over the budget. */
Inventory *inventory_take(const Settings *settings, const InventoryRequest *request,
                          GError **error);
void inventory_free(Inventory *inventory); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, inventory_free)

const Stamp *inventory_stamp(Inventory *inventory);

/* Whether `path` is in a part of the workspace that the inventory does not list. */
gboolean inventory_omits(const Inventory *inventory, const char *path);

/* The sorted paths (char *) that were written, added or removed since it was taken. Of those that
 * `may_be_rewritten` covers, only the ones whose content is now another. */
GPtrArray *inventory_touched(Inventory *inventory, const Patterns *may_be_rewritten,
                             GError **error);

/* The sorted paths (char *) whose content differs between the two. */
GPtrArray *inventory_differences(const Stamp *before, const Stamp *after);

#endif
