/* Which folders a confined trial gets views of. */
#include "mutation/lab/state.h"

#include "base/diag.h"
#include "base/vars.h"
#include "os/disk.h"
#include "tree/git.h"
#include "tree/path.h"
#include "workspace/paths.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

/* Where tools write, when they are told not to use the home folder. */
static const char *const cache_variables[] = {
    "CARGO_HOME",
    "CARGO_TARGET_DIR",
    "CCACHE_DIR",
    "DOTNET_CLI_HOME",
    "GOCACHE",
    "GOMODCACHE",
    "GOPATH",
    "GRADLE_USER_HOME",
    "MAVEN_USER_HOME",
    "NUGET_PACKAGES",
    "PUB_CACHE",
    "RUSTUP_HOME",
    "SCCACHE_DIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "npm_config_cache",
    "PYTHONPYCACHEPREFIX",
    NULL,
};

static gboolean can_cover(const Lab *lab, const char *folder)
{
    return path_below(folder, lab->scratch) == NULL && !os_has_mount_inside(folder);
}

/* One that cannot be viewed as a whole stays read-only itself, and its subfolders are viewed. */
static void add_folder(const Lab *lab, GPtrArray *folders, const char *folder)
{
    if (path_is_below_any(folders, folder) || strcmp(folder, lab->scratch) == 0)
        return;
    if (can_cover(lab, folder)) {
        for (guint i = folders->len; i-- > 0;) {
            if (path_below(folder, folders->pdata[i]) != NULL)
                g_ptr_array_remove_index(folders, i);
        }
        g_ptr_array_add(folders, g_strdup(folder));
        return;
    }
    g_auto(Entry) listing = {0};
    (void)entry_list(&listing, folder);
    for (guint32 i = 0; i < listing.child_count; i++) {
        g_autofree char *child = path_join(folder, listing.children[i].name);
        if (entry_is_folder(&listing.children[i]))
            add_folder(lab, folders, child);
    }
}

static void add_if_there(const Lab *lab, GPtrArray *folders, const char *path)
{
    if (path == NULL || path[0] == '\0')
        return;
    g_autofree char *absolute = g_canonicalize_filename(path, lab->options.settings->root);
    g_autofree char *real = path_resolve(absolute);
    if (strcmp(real, "/") == 0 || !g_file_test(real, G_FILE_TEST_IS_DIR))
        return;
    add_folder(lab, folders, real);
    g_ptr_array_add(lab->wanted_folders, g_steal_pointer(&real));
}

gboolean lab_read_folders(Lab *lab, GError **error)
{
    const Settings *settings = lab->options.settings;
    g_auto(GStrv) env = g_get_environ();
    lab->declared_folders =
        vars_expand_all(settings->mutate.private_folders, (const char *const *)env, error);
    return lab->declared_folders != NULL ||
           diag_at(error, "`mutate.private` in %s", path_name(settings->file));
}

static void add_declared(const Lab *lab, GPtrArray *folders)
{
    const Settings *settings = lab->options.settings;
    for (char **path = lab->declared_folders; *path != NULL; path++)
        add_if_there(lab, folders, *path);
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        add_if_there(lab, folders, suite->path);
        add_if_there(lab, folders, suite->cwd);
    }
}

static void require(Lab *lab, const char *path)
{
    GPtrArray *folders = lab->folders;
    for (guint i = (guint)lab->confinement.required; i < folders->len; i++) {
        if (path_below(folders->pdata[i], path) != NULL) {
            gpointer folder = g_ptr_array_steal_index(folders, i);
            g_ptr_array_insert(folders, (gint)lab->confinement.required++, folder);
            return;
        }
    }
}

static gboolean choose_folders(Lab *lab, GError **error)
{
    const char *top = lab->bounds->top;
    if (!can_cover(lab, top))
        return diag_set(error, "cannot confine a workspace that has a file system mounted inside");
    GPtrArray *folders = lab->folders = g_ptr_array_new_with_free_func(g_free);
    lab->wanted_folders = g_ptr_array_new_with_free_func(g_free);
    add_if_there(lab, folders, g_get_home_dir());
    add_if_there(lab, folders, os_account_home());
    add_if_there(lab, folders, "/tmp");
    add_if_there(lab, folders, top);
    g_autofree char *git_folder = git_find_folder(top);
    g_autofree char *common_folder = git_folder != NULL ? git_common_folder(git_folder) : NULL;
    add_if_there(lab, folders, common_folder);
    add_if_there(lab, folders, git_folder);
    for (const char *const *name = cache_variables; *name != NULL; name++)
        add_if_there(lab, folders, g_getenv(*name));
    add_declared(lab, folders);
    g_ptr_array_add(folders, g_strdup(lab->private_folder));
    require(lab, top);
    require(lab, lab->private_folder);
    g_ptr_array_add(folders, NULL);
    g_ptr_array_add(lab->wanted_folders, NULL);
    lab->confinement.inner = (const char *const *)lab->wanted_folders->pdata;
    lab->confinement.folders = (const char *const *)folders->pdata;
    return TRUE;
}

gboolean lab_make_empty(const char *folder, GError **error)
{
    (void)os_remove_tree(folder);
    return g_mkdir_with_parents(folder, 0700) == 0 || path_fail(error, errno, "create", folder);
}

/* Makes `own` like `real`, with nothing in it but links to its sockets. */
static void link_sockets(const char *real, const char *own, guint depth)
{
    g_auto(Entry) listing = {0};
    (void)entry_list(&listing, real);
    (void)g_mkdir(own, 0700);
    for (guint32 i = 0; i < listing.child_count; i++) {
        const Entry *entry = &listing.children[i];
        g_autofree char *target = path_join(real, entry->name);
        g_autofree char *link = path_join(own, entry->name);
        if (entry_is_folder(entry) && depth > 0)
            link_sockets(target, link, depth - 1);
        else if (entry->info.kind == OS_FILE_OTHER)
            (void)os_link_create(target, link);
    }
}

static gboolean probe(Lab *lab, GError **error)
{
    lab->is_probing = lab->is_keeping = TRUE;
    g_autoptr(Trial) trial = lab_try_one(lab, "preparing", &(TrialRequest){0});
    lab->is_probing = lab->is_keeping = FALSE;
    return trial->outcome == TRIAL_PASSED || lab_is_stopped(lab) ||
           diag_set(error, "%s", trial->reason);
}

/* Some file systems cannot be an upper layer; a container's root is one. */
static gboolean probe_in_memory(Lab *lab)
{
    OsViewPlan plan = {(const char *const[]){NULL}, NULL, lab->kept, .in_memory = true};
    if (os_view_open(&plan, &lab->ground) != 0 || !probe(lab, NULL))
        return FALSE;
    os_view_close(&lab->ground);
    return os_view_open(&plan, &lab->ground) == 0;
}

gboolean lab_plan_confinement(Lab *lab, GError **error)
{
    lab->confinement.kept = lab->kept = path_join(lab->scratch, "kept");
    lab->confinement.room = lab->room = path_join(lab->scratch, "room");
    lab->private_folder = path_join(lab->scratch, "own");
    lab->runtime_folder = path_join(lab->private_folder, "weave");
    g_autofree char *temporary = path_join(lab->private_folder, "tmp");
    if (!lab_make_empty(lab->room, error) || !lab_make_empty(lab->kept, error) ||
        !lab_make_empty(temporary, error) || !lab_make_empty(lab->runtime_folder, error))
        return FALSE;
    g_autofree char *runtime = path_join(lab->private_folder, "run");
    if (g_getenv("XDG_RUNTIME_DIR") != NULL)
        link_sockets(g_getenv("XDG_RUNTIME_DIR"), runtime, 1);
    if (choose_folders(lab, error) && probe(lab, error))
        return lab_make_empty(lab->kept, error);
    if (lab->confinement.folders != NULL && probe_in_memory(lab)) {
        g_clear_error(error);
        return TRUE;
    }
    if (diag_next_step(*error) == NULL)
        diag_next(error, "a mutant can do whatever you can; to accept that, add --unconfined");
    return FALSE;
}

static void find_foreign(Entry *entry G_GNUC_UNUSED, const char *path, gpointer data)
{
    char **found = data;
    if (*found == NULL && os_confine_is_foreign(path))
        *found = g_strdup(path);
}

void lab_note_foreign_files(Lab *lab)
{
    if (lab->options.mode != LAB_CONFINED || lab_is_stopped(lab))
        return;
    g_autofree char *found = NULL;
    entry_walk(&survey_tree(lab->survey)->root, lab->bounds->top, find_foreign, &found);
    if (found != NULL)
        lab_note(lab,
                 "confined tests cannot change what has another owner or group, as %s has; if "
                 "that is the cause, use `newgrp` or `chown`, or add --unconfined",
                 found);
}
