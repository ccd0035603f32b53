#include "engine/guard.h"

extern const Guard guard_memory;

static const Guard *const guards[] = {
    &guard_memory,
    NULL,
};

const Guard *const *guard_all(void)
{
    return guards;
}
