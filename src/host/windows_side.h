/* windows_side.h: under WSL, proctor's reach into Windows. It goes through one agent, proctor.exe,
 * which starts when it is first needed. Any thread. */
#ifndef HOST_WINDOWS_SIDE_H
#define HOST_WINDOWS_SIDE_H

#include "os/neighbours.h"
#include "os/wsl_wire.h"

#include <glib.h>

/* FALSE, with the cause and a next step, if there is no agent. It does not come back before
 * windows_side_close(). */
gboolean windows_side_reach(GError **error);
/* Ends the agent, and with it all that it still holds. */
void windows_side_close(void);

/* Each of these gives FALSE if there is no agent. */
gboolean windows_side_begin(const char *mark, const OsCommand *command);
gboolean windows_side_ask(WslRequestKind kind, const char *mark, gint64 value, WslReply *reply);
/* As in os/neighbours.h, for the processes of Windows. */
gboolean windows_side_visit(OsNeighbourVisitor visit, void *data);
gboolean windows_side_is_foreign(long pid);

/* Says that this process has private mounts, for good. Windows programs do not see those. */
void windows_side_forbid(void);
gboolean windows_side_is_forbidden(void);

#endif
