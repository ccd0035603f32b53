/* dialect.h: what lint knows of each language: one row, a query and a vocabulary, both in
 * languages/. The query gives the structure; sketch.c lists the captures that it may use. */
#ifndef SOURCE_LINT_DIALECT_H
#define SOURCE_LINT_DIALECT_H

#include "source/lint/vocabulary.h"
#include "source/query.h"

Query *dialect_query(const Language *language);
/* Languages whose code can call each other, such as C and C++, give the same one. */
Vocabulary *dialect_vocabulary(const Language *language);

#endif
