#include "tree/contains.h"

#include "base/text.h"

#include <string.h>

gboolean tree_has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean tree_file_contains(const char *path, const char *text)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return FALSE;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    gsize length = strlen(text);
    if (file == NULL || g_mapped_file_get_length(file) < length)
        return FALSE;
    const char *at = g_mapped_file_get_contents(file);
    const char *end = at + (g_mapped_file_get_length(file) - length + 1);
    for (; (at = memchr(at, text[0], (gsize)(end - at))) != NULL; at++) {
        if (memcmp(at, text, length) == 0)
            return TRUE;
    }
    return FALSE;
}

char *tree_read_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
}
