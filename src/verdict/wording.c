#include "verdict/wording.h"

enum {
    MOST_NAMES_LISTED = 5
};

char *wording_list(const char *const *names, guint count)
{
    GString *text = g_string_new(NULL);
    guint listed = MIN(count, MOST_NAMES_LISTED);
    for (guint i = 0; i < listed; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", names[i]);
    if (listed < count)
        g_string_append_printf(text, " and %u more", count - listed);
    return g_string_free(text, FALSE);
}
