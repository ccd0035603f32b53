/* The keys under `coverage:`. */
#include "config/keys.h"

#include "base/units.h"
#include "coverage/setting.h"

#define FIELD(name) offsetof(CoverageSetting, name)

static gboolean read_percentage(Node *node, gpointer field, GError **error)
{
    const char *text = node_expect_text(node, "a percentage", error);
    return text != NULL && (units_parse_percentage(text, field, error) || node_blame(node, error));
}

static const KeyType type_percentage = {
    .schema = "{\"type\": [\"number\", \"string\"], \"minimum\": 0, \"maximum\": 100}",
    .read = read_percentage,
};

static const Key coverage_keys[] = {
    {"include", &type_texts, FIELD(include), "Globs of the source files to count; by default all."},
    {"exclude", &type_texts, FIELD(exclude), "Globs of source files to leave out."},
    {"out", &type_text, FIELD(out), "The folder for the merged coverage and its reports."},
    {"min", &type_percentage, FIELD(min), "The least share of lines to cover, such as 80%."},
    {NULL},
};

const KeyType type_coverage = {.keys = coverage_keys};
