/* stamp.h: tells when `dotnet build` would have nothing to do, which takes it seconds to find out.
 *
 * The stamp covers every file of the project, built ones too, and the commit. It is written only
 * for a build that can read nothing else, so any doubt means another build. */
#ifndef RUNNERS_DOTNET_STAMP_H
#define RUNNERS_DOTNET_STAMP_H

#include <glib.h>

gboolean dotnet_stamp_holds(const char *stamp, const char *root);
/* After a build of `modules` (DotnetModule *) that began at `began_us`, since 1970. */
void dotnet_stamp_write(const char *stamp, const char *root, const GPtrArray *modules,
                        gint64 began_us);

#endif
