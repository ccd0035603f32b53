/* The process that the user started: it starts the keeper, and relays keys and output. */
#include "os/windows/job.h"
#include "os/windows/keeper.h"
#include "os/windows/launch.h"
#include "os/windows/process.h"
#include "os/windows/status.h"
#include "os/windows/streams.h"

#include <stdio.h>

enum {
    WIDTH_MS = 200,
    RELAY_BYTES = 16 * 1024,
    KILL_PATIENCE_MS = 5000,
    RECHECK_MS = 10,
};

typedef struct {
    OsStream stream;
    HANDLE read_end, write_end, thread;
} Relay;

static Link *link;

static BOOL WINAPI pass_on(DWORD event)
{
    bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    if (is_key && link->console_is_lent)
        return TRUE;
    link->last_signal = !is_key ? AS_SIGHUP : event == CTRL_C_EVENT ? AS_SIGINT : AS_SIGQUIT;
    ReleaseSemaphore(link->interrupts, 1, NULL);
    if (!is_key)
        Sleep(INFINITE); /* Returning would end the process at once. */
    return TRUE;
}

static DWORD WINAPI relay_output(void *data)
{
    const Relay *relay = data;
    char bytes[RELAY_BYTES];
    for (DWORD count; ReadFile(relay->read_end, bytes, sizeof bytes, &count, NULL);)
        WriteFile(stream_handle(relay->stream), bytes, count, &(DWORD){0}, NULL);
    return 0;
}

static void measure_console(void)
{
    for (OsStream stream = OS_STDOUT; stream <= OS_STDERR; stream++)
        link->widths[stream] = stream_width(stream);
}

/* One pipe serves both streams where both are the console, so that their order is kept. */
static int choose_streams(const OsKeeperOptions *options, Relay *relay,
                          HANDLE streams[STREAM_COUNT])
{
    streams[0] = options->attach ? GetStdHandle(STD_INPUT_HANDLE) : NULL;
    for (OsStream stream = OS_STDOUT; stream <= OS_STDERR; stream++) {
        streams[1 + stream] = stream_handle(stream);
        if (options->attach || link->widths[stream] == 0)
            continue;
        if (relay->thread == NULL) {
            relay->stream = stream;
            if (!CreatePipe(&relay->read_end, &relay->write_end, NULL, RELAY_BYTES) ||
                (relay->thread = CreateThread(NULL, 0, relay_output, relay, 0, NULL)) == NULL)
                return errno_of_last_error();
        }
        streams[1 + stream] = relay->write_end;
    }
    return 0;
}

static int open_link(HANDLE *memory)
{
    *memory = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof *link, NULL);
    link = *memory != NULL ? MapViewOfFile(*memory, FILE_MAP_WRITE, 0, 0, sizeof *link) : NULL;
    if (link == NULL)
        return errno_of_last_error();
    link->front = OpenProcess(SYNCHRONIZE, FALSE, GetCurrentProcessId());
    link->interrupts = CreateSemaphoreW(NULL, 0, MAXLONG, NULL);
    link->detached = CreateEventW(NULL, TRUE, FALSE, NULL);
    measure_console();
    return code_of(link->front != NULL && link->interrupts != NULL && link->detached != NULL);
}

static int start_keeper(const OsKeeperOptions *options, const wchar_t *folder, Relay *relay,
                        PROCESS_INFORMATION *keeper)
{
    HANDLE memory;
    int code = open_link(&memory);
    if (code != 0)
        return code;
    Launch what = {
        .program = process_own_program(),
        .line = GetCommandLineW(),
        .folder = folder,
        .flags =
            CREATE_SUSPENDED | (options->attach ? 0 : DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP),
        .gifts = {memory, link->front, link->interrupts, link->detached},
    };
    code = choose_streams(options, relay, what.streams);
    if (code != 0)
        return code;
    wchar_t number[32];
    SetEnvironmentVariableW(LINK_VARIABLE, _ltow(HandleToLong(memory), number, 10));
    /* A terminal's or an ssh session's job ends with it, and may or may not let a process go. */
    Launch freed = what;
    freed.flags |= CREATE_BREAKAWAY_FROM_JOB;
    code = options->detach && launch(&freed, keeper) == 0 ? 0 : launch(&what, keeper);
    SetEnvironmentVariableW(LINK_VARIABLE, NULL);
    close_if_open(relay->write_end);
    return code;
}

/* They are dying with the keeper's jobs, but files must not be put back before they are gone. */
static void await_what_the_keeper_left(HANDLE job)
{
    TerminateJobObject(job, KILLED_STATUS);
    for (int waited_ms = 0; waited_ms < KILL_PATIENCE_MS; waited_ms += RECHECK_MS) {
        if (job_visit(&(Job){.handle = job}, NULL, NULL) == 0)
            return;
        Sleep(RECHECK_MS);
    }
}

OsKeeperRole front_run(const OsKeeperOptions *options, const wchar_t *folder, int *code)
{
    static Relay relay;
    PROCESS_INFORMATION keeper = {0};
    (void)fflush(NULL);
    *code = start_keeper(options, folder, &relay, &keeper);
    if (*code != 0)
        return OS_KEEPER_FAILED;
    HANDLE job = CreateJobObjectW(NULL, NULL);
    AssignProcessToJobObject(job, keeper.hProcess);
    SetConsoleCtrlHandler(pass_on, TRUE);
    ResumeThread(keeper.hThread);

    HANDLE endings[] = {link->detached, keeper.hProcess};
    DWORD ending;
    while ((ending = WaitForMultipleObjects(2, endings, FALSE, WIDTH_MS)) == WAIT_TIMEOUT)
        measure_console();
    bool has_detached = ending == WAIT_OBJECT_0;
    DWORD status = 0;
    if (!has_detached)
        GetExitCodeProcess(keeper.hProcess, &status);
    bool was_killed = !has_detached && !link->keeper_is_exiting;
    if (was_killed)
        await_what_the_keeper_left(job);
    if (relay.thread != NULL)
        WaitForSingleObject(relay.thread, INFINITE);
    OsExit exit;
    status_decode(status, &exit);
    *code = was_killed && exit.kind != OS_SIGNALLED ? AS_SIGKILL : exit.code;
    return was_killed ? OS_KEEPER_KILLED : OS_KEEPER_EXITED;
}
