/* sampler.h: follows the memory of one command's processes, for a bounded share of a core. A
 * command that ends before the first sample costs nothing. Private to os/. */
#ifndef OS_POSIX_SAMPLER_H
#define OS_POSIX_SAMPLER_H

#include "os/posix/family.h"

enum {
    SHORTEST_INTERVAL_MS = 50,
    LONGEST_INTERVAL_MS = 1000,
    SEARCH_INTERVAL_MS = 2000,
};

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

    /* For Linux's walks of the page tables, which cost 6 to 20 ms for each GiB mapped. */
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

/* For sampler_take_sample(): what one process holds now. */
void sampler_note(Sampler *sampler, const Process *process, int64_t resident, int64_t anonymous);

/* The rest is each system's own. This one raises the peaks, and sets `sample_at`. */
void sampler_take_sample(Sampler *sampler, FamilyExemption is_exempt, const void *data,
                         int64_t now);
void sampler_prepare_run(void); /* In the front, before it has children. */
void sampler_open_slot(void);   /* In a slot, first, */
void sampler_close_slot(void);  /* and last. */

#endif
