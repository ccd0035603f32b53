#include "host/file_set.h"

#include "base/glob.h"
#include "base/parallel.h"
#include "os/disk.h"
#include "tree/path.h"
#include "workspace/entry.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    FOLDERS_PER_THREAD = 4,
    MOST_LINKS_ON_A_PATH = 4,
    EXECUTABLE = 0100,
};

/* What tools write beside the sources. Only a glob that starts in one of these enters it. */
static const char *const passed_over[] = {".git", ".proctor", "__pycache__", ".pytest_cache", NULL};

typedef struct {
    const char *written;
    char *text; /* Without what only says "all below". */
    Glob *glob;
    gint has_matched;
} Pattern;

typedef struct {
    const char *root;
    GArray *wanted, *unwanted; /* Pattern */
    gint64 began_us;
    FileSieve sieve;
    gpointer sieve_data;
} Scan;

typedef struct {
    const Scan *scan;
    GString *path;     /* Empty, or ends in a slash. */
    gboolean is_taken; /* A glob has named it, or a folder above it. */
    guint links;
    GArray *files;
    GStringChunk *texts;
    GPtrArray *below; /* Folder *, handed on. */
} Folder;

static void pattern_clear(gpointer data)
{
    g_free(((Pattern *)data)->text);
    glob_free(((Pattern *)data)->glob);
}

static void add_pattern(GArray *patterns, const char *written)
{
    const char *start = written;
    while (g_str_has_prefix(start, "./"))
        start += 2;
    char *text = g_strdup(*start == '\0' || strcmp(start, ".") == 0 ? "**" : start);
    gsize length = strlen(text);
    if (length > 3 && g_str_has_suffix(text, "/**"))
        text[length - 3] = '\0';
    else if (length > 1 && text[length - 1] == '/')
        text[length - 1] = '\0';
    Pattern pattern = {written, text, glob_new(text)};
    g_array_append_val(patterns, pattern);
}

static GArray *patterns_new(void)
{
    GArray *patterns = g_array_new(FALSE, FALSE, sizeof(Pattern));
    g_array_set_clear_func(patterns, pattern_clear);
    return patterns;
}

static gboolean is_unwanted(const Scan *scan, const char *path)
{
    for (guint i = 0; i < scan->unwanted->len; i++) {
        if (glob_accepts(g_array_index(scan->unwanted, Pattern, i).glob, path))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_wanted(const Scan *scan, const char *path, gboolean is_taken)
{
    for (guint i = 0; i < scan->wanted->len; i++) {
        Pattern *pattern = &g_array_index(scan->wanted, Pattern, i);
        if ((!is_taken || !g_atomic_int_get(&pattern->has_matched)) &&
            glob_accepts(pattern->glob, path)) {
            g_atomic_int_set(&pattern->has_matched, TRUE);
            is_taken = TRUE;
        }
    }
    return is_taken;
}

static gboolean is_reached(const Scan *scan, const char *path)
{
    for (guint i = 0; i < scan->wanted->len; i++) {
        if (glob_reaches(g_array_index(scan->wanted, Pattern, i).glob, path))
            return TRUE;
    }
    return FALSE;
}

static char *locate(const char *root, const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path) : g_strconcat(root, "/", path, NULL);
}

static Folder *folder_new(const Scan *scan, const char *path, gboolean is_taken, guint links)
{
    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){scan,
                       g_string_new(path),
                       is_taken,
                       links,
                       g_array_new(FALSE, FALSE, sizeof(SetFile)),
                       g_string_chunk_new(2048),
                       g_ptr_array_new()};
    if (*path != '\0' && !g_str_has_suffix(path, "/"))
        g_string_append_c(folder->path, '/');
    return folder;
}

static void add_file(Folder *folder, const OsFileInfo *info)
{
    const GString *path = folder->path;
    const gint64 facts[] = {info->size, info->modified_ns, info->changed_ns, (gint64)info->inode};
    SetFile file = {g_string_chunk_insert_len(folder->texts, path->str, (gssize)path->len),
                    XXH3_64bits_withSeed(facts, sizeof facts, XXH3_64bits(path->str, path->len)),
                    file_info_recent(info, folder->scan->began_us)};
    g_array_append_val(folder->files, file);
}

static gboolean leads_in_a_circle(const char *link)
{
    g_autofree char *parent = g_path_get_dirname(link);
    char *from = os_real_path(parent);
    char *to = os_real_path(link);
    gboolean is_circle = from == NULL || to == NULL || path_below(to, from) != NULL;
    free(from);
    free(to);
    return is_circle;
}

/* `folder->path` is that of the entry meanwhile. */
static void add_entry(Folder *folder, const OsFileInfo *info)
{
    const Scan *scan = folder->scan;
    const char *path = folder->path->str;
    if (is_unwanted(scan, path))
        return;
    OsFileInfo target;
    gboolean is_link = info->kind == OS_FILE_LINK;
    if (is_link) {
        g_autofree char *link = locate(scan->root, path);
        if (os_file_info(link, true, &target) != 0 ||
            (target.kind == OS_FILE_FOLDER &&
             (folder->links == MOST_LINKS_ON_A_PATH || leads_in_a_circle(link))))
            return;
        info = &target;
    }
    if (scan->sieve != NULL && !scan->sieve(path, info, scan->sieve_data))
        return;
    gboolean is_taken = is_wanted(scan, path, folder->is_taken);
    if (info->kind == OS_FILE_REGULAR && is_taken)
        add_file(folder, info);
    else if (info->kind == OS_FILE_FOLDER && (is_taken || is_reached(scan, path)))
        g_ptr_array_add(folder->below, folder_new(scan, path, is_taken, folder->links + is_link));
}

static void visit(const char *name, const OsFileInfo *info, void *data)
{
    Folder *folder = data;
    if ((name[0] == '.' || name[0] == '_') && g_strv_contains(passed_over, name))
        return;
    gsize length = folder->path->len;
    g_string_append(folder->path, name);
    add_entry(folder, info);
    g_string_truncate(folder->path, length);
}

static void read_folder(guint index, gpointer level)
{
    Folder *folder = ((GPtrArray *)level)->pdata[index];
    g_autofree char *path = locate(folder->scan->root, folder->path->str);
    /* The build cannot read a folder that is closed to us either. */
    (void)os_folder_scan(path, visit, folder);
}

char *file_set_starting_point(const char *glob)
{
    g_autofree char *plain = g_strdup(glob);
    while (glob_has_wildcard(plain)) {
        char *slash = strrchr(plain, '/');
        *(slash == NULL ? plain : slash + (slash == plain)) = '\0';
    }
    return glob_unescape(plain);
}

/* A folder that is never read, and holds the starting points as its entries. */
static Folder *find_starting_points(const Scan *scan)
{
    Folder *top = folder_new(scan, "", FALSE, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < scan->wanted->len; i++) {
        char *start = file_set_starting_point(g_array_index(scan->wanted, Pattern, i).text);
        g_autofree char *absolute = locate(scan->root, start);
        OsFileInfo info;
        g_string_assign(top->path, start);
        if (!g_hash_table_add(seen, start) || os_file_info(absolute, true, &info) != 0)
            continue;
        if (top->path->len == 0)
            g_ptr_array_add(top->below, folder_new(scan, "", FALSE, 0));
        else
            add_entry(top, &info);
    }
    return top;
}

/* Takes `folder`. */
static void gather(FileSet *set, Folder *folder, GPtrArray *next_level)
{
    g_array_append_vals(set->files, folder->files->data, folder->files->len);
    g_ptr_array_add(set->texts, folder->texts);
    g_ptr_array_extend_and_steal(next_level, folder->below);
    g_array_unref(folder->files);
    g_string_free(folder->path, TRUE);
    g_free(folder);
}

FileSet *file_set_scan(const char *root, char *const *globs, char *const *left_out)
{
    return file_set_sift(root, globs, left_out, NULL, NULL);
}

FileSet *file_set_sift(const char *root, char *const *globs, char *const *left_out, FileSieve sieve,
                       gpointer data)
{
    g_autoptr(GArray) wanted = patterns_new();
    g_autoptr(GArray) unwanted = patterns_new();
    for (; globs != NULL && *globs != NULL; globs++)
        add_pattern(**globs == '!' ? unwanted : wanted, *globs + (**globs == '!'));
    for (; left_out != NULL && *left_out != NULL; left_out++) {
        if (**left_out != '!')
            add_pattern(unwanted, *left_out);
    }
    Scan scan = {root, wanted, unwanted, g_get_real_time(), sieve, data};
    FileSet *set = g_new0(FileSet, 1);
    set->files = g_array_new(FALSE, FALSE, sizeof(SetFile));
    set->texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_string_chunk_free);
    set->unmatched = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(GPtrArray) next = g_ptr_array_new();
    gather(set, find_starting_points(&scan), next);
    while (next->len > 0) {
        g_autoptr(GPtrArray) level = next;
        next = g_ptr_array_new();
        parallel_for(level->len, FOLDERS_PER_THREAD, read_folder, level);
        for (guint i = 0; i < level->len; i++)
            gather(set, level->pdata[i], next);
    }
    for (guint i = 0; i < set->files->len; i++)
        set->sum += g_array_index(set->files, SetFile, i).mark;
    for (guint i = 0; i < wanted->len; i++) {
        const Pattern *pattern = &g_array_index(wanted, Pattern, i);
        if (!pattern->has_matched || set->files->len == 0)
            g_ptr_array_add(set->unmatched, g_strdup(pattern->written));
    }
    return set;
}

void file_set_free(FileSet *set)
{
    if (set == NULL)
        return;
    g_array_unref(set->files);
    g_ptr_array_unref(set->unmatched);
    g_ptr_array_unref(set->texts);
    g_free(set);
}

guint64 file_set_digest(const char *root, const char *path)
{
    g_autofree char *absolute = locate(root, path);
    OsFile file;
    OsFileInfo info;
    int code = os_file_open(absolute, &file, &info);
    if (code != 0) {
        char *target = os_real_path(absolute);
        code = target != NULL ? os_file_open(target, &file, &info) : code;
        free(target);
    }
    if (code != 0)
        return 0;
    Digest digest;
    code = entry_read_range(file, 0, info.size, &digest, NULL, NULL);
    (void)os_file_close(file, false);
    return code == 0 ? digest.low + ((info.mode & EXECUTABLE) != 0) : 0;
}
