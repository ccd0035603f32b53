/* surroundings.h: digests of what a suite depends on besides the inventory's files. */
#ifndef CHANGES_SURROUNDINGS_H
#define CHANGES_SURROUNDINGS_H

#include "changes/reach.h"

#include <glib.h>

/* Of proctor's own variables, less those that only tell one shell or terminal from another. */
guint64 surroundings_of_environment(void);

/* Looks at each tool once, so it is good for one moment. */
typedef struct Toolbox Toolbox;
Toolbox *toolbox_new(const Inventory *inventory);
void toolbox_free(Toolbox *toolbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolbox, toolbox_free)

/* Of the programs that the suite names, what is installed for them, and the ignored or outside
 * files that it names. */
guint64 toolbox_digest(Toolbox *toolbox, const Reach *reach);

#endif
