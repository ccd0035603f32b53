/* trx.h: writes the TRX report that `dotnet test` would have, for a run that went without it. */
#ifndef RUNNERS_DOTNET_TRX_H
#define RUNNERS_DOTNET_TRX_H

#include "model/report.h"

/* No verdict rests on the file, so a failure to write it is not reported. */
void dotnet_write_trx(const char *path, const char *assembly, const Report *report);

#endif
