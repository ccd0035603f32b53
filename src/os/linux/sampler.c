#include "os/posix/sampler.h"

#include "os/linux/cgroup.h"
#include "os/linux/procfs.h"
#include "os/posix/clock.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    /* Each kind of work rests this many times as long as it took: together 0.6% of a core. */
    SAMPLE_REST = 800,
    SEARCH_REST = 1000,
    WALK_REST = 250,

    LONGEST_LIMITED_INTERVAL_MS = 100,
    WALK_INTERVAL_MS = 1000,
    WALK_ADVANCE_MS = 5000, /* How far walks may run ahead of their share. */

    MOST_NEW_PIDS = 512,
    TOLERANCE_PERCENT = 2,
};

typedef struct {
    int64_t size, resident, anonymous;
} Reading;

static int64_t cpu_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int64_t rest_ms(int64_t began_us, int factor)
{
    return (cpu_now_us() - began_us) * factor / 1000;
}

static bool is_well_above(int64_t bytes, int64_t other)
{
    return bytes * 100 > other * (100 + TOLERANCE_PERCENT);
}

/* Reading all of /proc is the safety net, for a process that was born as its pid was looked at. */
static bool needs_search(const Sampler *sampler, pid_t last_pid, int64_t now)
{
    return now >= sampler->search_at || last_pid == 0 || last_pid < sampler->last_pid ||
           last_pid - sampler->last_pid > MOST_NEW_PIDS;
}

static Reading read_status(pid_t pid, int64_t *high_water)
{
    char text[8192];
    (void)procfs_read(pid, "status", text, sizeof text);
    *high_water = MAX(*high_water, procfs_number(text, "VmHWM:"));
    return (Reading){procfs_number(text, "VmSize:"), procfs_number(text, "VmRSS:"),
                     procfs_number(text, "RssAnon:")};
}

/* Between vfork() and exec a child is in its parent's memory, and shows the very same figures. */
static bool borrows_memory(const Family *family, const Reading *readings, size_t child)
{
    for (size_t i = 0; i < child; i++) {
        if (family->members[i].pid == family->members[child].parent)
            return readings[i].size == readings[child].size &&
                   readings[i].resident == readings[child].resident &&
                   readings[i].anonymous == readings[child].anonymous;
    }
    return false;
}

/* Adds up each process's share of its pages. Files are also shared with strangers, so they count
 * for at least `mapped`. */
static int64_t walk_tree(Sampler *sampler, const Reading *readings, int64_t mapped)
{
    const Family *family = &sampler->family;
    int64_t anonymous_shares = 0;
    int64_t other_shares = 0;
    for (size_t i = 0; i < family->count; i++) {
        if (borrows_memory(family, readings, i))
            continue;
        char text[2048];
        /* A process that is not ours to inspect counts whole. */
        bool readable = procfs_read(family->members[i].pid, "smaps_rollup", text, sizeof text) > 0;
        int64_t anonymous = readable ? procfs_number(text, "Pss_Anon:") : readings[i].anonymous;
        anonymous_shares += anonymous;
        other_shares += (readable ? procfs_number(text, "Pss:") : readings[i].resident) - anonymous;
    }
    int64_t total = anonymous_shares + MAX(other_shares, mapped);

    /* A process that let go of pages meanwhile raised the shares of those read after it. */
    int64_t released = 0;
    for (size_t i = 0; i < family->count; i++) {
        Reading now = read_status(family->members[i].pid, &sampler->process_peak);
        released += MAX(readings[i].resident - now.resident, 0);
    }
    return MAX(total - released, 0);
}

static bool walk_is_due(const Sampler *sampler, int64_t resident, uint64_t faults, int64_t now)
{
    if (!is_well_above(resident, sampler_peak(sampler, OS_MEMORY_TREE)) ||
        faults == sampler->walked_faults)
        return false;
    const OsCommand *command = sampler->command;
    bool matters = command->memory_figure == OS_MEMORY_TREE;
    bool overdue = now >= sampler->walked_at + WALK_INTERVAL_MS;
    bool growing = is_well_above(resident, sampler->previous_resident);
    bool may_be_over = command->memory_limit > 0 && resident > command->memory_limit;
    if (matters && (overdue || (growing && may_be_over)))
        return true;
    /* A walk is best spent when growth has stopped. */
    return now + WALK_ADVANCE_MS >= sampler->walk_paid_at && (overdue || !growing);
}

static void measure_tree(Sampler *sampler, const Reading *readings, int64_t now)
{
    int64_t resident = 0;
    int64_t mapped = 0;
    uint64_t faults = 0;
    for (size_t i = 0; i < sampler->family.count; i++) {
        resident += readings[i].resident;
        mapped = MAX(mapped, readings[i].resident - readings[i].anonymous);
        faults += sampler->family.members[i].faults;
    }
    int64_t tree = 0;
    CgroupUsage usage;
    if (cgroup_read_own(&usage)) {
        tree = usage.anonymous + MAX(usage.mapped, mapped);
    } else if (walk_is_due(sampler, resident, faults, now)) {
        int64_t began = cpu_now_us();
        tree = walk_tree(sampler, readings, mapped);
        sampler->walk_paid_at = MAX(sampler->walk_paid_at, now) + rest_ms(began, WALK_REST);
        sampler->walked_at = now;
        sampler->walked_faults = faults;
    }
    sampler->tree_peak = MAX(sampler->tree_peak, tree);
    sampler->previous_resident = resident;
}

/* However costly samples are, a young command changes fast, and a limit must be noticed. */
static int64_t longest_rest_ms(const Sampler *sampler, int64_t now)
{
    if (sampler->command->memory_figure == OS_MEMORY_PRIVATE)
        return SHORTEST_INTERVAL_MS;
    bool limited = sampler->command->memory_limit > 0;
    return MIN((now - sampler->began) / 2,
               limited ? LONGEST_LIMITED_INTERVAL_MS : LONGEST_INTERVAL_MS);
}

void sampler_take_sample(Sampler *sampler, FamilyExemption is_exempt, const void *data, int64_t now)
{
    int64_t began = cpu_now_us();
    pid_t last_pid = procfs_last_pid();
    Family known = sampler->family;
    if (needs_search(sampler, last_pid, now)) {
        sampler->family = family_find(is_exempt, data);
        sampler->search_at = now + MAX(rest_ms(began, SEARCH_REST), SEARCH_INTERVAL_MS);
        sampler->blind = access("/proc/self/status", R_OK) != 0;
    } else {
        sampler->family = family_find_again(&known, sampler->last_pid, last_pid, is_exempt, data);
    }
    family_clear(&known);
    sampler->last_pid = last_pid;

    Reading *readings = calloc(sampler->family.count + 1, sizeof *readings);
    for (size_t i = 0; readings != NULL && i < sampler->family.count; i++) {
        Reading reading = read_status(sampler->family.members[i].pid, &sampler->process_peak);
        sampler_note(sampler, &sampler->family.members[i], reading.resident, reading.anonymous);
        readings[i] = reading;
    }
    int64_t rest = rest_ms(began, SAMPLE_REST);
    if (readings != NULL)
        measure_tree(sampler, readings, now);
    free(readings);
    sampler->sample_at =
        clock_now_ms() + MAX(MIN(rest, longest_rest_ms(sampler, now)), SHORTEST_INTERVAL_MS);
}

void sampler_prepare_run(void)
{
    cgroup_claim();
}

void sampler_open_slot(void)
{
    cgroup_enter_own();
}

void sampler_close_slot(void)
{
    cgroup_leave_own();
}
