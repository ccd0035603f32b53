#include "results/format.h"

#include "base/diag.h"
#include "results/results.h"

static const char *plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

void format_set_cut_short(Report *report, gint64 announced, gint64 seen)
{
    if (announced > seen)
        report_set_defect(report,
                          "the report announces %" G_GINT64_FORMAT
                          " test%s but ends after %" G_GINT64_FORMAT,
                          announced, plural(announced), seen);
    else
        report_set_defect(report, "the report stops midway, after %" G_GINT64_FORMAT " test%s",
                          seen, plural(seen));
}

void format_set_malformed(Report *report, const GError *error)
{
    const char *line = strrchr(diag_place(error), ':') + 1;
    report_set_defect(report, "%s, on line %s of the report", error->message, line);
}

gboolean format_refuse_unknown(const TextSource *source, const char *cause, GError **error)
{
    g_autofree char *known = g_strjoinv(", ", (char **)results_format_names());
    diag_set(error, "%s", cause);
    diag_at(error, "%s", text_origin(source));
    return diag_next(error, "have the test tool write one of: %s", known);
}
