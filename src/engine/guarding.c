#include "engine/guarding.h"

/* These are macros because each level's hooks have a type of their own. */
#define ENTER_ALL(stack, hook, subject)                                          \
    for (const Guard *guard; (guard = guard_all()[(stack)->entered]) != NULL;) { \
        GuardState *state = &(stack)->states[(stack)->entered++];                \
        if (guard->hook != NULL && !guard->hook(subject, state))                 \
            return FALSE;                                                        \
    }

#define ASK_ENTERED(stack, hook, subject)                                      \
    for (guint i = 0; i < (stack)->entered; i++) {                             \
        const Guard *guard = guard_all()[i];                                   \
        if (guard->hook != NULL && !guard->hook(subject, &(stack)->states[i])) \
            return FALSE;                                                      \
    }

#define LEAVE_ENTERED(stack, hook, subject)                           \
    while ((stack)->entered > 0) {                                    \
        const Guard *guard = guard_all()[--(stack)->entered];         \
        if (guard->hook != NULL)                                      \
            guard->hook(subject, &(stack)->states[(stack)->entered]); \
    }                                                                 \
    g_clear_pointer(&(stack)->states, g_free)

static GuardStack stack_within(const GuardStack *outer)
{
    return (GuardStack){g_memdup2(outer->states, outer->entered * sizeof(GuardState))};
}

gboolean guards_admit_run(GuardStack *stack, GuardedRun *run)
{
    guint count = 0;
    while (guard_all()[count] != NULL)
        count++;
    *stack = (GuardStack){g_new0(GuardState, count)};
    ENTER_ALL(stack, admit_run, run)
    return TRUE;
}

gboolean guards_enter_run(GuardStack *stack, GuardedRun *run)
{
    ASK_ENTERED(stack, enter_run, run)
    return TRUE;
}

void guards_leave_run(GuardStack *stack, GuardedRun *run)
{
    LEAVE_ENTERED(stack, leave_run, run);
}

gboolean guards_enter_suite(GuardStack *stack, const GuardStack *outer, GuardedSuite *suite)
{
    *stack = stack_within(outer);
    ENTER_ALL(stack, enter_suite, suite)
    return TRUE;
}

void guards_leave_suite(GuardStack *stack, GuardedSuite *suite)
{
    LEAVE_ENTERED(stack, leave_suite, suite);
}

gboolean guards_enter_attempt(GuardStack *stack, const GuardStack *outer, GuardedAttempt *attempt)
{
    *stack = stack_within(outer);
    ENTER_ALL(stack, enter_attempt, attempt)
    return TRUE;
}

void guards_leave_attempt(GuardStack *stack, GuardedAttempt *attempt)
{
    LEAVE_ENTERED(stack, leave_attempt, attempt);
}

gboolean guards_enter_step(GuardStack *stack, const GuardStack *outer, GuardedStep *step)
{
    *stack = stack_within(outer);
    ENTER_ALL(stack, enter_step, step)
    return TRUE;
}

gboolean guards_watch_step(GuardStack *stack, GuardedStep *step)
{
    ASK_ENTERED(stack, watch_step, step)
    return TRUE;
}

void guards_leave_step(GuardStack *stack, GuardedStep *step)
{
    LEAVE_ENTERED(stack, leave_step, step);
}
