#include "base/vars.h"

#include "base/diag.h"
#include "base/nearest.h"
#include "base/wsl_path.h"
#include "os/path.h"
#include "os/wsl.h"

#include <string.h>

static gsize name_length(const char *text)
{
    if (g_ascii_isdigit(text[0]))
        return 0;
    gsize length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length;
}

static void report_unset(const char *name, const char *const *env, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (; *env != NULL; env++)
        g_ptr_array_add(names, g_strndup(*env, strcspn(*env, "=")));
    g_ptr_array_add(names, NULL);
    const char *near = nearest_word(name, (const char *const *)names->pdata);
    diag_set(error, "the variable $%s is not set", name);
    if (near != NULL)
        diag_next(error, "did you mean $%s? For a plain dollar, write $$", near);
    else
        diag_next(error, "set it, or write $$ for a plain dollar");
}

typedef enum {
    SPELLING_PLAIN,
    SPELLING_WINDOWS,
    SPELLING_WINDOWS_IF_PATH,
} Spelling;

/* Reads what follows the name in braces. Gives its length, or 0 if it is not well formed. */
static gsize read_ending(const char *text, Spelling *spelling)
{
    if (g_str_has_prefix(text, ":windows}"))
        *spelling = SPELLING_WINDOWS;
    else if (g_str_has_prefix(text, ":plain}"))
        *spelling = SPELLING_PLAIN;
    else if (text[0] != '}')
        return 0;
    return strcspn(text, "}") + 1;
}

static gboolean append_spelled(GString *out, const char *value, Spelling spelling,
                               VarsAppend append, GError **error)
{
    gboolean is_wanted = spelling == SPELLING_WINDOWS ||
                         (spelling == SPELLING_WINDOWS_IF_PATH && wsl_is_linux_path(value));
    if (!is_wanted || !(os_is_windows() || os_is_wsl())) {
        append(out, value);
        return TRUE;
    }
    g_autofree char *spelled = os_is_wsl() && value[0] == '/'
                                   ? wsl_path_for_windows(value, error)
                                   : g_strdelimit(g_strdup(value), "/", '\\');
    if (spelled != NULL)
        append(out, spelled);
    return spelled != NULL;
}

static char *expand(const char *text, const char *const *env, VarsAppend append, Spelling usual,
                    GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *dollar; (dollar = strchr(text, '$')) != NULL;) {
        g_string_append_len(out, text, dollar - text);
        gboolean braced = dollar[1] == '{';
        const char *start = dollar + 1 + braced;
        gsize length = name_length(start);
        Spelling spelling = usual;
        gsize ending = braced ? read_ending(start + length, &spelling) : 0;
        if (braced && (length == 0 || ending == 0)) {
            diag_set(error, "'%.40s' is not a variable", dollar);
            diag_next(error, "write ${NAME}, or $$ for a plain dollar");
            return NULL;
        }
        if (length == 0) {
            g_string_append_c(out, '$');
            text = dollar + 1 + (dollar[1] == '$');
            continue;
        }
        g_autofree char *name = g_strndup(start, length);
        const char *value = g_environ_getenv((char **)env, name);
        if (value == NULL) {
            report_unset(name, env, error);
            return NULL;
        }
        if (!append_spelled(out, value, spelling, append, error))
            return NULL;
        text = start + length + ending;
    }
    g_string_append(out, text);
    return g_string_free(g_steal_pointer(&out), FALSE);
}

char *vars_expand_escaped(const char *text, const char *const *env, VarsAppend append,
                          GError **error)
{
    return expand(text, env, append, SPELLING_PLAIN, error);
}

char *vars_expand_for_windows(const char *text, const char *const *env, VarsAppend append,
                              GError **error)
{
    return expand(text, env, append, SPELLING_WINDOWS_IF_PATH, error);
}

static void append_plain(GString *out, const char *value)
{
    g_string_append(out, value);
}

char *vars_expand(const char *text, const char *const *env, GError **error)
{
    return vars_expand_escaped(text, env, append_plain, error);
}

char **vars_expand_all(char *const *texts, const char *const *env, GError **error)
{
    guint count = texts != NULL ? g_strv_length((char **)texts) : 0;
    g_auto(GStrv) expanded = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        expanded[i] = vars_expand(texts[i], env, error);
        if (expanded[i] == NULL)
            return NULL;
    }
    return g_steal_pointer(&expanded);
}
