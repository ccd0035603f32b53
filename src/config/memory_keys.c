/* The `memory` key of a suite. */
#include "config/keys.h"

#include "base/diag.h"
#include "model/suite.h"

static gboolean read_figure(Node *node, gpointer field, GError **error)
{
    static const char *const choices[OS_MEMORY_FIGURE_COUNT + 1] = {
        [OS_MEMORY_PROCESS] = "process",
        [OS_MEMORY_PRIVATE] = "private",
        [OS_MEMORY_TREE] = "tree",
    };
    int choice = node_expect_choice(node, choices, error);
    if (choice >= 0)
        *(OsMemoryFigure *)field = (OsMemoryFigure)choice;
    return choice >= 0;
}

static const KeyType type_figure = {"{\"enum\": [\"process\", \"private\", \"tree\"]}",
                                    .read = read_figure};

static const Key memory_keys[] = {
    {"warn", &type_size, offsetof(MemoryBudget, warn_bytes), "A higher peak is a warning."},
    {"fail", &type_size, offsetof(MemoryBudget, fail_bytes),
     "A higher peak fails the suite, and one far higher ends it."},
    {"figure", &type_figure, offsetof(MemoryBudget, figure),
     "What is measured: the largest process (the default), its private memory, or the whole tree."},
    {NULL},
};

static gboolean read_memory(Node *node, gpointer field, GError **error)
{
    static const char example[] = "write memory: {warn: 1700MiB, fail: 2GiB}";
    const MemoryBudget *budget = field;
    if (!keys_read(memory_keys, node, field, error))
        return node->kind != NODE_MAP && diag_next(error, example);
    if (!memory_budget_is_set(budget)) {
        node_fail(node, error, "'memory' needs 'warn' or 'fail'");
        return diag_next(error, example);
    }
    if (budget->fail_bytes == 0 || budget->warn_bytes <= budget->fail_bytes)
        return TRUE;
    node_fail(node_get(node, "warn"), error, "'warn' is above 'fail', so it would never warn");
    return diag_next(error, "swap them, or lower 'warn'");
}

const KeyType type_memory = {.keys = memory_keys, .read = read_memory};
