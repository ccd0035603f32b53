#include "os/machine.h"

#include "os/posix/process.h"

#include <limits.h>
#include <malloc/malloc.h>
#include <pthread.h>
#include <sys/sysctl.h>
#include <unistd.h>

void os_machine_processor(char *model, size_t size)
{
    if (sysctlbyname("machdep.cpu.brand_string", model, &size, NULL, 0) != 0)
        model[0] = '\0';
}

int64_t os_memory_available(void)
{
    int64_t total = 0;
    int percent_free = 0;
    if (sysctlbyname("hw.memsize", &total, &(size_t){sizeof total}, NULL, 0) != 0 ||
        sysctlbyname("kern.memorystatus_level", &percent_free, &(size_t){sizeof(int)}, NULL, 0) !=
            0)
        return INT64_MAX;
    return total / 100 * percent_free;
}

size_t os_memory_block_size(void *block)
{
    return malloc_size(block);
}

static char own_program[PATH_MAX];

static void find_own_program(void)
{
    process_executable(getpid(), own_program, sizeof own_program);
}

const char *os_own_program(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_program);
    return own_program;
}
