/* pack.h: the contents of a survey's files, end to end in a few large files.
 *
 * A pack never changes once written, so snapshots share packs through hard links, and a snapshot
 * copies only what changed since an earlier one. It never shares a file with the workspace. */
#ifndef WORKSPACE_PACK_H
#define WORKSPACE_PACK_H

#include "workspace/survey.h"

#include <glib.h>

/* Stores every file and link of `survey` in `folder`, and notes in each entry where. `earlier` (or
 * NULL) has its packs in `earlier_folder`. `*bytes` gets the size of the contents. */
gboolean pack_store(Survey *survey, const char *folder, const Survey *earlier,
                    const char *earlier_folder, gint64 *bytes, GError **error);

/* Makes a new file or link at `path`, with the contents and mode of `entry`. Contents that fail
 * their check are an error, and leave nothing there. */
gboolean pack_extract(const char *folder, const Entry *entry, const char *path, gboolean durable,
                      GError **error);

#endif
