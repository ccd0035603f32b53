/* Clover, from OpenClover, Istanbul, PHPUnit and gcovr. Its method lines are not statements. */
#include "coverage/readers/reader.h"

#include <string.h>

typedef struct {
    Sheet *sheet;
    gboolean in_project; /* And not in <testproject>. */
    guint64 last_condition_line;
    guint32 conditions; /* Earlier ones on that line. */
} Clover;

/* With a `count`, the other two are Istanbul's numbers of covered and missed branches. Without,
 * they are OpenClover's hits of one condition's two ways. */
static void read_line(Clover *clover, XmlAttributes attributes)
{
    Sheet *sheet = clover->sheet;
    const char *type = xml_attribute(attributes, "type");
    if (sheet->current == NULL)
        sheet_malformed(sheet, "a <line> is in no <file> that has a 'path' or 'name'");
    if (g_strcmp0(type, "method") == 0)
        return;
    guint64 number = sheet_count(sheet, "line", attributes, "num");
    guint64 trues = sheet_optional_count(sheet, "line", attributes, "truecount");
    guint64 falses = sheet_optional_count(sheet, "line", attributes, "falsecount");
    if (g_strcmp0(type, "cond") != 0 || xml_attribute(attributes, "count") != NULL) {
        sheet_add_line(sheet, number, sheet_count(sheet, "line", attributes, "count"),
                       (CoverageCount){trues, trues + falses});
        return;
    }
    clover->conditions = number == clover->last_condition_line ? clover->conditions + 1 : 0;
    clover->last_condition_line = number;
    sheet_add_branch(sheet, number, clover->conditions, 0, trues);
    sheet_add_branch(sheet, number, clover->conditions, 1, falses);
}

static void on_start(gpointer state, const char *name, XmlAttributes attributes)
{
    Clover *clover = state;
    if (strcmp(name, "project") == 0) {
        clover->in_project = TRUE;
    } else if (clover->in_project && strcmp(name, "line") == 0) {
        read_line(clover, attributes);
    } else if (clover->in_project && strcmp(name, "file") == 0) {
        const char *path = xml_attribute(attributes, "path");
        sheet_turn_to(clover->sheet, NULL, path != NULL ? path : xml_attribute(attributes, "name"));
        clover->last_condition_line = 0;
    }
}

static void on_end(gpointer state, const char *name)
{
    Clover *clover = state;
    if (strcmp(name, "project") == 0)
        clover->in_project = FALSE;
    else if (strcmp(name, "file") == 0)
        sheet_turn_to(clover->sheet, NULL, NULL);
}

const CoverageReader clover_reader = {
    .name = "clover",
    .repeats = REPEATS_RETELL,
    .state_size = sizeof(Clover),
    .root = "coverage",
    .children = (const char *const[]){"project", "testproject", NULL},
    .handlers = {on_start, on_end},
};
