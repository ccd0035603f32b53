#include "cli/command.h"

extern const CliCommand command_run;
extern const CliCommand command_build;
extern const CliCommand command_status;
extern const CliCommand command_wait;
extern const CliCommand command_stop;
extern const CliCommand command_init;
extern const CliCommand command_check;
extern const CliCommand command_list;
extern const CliCommand command_lint;
extern const CliCommand command_verify;
extern const CliCommand command_coverage;
extern const CliCommand command_merge;
extern const CliCommand command_timings;
extern const CliCommand command_show;
extern const CliCommand command_history;
extern const CliCommand command_mutate;
extern const CliCommand command_cuts;
extern const CliCommand command_red;
extern const CliCommand command_workspace;
extern const CliCommand command_recover;
extern const CliCommand command_explain;
extern const CliCommand command_generate;

/* Lookup and help both read this table. */
static const CliCommand *const commands[] = {
    &command_run,
    &command_init,
    &command_check,
    &command_list,
    &command_lint,
    &command_verify,
    &command_merge,
    &command_timings,
    &command_coverage,
    &command_show,
    &command_history,
    &command_status,
    &command_wait,
    &command_stop,
    &command_build,
    &command_mutate,
    &command_cuts,
    &command_red,
    &command_workspace,
    &command_recover,
    &command_explain,
    &command_generate,
    NULL,
};

const CliCommand *const *cli_commands(void)
{
    return commands;
}
