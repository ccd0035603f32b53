/* git.h: the one way to call the git program, and the little that can be known without it.
 * Safe to call from several threads. */
#ifndef TREE_GIT_H
#define TREE_GIT_H

#include <glib.h>

#define GIT_ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *folder;
    const char *const *args; /* What follows "git"; see GIT_ARGS. */
    const char *const *env;  /* NULL, or NAME=VALUE entries to add. */
    const GString *input;    /* NULL for none. */
    /* For a command that says "no" with status 1: that is then no error, and sets this. */
    gboolean *said_no;
    GString *warnings; /* NULL, or gets the standard error of a call that succeeds. */
} GitCall;

/* The whole standard output. Any other ending than status 0 gives NULL, and an error with git's
 * own words. Git takes no optional lock, never prompts, and sees no hook variable. */
GString *git_call(const GitCall *call, GError **error);
/* The same for the usual case. */
GString *git_output(const char *folder, const char *const *args, GError **error);
/* Output that is one line, without its line end. */
char *git_line(const char *folder, const char *const *args, GError **error);

/* Steps through output that -z separated. Start `*offset` at 0; NULL follows the last field. */
const char *git_next_field(const GString *output, gsize *offset);

/* Takes `env`, as from g_get_environ(), and returns it without the variables that git exports to
 * hooks. A test that inherits them and runs git in a scratch folder works on the user's repository
 * instead. */
char **git_strip_hook_variables(char **env);

/* The rest start no process, as a rule. Paths are absolute. */

/* The nearest folder, from `folder` upward, that is the top of a working tree; NULL outside git. */
char *git_find_top(const char *folder);
/* The git folder of the working tree whose top is `top`, wherever its ".git" points; or NULL. */
char *git_find_folder(const char *top);
/* The folder that holds the objects and refs: another one for a linked worktree. */
char *git_common_folder(const char *git_folder);
/* "main"; NULL outside git, or when HEAD is detached. */
char *git_current_branch(const char *folder);

#endif
