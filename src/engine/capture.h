/* capture.h: keeps the head and the tail of any amount of output, in little memory. */
#ifndef ENGINE_CAPTURE_H
#define ENGINE_CAPTURE_H

#include "store/bundle.h"

#include <glib.h>
#include <stdio.h>

/* Zeroed, with `spool_folder` set, it is ready. */
typedef struct {
    const char *spool_folder; /* Made when first needed. */
    char *spool_path;
    FILE *head;
    gint64 head_length;
    gint64 dropped;
    GString *tail;
    int failure; /* An errno value, once the head could not be written. */
} Capture;

void capture_add(Capture *capture, const char *bytes, gsize length);
/* The last lines; NULL if there was no output. */
char *capture_last_lines(const Capture *capture);
/* All that was kept, with NUL bytes as spaces. */
char *capture_text(Capture *capture);
/* Appends it to the bundle's log. The span is empty if there was no output. */
LogSpan capture_store(Capture *capture, Bundle *bundle, const char *heading);
void capture_clear(Capture *capture);

#endif
