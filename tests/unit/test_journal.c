/* `make mutate` runs this for each mutant of src/journal, so it must stay quick. */
#include "journal_scene.h"

#include <sys/resource.h>

#define NO_SPACE ": no space left on device; free some space"
#define CHECK_PATH "; check the path and its rights"
#define UNDID "undid what the run r left in place: /w"
#define DAMAGED                                                                                \
    ": the journal is damaged, or from a newer proctor; put back the *.original files beside " \
    "it by hand, then remove that folder"
#define NO_TURN                                                                                    \
    "cannot lock /state/journals.lock: resource temporarily unavailable; look for a proctor that " \
    "is stopped, and let it go on"
#define NO_FOLDER(path)                                                                           \
    path ": cannot create proctor's state folder: not a directory; set PROCTOR_HOME to a folder " \
         "that you can write"
#define NO_RECORD                                                                    \
    "No space left on device; free some space in the state folder, or move it with " \
    "$PROCTOR_HOME"

static void writes_are_undone(void)
{
    put("a=old b=gone c=full");
    Journal *journal = place("a=new b c= d/e/f=1 d/e/g=2 no/such");
    expect_files("a=new c= d/ d/e/ d/e/f=1 d/e/g=2");
    expect_mode("a", OLD_MODE);
    expect_mode("d/e/f", NEW_MODE);
    expect_mode("d", 0777);
    g_assert_cmpuint(disk.owners_matched, ==, 4);
    expect_success(try_close(journal));
    expect_files("a=old b=gone c=full");
    g_assert_cmpuint(count_journals(), ==, 0);
    /* Only a copy needs flushing. */
    g_assert_cmpuint(disk.flushes, ==, 0);
    expect_success(try_close(NULL));
}

static void batches_are_undone_latest_first(void)
{
    put("a=0 b=0");
    Journal *journal = place("a=1 d/c=1");
    expect_success(try_write(journal, "b=2 a=2 d/c"));
    expect_success(try_write(journal, "a"));
    expect_files("b=2 d/");
    expect_success(try_close(journal));
    expect_files("a=0 b=0");
}

static void expect_present_time(const char *path, gint64 since_us)
{
    OsFileInfo info;
    g_assert_cmpint(os_file_info(path, false, &info), ==, 0);
    g_assert_cmpint(info.modified_ns / 1000, >=, since_us);
    g_assert_cmpint(info.modified_ns / 1000, <=, g_get_real_time());
}

static void the_very_file_comes_back(void)
{
    put("a=same");
    g_assert_cmpint(link("a", "twin"), ==, 0);
    g_assert_cmpint(os_file_set_modified("a", 0), ==, 0);
    Journal *journal = place("a=same");
    gint64 before = g_get_real_time();
    expect_success(try_close(journal));
    g_assert_cmpuint(status_of("a").st_ino, ==, status_of("twin").st_ino);
    expect_present_time("a", before);
}

static void state_on_another_disk(void)
{
    put("a=old");
    g_assert_cmpint(os_file_set_modified("a", 0), ==, 0);
    disk.add_name = EXDEV;
    Journal *journal = place("a=new");
    g_assert_cmpuint(disk.flushes, ==, 1);
    gint64 before = g_get_real_time();
    expect_success(try_close(journal));
    expect_files("a=old");
    expect_mode("a", OLD_MODE);
    expect_present_time("a", before);
    g_assert_cmpuint(disk.flushes, ==, 2);
    g_assert_cmpuint(disk.owners_matched, ==, 2);
}

/* The XXH3 digests of "" and "old". */
#define EMPTY "\"99aa06d3014798d86001c324468d497f\""
#define OLD "\"1bcbfc1be90c1b300f3ca07a8cc8bf40\""

static void stored_form(void)
{
    put("é%\xff=old b=old");
    Journal *journal = place("é%\xff= b d/e/f= d/g=");
    expect_mode(in_journal(""), 0700);
    expect_mode(in_journal("1.json"), 0600);
    g_assert_cmpstr(
        files_in(in_journal("")), ==,
        "1-0.original=old 1-1.original=old 1.json={\n"
        "  \"version\": 1,\n"
        "  \"files\": [\n"
        "    {\"path\": \"/w/é%25%FF\", \"written\": " EMPTY ", \"original\": " OLD "},\n"
        "    {\"path\": \"/w/b\", \"removed\": true, \"original\": " OLD "},\n"
        "    {\"path\": \"/w/d/e/f\", \"written\": " EMPTY "},\n"
        "    {\"path\": \"/w/d/g\", \"written\": " EMPTY "}\n"
        "  ],\n"
        "  \"folders\": [\n    \"/w/d\",\n    \"/w/d/e\"\n  ]\n"
        "}\n"
        " claim.json={\n  \"version\": 1,\n  \"run\": \"r\",\n  \"paths\": [\n    \"/w\"\n  ]\n}\n"
        " live=");
    expect_success(try_close(journal));
    expect_files("b=old é%\xff=old");
}

static void only_regular_files_are_replaced(void)
{
    put("a=old d/ link>a loop>loop");
    Journal *journal = must_open(".", "r", NULL);
    expect_failure(try_write(journal, "d=new"), "/w/d is there already, and is no regular file; "
                                                "name the file itself, or another place");
    expect_failure(try_write(journal, "link"), "/w/link is there already, and is no regular file; "
                                               "name the file itself, or another place");
    expect_failure(try_write(journal, "loop/x=new"),
                   "cannot look at /w/loop/x: too many levels of symbolic links" CHECK_PATH);
    expect_failure(try_write(journal, "a/x=new"),
                   "cannot write /w/a/x: not a directory" CHECK_PATH);
    expect_success(try_write(journal, "a/x"));
    expect_success(try_close(journal));
    expect_files("a=old d/ link>a loop>loop");
}

static void unreadable_file_is_not_replaced(void)
{
    put("a=old");
    Journal *journal = must_open(".", "r", NULL);
    /* Rights would not stop root. */
    struct rlimit usual;
    g_assert_cmpint(getrlimit(RLIMIT_NOFILE, &usual), ==, 0);
    g_assert_cmpint(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), ==, 0);
    gboolean written = try_write(journal, "a=new");
    g_assert_cmpint(setrlimit(RLIMIT_NOFILE, &usual), ==, 0);
    g_assert_false(written);
    g_assert_true(g_str_has_suffix(take_error(), "Too many open files; check its rights"));
    expect_files("a=old");
    expect_success(try_close(journal));
}

static void failed_write_changes_nothing(void)
{
    static const struct {
        int *call, *also;
        const char *message;
    } rows[] = {
        {&disk.add_name, &disk.clone, "cannot save a copy of /w/a" NO_SPACE},
        {&disk.add_name, &disk.close, "cannot save a copy of /w/a" NO_SPACE},
        {&disk.set_contents, &disk.set_contents, NO_RECORD},
        {&disk.write, &disk.write, "cannot write /w/a" NO_SPACE},
        {&disk.close, &disk.close, "cannot write /w/a" NO_SPACE},
        {&disk.chmod, &disk.chmod, "cannot write /w/a" NO_SPACE},
        {&disk.rename, &disk.rename, "cannot write /w/a" NO_SPACE},
    };
    put("a=old b=other");
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        Journal *journal = must_open(".", "r", NULL);
        *rows[i].call = *rows[i].also = ENOSPC;
        expect_failure(try_write(journal, "a=new b"), rows[i].message);
        expect_files("a=old b=other");
        /* The journal is still good once there is space. */
        *rows[i].call = *rows[i].also = 0;
        expect_success(try_write(journal, "b=new a=new"));
        expect_success(try_close(journal));
        expect_files("a=old b=other");
    }
}

static void failed_removal_stops_the_batch(void)
{
    put("a=old");
    Journal *journal = must_open(".", "r", NULL);
    /* The folder for the second file takes the place of the first. */
    expect_failure(try_write(journal, "d d/x=new a=new"),
                   "cannot remove /w/d: is a directory; check its rights");
    expect_files("a=old d/");
    g_assert_cmpint(g_rmdir("d"), ==, 0);
    expect_success(try_close(journal));
}

static void changes_meanwhile_are_saved(void)
{
    put("edited=old reverted=old removed=old");
    Journal *journal = place("edited=new reverted=new removed made=new");
    put("edited=mine reverted=old removed=back made=too");
    expect_success(try_close(journal));
    expect_files("edited=old removed=old reverted=old");
    expect_saved("N/ N/edited=mine N/ N/removed=back N/ N/made=too");
    expect_notes(
        "/w/edited changed while it was in place; that version is in /state/saved/N/edited\n"
        "/w/removed changed while it was in place; that version is in "
        "/state/saved/N/removed\n"
        "/w/made changed while it was in place; that version is in /state/saved/N/made");
    g_assert_cmpuint(disk.flushes, ==, 3);
}

static void folder_or_link_in_place_is_saved(void)
{
    put("a=old b=old c=target");
    Journal *journal = place("a=new b=new");
    g_assert_cmpint(g_unlink("a"), ==, 0);
    put("a/x=mine b>c");
    expect_success(try_close(journal));
    expect_files("a=old b=old c=target");
    expect_saved("N/ N/a/ N/a/x=mine N/ N/b>c");
    g_assert_cmpstr(take_notes(), !=, "");
}

static void folders_come_back_and_stay(void)
{
    put("d/e/a=old");
    Journal *journal = place("d/e/a=new made/b=new");
    g_assert_cmpint(os_remove_tree("d"), ==, 0);
    put("made/mine=mine");
    expect_success(try_close(journal));
    expect_files("d/ d/e/ d/e/a=old made/ made/mine=mine");
    expect_mode("d", 0777);
    expect_saved("");
}

static void what_cannot_be_saved_stays(void)
{
    put("a=old b=old c=old d=old");
    Journal *journal = place("a=first");
    expect_success(try_write(journal, "a=new b=new c=new d=new"));
    put("a=mine c=mine");
    disk.clone = ENOSPC;
    expect_failure(try_close(journal), "cannot save a copy of /w/a" NO_SPACE);
    expect_files("a=mine b=old c=mine d=old");
    expect_failure(try_recover(), "cannot save a copy of /w/a" NO_SPACE);
    expect_saved("");

    disk.clone = 0;
    expect_success(try_recover());
    expect_files("a=mine b=old c=mine d=old");
    expect_saved("N/ N/a=first N/ N/c=old N/ N/a=old");
    g_assert_true(g_str_has_suffix(take_notes(), UNDID));
}

static void folder_that_cannot_be_moved_stays(void)
{
    Journal *journal = place("a=new");
    g_assert_cmpint(g_unlink("a"), ==, 0);
    put("a/x=mine");
    disk.rename = EXDEV;
    expect_failure(try_close(journal),
                   "cannot save a copy of /w/a: invalid cross-device link" CHECK_PATH);
    expect_files("a/ a/x=mine");
}

static void nowhere_to_save(void)
{
    Journal *journal = place("a=new");
    put("a=mine ../state/saved=file");
    expect_failure(try_close(journal), NO_FOLDER("/state/saved"));
    expect_files("a=mine");
}

static void failed_undo_is_left_to_recovery(void)
{
    put("a=old d/b=old");
    Journal *journal = place("a=new d/b=new");
    put("d>d");
    expect_failure(try_close(journal),
                   "cannot look at /w/d/b: too many levels of symbolic links" CHECK_PATH);
    g_assert_cmpint(g_unlink("d"), ==, 0);
    put("d/b=new");
    disk.add_name = disk.clone = ENOSPC;
    expect_failure(try_recover(), "cannot write /w/d/b" NO_SPACE);
    disk.add_name = disk.clone = 0;
    expect_success(try_recover());
    expect_files("a=old d/ d/b=old");
    expect_notes(UNDID);
}

static void lost_original_is_an_error(void)
{
    put("a=old");
    abandon(".", "r", "a=new");
    g_assert_cmpint(g_unlink(in_journal("1-0.original")), ==, 0);
    expect_failure(try_recover(), "cannot write /w/a: no such file or directory" CHECK_PATH);
    put("a=mine");
    expect_failure(try_recover(),
                   "cannot save a copy of /w/a: no such file or directory" CHECK_PATH);
    expect_files("a=mine");
}

static void recovery(void)
{
    expect_success(try_recover());
    put("a=old b=old ../state/journals/.stray=file");
    abandon("a b", "r", "a=new b");
    expect_success(journal_recover(TRUE, notes, &error));
    expect_notes("would undo what the run r left in place: /w/a, /w/b");
    expect_files("a=new");
    expect_success(try_recover());
    expect_notes("undid what the run r left in place: /w/a, /w/b");
    expect_files("a=old b=old");
    g_assert_cmpstr(files_in("../state/journals"), ==, ".stray=file");
}

static void recovery_keeps_later_work(void)
{
    put("a=old");
    abandon(".", "r", "a=new made=new");
    put("a=mine made=too");
    expect_success(try_recover());
    expect_files("a=mine made=too");
    expect_saved("N/ N/a=old");
    expect_notes("/w/a has changed since proctor wrote it, and stays as it is; the version from "
                 "before is in /state/saved/N/a\n"
                 "/w/made has changed since proctor made it, and stays\n" UNDID);
}

static void recovery_is_silent_about_idle_journals(void)
{
    abandon(".", "r", NULL);
    put("../state/journals/unclaimed/");
    expect_success(try_recover());
    g_assert_cmpuint(count_journals(), ==, 0);
}

static void recovery_spares_the_living(void)
{
    Journal *older = must_open("a", "older", NULL);
    expect_success(try_write(older, "a=1"));
    /* Nor does it wait for a turn when there is nothing to do. */
    disk.busy_lock = "journals.lock";
    expect_success(try_recover());
    disk.busy_lock = NULL;
    abandon("b", "dead", "b=2");
    Journal *newer = must_open("c", "newer", NULL);
    expect_success(try_write(newer, "c=3"));
    expect_files("a=1 b=2 c=3");
    expect_success(try_recover());
    expect_notes("undid what the run dead left in place: /w/b");
    expect_files("a=1 c=3");
    expect_success(try_close(older) && try_close(newer));
}

static void recovery_takes_the_newest_first(void)
{
    /* Not in the order in which they are made, nor its reverse, as a folder may list them. */
    for (const char *name = "2413"; *name != '\0'; name++) {
        char file[] = {*name, '\0'};
        abandon(file, "r", file);
        g_autofree char *renamed = g_strconcat("../state/journals/0", file, NULL);
        g_assert_cmpint(g_rename(in_journal(""), renamed), ==, 0);
    }
    expect_success(try_recover());
    expect_notes(UNDID "/4\n" UNDID "/3\n" UNDID "/2\n" UNDID "/1");
}

static void recovery_goes_on_past_damage(void)
{
    abandon("a", "r", "a=new");
    abandon("b", "r", "b=new");
    char *older = in_journal("1.json");
    abandon("c", "r", "c=new");
    put_in_journal("claim.json", "{");
    g_assert_cmpint(truncate(older, 1), ==, 0);
    expect_failure(try_recover(), "/state/journals/N/claim.json" DAMAGED);
    expect_notes("undid what the run r left in place: /w/a");
    expect_files("b=new c=new");
    /* What it claims is not known. */
    expect_failure(try_open("z", "next", NULL), "/state/journals/N/claim.json" DAMAGED);
}

static void damaged_records_are_refused(void)
{
    static const char *const records[] = {
        "",
        "{'files': [], 'folders': []}",
        "{'version': 2, 'files': [], 'folders': []}",
        "{'version': 1, 'folders': []}",
        "{'version': 1, 'files': []}",
        "{'version': 1, 'files': [], 'folders': ['d']}",
        "{'version': 1, 'files': [{'written': '0'}], 'folders': []}",
        "{'version': 1, 'files': [{'path': 'a', 'written': '0'}], 'folders': []}",
        "{'version': 1, 'files': [{'path': '/dev/null/%z', 'written': '0'}], 'folders': []}",
        "{'version': 1, 'files': [{'path': '/dev/null/a'}], 'folders': []}",
    };
    put("a=old");
    abandon(".", "r", "a=new");
    for (gsize i = 0; i < G_N_ELEMENTS(records); i++) {
        g_autofree char *record = g_strdelimit(g_strdup(records[i]), "'", '"');
        put_in_journal("1.json", record);
        expect_failure(try_recover(), "/state/journals/N/1.json" DAMAGED);
    }
    expect_failure(try_open("a", "next", NULL), "/state/journals/N/1.json" DAMAGED);
    g_autofree char *original = text_of(in_journal("1-0.original"));
    g_assert_cmpstr(original, ==, "old");
    expect_files("a=new");
}

static void claims(void)
{
    static const struct {
        const char *paths, *outer_run, *holder;
    } rows[] = {
        {"a", NULL, "/w/a, which the run first has changed"},
        {"z d/e/f", NULL, "/w/d/e/f, which the run first has changed"},
        {"d", NULL, "/w/d, which the run first has changed"},
        {"a", "another", "/w/a, which the run first has changed"},
        {"a", "first", NULL},
        {"ab d/f", NULL, NULL},
    };
    Journal *first = must_open("a d/e", "first", NULL);
    Journal *apart = must_open("y", "apart", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        Journal *second = try_open(rows[i].paths, "second", rows[i].outer_run);
        g_assert_cmpstr(holder, ==, rows[i].holder);
        expect_success((second == NULL) == (holder != NULL) && try_close(second));
    }
    expect_success(try_close(first) && try_close(apart));
    expect_success(try_close(must_open("a", "second", NULL)));
}

static void opening_recovers_what_is_in_the_way(void)
{
    abandon("a", "r", "a=new");
    abandon("b", "r", "b=new");
    Journal *journal = must_open("a", "next", NULL);
    expect_notes("undid what the run r left in place: /w/a");
    expect_files("b=new");
    expect_success(try_close(journal));
}

static void turns(void)
{
    put("../state/");
    g_assert_cmpint(os_file_lock_try("../state/journals.lock", &disk.held), ==, 0);
    Journal *journal = place("a=new");
    g_assert_null(disk.held);

    /* The files come back without a turn; only the empty journal waits for one. */
    disk.busy_lock = "journals.lock";
    disk.slept_us = 0;
    expect_success(try_close(journal));
    g_assert_cmpuint(disk.slept_us, ==, 60UL * G_USEC_PER_SEC);
    expect_files("");
    disk.slept_us = 0;
    expect_failure(try_recover(), NO_TURN);
    disk.slept_us = 0;
    expect_failure(try_open(".", "r", NULL), NO_TURN);
    g_assert_cmpuint(count_journals(), ==, 1);
}

static void opening_fails(void)
{
    put("../state=file");
    expect_failure(try_open(".", "r", NULL), NO_FOLDER("/state"));
    g_assert_cmpint(g_unlink("../state"), ==, 0);
    put("../state/journals=file");
    expect_failure(try_open(".", "r", NULL), NO_FOLDER("/state/journals"));
    g_assert_cmpint(g_unlink("../state/journals"), ==, 0);
    put("../state/journals/");
    disk.mkdir = ENOSPC;
    expect_failure(try_open(".", "r", NULL),
                   "cannot begin a journal in /state/journals: no space left on device; free some "
                   "space there, or move the state folder with $PROCTOR_HOME");
    disk.mkdir = 0;
    disk.busy_lock = "live";
    g_assert_null(try_open(".", "r", NULL));
    g_assert_true(g_str_has_prefix(take_error(), "cannot begin a journal"));
    disk.busy_lock = NULL;
    disk.set_contents = ENOSPC;
    expect_failure(try_open(".", "r", NULL), NO_RECORD);
    expect_success(try_recover());
    g_assert_cmpuint(count_journals(), ==, 0);
}

static void death_at_any_step(void)
{
    put("a=old b=gone");
    guint steps = 0;
    for (int code = DIED_AT_STEP; code == DIED_AT_STEP;) {
        steps++;
        pid_t child = fork();
        if (child == 0) {
            disk.steps_to_live = steps;
            _exit(try_close(place("a=new b d/c=new")) ? 0 : 1);
        }
        code = exit_code_of(child);
        g_assert_true(code == 0 || code == DIED_AT_STEP);
        expect_success(try_recover());
        expect_files("a=old b=gone");
        g_assert_cmpuint(count_journals(), ==, 0);
        g_ptr_array_set_size(notes, 0);
    }
    g_assert_cmpuint(steps, >, 20);
    expect_saved("");
}

int main(int argc, char **argv)
{
#define TEST(name)              \
    {                           \
        "/journal/" #name, name \
    }
    static const struct {
        const char *path;
        void (*run)(void);
    } tests[] = {
        TEST(writes_are_undone),
        TEST(batches_are_undone_latest_first),
        TEST(the_very_file_comes_back),
        TEST(state_on_another_disk),
        TEST(stored_form),
        TEST(only_regular_files_are_replaced),
        TEST(unreadable_file_is_not_replaced),
        TEST(failed_write_changes_nothing),
        TEST(failed_removal_stops_the_batch),
        TEST(changes_meanwhile_are_saved),
        TEST(folder_or_link_in_place_is_saved),
        TEST(folders_come_back_and_stay),
        TEST(what_cannot_be_saved_stays),
        TEST(folder_that_cannot_be_moved_stays),
        TEST(nowhere_to_save),
        TEST(failed_undo_is_left_to_recovery),
        TEST(lost_original_is_an_error),
        TEST(recovery),
        TEST(recovery_keeps_later_work),
        TEST(recovery_is_silent_about_idle_journals),
        TEST(recovery_spares_the_living),
        TEST(recovery_takes_the_newest_first),
        TEST(recovery_goes_on_past_damage),
        TEST(damaged_records_are_refused),
        TEST(claims),
        TEST(opening_recovers_what_is_in_the_way),
        TEST(turns),
        TEST(opening_fails),
        TEST(death_at_any_step),
    };
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(tests); i++)
        g_test_add_data_func(tests[i].path, &tests[i].run, play);
    return g_test_run();
}
