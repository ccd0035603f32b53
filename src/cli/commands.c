#include "cli/command.h"

extern const CliCommand command_run;
extern const CliCommand command_init;
extern const CliCommand command_check;
extern const CliCommand command_verify;
extern const CliCommand command_show;
extern const CliCommand command_history;

/* Lookup and help both read this table. */
static const CliCommand *const commands[] = {
    &command_run,  &command_init,    &command_check, &command_verify,
    &command_show, &command_history, NULL,
};

const CliCommand *const *cli_commands(void)
{
    return commands;
}
