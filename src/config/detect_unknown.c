#include "config/detect_unknown.h"

#include "base/glob.h"
#include "config/detect_fallback.h"
#include "tree/path.h"
#include "verdict/wording.h"

#include <string.h>

static const struct {
    const char *manifest;
    const char *tests; /* A glob, from the manifest's folder. */
} kinds[] = {
    {"Gemfile", "{spec,test}/**/{*_spec,*_test,test_*}.rb"},
    {"composer.json", "**/*{Test,Cest}.php"},
    {"mix.exs", "**/*_test.exs"},
    {"rebar.config", "test/**/*.erl"},
    {"Package.swift", "Tests/**/*.swift"},
    {"build.sbt", "**/src/test/**/*.{scala,java}"},
    {"project.clj", "test/**/*.clj*"},
    {"deps.edn", "test/**/*.clj*"},
    {"stack.yaml", "**/test/**/*.hs"},
    {"dune-project", "test*/**/*.ml"},
    {"Project.toml", "test/runtests.jl"},
    {"DESCRIPTION", "tests/**/*.{R,r}"},
    {"Makefile.PL", "t/**/*.t"},
    {"Build.PL", "t/**/*.t"},
    {"deno.json", "**/*{_,.}test.{ts,js}"},
};

static gboolean has_file_below(const GPtrArray *files, const char *folder, const char *pattern)
{
    g_autoptr(Glob) glob = glob_new(pattern);
    for (guint i = 0; i < files->len; i++) {
        const char *inside = path_below(folder, files->pdata[i]);
        if (inside != NULL && glob_accepts(glob, inside))
            return TRUE;
    }
    return FALSE;
}

/* A Makefile may start anything below it, and Deno's tests may be Node's too. */
static gboolean may_be_run(const char *root, const GPtrArray *suites, const char *manifest)
{
    g_autofree char *folder = g_path_get_dirname(manifest);
    for (guint i = 0; i < suites->len; i++) {
        const Suite *suite = suites->pdata[i];
        g_autofree char *own = detected_folder(root, suite);
        if (suite->runner == NULL ? path_below(own, folder) != NULL
                                  : g_str_has_suffix(manifest, "deno.json") && !strcmp(own, folder))
            return TRUE;
    }
    return FALSE;
}

char *detect_unknown_projects(const char *root, const GPtrArray *files, const GPtrArray *suites)
{
    g_autoptr(GPtrArray) manifests = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        const char *name = path_name(files->pdata[i]);
        for (gsize n = 0; n < G_N_ELEMENTS(kinds); n++) {
            if (strcmp(name, kinds[n].manifest) != 0)
                continue;
            g_autofree char *folder = g_path_get_dirname(files->pdata[i]);
            if (has_file_below(files, folder, kinds[n].tests) &&
                !may_be_run(root, suites, files->pdata[i]))
                g_ptr_array_add(manifests, files->pdata[i]);
        }
    }
    return manifests->len > 0 ? wording_list((const char *const *)manifests->pdata, manifests->len)
                              : NULL;
}
