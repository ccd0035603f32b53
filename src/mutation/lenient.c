#include "mutation/lenient.h"

#include "source/language.h"

#include <string.h>

/* GCC has no name for all of them. The first two excuse the names that a compiler lacks. */
static const char *const c_warnings[] = {
    "pragmas",
    "unknown-warning-option",
    "everything",
    "address",
    "aggressive-loop-optimizations",
    "alloc-size-larger-than=",
    "array-bounds",
    "bool-compare",
    "c++-compat",
    "clobbered",
    "conversion",
    "dangling-else",
    "declaration-after-statement",
    "div-by-zero",
    "duplicated-branches",
    "duplicated-cond",
    "empty-body",
    "float-conversion",
    "format",
    "format-overflow",
    "format-truncation",
    "frame-larger-than=",
    "free-nonheap-object",
    "implicit-fallthrough",
    "infinite-recursion",
    "inline",
    "int-in-bool-context",
    "jump-misses-init",
    "logical-not-parentheses",
    "logical-op",
    "maybe-uninitialized",
    "misleading-indentation",
    "multistatement-macros",
    "nonnull",
    "null-dereference",
    "overflow",
    "parentheses",
    "pedantic",
    "restrict",
    "return-local-addr",
    "return-type",
    "shift-count-overflow",
    "sign-compare",
    "sign-conversion",
    "stack-usage=",
    "strict-overflow",
    "stringop-overflow",
    "stringop-overread",
    "stringop-truncation",
    "suggest-attribute=const",
    "suggest-attribute=malloc",
    "suggest-attribute=noreturn",
    "suggest-attribute=pure",
    "tautological-compare",
    "type-limits",
    "uninitialized",
    "unsafe-loop-optimizations",
    "unused-but-set-parameter",
    "unused-but-set-variable",
    "unused-const-variable",
    "unused-function",
    "unused-label",
    "unused-local-typedefs",
    "unused-macros",
    "unused-parameter",
    "unused-result",
    "unused-value",
    "unused-variable",
    "use-after-free",
    "useless-cast",
    NULL,
};

static char *prefix_for_c(void)
{
    GString *text = g_string_new("#if defined __GNUC__ || defined __clang__\n");
    for (const char *const *name = c_warnings; *name != NULL; name++)
        g_string_append_printf(text, "#pragma GCC diagnostic ignored \"-W%s\"\n", *name);
    g_string_append(text, "#elif defined _MSC_VER\n"
                          "#pragma warning(disable: 4100 4101 4127 4189 4505 4701 4702 4715)\n"
                          "#endif\n#line 1\n");
    return g_string_free(text, FALSE);
}

static LanguageId language_of(const MutantFile *file)
{
    const Language *language = language_for_path(file->path);
    return language != NULL ? language->id : LANGUAGE_COUNT;
}

/* After the byte order mark, if there is one. */
static GBytes *with_prefix(const MutantFile *file, GBytes *content, const char *prefix)
{
    MutantFile version = *file;
    version.bytes = content;
    guint32 start =
        file->encoding != NULL ? 2 : (guint32)(g_bytes_get_size(file->bytes) - file->text_length);
    return mutant_file_splice(&version, (ByteRange){start, start}, prefix);
}

/* A fifth of all mutants undo a narrowing of types, and run well all the same. */
static GBytes *without_type_checks(const MutantFile *file, GBytes *content)
{
    static const char line[] = "// @ts-nocheck\n";
    /* These must stay first: Jest reads a file's environment from such a comment. */
    const char *text = file->text + strspn(file->text, " \t\r\n");
    const char *closer = g_str_has_prefix(text, "#!") ? "\n" : "*/";
    const char *end = text[0] == '#' || g_str_has_prefix(text, "/*") ? strstr(text, closer) : NULL;
    if (end == NULL || file->encoding != NULL)
        return with_prefix(file, content, line);
    MutantFile version = *file;
    version.bytes = content;
    guint32 at = (guint32)(g_bytes_get_size(file->bytes) - file->text_length +
                           (gsize)(end - file->text) + strlen(closer));
    return mutant_file_splice(&version, (ByteRange){at, at}, line);
}

static gboolean is_typescript(LanguageId language)
{
    return language == LANGUAGE_TYPESCRIPT || language == LANGUAGE_TSX;
}

guint lenient_added_lines(const MutantFile *file)
{
    return is_typescript(language_of(file)) ? 1 : 0;
}

GBytes *lenient_at_once(const MutantFile *file, GBytes *content)
{
    LanguageId language = language_of(file);
    if (is_typescript(language))
        return without_type_checks(file, content);
    if (language == LANGUAGE_CSHARP)
        return with_prefix(file, content, "#pragma warning disable\n#line 1\n");
    if (language != LANGUAGE_C && language != LANGUAGE_CPP)
        return g_bytes_ref(content);
    g_autofree char *prefix = prefix_for_c();
    return with_prefix(file, content, prefix);
}

/* An error of Rust's own has a number, and a lint has none. */
static gboolean failed_on_lint(const Trial *trial)
{
    g_autoptr(GPtrArray) findings = run_result_all_findings(trial->run);
    for (guint i = 0; i < findings->len; i++) {
        const char *log = ((const Finding *)findings->pdata[i])->detail;
        if (log != NULL && strstr(log, "error[E") != NULL)
            return FALSE;
    }
    return TRUE;
}

/* Not at once, since a file that `include!` reads may have no such attribute. */
GBytes *lenient_after(const MutantFile *file, GBytes *content, const Trial *trial)
{
    if (trial->outcome != TRIAL_NOT_BUILT || language_of(file) != LANGUAGE_RUST ||
        !failed_on_lint(trial))
        return NULL;
    g_autoptr(GBytes) allowed = with_prefix(file, content, "#![allow(warnings, unused)] ");
    GString *text =
        g_string_new_len(g_bytes_get_data(allowed, NULL), (gssize)g_bytes_get_size(allowed));
    g_string_replace(text, "[deny(", "[allow(", 0);
    return g_string_free_to_bytes(text);
}
