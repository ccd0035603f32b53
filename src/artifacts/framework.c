#include "artifacts/framework.h"

#include <string.h>

#define VERSION_CHARACTERS G_CSET_DIGITS "."

enum {
    FIRST_UNIFIED_VERSION = 5, /* From here on, .NET Core is plain "net". */
};

static const struct {
    const char *spelling, *family;
} families[] = {
    {".netframework,version=v", "net"},
    {".netcoreapp,version=v", "netcoreapp"},
    {".netstandard,version=v", "netstandard"},
    {"netcoreapp", "netcoreapp"},
    {"netstandard", "netstandard"},
    {"net", "net"},
};

static void append_version(GString *moniker, const char *family, const char *version)
{
    guint64 major = g_ascii_strtoull(version, NULL, 10);
    gboolean has_dot = strchr(version, '.') != NULL;
    gboolean is_net = strcmp(family, "net") == 0;
    /* net48 is 4.8, and net10 is 10.0. */
    gboolean is_classic = is_net && (has_dot ? major < FIRST_UNIFIED_VERSION : major > 10);
    gboolean is_unified = strcmp(family, "netcoreapp") == 0 && major >= FIRST_UNIFIED_VERSION;
    g_string_append_printf(moniker, "%s%s", is_unified ? "net" : family, version);
    if (is_classic)
        g_string_replace(moniker, ".", "", 0);
    else if (!has_dot)
        g_string_append(moniker, ".0");
}

char *framework_moniker(const char *name, const char *platform)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autoptr(GString) text = g_string_new(lower);
    g_string_replace(text, " ", "", 0);
    g_string_replace(text, ",profile=", "-", 0);
    for (gsize i = 0; i < G_N_ELEMENTS(families); i++) {
        if (!g_str_has_prefix(text->str, families[i].spelling))
            continue;
        const char *rest = text->str + strlen(families[i].spelling);
        g_autofree char *version = g_strndup(rest, strspn(rest, VERSION_CHARACTERS));
        if (version[0] == '\0')
            break;
        GString *moniker = g_string_new(NULL);
        append_version(moniker, families[i].family, version);
        g_string_append(moniker, rest + strlen(version));
        if (platform != NULL)
            g_string_append_printf(moniker, "-%s", platform);
        return g_string_free(g_string_ascii_down(moniker), FALSE);
    }
    return g_steal_pointer(&lower);
}

/* Without the ".0" parts at the end of its platform's version. */
static char *trim_zeros(const char *moniker)
{
    char *text = g_strdup(moniker);
    while (strchr(text, '-') != NULL && g_str_has_suffix(text, ".0"))
        text[strlen(text) - 2] = '\0';
    return text;
}

gboolean framework_matches(const char *wanted, const char *actual)
{
    g_autofree char *left = trim_zeros(wanted);
    g_autofree char *right = trim_zeros(actual);
    if (!g_str_has_prefix(right, left))
        return FALSE;
    const char *rest = right + strlen(left);
    return rest[0] == '\0' || (strchr(left, '-') != NULL && g_ascii_isalpha(rest[-1]) &&
                               rest[strspn(rest, VERSION_CHARACTERS)] == '\0');
}
