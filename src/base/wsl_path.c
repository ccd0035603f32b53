#include "base/wsl_path.h"

#include "base/diag.h"
#include "base/regex.h"
#include "base/vars.h"
#include "os/program.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    PATIENCE_MS = 30000,
};

#define SHARE "\\\\wsl.localhost\\"
#define OLD_SHARE "\\\\wsl$\\"

static void take_output(bool is_stderr, const char *bytes, size_t length, void *answer)
{
    if (!is_stderr)
        g_string_append_len(answer, bytes, (gssize)length);
}

/* Only wslpath knows the mounts, and the name under which Windows sees the rest. */
static const char *ask_wslpath(const char *folder)
{
    static GMutex mutex;
    static GHashTable *answers;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
    if (answers == NULL)
        answers = g_hash_table_new(g_str_hash, g_str_equal);
    char *known = g_hash_table_lookup(answers, folder);
    if (known != NULL)
        return known;

    g_auto(GStrv) env = g_get_environ();
    g_autoptr(GString) answer = g_string_new(NULL);
    OsProgram program = {(const char *const[]){"wslpath", "-w", folder, NULL},
                         (const char *const *)env, .timeout_ms = PATIENCE_MS,
                         .on_output = take_output, .data = answer};
    int status = 0;
    if (os_program_run(&program, &status) != 0 || status != 0 || answer->len < 2)
        return NULL;
    known = g_strndup(answer->str, strcspn(answer->str, "\r\n"));
    g_hash_table_insert(answers, g_strdup(folder), known);
    return known;
}

char *wsl_path_for_windows(const char *path, GError **error)
{
    /* Older versions of wslpath refuse a path that does not exist. */
    g_autofree char *folder = g_strdup(path);
    while (strlen(folder) > 1 &&
           (g_str_has_suffix(folder, "/") || !g_file_test(folder, G_FILE_TEST_IS_DIR))) {
        char *slash = strrchr(folder, '/');
        slash[slash == folder] = '\0';
    }
    const char *start = ask_wslpath(folder);
    if (start == NULL) {
        diag_set(error, "cannot give Windows the path %s", path);
        diag_next(error, "see what `wslpath -w %s` says", folder);
        return NULL;
    }
    const char *rest = path + strlen(folder);
    GString *spelled = g_string_new(start);
    if (rest[0] != '\0' && !g_str_has_suffix(start, "\\"))
        g_string_append_c(spelled, '\\');
    g_string_append(spelled, rest + strspn(rest, "/"));
    return g_strdelimit(g_string_free(spelled, FALSE), "/", '\\');
}

gboolean wsl_is_linux_path(const char *text)
{
    const char *second = text[0] == '/' ? strchr(text + 1, '/') : NULL;
    if (second == NULL || second == text + 1)
        return FALSE;
    gsize length = strcspn(second + 1, "/;\"");
    gboolean goes_deeper = second[1 + length] == '/';
    g_autofree char *folder =
        g_strndup(text, (gsize)(second - text) + (goes_deeper ? length + 1 : 0));
    return g_file_test(folder, G_FILE_TEST_IS_DIR);
}

/* The colon of C:/tmp/x is a drive's, and that of /r:/tmp/x a switch's. */
static gboolean may_start_path(const char *word, const char *at)
{
    if (at == word)
        return TRUE;
    gboolean follows_drive = at[-1] == ':' && at - word >= 2 && g_ascii_isalpha(at[-2]) &&
                             (at - word == 2 || strchr("=:;\"@ ", at[-3]) != NULL);
    return strchr("=:;\"@", at[-1]) != NULL && !follows_drive;
}

char *wsl_word_for_windows(const char *word, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = word; *at != '\0';) {
        if (*at != '/' || !may_start_path(word, at) || !wsl_is_linux_path(at)) {
            g_string_append_c(out, *at++);
            continue;
        }
        g_autofree char *path = g_strndup(at, strcspn(at, ";\""));
        g_autofree char *spelled = wsl_path_for_windows(path, error);
        if (spelled == NULL)
            return NULL;
        g_string_append(out, spelled);
        at += strlen(path);
    }
    return g_string_free(g_steal_pointer(&out), FALSE);
}

static int folded(char character)
{
    return character == '/' ? '\\' : g_ascii_tolower(character);
}

/* The length of `folder` if `text` starts with a path below it, and else 0. */
static gsize match_folder(const char *text, const char *folder)
{
    gsize length = 0;
    while (folder[length] != '\0' && folded(text[length]) == folded(folder[length]))
        length++;
    return folder[length] == '\0' && folded(text[length]) == '\\' ? length : 0;
}

char *wsl_text_for_linux(const char *text, const char *folder)
{
    g_autofree char *spelled = wsl_path_for_windows(folder, NULL);
    if (spelled == NULL)
        return NULL;
    g_autoptr(GString) older = g_string_new(spelled);
    g_string_replace(older, SHARE, OLD_SHARE, 1);
    g_autoptr(GString) out = g_string_new(NULL);
    gboolean has_path = FALSE;
    while (*text != '\0') {
        gsize length = MAX(match_folder(text, spelled), match_folder(text, older->str));
        if (length == 0) {
            g_string_append_c(out, *text++);
            continue;
        }
        has_path = TRUE;
        g_string_append(out, folder);
        for (text += length; strchr(":\"<>|\r\n", *text) == NULL; text++)
            g_string_append_c(out, *text == '\\' ? '/' : *text);
    }
    return has_path ? g_string_free(g_steal_pointer(&out), FALSE) : NULL;
}

/* The kernel decides by these bytes too. Some compilers for Linux name their output .exe. */
static gboolean is_windows_file(const char *path)
{
    char start[2] = "";
    FILE *file = g_fopen(path, "rb");
    gboolean is = file != NULL && fread(start, 1, 2, file) == 2 && memcmp(start, "MZ", 2) == 0;
    if (file != NULL)
        (void)fclose(file);
    return is;
}

gboolean wsl_is_windows_program(const char *name, const char *const *env, const char *cwd)
{
    const char *path = strchr(name, '/') != NULL ? "." : g_environ_getenv((char **)env, "PATH");
    g_auto(GStrv) folders = g_strsplit(path != NULL ? path : "", ":", -1);
    for (char **folder = folders; *folder != NULL; folder++) {
        g_autofree char *base = g_canonicalize_filename(*folder, cwd);
        g_autofree char *file = g_canonicalize_filename(name, base);
        if (g_file_test(file, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(file, G_FILE_TEST_IS_EXECUTABLE))
            return is_windows_file(file);
    }
    return FALSE;
}

/* Only a word that ends as a Windows program's does is looked for: PATH holds Windows's folders,
 * where a search is slow. */
static gboolean command_starts_windows(const char *command, const char *const *env, const char *cwd)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, NULL))
        return FALSE;
    char **word = words;
    while (*word != NULL && (g_str_equal(*word, "exec") || strchr(*word, '=') != NULL))
        word++;
    g_autofree char *name = *word != NULL ? vars_expand(*word, env, NULL) : NULL;
    return name != NULL && regex_finds("(?i)\\.(exe|com)$", name) &&
           wsl_is_windows_program(name, env, cwd);
}

gboolean wsl_script_starts_windows(const char *text, const char *const *env, const char *cwd)
{
    g_autoptr(GString) joined = g_string_new(text);
    g_string_replace(joined, "\\\n", " ", 0);
    g_auto(GStrv) commands = regex_split("\\n|&&", joined->str);
    for (char **command = commands; *command != NULL; command++) {
        if (command_starts_windows(*command, env, cwd))
            return TRUE;
    }
    return FALSE;
}
