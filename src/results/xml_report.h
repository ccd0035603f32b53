/* xml_report.h: what the readers of XML formats share. */
#ifndef RESULTS_XML_REPORT_H
#define RESULTS_XML_REPORT_H

#include "base/xml.h"
#include "results/draft.h"
#include "results/format.h"

#include <glib.h>

/* The first member of a reader's own state. The reader sets `start` and `end`. */
typedef struct XmlReport {
    void (*start)(struct XmlReport *xml, const char *name, XmlAttributes attributes);
    void (*end)(struct XmlReport *xml, const char *name);

    Report *report;
    Draft draft;
    guint depth;       /* Of the element at hand; the root's is 1. */
    guint32 announced; /* How many tests the document says it holds, if it does. */
    gboolean foreign;  /* Set by the reader: only the root's name is that of its format. */

    guint hidden_below; /* 0, or the depth of the element being captured or ignored. */
    Excerpt *capture;
} XmlReport;

/* Reads one document. A case that is open where it breaks off is kept if it has failed, and is
 * otherwise unfinished. */
gboolean xml_report_read(XmlReport *xml, TextSource *source, Report *report, GError **error);

/* From `start`: the text inside the element goes to `into`, or nowhere if that is NULL. Elements
 * inside it are not announced, but its own end is. */
void xml_report_capture(XmlReport *xml, Excerpt *into);

#endif
