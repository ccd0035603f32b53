#include "os/machine.h"

#include "os/linux/cgroup.h"
#include "os/linux/procfs.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void os_machine_processor(char *model, size_t size)
{
    char text[4096];
    (void)procfs_read_path("/proc/cpuinfo", text, sizeof text);
    const char *line = strstr(text, "model name");
    if (line == NULL)
        line = strstr(text, "CPU part"); /* ARM gives no name. */
    const char *value = line != NULL ? line + strcspn(line, ":") : "";
    value += strspn(value, ": ");
    (void)snprintf(model, size, "%.*s", (int)strcspn(value, "\n"), value);
}

int64_t os_memory_available(void)
{
    char text[512];
    (void)procfs_read_path("/proc/meminfo", text, sizeof text);
    int64_t available = procfs_number(text, "MemAvailable:");
    int64_t allowed = cgroup_memory_left();
    return available > 0 && available < allowed ? available : allowed;
}

size_t os_memory_block_size(void *block)
{
    return malloc_usable_size(block);
}

/* /proc still has this program after its file was replaced. */
const char *os_own_program(void)
{
    return "/proc/self/exe";
}
