/* language.h: the languages whose source proctor reads, one row each. A grammar is constant data,
 * so a language costs nothing until a file of it is parsed. */
#ifndef SOURCE_LANGUAGE_H
#define SOURCE_LANGUAGE_H

#include <tree_sitter/api.h>

typedef enum {
    LANGUAGE_C,
    LANGUAGE_CPP,
    LANGUAGE_CSHARP,
    LANGUAGE_DART,
    LANGUAGE_GO,
    LANGUAGE_JAVA,
    LANGUAGE_JAVASCRIPT,
    LANGUAGE_PYTHON,
    LANGUAGE_RUST,
    LANGUAGE_TYPESCRIPT,
    LANGUAGE_TSX,
    LANGUAGE_COUNT,
} LanguageId;

typedef struct {
    LanguageId id;
    const char *name; /* As people write it: "C#". */
    const TSLanguage *(*grammar)(void);
    const char *extensions[8]; /* Ends in NULL. */
} Language;

const Language *language_get(LanguageId id);
/* By the file's extension, in any letter case. NULL for any other file. */
const Language *language_for_path(const char *path);

#endif
