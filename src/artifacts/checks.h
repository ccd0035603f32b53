/* checks.h: turns what must hold of a file into cases, one for each check. */
#ifndef ARTIFACTS_CHECKS_H
#define ARTIFACTS_CHECKS_H

#include "artifacts/binary.h"
#include "model/artifact.h"
#include "model/report.h"

/* `artifact` is expanded. The file is read at `path`, and is called `name` in the cases. A file
 * that is missing or not of its kind fails every check, since none could be made. */
void artifact_check_file(const Artifact *artifact, const char *path, const char *name,
                         Report *report);
/* The same for a file that is read already, or that could not be, for the reason `why_not`. */
void artifact_check_binary(const Artifact *artifact, const Binary *binary, const char *why_not,
                           const char *name, Report *report);

#endif
