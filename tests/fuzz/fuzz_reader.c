/* A libFuzzer target, built once for each FUZZ_FORMAT; NULL is the choice by content. */
#include "results/results.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_text(const char *text)
{
    g_assert(text == NULL || g_utf8_validate(text, -1, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report =
        results_read_bytes((const char *)data, size, "fuzz", FUZZ_FORMAT, &error);
    g_assert((report == NULL) == (error != NULL));
    for (guint i = 0; report != NULL && i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        g_assert(test->name != NULL && test->status <= CASE_INCONCLUSIVE && test->seconds >= 0);
        const char *const texts[] = {test->name,   test->fixture, test->short_name, test->message,
                                     test->detail, test->file,    test->traits};
        for (gsize t = 0; t < G_N_ELEMENTS(texts); t++)
            check_text(texts[t]);
    }
    return 0;
}
