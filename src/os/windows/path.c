#include "os/path.h"

#include "os/windows/system.h"

#include <ctype.h>

bool os_is_windows(void)
{
    return true;
}

static char *respell(char *path, const char *escapable)
{
    if (path == NULL)
        return NULL;
    const char *from = path;
    char *to = path;
    if (strncmp(from, "\\\\?\\UNC\\", 8) == 0) {
        from += 7;
        *to++ = '/';
    } else if (strncmp(from, "\\\\?\\", 4) == 0 && from[4] != '\0' && from[5] == ':') {
        from += 4;
    } else if (from[0] == '/' && has_drive(from + 1)) {
        from++; /* What is left of a file:// address. */
    }
    for (; *from != '\0'; from++) {
        if (*from != '\\' || (from[1] != '\0' && strchr(escapable, from[1]) != NULL))
            *to++ = *from;
        else if (to - path < 2 || to[-1] != '/')
            *to++ = '/';
    }
    *to = '\0';
    if (has_drive(path) && path[2] == '/')
        path[0] = (char)toupper(path[0]);
    return path;
}

char *os_path_respell(char *path)
{
    return respell(path, "");
}

char *os_glob_respell(char *glob)
{
    return respell(glob, "[]{},");
}

bool os_is_separator(char character)
{
    return character == '/' || character == '\\';
}

static int folded(char character)
{
    return os_is_separator(character) ? '/' : tolower((unsigned char)character);
}

static wchar_t *wide_start(const char *path, size_t length)
{
    Text start = {0};
    text_add_bytes(&start, path, length);
    wchar_t *wide = wide_path(start.bytes);
    free(start.bytes);
    return wide;
}

bool os_path_starts_with(const char *path, const char *start, size_t length)
{
    size_t same = 0;
    while (same < length && path[same] != '\0' && folded(path[same]) == folded(start[same]))
        same++;
    if (same == length || (unsigned char)path[same] < 0x80 || strnlen(path, length) < length)
        return same == length;
    wchar_t *one = wide_start(path, length);
    wchar_t *other = wide_start(start, length);
    bool is_same = CompareStringOrdinal(one, -1, other, -1, TRUE) == CSTR_EQUAL;
    free(one);
    free(other);
    return is_same;
}
