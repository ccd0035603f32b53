/* inventory.h: whether the lanes together are the whole: each test project that detection finds is
 * in one of them, and in no second. */
#ifndef DRIVERS_INVENTORY_H
#define DRIVERS_INVENTORY_H

#include "config/settings.h"

#include <glib.h>

/* Takes `error`. `is_doubtful`: the set-up may well be meant so. `suite` may be NULL. */
typedef void (*InventoryReport)(const char *suite, GError *error, gboolean is_doubtful,
                                gpointer data);

/* `settings` are what `request` gave. */
void inventory_check(const Settings *settings, const SettingsRequest *request,
                     InventoryReport report, gpointer data);

#endif
