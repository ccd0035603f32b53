#include "os/posix/family.h"

#include "os/posix/system.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int by_parent(const void *left, const void *right)
{
    const Process *a = left;
    const Process *b = right;
    return a->parent != b->parent ? a->parent - b->parent : a->pid - b->pid;
}

static size_t first_child_of(pid_t parent, const Process *sorted, size_t count)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (sorted[middle].parent < parent)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Reads the processes that `pids` names, and keeps those that descend from this one. */
static Family family_among(const PidList *pids, FamilyExemption is_exempt, const void *data)
{
    Process *all = calloc(pids->count + 1, sizeof *all);
    Family family = {.members = calloc(pids->count + 1, sizeof *all)};
    if (all == NULL || family.members == NULL) {
        free(all);
        return family;
    }
    const Process self = {.pid = getpid()};
    size_t count = 0;
    for (size_t i = 0; i < pids->count; i++)
        count += pids->pids[i] != self.pid && process_read(pids->pids[i], &all[count]);
    qsort(all, count, sizeof *all, by_parent);

    for (size_t next = 0; next <= family.count; next++) {
        const Process *parent = next == 0 ? &self : &family.members[next - 1];
        for (size_t i = first_child_of(parent->pid, all, count);
             i < count && all[i].parent == parent->pid; i++) {
            /* Older than its parent: the parent's pid was reused while we were reading. */
            if (all[i].started < parent->started)
                continue;
            if (is_exempt(&all[i], data))
                family.some_exempt = true;
            else
                family.members[family.count++] = all[i];
        }
    }
    free(all);
    return family;
}

Family family_find(FamilyExemption is_exempt, const void *data)
{
    PidList pids = process_list_candidates();
    Family family = family_among(&pids, is_exempt, data);
    free(pids.pids);
    return family;
}

Family family_find_again(const Family *known, pid_t after, pid_t last, FamilyExemption is_exempt,
                         const void *data)
{
    PidList pids = {.pids = calloc(known->count + (size_t)(last - after) + 1, sizeof(pid_t))};
    if (pids.pids == NULL)
        return (Family){0};
    for (size_t i = 0; i < known->count; i++) {
        if (known->members[i].pid <= after || known->members[i].pid > last)
            pids.pids[pids.count++] = known->members[i].pid;
    }
    for (pid_t pid = after + 1; pid <= last; pid++)
        pids.pids[pids.count++] = pid;
    Family family = family_among(&pids, is_exempt, data);
    free(pids.pids);
    return family;
}

void family_clear(Family *family)
{
    free(family->members);
    *family = (Family){0};
}

bool family_exists(void)
{
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | WAIT_FOR_ANY_KIND) == 0 ||
           process_has_wards();
}

void family_signal(const Family *family, int signal_number)
{
    /* Parents are stopped first and continued last, so that none sees its child stopped. */
    for (size_t i = 0; i < family->count; i++) {
        size_t index = signal_number == SIGCONT ? family->count - 1 - i : i;
        process_signal(&family->members[index], signal_number);
    }
}

void family_ask_to_end(const Family *family)
{
    family_signal(family, SIGTERM);
    family_signal(family, SIGCONT);
}

void family_kill(const Family *family, pid_t own_group)
{
    /* Only a signal to a whole group outruns processes that fork faster than they can be listed.
     * An unreaped child keeps its group's id from being reused, and a session other than ours was
     * made by a descendant, so it holds no stranger. */
    pid_t self = getpid();
    pid_t own_session = getsid(0);
    pid_t last_killed = 0;
    for (size_t i = 0; i < family->count && !family->some_exempt; i++) {
        const Process *member = &family->members[i];
        bool ours = member->session != own_session || member->group == own_group;
        if (member->parent == self && ours && member->group > 1 && member->group != last_killed) {
            (void)kill(-member->group, SIGKILL);
            last_killed = member->group;
        }
    }
    family_signal(family, SIGKILL);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static bool starts_or_ends_with(const char *word, const char *part)
{
    size_t length = strlen(word);
    size_t part_length = strlen(part);
    return length >= part_length &&
           (memcmp(word, part, part_length) == 0 || strcmp(word + length - part_length, part) == 0);
}

static bool has_argument(const char *words, size_t length, const char *part)
{
    for (size_t at = strlen(words) + 1; at < length; at += strlen(words + at) + 1) {
        if (starts_or_ends_with(words + at, part))
            return true;
    }
    return false;
}

bool process_matches(const Process *process, const OsProcessPattern *patterns, size_t count)
{
    if (count == 0)
        return false;
    char words[128 * 1024]; /* A JVM's class path comes before its main class. */
    size_t length = process_words(process->pid, words, sizeof words);
    char executable[PATH_MAX];
    process_executable(process->pid, executable, sizeof executable);
    if (executable[0] == '\0' && length == 0)
        return false;

    for (size_t i = 0; i < count; i++) {
        const char *program = patterns[i].program;
        /* The three differ for a link such as python3, and for a script. */
        bool named = strcmp(base_name(executable), program) == 0 ||
                     strcmp(base_name(words), program) == 0 || strcmp(process->name, program) == 0;
        if (named &&
            (patterns[i].argument == NULL || has_argument(words, length, patterns[i].argument)))
            return true;
    }
    return false;
}
