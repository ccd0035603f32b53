/* rustc's -C instrument-coverage, in a target folder of its own. A wrapper adds the flag for the
 * workspace's crates alone; RUSTFLAGS would displace the flags of the project's Cargo settings. */
#include "base/diag.h"
#include "base/json.h"
#include "runners/collector.h"
#include "runners/llvm_cov.h"
#include "runners/rust/cargo.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

static const char how_to_install[] =
    "install the LLVM tools of this Rust: rustup component add llvm-tools";

static char *write_wrapper(const char *folder)
{
    gboolean is_windows = G_DIR_SEPARATOR == '\\';
    char *path = collector_put_file(folder, is_windows ? "rustc-coverage.cmd" : "rustc-coverage",
                                    is_windows ? "@%* -C instrument-coverage\n"
                                               : "#!/bin/sh\nexec \"$@\" -C instrument-coverage\n",
                                    NULL);
    if (path != NULL)
        (void)g_chmod(path, 0755);
    return path;
}

static void set_environment(const RunnerJob *job, char ***env)
{
    g_autofree char *shared = g_build_filename(job->state_folder, "build", NULL);
    /* What is built in a copy of the workspace has the copy's paths in it, and must end with it. */
    g_autofree char *target = g_build_filename(job->root, ".proctor/build/cargo-coverage", NULL);
    g_autofree char *wrapper = write_wrapper(shared);
    g_autofree char *unwanted = g_build_filename(target, "unwanted.profraw", NULL);
    if (wrapper == NULL)
        return;
    *env = g_environ_setenv(*env, "RUSTC_WORKSPACE_WRAPPER", wrapper, TRUE);
    *env = g_environ_setenv(*env, "CARGO_TARGET_DIR", target, TRUE);
    /* Build scripts and listings would leave theirs among the sources. */
    *env = g_environ_setenv(*env, "LLVM_PROFILE_FILE", unwanted, TRUE);
}

static gboolean equip(RunnerJob *job G_GNUC_UNUSED, Step *step, const char *folder,
                      GError **error G_GNUC_UNUSED)
{
    llvm_cov_equip(step, folder);
    return TRUE;
}

/* Takes `step`. NULL on failure. */
static char *ask(RunnerJob *job, Step *step, const char *folder, GError **error)
{
    g_autoptr(Step) owned = step;
    g_autofree char *path = g_build_filename(folder, "answer", NULL);
    char *answer = NULL;
    (void)g_remove(path);
    if (collector_run(job, owned, path, error))
        g_file_get_contents(path, &answer, NULL, error);
    return answer;
}

static char *ask_rustc(RunnerJob *job, const char *question, const char *folder)
{
    const char *chosen = runner_job_getenv(job, "RUSTC");
    Step *step = step_new();
    step_add(step, chosen != NULL ? chosen : "rustc", NULL);
    if (job->program[1] != NULL && job->program[1][0] == '+')
        step_add(step, job->program[1], NULL);
    step_add(step, question, NULL);
    return ask(job, step, folder, NULL);
}

static gboolean export(RunnerJob *job, const GPtrArray *programs, const char *folder,
                       const char *report, GError **error)
{
    static const char label[] = "LLVM version: ";
    if (programs->len == 0 || !llvm_cov_has_profiles(folder))
        return diag_set(error, "no test program left a profile");
    g_autofree char *libraries = ask_rustc(job, "--print=target-libdir", folder);
    g_autofree char *own =
        libraries != NULL ? g_canonicalize_filename("../bin", g_strchomp(libraries)) : NULL;
    g_autofree char *facts = ask_rustc(job, "-vV", folder);
    const char *version = facts != NULL ? strstr(facts, label) : NULL;
    LlvmTools tools = {own, version != NULL ? (guint)strtoul(version + strlen(label), NULL, 10) : 0,
                       how_to_install};
    return llvm_cov_export(job, &tools, folder, programs, report, error);
}

/* The target folder also has the programs of earlier builds, so Cargo is asked. */
static gboolean gather_cargo(RunnerJob *job, const char *folder, const char *report, GError **error)
{
    Step *step = cargo_build_step(job);
    step_add(step, "--message-format=json", NULL);
    g_autofree char *answer = ask(job, step, folder, error);
    if (answer == NULL)
        return FALSE;
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_autoptr(Json) message = json_read_line(*line, strlen(*line));
        if (json_text(message, "executable") != NULL)
            g_ptr_array_add(programs, g_strdup(json_text(message, "executable")));
    }
    return export(job, programs, folder, report, error);
}

static void add_paths(GPtrArray *programs, const Json *listing)
{
    const Json *build = json_member(listing, "rust-build-meta");
    Json *tests = json_member(listing, "rust-binaries");
    Json *others = json_member(build, "non-test-binaries");
    if (!json_object_is_type(tests, json_type_object) ||
        !json_object_is_type(others, json_type_object))
        return;
    json_object_object_foreach(tests, id, test)
    {
        (void)id;
        if (json_text(test, "binary-path") != NULL)
            g_ptr_array_add(programs, g_strdup(json_text(test, "binary-path")));
    }
    json_object_object_foreach(others, package, list)
    {
        (void)package;
        for (gsize i = 0; i < json_length(list); i++) {
            if (json_text_is(json_item(list, i), "kind", "bin-exe"))
                g_ptr_array_add(programs,
                                g_build_filename(json_text(build, "target-directory"),
                                                 json_text(json_item(list, i), "path"), NULL));
        }
    }
}

static gboolean gather_nextest(RunnerJob *job, const char *folder, const char *report,
                               GError **error)
{
    Step *step = nextest_build_step(job);
    step_insert(step, g_strv_length(job->program) + 2, "--message-format=json", NULL);
    g_autofree char *answer = ask(job, step, folder, error);
    g_autoptr(Json) listing =
        answer != NULL ? json_read_bytes(answer, strlen(answer), "nextest's list", error) : NULL;
    if (listing == NULL)
        return FALSE;
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    add_paths(programs, listing);
    return export(job, programs, folder, report, error);
}

static const char next_step[] = "run tests other than doc tests, which stable Rust cannot measure";

const Collector cargo_collector = {next_step, set_environment, .equip = equip,
                                   .gather = gather_cargo};
const Collector nextest_collector = {next_step, set_environment, .equip = equip,
                                     .gather = gather_nextest};
