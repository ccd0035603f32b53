/* case_index.h: from the name of a reported case to the test in source that it is a run of.
 *
 * Tools add rows, types and subtests to a name, and report formats spell its parts differently, so
 * names are compared word by word where they are not equal. Threads may share an index. */
#ifndef SOURCE_CASE_INDEX_H
#define SOURCE_CASE_INDEX_H

#include "source/discover.h"

typedef struct CaseIndex CaseIndex;

/* Borrows the SourceTest * in `tests`. */
CaseIndex *case_index_new(const GPtrArray *tests);
void case_index_free(CaseIndex *index); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaseIndex, case_index_free)

/* The SourceTest * that fit the name best, owned by the index; NULL if none fits. */
const GPtrArray *case_index_find(const CaseIndex *index, const char *name);

/* The words of a name, joined by spaces, without what stands in brackets. */
char *case_name_words(const char *name);

static inline gboolean is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (guchar)byte >= 0x80;
}

#endif
