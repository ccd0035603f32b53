#include "artifacts/binary.h"
#include "artifacts/framework.h"

#include "rows.h"

static void test_frameworks(void)
{
    static const struct {
        const char *wanted, *name, *platform;
        gboolean matches;
    } rows[] = {
        {"net48", ".NETFramework,Version=v4.8", NULL, TRUE},
        {"NET4.8", ".NETFramework,Version=v4.8", NULL, TRUE},
        {"net48", ".NETFramework,Version=v4.8.1", NULL, FALSE},
        {"net472", ".NETFramework,Version=v4.7.2", NULL, TRUE},
        {"net40-client", ".NETFramework,Version=v4.0,Profile=Client", NULL, TRUE},
        {"netstandard2.0", ".NETStandard,Version=v2.0", NULL, TRUE},
        {"netstandard2.0", ".NETStandard,Version=v2.1", NULL, FALSE},
        {"netcoreapp3.1", ".NETCoreApp,Version=v3.1", NULL, TRUE},
        {"net8", ".NETCoreApp,Version=v8.0", NULL, TRUE},
        {"net10", ".NETCoreApp,Version=v10.0", NULL, TRUE},
        {".NETCoreApp, Version=v8.0", ".NETCoreApp,Version=v8.0", NULL, TRUE},
        {"net8.0", ".NETCoreApp,Version=v8.0", "Windows7.0", FALSE},
        {"net8.0-windows", ".NETCoreApp,Version=v8.0", NULL, FALSE},
        {"net8.0-windows", ".NETCoreApp,Version=v8.0", "Windows7.0", TRUE},
        {"net8.0-win", ".NETCoreApp,Version=v8.0", "Windows7.0", FALSE},
        {"net8.0-windows10.0.19041", ".NETCoreApp,Version=v8.0", "Windows10.0.19041.0", TRUE},
        {"net8.0-windows10.0.1", ".NETCoreApp,Version=v8.0", "Windows10.0.19041.0", FALSE},
        {"MonoAndroid,Version=v9.0", "MonoAndroid,Version=v9.0", NULL, TRUE},
        {"", ".NETCoreApp,Version=v8.0", NULL, FALSE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *wanted = framework_moniker(rows[i].wanted, NULL);
        g_autofree char *actual = framework_moniker(rows[i].name, rows[i].platform);
        expect_text(rows[i].wanted, framework_matches(wanted, actual) ? actual : NULL,
                    rows[i].matches ? actual : NULL);
    }
}

typedef struct {
    guint at, width;
    guint32 value;
} Field;

static void expect_library(guint8 *bytes, gsize size, const Field *fields, gboolean big_endian,
                           const char *library)
{
    for (; fields->width > 0; fields++) {
        for (guint i = 0; i < fields->width; i++)
            bytes[fields->at + (big_endian ? fields->width - 1 - i : i)] =
                (guint8)(fields->value >> 8 * i);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Image) image = image_open_bytes(bytes, size);
    g_autoptr(Binary) binary = binary_read(image, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(g_hash_table_size(binary->names[NAMES_LIBRARIES]), ==, 1);
    g_assert_true(g_hash_table_contains(binary->names[NAMES_LIBRARIES], library));
}

/* The compilers that the tests install write neither of these two. */
static void test_big_endian_elf32(void)
{
    guint8 bytes[256] = "\177ELF\1\2";
    g_strlcpy((char *)bytes + 201, "libz.so.1", 16);
    static const Field fields[] = {
        {16, 2, 3},  {28, 4, 52},  {42, 2, 32},  {44, 2, 2}, /* The header. */
        {52, 4, 1},  {60, 4, 800}, {68, 4, 256},             /* All of it, loaded at 800. */
        {84, 4, 2},  {88, 4, 128}, {100, 4, 32},             /* The dynamic segment. */
        {128, 4, 1}, {132, 4, 1},  {136, 4, 5},  {140, 4, 1000}, {144, 4, 10}, {148, 4, 16}, {0},
    };
    expect_library(bytes, sizeof bytes, fields, TRUE, "libz.so.1");
}

static void test_delay_loaded_import(void)
{
    guint8 bytes[640] = "MZ";
    g_strlcpy((char *)bytes + 600, "late.dll", 16);
    static const Field fields[] = {
        {60, 4, 64},    {64, 4, 0x4550}, {70, 2, 1},
        {84, 2, 224},                                    /* The file header. */
        {88, 2, 0x10b}, {180, 4, 16},    {288, 4, 4096}, /* The optional one. */
        {320, 4, 128},  {324, 4, 4096},  {328, 4, 128},
        {332, 4, 512}, /* The section. */
        {512, 4, 1},    {516, 4, 4184},  {0},
    };
    expect_library(bytes, sizeof bytes, fields, FALSE, "late.dll");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/artifacts/frameworks", test_frameworks);
    g_test_add_func("/artifacts/big-endian-elf32", test_big_endian_elf32);
    g_test_add_func("/artifacts/delay-loaded-import", test_delay_loaded_import);
    return g_test_run();
}
