/* log_scan.h: finds the first line of a stream that matches one of the `fail-on-log` patterns. */
#ifndef ENGINE_LOG_SCAN_H
#define ENGINE_LOG_SCAN_H

#include <glib.h>

/* GRegex *, which threads may share; NULL if there are no patterns. */
GPtrArray *log_scan_compile(char *const *patterns);

/* Zeroed, with `patterns` set (NULL scans nothing), it is ready. */
typedef struct {
    const GPtrArray *patterns;
    GString *unscanned;
    char *match;
    GError *failure; /* A pattern could not be applied to some of the text. */
} LogScan;

void log_scan_add(LogScan *scan, const char *bytes, gsize length);
/* Scans a last line that has no line end. */
void log_scan_finish(LogScan *scan);
void log_scan_clear(LogScan *scan);

#endif
