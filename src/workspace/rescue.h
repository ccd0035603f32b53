/* rescue.h: where things go before proctor overwrites or removes them. Proctor never removes what
 * is saved there. The folder is made when the first thing arrives. */
#ifndef WORKSPACE_RESCUE_H
#define WORKSPACE_RESCUE_H

#include <glib.h>

#define RESCUE_FILES "files"   /* From the working tree. */
#define RESCUE_GIT "git"       /* From git folders. */
#define RESCUE_STAGED "staged" /* What the index held. */

/* Set `top` and `label`, both borrowed, and leave the rest zero. */
typedef struct {
    const char *top;
    const char *label; /* Such as a suite's name; may be NULL. */
    char *folder;      /* NULL until something is saved. */
} Rescue;

void rescue_clear(Rescue *rescue);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rescue, rescue_clear)

gboolean rescue_open(Rescue *rescue, GError **error);
/* Where `path` belongs under `part` of the open folder. */
char *rescue_place_for(const Rescue *rescue, const char *part, const char *path);
/* Moves whatever is at `path` there. After a failure it is still whole, in one place or both. */
gboolean rescue_take(Rescue *rescue, const char *part, const char *path, GError **error);

/* Says where the things are and how to get them back; NULL if nothing was saved. */
char *rescue_describe(const Rescue *rescue);

#endif
