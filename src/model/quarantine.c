#include "model/quarantine.h"

static void entry_clear(gpointer data)
{
    Quarantine *entry = data;
    char *texts[] = {entry->test, entry->suite, entry->reason, entry->until, entry->place};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

GArray *quarantine_list_new(void)
{
    GArray *entries = g_array_new(FALSE, TRUE, sizeof(Quarantine));
    g_array_set_clear_func(entries, entry_clear);
    return entries;
}
