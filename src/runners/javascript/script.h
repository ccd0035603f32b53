/* script.h: reads a command, or a script of package.json, for the test tool that it starts. */
#ifndef RUNNERS_JAVASCRIPT_SCRIPT_H
#define RUNNERS_JAVASCRIPT_SCRIPT_H

#include "base/json.h"

#include <glib.h>

typedef struct {
    const char *tool; /* The name of its runner; NULL for a command that only `shell` describes. */
    char *shell;
    char *script;   /* With `shell`: the name of the script that has it. */
    char **env;     /* NAME=VALUE */
    char **program; /* Up to the tool's name, with any wrapper such as c8, and never with npx. */
    char **args;
} ScriptCommand;

/* Whatever `words` start; `tool` is NULL if that is no tool's tests. */
ScriptCommand *script_command_new(char *const *words);
void script_command_free(ScriptCommand *command); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScriptCommand, script_command_free)

/* If `words` ask a package manager for a script, as "npm test" does: its name, with `*count` set
 * to the number of words before the script's own arguments. Otherwise NULL. */
const char *script_asked_for(char *const *words, guint *count);

/* The ScriptCommand * that the script `name` comes to, with its pre- and post-scripts and those
 * that it calls. NULL unless it starts `tool` and no other, in ways that need no shell. With a NULL
 * `tool`, each is a `shell` command. */
GPtrArray *script_read(const char *folder, const Json *package, const char *name, const char *tool);

/* Whether the script starts tape once, and nothing else that may print TAP or take tape's. */
gboolean script_prints_tap(const char *folder, const Json *package, const char *name);

#endif
