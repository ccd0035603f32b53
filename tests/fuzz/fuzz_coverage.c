/* A libFuzzer target, built once for each FUZZ_FORMAT of coverage. What is read must be consistent,
 * and come back the same from the LCOV that proctor writes of it. */
#include "coverage/names.h"
#include "coverage/reading.h"
#include "report/coverage/writers.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Reading *read_bytes(const char *bytes, gsize length)
{
    g_autoptr(TextSource) source = text_open_bytes(bytes, length, "fuzz");
    g_autoptr(GError) error = NULL;
    CoverageOutcome outcome;
    Reading *reading = reading_new(source, &outcome, &error);
    g_assert((reading == NULL) == (error != NULL));
    return reading;
}

static void check_file(CoverageFile *file)
{
    g_free(name_tidy(file->path));
    coverage_file_total(file);
    for (guint i = 0; i < file->lines->len; i++) {
        g_assert(coverage_line(file, i)->branches_covered <= coverage_line(file, i)->branches);
        g_assert(i == 0 || coverage_line(file, i - 1)->number < coverage_line(file, i)->number);
    }
    if (file->totals.lines.total == 0)
        return;
    g_free(file->path);
    file->path = g_strdup("a");
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, file);
    OutFile *out = out_file_in_memory();
    coverage_write_lcov(out, &(Coverage){.files = files}, NULL);
    g_autoptr(Reading) again = read_bytes(out->text->str, out->text->len);
    out_file_close(out, NULL);
    g_assert(again != NULL && again->files->len == 1);
    CoverageFile *copy = ((ReadFile *)again->files->pdata[0])->file;
    coverage_file_total(copy);
    g_assert(memcmp(&copy->totals, &file->totals, sizeof file->totals) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Reading) reading = read_bytes((const char *)data, size);
    if (reading != NULL && strcmp(reading->format, FUZZ_FORMAT) != 0)
        return -1;
    for (guint i = 0; reading != NULL && i < reading->files->len; i++)
        check_file(((ReadFile *)reading->files->pdata[i])->file);
    return 0;
}
