/* clock.h: deadlines, in milliseconds of the monotonic clock. Private to os/. */
#ifndef OS_POSIX_CLOCK_H
#define OS_POSIX_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t clock_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* A timeout for poll(): the time left until `deadline`, and at most `limit`. */
static inline int clock_ms_until(int64_t deadline, int limit)
{
    int64_t left = deadline - clock_now_ms();
    if (left <= 0)
        return 0;
    return left < limit ? (int)left : limit;
}

#endif
