#include "mutation/trial/channel.h"

#include "workspace/paths.h"

#include <errno.h>
#include <string.h>

enum {
    LOOK_UP_MS = 50,
    CHUNK_BYTES = 16 << 10,
};

gboolean channel_open(Channel *channel, const char *folder, const char *name, GError **error)
{
    *channel = (Channel){path_join(folder, name), -1, g_string_new(NULL)};
    int code = os_fifo_open(channel->path, &channel->fifo);
    return code == 0 || path_fail(error, code, "open", channel->path);
}

void channel_close(Channel *channel)
{
    if (channel->path == NULL)
        return;
    os_fifo_close(channel->fifo);
    g_string_free(channel->heard, TRUE);
    g_clear_pointer(&channel->path, g_free);
}

gboolean channel_send(const Channel *channel, const char *text, gboolean (*goes_on)(gpointer),
                      gpointer data)
{
    for (size_t left = strlen(text), sent = 0; left > 0; text += sent, left -= sent) {
        int code = os_fifo_write(channel->fifo, text, left, LOOK_UP_MS, &sent);
        if (code != 0 && (code != ETIMEDOUT || !goes_on(data)))
            return FALSE;
    }
    return TRUE;
}

char *channel_take_line(Channel *channel, int timeout_ms)
{
    GString *heard = channel->heard;
    for (;;) {
        const char *end =
            memchr(heard->str + channel->searched, '\n', heard->len - channel->searched);
        if (end != NULL) {
            char *line = g_strndup(heard->str, (gsize)(end - heard->str));
            g_string_erase(heard, 0, end + 1 - heard->str);
            channel->searched = 0;
            return line;
        }
        channel->searched = heard->len;
        char bytes[CHUNK_BYTES];
        size_t length = 0;
        int code = os_fifo_read(channel->fifo, bytes, sizeof bytes, timeout_ms, &length);
        if (code != 0 && (code != ETIMEDOUT || timeout_ms >= 0))
            return NULL;
        g_string_append_len(heard, bytes, (gssize)length);
    }
}
