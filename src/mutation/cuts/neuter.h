/* neuter.h: puts code at the start of the body that follows a line, as each language needs it. */
#ifndef MUTATION_CUTS_NEUTER_H
#define MUTATION_CUTS_NEUTER_H

#include "mutation/rewrite.h"

/* `line` is trimmed. The splice's text is the caller's, and NULL if no body follows. */
Splice neuter_body(const SourceFile *file, SourceRange line, const char *code);

#endif
