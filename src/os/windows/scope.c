/* A scope on Windows is one Job Object per command, so it needs no supervisor. */
#include "os/windows/scope.h"

#include "os/leftovers.h"
#include "os/windows/asking.h"
#include "os/windows/keeper.h"
#include "os/windows/launch.h"
#include "os/windows/sampler.h"
#include "os/windows/status.h"
#include "os/windows/streams.h"
#include "os/windows/wsl_agent.h"

#include <stdio.h>

enum {
    CHUNK_SIZE = 64 * 1024,
    LINGER_MS = 200,
    RECHECK_MS = 20,
    KILL_PATIENCE_MS = 5000,
};

enum {
    PIPE_OUTPUT,
    PIPE_STDOUT,
    PIPE_COUNT,
};

/* Named, as only such a pipe can be waited for. A read of no bytes does the waiting. */
typedef struct {
    HANDLE read_end, write_end; /* NULL when unused. */
    OVERLAPPED arrival;
    bool awaited;
    DWORD owed; /* Bytes written before the pending event, and not yet delivered. */
} Pipe;

struct OsScope {
    SRWLOCK lock; /* For the next four. */
    Job job;
    bool suspended;
    bool attached;
    ULONGLONG kill_at; /* 0 until the processes were told to end. */

    Sampler sampler;
    HANDLE input;  /* Borrowed; NULL for none. */
    HANDLE leader; /* NULL once it is over. */
    bool keep_leftovers;
    ULONGLONG leader_over_at;
    OsExit exit;
    OsScopeEventKind pending; /* OS_SCOPE_QUIET while nothing is. */
    Pipe pipes[PIPE_COUNT];
    int next_pipe;
    char chunk[CHUNK_SIZE];
};

void os_scope_serve_if_asked(int argc, char **argv)
{
    asking_serve_if_asked(argc, argv);
    wsl_agent_serve_if_asked(argc, argv);
}

OsScope *os_scope_new(void)
{
    OsScope *scope = allocated(calloc(1, sizeof *scope));
    InitializeSRWLock(&scope->lock);
    return scope;
}

static int pipe_open(Pipe *pipe)
{
    static LONG serial;
    char name[64];
    snprintf(name, sizeof name, "\\\\.\\pipe\\proctor-%lu-%ld", GetCurrentProcessId(),
             InterlockedIncrement(&serial));
    HANDLE read_end = CreateNamedPipeA(
        name, PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_REJECT_REMOTE_CLIENTS, 1, 0, CHUNK_SIZE, 0, NULL);
    if (read_end == INVALID_HANDLE_VALUE)
        return errno_of_last_error();
    *pipe = (Pipe){.read_end = read_end, .arrival.hEvent = CreateEventW(NULL, TRUE, FALSE, NULL)};
    pipe->write_end =
        CreateFileA(name, GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, NULL, OPEN_EXISTING, 0, NULL);
    return pipe->write_end == INVALID_HANDLE_VALUE ? errno_of_last_error() : 0;
}

static void pipe_stop_awaiting(Pipe *pipe)
{
    DWORD count;
    if (pipe->awaited) {
        CancelIoEx(pipe->read_end, &pipe->arrival);
        GetOverlappedResult(pipe->read_end, &pipe->arrival, &count, TRUE);
    }
    pipe->awaited = false;
}

static void pipe_close(Pipe *pipe)
{
    if (pipe->read_end == NULL)
        return;
    pipe_stop_awaiting(pipe);
    CloseHandle(pipe->read_end);
    CloseHandle(pipe->write_end);
    CloseHandle(pipe->arrival.hEvent);
    *pipe = (Pipe){0};
}

static DWORD pipe_available(const Pipe *pipe)
{
    DWORD count = 0;
    if (pipe->read_end != NULL)
        PeekNamedPipe(pipe->read_end, NULL, 0, NULL, &count, NULL);
    return count;
}

static int start_in_job(OsScope *scope, const OsCommand *command)
{
    Pipe *output = &scope->pipes[PIPE_OUTPUT];
    Pipe *standard = command->separate_stdout ? &scope->pipes[PIPE_STDOUT] : output;
    int error = job_open(&scope->job, command);
    if (error == 0)
        error = pipe_open(output);
    if (error == 0 && standard != output)
        error = pipe_open(standard);
    if (error != 0)
        return error;

    HANDLE no_input = CreateFileA("NUL", GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    HANDLE captured[] = {scope->input != NULL ? scope->input : no_input, standard->write_end,
                         output->write_end};
    HANDLE own[] = {GetStdHandle(STD_INPUT_HANDLE), stream_handle(OS_STDOUT),
                    stream_handle(OS_STDERR)};
    PROCESS_INFORMATION process;
    error = launch_suspended(command, command->attach ? own : captured, &process);
    CloseHandle(no_input);
    if (error != 0)
        return error;

    if (AssignProcessToJobObject(scope->job.handle, process.hProcess)) {
        scope->leader = process.hProcess;
        scope->job.leader = process.dwProcessId;
        sampler_add(&scope->sampler, process.hProcess);
        scope->attached = command->attach;
        if (scope->attached)
            keeper_lend_console(true);
        if (scope->suspended)
            job_suspend(&scope->job, true);
        ResumeThread(process.hThread);
    } else {
        error = errno_of_last_error();
        TerminateProcess(process.hProcess, 1);
        CloseHandle(process.hProcess);
    }
    CloseHandle(process.hThread);
    return error;
}

void os_scope_start(OsScope *scope, const OsCommand *command)
{
    AcquireSRWLockExclusive(&scope->lock);
    scope->kill_at = 0;
    sampler_begin(&scope->sampler, command);
    int error = start_in_job(scope, command);
    ReleaseSRWLockExclusive(&scope->lock);
    scope->keep_leftovers = command->keep_leftovers;
    scope->exit = (OsExit){.kind = error != 0 ? OS_NOT_STARTED : OS_LOST, .code = error};
    scope->pending = error != 0 ? OS_SCOPE_ENDED : OS_SCOPE_QUIET;
}

static void announce(OsScope *scope, OsScopeEventKind kind)
{
    scope->exit.cpu_us = job_cpu_us(&scope->job);
    sampler_read(&scope->sampler, &scope->job, &scope->exit);
    for (int i = 0; i < PIPE_COUNT; i++)
        scope->pipes[i].owed = pipe_available(&scope->pipes[i]);
    scope->pending = kind;
}

static void note_leader_exit(OsScope *scope)
{
    DWORD status = 0;
    GetExitCodeProcess(scope->leader, &status);
    CloseHandle(scope->leader);
    scope->leader = NULL;
    scope->job.leader = 0;
    scope->leader_over_at = GetTickCount64();
    status_decode(status, &scope->exit);
    if (scope->keep_leftovers && scope->kill_at == 0)
        announce(scope, OS_SCOPE_EXITED);
}

static void name_leftover(HANDLE process, const char *name, void *exit)
{
    leftovers_add(exit, name, (long)GetProcessId(process));
}

/* Call with the lock held. */
static void look_at_processes(OsScope *scope)
{
    if (scope->leader != NULL && WaitForSingleObject(scope->leader, 0) == WAIT_OBJECT_0)
        note_leader_exit(scope);
    if (scope->pending != OS_SCOPE_QUIET)
        return;
    ULONGLONG now = GetTickCount64();
    if (scope->kill_at == 0 && sampler_is_over_limit(&scope->sampler, &scope->job, &scope->exit)) {
        scope->exit.over_memory_limit = true;
        scope->kill_at = now;
    }
    bool given_up = scope->kill_at != 0 && now > scope->kill_at + KILL_PATIENCE_MS;
    if (given_up || (scope->leader == NULL && job_visit(&scope->job, NULL, NULL) == 0)) {
        announce(scope, OS_SCOPE_ENDED);
        return;
    }
    if (scope->leader == NULL && scope->kill_at == 0 && !scope->keep_leftovers &&
        !scope->suspended && now > scope->leader_over_at + LINGER_MS) {
        job_visit(&scope->job, name_leftover, &scope->exit);
        scope->kill_at = now;
    }
    if (scope->kill_at != 0 && now >= scope->kill_at)
        job_kill(&scope->job);
}

static bool deliver_output(OsScope *scope, OsScopeEvent *event)
{
    for (int turn = 0; turn < PIPE_COUNT; turn++) {
        scope->next_pipe = (scope->next_pipe + 1) % PIPE_COUNT;
        Pipe *pipe = &scope->pipes[scope->next_pipe];
        DWORD wanted = scope->pending != OS_SCOPE_QUIET ? pipe->owed : pipe_available(pipe);
        if (wanted == 0)
            continue;
        pipe_stop_awaiting(pipe);
        DWORD count = 0;
        ReadFile(pipe->read_end, scope->chunk, min(wanted, CHUNK_SIZE), NULL, &pipe->arrival);
        GetOverlappedResult(pipe->read_end, &pipe->arrival, &count, TRUE);
        pipe->owed = count > 0 && count < pipe->owed ? pipe->owed - count : 0;
        event->kind = scope->next_pipe == PIPE_STDOUT ? OS_SCOPE_STDOUT : OS_SCOPE_OUTPUT;
        event->bytes = scope->chunk;
        event->length = count;
        return true;
    }
    return false;
}

static void await_news(OsScope *scope, DWORD timeout_ms)
{
    HANDLE sources[PIPE_COUNT + 1];
    DWORD count = 0;
    for (Pipe *pipe = scope->pipes; pipe < scope->pipes + PIPE_COUNT; pipe++) {
        if (pipe->read_end == NULL)
            continue;
        if (!pipe->awaited || HasOverlappedIoCompleted(&pipe->arrival))
            ReadFile(pipe->read_end, scope->chunk, 0, NULL, &pipe->arrival);
        pipe->awaited = true;
        sources[count++] = pipe->arrival.hEvent;
    }
    if (scope->leader != NULL)
        sources[count++] = scope->leader;
    WaitForMultipleObjects(count, sources, FALSE, timeout_ms);
}

static void release_command(OsScope *scope)
{
    AcquireSRWLockExclusive(&scope->lock);
    job_close(&scope->job);
    if (scope->attached)
        keeper_lend_console(false);
    scope->attached = false;
    ReleaseSRWLockExclusive(&scope->lock);
    sampler_end(&scope->sampler);
    close_if_open(scope->leader);
    scope->leader = NULL;
    for (int i = 0; i < PIPE_COUNT; i++)
        pipe_close(&scope->pipes[i]);
}

void os_scope_wait(OsScope *scope, int timeout_ms, OsScopeEvent *event)
{
    *event = (OsScopeEvent){.kind = OS_SCOPE_QUIET};
    ULONGLONG deadline = timeout_ms < 0 ? UINT64_MAX : GetTickCount64() + (ULONGLONG)timeout_ms;
    for (;;) {
        AcquireSRWLockExclusive(&scope->lock);
        look_at_processes(scope);
        ReleaseSRWLockExclusive(&scope->lock);
        if (deliver_output(scope, event))
            return;
        if (scope->pending != OS_SCOPE_QUIET)
            break;
        ULONGLONG now = GetTickCount64();
        if (now >= deadline)
            return;
        await_news(scope, (DWORD)min(deadline - now, RECHECK_MS));
    }
    event->kind = scope->pending;
    event->exit = scope->exit;
    if (scope->pending == OS_SCOPE_ENDED)
        release_command(scope);
    else
        scope->pending = OS_SCOPE_QUIET;
}

void os_scope_end(OsScope *scope, int grace_ms)
{
    AcquireSRWLockExclusive(&scope->lock);
    /* An attached command's console is the user's, and a stopped process hears nothing. */
    bool has_grace = grace_ms > 0 && !scope->attached && !scope->suspended;
    if (scope->job.handle != NULL && scope->kill_at == 0)
        has_grace = has_grace && ask_to_end(&scope->job);
    ULONGLONG kill_at = GetTickCount64() + (has_grace ? (ULONGLONG)grace_ms : 0);
    if (scope->job.handle != NULL && (scope->kill_at == 0 || kill_at < scope->kill_at)) {
        scope->kill_at = kill_at;
        if (!has_grace)
            job_kill(&scope->job);
    }
    ReleaseSRWLockExclusive(&scope->lock);
}

void scope_set_input(OsScope *scope, HANDLE input)
{
    scope->input = input;
}

void scope_let_go(OsScope *scope)
{
    job_let_go(&scope->job);
    release_command(scope);
}

void os_scope_suspend(OsScope *scope, bool suspended)
{
    AcquireSRWLockExclusive(&scope->lock);
    if (scope->job.handle != NULL && scope->suspended != suspended)
        job_suspend(&scope->job, suspended);
    scope->suspended = suspended;
    ReleaseSRWLockExclusive(&scope->lock);
}

/* Windows has no such signals. */
void os_scope_request(OsScope *scope, const OsProcessPattern *who, OsRequest request)
{
    (void)scope;
    (void)who;
    (void)request;
}

void os_scope_free(OsScope *scope)
{
    if (scope == NULL)
        return;
    os_scope_end(scope, 0);
    OsScopeEvent event;
    while (scope->job.handle != NULL)
        os_scope_wait(scope, -1, &event);
    release_command(scope);
    free(scope);
}
