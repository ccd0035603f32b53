/* Each test process writes its threads' stacks to stacks-PID.txt when it is asked to, or when it
 * overruns `case-timeout`. This picks out what a person needs; the bundle keeps the rest. */
#include "runners/python/python.h"

#include "base/regex.h"
#include "tree/contains.h"
#include "tree/find.h"

#include <string.h>

enum {
    MOST_THREADS = 4,
    MOST_FRAMES = 12,
};

const StackRequest python_stacks = {.request = OS_REQUEST_USER2};

static gboolean is_tool_frame(const char *line)
{
    return regex_finds("File \"(<|.*[/\\\\]((_?pytest|pluggy|xdist|execnet|unittest)"
                       "[/\\\\]|(proctor_\\w+|runpy)\\.py|pytest\"))",
                       line);
}

/* `thread` is a heading and then its frames. One that runs the project's code goes to `own`. */
static void add_thread(const char *thread, const char *root, GPtrArray *own, GPtrArray *others)
{
    g_auto(GStrv) lines = g_strsplit(thread, "\n", -1);
    g_autoptr(GString) text = g_string_new(lines[0]);
    guint frames = 0;
    gboolean is_own = FALSE;
    for (guint i = 1; lines[0] != NULL && lines[i] != NULL; i++) {
        if (!g_str_has_prefix(lines[i], "  File ") || is_tool_frame(lines[i]))
            continue;
        is_own |= strstr(lines[i], root) != NULL && strstr(lines[i], "site-packages") == NULL;
        if (frames++ < MOST_FRAMES)
            g_string_append_printf(text, "\n%s", lines[i]);
    }
    GPtrArray *threads = is_own ? own : others;
    if (frames > 0 && threads->len < MOST_THREADS)
        g_ptr_array_add(threads, g_strdup(text->str));
}

char *python_read_stacks(const char *folder, const char *root, gboolean *overran)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) files = tree_find(folder, "stacks-*.txt");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *text = tree_read_file(folder, files->pdata[i]);
        if (text == NULL)
            continue;
        *overran |= g_str_has_prefix(text, "Timeout (");
        g_auto(GStrv) threads = regex_split("\n(?=\\S)", text);
        for (char **thread = threads; *thread != NULL; thread++)
            add_thread(*thread, root, own, others);
    }
    GPtrArray *shown = own->len > 0 ? own : others;
    if (shown->len == 0)
        return NULL;
    g_ptr_array_add(shown, NULL);
    return g_strjoinv("\n", (char **)shown->pdata);
}
