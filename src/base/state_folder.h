/* state_folder.h: where proctor keeps what must outlive a workspace, such as saved copies. */
#ifndef BASE_STATE_FOLDER_H
#define BASE_STATE_FOLDER_H

#include <glib.h>

/* The absolute path of `part` under $PROCTOR_HOME, or else under "proctor" in the user's state
 * folder ($XDG_STATE_HOME, or ~/.local/state). NULL gives that folder itself. Creates nothing. */
char *state_folder_path(const char *part);

/* The same, created if need be so that only its owner can enter it. */
char *state_folder_make(const char *part, GError **error);

/* A new folder, for its owner alone, in `part`: "20270102-171500-NAME". */
char *state_folder_make_dated(const char *part, const char *name, GError **error);

#endif
