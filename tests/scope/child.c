#include "child.h"

#include "os/machine.h"
#include "os/scope.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <shellapi.h>

const char *own_path(void)
{
    static char path[MAX_PATH];
    GetModuleFileNameA(NULL, path, sizeof path);
    return path;
}

const char *const *own_environment(void)
{
    return (const char *const *)_environ;
}

bool process_is_alive(long pid)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)pid);
    bool alive = process != NULL && WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return alive;
}

void process_kill(long pid)
{
    HANDLE process = OpenProcess(PROCESS_TERMINATE, FALSE, (DWORD)pid);
    TerminateProcess(process, 9);
    CloseHandle(process);
}

void pause_ms(int milliseconds)
{
    Sleep((DWORD)milliseconds);
}

static long own_pid(void)
{
    return (long)GetCurrentProcessId();
}

static long start_daemon(const char *part)
{
    char line[2 * MAX_PATH];
    snprintf(line, sizeof line, "\"%s\" %s", own_path(), part);
    PROCESS_INFORMATION process = {0};
    CreateProcessA(NULL, line, NULL, NULL, TRUE, DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP, NULL,
                   NULL, &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &process);
    return (long)process.dwProcessId;
}

static void crash(void)
{
    TerminateProcess(GetCurrentProcess(), STATUS_ACCESS_VIOLATION);
}

/* Bytes out as they are, and arguments in UTF-8. */
static void prepare(int argc, char **argv)
{
    _setmode(1, _O_BINARY);
    _setmode(2, _O_BINARY);
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), &(int){0});
    for (int i = 0; i < argc; i++) {
        char word[256];
        WideCharToMultiByte(CP_UTF8, 0, words[i], -1, word, sizeof word, NULL, NULL);
        argv[i] = _strdup(word);
    }
}
#else
#include <signal.h>
#include <unistd.h>

const char *own_path(void)
{
    static char path[4096];
    return realpath(os_own_program(), path);
}

const char *const *own_environment(void)
{
#ifdef __APPLE__
    extern char **environ;
#endif
    return (const char *const *)environ;
}

bool process_is_alive(long pid)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/%ld/stat", pid);
    FILE *file = fopen(text, "r");
    if (file == NULL)
        return false;
    bool alive = fgets(text, sizeof text, file) != NULL && strstr(text, ") Z") == NULL;
    fclose(file);
    return alive;
}

void process_kill(long pid)
{
    kill((pid_t)pid, SIGKILL);
}

void pause_ms(int milliseconds)
{
    usleep((useconds_t)milliseconds * 1000);
}

static long own_pid(void)
{
    return getpid();
}

static long start_daemon(const char *part)
{
    pid_t pid = vfork();
    if (pid == 0) {
        setsid();
        execl(own_path(), own_path(), part, NULL);
        _exit(127);
    }
    return pid;
}

static void crash(void)
{
    raise(SIGKILL);
}

static void prepare(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    signal(SIGTERM, SIG_IGN);
}
#endif

/* Not for ever, so that a failed test leaves nothing behind for long. */
static void hang(void)
{
    pause_ms(120 * 1000);
}

/* Relays the output of a tree that it runs in a scope of its own. */
static void own_a_scope(void)
{
    OsScope *scope = os_scope_new();
    const char *argv[] = {own_path(), "tree", NULL};
    os_scope_start(scope, &(OsCommand){.argv = argv, .env = own_environment()});
    OsScopeEvent event = {0};
    while (event.kind != OS_SCOPE_ENDED) {
        os_scope_wait(scope, -1, &event);
        if (event.length > 0)
            fwrite(event.bytes, 1, event.length, stdout);
    }
    os_scope_free(scope);
}

int child_play(int argc, char **argv)
{
    prepare(argc, argv);
    setvbuf(stdout, NULL, _IONBF, 0);
    setvbuf(stderr, NULL, _IONBF, 0);
    const char *part = argv[1];
    if (strcmp(part, "exit") == 0)
        return atoi(argv[2]);

    if (strcmp(part, "echo") == 0) {
        for (int i = 2; i < argc; i++)
            printf("[%s]", argv[i]);
    } else if (strcmp(part, "streams") == 0) {
        fputs("one ", stdout);
        fputs("two ", stderr);
        fputs(getchar() == EOF ? "three" : "input", stdout);
    } else if (strcmp(part, "surroundings") == 0) {
        FILE *mark = fopen("mark", "w");
        printf("%s %d", getenv("GIVEN"), mark != NULL && fclose(mark) == 0);
    } else if (strcmp(part, "flood") == 0) {
        static const char block[4096];
        for (int i = 0; i < 1024; i++)
            fwrite(block, 1, sizeof block, stdout);
    } else if (strcmp(part, "crash") == 0) {
        crash();
    } else if (strcmp(part, "tick") == 0) {
        for (int i = 0; i < 10000 && puts("tick") >= 0; i++)
            pause_ms(10);
    } else if (strcmp(part, "leave") == 0) {
        printf("%ld\n", start_daemon(argv[2]));
    } else if (strcmp(part, "tree") == 0) {
        printf("%ld %ld\n", start_daemon("hang"), own_pid());
        hang();
    } else if (strcmp(part, "owner") == 0) {
        printf("%ld ", own_pid());
        own_a_scope();
    } else {
        hang();
    }
    return 0;
}
