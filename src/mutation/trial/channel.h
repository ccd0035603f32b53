/* channel.h: lines through a named pipe. */
#ifndef MUTATION_TRIAL_CHANNEL_H
#define MUTATION_TRIAL_CHANNEL_H

#include "os/fifo.h"

#include <glib.h>

typedef struct {
    char *path;
    OsFifo fifo;
    GString *heard;
    gsize searched;
} Channel;

/* Close follows whatever this returns. */
gboolean channel_open(Channel *channel, const char *folder, const char *name, GError **error);
void channel_close(Channel *channel);

/* Asks `goes_on` now and then while the pipe is full. */
gboolean channel_send(const Channel *channel, const char *text, gboolean (*goes_on)(gpointer),
                      gpointer data);
/* NULL if no whole line came in time. A negative timeout is no limit. */
char *channel_take_line(Channel *channel, int timeout_ms);

#endif
