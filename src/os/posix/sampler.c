#include "os/posix/sampler.h"

#include "os/posix/clock.h"

#include <string.h>
#include <sys/param.h>

void sampler_begin(Sampler *sampler, const OsCommand *command, pid_t leader)
{
    int64_t now = clock_now_ms();
    *sampler = (Sampler){
        .command = command,
        .last_pid = leader - 1,
        .began = now,
        .sample_at = now + SHORTEST_INTERVAL_MS,
        .search_at = now + SEARCH_INTERVAL_MS,
        .walked_at = now,
    };
}

void sampler_note(Sampler *sampler, const Process *process, int64_t resident, int64_t anonymous)
{
    sampler->private_peak = MAX(sampler->private_peak, anonymous);
    sampler->mapped_peak = MAX(sampler->mapped_peak, resident - anonymous);
    if (resident >= sampler->largest_seen) {
        sampler->largest_seen = resident;
        memcpy(sampler->largest_name, process->name, sizeof sampler->largest_name);
    }
}

int sampler_sample_if_due(Sampler *sampler, FamilyExemption is_exempt, const void *data)
{
    int64_t now = clock_now_ms();
    if (now >= sampler->sample_at)
        sampler_take_sample(sampler, is_exempt, data, now);
    return clock_ms_until(sampler->sample_at, LONGEST_INTERVAL_MS);
}

void sampler_add_peak(Sampler *sampler, int64_t resident_bytes)
{
    sampler->process_peak = MAX(sampler->process_peak, resident_bytes);
}

/* The kernel keeps only the resident peak of a process. That is a floor for the tree; and what no
 * sample saw as mapped is taken to be private, so that a spike between samples shows in all three.
 */
int64_t sampler_peak(const Sampler *sampler, OsMemoryFigure figure)
{
    if (figure == OS_MEMORY_PROCESS)
        return sampler->process_peak;
    if (sampler->blind)
        return 0;
    if (figure == OS_MEMORY_PRIVATE)
        return MAX(sampler->private_peak, sampler->process_peak - sampler->mapped_peak);
    return MAX(sampler->tree_peak, sampler->process_peak);
}

void sampler_report(const Sampler *sampler, OsExit *exit)
{
    for (OsMemoryFigure figure = 0; figure < OS_MEMORY_FIGURE_COUNT; figure++)
        exit->peak_bytes[figure] = sampler_peak(sampler, figure);
    /* The peak may be that of a process that no sample saw. */
    if (sampler->largest_seen > sampler->process_peak / 2)
        memcpy(exit->largest_process, sampler->largest_name, sizeof exit->largest_process);
}

void sampler_clear(Sampler *sampler)
{
    family_clear(&sampler->family);
}
