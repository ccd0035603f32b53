/* colour.h: terminal colours, which tools leave in their output when told to force them. */
#ifndef RESULTS_COLOUR_H
#define RESULTS_COLOUR_H

#include "base/text.h"

/* The length of the colour sequence at `text`, or 0. Its escape may be raw, the symbol that the XML
 * front end gives for it, or spelled out as pytest does. */
gsize colour_length(const char *text);

void colour_strip(TextLine *line);

#endif
