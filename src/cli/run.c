#include "cli/command.h"

const CliCommand command_run = {.name = "run", .usage = "", .summary = "Run the tests"};
