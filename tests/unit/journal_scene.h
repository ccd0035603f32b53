/* journal_scene.h: a scratch folder with a workspace, "w", and a state folder, "state"; and short
 * ways to change it through a journal, and to say what it should hold.
 *
 * Files are written as words: "a=text" is a file, "d/" a folder, "l>target" a link, and in a batch
 * of writes a bare "a" removes the file. */
#ifndef TESTS_UNIT_JOURNAL_SCENE_H
#define TESTS_UNIT_JOURNAL_SCENE_H

#include "journal/journal.h"
#include "tree/find.h"

#include "faulty_disk.h"
#include "rows.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    NEW_MODE = 0640,
    OLD_MODE = 0604,
};

static char *scene;
static GPtrArray *notes;
static GError *error;

/* `path` is from the workspace, which is the current folder. */
static char *at(const char *path)
{
    g_autofree char *full = g_canonicalize_filename(path, NULL);
    return (char *)g_intern_string(full);
}

static void put(const char *files)
{
    g_auto(GStrv) words = g_strsplit(files, " ", -1);
    for (char **word = words; *word != NULL; word++) {
        g_auto(GStrv) parts = g_strsplit_set(*word, "=>", 2);
        g_autofree char *parent = g_path_get_dirname(parts[0]);
        g_assert_cmpint(g_mkdir_with_parents(parent, 0700), ==, 0);
        if (parts[1] == NULL)
            continue;
        os_remove_tree(parts[0]);
        if (strchr(*word, '>') != NULL)
            g_assert_cmpint(symlink(parts[1], parts[0]), ==, 0);
        else
            g_assert_true(
                __real_g_file_set_contents_full(parts[0], parts[1], -1, 0, OLD_MODE, NULL));
    }
}

static char *text_of(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static GStatBuf status_of(const char *path)
{
    GStatBuf status;
    g_assert_cmpint(g_lstat(path, &status), ==, 0);
    return status;
}

#define expect_mode(path, mode) g_assert_cmphex(status_of(path).st_mode & 07777, ==, mode)

/* Sorted; none if there is no such folder. */
static GPtrArray *entries_of(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    tree_sort_paths(paths);
    return paths;
}

static void describe_folder(const char *folder, gsize skipped, GString *words)
{
    g_autoptr(GPtrArray) paths = entries_of(folder);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_string_append_printf(words, "%s%s", words->len > 0 ? " " : "", path + skipped);
        mode_t mode = status_of(path).st_mode;
        if (S_ISDIR(mode)) {
            describe_folder(path, skipped, g_string_append_c(words, '/'));
            continue;
        }
        g_autofree char *text = S_ISLNK(mode) ? g_file_read_link(path, NULL) : text_of(path);
        g_string_append_printf(words, "%c%s", S_ISLNK(mode) ? '>' : '=', text);
    }
}

/* `text` without the scene's folder, and with N for each name that is a time. Takes `text`. */
static const char *masked(char *text)
{
    static GRegex *times;
    if (times == NULL)
        times = g_regex_new("\\d{16}|\\d{8}-\\d{6}-placed(-\\d+)?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) plain = g_string_new(text);
    g_free(text);
    g_string_replace(plain, scene, "", 0);
    g_autofree char *timeless = g_regex_replace_literal(times, plain->str, -1, 0, "N", 0, NULL);
    return g_intern_string(timeless);
}

static const char *files_in(const char *folder)
{
    GString *words = g_string_new(NULL);
    describe_folder(folder, strlen(folder) + 1, words);
    return masked(g_string_free(words, FALSE));
}

static const char *take_notes(void)
{
    g_ptr_array_add(notes, NULL);
    char *lines = g_strjoinv("\n", (char **)notes->pdata);
    g_ptr_array_set_size(notes, 0);
    return masked(lines);
}

static const char *take_error(void)
{
    g_autoptr(GError) taken = g_steal_pointer(&error);
    return taken != NULL ? masked(describe_error(taken)) : NULL;
}

#define expect_files(words) g_assert_cmpstr(files_in("."), ==, words)
#define expect_saved(words) g_assert_cmpstr(files_in("../state/saved"), ==, words)
#define expect_notes(lines) g_assert_cmpstr(take_notes(), ==, lines)
#define expect_success(call)                     \
    G_STMT_START                                 \
    {                                            \
        gboolean succeeded = (call);             \
        g_assert_cmpstr(take_error(), ==, NULL); \
        g_assert_true(succeeded);                \
    }                                            \
    G_STMT_END
#define expect_failure(call, message)               \
    G_STMT_START                                    \
    {                                               \
        g_assert_false(call);                       \
        g_assert_cmpstr(take_error(), ==, message); \
    }                                               \
    G_STMT_END

static guint count_journals(void)
{
    g_autoptr(GPtrArray) folders = entries_of("../state/journals");
    return folders->len;
}

/* A file of the newest journal; "" is its folder. */
static char *in_journal(const char *name)
{
    g_autoptr(GPtrArray) folders = entries_of("../state/journals");
    g_assert_cmpuint(folders->len, >, 0);
    g_autofree char *path = g_build_filename(folders->pdata[folders->len - 1], name, NULL);
    return at(path);
}

static void put_in_journal(const char *name, const char *text)
{
    g_assert_cmpint(truncate(in_journal(name), 0), ==, 0);
    g_assert_true(__real_g_file_set_contents_full(in_journal(name), text, -1, 0, 0600, NULL));
}

/* Who was in the way of the latest try_open(), or NULL. */
static const char *holder;

static Journal *try_open(const char *paths, const char *run, const char *outer_run)
{
    g_auto(GStrv) words = g_strsplit(paths, " ", -1);
    char *claimed[4] = {0}, *found = NULL;
    for (guint i = 0; words[i] != NULL; i++)
        claimed[i] = at(words[i]);
    Journal *journal =
        journal_open(&(JournalClaim){claimed, run, outer_run}, notes, &found, &error);
    holder = found != NULL ? masked(found) : NULL;
    return journal;
}

static Journal *must_open(const char *paths, const char *run, const char *outer_run)
{
    Journal *journal = try_open(paths, run, outer_run);
    expect_success(journal != NULL);
    g_assert_cmpstr(holder, ==, NULL);
    return journal;
}

static gboolean try_write(Journal *journal, const char *files)
{
    g_auto(GStrv) words = g_strsplit(files, " ", -1);
    JournalWrite writes[8] = {0};
    guint count = 0;
    for (; words[count] != NULL; count++) {
        g_auto(GStrv) parts = g_strsplit(words[count], "=", 2);
        GBytes *content = parts[1] != NULL ? g_bytes_new(parts[1], strlen(parts[1])) : NULL;
        writes[count] = (JournalWrite){at(parts[0]), content, NEW_MODE};
    }
    gboolean written = journal_write(journal, writes, count, &error);
    for (guint i = 0; i < count; i++)
        g_bytes_unref(writes[i].content);
    return written;
}

/* The run "r" claims the workspace, and writes `files`. */
static Journal *place(const char *files)
{
    Journal *journal = must_open(".", "r", NULL);
    expect_success(try_write(journal, files));
    return journal;
}

static gboolean try_close(Journal *journal)
{
    return journal_close(journal, notes, &error);
}

static gboolean try_recover(void)
{
    return journal_recover(FALSE, notes, &error);
}

static int exit_code_of(pid_t child)
{
    int status = 0;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

/* Another process writes `files`, if any, and dies with its journal open. */
static void abandon(const char *paths, const char *run, const char *files)
{
    pid_t child = fork();
    if (child == 0) {
        Journal *journal = must_open(paths, run, NULL);
        expect_success(files == NULL || try_write(journal, files));
        _exit(0);
    }
    g_assert_cmpint(exit_code_of(child), ==, 0);
}

/* Runs a test in a scene of its own. It must have looked at every note and error. */
static void play(gconstpointer test)
{
    g_autofree char *folder = scratch_folder_with("");
    scene = os_real_path(folder);
    g_assert_cmpint(g_chdir(scene), ==, 0);
    g_setenv("HOME", scene, TRUE);
    g_setenv("PROCTOR_HOME", at("state"), TRUE);
    put("w/");
    g_assert_cmpint(g_chdir("w"), ==, 0);
    umask(0);
    memset(&disk, 0, sizeof disk);
    notes = g_ptr_array_new_with_free_func(g_free);

    (*(void (*const *)(void))test)();

    expect_notes("");
    g_assert_no_error(error);
    g_ptr_array_unref(notes);
    g_assert_cmpint(g_chdir("/"), ==, 0);
    g_assert_cmpint(os_remove_tree(scene), ==, 0);
    free(scene);
}

#endif
