#include "tree/changed_lines.h"

#include "base/diag.h"
#include "base/regex.h"
#include "os/disk.h"
#include "os/file.h"
#include "tree/fork_point.h"
#include "tree/git.h"

#include <stdlib.h>
#include <string.h>

static const LineRange EVERY_LINE = {1, G_MAXUINT};

static void free_file(gpointer data)
{
    ChangedFile *file = data;
    g_free(file->path);
    g_free(file->old_path);
    g_array_unref(file->ranges);
    g_array_unref(file->removals);
    g_free(file);
}

static ChangedFile *add_file(GPtrArray *files, const char *path)
{
    ChangedFile *file = g_new0(ChangedFile, 1);
    file->path = g_strdup(path);
    file->ranges = g_array_new(FALSE, FALSE, sizeof(LineRange));
    file->removals = g_array_new(FALSE, FALSE, sizeof(guint));
    g_ptr_array_add(files, file);
    return file;
}

static void set_every_line(ChangedFile *file)
{
    g_array_append_val(g_array_set_size(file->ranges, 0), EVERY_LINE);
}

/* Git quotes a path with unusual characters as C does. */
static char *unquote(const char *name)
{
    gsize length = strlen(name);
    if (name[0] != '"' || length < 2)
        return g_strdup(name);
    g_autofree char *inside = g_strndup(name + 1, length - 2);
    g_autoptr(GRegex) bell = regex_new("\\\\\\\\(*SKIP)(*FAIL)|\\\\a", 0, NULL);
    g_autofree char *known = g_regex_replace_literal(bell, inside, -1, 0, "\a", 0, NULL);
    return g_strcompress(known);
}

static void replace_path(char **path, const char *quoted)
{
    g_free(*path);
    *path = unquote(quoted);
}

/* `names` is one path twice, unless lines about a rename follow. A file that became a link, or the
 * reverse, has two sections. */
static ChangedFile *start_section(GPtrArray *files, const char *names)
{
    g_autofree char *path = unquote(names + (strlen(names) + 1) / 2);
    ChangedFile *last = files->len > 0 ? files->pdata[files->len - 1] : NULL;
    if (last != NULL && last->deleted && strcmp(last->path, path) == 0)
        return last;
    ChangedFile *file = add_file(files, path);
    file->old_path = g_steal_pointer(&path);
    return file;
}

/* "@@ -3,2 +4,5 @@", where a count of 1 is left out. */
static void read_hunk(ChangedFile *file, const char *line)
{
    const char *plus = strchr(line, '+');
    if (plus == NULL || file->deleted || changed_file_has(file, G_MAXUINT, G_MAXUINT))
        return;
    char *end;
    guint first = (guint)strtoul(plus + 1, &end, 10);
    guint count = *end == ',' ? (guint)strtoul(end + 1, NULL, 10) : 1;
    if (count == 0)
        g_array_append_val(file->removals, first);
    else
        g_array_append_vals(file->ranges, &(LineRange){first, first + count - 1}, 1);
}

/* To git, a file whose lines end in a lone CR is one line. */
static gboolean adds_lines_that_end_in_cr(const ChangedFile *file, const char *line)
{
    const char *cr = line[0] == '+' && file->ranges->len == 1 ? strchr(line, '\r') : NULL;
    return cr != NULL && cr[strspn(cr, "\r")] != '\0' && !changed_file_has(file, 2, G_MAXUINT);
}

static void read_section_line(ChangedFile *file, const char *line)
{
    if (g_str_has_prefix(line, "@@ ")) {
        read_hunk(file, line);
    } else if (g_str_has_prefix(line, "rename from ")) {
        replace_path(&file->old_path, line + strlen("rename from "));
    } else if (g_str_has_prefix(line, "rename to ")) {
        replace_path(&file->path, line + strlen("rename to "));
    } else if (g_str_has_prefix(line, "deleted file ")) {
        file->deleted = TRUE;
    } else if (g_str_has_prefix(line, "new file ")) {
        if (!file->deleted)
            g_clear_pointer(&file->old_path, g_free);
        file->deleted = FALSE;
        set_every_line(file);
    } else if ((g_str_has_prefix(line, "Binary files ") && !file->deleted) ||
               adds_lines_that_end_in_cr(file, line)) {
        set_every_line(file);
    }
}

/* Each option undoes something that the user's git configuration may ask for. */
static gboolean read_diff(const char *root, const char *index_variable, ChangedLines *changed,
                          GError **error)
{
    GitCall call = {
        .folder = root,
        .args = GIT_ARGS("diff", "--unified=0", "--inter-hunk-context=0", "--find-renames", "-l0",
                         "--relative", "--no-prefix", "--no-color", "--no-ext-diff",
                         "--no-textconv", "--ignore-cr-at-eol", "--ignore-submodules=all",
                         "--irreversible-delete", changed->fork, "--"),
        .env = GIT_ARGS("GIT_DIFF_OPTS=-u0", index_variable),
    };
    g_autoptr(GString) patch = git_call(&call, error);
    if (patch == NULL)
        return FALSE;
    g_ptr_array_set_size(changed->files, 0);
    ChangedFile *file = NULL;
    char *stop = patch->str + patch->len;
    for (char *line = patch->str, *end; (end = memchr(line, '\n', stop - line)) != NULL;
         line = end + 1) {
        *end = '\0';
        if (g_str_has_prefix(line, "diff --git "))
            file = start_section(changed->files, line + strlen("diff --git "));
        else if (file != NULL)
            read_section_line(file, line);
    }
    return TRUE;
}

static gboolean has_deletion(const ChangedLines *changed)
{
    for (guint i = 0; i < changed->files->len; i++) {
        if (((const ChangedFile *)changed->files->pdata[i])->deleted)
            return TRUE;
    }
    return FALSE;
}

/* Git pairs a deleted file only with one that is in the index, so a copy of the index is told of
 * the untracked ones. FALSE, with nothing changed, where that cannot be done. */
static gboolean read_diff_with(const char *root, const GString *untracked, ChangedLines *changed)
{
    g_autofree char *named = git_line(root, GIT_ARGS("rev-parse", "--git-path", "index"), NULL);
    g_autofree char *scratch = named != NULL ? g_dir_make_tmp("proctor-XXXXXX", NULL) : NULL;
    if (scratch == NULL)
        return FALSE;
    g_autofree char *index = g_canonicalize_filename(named, root);
    g_autofree char *copy = g_build_filename(scratch, "index", NULL);
    g_autofree char *variable = g_strconcat("GIT_INDEX_FILE=", copy, NULL);
    g_autoptr(GString) added = NULL;
    GitCall add = {
        .folder = root,
        .args = GIT_ARGS("-c", "core.splitIndex=false", "--literal-pathspecs", "add",
                         "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"),
        .env = GIT_ARGS(variable),
        .input = untracked,
    };
    /* The copy keeps the time, by which git knows that an entry may be stale. */
    if (os_file_clone(index, copy) == 0)
        added = git_call(&add, NULL);
    gboolean read = added != NULL && read_diff(root, variable, changed, NULL);
    os_remove_tree(scratch);
    return read;
}

/* Without the repositories inside, which git lists as folders. */
static GString *list_untracked(const char *root, GError **error)
{
    g_autoptr(GString) listed =
        git_output(root, GIT_ARGS("ls-files", "-z", "--others", "--exclude-standard"), error);
    if (listed == NULL)
        return NULL;
    GString *files = g_string_new(NULL);
    gsize offset = 0;
    for (const char *path; (path = git_next_field(listed, &offset)) != NULL;) {
        if (!g_str_has_suffix(path, "/"))
            g_string_append_len(files, path, (gssize)strlen(path) + 1);
    }
    return files;
}

static int compare_files(gconstpointer a, gconstpointer b)
{
    return strcmp((*(ChangedFile *const *)a)->path, (*(ChangedFile *const *)b)->path);
}

ChangedLines *changed_lines_read(const char *root, const char *base, GError **error)
{
    g_autofree char *top = git_find_top(root);
    if (top == NULL) {
        diag_set(error, "changed lines are known only in a git repository");
        diag_at(error, "%s", root);
        diag_next(error, "run this in a clone of the project");
        return NULL;
    }
    g_autoptr(ChangedLines) changed = g_new0(ChangedLines, 1);
    changed->files = g_ptr_array_new_with_free_func(free_file);
    changed->base = base != NULL ? g_strdup(base) : fork_default_base(root, error);
    changed->fork = changed->base != NULL ? fork_point(root, changed->base, error) : NULL;
    g_autoptr(GString) untracked = changed->fork != NULL ? list_untracked(root, error) : NULL;
    if (untracked == NULL || !read_diff(root, NULL, changed, error))
        return NULL;
    if (untracked->len > 0 &&
        !(has_deletion(changed) && read_diff_with(root, untracked, changed))) {
        gsize offset = 0;
        for (const char *path; (path = git_next_field(untracked, &offset)) != NULL;)
            set_every_line(add_file(changed->files, path));
    }
    g_ptr_array_sort(changed->files, compare_files);
    return g_steal_pointer(&changed);
}

void changed_lines_free(ChangedLines *changed)
{
    if (changed == NULL)
        return;
    g_free(changed->base);
    g_free(changed->fork);
    g_ptr_array_unref(changed->files);
    g_free(changed);
}

const ChangedFile *changed_lines_find(const ChangedLines *changed, const char *path)
{
    if (changed->files->len == 0)
        return NULL;
    const ChangedFile *wanted = &(ChangedFile){.path = (char *)path};
    ChangedFile **found = bsearch(&wanted, changed->files->pdata, changed->files->len,
                                  sizeof(gpointer), compare_files);
    return found != NULL ? *found : NULL;
}

static int compare_ranges(const void *a, const void *b)
{
    const LineRange *left = a, *right = b;
    return (left->first > right->last) - (left->last < right->first);
}

gboolean changed_file_has(const ChangedFile *file, guint first, guint last)
{
    return file != NULL && file->ranges->len > 0 &&
           bsearch(&(LineRange){first, last}, file->ranges->data, file->ranges->len,
                   sizeof(LineRange), compare_ranges) != NULL;
}

gboolean changed_file_touches(const ChangedFile *file, guint first, guint last)
{
    for (guint i = 0; file != NULL && i < file->removals->len; i++) {
        guint after = g_array_index(file->removals, guint, i);
        if (after >= first && after < last)
            return TRUE;
    }
    return changed_file_has(file, first, last);
}
