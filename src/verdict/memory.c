#include "verdict/memory.h"

#include "base/units.h"

static const char *const subjects[OS_MEMORY_FIGURE_COUNT] = {
    [OS_MEMORY_PROCESS] = "its largest process",
    [OS_MEMORY_PRIVATE] = "its private memory",
    [OS_MEMORY_TREE] = "its process tree",
};

/* "its largest process (java) reached 2,113 MiB, over the budget of 2,048 MiB" */
static char *describe_excess(OsMemoryFigure figure, const char *program, gint64 peak, gint64 budget)
{
    g_autofree char *peak_text = units_format_size(peak);
    g_autofree char *budget_text = units_format_size(budget);
    GString *text = g_string_new(subjects[figure]);
    if (figure == OS_MEMORY_PROCESS && program != NULL && program[0] != '\0')
        g_string_append_printf(text, " (%s)", program);
    g_string_append_printf(text, " reached %s, %s the budget of %s", peak_text,
                           g_str_equal(peak_text, budget_text) ? "just over" : "over", budget_text);
    return g_string_free(text, FALSE);
}

char *verdict_describe_memory_ending(const StepEvidence *evidence)
{
    const MemoryBudget *budget = evidence->memory_budget;
    g_autofree char *excess =
        describe_excess(budget->figure, evidence->usage.largest_process,
                        evidence->usage.peak_bytes[budget->figure], budget->fail_bytes);
    return g_strconcat("was ended when ", excess, NULL);
}

static gint64 peak_of(const SuiteResult *result, OsMemoryFigure figure)
{
    if (figure == OS_MEMORY_PROCESS)
        return result->peak_memory_bytes;
    return figure == OS_MEMORY_PRIVATE ? result->peak_private_bytes : result->peak_tree_bytes;
}

void verdict_examine_memory(SuiteResult *result, const MemoryBudget *budget)
{
    if (findings_contain(result->findings, FINDING_MEMORY_LIMIT))
        return;
    gint64 peak = peak_of(result, budget->figure);
    if (peak == 0 && !findings_contain(result->findings, FINDING_NOT_STARTED))
        findings_add(result->findings, FINDING_UNMEASURED,
                     "choose another `figure`, or see that nothing kills proctor's processes",
                     "it has a `memory` budget, and %s could not be measured",
                     subjects[budget->figure]);

    gboolean fails = budget->fail_bytes > 0 && peak > budget->fail_bytes;
    gint64 allowed = fails ? budget->fail_bytes : budget->warn_bytes;
    if (allowed == 0 || peak <= allowed)
        return;
    g_autofree char *excess =
        describe_excess(budget->figure, result->largest_process, peak, allowed);
    findings_add(result->findings, fails ? FINDING_MEMORY_LIMIT : FINDING_MEMORY_WARNING,
                 MEMORY_HINT, "%s", excess);
}
