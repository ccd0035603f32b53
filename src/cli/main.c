#include "cli/dispatch.h"
#include "engine/wsl_spelling.h"
#include "mutation/schemata/native/native.h"
#include "mutation/trial.h"
#include "os/scope.h"
#include "os/terminal.h"

int main(int argc, char **argv)
{
    os_scope_serve_if_asked(argc, argv);
    wsl_translate_if_asked(argc, argv);
    os_terminal_prepare();
    trial_serve_if_asked(argc, argv);
    native_host_serve_if_asked(argc, argv);
    return cli_dispatch(argv + 1);
}
