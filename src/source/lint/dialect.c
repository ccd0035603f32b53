#include "source/lint/dialect.h"

#include "embedded/source/lint/languages/c.scm.h"
#include "embedded/source/lint/languages/c.words.h"
#include "embedded/source/lint/languages/cpp.scm.h"
#include "embedded/source/lint/languages/csharp.scm.h"
#include "embedded/source/lint/languages/csharp.words.h"
#include "embedded/source/lint/languages/dart.scm.h"
#include "embedded/source/lint/languages/dart.words.h"
#include "embedded/source/lint/languages/go.scm.h"
#include "embedded/source/lint/languages/go.words.h"
#include "embedded/source/lint/languages/java.scm.h"
#include "embedded/source/lint/languages/java.words.h"
#include "embedded/source/lint/languages/javascript.scm.h"
#include "embedded/source/lint/languages/javascript.words.h"
#include "embedded/source/lint/languages/python.scm.h"
#include "embedded/source/lint/languages/python.words.h"
#include "embedded/source/lint/languages/rust.scm.h"
#include "embedded/source/lint/languages/rust.words.h"

typedef struct {
    const char *text;
    Vocabulary *vocabulary;
} Words;

static Words c_words = {embedded_c_words};
static Words javascript_words = {embedded_javascript_words};

static struct {
    Query query;
    Words *words;
} dialects[LANGUAGE_COUNT] = {
    [LANGUAGE_C] = {{"c.scm", {embedded_languages_c_scm}}, &c_words},
    [LANGUAGE_CPP] = {{"cpp.scm", {embedded_languages_cpp_scm, embedded_languages_c_scm}},
                      &c_words},
    [LANGUAGE_CSHARP] = {{"csharp.scm", {embedded_languages_csharp_scm}},
                         &(Words){embedded_csharp_words}},
    [LANGUAGE_DART] = {{"dart.scm", {embedded_languages_dart_scm}}, &(Words){embedded_dart_words}},
    [LANGUAGE_GO] = {{"go.scm", {embedded_languages_go_scm}}, &(Words){embedded_go_words}},
    [LANGUAGE_JAVA] = {{"java.scm", {embedded_languages_java_scm}}, &(Words){embedded_java_words}},
    [LANGUAGE_PYTHON] = {{"python.scm", {embedded_languages_python_scm}},
                         &(Words){embedded_python_words}},
    [LANGUAGE_RUST] = {{"rust.scm", {embedded_languages_rust_scm}}, &(Words){embedded_rust_words}},
    [LANGUAGE_JAVASCRIPT] = {{"javascript.scm", {embedded_languages_javascript_scm}},
                             &javascript_words},
    [LANGUAGE_TYPESCRIPT] = {{"javascript.scm", {embedded_languages_javascript_scm}},
                             &javascript_words},
    [LANGUAGE_TSX] = {{"javascript.scm", {embedded_languages_javascript_scm}}, &javascript_words},
};

Query *dialect_query(const Language *language)
{
    return &dialects[language->id].query;
}

Vocabulary *dialect_vocabulary(const Language *language)
{
    Words *words = dialects[language->id].words;
    if (g_once_init_enter(&words->vocabulary))
        g_once_init_leave(&words->vocabulary, vocabulary_new(words->text));
    return words->vocabulary;
}
