/* The runtime of woven C and C++ is for Linux alone. */
#include "os/forker.h"

OsForker *os_forker_new(const OsForkerOptions *options)
{
    (void)options;
    return NULL;
}

OsExit os_forker_run(OsForker *forker, const char *const *argv, const char *const *env)
{
    (void)forker;
    (void)argv;
    (void)env;
    return (OsExit){OS_LOST};
}

void os_forker_free(OsForker *forker)
{
    (void)forker;
}
