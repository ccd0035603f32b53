#include "report/outlet.h"

#include "base/diag.h"

#include <errno.h>

enum {
    MOST_HELD_BYTES = 256 * 1024,
    SLOW_READER_MS = 1000,
};

/* Gives FALSE if the reader ran out of patience. */
static gboolean write_held(Outlet *outlet, gsize length, int patience_ms)
{
    size_t written = 0;
    int failure = outlet->error;
    if (failure == 0 && length > 0)
        failure =
            os_terminal_write(outlet->stream, outlet->held->str, length, patience_ms, &written);
    if (failure != 0 && failure != ETIMEDOUT)
        outlet->error = failure;
    g_string_erase(outlet->held, 0, outlet->error != 0 ? -1 : (gssize)written);
    if (written > 0)
        outlet->stalled = FALSE;
    return failure != ETIMEDOUT;
}

void outlet_offer(Outlet *outlet)
{
    write_held(outlet, outlet->held->len, 0);
}

gboolean outlet_make_room(Outlet *outlet)
{
    if (outlet->held->len > MOST_HELD_BYTES)
        outlet->stalled = !write_held(outlet, outlet->held->len - MOST_HELD_BYTES,
                                      outlet->stalled ? 0 : SLOW_READER_MS);
    return outlet->held->len <= MOST_HELD_BYTES && outlet->error == 0;
}

gboolean outlet_drain(Outlet *outlet, int patience_ms, GError **error)
{
    if (!write_held(outlet, outlet->held->len, patience_ms))
        outlet->error = ETIMEDOUT;
    if (outlet->error == 0)
        return TRUE;
    const char *name = outlet->stream == OS_STDOUT ? "standard output" : "standard error";
    if (outlet->error == ETIMEDOUT)
        diag_set(error, "cannot write to %s: nothing reads it", name);
    else
        diag_set_errno(error, outlet->error, "cannot write to %s", name);
    return diag_next(error, "check the program or the disk that it goes to");
}
