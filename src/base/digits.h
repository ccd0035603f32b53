/* digits.h: numbers as text, for loops in which printf would take most of the time. No locale
 * applies. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include <glib.h>

enum {
    DIGITS_MOST = 20,
};

void digits_append(GString *out, gint64 number);
/* Writes them so that they end before `end`, and returns the first. For building a short record
 * from its end, to be appended at once. */
static inline char *digits_before(char *end, guint64 number)
{
    do
        *--end = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    return end;
}
/* `number` divided by ten to the power of `places`, with no zeros at the end: "1.25", "3". */
void digits_append_scaled(GString *out, gint64 number, guint places);
/* With thousands apart: "1,812". */
void digits_append_grouped(GString *out, gint64 number);

#endif
