/* For systems that offer nothing like it to an unprivileged program. */
#include "os/watch.h"

OsWatch *os_watch_new(OsWatchTopics topics, OsWatchJudge judge, void *data)
{
    (void)topics;
    (void)judge;
    (void)data;
    return NULL;
}

const char *os_watch_end(OsWatch *watch)
{
    (void)watch;
    return NULL;
}
