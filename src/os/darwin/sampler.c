/* Private memory is the footprint, as Activity Monitor shows it: with compressed pages, and without
 * mapped files. The kernel keeps each living process's peak of it. */
#include "os/posix/sampler.h"

#include <libproc.h>
#include <sys/param.h>

enum {
    INTERVAL_MS = 2 * SHORTEST_INTERVAL_MS,
};

void sampler_take_sample(Sampler *sampler, FamilyExemption is_exempt, const void *data, int64_t now)
{
    Family family = family_find(is_exempt, data);
    int64_t footprints = 0;
    int64_t mapped = 0;
    for (size_t i = 0; i < family.count; i++) {
        struct rusage_info_v4 usage;
        if (proc_pid_rusage(family.members[i].pid, RUSAGE_INFO_V4, (rusage_info_t *)&usage) != 0)
            continue;
        int64_t footprint = (int64_t)usage.ri_phys_footprint;
        int64_t footprint_peak = (int64_t)usage.ri_lifetime_max_phys_footprint;
        int64_t resident = MAX((int64_t)usage.ri_resident_size, footprint);
        sampler_note(sampler, &family.members[i], resident, footprint);
        sampler_add_peak(sampler, MAX(resident, footprint_peak));
        sampler->private_peak = MAX(sampler->private_peak, footprint_peak);
        footprints += footprint;
        mapped = MAX(mapped, resident - footprint);
    }
    family_clear(&family);
    sampler->tree_peak = MAX(sampler->tree_peak, footprints + mapped);
    sampler->sample_at = now + INTERVAL_MS;
}

/* There is no control group to set up. */
void sampler_prepare_run(void)
{
}

void sampler_open_slot(void)
{
}

void sampler_close_slot(void)
{
}
