#include "report/page_frame.h"

#include "base/escape.h"
#include "embedded/report/page/choices.js.h"
#include "embedded/report/page/dom.js.h"
#include "embedded/report/page/page.css.h"
#include "embedded/report/page/page.html.h"
#include "embedded/report/page/shell.js.h"

#include <string.h>

/* With no "<" in it, no text can end the script element that holds the data. */
void page_pass_data(OutFile *file, GString *data)
{
    const char *rest = data->str;
    for (const char *angle; (angle = strchr(rest, '<')) != NULL; rest = angle + 1) {
        g_string_append_len(file->text, rest, angle - rest);
        g_string_append(file->text, "\\u003c");
    }
    g_string_append(file->text, rest);
    g_string_truncate(data, 0);
    out_file_spill(file);
}

static void put_without_imports(OutFile *file, const char *const *scripts)
{
    for (; *scripts != NULL; scripts++) {
        const char *body = *scripts;
        for (const char *import; (import = strstr(body, "\nimport ")) != NULL;)
            body = strchr(import, ';') + 1;
        g_string_append(file->text, body);
    }
}

/* Copies the page up to `mark`, and returns what follows that. */
static const char *put_until(OutFile *file, const char *rest, const char *mark)
{
    const char *gap = strstr(rest, mark);
    g_string_append_len(file->text, rest, gap - rest);
    return gap + strlen(mark);
}

void page_write(OutFile *file, const PageParts *parts)
{
    static const char *const shared[] = {embedded_dom_js, embedded_choices_js, embedded_shell_js,
                                         NULL};
    const char *rest = put_until(file, embedded_page_html, "@neighbours@");
    g_string_append(file->text, parts->loads_scripts ? "'self' file: " : "");
    rest = put_until(file, rest, "@headline@");
    escape_xml(file->text, parts->headline);
    rest = put_until(file, rest, "/* @style@ */");
    g_string_append(file->text, embedded_page_css);
    g_string_append(file->text, parts->style != NULL ? parts->style : "");
    rest = put_until(file, rest, "@headline@");
    escape_xml(file->text, parts->headline);
    rest = put_until(file, rest, "\"@data@\"");
    parts->put_data(file, parts->subject);
    rest = put_until(file, rest, "/* @scripts@ */");
    put_without_imports(file, shared);
    put_without_imports(file, parts->scripts);
    g_string_append(file->text, rest);
}
