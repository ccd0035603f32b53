/* Under WSL, does for a step's Windows processes what its scope does for those of Linux. Any script
 * may start one, so every step is marked and followed. */
#include "engine/guard.h"

#include "base/diag.h"
#include "base/wsl_path.h"
#include "engine/wsl_spelling.h"
#include "host/windows_side.h"
#include "os/wsl.h"

#include <string.h>

enum {
    LINGER_US = 500000,
    KILL_PATIENCE_US = 5000000,
    PAUSE_US = 20000,
};

typedef struct {
    char *mark;
    char **env;
    char **argv; /* NULL unless the command itself is a Windows program. */
    const char *const *outer_env, *const *outer_argv;
    gboolean is_followed; /* By the agent, so far. */
    gboolean is_refused;
    WslReply windows;
    gint64 orphaned_at_us;
} Bridge;

static gboolean admit_run(GuardedRun *run G_GNUC_UNUSED, GuardState *state)
{
    state->run = GINT_TO_POINTER(os_is_wsl());
    return TRUE;
}

static void leave_run(GuardedRun *run G_GNUC_UNUSED, GuardState *state)
{
    if (state->run != NULL)
        windows_side_close();
}

/* Windows would reach past private mounts, to the real files. */
static gboolean check_not_isolated(const GuardedStep *step, GError **error)
{
    if (windows_side_is_forbidden()) {
        diag_set(error, "a Windows program cannot be confined: it sees the real files");
        return diag_next(error,
                         "a mutant can do whatever you can; to accept that, add --unconfined");
    }
    const View *view = step->suite != NULL ? step->suite->view : NULL;
    if (view == NULL || strcmp(view->reached, view->top) == 0)
        return TRUE;
    diag_set(error, "a Windows program cannot be isolated: it sees the real workspace");
    return diag_next(error, "use the workspace mode `copy` or `restore`");
}

static gboolean refuse(GuardedStep *step, Bridge *bridge, const GError *error)
{
    findings_add_error(step->evidence->findings, FINDING_NOT_STARTED, error);
    bridge->is_refused = TRUE;
    return FALSE;
}

static gboolean enter_step(GuardedStep *step, GuardState *state)
{
    if (state->run == NULL)
        return TRUE;
    OsCommand *command = step->command;
    Bridge *bridge = state->step = g_new0(Bridge, 1);
    *bridge = (Bridge){
        .mark = g_uuid_string_random(), .outer_env = command->env, .outer_argv = command->argv};
    const char *text = step->step->shell_text;
    gboolean is_direct =
        text == NULL && wsl_is_windows_program(command->argv[0], command->env, command->cwd);
    step->reaches_windows =
        is_direct || (text != NULL && wsl_script_starts_windows(text, command->env, command->cwd));

    g_autoptr(GError) error = NULL;
    if (step->reaches_windows && !(check_not_isolated(step, &error) && windows_side_reach(&error)))
        return refuse(step, bridge, error);
    if (is_direct) {
        bridge->argv = wsl_arguments(command->argv, &error);
        if (bridge->argv == NULL)
            return refuse(step, bridge, error);
    } else if (step->reaches_windows) {
        bridge->argv = wsl_arguments_for_shell(command->argv, text);
    }
    if (bridge->argv != NULL)
        command->argv = (const char *const *)bridge->argv;
    bridge->env = wsl_environment(step, bridge->mark);
    command->env = (const char *const *)bridge->env;
    bridge->is_followed = windows_side_begin(bridge->mark, command);
    return TRUE;
}

static gboolean ask(Bridge *bridge, WslRequestKind kind, gboolean value)
{
    bridge->is_followed =
        bridge->is_followed && windows_side_ask(kind, bridge->mark, value, &bridge->windows);
    return bridge->is_followed;
}

/* The stand-in of a program that is over stays while a leftover holds its output open. */
static void end_orphans_of_command(Bridge *bridge)
{
    gint64 now = g_get_monotonic_time();
    if (!bridge->windows.are_orphans || bridge->orphaned_at_us == 0)
        bridge->orphaned_at_us = bridge->windows.are_orphans ? now : 0;
    else if (now > bridge->orphaned_at_us + LINGER_US)
        ask(bridge, WSL_KILL, bridge->windows.exit.leftover_count == 0);
}

static gboolean watch_step(GuardedStep *step, GuardState *state)
{
    Bridge *bridge = state->step;
    if (bridge == NULL || bridge->is_refused)
        return TRUE;
    if (ask(bridge, WSL_LOOK, FALSE) && bridge->argv != NULL && !step->command->keep_leftovers)
        end_orphans_of_command(bridge);
    if (!step->reaches_windows) {
        g_autofree char *entry = g_strconcat(WSL_MARK_VARIABLE "=", bridge->mark, NULL);
        step->reaches_windows = bridge->windows.has_seen || os_wsl_has_stand_in(entry);
    }
    g_autoptr(GError) error = NULL;
    if (step->reaches_windows && !check_not_isolated(step, &error))
        return refuse(step, bridge, error);
    return !bridge->windows.exit.over_memory_limit;
}

static void wait_until_gone(Bridge *bridge, WslRequestKind kind, gint64 patience_us)
{
    gint64 deadline = g_get_monotonic_time() + patience_us;
    while (bridge->is_followed && bridge->windows.alive > 0 && g_get_monotonic_time() < deadline) {
        g_usleep(PAUSE_US);
        ask(bridge, kind, kind == WSL_LOOK);
    }
}

/* Before the step is over, since a teardown or a restore needs the files that they hold. */
static void end_processes(const GuardedStep *step, Bridge *bridge)
{
    Ending ending = step->evidence->ending;
    gboolean are_leftovers =
        (ending == ENDING_EXITED || ending == ENDING_SIGNALLED) && !step->command->keep_leftovers;
    ask(bridge, WSL_LOOK, TRUE);
    if (are_leftovers)
        wait_until_gone(bridge, WSL_LOOK, LINGER_US);
    if (bridge->windows.alive > 0)
        ask(bridge, WSL_KILL, are_leftovers && bridge->windows.exit.leftover_count == 0);
    wait_until_gone(bridge, WSL_KILL, KILL_PATIENCE_US);
    if (bridge->is_followed)
        windows_side_ask(WSL_CLOSE, bridge->mark, 0, &(WslReply){0});
}

static void add_usage(OsExit *usage, const OsExit *windows)
{
    int64_t *peaks = usage->peak_bytes;
    if (windows->peak_bytes[OS_MEMORY_PROCESS] > peaks[OS_MEMORY_PROCESS]) {
        peaks[OS_MEMORY_PROCESS] = windows->peak_bytes[OS_MEMORY_PROCESS];
        g_strlcpy(usage->largest_process, windows->largest_process, sizeof usage->largest_process);
    }
    peaks[OS_MEMORY_PRIVATE] =
        MAX(peaks[OS_MEMORY_PRIVATE], windows->peak_bytes[OS_MEMORY_PRIVATE]);
    peaks[OS_MEMORY_TREE] += windows->peak_bytes[OS_MEMORY_TREE];
    usage->cpu_us += windows->cpu_us;
    if (windows->leftover_count > 0) {
        g_autofree char *names =
            g_strconcat(usage->leftovers, usage->leftover_count > 0 ? ", " : "", windows->leftovers,
                        " on Windows", NULL);
        g_strlcpy(usage->leftovers, names, sizeof usage->leftovers);
        usage->leftover_count += windows->leftover_count;
    }
}

static void record(GuardedStep *step, Bridge *bridge)
{
    StepEvidence *evidence = step->evidence;
    const OsExit *windows = &bridge->windows.exit;
    add_usage(&evidence->usage, windows);
    if (windows->over_memory_limit && evidence->ending == ENDING_STOPPED && !bridge->is_refused)
        evidence->ending = ENDING_OVER_MEMORY;
    /* Linux keeps eight bits of a status, so 256 failures would read as none. */
    if (bridge->argv != NULL && windows->kind == OS_EXITED &&
        step_exited_with(evidence, windows->code & 0xFF))
        evidence->code = windows->code;
    if (bridge->is_refused || evidence->ending == ENDING_NOT_STARTED)
        return;

    g_autoptr(GError) error = NULL;
    if (!check_not_isolated(step, &error))
        refuse(step, bridge, error);
    else if (!bridge->is_followed && !windows_side_reach(&error))
        findings_add(evidence->findings, FINDING_UNMEASURED, diag_next_step(error),
                     "it started a Windows program, which may still run: %s", error->message);
    else if (evidence->memory_budget != NULL &&
             windows->peak_bytes[evidence->memory_budget->figure] == 0)
        findings_add(evidence->findings, FINDING_UNMEASURED,
                     "run it with proctor.exe on Windows, which also sees a short-lived program",
                     "it has a `memory` budget, and its Windows program could not be measured");
}

static void leave_step(GuardedStep *step, GuardState *state)
{
    Bridge *bridge = state->step;
    if (bridge == NULL)
        return;
    end_processes(step, bridge);
    step->reaches_windows = step->reaches_windows || bridge->windows.has_seen;
    if (step->reaches_windows)
        record(step, bridge);
    step->command->env = bridge->outer_env;
    step->command->argv = bridge->outer_argv;
    g_strfreev(bridge->env);
    g_strfreev(bridge->argv);
    g_free(bridge->mark);
    g_free(bridge);
}

const Guard guard_wsl = {
    .admit_run = admit_run,
    .leave_run = leave_run,
    .enter_step = enter_step,
    .watch_step = watch_step,
    .leave_step = leave_step,
};
