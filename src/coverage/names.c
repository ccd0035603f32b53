#include "coverage/names.h"

#include <string.h>

gboolean name_is_windows(const char *name)
{
    return g_ascii_isalpha(name[0]) && name[1] == ':' && (name[2] == '/' || name[2] == '\0');
}

gboolean name_is_absolute(const char *name)
{
    return name[0] == '/' || name_is_windows(name);
}

gboolean name_is_inner(const char *name)
{
    return !name_is_absolute(name) && !g_str_has_prefix(name, "../") && strcmp(name, "..") != 0;
}

static char *without_scheme(const char *name)
{
    gboolean is_address = g_str_has_prefix(name, "file://");
    char *plain = is_address ? g_uri_unescape_string(name + strlen("file://"), NULL) : NULL;
    plain = g_strdelimit(plain != NULL ? plain : g_strdup(name), "\\", '/');
    gsize skipped = g_str_has_prefix(plain, "//?/") ? 4 : plain[0] == '/';
    if (name_is_windows(plain + skipped))
        memmove(plain, plain + skipped, strlen(plain + skipped) + 1);
    if (name_is_windows(plain))
        plain[0] = g_ascii_toupper(plain[0]);
    return plain;
}

/* As nearly every name is. Some others are too. */
static gboolean is_tidy(const char *name)
{
    return name[0] != '.' && strpbrk(name, ":\\") == NULL && strstr(name, "/.") == NULL &&
           strstr(name, "//") == NULL && !g_str_has_suffix(name, "/");
}

char *name_tidy(const char *name)
{
    if (is_tidy(name))
        return g_strdup(name);
    g_autofree char *plain = without_scheme(name);
    gsize fixed = name_is_windows(plain) ? MIN(strlen(plain), 3) : plain[0] == '/';
    gboolean absolute = fixed > 0;
    GString *tidy = g_string_new_len(plain, (gssize)fixed);
    for (const char *part = plain + fixed; *part != '\0'; part += *part == '/') {
        gsize length = strcspn(part, "/");
        gboolean goes_up = length == 2 && part[0] == '.' && part[1] == '.';
        if (goes_up && (absolute || tidy->len > fixed)) {
            const char *slash = strrchr(tidy->str + fixed, '/');
            g_string_truncate(tidy, slash != NULL ? (gsize)(slash - tidy->str) : fixed);
        } else if (length > 1 || (length == 1 && part[0] != '.')) {
            if (tidy->len > 0 && tidy->str[tidy->len - 1] != '/')
                g_string_append_c(tidy, '/');
            g_string_append_len(tidy, part, (gssize)length);
            fixed = goes_up ? tidy->len : fixed;
        }
        part += length;
    }
    return g_string_free(tidy, FALSE);
}

char *name_join(const char *folder, const char *name)
{
    if (*folder == '\0' || name_is_absolute(name))
        return g_strdup(name);
    g_autofree char *joined = g_strconcat(folder, "/", name, NULL);
    return name_is_inner(name) && !g_str_has_suffix(folder, "/") ? g_steal_pointer(&joined)
                                                                 : name_tidy(joined);
}

const char *name_below(const char *folder, const char *name)
{
    gsize length = strlen(folder) - g_str_has_suffix(folder, "/");
    int order = name_is_windows(folder) ? g_ascii_strncasecmp(folder, name, length)
                                        : strncmp(folder, name, length);
    return order == 0 && name[length] == '/' ? name + length + 1 : NULL;
}

const char *name_next_tail(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash != NULL ? slash + 1 : NULL;
}

gboolean name_is_dependency(const char *name)
{
    static const char *const starts[] = {"/usr/include/",  "/usr/lib", "/usr/local/include/",
                                         "/usr/local/go/", "/rustc/",  "/nix/store/"};
    static const char *const folders[] = {
        "node_modules/", "site-packages/", "dist-packages/", ".cargo/", ".rustup/", ".nuget/",
        ".pub-cache/",   ".conan",         "pkg/mod/",       "_deps/",  "gems/",    ".venv/"};
    for (gsize i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (g_str_has_prefix(name, starts[i]))
            return TRUE;
    }
    for (const char *tail = name; tail != NULL; tail = name_next_tail(tail)) {
        for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
            if (tail[0] == folders[i][0] && g_str_has_prefix(tail, folders[i]))
                return TRUE;
        }
    }
    return FALSE;
}
