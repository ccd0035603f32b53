/* rows.h: for tests that are tables. A mismatch names its row, and the other rows still run. */
#ifndef TESTS_UNIT_ROWS_H
#define TESTS_UNIT_ROWS_H

#include "base/diag.h"
#include "os/file.h"

#include <glib.h>

static inline void expect_text(const char *row, const char *got, const char *expected)
{
    if (g_strcmp0(got, expected) == 0)
        return;
    g_test_message("row: %s\n     got: %s\nexpected: %s", row, got != NULL ? got : "NULL",
                   expected != NULL ? expected : "NULL");
    g_test_fail();
}

/* "PLACE: CAUSE; NEXT STEP", without the parts that it lacks. */
static inline char *describe_error(const GError *error)
{
    const char *place = diag_place(error), *next = diag_next_step(error);
    return g_strconcat(place != NULL ? place : "", place != NULL ? ": " : "", error->message,
                       next != NULL ? "; " : NULL, next, NULL);
}

/* A new folder with an empty file at each of the space-separated `paths`. Remove it with
 * os_remove_tree(). */
static inline char *scratch_folder_with(const char *paths)
{
    char *folder = g_dir_make_tmp("proctor-test-XXXXXX", NULL);
    g_assert_nonnull(folder);
    g_auto(GStrv) names = g_strsplit(paths, " ", -1);
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        g_assert_cmpint(g_mkdir_with_parents(parent, 0700), ==, 0);
        g_assert_true(g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    }
    return folder;
}

#endif
