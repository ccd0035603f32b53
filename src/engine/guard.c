#include "engine/guard.h"

static const Guard *const guards[] = {
    NULL,
};

const Guard *const *guard_all(void)
{
    return guards;
}
