/* A libFuzzer target for discovery. The input's first line is the name of a file, and the rest is
 * what it holds. */
#include "source/discover.h"

#include <glib/gstdio.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *root;

static void remove_root(void)
{
    g_rmdir(root);
}

static void check(const GPtrArray *tests, guint32 length)
{
    for (guint i = 0; i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        g_assert(g_utf8_validate(test->name, -1, NULL) && test->framework != NULL);
        g_assert(test->line > 0 && test->first_line > 0 && test->end_line > 0);
        g_assert(test->definition.start <= test->definition.end && test->definition.end <= length);
        g_assert(test->body.start <= test->body.end && test->body.end <= length);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"A.cs",        "A.java",    "a.c",       "a.cc",
                                        "a.rs",        "a_test.go", "a.test.js", "a.test.tsx",
                                        "a_test.dart", "test_a.py", NULL};
    const uint8_t *end = size > 0 ? memchr(data, '\n', size) : NULL;
    g_autofree char *name = end != NULL ? g_strndup((const char *)data, end - data) : NULL;
    if (name == NULL || !g_strv_contains(names, name))
        return -1;
    if (root == NULL && (root = g_dir_make_tmp("proctor-fuzz-XXXXXX", NULL)) != NULL)
        (void)atexit(remove_root);
    g_autofree char *path = g_build_filename(root, name, NULL);
    gboolean written = g_file_set_contents_full(path, (const char *)end + 1, data + size - end - 1,
                                                G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_autoptr(SourceFile) file = source_read(root, name, NULL);
    g_assert(written && file != NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, name);
    g_autoptr(Discovery) discovery = discover_tests(root, files, NULL);
    check(discovery->tests, file->length);
    check(discovery->uncollected, file->length);
    g_unlink(path);
    return 0;
}
