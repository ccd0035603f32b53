#include "tree/committed.h"

#include "base/diag.h"
#include "tree/git.h"

#include <string.h>

/* From a path to "HASH\tPATH". Both point into `listing`, of entries "MODE blob HASH\tPATH". */
static GHashTable *index_blobs(const GString *listing)
{
    GHashTable *blobs = g_hash_table_new(g_str_hash, g_str_equal);
    gsize offset = 0;
    for (const char *entry; (entry = git_next_field(listing, &offset)) != NULL;) {
        char *kind = strchr(entry, ' '), *tab = strchr(entry, '\t');
        if (kind != NULL && tab != NULL && g_str_has_prefix(kind, " blob "))
            g_hash_table_insert(blobs, tab + 1, kind + strlen(" blob "));
    }
    return blobs;
}

/* A line for each file: its hash, and the path from the top, which only chooses the filters. */
static GString *write_requests(const char *root, const char *commit, const GPtrArray *paths,
                               GError **error)
{
    g_autofree char *prefix = git_line(root, GIT_ARGS("rev-parse", "--show-prefix"), error);
    g_autoptr(GString) listing =
        prefix != NULL ? git_output(root, GIT_ARGS("ls-tree", "-r", "-z", commit), error) : NULL;
    if (listing == NULL)
        return NULL;
    g_autoptr(GHashTable) blobs = index_blobs(listing);
    g_autoptr(GString) requests = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const char *hash = g_hash_table_lookup(blobs, path);
        if (hash == NULL) {
            diag_set(error, "commit %s has no such file", commit);
            diag_at(error, "%s", path);
            return NULL;
        }
        g_autofree char *from_top = g_strconcat(prefix, path, NULL);
        g_string_append_printf(requests, "%.*s %s\n", (int)strcspn(hash, "\t"), hash,
                               g_strdelimit(from_top, "\n", '?'));
    }
    return g_steal_pointer(&requests);
}

/* Each answer is a line with `heading`, the content, and a line end. */
static GPtrArray *split_answers(GBytes *answers, const char *heading)
{
    GPtrArray *contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    gsize size = 0, skip = strlen(heading) + 1;
    const char *first = g_bytes_get_data(answers, &size);
    const char *stop = first + size, *content = NULL;
    for (const char *line = first; line != NULL;) {
        gsize left = (gsize)(stop - line);
        gboolean is_heading = left >= skip && memcmp(line, heading, skip - 1) == 0;
        if ((is_heading || left == 0) && content != NULL && content < line)
            g_ptr_array_add(contents, g_bytes_new_from_bytes(answers, (gsize)(content - first),
                                                             (gsize)(line - 1 - content)));
        if (is_heading)
            content = line + skip;
        line = memchr(line, '\n', left);
        line = line != NULL ? line + 1 : NULL;
    }
    return contents;
}

GPtrArray *committed_read(const char *root, const char *commit, const GPtrArray *paths,
                          GError **error)
{
    if (paths->len == 0)
        return g_ptr_array_new();
    g_autoptr(GString) requests = write_requests(root, commit, paths, error);
    if (requests == NULL)
        return NULL;
    /* Git gives a file's size before its filters, so a line that no file has parts the answers. */
    g_autofree char *heading = g_uuid_string_random();
    g_autofree char *batch = g_strconcat("--batch=", heading, NULL);
    GitCall call = {root, GIT_ARGS("cat-file", batch, "--buffer", "--filters"), .input = requests};
    GString *output = git_call(&call, error);
    if (output == NULL)
        return NULL;
    g_autoptr(GBytes) answers = g_string_free_to_bytes(output);
    g_autoptr(GPtrArray) contents = split_answers(answers, heading);
    if (contents->len == paths->len)
        return g_steal_pointer(&contents);
    diag_set(error, "git lacks the content of some files of commit %s", commit);
    diag_at(error, "%s", root);
    diag_next(error, "fetch that commit, or see what `git fsck` says");
    return NULL;
}
