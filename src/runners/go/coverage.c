/* Go's own cover profile. */
#include "runners/collector.h"
#include "runners/go/go.h"

static gboolean equip(RunnerJob *job G_GNUC_UNUSED, Step *step, const char *folder,
                      GError **error G_GNUC_UNUSED)
{
    g_autofree char *profile = collector_expect_report(step, folder, "cover.out");
    g_autofree char *option = g_strconcat("-coverprofile=", profile, NULL);
    /* After the user's own options, so that it prevails, but before those of the test program. */
    guint place = 1;
    while (place < step->argv->len &&
           !g_strv_contains((const char *const[]){"-args", "--args", "--", NULL},
                            step->argv->pdata[place]))
        place++;
    step_insert(step, place, option, NULL);
    return TRUE;
}

const Collector go_collector = {
    .next_step = "Go measures only the package under test: to measure others, add "
                 "-coverpkg=./... to `args`",
    .equip = equip,
};
