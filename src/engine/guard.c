#include "engine/guard.h"

extern const Guard guard_each_matches;

static const Guard *const guards[] = {
    &guard_each_matches,
    NULL,
};

const Guard *const *guard_all(void)
{
    return guards;
}
