/* Finds where a report starts in its input, and which format it has. */
#include "results/results.h"

#include "base/diag.h"
#include "base/json.h"
#include "results/colour.h"
#include "results/format.h"

#define BLANKS " \t\r\n"

enum {
    LOOKAHEAD_BYTES = 32 << 10,
    LONGEST_ROOT = 64,
};

static const Format *const formats[] = {
    &format_junit, &format_trx,  &format_nunit3, &format_nunit2, &format_xunit,
    &format_tap,   &format_ctrf, &format_gotest, &format_dart,   &format_libtest,
};

const char *const *results_format_names(void)
{
    static const char *names[G_N_ELEMENTS(formats) + 1];
    static gsize filled;
    if (g_once_init_enter(&filled)) {
        for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
            names[i] = formats[i]->name;
        g_once_init_leave(&filled, 1);
    }
    return names;
}

static const Format *format_named(const char *name, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    }
    diag_set(error, "unknown report format '%s'", name);
    diag_suggest(error, name, results_format_names());
    return NULL;
}

/* Copies the name of the root element of the XML at `text`, without its prefix. FALSE if the text
 * ends first. */
static gboolean read_root(const char *text, char root[LONGEST_ROOT])
{
    while (text != NULL && (text[1] == '?' || text[1] == '!')) {
        const char *end = text_after(text, "<!--") != NULL ? strstr(text, "-->") : text + 1;
        text = end != NULL ? strchr(end, '<') : NULL;
    }
    if (text == NULL)
        return FALSE;
    const char *name = text + 1;
    gsize length = strcspn(name, BLANKS "/>");
    if (name[length] == '\0')
        return FALSE;
    const char *colon = memchr(name, ':', length);
    const char *local = colon != NULL ? colon + 1 : name;
    gsize kept = MIN((gsize)(name + length - local), (gsize)LONGEST_ROOT - 1);
    memcpy(root, local, kept);
    root[kept] = '\0';
    return TRUE;
}

static const Format *format_with_root(const char *root)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (formats[i]->roots != NULL && g_strv_contains(formats[i]->roots, root))
            return formats[i];
    }
    return NULL;
}

/* Among the formats, or `only` that one. `text` is at a line's first visible character. */
static const Format *format_starting_at(const char *text, const Format *only)
{
    if (text[0] == '<') {
        char root[LONGEST_ROOT];
        const Format *format = read_root(text, root) ? format_with_root(root) : NULL;
        return only == NULL || format == only ? format : NULL;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        const Format *format = formats[i];
        if ((only == NULL || format == only) && format->starts != NULL && format->starts(text))
            return format;
    }
    return NULL;
}

/* Adds each format whose root element ends in `line`. */
static void notice_root_ends(const char *line, GPtrArray *stray_ends)
{
    for (const char *tag = strstr(line, "</"); tag != NULL; tag = strstr(tag + 1, "</")) {
        char root[LONGEST_ROOT];
        const Format *format = read_root(tag + 1, root) ? format_with_root(root) : NULL;
        if (format != NULL && !g_ptr_array_find(stray_ends, format, NULL))
            g_ptr_array_add(stray_ends, (gpointer)format);
    }
}

/* Passes over the lines before the next report, such as a build's output. NULL if none follows. */
static const Format *skip_to_report(TextSource *source, const Format *only, GPtrArray *stray_ends)
{
    for (TextLine line;;) {
        gsize length = 0;
        const char *text = text_peek(source, LOOKAHEAD_BYTES, &length);
        /* Files that were joined keep their byte order marks. */
        gsize invisible =
            text_after(text, "\uFEFF") != NULL ? strlen("\uFEFF") : colour_length(text);
        if (invisible > 0) {
            text_skip(source, invisible);
            continue;
        }
        const Format *format = format_starting_at(text + strspn(text, " \t"), only);
        if (format != NULL || !text_next_line(source, &line))
            return format;
        notice_root_ends(line.text, stray_ends);
    }
}

static gboolean read_documents(TextSource *source, const Format *format, GPtrArray *stray_ends,
                               Report *report, GError **error)
{
    do {
        if (!format->read(source, report, error))
            return FALSE;
    } while (!format->by_lines && report->defect == NULL &&
             skip_to_report(source, format, stray_ends) != NULL);
    /* Two writers shared the file, a report began in the middle of a line, or it has another
     * format. */
    if (!format->by_lines && stray_ends->len > 0)
        report_set_defect(report, "the text around the report holds the end of another");
    return TRUE;
}

static gboolean refuse_unknown(const TextSource *source, const Format *wanted, const Format *found,
                               const char *root, GError **error)
{
    if (wanted != NULL && found != NULL) {
        diag_set(error, "the report's format is %s, not %s", found->name, wanted->name);
        diag_next(error, "name the format %s, or leave the format out", found->name);
        return diag_at(error, "%s", text_origin(source));
    }
    g_autoptr(GString) cause = g_string_new("the file is no test report of a known format");
    if (wanted != NULL)
        g_string_printf(cause, "the file holds no %s report", wanted->name);
    if (root[0] != '\0' && g_utf8_validate(root, -1, NULL))
        g_string_append_printf(cause, ": its root element is <%s>", root);
    return format_refuse_unknown(source, cause->str, error);
}

/* Whether `text`, which is all of the input, stops before it shows its format. */
static gboolean is_cut_opening(const char *text, gsize length)
{
    char root[LONGEST_ROOT];
    if (text[0] == '<')
        return !read_root(text, root);
    if (text[0] != '{')
        return FALSE;
    g_autoptr(TextSource) source = text_open_bytes(text, length, "");
    g_autoptr(Json) value = NULL;
    return json_read_value(source, &value, NULL) == JSON_CUT_SHORT;
}

static gboolean read_report(TextSource *source, const Format *wanted, Report *report,
                            GError **error)
{
    gsize length = 0;
    const char *text = text_peek(source, LOOKAHEAD_BYTES, &length);
    gboolean is_all = length < LOOKAHEAD_BYTES;
    gsize blanks = strspn(text, BLANKS);
    text += blanks;
    length -= blanks;
    if (is_all && length == 0) {
        report_set_defect(report, "the report is empty");
        return TRUE;
    }
    const Format *first = format_starting_at(text, NULL);
    if (wanted != NULL && wanted->by_lines)
        return wanted->read(source, report, error);
    if (is_all && first == NULL && is_cut_opening(text, length)) {
        format_set_cut_short(report, 0, 0);
        return TRUE;
    }

    /* What looks like a report inside another kind of document is none. */
    char root[LONGEST_ROOT] = "";
    gboolean is_xml = text[0] == '<' && (wanted == NULL || text[1] == '?' || text[1] == '!');
    if (is_xml && read_root(text, root) && format_starting_at(text, wanted) == NULL)
        return refuse_unknown(source, wanted, first, root, error);

    g_autoptr(GPtrArray) stray_ends = g_ptr_array_new();
    const Format *format = skip_to_report(source, wanted, stray_ends);
    if (format == NULL)
        return text_check(source, error) && refuse_unknown(source, wanted, first, "", error);
    return read_documents(source, format, stray_ends, report, error);
}

static Report *read_source(TextSource *source, const char *format, GError **error)
{
    const Format *wanted = format != NULL ? format_named(format, error) : NULL;
    if (format != NULL && wanted == NULL)
        return NULL;
    g_autoptr(Report) report = report_new();
    if (!read_report(source, wanted, report, error) || !text_check(source, error))
        return NULL;
    return g_steal_pointer(&report);
}

Report *results_read_file(const char *path, const char *format, GError **error)
{
    g_autoptr(TextSource) source = text_open(path, error);
    return source != NULL ? read_source(source, format, error) : NULL;
}

Report *results_read_bytes(const char *bytes, gsize length, const char *origin, const char *format,
                           GError **error)
{
    g_autoptr(TextSource) source = text_open_bytes(bytes, length, origin);
    return read_source(source, format, error);
}
