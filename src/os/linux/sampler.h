/* sampler.h: follows the memory of one command's processes, for a bounded share of a core. A
 * command that ends before the first sample costs nothing. Private to os/. */
#ifndef OS_LINUX_SAMPLER_H
#define OS_LINUX_SAMPLER_H

#include "os/linux/family.h"

typedef struct {
    const OsCommand *command;
    Family family;
    pid_t last_pid; /* Processes up to this one have been looked at. */
    int64_t began, sample_at, search_at;

    int64_t process_peak, private_peak, tree_peak;
    int64_t mapped_peak; /* The most files and shared memory that one process had resident. */
    int64_t largest_seen;
    char largest_name[16];
    bool blind; /* There is no /proc. */

    /* For walks of the page tables, which cost 6 to 20 ms for each GiB that a process maps. */
    int64_t walked_at;
    int64_t walk_paid_at; /* When the walks so far will have been within their share. */
    uint64_t walked_faults;
    int64_t previous_resident;
} Sampler;

void sampler_begin(Sampler *sampler, const OsCommand *command, pid_t leader);
/* Returns the milliseconds until the next sample is due. */
int sampler_sample_if_due(Sampler *sampler, FamilyExemption is_exempt, const void *data);
/* Adds what the kernel reported for a process that has ended. */
void sampler_add_peak(Sampler *sampler, int64_t resident_bytes);
int64_t sampler_peak(const Sampler *sampler, OsMemoryFigure figure); /* 0: not measured. */
void sampler_report(const Sampler *sampler, OsExit *exit);
void sampler_clear(Sampler *sampler); /* Accepts all zeros. */

#endif
