/* sampler.h: the peaks of a job's memory. Private to os/.
 *
 * Windows keeps each process's peaks, and they can be read after its end by whoever has it open. So
 * the sampler only has to see a process once. The job itself counts private memory, of all. */
#ifndef OS_WINDOWS_SAMPLER_H
#define OS_WINDOWS_SAMPLER_H

#include "os/windows/job.h"

typedef struct Sampled Sampled;

/* All zeros is an idle one. */
typedef struct {
    Sampled *processes;
    OsMemoryFigure figure;
    int64_t limit;
    ULONGLONG next_look;
} Sampler;

void sampler_begin(Sampler *sampler, const OsCommand *command);
void sampler_add(Sampler *sampler, HANDLE process);
/* Raises the peaks in `exit`. */
void sampler_read(Sampler *sampler, const Job *job, OsExit *exit);
/* Call often: when it is time, it looks for new processes, and reads. */
bool sampler_is_over_limit(Sampler *sampler, const Job *job, OsExit *exit);
void sampler_end(Sampler *sampler);

#endif
