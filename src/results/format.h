/* format.h: what results.c needs to know about one report format. A format is one file and one
 * row of its table. */
#ifndef RESULTS_FORMAT_H
#define RESULTS_FORMAT_H

#include "base/text.h"
#include "model/report.h"

#include <glib.h>
#include <string.h>

typedef struct {
    const char *name;

    /* An XML format gives its root elements, ending in NULL. Any other says whether a report
     * starts at `text`, which is the unread input from a line's first visible character on. */
    const char *const *roots;
    gboolean (*starts)(const char *text);

    /* It is made of lines, and `read` takes all of the input, passing over what is not its own.
     * Otherwise `read` takes one document, and is called again if another follows. */
    gboolean by_lines;
    /* Adds to `report`. FALSE means that the input is refused. */
    gboolean (*read)(TextSource *source, Report *report, GError **error);
} Format;

extern const Format format_ctrf, format_dart, format_gotest, format_junit, format_libtest,
    format_nunit2, format_nunit3, format_tap, format_trx, format_xunit;

/* Sets the report's defect to say that it stops early. `announced` is 0 when unknown. */
void format_set_cut_short(Report *report, gint64 announced, gint64 seen);
/* Sets the report's defect from a front end's error. */
void format_set_malformed(Report *report, const GError *error);
/* Sets `error` to `cause`, with the known formats as the next step. Returns FALSE. */
gboolean format_refuse_unknown(const TextSource *source, const char *cause, GError **error);

static inline gboolean text_is(const char *text, const char *word)
{
    return text != NULL && text[0] == word[0] && strcmp(text, word) == 0;
}

static inline gboolean text_is_set(const char *text)
{
    return text != NULL && text[0] != '\0';
}

/* What follows `prefix`, or NULL if `text` does not start with it. */
static inline const char *text_after(const char *text, const char *prefix)
{
    gsize length = strlen(prefix);
    return text[0] == prefix[0] && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

#endif
