#include "os/path.h"

#include <string.h>

bool os_is_windows(void)
{
    return false;
}

char *os_path_respell(char *path)
{
    return path;
}

char *os_glob_respell(char *glob)
{
    return glob;
}

bool os_is_separator(char character)
{
    return character == '/';
}

bool os_path_starts_with(const char *path, const char *start, size_t length)
{
    return strncmp(path, start, length) == 0;
}
