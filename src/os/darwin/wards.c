#include "os/darwin/wards.h"

#include "os/darwin/table.h"

#include <libproc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/event.h>
#include <unistd.h>

enum {
    OWN_GUARDIANS = 3,
    MOST_FOLLOWED = 4096,
};

static int own_queue = -1;
static pid_t command_session;
static struct {
    pid_t pid;
    uint64_t started;
} followed[MOST_FOLLOWED];
static size_t followed_count;

const char *wards_variable(void)
{
    static char text[1024];
    if (text[0] != '\0')
        return text;
    int length = snprintf(text, sizeof text, GUARDIANS_VARIABLE);
    Process guardian = {.parent = getpid()};
    for (int i = 0; i < OWN_GUARDIANS && table_read(guardian.parent, &guardian); i++) {
        length += snprintf(text + length, sizeof text - (size_t)length, "%d.%llu ", guardian.pid,
                           (unsigned long long)guardian.started);
    }
    /* Those of a proctor that runs this one. */
    const char *outer = getenv("PROCTOR_GUARDIANS");
    (void)strlcat(text, outer != NULL ? outer : "", sizeof text);
    return text;
}

void wards_use_queue(int queue)
{
    own_queue = queue;
}

static size_t place_of(pid_t pid)
{
    size_t place = 0;
    while (place < followed_count && followed[place].pid != pid)
        place++;
    return place;
}

static void follow(pid_t pid)
{
    Process process;
    struct kevent change = {.ident = (uintptr_t)pid,
                            .filter = EVFILT_PROC,
                            .flags = EV_ADD | EV_CLEAR,
                            .fflags = NOTE_FORK | NOTE_EXIT};
    if (place_of(pid) < followed_count || followed_count == MOST_FOLLOWED ||
        !table_read(pid, &process) || kevent(own_queue, &change, 1, NULL, 0, NULL) != 0)
        return;
    followed[followed_count].pid = pid;
    followed[followed_count++].started = process.started;
}

static void follow_children(pid_t parent)
{
    static pid_t children[MOST_FOLLOWED];
    int size = proc_listpids(PROC_PPID_ONLY, (uint32_t)parent, children, sizeof children);
    for (int i = 0; i < size / (int)sizeof *children; i++)
        follow(children[i]);
}

/* A process may have forked before it was followed. */
static void follow_children_from(size_t place)
{
    for (; place < followed_count; place++)
        follow_children(followed[place].pid);
}

void wards_follow(pid_t leader, bool has_session)
{
    command_session = has_session ? leader : 0;
    followed_count = 0;
    follow(leader);
    follow_children_from(0);
}

void wards_hear(pid_t pid, unsigned notes)
{
    size_t known = followed_count;
    if (notes & NOTE_FORK)
        follow_children(pid);
    follow_children_from(known);
    size_t place = place_of(pid);
    if (notes & NOTE_EXIT && place < followed_count)
        followed[place] = followed[--followed_count];
}

static pid_t first_living(const char *guardians)
{
    for (char *rest;; guardians = rest) {
        pid_t pid = (pid_t)strtol(guardians, &rest, 10);
        if (pid <= 1 || *rest != '.')
            return 0;
        uint64_t started = strtoull(rest + 1, &rest, 10);
        Process guardian;
        if (table_read(pid, &guardian) && guardian.started == started && guardian.state != 'Z')
            return pid;
    }
}

static pid_t named_guardian(pid_t orphan)
{
    StartBlock block;
    if (!table_read_start_block(orphan, &block))
        return 0;
    pid_t guardian = 0;
    const size_t name_length = strlen(GUARDIANS_VARIABLE);
    for (const char *at = block.environment; at < block.end && guardian == 0;
         at += strlen(at) + 1) {
        if (strncmp(at, GUARDIANS_VARIABLE, name_length) == 0)
            guardian = first_living(at + name_length);
    }
    free(block.storage);
    return guardian;
}

pid_t wards_guardian_of(const Process *orphan)
{
    pid_t named = named_guardian(orphan->pid);
    if (named != 0)
        return named;
    size_t place = place_of(orphan->pid);
    bool was_seen = place < followed_count && followed[place].started == orphan->started;
    bool shares_session = command_session != 0 && orphan->session == command_session;
    return was_seen || shares_session ? getpid() : 0;
}
