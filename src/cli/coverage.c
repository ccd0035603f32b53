#include "drivers/coverage.h"

#include "base/diag.h"
#include "base/units.h"
#include "cli/command.h"
#include "coverage/totals.h"

static char *out, *base, *min;
static char **reports, **include, **exclude;
static gboolean product_only;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &out,
     "Write Cobertura.xml, lcov.info, summary.md and index.html to DIR", "DIR"},
    {"report", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reports,
     "Write one output: cobertura, lcov, markdown or html", "FORMAT=PATH"},
    {"base", 0, 0, G_OPTION_ARG_FILENAME, &base,
     "Also give the coverage of the lines changed since this branch left REF", "REF"},
    {"include", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &include,
     "Count only the source files that match GLOB", "GLOB"},
    {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &exclude,
     "Leave out the source files that match GLOB", "GLOB"},
    {"product-only", 0, 0, G_OPTION_ARG_NONE, &product_only,
     "Leave out tests, generated files and dependencies, as run --coverage does", NULL},
    {"min", 0, 0, G_OPTION_ARG_STRING, &min, "Fail if less than PERCENT of the lines are covered",
     "PERCENT"},
    {0},
};

static gboolean show(const MergedCoverage *merged, const Invocation *invocation, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (invocation->json) {
        coverage_append_json(text, merged->coverage, merged->changed);
        return cli_print(text, error);
    }
    Canvas canvas = {text, style_wants_color(invocation->color)};
    coverage_show(&canvas, merged->coverage, merged->changed,
                  invocation->quiet     ? COVERAGE_TOTALS_ONLY
                  : invocation->verbose ? COVERAGE_EVERY_FILE
                                        : COVERAGE_SOME_FILES);
    for (guint i = 0; i < merged->outputs->len; i++) {
        const CoverageOutput *output = &g_array_index(merged->outputs, CoverageOutput, i);
        if (output->format != COVERAGE_HTML)
            continue;
        g_autofree char *line = g_strconcat("details: ", output->path, NULL);
        canvas_put_block(&canvas, PAINT_FAINT, "", line, 0);
    }
    return cli_print(text, error);
}

static int judge_minimum(const MergedCoverage *merged, GError **error)
{
    CoverageCount lines = merged->coverage->totals.lines;
    if (coverage_reaches(lines, merged->min))
        return EXIT_PASSED;
    g_autoptr(GString) percent = g_string_new(NULL);
    coverage_append_percent(percent, lines);
    diag_set(error, "%s of the lines are covered, and the minimum is %g%%", percent->str,
             merged->min);
    diag_next(error, "add tests for the lines that are not covered");
    return EXIT_FAILED;
}

static int run_coverage(const Invocation *invocation, GError **error)
{
    MergeCoverageRequest request = {.files = invocation->words,
                                    .config_file = invocation->config_file,
                                    .setting = {include, exclude, out, .min = -1},
                                    .reports = reports,
                                    .base = base,
                                    .product_only = product_only};
    if (request.files[0] == NULL) {
        diag_set(error, "no coverage report given");
        diag_next(error, "name the files to merge, or collect them with: proctor run --coverage");
        return EXIT_BAD_INPUT;
    }
    if (min != NULL && !units_parse_percentage(min, &request.setting.min, error)) {
        diag_at(error, "--min");
        return EXIT_BAD_INPUT;
    }
    g_auto(MergedCoverage) merged = {0};
    int code = merge_coverage(&request, &merged, error);
    if (code != EXIT_PASSED)
        return code;
    return show(&merged, invocation, error) ? judge_minimum(&merged, error) : EXIT_UNTRUSTED;
}

const CliCommand command_coverage = {
    .name = "coverage",
    .usage = "FILE...",
    .summary = "Merge coverage reports, and write them in other formats",
    .options = options,
    .run = run_coverage,
};
