/* For systems that are not Linux, and so never WSL. */
#include "os/wsl.h"

#include <errno.h>

bool os_is_wsl(void)
{
    return false;
}

bool os_wsl_has_stand_in(const char *entry)
{
    (void)entry;
    return false;
}

int os_wsl_become(char *const *argv)
{
    (void)argv;
    return ENOSYS;
}

OsWslChannel *os_wsl_channel_open(const char *const *argv)
{
    (void)argv;
    return NULL;
}

bool os_wsl_channel_send(OsWslChannel *channel, const void *bytes, size_t length)
{
    (void)channel;
    (void)bytes;
    (void)length;
    return false;
}

bool os_wsl_channel_receive(OsWslChannel *channel, void *bytes, size_t length, int patience_ms)
{
    (void)patience_ms;
    return os_wsl_channel_send(channel, bytes, length);
}

void os_wsl_channel_close(OsWslChannel *channel)
{
    (void)channel;
}
