/* Cobertura. A class lists its lines under its methods and again under itself. Its own list
 * stands, since Istanbul adds lines to the methods; some tools write only the methods'. */
#include "coverage/readers/reader.h"

#include <string.h>

enum {
    LONGEST_SOURCE = 4096,
    MOST_SOURCES = 1000,
};

typedef struct {
    Sheet *sheet;
    GString *source; /* NULL outside a <source>. */
    gboolean in_method, has_own_lines;
} Cobertura;

/* condition-coverage="50% (1/2)" */
static CoverageCount read_conditions(Sheet *sheet, XmlAttributes attributes)
{
    const char *text = xml_attribute(attributes, "condition-coverage");
    const char *at = text != NULL ? strchr(text, '(') : NULL;
    const char *is_branch = at != NULL ? xml_attribute(attributes, "branch") : NULL;
    CoverageCount count = {0};
    if (at == NULL || (is_branch != NULL && g_ascii_strcasecmp(is_branch, "false") == 0))
        return count;
    at = read_count(at + 1, &count.covered);
    at = at != NULL && *at == '/' ? read_count(at + 1, &count.total) : NULL;
    if (at == NULL || *at != ')')
        sheet_malformed(sheet, "condition-coverage=\"%.40s\" is not like \"50%% (1/2)\"", text);
    return count;
}

static void read_line(Cobertura *cobertura, XmlAttributes attributes)
{
    Sheet *sheet = cobertura->sheet;
    if (sheet->current == NULL)
        sheet_malformed(sheet, "a <line> is in no <class> that has a 'filename'");
    if (cobertura->in_method && cobertura->has_own_lines)
        return;
    if (!cobertura->in_method && !cobertura->has_own_lines) {
        cobertura->has_own_lines = TRUE;
        g_array_set_size(sheet->lines, 0);
    }
    guint64 number = sheet_count(sheet, "line", attributes, "number");
    guint64 hits = sheet_count(sheet, "line", attributes, "hits");
    sheet_add_line(sheet, number, hits, read_conditions(sheet, attributes));
}

static void on_start(gpointer state, const char *name, XmlAttributes attributes)
{
    Cobertura *cobertura = state;
    if (strcmp(name, "line") == 0) {
        read_line(cobertura, attributes);
    } else if (strcmp(name, "method") == 0) {
        cobertura->in_method = TRUE;
    } else if (strcmp(name, "class") == 0) {
        sheet_turn_to(cobertura->sheet, NULL, xml_attribute(attributes, "filename"));
        cobertura->has_own_lines = FALSE;
    } else if (strcmp(name, "source") == 0 && cobertura->source == NULL) {
        cobertura->source = g_string_new(NULL);
    }
}

static void on_end(gpointer state, const char *name)
{
    Cobertura *cobertura = state;
    GPtrArray *sources = cobertura->sheet->reading->sources;
    if (name[0] == 'l')
        return;
    if (strcmp(name, "method") == 0) {
        cobertura->in_method = FALSE;
    } else if (strcmp(name, "class") == 0) {
        sheet_turn_to(cobertura->sheet, NULL, NULL);
    } else if (strcmp(name, "source") == 0 && cobertura->source != NULL) {
        g_autofree char *source = g_string_free(g_steal_pointer(&cobertura->source), FALSE);
        if (*g_strstrip(source) == '\0' ||
            g_ptr_array_find_with_equal_func(sources, source, g_str_equal, NULL))
            return;
        if (sources->len == MOST_SOURCES)
            sheet_malformed(cobertura->sheet, "there are more <source>s than the limit of 1,000");
        else
            g_ptr_array_add(sources, g_steal_pointer(&source));
    }
}

static void on_text(gpointer state, const char *text, gsize length)
{
    Cobertura *cobertura = state;
    if (cobertura->source != NULL && cobertura->source->len < LONGEST_SOURCE)
        g_string_append_len(cobertura->source, text, (gssize)length);
}

static void clear(gpointer state)
{
    Cobertura *cobertura = state;
    if (cobertura->source != NULL)
        g_string_free(cobertura->source, TRUE);
}

const CoverageReader cobertura_reader = {
    .name = "cobertura",
    .repeats = REPEATS_RETELL,
    .state_size = sizeof(Cobertura),
    .clear = clear,
    .root = "coverage",
    .children = (const char *const[]){"sources", "packages", NULL},
    .handlers = {on_start, on_end, on_text},
};
