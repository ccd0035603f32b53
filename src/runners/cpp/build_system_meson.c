#include "runners/cpp/build_system.h"

#include "base/json.h"
#include "runners/cpp/coverage_build.h"
#include "tree/contains.h"
#include "tree/find.h"

static void meson_read_origin(const char *folder, char **source, char **build)
{
    g_autofree char *path = g_build_filename(folder, "meson-info", "meson-info.json", NULL);
    g_autoptr(Json) info = json_read_file(path, NULL);
    *source = g_strdup(json_text(json_member(info, "directories"), "source"));
    *build = g_strdup(json_text(json_member(info, "directories"), "build"));
}

static const char *meson_program(const RunnerJob *job)
{
    return job->program != NULL && g_str_has_suffix(job->program[0], "meson") ? job->program[0]
                                                                              : "meson";
}

static Step *meson_configure(const RunnerJob *job, const char *source, const char *folder,
                             const char *configuration)
{
    Step *step = step_new();
    step_add(step, meson_program(job), "setup", folder, source, NULL);
    if (configuration != NULL)
        step_add_printf(step, "--buildtype=%s", configuration);
    return step;
}

static Step *meson_make(const RunnerJob *job, const char *folder, const char *configuration)
{
    (void)configuration;
    g_autofree char *ninja = runner_job_find_program(job, "ninja");
    g_autofree char *rules = g_build_filename(folder, "build.ninja", NULL);
    /* Programs that only the tests need are not part of "all". */
    gboolean has_test_target = tree_file_contains(rules, "\nbuild meson-test-prereq:");
    Step *step = step_new();
    if (ninja != NULL && tree_has_file(folder, "build.ninja")) {
        step_add(step, "ninja", "-C", folder, "all", has_test_target ? "meson-test-prereq" : NULL,
                 NULL);
    } else {
        step_add(step, meson_program(job), "compile", "-C", folder,
                 has_test_target ? "--ninja-args=all,meson-test-prereq" : NULL, NULL);
    }
    if (job->build_jobs != 0)
        step_add_printf(step, "-j%u", job->build_jobs);
    return step;
}

const BuildSystem build_system_meson = {
    .project_file = "meson.build",
    .scripts = "**/meson.build",
    .test_sign = "(?im)^[^#\\n]*\\b(test)\\s*\\(",
    .marker = "meson-private",
    .generated = "meson-private/meson_test_setup.dat",
    .read_origin = meson_read_origin,
    .configure = meson_configure,
    .make = meson_make,
    .instrument = coverage_build_meson,
};
