/* vocabulary.h: what the test frameworks of a language call things.
 *
 * A .words file has sections. Each is a `[name]` and then regular expressions, one a line, any of
 * which may match. `$name` stands for another section. A language's sections add to those of
 * common.words, which says what each one means. Threads may share a vocabulary. */
#ifndef SOURCE_LINT_VOCABULARY_H
#define SOURCE_LINT_VOCABULARY_H

#include "source/lint/code.h"

/* What a chain of calls and members is, going by its shape. Each has a section. */
typedef enum {
    ROLE_ASSERTION = 1 << 0,
    ROLE_MOCK_CHECK = 1 << 1,
    ROLE_ASYNC_ASSERTION = 1 << 2,
    ROLE_UNFINISHED = 1 << 3,
    ROLE_DEFERRED = 1 << 4,
    ROLE_ASSUMPTION = 1 << 5,
    ROLE_SKIP = 1 << 6,
    ROLE_TEARDOWN = 1 << 7,
    ROLE_SCRIPT = 1 << 8, /* No chain: a string that holds code which asserts. */
    ROLE_ANY_CHECK = ROLE_ASSERTION | ROLE_MOCK_CHECK,
} Roles;

typedef struct Vocabulary Vocabulary;

/* Lives until the program ends. A pattern that does not compile is a bug, and aborts. */
Vocabulary *vocabulary_new(const char *words);

Roles vocabulary_roles(Vocabulary *vocabulary, const char *shape);
gboolean vocabulary_has(Vocabulary *vocabulary, const char *section);
/* Whether the section matches somewhere in `text`. */
gboolean vocabulary_matches(Vocabulary *vocabulary, const char *section, const char *text);

/* Where a section matched, and its groups `a` and `b`, which are empty if they took no part. */
typedef struct {
    SourceRange whole, a, b;
} Phrase;

/* Looks at nothing outside `within`, so that ^ and $ are its ends. `found` may be NULL. */
gboolean vocabulary_find(Vocabulary *vocabulary, const char *section, const Code *code,
                         SourceRange within, Phrase *found);

#endif
