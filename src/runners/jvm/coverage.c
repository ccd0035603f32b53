/* JaCoCo's agent in the test JVMs, and its library for the report. The build needs no plugin, and
 * one that it has is turned off: a JVM cannot have two such agents. */
#include "runners/jvm/coverage.h"

#include "base/diag.h"
#include "base/text.h"
#include "embedded/runners/jvm/JacocoReport.java.h"
#include "tree/contains.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

#define COUNTS "jacoco.exec"
#define AGENT "jacocoagent.jar"

static const char how_to_install[] =
    "fetch it with: mvn dependency:get -Dartifact=org.jacoco:jacoco-maven-plugin:0.8.13 (Debian: "
    "apt install libjacoco-java), or set JACOCO_HOME to its unpacked distribution";

/* Where JaCoCo may be, in order. Each glob is from the folder. */
typedef struct {
    const char *agent; /* The agent itself, or the jar that holds it. */
    const char *core;
    const char *asm_parts; /* With %s for each part's name. */
} Layout;

static const Layout distribution = {"lib/" AGENT, "lib/org.jacoco.core-*.jar", "lib/%s-[0-9]*.jar"};
static const Layout repository = {"org/jacoco/org.jacoco.agent/*/*-runtime.jar",
                                  "org/jacoco/org.jacoco.core/*/*[0-9].jar",
                                  "org/ow2/asm/%s/*/*[0-9].jar"};
static const Layout system_jars = {"org.jacoco.agent.jar", "org.jacoco.core.jar", "%s.jar"};

typedef struct {
    char *agent;
    GString *class_path;
} Jacoco;

static void jacoco_clear(Jacoco *jacoco)
{
    g_clear_pointer(&jacoco->agent, g_free);
    if (jacoco->class_path != NULL)
        g_string_free(g_steal_pointer(&jacoco->class_path), TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Jacoco, jacoco_clear)

/* The match with the highest version, or NULL. */
static char *newest(const char *folder, const char *pattern)
{
    g_autoptr(GPtrArray) paths = collector_find(folder, pattern);
    g_autofree char *best_key = NULL;
    const char *best = NULL;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *key = g_utf8_collate_key_for_filename(path_name(paths->pdata[i]), -1);
        if (g_strcmp0(key, best_key) > 0) {
            g_free(best_key);
            best_key = g_steal_pointer(&key);
            best = paths->pdata[i];
        }
    }
    return g_strdup(best);
}

static gboolean find_in(const char *folder, const Layout *layout, Jacoco *jacoco)
{
    g_autofree char *core = folder != NULL ? newest(folder, layout->core) : NULL;
    jacoco->agent = core != NULL ? newest(folder, layout->agent) : NULL;
    if (jacoco->agent == NULL)
        return FALSE;
    jacoco->class_path = g_string_new(core);
    const char *const parts[] = {"asm", "asm-commons", "asm-tree", "asm-analysis"};
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autoptr(GString) pattern = g_string_new(layout->asm_parts);
        g_string_replace(pattern, "%s", parts[i], 1);
        g_autofree char *jar = newest(folder, pattern->str);
        if (jar != NULL)
            g_string_append_printf(jacoco->class_path, G_SEARCHPATH_SEPARATOR_S "%s", jar);
    }
    return TRUE;
}

static char *local_repository(const RunnerJob *job)
{
    static const char option[] = "-Dmaven.repo.local=";
    for (char **word = job->args; *word != NULL; word++) {
        if (g_str_has_prefix(*word, option))
            return g_canonicalize_filename(*word + strlen(option), job->cwd);
    }
    return g_build_filename(g_get_home_dir(), ".m2", "repository", NULL);
}

static gboolean jacoco_find(const RunnerJob *job, Jacoco *jacoco, GError **error)
{
    g_autofree char *local = local_repository(job);
    if (find_in(runner_job_getenv(job, "JACOCO_HOME"), &distribution, jacoco) ||
        find_in(local, &repository, jacoco) || find_in("/usr/share/java", &system_jars, jacoco))
        return TRUE;
    diag_set(error, "JaCoCo is not installed");
    diag_next(error, "%s", how_to_install);
    return FALSE;
}

static Step *jdk_step(const RunnerJob *job, const char *tool)
{
    const char *home = runner_job_getenv(job, "JAVA_HOME");
    Step *step = step_new();
    g_ptr_array_add(step->argv,
                    home != NULL ? g_build_filename(home, "bin", tool, NULL) : g_strdup(tool));
    return step;
}

static char *find_agent(RunnerJob *job, const char *folder, GError **error)
{
    g_auto(Jacoco) jacoco = {0};
    if (!jacoco_find(job, &jacoco, error))
        return NULL;
    if (!g_str_has_suffix(jacoco.agent, system_jars.agent))
        return g_steal_pointer(&jacoco.agent);
    g_autoptr(Step) step = jdk_step(job, "jar");
    step_add(step, "xf", jacoco.agent, AGENT, NULL);
    step->cwd = g_strdup(folder);
    if (!tree_has_file(folder, AGENT) && !collector_run(job, step, NULL, error))
        return NULL;
    return g_build_filename(folder, AGENT, NULL);
}

/* Surefire adds its debug options to a JVM's others, whatever the POM says of argLine. */
static gboolean equip_maven(RunnerJob *job, Step *step, const char *folder, GError **error)
{
    g_autofree char *agent = find_agent(job, folder, error);
    if (agent == NULL)
        return FALSE;
    g_autofree char *option =
        g_strdup_printf("\"-javaagent:%s=destfile=%s/" COUNTS "\"", agent, folder);
    step_add_printf(step, "-Dmaven.surefire.debug=%s", option);
    step_add_printf(step, "-Dmaven.failsafe.debug=%s", option);
    step_add(step, "-Djacoco.skip=true", NULL);
    return TRUE;
}

/* proctor.gradle takes JaCoCo from the build's own repositories if it can. */
static gboolean equip_gradle(RunnerJob *job, Step *step, const char *folder,
                             GError **error G_GNUC_UNUSED)
{
    g_autofree char *agent = find_agent(job, folder, NULL);
    step_add_printf(step, "-Dproctor.coverage=%s", folder);
    if (agent != NULL)
        step_add_printf(step, "-Dproctor.agent=%s", agent);
    return TRUE;
}

static char *class_path_for(const RunnerJob *job, const char *folder, GError **error)
{
    g_autofree char *record = g_build_filename(folder, "class-path.txt", NULL);
    char *resolved = text_read_file(record, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    g_auto(Jacoco) jacoco = {0};
    if (resolved != NULL || !jacoco_find(job, &jacoco, error))
        return resolved;
    return g_strdup(jacoco.class_path->str);
}

/* `folder` has modules.txt: on each line a folder of classes, and then those of their sources. */
static gboolean gather(RunnerJob *job, const char *folder, const char *report, GError **error)
{
    g_autofree char *class_path = class_path_for(job, folder, error);
    if (class_path == NULL)
        return FALSE;
    if (!tree_has_file(folder, COUNTS))
        return diag_set(error, "no test JVM ran with JaCoCo's agent");
    g_autofree char *source =
        collector_put_file(folder, "JacocoReport.java", embedded_JacocoReport_java, error);
    if (source == NULL)
        return FALSE;
    g_autoptr(Step) step = jdk_step(job, "java");
    step_add(step, "-XX:TieredStopAtLevel=1", "-cp", class_path, source, folder, report, NULL);
    return collector_run(job, step, NULL, error) ||
           diag_next(error, "use JDK 11 or later, and a JaCoCo that knows its class files: %s",
                     how_to_install);
}

static gboolean gather_maven(RunnerJob *job, const char *folder, const char *report, GError **error)
{
    g_autofree char *reached = runner_job_reach(job, job->cwd);
    g_autoptr(GPtrArray) found = tree_find(reached, "**/target/classes");
    g_autoptr(GString) modules = g_string_new(NULL);
    for (guint i = 0; i < found->len; i++) {
        g_autofree char *classes = g_build_filename(job->cwd, found->pdata[i], NULL);
        g_autofree char *module = g_canonicalize_filename("../..", classes);
        g_string_append_printf(modules, "%s\t%s/src/main\t%s/src\n", classes, module, module);
    }
    g_autofree char *list = collector_put_file(folder, "modules.txt", modules->str, error);
    return list != NULL && gather(job, folder, report, error);
}

const Collector maven_collector = {
    .next_step = "check that Surefire forks a JVM (forkCount is not 0), and that the modules have "
                 "classes besides their tests",
    .equip = equip_maven,
    .gather = gather_maven,
};

const Collector gradle_collector = {
    .next_step = "check that the projects have a `main` source set with classes",
    .equip = equip_gradle,
    .gather = gather,
};
