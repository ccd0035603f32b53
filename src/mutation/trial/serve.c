/* The process of one trial. It shuts itself in, so the engine and the runners see the same files as
 * the tests do, and need to know nothing of mutants. */
#include "host/windows_side.h"
#include "mutation/trial.h"

#include "base/diag.h"
#include "mutation/trial/edits.h"
#include "mutation/trial/order.h"
#include "mutation/trial/rounds.h"
#include "mutation/trial/warden.h"
#include "os/keeper.h"
#include "os/terminal.h"
#include "verdict/verdict.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static gboolean confine(const OsConfinement *plan, GError **error)
{
    const char *what = NULL;
    int code = plan->folders != NULL ? os_confine(plan, &what) : 0;
    if (plan->folders != NULL)
        windows_side_forbid();
    if (code == ENOSYS)
        return diag_set(error, "cannot confine the tests: this system has no %s", what);
    return code == 0 ||
           diag_set_errno(error, code, "cannot confine the tests, which takes %s", what);
}

static void say(const char *text, gsize length)
{
    size_t written;
    (void)os_terminal_write(OS_STDOUT, text, length, -1, &written);
}

/* Returns only in the keeper, or after a failure. */
static gboolean become_keeper(GError **error)
{
    int code = 0;
    OsKeeperRole role = os_keeper_split(&(OsKeeperOptions){0}, &code);
    if (role == OS_KEEPER_FAILED)
        return diag_set_errno(error, code, "cannot start a trial");
    if (role != OS_KEEPER_IS_SELF)
        _Exit(role == OS_KEEPER_EXITED ? code : EXIT_SIGNAL_BASE + code);
    say(TRIAL_READY, strlen(TRIAL_READY));
    return TRUE;
}

static gboolean obey(const TrialOrder *order, const char *folder, Trial *trial, TrialEnding *ending,
                     GError **error)
{
    ending->is_unconfined = !confine(&order->confinement, error);
    if (ending->is_unconfined || order->only_probes)
        return !ending->is_unconfined;
    if (order->is_session)
        return warden_serve(order, folder, error);
    return edits_apply(order->request.edits, order->request.edit_count, NULL, error) &&
           become_keeper(error) && rounds_run(order, trial, ending, error);
}

static gboolean serve(const char *folder)
{
    g_autoptr(GPtrArray) storage =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(Trial) trial = trial_new();
    g_autoptr(GError) error = NULL;
    TrialOrder order = {0};
    TrialEnding ending = {0};
    if (!order_read(folder, &order, storage, &error) ||
        !obey(&order, folder, trial, &ending, &error)) {
        findings_add_error(trial->run->findings, FINDING_NOT_STARTED, error);
        verdict_judge_builds(trial->run, &(Policy){0});
    }
    g_autoptr(GString) answer = g_string_new(NULL);
    answer_write(answer, trial, &ending);
    say(answer->str, answer->len);
    return !ending.is_unconfined;
}

void trial_serve_if_asked(int argc, char **argv)
{
    if (argc != 3 || strcmp(argv[1], TRIAL_PROGRAM_WORD) != 0)
        return;
    /* Half confined, it may be unable to do what an orderly exit does. */
    if (!serve(argv[2]))
        _Exit(EXIT_REFUSED);
    exit(EXIT_PASSED);
}
