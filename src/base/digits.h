/* digits.h: numbers as text, for loops in which printf would take most of the time. No locale
 * applies. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include <glib.h>

void digits_append(GString *out, gint64 number);
/* `number` divided by ten to the power of `places`, with no zeros at the end: "1.25", "3". */
void digits_append_scaled(GString *out, gint64 number, guint places);
/* With thousands apart: "1,812". */
void digits_append_grouped(GString *out, gint64 number);

#endif
