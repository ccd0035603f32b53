#include "cli/dispatch.h"
#include "os/terminal.h"

int main(int argc, char **argv)
{
    (void)argc;
    os_terminal_prepare();
    return cli_dispatch(argv + 1);
}
