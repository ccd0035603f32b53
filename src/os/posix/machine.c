#include "os/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

void os_machine_describe(OsMachine *machine)
{
    struct utsname names = {0};
    (void)uname(&names);
    (void)snprintf(machine->system, sizeof machine->system, "%s", names.sysname);
    (void)snprintf(machine->release, sizeof machine->release, "%s", names.release);
    (void)snprintf(machine->architecture, sizeof machine->architecture, "%s", names.machine);
}

char *os_machine_own_program(void)
{
    return realpath(os_own_program(), NULL);
}
