#include "workspace/text_diff.h"

#include "workspace/pack.h"
#include "workspace/paths.h"

#include <glib/gstdio.h>
#include <string.h>

/* Git's name for no file, on every system. */
#define NO_FILE "/dev/null"

/* The hunks, without git's heading, which names the temporary copy. NULL if there are none. */
static char *hunks_of(const Snapshot *snapshot, const Change *change)
{
    OsFileInfo now;
    gboolean is_file = os_file_info(change->path, false, &now) == 0 && now.kind == OS_FILE_REGULAR;
    gboolean was_file = change->before != NULL && change->before->info.kind == OS_FILE_REGULAR;
    if (change->kind > CHANGE_DELETED || (!is_file && !was_file))
        return NULL;
    g_autofree char *old = g_strdup_printf("%s/old-%08x", snapshot->folder, g_random_int());
    if (was_file && !pack_extract(snapshot->folder, change->before, old, FALSE, NULL))
        return NULL;
    gboolean differ = FALSE;
    GitCall call = {
        .folder = snapshot->folder,
        .args = GIT_ARGS("-c", "core.autocrlf=false", "diff", "--no-index", "--no-color",
                         "--no-ext-diff", "--no-textconv", "--", was_file ? old : NO_FILE,
                         is_file ? change->path : NO_FILE),
        .said_no = &differ,
    };
    g_autoptr(GString) output = git_call(&call, NULL);
    (void)g_remove(old);
    const char *start = output != NULL ? strstr(output->str, "\n@@ ") : NULL;
    return start != NULL ? g_utf8_make_valid(start + 1, -1) : NULL;
}

/* Counts down `*room`, and says so when it runs out. */
static void append_lines(GString *text, const char *lines, guint *room)
{
    for (const char *end = NULL; *room > 0 && (end = strchr(lines, '\n')) != NULL;
         lines = end + 1) {
        g_string_append_len(text, lines, end + 1 - lines);
        if (--*room == 0)
            g_string_append(text, "...\n");
    }
}

char *text_diff(const Snapshot *snapshot, const GPtrArray *changes, guint most_lines)
{
    const char *top = snapshot->survey->bounds->top;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < changes->len && most_lines > 0; i++) {
        const Change *change = changes->pdata[i];
        g_autofree char *hunks = hunks_of(snapshot, change);
        g_autofree char *name = hunks != NULL ? path_display(path_seen_from(top, change->path))
                                              : change_describe(change, top);
        g_autofree char *lines = hunks != NULL
                                     ? g_strdup_printf("--- a/%s\n+++ b/%s\n%s", name, name, hunks)
                                     : g_strconcat(name, "\n", NULL);
        append_lines(text, lines, &most_lines);
    }
    return g_string_free(text, FALSE);
}
