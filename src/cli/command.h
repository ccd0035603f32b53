/* command.h: what every command shares. A command is one file and one row of the table. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "report/console.h"

#include <glib.h>

/* The command line, once the options are taken out. -C has been applied. */
typedef struct {
    char *config_file;
    gboolean json;
    gboolean verbose;
    gboolean quiet;
    ColorChoice color;
    char **words;        /* Never NULL. */
    char **after_dashes; /* NULL when there was no "--". */
} Invocation;

static inline ConsoleOptions cli_console_options(const Invocation *invocation)
{
    return (ConsoleOptions){.json = invocation->json,
                            .verbose = invocation->verbose,
                            .quiet = invocation->quiet,
                            .color = invocation->color};
}

typedef struct {
    const char *name;
    const char *usage; /* What follows the name, such as "FILE...". */
    const char *summary;
    const GOptionEntry *options; /* May be NULL. */
    gboolean takes_dashes;       /* Gets `after_dashes`; otherwise those count as `words`. */
    gboolean recovers_itself;    /* Otherwise dead runs' journals are undone before it starts. */
    /* Returns the exit code. If it sets `error`, that is printed; bad input is EXIT_BAD_INPUT. */
    int (*run)(const Invocation *invocation, GError **error);
} CliCommand;

/* All of them, ending in NULL. */
const CliCommand *const *cli_commands(void);
const CliCommand *cli_find_command(const char *name, GError **error);
/* The options that every command takes. */
const GOptionEntry *cli_global_options(void);

/* Writes to standard output. A write that fails is an error. */
gboolean cli_print(const GString *text, GError **error);
/* Undoes what killed runs left in place, and tells of it on standard error. */
void cli_recover_journals(void);
/* For a command with more than one error to tell of. */
void cli_print_error(const GError *error);

#endif
