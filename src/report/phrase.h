/* phrase.h: the phrases that the terminal and the written reports share. Nothing is escaped. */
#ifndef REPORT_PHRASE_H
#define REPORT_PHRASE_H

#include "model/result.h"
#include "store/past.h"

#include <glib.h>

/* "1 test", "1,200 tests". */
void phrase_count(GString *out, gint64 count, const char *noun);
/* ", 2 suites skipped", where " skipped" is the ending; nothing for 0. */
void phrase_count_if_any(GString *out, gint64 count, const char *noun, const char *ending);
/* "562 passed, 1 failed". */
void phrase_counts(GString *out, const Counts *counts);
/* "562 passed, 1 failed, 2 suites skipped, 1 warning in 43.2s" */
char *phrase_tally(const RunResult *run);
/* "84.2% of lines (1,203 of 1,428), ..."; NULL if no coverage was measured. */
char *phrase_coverage(const RunResult *run);
/* "passed" or "skipped"; in capitals if it needs attention. */
char *phrase_verdict(Verdict verdict);
/* "2027-01-02T17:15:00Z" */
char *phrase_timestamp(gint64 microseconds_since_1970);
/* "new: it passed last time", or "already failing: 3 runs in a row since ...". */
char *phrase_age(const CasePast *past);
/* `text` without its middle, if it has more than `longest` bytes. */
char *phrase_abridged(const char *text, gsize longest);

/* The notes of the run and its suites, one text each (char *). Suites that have the same note
 * share an entry. */
GPtrArray *phrase_notes(const RunResult *run);

#endif
