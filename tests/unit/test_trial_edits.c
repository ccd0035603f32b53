#include "mutation/trial/edits.h"

#include "os/file.h"

static char *folder;

static char *put(const char *name, const char *text)
{
    char *path = g_build_filename(folder, name, NULL);
    g_assert_true(text == NULL || g_file_set_contents(path, text, -1, NULL));
    return path;
}

static void expect(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    g_assert_cmpstr(text, ==, expected);
}

static gint64 second_of(const char *path)
{
    OsFileInfo info;
    g_assert_cmpint(os_file_info(path, false, &info), ==, 0);
    return info.modified_ns / 1000000000;
}

static void test_replaces_adds_and_deletes(gconstpointer through_journal)
{
    g_autofree char *replaced = put("replaced", "old");
    g_autofree char *deleted = put("deleted", "doomed");
    g_autofree char *added = put(through_journal != NULL ? "new/file" : "other/file", NULL);
    g_autoptr(GBytes) content = g_bytes_new_static("new", 3);
    const TrialEdit edits[] = {{replaced, content}, {deleted, NULL}, {added, content}};
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    char *holder = NULL;
    JournalClaim claim = {(char *const[]){replaced, deleted, added, NULL}, "test"};
    Journal *journal = through_journal != NULL ? journal_open(&claim, notes, &holder, NULL) : NULL;
    gint64 saved_at = second_of(replaced);

    g_assert_true(edits_apply(edits, G_N_ELEMENTS(edits), journal, NULL));
    expect(replaced, "new");
    expect(deleted, NULL);
    expect(added, "new");
    /* Or Python would run what it had compiled before. */
    g_assert_cmpint(second_of(replaced), !=, saved_at);
    if (through_journal == NULL)
        return;

    g_assert_true(journal_close(journal, notes, NULL));
    expect(replaced, "old");
    expect(deleted, "doomed");
    expect(added, NULL);
    g_assert_cmpuint(notes->len, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    folder = g_dir_make_tmp("proctor-edits-XXXXXX", NULL);
    g_setenv("PROCTOR_HOME", folder, TRUE);
    g_test_add_data_func("/edits/in-a-view", NULL, test_replaces_adds_and_deletes);
    g_test_add_data_func("/edits/in-place", "", test_replaces_adds_and_deletes);
    int status = g_test_run();
    os_remove_tree(folder);
    g_free(folder);
    return status;
}
