/* suggest.h: floors and memory budgets that the recent passed runs would have met. */
#ifndef DRIVERS_SUGGEST_H
#define DRIVERS_SUGGEST_H

#include "config/settings.h"
#include "store/history.h"

#include <glib.h>

/* For all of a suite's choices of parameters. A figure of 0 is no suggestion. */
typedef struct {
    const Suite *suite;
    guint runs;
    guint min_tests;
    gint64 peak_bytes, warn_bytes, fail_bytes;
} SuiteSuggestion;

typedef struct {
    const Lane *lane;
    guint min_tests;
} LaneSuggestion;

/* In the order declared. They borrow from the settings. */
typedef struct {
    GArray *suites; /* SuiteSuggestion */
    GArray *lanes;  /* LaneSuggestion */
} Suggestions;

Suggestions suggest_from_history(const Settings *settings, const History *history);
void suggestions_clear(Suggestions *suggestions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suggestions, suggestions_clear)

#endif
