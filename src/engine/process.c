#include "engine/process.h"

#include "base/escape.h"
#include "engine/guarding.h"
#include "engine/output.h"
#include "engine/reports.h"
#include "engine/wsl_spelling.h"
#include "os/path.h"

#include <errno.h>
#include <string.h>

enum {
    LOOK_UP_MS = 50, /* How often a waiting step looks at the clock, the guards and interrupts. */
    GRACE_MS = 2000,
    STACKS_US = 1000000,
    SLOW_STACKS_US = 15000000,
    INTERRUPTED_TEARDOWN_US = 30000000,
    SHELL_CANNOT_RUN = 126,
    SHELL_NOT_FOUND = 127,
    SHELL_SIGNAL_BASE = 128,
};

struct Process {
    SuiteRun *run;
    GuardedStep guarded;
    GuardStack guards;
    OsCommand command;
    GPtrArray *argv;
    char **own_env; /* NULL if the suite's serves. */
    StepOutput *output;
    Freshness *reports;

    gint64 began_us, deadline_us, next_look_us;
    gint64 end_at_us; /* 0, or when the wait for stack traces is over. */
    gboolean is_teardown;
    gboolean is_ending; /* The evidence has the reason. */
    gboolean is_suspended;
    gboolean is_over;
    int interrupts_seen;
    GThread *drain;
};

static char **environment_for(const SuiteRun *run, const Step *step, const Slot *slot)
{
    if (step->env == NULL && step->cwd == NULL && slot == run->slot)
        return NULL;
    g_autofree char *number = g_strdup_printf("%u", slot->number);
    char **env = g_environ_setenv(g_strdupv(run->env), "PROCTOR_SLOT", number, TRUE);
    if (step->cwd != NULL)
        env = g_environ_setenv(env, "PWD", step->cwd, TRUE);
    return step_apply_env(step, env);
}

static Process *process_new(SuiteRun *run, const Step *step, StepPurpose purpose, Slot *slot)
{
    Engine *engine = run->engine;
    Process *process = g_new0(Process, 1);
    process->run = run;
    process->argv = g_ptr_array_sized_new(step->argv->len + 1);
    g_ptr_array_extend(process->argv, step->argv, NULL, NULL);
    g_ptr_array_add(process->argv, NULL);
    process->own_env = environment_for(run, step, slot);
    process->command = (OsCommand){
        .argv = (const char *const *)process->argv->pdata,
        .env = (const char *const *)(process->own_env != NULL ? process->own_env : run->env),
        .cwd = step->cwd != NULL ? step->cwd : run->job.cwd,
        .separate_stdout = step->stdout_file != NULL && !step->with_stderr,
        .attach = purpose == STEP_TESTS && run->job.attached,
        .spared = &g_array_index(engine->build_servers, OsProcessPattern, 0),
        .spared_count = engine->build_servers->len,
    };

    StepEvidence *evidence = step_evidence_new();
    evidence->label = g_strdup(step->label);
    evidence->command = step->shell_text != NULL ? g_strdup(step->shell_text)
                                                 : escape_command(process->command.argv);
    process->guarded = (GuardedStep){
        .run = &engine->run,
        .suite = run->guards.states != NULL ? &run->guarded : NULL,
        .settings = run->job.suite,
        .purpose = purpose,
        .step = step,
        .command = &process->command,
        .scope = slot->scope,
        .evidence = evidence,
    };
    return process;
}

static void start(Process *process)
{
    SuiteRun *run = process->run;
    const Step *step = process->guarded.step;
    StepEvidence *evidence = process->guarded.evidence;
    const GuardStack *outer = process->guarded.suite != NULL ? &run->guards : &run->engine->guards;
    /* An earlier command may have cleaned the tree. */
    if (!g_file_test(run->out_folder, G_FILE_TEST_IS_DIR))
        g_mkdir_with_parents(run->out_folder, 0777);
    process->output = output_new(run, step, process->guarded.purpose == STEP_TESTS);
    process->reports = reports_watch(run, step);
    process->is_over = !guards_enter_step(&process->guards, outer, &process->guarded);
    process->began_us = engine_clock(run->engine);
    if (process->is_over) {
        evidence->ending = ENDING_STOPPED;
        return;
    }

    process->next_look_us = process->began_us + (gint64)LOOK_UP_MS * 1000;
    process->deadline_us = run->deadline_us;
    evidence->limit_us = run->limit_us;
    if (step->timeout_us > 0 && !process->command.attach &&
        process->began_us + step->timeout_us < process->deadline_us) {
        process->deadline_us = process->began_us + step->timeout_us;
        evidence->limit_us = step->timeout_us;
    }
    os_scope_start(process->guarded.scope, &process->command);
}

static void end_as(Process *process, Ending ending, int grace_ms)
{
    if (!process->is_ending)
        process->guarded.evidence->ending = ending;
    process->is_ending = TRUE;
    os_scope_end(process->guarded.scope, grace_ms);
}

static void heed_interrupts(Process *process, gint64 now)
{
    int interrupts = engine_interrupts(process->run->engine);
    if (interrupts == process->interrupts_seen)
        return;
    process->interrupts_seen = interrupts;
    if (interrupts == 1 && process->is_teardown) {
        process->deadline_us = MIN(process->deadline_us, now + INTERRUPTED_TEARDOWN_US);
        process->guarded.evidence->limit_us = process->deadline_us - process->began_us;
    } else {
        end_as(process, ENDING_CANCELLED, interrupts == 1 ? GRACE_MS : 0);
    }
}

static void heed_deadline(Process *process, gint64 now)
{
    const StackRequest *stacks = process->run->planned->runner->stacks;
    const Step *step = process->guarded.step;
    if (process->end_at_us != 0 && now >= process->end_at_us &&
        (stacks->are_pending == NULL || now >= process->end_at_us + SLOW_STACKS_US ||
         !stacks->are_pending(step))) {
        process->end_at_us = 0;
        end_as(process, ENDING_TIMED_OUT, GRACE_MS);
    }
    if (process->is_ending)
        return;
    gint64 broken_limit_us = step->overdue != NULL ? step->overdue(step) : 0;
    if (broken_limit_us > 0)
        process->guarded.evidence->limit_us = broken_limit_us;
    else if (now < process->deadline_us)
        return;
    if (stacks == NULL || process->guarded.purpose != STEP_TESTS) {
        end_as(process, ENDING_TIMED_OUT, GRACE_MS);
        return;
    }
    process->guarded.evidence->ending = ENDING_TIMED_OUT;
    process->is_ending = TRUE;
    process->end_at_us = now + STACKS_US;
    os_scope_request(process->guarded.scope, stacks->who.program != NULL ? &stacks->who : NULL,
                     stacks->request);
}

static void set_suspended(Process *process, gboolean suspended)
{
    if (suspended != process->is_suspended)
        os_scope_suspend(process->guarded.scope, suspended);
    process->is_suspended = suspended;
}

static void heed_guards(Process *process, gint64 now)
{
    if (process->is_ending || now < process->next_look_us)
        return;
    process->next_look_us = now + (gint64)LOOK_UP_MS * 1000 - 1000;
    if (!guards_watch_step(&process->guards, &process->guarded))
        end_as(process, ENDING_STOPPED, 0);
}

static void explain_failed_start(const Process *process, StepEvidence *evidence, int code)
{
    const char *program = process->command.argv[0];
    const char *reason = g_strerror(code);
    if (!g_file_test(process->command.cwd, G_FILE_TEST_IS_DIR)) {
        evidence->why_not_started = g_strdup_printf("there is no folder %s", process->command.cwd);
        evidence->next_step = g_strdup("correct the suite's `cwd` or `path`");
        return;
    }
    evidence->why_not_started =
        g_strdup_printf("%s: %c%s", program, g_ascii_tolower(reason[0]), reason + 1);
    if (code == ENOENT && process->guarded.step->shell_text != NULL)
        evidence->next_step =
            g_strdup("install bash (Git for Windows has it), or write the command as a list");
    else if (code == EINVAL && os_is_windows())
        evidence->next_step = g_strdup("a batch file cannot be given a line break; leave it out");
    else if (code == ENOENT && process->guarded.purpose != STEP_SETS_UP)
        evidence->next_step = g_strdup(process->run->planned->runner->how_to_install);
    else if (code == EACCES || code == ENOEXEC)
        evidence->next_step = g_strdup("make it executable, with a #! line if it is a script");
}

static void record_exit(const Process *process, const OsExit *exit, StepEvidence *evidence)
{
    static const Ending endings[] = {
        [OS_NOT_STARTED] = ENDING_NOT_STARTED,
        [OS_EXITED] = ENDING_EXITED,
        [OS_SIGNALLED] = ENDING_SIGNALLED,
        [OS_LOST] = ENDING_LOST,
    };
    evidence->usage = *exit;
    evidence->code = exit->code;
    evidence->duration_us = engine_clock(process->run->engine) - process->began_us;
    evidence->ending = process->is_ending ? process->guarded.evidence->ending : endings[exit->kind];
    if (exit->over_memory_limit && !process->is_ending)
        evidence->ending = ENDING_OVER_MEMORY;
    if (evidence->ending == ENDING_NOT_STARTED)
        explain_failed_start(process, evidence, exit->code);
}

/* Until the scope has ended, or with `evidence` until the command has, which that then records. */
static void pump(Process *process, StepEvidence *of_command)
{
    Engine *engine = process->run->engine;
    while (!process->is_over) {
        OsScopeEvent event;
        os_scope_wait(process->guarded.scope, LOOK_UP_MS, &event);
        if (event.kind == OS_SCOPE_OUTPUT || event.kind == OS_SCOPE_STDOUT)
            output_take(process->output, &event);
        process->is_over = event.kind == OS_SCOPE_ENDED;
        if (process->is_over || event.kind == OS_SCOPE_EXITED) {
            if (of_command != NULL)
                record_exit(process, &event.exit, of_command);
            break;
        }
        gint64 now = engine_clock(engine);
        set_suspended(process, engine_is_paused(engine));
        if (of_command != NULL) {
            heed_interrupts(process, now);
            heed_deadline(process, now);
        }
        heed_guards(process, now);
    }
    set_suspended(process, FALSE);
}

/* A shell reports what became of its command as a status. */
static void decode_shell_status(StepEvidence *evidence)
{
    static const char *const crashes[] = {"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL",
                                          "SIGFPE",  "SIGKILL", NULL};
    int code = evidence->code;
    if (code > SHELL_SIGNAL_BASE &&
        g_strv_contains(crashes, os_signal_name(code - SHELL_SIGNAL_BASE))) {
        evidence->ending = ENDING_SIGNALLED;
        evidence->code -= SHELL_SIGNAL_BASE;
    } else if ((code == SHELL_CANNOT_RUN || code == SHELL_NOT_FOUND) &&
               evidence->report->cases->len == 0 && evidence->log_tail != NULL) {
        const char *last_line = strrchr(evidence->log_tail, '\n');
        evidence->ending = ENDING_NOT_STARTED;
        evidence->why_not_started =
            g_strdup(last_line != NULL ? last_line + 1 : evidence->log_tail);
        if (last_line == NULL)
            g_clear_pointer(&evidence->log_tail, g_free);
    }
}

static void add_usage(SuiteRun *run, const StepEvidence *evidence, StepPurpose purpose)
{
    SuiteResult *result = run->result;
    g_mutex_lock(&run->engine->lock);
    if (purpose == STEP_TESTS) {
        suite_result_add_usage(result, &evidence->usage);
        if (result->command == NULL) {
            result->command = g_strdup(evidence->command);
            result->folder = g_strdup(run->job.cwd);
        }
    }
    g_mutex_unlock(&run->engine->lock);
}

static StepEvidence *finish(Process *process)
{
    SuiteRun *run = process->run;
    const Step *step = process->guarded.step;
    StepEvidence *evidence = process->guarded.evidence;
    guards_leave_step(&process->guards, &process->guarded);
    output_finish(process->output, evidence);
    reports_read(run, step, process->reports, evidence);
    if (process->guarded.reaches_windows)
        wsl_respell_report(evidence->report, run->job.root);
    if (step->shell_text != NULL && evidence->ending == ENDING_EXITED)
        decode_shell_status(evidence);
    add_usage(run, evidence, process->guarded.purpose);

    freshness_free(process->reports);
    g_ptr_array_unref(process->argv);
    g_strfreev(process->own_env);
    g_free(process);
    return evidence;
}

static StepEvidence *see_through(Process *process)
{
    start(process);
    pump(process, process->guarded.evidence);
    return finish(process);
}

StepEvidence *process_run(SuiteRun *run, const Step *step, StepPurpose purpose, Slot *slot)
{
    return see_through(process_new(run, step, purpose, slot));
}

StepEvidence *process_run_teardown(SuiteRun *run, const Step *step)
{
    Process *process = process_new(run, step, STEP_SETS_UP, run->slot);
    process->is_teardown = TRUE;
    return see_through(process);
}

/* A server that nobody reads from would block on its own output. */
static gpointer drain(gpointer process)
{
    pump(process, NULL);
    return NULL;
}

Process *process_hold(SuiteRun *run, const Step *step, StepEvidence **evidence)
{
    Process *process = process_new(run, step, STEP_SETS_UP, run->slot);
    process->guarded.scope = os_scope_new();
    process->command.keep_leftovers = true;
    start(process);

    *evidence = step_evidence_new();
    (*evidence)->ending = ENDING_STOPPED;
    pump(process, *evidence);
    (*evidence)->limit_us = process->guarded.evidence->limit_us;
    (*evidence)->log_tail = output_last_lines(process->output);
    if (!process->is_over)
        process->drain = g_thread_try_new("setup", drain, process, NULL);
    return process;
}

void process_release(Process *process, GPtrArray *findings)
{
    OsScope *scope = process->guarded.scope;
    os_scope_end(scope, GRACE_MS);
    if (process->drain != NULL)
        g_thread_join(process->drain);
    pump(process, NULL);
    g_autoptr(StepEvidence) evidence = finish(process);
    findings_absorb(findings, evidence->findings);
    os_scope_free(scope);
}
