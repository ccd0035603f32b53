/* `cargo test` builds what it must, so the build before it only keeps compiling out of the suite's
 * time limit. A start of Cargo is saved when the sources look as they did; a wrong guess costs
 * nothing else. */
#include "runners/rust/cargo.h"

#include "base/escape.h"
#include "base/out_file.h"
#include "os/file.h"
#include "tree/contains.h"

#include <string.h>

typedef struct {
    const char *folder;
    guint64 *sum;
} Walk;

static bool add_entry(const char *name, OsFileKind kind, void *data)
{
    const Walk *walk = data;
    g_autofree char *path = g_build_filename(walk->folder, name, NULL);
    OsFileInfo info;
    if (kind == OS_FILE_FOLDER) {
        if (name[0] != '.' && strcmp(name, "target") != 0 && strcmp(name, "node_modules") != 0)
            os_folder_list(path, add_entry, &(Walk){path, walk->sum});
    } else if ((g_str_has_suffix(name, ".rs") || strcmp(name, "Cargo.toml") == 0) &&
               os_file_info(path, true, &info) == 0) {
        *walk->sum += (guint64)info.changed_ns;
    }
    return true;
}

gboolean cargo_build_if_changed(RunnerJob *job, const Step *step)
{
    /* The stamp is of the ordinary build. */
    if (job->no_build || job->collects)
        return runner_job_build(job, step);
    guint64 sum = 0;
    os_folder_list(job->cwd, add_entry, &(Walk){job->cwd, &sum});
    g_autoptr(GString) now = g_string_new(NULL);
    g_string_printf(now, "%" G_GUINT64_FORMAT, sum);
    for (guint i = 0; i < step->argv->len; i++)
        g_string_append_printf(now, "\n%s", (const char *)step->argv->pdata[i]);

    g_autofree char *label = g_strconcat("cargo-", job->suite->id, NULL);
    g_autofree char *name = escape_file_name(label);
    g_autofree char *folder = g_build_filename(job->state_folder, "build", NULL);
    g_autofree char *stamp = g_build_filename(folder, name, NULL);
    g_autofree char *before = NULL;
    if (tree_has_file(job->cwd, "target") && g_file_get_contents(stamp, &before, NULL, NULL) &&
        strcmp(before, now->str) == 0)
        return TRUE;
    if (!runner_job_build(job, step))
        return FALSE;
    g_mkdir_with_parents(folder, 0777);
    out_file_put_whole(stamp, now->str, -1, 0666, NULL);
    return TRUE;
}
