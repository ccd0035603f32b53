/* The `lint` key. */
#include "config/keys.h"

#include "source/lint/rules.h"
#include "source/lint/setting.h"

static gboolean read_rules(Node *node, gpointer field, GError **error)
{
    if (!type_texts.read(node, field, error))
        return FALSE;
    char **codes = *(char ***)field;
    for (guint i = 0; codes != NULL && codes[i] != NULL; i++) {
        RuleId id = 0;
        if (!rule_find(codes[i], &id, error))
            return node_blame(node_item(node, i), error);
    }
    return TRUE;
}

static const KeyType type_rules = {
    "{\"type\": [\"string\", \"array\"], \"items\": {\"type\": \"string\"}}", .read = read_rules};

#define FIELD(name) offsetof(LintSetting, name)

static const Key lint_keys[] = {
    {"enable", &type_rules, FIELD(enable), "Codes of opt-in rules to turn on."},
    {"disable", &type_rules, FIELD(disable), "Codes of rules to turn off."},
    {"assertions", &type_texts, FIELD(assertions), "Globs of functions that count as assertions."},
    {"exclude", &type_texts, FIELD(exclude), "Globs of files whose tests are left out."},
    {NULL},
};

const KeyType type_lint = {.keys = lint_keys};
