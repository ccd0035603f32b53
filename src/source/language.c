#include "source/language.h"

#include <glib.h>
#include <string.h>

const TSLanguage *tree_sitter_c(void);
const TSLanguage *tree_sitter_c_sharp(void);
const TSLanguage *tree_sitter_cpp(void);
const TSLanguage *tree_sitter_dart(void);
const TSLanguage *tree_sitter_go(void);
const TSLanguage *tree_sitter_java(void);
const TSLanguage *tree_sitter_javascript(void);
const TSLanguage *tree_sitter_python(void);
const TSLanguage *tree_sitter_rust(void);
const TSLanguage *tree_sitter_tsx(void);
const TSLanguage *tree_sitter_typescript(void);

/* In the order of LanguageId. A .h file may be C or C++, and the grammar of C++ reads both. */
static const Language languages[LANGUAGE_COUNT] = {
    {LANGUAGE_C, "C", tree_sitter_c, {"c"}},
    {LANGUAGE_CPP, "C++", tree_sitter_cpp, {"cc", "cpp", "cxx", "h", "hh", "hpp", "hxx"}},
    {LANGUAGE_CSHARP, "C#", tree_sitter_c_sharp, {"cs"}},
    {LANGUAGE_DART, "Dart", tree_sitter_dart, {"dart"}},
    {LANGUAGE_GO, "Go", tree_sitter_go, {"go"}},
    {LANGUAGE_JAVA, "Java", tree_sitter_java, {"java"}},
    {LANGUAGE_JAVASCRIPT, "JavaScript", tree_sitter_javascript, {"js", "mjs", "cjs", "jsx"}},
    {LANGUAGE_PYTHON, "Python", tree_sitter_python, {"py"}},
    {LANGUAGE_RUST, "Rust", tree_sitter_rust, {"rs"}},
    {LANGUAGE_TYPESCRIPT, "TypeScript", tree_sitter_typescript, {"ts", "mts", "cts"}},
    {LANGUAGE_TSX, "TSX", tree_sitter_tsx, {"tsx"}},
};

const Language *language_get(LanguageId id)
{
    return &languages[id];
}

const Language *language_for_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (gsize i = 0; dot != NULL && i < G_N_ELEMENTS(languages); i++) {
        for (const char *const *extension = languages[i].extensions; *extension; extension++) {
            if (g_ascii_strcasecmp(dot + 1, *extension) == 0)
                return &languages[i];
        }
    }
    return NULL;
}
