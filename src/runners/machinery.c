#include "runners/machinery.h"

#include "base/glob.h"
#include "base/regex.h"
#include "model/boundary.h"
#include "tree/path.h"

typedef struct {
    Role role;
    const char *program; /* A glob. */
    const char *words;   /* NULL, or a regular expression for some part of the command line. */
    GRegex *compiled;    /* On first use. */
} Part;

#define SHELLS "{sh,bash,dash,ash,zsh,ksh,busybox}"
#define PYTHON "{python,pypy}*"
#define NODE "{node,nodejs}"

/* The first row that matches decides. */
static Part above_tests[] = {
    {ROLE_SHELL, SHELLS, "^\\S+( -\\S+| pipefail)* -\\w*c "},
    {ROLE_LAUNCHER, SHELLS,
     "^\\S+ \\S*(\\bshims/|(pyenv|rbenv|nodenv|goenv|asdf)\\b|node_modules/\\.bin/|/xvfb-run )"},
    {ROLE_LAUNCHER, "{env,time,timeout,flock,xargs,make,gmake,ninja,cmake,ctest,Xvfb}"},
    {ROLE_LAUNCHER,
     "{uv,uvx,mise,asdf,pixi,micromamba,volta*,pnpm,go,cargo,cargo-*,rustup,rustdoc}"},
    {ROLE_LAUNCHER, PYTHON,
     "^\\S+( -\\w+)* (-m |[^-]*/)(poetry|pipenv|pdm|hatch|tox|nox|conda|meson)( |$)"},
    /* npm writes its name over its command line. */
    {ROLE_LAUNCHER, NODE,
     "^(npm|npx)\\b|^\\S+ [^-].*/(np[mx]|yarn|pnpm|corepack|c8|nyc)(-[\\w.]+|\\.c?js)?( |$)"},
    {ROLE_LAUNCHER, NODE, "^(?!.*test-isolation[= ]none)\\S+( -.*)? --test( |$)"},
    {ROLE_COMPILER, "dotnet", "/(csc|vbc|fsc|VBCSCompiler|rzc)\\.dll"},
    {ROLE_LAUNCHER, "dotnet",
     "^\\S+ (test|vstest|run|build|msbuild|restore)( "
     "|$)|/(vstest\\.console|datacollector|MSBuild)\\.dll"},
    {ROLE_COMPILER, "{,*-}{cc,c++,gcc,g++,clang,clang++}{,-[0-9]*}"},
    {ROLE_COMPILER, "{compile,link,asm,cgo,vet,cover,rustc,build[-_]script[-_]*,ccache,sccache}"},
    {ROLE_COMPILER, "{csc,VBCSCompiler*}"},
    {ROLE_TEST, "*"},
};

static Part below_tests[] = {
    {ROLE_WORKER, PYTHON, " -c import sys;exec\\(eval\\(sys\\.stdin\\.readline\\(\\)\\)\\)$"},
    {ROLE_WORKER, NODE,
     "/(jest-worker/build/(workers/)?processChild|tinypool/dist/(esm/)?entry/process|"
     "vitest/dist/workers/\\w+|mocha/lib/(nodejs/worker|cli/cli))\\.[cm]?js( |$)"},
    /* Microsoft.Testing.Platform under an extension that watches it, and xUnit v3 under VSTest. */
    {ROLE_WORKER, "*", " --internal-testhostcontroller-pid | (@@|-automated|-assemblyInfo)( |$)"},
    {ROLE_HELPER, "createdump"},
    {ROLE_HELPER, "uname", " -p$"}, /* Python's `platform`, which xdist asks. */
    {ROLE_HELPER, "esbuild", " --service="},
    /* How Jest looks for files. */
    {ROLE_HELPER, "find", " -type [fl] .*\\( -iname "},
    {ROLE_HELPER, "watchman"},
    {ROLE_TEST, "*"},
};

const char *const machinery_environment[] = {"TESTINGPLATFORM_TELEMETRY_OPTOUT=1", NULL};

static const struct {
    const char *runner;
    guint boundaries;
    const char *why;
} blind_spots[] = {
    {"bats", BOUNDARY_BIT(BOUNDARY_SPAWN), "bats starts programs from the tests' own shell"},
    {"dart", BOUNDARY_BIT(BOUNDARY_SPAWN), "Dart starts its compiler from the tests' own process"},
    {"gradle", BOUNDARY_ALL, "Gradle runs tests in a daemon"},
    {"maven", BOUNDARY_ALL, "what Maven does cannot be told from what its tests do"},
    {"unity", BOUNDARY_ALL, "what the editor does cannot be told from what its tests do"},
};

static Role role_of(Part *part, const char *program, const char *words)
{
    for (;; part++) {
        if (!glob_match(part->program, program))
            continue;
        if (part->words == NULL)
            return part->role;
        if (g_once_init_enter(&part->compiled))
            g_once_init_leave(&part->compiled, regex_new(part->words, G_REGEX_DOTALL, NULL));
        if (g_regex_match(part->compiled, words, 0, NULL))
            return part->role;
    }
}

Role machinery_role_above_tests(const char *runner, const OsActor *process)
{
    Role role = role_of(above_tests, process->program, process->words);
    /* Where no script can be a test, it is a wrapper around the tool. */
    if (role == ROLE_TEST && glob_match(SHELLS, process->program) &&
        !glob_match("{command,bats,ctest,meson}", runner))
        return ROLE_LAUNCHER;
    return role;
}

Role machinery_role_below_tests(const char *program, const char *words)
{
    return role_of(below_tests, program, words);
}

gboolean machinery_owns_connection(const OsActor *process, const OsAddress *address)
{
    g_autofree char *option = g_strdup_printf(
        "( --client-port|testhost\\.dll.* --(datacollection)?port) 0*%d( |$)", address->port);
    return address->is_loopback && regex_finds(option, process->words);
}

gboolean machinery_serves_workers(const OsActor *process, const OsAttempt *listening)
{
    /* pytest-rerunfailures, whenever xdist is installed. */
    return listening->address.port == 0 && listening->changed_threads &&
           regex_finds("(-m ?|/)py\\.?test(-3)?( |$)", process->words);
}

gboolean machinery_owns_database(const char *path)
{
    return glob_match("{*.coverage,.coverage.*,.testmondata}", path_name(path));
}

guint machinery_blind_spots(const char *runner, const char **why)
{
    for (gsize i = 0; i < G_N_ELEMENTS(blind_spots); i++) {
        if (g_str_equal(blind_spots[i].runner, runner)) {
            *why = blind_spots[i].why;
            return blind_spots[i].boundaries;
        }
    }
    return 0;
}
