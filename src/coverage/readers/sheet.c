#include "coverage/readers/reader.h"

#include "base/diag.h"

#include <math.h>
#include <string.h>

enum {
    SURE_DIGITS = 18,
};

/* Gathering first gives each file arrays of just its size. */
static void hand_over(GArray *gathered, GArray **items)
{
    if ((*items)->len == 0 && gathered->len > 0) {
        g_array_unref(*items);
        *items = g_array_sized_new(FALSE, FALSE, g_array_get_element_size(gathered), gathered->len);
    }
    g_array_append_vals(*items, gathered->data, gathered->len);
    g_array_set_size(gathered, 0);
}

/* A report may tell of a file any number of times, and that must not cost memory. */
static void leave_file(Sheet *sheet)
{
    ReadFile *read = g_steal_pointer(&sheet->current);
    if (read == NULL)
        return;
    CoverageFile *file = read->file;
    hand_over(sheet->lines, &file->lines);
    hand_over(sheet->branches, &file->branches);
    if (file->lines->len + file->branches->len > 2 * read->settled) {
        coverage_file_settle(file, sheet->repeats);
        read->settled = file->lines->len + file->branches->len;
    }
}

void sheet_turn_to(Sheet *sheet, const char *module, const char *name)
{
    leave_file(sheet);
    if (name == NULL)
        return;
    char *key = g_strconcat(name, "\n", module, NULL);
    sheet->current = g_hash_table_lookup(sheet->by_name, key);
    if (sheet->current != NULL) {
        g_free(key);
        return;
    }
    sheet->current = g_new0(ReadFile, 1);
    sheet->current->file = coverage_file_new(name);
    sheet->current->module = g_strdup(module);
    g_ptr_array_add(sheet->reading->files, sheet->current);
    g_hash_table_insert(sheet->by_name, key, sheet->current);
}

static inline gboolean takes(Sheet *sheet, guint64 number)
{
    if (number > G_MAXINT32)
        return sheet_malformed(sheet, "a line number is above the limit of 2,147,483,647");
    return sheet->current != NULL && number != 0 && number != HIDDEN_LINE;
}

static inline void add(Sheet *sheet, guint64 number, CoverageLine line, CoverageCount branches)
{
    if (branches.total > G_MAXUINT16)
        sheet_malformed(sheet, "a line has more branches than the limit of 65,535");
    else if (branches.covered > branches.total)
        sheet_malformed(sheet, "a line has more covered branches than branches");
    if (!takes(sheet, number))
        return;
    line.number = (guint32)number;
    line.branches = (guint16)branches.total;
    line.branches_covered = (guint16)branches.covered;
    g_array_append_val(sheet->lines, line);
}

void sheet_add_line(Sheet *sheet, guint64 number, guint64 hits, CoverageCount branches)
{
    add(sheet, number, (CoverageLine){.hits = MIN(hits, MOST_HITS)}, branches);
}

void sheet_add_counted_branches(Sheet *sheet, guint64 number, CoverageCount branches)
{
    add(sheet, number, (CoverageLine){.only_branches = TRUE}, branches);
}

void sheet_add_branch(Sheet *sheet, guint64 number, guint32 block, guint32 branch, guint64 hits)
{
    CoverageBranch added = {(guint32)number, block, branch, (guint32)MIN(hits, G_MAXUINT32)};
    if (takes(sheet, number))
        g_array_append_val(sheet->branches, added);
}

void sheet_stamp(Sheet *sheet, const char *text)
{
    sheet->reading->stamp = sheet->reading->stamp * 31 + g_str_hash(text);
}

G_GNUC_PRINTF(3, 0)
static void fail(Sheet *sheet, const char *next, const char *format, va_list arguments)
{
    if (sheet->defect != NULL)
        return;
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    if (sheet->current != NULL)
        diag_set(&sheet->defect, "%s, in the part about %.200s", cause, sheet->current->file->path);
    else
        diag_set(&sheet->defect, "%s", cause);
    diag_next(&sheet->defect, "%s", next);
}

gboolean sheet_malformed(Sheet *sheet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(sheet, "check that this is the whole file, as its tool wrote it", format, arguments);
    va_end(arguments);
    return FALSE;
}

gboolean sheet_cut_short(Sheet *sheet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(sheet, "check that the file was written to its end", format, arguments);
    va_end(arguments);
    return FALSE;
}

const char *read_count(const char *text, guint64 *count)
{
    guint64 number = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && at - text < SURE_DIGITS; at++)
        number = number * 10 + (guint64)(*at - '0');
    *count = number;
    if (at != text && (*at == ',' || *at == '\0' || *at == '/' || *at == ')'))
        return at;
    char *end;
    double real = g_ascii_strtod(text, &end);
    if (end == text || isnan(real))
        return NULL;
    *count = real <= 0 ? 0 : real >= (double)MOST_HITS ? MOST_HITS : (guint64)ceil(real);
    return end + strspn(end, " \t");
}

guint64 sheet_count(Sheet *sheet, const char *name, XmlAttributes attributes, const char *key)
{
    const char *text = xml_attribute(attributes, key);
    guint64 count = 0;
    const char *rest = text != NULL ? read_count(text, &count) : NULL;
    if (text == NULL)
        sheet_malformed(sheet, "a <%s> has no '%s'", name, key);
    else if (rest == NULL || *rest != '\0')
        sheet_malformed(sheet, "a <%s> has %s=\"%.40s\", which is not a number", name, key, text);
    return count;
}

guint64 sheet_optional_count(Sheet *sheet, const char *name, XmlAttributes attributes,
                             const char *key)
{
    return xml_attribute(attributes, key) != NULL ? sheet_count(sheet, name, attributes, key) : 0;
}
