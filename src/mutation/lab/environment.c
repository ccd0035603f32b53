/* The environment of a trial. */
#include "mutation/lab/state.h"

#include "base/state_folder.h"
#include "base/text.h"
#include "os/disk.h"
#include "tree/git.h"
#include "workspace/paths.h"

static char **set_path(char **env, const char *name, const char *folder, const char *below)
{
    g_autofree char *path = path_join(folder, below);
    return g_environ_setenv(env, name, path, TRUE);
}

static char **add_word(char **env, const char *name, const char *word)
{
    const char *present = g_environ_getenv(env, name);
    g_autofree char *value = g_strjoin(" ", word, present, NULL);
    return g_environ_setenv(env, name, value, TRUE);
}

/* What `go vet` says of a mutant is no test's doing. The variable hides the flags that `go env -w`
 * has stored, so it takes them over. */
static char **turn_off_vet(char **env)
{
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "go", "env", NULL);
    g_autofree char *text = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    g_auto(GStrv) stored = g_strsplit(text != NULL ? text : "", "\n", -1);
    const char *flags = g_environ_getenv(stored, "GOFLAGS");
    if (flags != NULL)
        env = g_environ_setenv(env, "GOFLAGS", flags, FALSE);
    return add_word(env, "GOFLAGS", "-vet=off");
}

/* Nor is what a linter says of it, or that it lowers the coverage. The runners read the variable,
 * and so may the user's scripts. Maven's plugins read its JVM's properties, whoever starts it. */
static char **leave_out_checks(char **env)
{
    env = add_word(env, "MAVEN_OPTS",
                   "-Dcheckstyle.skip=true -Dpmd.skip=true -Dcpd.skip=true -Dspotbugs.skip=true "
                   "-Dspotless.check.skip=true -Dspotless.apply.skip=true -Dfmt.skip=true "
                   "-Dformatter.skip=true -Dimpsort.skip=true -Dprettier.skip=true "
                   "-Dspring-javaformat.skip=true -Djacoco.haltOnFailure=false");
    env = g_environ_setenv(env, "RunAnalyzers", "false", FALSE);
    return g_environ_setenv(turn_off_vet(env), "PROCTOR_ONLY_TESTS", "1", TRUE);
}

/* A server outside the trial would build the real tree, and one that it starts would outlive it. */
static char **keep_servers_apart(char **env, const char *temporary)
{
    g_autofree char *registry =
        g_strconcat("-Dorg.gradle.daemon.registry.base=", temporary, "/gradle", NULL);
    env = add_word(env, "GRADLE_OPTS", registry);
    env = set_path(env, "MVND_DAEMON_STORAGE", temporary, "mvnd");
    env = set_path(env, "SCCACHE_SERVER_UDS", temporary, "sccache");
    env = g_environ_setenv(env, "MSBUILDDISABLENODEREUSE", "1", TRUE);
    return g_environ_setenv(env, "DOTNET_CLI_USE_MSBUILD_SERVER", "0", TRUE);
}

/* With no view, a home of links still gives the tools their caches, and removing it removes only
 * the links. The two variables keep paths that builds record as they were. */
static char **link_home(char **env, const char *folder)
{
    const char *real = g_get_home_dir();
    g_autofree char *home = path_join(folder, "home");
    (void)lab_make_empty(home, NULL);
    g_auto(Entry) listing = {0};
    (void)entry_list(&listing, real);
    for (guint32 i = 0; i < listing.child_count; i++) {
        g_autofree char *target = path_join(real, listing.children[i].name);
        g_autofree char *link = path_join(home, listing.children[i].name);
        (void)os_link_create(target, link);
    }
    g_autofree char *cargo = path_join(real, ".cargo");
    g_autofree char *nuget = path_join(real, ".nuget/packages");
    if (path_is_taken(cargo))
        env = g_environ_setenv(env, "CARGO_HOME", cargo, FALSE);
    if (path_is_taken(nuget))
        env = g_environ_setenv(env, "NUGET_PACKAGES", nuget, FALSE);
    return g_environ_setenv(env, "HOME", home, TRUE);
}

char **lab_environment(const Lab *lab, const Worker *worker, gboolean has_edits)
{
    LabMode mode = lab->options.mode;
    const char *folder = mode == LAB_CONFINED ? lab->private_folder : worker->folder;
    g_autofree char *temporary = path_join(folder, "tmp");
    char **env = git_strip_hook_variables(g_get_environ());
    env = g_environ_setenv(env, "TMPDIR", temporary, TRUE);
    env = keep_servers_apart(env, temporary);
    env = leave_out_checks(env);
    if (mode == LAB_CONFINED && g_environ_getenv(env, "XDG_RUNTIME_DIR") != NULL)
        env = set_path(env, "XDG_RUNTIME_DIR", folder, "run");
    if (mode == LAB_CONFINED)
        return set_path(env, "PROCTOR_HOME", folder, "state");

    (void)lab_make_empty(temporary, NULL);
    g_autofree char *state = state_folder_path(NULL);
    if (g_environ_getenv(env, "PROCTOR_HOME") != NULL)
        env = g_environ_setenv(env, "PROCTOR_HOME", state, TRUE);
    env = g_environ_setenv(env, "XDG_STATE_HOME", g_get_user_state_dir(), TRUE);
    if (mode == LAB_UNCONFINED)
        env = g_environ_unsetenv(env, "CARGO_TARGET_DIR");
    if (has_edits)
        env = g_environ_setenv(env, "PYTHONDONTWRITEBYTECODE", "1", TRUE);
    return link_home(env, folder);
}
