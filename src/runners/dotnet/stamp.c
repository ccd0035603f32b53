#include "runners/dotnet/stamp.h"

#include "base/out_file.h"
#include "os/file.h"
#include "runners/dotnet/module.h"
#include "runners/dotnet/projects.h"
#include "tree/path.h"

#include <xxhash.h>

enum {
    MOST_ENTRIES = 100000,  /* Past this, looking costs about as much as building. */
    CLOCK_SLACK_US = 20000, /* File times come from a coarser clock. */
};

typedef struct {
    GString *path;
    gboolean in_outputs;
    guint entries;
    gboolean is_doubtful;
    guint64 sum;
    gint64 newest_source_ns;
} Walk;

static void add_file(Walk *walk)
{
    OsFileInfo info = {0};
    if (os_file_info(walk->path->str, TRUE, &info) == 0 && info.kind == OS_FILE_FOLDER)
        walk->is_doubtful = TRUE; /* A link, which may lead anywhere. */
    const gint64 facts[] = {info.size, info.modified_ns, info.changed_ns};
    walk->sum +=
        XXH3_64bits_withSeed(facts, sizeof facts, XXH3_64bits(walk->path->str, walk->path->len));
    if (!walk->in_outputs)
        walk->newest_source_ns = MAX(walk->newest_source_ns, info.changed_ns);
}

static bool visit(const char *name, OsFileKind kind, void *data);

static void add_folder(Walk *walk)
{
    g_autofree char *folder = g_strdup(walk->path->str);
    OsFileInfo info = {0};
    walk->is_doubtful |= os_folder_list(folder, visit, walk) != 0;
    walk->is_doubtful |= os_file_info(folder, TRUE, &info) != 0;
    /* Its own time shows a source file that was removed during the build. */
    if (!walk->in_outputs)
        walk->newest_source_ns = MAX(walk->newest_source_ns, info.changed_ns);
}

static bool visit(const char *name, OsFileKind kind, void *data)
{
    static const char *const passed_over[] = {
        ".git", ".proctor", ".vs", ".idea", "nunit_random_seed.tmp", NULL};
    static const char *const outputs[] = {"bin", "obj", "artifacts", NULL};
    Walk *walk = data;
    if (g_strv_contains(passed_over, name))
        return true;
    gsize length = walk->path->len;
    gboolean was_in_outputs = walk->in_outputs;
    g_string_append(g_string_append_c(walk->path, '/'), name);
    if (kind == OS_FILE_FOLDER) {
        walk->in_outputs |= g_strv_contains(outputs, name);
        add_folder(walk);
    } else {
        add_file(walk);
    }
    walk->in_outputs = was_in_outputs;
    g_string_truncate(walk->path, length);
    walk->is_doubtful |= ++walk->entries > MOST_ENTRIES;
    return !walk->is_doubtful;
}

/* NULL if the tree cannot be summed, or if a source has changed since `since_us`. */
static char *sum_tree(const char *root, gint64 since_us)
{
    /* Versions are made from the commit and from tags. */
    static const char *const history[] = {"HEAD", "logs/HEAD", "packed-refs"};
    g_autoptr(GString) path = g_string_new(root);
    Walk walk = {.path = path};
    add_folder(&walk);
    for (gsize i = 0; i < G_N_ELEMENTS(history); i++) {
        g_string_printf(path, "%s/.git/%s", root, history[i]);
        add_file(&walk);
    }
    g_string_printf(path, "%s/.git/refs/tags", root);
    if (g_file_test(path->str, G_FILE_TEST_IS_DIR))
        add_folder(&walk);
    if (walk.is_doubtful || walk.newest_source_ns / 1000 >= since_us)
        return NULL;
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", walk.sum);
}

gboolean dotnet_stamp_holds(const char *stamp, const char *root)
{
    g_autofree char *written = NULL;
    if (!g_file_get_contents(stamp, &written, NULL, NULL))
        return FALSE;
    g_autofree char *present = sum_tree(root, G_MAXINT64);
    return g_strcmp0(written, present) == 0;
}

void dotnet_stamp_write(const char *stamp, const char *root, const GPtrArray *modules,
                        gint64 began_us)
{
    os_remove_tree(stamp);
    for (guint i = 0; i < modules->len; i++) {
        const DotnetModule *module = modules->pdata[i];
        if (path_below(root, module->assembly) == NULL ||
            !dotnet_builds_only_from(module->project, root))
            return;
    }
    g_autofree char *sum = modules->len > 0 ? sum_tree(root, began_us - CLOCK_SLACK_US) : NULL;
    if (sum != NULL)
        out_file_put_whole(stamp, sum, -1, 0666, NULL);
}
