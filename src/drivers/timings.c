#include "drivers/timings.h"

#include "base/diag.h"
#include "drivers/stored_runs.h"
#include "store/bundle.h"
#include "store/timings.h"

gboolean timings_update(const char *root, char *const *runs, TimingsUpdate *update, GError **error)
{
    g_autoptr(Timings) timings = timings_read(root, error);
    if (timings == NULL)
        return FALSE;
    char *const latest[] = {"latest", NULL};
    if (runs[0] == NULL)
        runs = latest;
    for (; *runs != NULL; runs++) {
        g_autofree char *folder = bundle_find(root, *runs, error);
        g_autoptr(StoredRun) stored = folder != NULL ? stored_runs_open(root, folder, error) : NULL;
        if (stored == NULL)
            return FALSE;
        for (guint i = 0; i < stored->run->suites->len; i++) {
            if (timings_learn(timings, stored->run->suites->pdata[i]))
                update->timed++;
            else
                update->passed_over++;
        }
    }
    if (update->timed > 0)
        return timings_write(timings, error);
    diag_set(error, "no suite ran whole in that run, so it has no times");
    return diag_next(error, "name a run with no filter, or the merge of all its shards");
}
