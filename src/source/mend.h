/* mend.h: works around sound code that a grammar rejects. */
#ifndef SOURCE_MEND_H
#define SOURCE_MEND_H

#include "source/parse.h"

/* The text for the grammar to read, with every offset as it is; NULL if it needs no mending. */
char *mend_for_grammar(const SourceFile *file);

#endif
