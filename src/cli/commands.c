#include "cli/command.h"

extern const CliCommand command_run;
extern const CliCommand command_init;
extern const CliCommand command_verify;

/* Lookup and help both read this table. */
static const CliCommand *const commands[] = {
    &command_run,
    &command_init,
    &command_verify,
    NULL,
};

const CliCommand *const *cli_commands(void)
{
    return commands;
}
