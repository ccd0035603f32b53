/* Holds a suite's tests to its `memory` budget. Its build, setup and teardown do not count. */
#include "engine/guard.h"

#include "verdict/memory.h"

/* Room to finish above the budget, so that a suite that is a little over still gives its results
 * and its true peak. */
#define LEAST_ROOM_BYTES (G_GINT64_CONSTANT(64) << 20)

/* NULL if none applies. Under --attach the largest process would be the debugger, and
 * under --coverage it would hold the collector's data. */
static const MemoryBudget *budget_of(const GuardedSuite *suite)
{
    const MemoryBudget *budget = &suite->planned->suite->memory;
    gboolean is_own = !suite->run->options->attach && !suite->result->instrumented;
    return memory_budget_is_set(budget) && is_own ? budget : NULL;
}

static gboolean enter_step(GuardedStep *step, GuardState *state)
{
    (void)state;
    const MemoryBudget *budget = step->purpose == STEP_TESTS ? budget_of(step->suite) : NULL;
    if (budget == NULL)
        return TRUE;
    step->evidence->memory_budget = budget;
    step->command->memory_figure = budget->figure;
    gint64 fail = MIN(budget->fail_bytes, G_MAXINT64 / 2);
    if (fail > 0)
        step->command->memory_limit = fail + MAX(fail / 2, LEAST_ROOM_BYTES);
    return TRUE;
}

static void leave_suite(GuardedSuite *suite, GuardState *state)
{
    (void)state;
    const MemoryBudget *budget = budget_of(suite);
    if (budget != NULL && suite->result->command != NULL)
        verdict_examine_memory(suite->result, budget);
    if (suite->result->instrumented && memory_budget_is_set(&suite->planned->suite->memory))
        g_ptr_array_add(suite->result->notes, g_strdup("`memory` only reports under --coverage"));
}

const Guard guard_memory = {.enter_step = enter_step, .leave_suite = leave_suite};
