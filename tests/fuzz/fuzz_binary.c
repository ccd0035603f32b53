/* A libFuzzer target for the readers of assemblies, PE and ELF, and the checks on what they read.
 */
#include "artifacts/checks.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char *names[] = {"*.baml", "Sample.Cor", "c", NULL};
    static const Artifact artifacts[] = {
        {.forbid_references = names},
        {.framework = "net8.0-windows", .namespaces = names, .resources = names},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(Image) image = image_open_bytes(data, size);
    g_autoptr(Binary) binary = binary_read(image, &error);
    g_assert((binary == NULL) == (error != NULL));
    g_autoptr(Report) report = report_new();
    for (gsize i = 0; i < G_N_ELEMENTS(artifacts); i++)
        artifact_check_binary(&artifacts[i], binary, error != NULL ? error->message : NULL, "fuzz",
                              report);
    g_assert(report->cases->len == 12 && (binary != NULL || report_counts(report).passed == 0));
    return 0;
}
