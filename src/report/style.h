/* style.h: colour on a terminal. */
#ifndef REPORT_STYLE_H
#define REPORT_STYLE_H

#include <glib.h>

typedef enum {
    COLOR_AUTO,
    COLOR_ALWAYS,
    COLOR_NEVER,
} ColorChoice;

#endif
