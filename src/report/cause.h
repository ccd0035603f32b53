/* cause.h: tells which failures have one cause. Each function gives a digest that such failures
 * share, or 0 if it has nothing to go by. */
#ifndef REPORT_CAUSE_H
#define REPORT_CAUSE_H

#include "report/failures.h"

/* The message, apart from what differs by chance, such as addresses, ports and times. */
guint64 cause_by_message(const Failure *failure);
/* The line of source, and the message apart from its values, as in the cases of one table. */
guint64 cause_by_place(const Failure *failure);

#endif
