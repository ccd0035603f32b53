#include "os/scope.h"

/* Not sh: dash has no pipefail. */
const char *const *os_shell_prefix(void)
{
    static const char *const words[] = {"bash", "-e", "-o", "pipefail", "-c", NULL};
    return words;
}
