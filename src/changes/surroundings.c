#include "changes/surroundings.h"

#include "changes/digest.h"
#include "tree/find.h"
#include "workspace/paths.h"

static const char PASSING_VARIABLES[] =
    "{_,PWD,OLDPWD,SHLVL,COLUMNS,LINES,WINDOWID,STY,WINDOW,TMUX,TMUX_PANE,GPG_TTY,SSH_CLIENT,"
    "SSH_CONNECTION,SSH_TTY,TERM_SESSION_ID,ITERM_SESSION_ID,WT_SESSION,XDG_SESSION_ID,"
    "GNOME_TERMINAL_SCREEN,KITTY_WINDOW_ID,WEZTERM_PANE,ZELLIJ_PANE_ID,STARSHIP_SESSION_KEY,"
    "ATUIN_HISTORY_ID,ATUIN_SESSION,VSCODE_IPC_HOOK_CLI}=";

/* What changes when a package or a toolchain is installed. Globs start at the program's folder, as
 * it is found and as it really is, or at the home folder. */
static const struct {
    const char *program, *installed;
} installations[] = {
    {"{python*,pytest*}", "../{lib,local/lib}/python3*/{site,dist}-packages"},
    {"{python*,pytest*}", "~/.local/lib/python3*/site-packages"},
    {"dotnet", "{sdk,shared/*}"},
    {"cargo", "~/.rustup/{settings.toml,toolchains/*/bin/rustc}"},
    {"cargo", "~/.cargo/config*"},
    {"go", "~/.config/go/env"},
};

/* The same, for folders that git ignores. */
static const struct {
    const char *folder, *installed;
} local_installations[] = {
    {"node_modules", "{.package-lock.json,.modules.yaml,.yarn-integrity,.yarn-state.yml}"},
    {"{.venv*,venv*,env}", "lib/python3*/site-packages"},
    {".dart_tool", "package_config.json"},
};

/* What tests leave in a build folder. */
static char *const by_products[] = {"**/{Testing,meson-logs,TestResults}",
                                    "**/*.{log,xml,trx,gcda,profraw}", "**/.ninja_*", NULL};

struct Toolbox {
    const Inventory *inventory;
    guint64 installed;
    GHashTable *known; /* From the digest of a question to that of its answer. */
};

guint64 surroundings_of_environment(void)
{
    g_autofree char *pattern = g_strconcat(PASSING_VARIABLES, "**", NULL);
    g_autoptr(Glob) passing = glob_new(pattern);
    g_auto(GStrv) env = g_get_environ();
    guint64 sum = 0;
    for (char **entry = env; *entry != NULL; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "=") + 1);
        if (!glob_accepts(passing, name))
            sum += digest_text(0, *entry);
    }
    return sum;
}

static guint64 digest_matches(const char *folder, const char *glob)
{
    g_autofree char *base = glob_escape(folder);
    g_autofree char *pattern = g_canonicalize_filename(glob, base);
    g_autoptr(GPtrArray) found = tree_find("/", pattern);
    guint64 digest = 0;
    for (guint i = 0; i < found->len; i++)
        digest = digest_look(digest, found->pdata[i]);
    return digest;
}

Toolbox *toolbox_new(const Inventory *inventory)
{
    Toolbox *toolbox = g_new0(Toolbox, 1);
    toolbox->inventory = inventory;
    toolbox->known = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    for (gsize i = 0;
         g_hash_table_size(inventory->ignored) > 0 && i < G_N_ELEMENTS(local_installations); i++) {
        g_autoptr(Glob) wanted = glob_new(local_installations[i].folder);
        GHashTableIter each;
        g_hash_table_iter_init(&each, inventory->ignored);
        for (char *path; g_hash_table_iter_next(&each, (gpointer *)&path, NULL);) {
            if (!glob_accepts(wanted, path_name(path)))
                continue;
            g_autofree char *folder = path_join(inventory->bounds->top, path);
            toolbox->installed += digest_matches(folder, local_installations[i].installed);
        }
    }
    return toolbox;
}

void toolbox_free(Toolbox *toolbox)
{
    g_hash_table_unref(toolbox->known);
    g_free(toolbox);
}

typedef guint64 (*Question)(Toolbox *toolbox, const char *subject, const char *search_path);

static guint64 ask_once(Toolbox *toolbox, Question question, const char *subject,
                        const char *search_path)
{
    guint64 key = digest_text(digest_text((guintptr)question, subject), search_path);
    const guint64 *known = g_hash_table_lookup(toolbox->known, &key);
    if (known != NULL)
        return *known;
    guint64 answer = question(toolbox, subject, search_path);
    g_hash_table_insert(toolbox->known, g_memdup2(&key, sizeof key),
                        g_memdup2(&answer, sizeof answer));
    return answer;
}

static guint64 digest_installed_for(const char *program)
{
    guint64 digest = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(installations); i++) {
        const char *glob = installations[i].installed;
        if (!glob_match(installations[i].program, path_name(program)))
            continue;
        g_autofree char *real = path_resolve(program);
        g_autofree char *real_folder = g_path_get_dirname(real);
        g_autofree char *folder = g_path_get_dirname(program);
        digest += glob[0] == '~' ? digest_matches(g_get_home_dir(), glob + strlen("~/"))
                                 : digest_matches(folder, glob) + digest_matches(real_folder, glob);
    }
    return digest;
}

static guint64 digest_glob(Toolbox *toolbox, const char *glob, const char *unused G_GNUC_UNUSED)
{
    g_autoptr(FileSet) set =
        file_set_scan(toolbox->inventory->bounds->top, (char *[]){(char *)glob, NULL}, NULL);
    return set->sum;
}

static guint64 digest_path(Toolbox *toolbox, const char *path, const char *unused G_GNUC_UNUSED)
{
    const char *top = toolbox->inventory->bounds->top;
    const char *inside = path_below(top, path);
    OsFileInfo info;
    if ((inside != NULL && !inventory_omits(toolbox->inventory, inside)) ||
        os_file_info(path, true, &info) != 0)
        return 0;
    if (info.kind == OS_FILE_FOLDER && inside != NULL) {
        g_autoptr(FileSet) set = file_set_scan(path, (char *[]){".", NULL}, by_products);
        return set->sum;
    }
    if (info.kind != OS_FILE_REGULAR)
        return 0;
    /* A build often makes the same program again. */
    return digest_installed_for(path) +
           (inside != NULL ? file_set_digest(top, inside) : digest_look(0, path));
}

/* With no `name`, of the folders themselves: that shows a new version of any program in them. */
static guint64 digest_on_path(Toolbox *toolbox, const char *name, const char *search_path)
{
    g_auto(GStrv) folders = g_strsplit(search_path, G_SEARCHPATH_SEPARATOR_S, -1);
    guint64 digest = 0;
    for (char **folder = folders; *folder != NULL && (name == NULL || digest == 0); folder++) {
        if (!g_path_is_absolute(*folder))
            continue;
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        if (name != NULL)
            digest = digest_path(toolbox, path, NULL);
        else if (path_below(toolbox->inventory->bounds->top, path) == NULL)
            digest = digest_look(digest, path);
    }
    return digest;
}

guint64 toolbox_digest(Toolbox *toolbox, const Reach *reach)
{
    const RunnerJob *job = &reach->job;
    const char *search_path = g_environ_getenv(reach->env, "PATH");
    search_path = search_path != NULL ? search_path : "";
    guint64 digest =
        digest_number(toolbox->installed, ask_once(toolbox, digest_path, job->path, NULL));
    digest = digest_number(digest, ask_once(toolbox, digest_on_path, NULL, search_path));
    for (guint i = 0; i < reach->words->len; i++) {
        const char *word = reach->words->pdata[i];
        g_autofree char *path = g_canonicalize_filename(word, job->cwd);
        digest = digest_number(digest, ask_once(toolbox, digest_path, path, NULL));
        if (g_ascii_isalpha(word[0]) && strpbrk(word, "/ ") == NULL)
            digest = digest_number(digest, ask_once(toolbox, digest_on_path, word, search_path));
    }
    for (guint i = 0; i < reach->unseen->len; i++)
        digest =
            digest_number(digest, ask_once(toolbox, digest_glob, reach->unseen->pdata[i], NULL));
    return digest;
}
