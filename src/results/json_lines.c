#include "results/json_lines.h"

enum {
    SEARCHED_BYTES = 4096
};

gboolean json_line_has(const char *text, const char *mark)
{
    if (text[0] != '{')
        return FALSE;
    gsize length = 0;
    while (length < SEARCHED_BYTES && text[length] != '\0' && text[length] != '\n')
        length++;
    return g_strstr_len(text, (gssize)length, mark) != NULL;
}

Json *json_line_read(const TextSource *source, const TextLine *line,
                     gboolean (*is_event)(const char *text), Report *report)
{
    gsize indent = strspn(line->text, " \t");
    const char *text = line->text + indent;
    if (text[0] != '{')
        return NULL;
    Json *event = line->too_long ? NULL : json_read_line(text, line->length - indent);
    if (event != NULL)
        return event;
    if (!line->ended)
        format_set_cut_short(report, 0, report->cases->len);
    else if (is_event(text))
        report_set_defect(report, "line %" G_GINT64_FORMAT " of the report %s",
                          text_line_number(source) - 1,
                          line->too_long ? "is longer than the limit of 16 MiB"
                                         : "is an event, but not valid JSON");
    return NULL;
}
