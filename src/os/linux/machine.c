#include "os/machine.h"

#include "os/linux/cgroup.h"
#include "os/linux/procfs.h"

#include <stdio.h>
#include <sys/utsname.h>

void os_machine_describe(OsMachine *machine)
{
    struct utsname names = {0};
    (void)uname(&names);
    (void)snprintf(machine->system, sizeof machine->system, "%s", names.sysname);
    (void)snprintf(machine->release, sizeof machine->release, "%s", names.release);
    (void)snprintf(machine->architecture, sizeof machine->architecture, "%s", names.machine);
}

int64_t os_memory_available(void)
{
    char text[512];
    (void)procfs_read_path("/proc/meminfo", text, sizeof text);
    int64_t available = procfs_number(text, "MemAvailable:");
    int64_t allowed = cgroup_memory_left();
    return available > 0 && available < allowed ? available : allowed;
}
