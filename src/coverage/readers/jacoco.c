/* JaCoCo's XML. It counts instructions, not executions, so a covered line has one hit. */
#include "coverage/readers/reader.h"

#include <string.h>

typedef struct {
    Sheet *sheet;
    char *group, *package;
    gboolean lacks_hits; /* gcovr writes lines with no word of whether they ran. */
} Jacoco;

static void remember(char **name, XmlAttributes attributes)
{
    g_free(*name);
    *name = g_strdup(xml_attribute(attributes, "name"));
}

static void start_file(Jacoco *jacoco, const char *name)
{
    g_autofree char *path = jacoco->package != NULL && *jacoco->package != '\0' && name != NULL
                                ? g_strconcat(jacoco->package, "/", name, NULL)
                                : g_strdup(name);
    sheet_turn_to(jacoco->sheet, jacoco->group, path);
    jacoco->lacks_hits = FALSE;
}

static void read_line(Jacoco *jacoco, XmlAttributes attributes)
{
    Sheet *sheet = jacoco->sheet;
    if (sheet->current == NULL)
        sheet_malformed(sheet, "a <line> is in no <sourcefile> that has a 'name'");
    guint64 taken = sheet_optional_count(sheet, "line", attributes, "cb");
    guint64 missed = sheet_optional_count(sheet, "line", attributes, "mb");
    gboolean ran = sheet_optional_count(sheet, "line", attributes, "ci") > 0 || taken > 0;
    jacoco->lacks_hits |=
        xml_attribute(attributes, "ci") == NULL && xml_attribute(attributes, "mi") == NULL;
    sheet_add_line(sheet, sheet_count(sheet, "line", attributes, "nr"), ran,
                   (CoverageCount){taken, taken + missed});
}

static void read_line_counter(Sheet *sheet, XmlAttributes attributes)
{
    if (sheet_count(sheet, "counter", attributes, "missed") == 0) {
        for (guint i = 0; i < sheet->lines->len; i++)
            g_array_index(sheet->lines, CoverageLine, i).hits = 1;
    } else if (sheet_count(sheet, "counter", attributes, "covered") > 0) {
        sheet->reading->note = "does not say which of its lines ran, so only those that must have "
                               "are counted; have its tool write Cobertura or LCOV";
    }
}

static void on_start(gpointer state, const char *name, XmlAttributes attributes)
{
    Jacoco *jacoco = state;
    if (strcmp(name, "line") == 0)
        read_line(jacoco, attributes);
    else if (jacoco->lacks_hits && strcmp(name, "counter") == 0 &&
             g_strcmp0(xml_attribute(attributes, "type"), "LINE") == 0)
        read_line_counter(jacoco->sheet, attributes);
    else if (strcmp(name, "sourcefile") == 0)
        start_file(jacoco, xml_attribute(attributes, "name"));
    else if (strcmp(name, "package") == 0)
        remember(&jacoco->package, attributes);
    else if (strcmp(name, "group") == 0)
        remember(&jacoco->group, attributes);
    else if (strcmp(name, "sessioninfo") == 0 && xml_attribute(attributes, "id") != NULL)
        sheet_stamp(jacoco->sheet, xml_attribute(attributes, "id"));
}

static void on_end(gpointer state, const char *name)
{
    Jacoco *jacoco = state;
    if (strcmp(name, "sourcefile") == 0)
        start_file(jacoco, NULL);
    else if (strcmp(name, "group") == 0)
        g_clear_pointer(&jacoco->group, g_free);
}

static void clear(gpointer state)
{
    Jacoco *jacoco = state;
    g_free(jacoco->group);
    g_free(jacoco->package);
}

const CoverageReader jacoco_reader = {
    .name = "jacoco",
    .repeats = REPEATS_RETELL,
    .names = NAMES_ARE_PACKAGES,
    .state_size = sizeof(Jacoco),
    .clear = clear,
    .root = "report",
    .children = (const char *const[]){"sessioninfo", "group", "package", "counter", NULL},
    .handlers = {on_start, on_end},
};
