/* wsl_path.h: Linux paths and programs as Windows knows them, under WSL. Any thread. */
#ifndef BASE_WSL_PATH_H
#define BASE_WSL_PATH_H

#include <glib.h>

/* C:\app or \\wsl.localhost\Debian\app, for an absolute path that need not exist. It asks wslpath
 * once for each folder. */
char *wsl_path_for_windows(const char *path, GError **error);

/* Whether `text` starts with what can only be an absolute Linux path: /home/me/new.trx, but not the
 * switches /c and /lib, nor /logger:trx. */
gboolean wsl_is_linux_path(const char *text);

/* Translates each Linux path in an argument: at its start, or after one of = : ; " and @. */
char *wsl_word_for_windows(const char *word, GError **error);

/* Gives the Linux spelling to each path in `text` that lies below `folder`. NULL if there is none.
 */
char *wsl_text_for_linux(const char *text, const char *folder);

/* Whether starting `name`, from `cwd` and with that PATH, starts a Windows program. */
gboolean wsl_is_windows_program(const char *name, const char *const *env, const char *cwd);
/* The same for the commands of shell text, where they are plain to see. */
gboolean wsl_script_starts_windows(const char *text, const char *const *env, const char *cwd);

#endif
