#include "artifacts/binary.h"

#include "artifacts/elf.h"
#include "artifacts/pe.h"
#include "base/diag.h"

enum {
    START_SIZE = 64,
    MOST_NAMES_MIB = 64,
};

/* What is found in a binary's place by mistake. */
static const struct {
    const char *start, *what;
} lookalikes[] = {
    {"version https://git-lfs", "a Git LFS pointer (run `git lfs pull`)"},
    {"PK\3\4", "a zip archive"},
    {"!<arch>", "a static library"},
    {"\xcf\xfa\xed\xfe", "a Mach-O file"},
    {"\xca\xfe\xba\xbe", "a Mach-O or Java class file"},
    {"BSJB", "a portable PDB"},
    {"#!", "a script"},
};

static gboolean refuse_foreign(Span start, GError **error)
{
    if (start.size == 0)
        return diag_set(error, "the file is empty");
    const char *what = g_utf8_validate_len((const char *)start.data, start.size, NULL)
                           ? "text"
                           : "of an unknown format";
    for (gsize i = 0; i < G_N_ELEMENTS(lookalikes); i++) {
        if (span_starts_with(start, lookalikes[i].start))
            what = lookalikes[i].what;
    }
    return diag_set(error, "the file is %s, not a .NET assembly or a PE or ELF file", what);
}

Binary *binary_read(Image *image, GError **error)
{
    Span start;
    if (!image_read(image, 0, MIN(image_size(image), START_SIZE), "its start", &start, error))
        return NULL;
    g_autoptr(Binary) binary = g_new0(Binary, 1);
    for (NameList list = 0; list < NAMES_COUNT; list++)
        binary->names[list] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gboolean is_read = span_starts_with(start, "MZ")        ? pe_read(image, binary, error)
                       : span_starts_with(start, "\177ELF") ? elf_read(image, binary, error)
                                                            : refuse_foreign(start, error);
    return is_read ? g_steal_pointer(&binary) : NULL;
}

void binary_free(Binary *binary)
{
    if (binary == NULL)
        return;
    for (NameList list = 0; list < NAMES_COUNT; list++)
        g_hash_table_unref(binary->names[list]);
    g_free(binary->framework);
    g_free(binary->platform);
    g_free(binary);
}

gboolean binary_add_name(Binary *binary, NameList list, const char *name, GError **error)
{
    if (name == NULL)
        return image_damaged(error, "a name lies outside its table, or has no end");
    if (name[0] == '\0' || g_hash_table_contains(binary->names[list], name))
        return TRUE;
    binary->names_size += strlen(name);
    if (binary->names_size > (gsize)MOST_NAMES_MIB << 20)
        return diag_set(error, "the file has over %d MiB of names", MOST_NAMES_MIB);
    g_hash_table_add(binary->names[list], g_utf8_make_valid(name, -1));
    return TRUE;
}
