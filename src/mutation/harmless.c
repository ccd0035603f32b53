#include "mutation/harmless.h"

#include "mutation/lenient.h"
#include "source/language.h"

/* It offends a formatter or a linter among the tests, which would otherwise seem to kill mutants.
 * ESLint as a rule lets empty lines pass, but no constant condition. */
static const char *harmless_ending(const MutantFile *file)
{
    const Language *language = language_for_path(file->path);
    LanguageId id = language != NULL ? language->id : LANGUAGE_COUNT;
    return id == LANGUAGE_JAVASCRIPT || id == LANGUAGE_TYPESCRIPT || id == LANGUAGE_TSX
               ? "\n\nif (false) {}\n"
               : "\n\n";
}

GBytes *harmless_version(const MutantFile *file, GBytes *content)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    g_autofree char *text = NULL;
    MutantFile version = *file;
    version.bytes = content;
    if (file->encoding == NULL) {
        gsize mark = g_bytes_get_size(file->bytes) - file->text_length;
        version.text_length = size - mark;
        version.text = text = g_strndup(bytes + mark, size - mark);
    }
    ByteRange end = {(guint32)size, (guint32)size};
    g_autoptr(GBytes) longer = mutant_file_splice(&version, end, harmless_ending(file));
    return lenient_at_once(&version, longer);
}
