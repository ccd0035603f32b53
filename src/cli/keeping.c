#include "cli/keeping.h"

#include "base/diag.h"

int cli_keep(const OsKeeperOptions *options, KeptWork work, const RunRequest *request,
             const Invocation *invocation, GError **error)
{
    int code = 0;
    switch (os_keeper_split(options, &code)) {
    case OS_KEEPER_IS_SELF:
        return work(request, invocation, error);
    case OS_KEEPER_EXITED:
        return code;
    case OS_KEEPER_KILLED:
        cli_recover_journals();
        diag_set(error, "the run was ended outright by %s, and has no verdict",
                 os_signal_name(code));
        diag_next(error, "'proctor show' has what it had found; run it again");
        return EXIT_UNTRUSTED;
    default:
        diag_set_errno(error, code, "cannot start the run");
        diag_next(error, "end some processes, or raise the limit on them");
        return EXIT_REFUSED;
    }
}
