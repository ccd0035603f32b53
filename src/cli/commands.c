#include "cli/command.h"

extern const CliCommand command_run;

/* Lookup and help both read this table. */
static const CliCommand *const commands[] = {
    &command_run,
    NULL,
};

const CliCommand *const *cli_commands(void)
{
    return commands;
}
