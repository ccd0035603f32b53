#include "os/posix/custody.h"

#include "os/machine.h"
#include "os/posix/clock.h"
#include "os/posix/family.h"
#include "os/posix/slot.h"
#include "os/posix/system.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SPARED_LIMIT = 64,
    SPARED_TEXT_SIZE = 256,
    SLOT_PATIENCE_MS = DEFAULT_GRACE_MS + 2 * KILL_PATIENCE_MS,
    STRAY_RECHECK_MS = 2,
    /* The kernel counts a slot's memory toward the peak of each command that it starts. */
    FORKABLE_BYTES = 8 << 20,
};

/* Mapped before the fork, so its pointers hold in the front and in the keeper. */
typedef struct {
    size_t count;
    OsProcessPattern patterns[SPARED_LIMIT];
    char texts[SPARED_LIMIT][2][SPARED_TEXT_SIZE];
} SparedTable;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static SparedTable *spared; /* NULL in a program that has no keeper. */
static bool is_keeper;
static Slot *open_slots;
static Slot ready_slot;

int custody_prepare(void)
{
    void *table =
        mmap(NULL, sizeof *spared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (table == MAP_FAILED)
        return errno;
    spared = table;
    return 0;
}

static int fork_slot(int socket, pid_t *pid)
{
    *pid = fork();
    if (*pid == 0) {
        (void)dup2(socket, SLOT_SOCKET);
        slot_serve();
    }
    return *pid < 0 ? errno : 0;
}

static int spawn_slot(int socket, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, SLOT_SOCKET);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char *const argv[] = {SLOT_NAME, NULL};
    int error = posix_spawn(pid, os_own_program(), &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

void os_scope_serve_if_asked(int argc, char **argv)
{
    if (argc == 1 && strcmp(argv[0], SLOT_NAME) == 0)
        slot_serve();
}

static int create_slot(Slot *slot, int (*create)(int socket, pid_t *pid))
{
    int ends[2];
    if (system_socket_pair(ends) != 0)
        return errno;
    const struct timeval patience = {.tv_sec = SLOT_PATIENCE_MS / 1000};
    (void)setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    pid_t pid;
    int error = create(ends[1], &pid);
    close(ends[1]);
    if (error != 0)
        close(ends[0]);
    else
        *slot = (Slot){.pid = pid, .socket = ends[0]};
    return error;
}

void custody_begin(void)
{
    is_keeper = true;
    process_adopt_orphans();
    /* Forking is safe only now, and saves the first command the program's start-up time. */
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss * RESIDENT_UNIT <= FORKABLE_BYTES)
        (void)create_slot(&ready_slot, fork_slot);
}

int custody_open_slot(Slot *slot)
{
    pthread_mutex_lock(&mutex);
    *slot = ready_slot;
    ready_slot.pid = 0;
    int error = slot->pid != 0 ? 0 : create_slot(slot, spawn_slot);
    if (error == 0) {
        slot->next = open_slots;
        open_slots = slot;
    }
    pthread_mutex_unlock(&mutex);
    return error;
}

static bool await_hangup(int socket)
{
    struct pollfd news = {.fd = socket, .events = POLLIN};
    char unwanted[1024];
    while (TEMP_FAILURE_RETRY(poll(&news, 1, SLOT_PATIENCE_MS)) > 0) {
        if (recv(socket, unwanted, sizeof unwanted, 0) <= 0)
            return true;
    }
    return false;
}

void custody_close_slot(Slot *slot)
{
    if (slot->pid == 0)
        return;
    (void)shutdown(slot->socket, SHUT_WR);
    (void)kill(slot->pid, SIGCONT);
    if (!await_hangup(slot->socket))
        (void)kill(slot->pid, SIGKILL);
    close(slot->socket);
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(slot->pid, &status, 0));

    pthread_mutex_lock(&mutex);
    Slot **link = &open_slots;
    while (*link != slot)
        link = &(*link)->next;
    *link = slot->next;
    slot->pid = 0;
    pthread_mutex_unlock(&mutex);
    if (status != 0 && is_keeper)
        custody_end_strays(0);
}

static void remember(const OsProcessPattern *pattern)
{
    const char *argument = pattern->argument != NULL ? pattern->argument : "";
    for (size_t i = 0; i < spared->count; i++) {
        if (strcmp(spared->texts[i][0], pattern->program) == 0 &&
            strcmp(spared->texts[i][1], argument) == 0)
            return;
    }
    if (spared->count == SPARED_LIMIT)
        return;
    char(*texts)[SPARED_TEXT_SIZE] = spared->texts[spared->count];
    (void)snprintf(texts[0], SPARED_TEXT_SIZE, "%s", pattern->program);
    (void)snprintf(texts[1], SPARED_TEXT_SIZE, "%s", argument);
    spared->patterns[spared->count] =
        (OsProcessPattern){texts[0], pattern->argument != NULL ? texts[1] : NULL};
    spared->count++;
}

void custody_spare(const OsProcessPattern *patterns, size_t count)
{
    for (size_t i = 0; spared != NULL && i < count; i++) {
        pthread_mutex_lock(&mutex);
        remember(&patterns[i]);
        pthread_mutex_unlock(&mutex);
    }
}

static bool is_accounted_for(const Process *process, const void *data)
{
    (void)data;
    for (const Slot *slot = open_slots; slot != NULL; slot = slot->next) {
        if (process->pid == slot->pid)
            return true;
    }
    /* Nothing that comes from a slot is in the keeper's group. */
    if (process->pid == ready_slot.pid || (is_keeper && process->group == getpid()))
        return true;
    return process_matches(process, spared->patterns, spared->count);
}

void custody_end_strays(int grace_ms)
{
    pthread_mutex_lock(&mutex);
    int64_t deadline = clock_now_ms() + grace_ms;
    bool asked = false;
    while (family_exists() && clock_now_ms() < deadline + KILL_PATIENCE_MS) {
        Family strays = family_find(is_accounted_for, NULL);
        if (clock_now_ms() >= deadline)
            family_kill(&strays, 0);
        else if (!asked)
            family_ask_to_end(&strays);
        asked = true;
        size_t reaped = 0;
        for (size_t i = 0; i < strays.count; i++)
            reaped += waitpid(strays.members[i].pid, NULL, WNOHANG | WAIT_FOR_ANY_KIND) > 0;
        size_t found = strays.count;
        family_clear(&strays);
        if (found == 0)
            break;
        if (reaped < found)
            (void)poll(NULL, 0, STRAY_RECHECK_MS);
    }
    pthread_mutex_unlock(&mutex);
}
