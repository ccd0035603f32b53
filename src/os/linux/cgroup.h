/* cgroup.h: control groups, which count a tree's memory exactly and for free. Only one that was
 * delegated to proctor alone is ever changed; otherwise these do nothing. Private to os/. */
#ifndef OS_LINUX_CGROUP_H
#define OS_LINUX_CGROUP_H

#include <stdbool.h>
#include <stdint.h>

/* In the front, before it has children: makes room for one group for each slot. */
void cgroup_claim(void);

/* In a slot, first and last. Its commands inherit the group. */
void cgroup_enter_own(void);
void cgroup_leave_own(void);

/* Not memory.peak: that also counts the cache of every file that a test read or wrote. */
typedef struct {
    int64_t anonymous, mapped;
} CgroupUsage;
bool cgroup_read_own(CgroupUsage *usage);

/* The bytes left under the tightest limit on this process's groups, or INT64_MAX. */
int64_t cgroup_memory_left(void);

#endif
