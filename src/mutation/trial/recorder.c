#include "mutation/trial/recorder.h"

#include "mutation/schemata/weaver.h"
#include "mutation/trial/broom.h"
#include "mutation/trial/hits.h"
#include "os/file.h"
#include "workspace/paths.h"

#include <glib/gstdio.h>
#include <string.h>

#define HITS_VARIABLE "PROCTOR_HITS"

enum {
    LONGEST_LOG = 8 << 20,
};

struct Recorder {
    const TrialOrder *order;
    Trial *trial;
    StepWatcher watcher;
    char *folder; /* Has one for each of the trial's footprints, by its place. */
    char *strays;
    GString *log;
    gboolean is_testing;
    GArray *began_ns; /* gint64: for each footprint, by the clock that files have. */
    GMutex lock;
};

static char *folder_of(const Recorder *recorder, guint place)
{
    return g_strdup_printf("%s/%u", recorder->folder, place);
}

/* Takes `footprint`, and gives its folder. */
static char *add_footprint(Recorder *recorder, Footprint *footprint)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recorder->lock);
    char *folder = folder_of(recorder, recorder->trial->footprints->len);
    (void)g_mkdir_with_parents(folder, 0777);
    g_ptr_array_add(recorder->trial->footprints, footprint);
    OsFileInfo made = {0};
    (void)os_file_info(folder, false, &made);
    g_array_append_val(recorder->began_ns, made.changed_ns);
    return folder;
}

static void gather(Recorder *recorder, const char *folder, Footprint *footprint)
{
    recorder->trial->went_over |= hits_take_folder(folder, footprint->hits);
}

/* A host runs with no engine behind it, and apart from every other step. */
static gboolean can_stand_alone(const RunnerJob *job, const Step *step)
{
    const Suite *suite = job->suite;
    return !command_is_set(&suite->setup) && !command_is_set(&suite->teardown) &&
           suite->needs == NULL && suite->retries == 0 &&
           (suite->files == NULL || suite->files->len == 0) && !runner_job_is_isolated(job) &&
           (step->after == NULL || step->after->len == 0) &&
           (step->needs == NULL || step->needs->len == 0) && step->argv->len > 0;
}

static void complete_host(const RunnerJob *job, Step *host)
{
    char **env = g_environ_unsetenv(g_strdupv((char **)job->env), HITS_VARIABLE);
    if (host->cwd == NULL)
        host->cwd = g_strdup(job->cwd);
    env = g_environ_setenv(env, "PWD", host->cwd, TRUE);
    env = step_apply_env(host, env);
    g_strfreev(host->env);
    host->env = env;
}

static void find_hosts(const Recorder *recorder, RunnerJob *job, const Step *step, GPtrArray *hosts)
{
    const TrialWeave *weave = &recorder->order->request.weave;
    Loom loom = {job->root, recorder->order->runtime_folder, weave->strand_count};
    for (guint i = 0; weave->languages != NULL && i < weave->languages->len; i++) {
        const Weaver *weaver = weaver_for(weave->languages->pdata[i]);
        if (weaver->host != NULL && weaver->host(&loom, job, step, hosts))
            break;
        g_ptr_array_set_size(hosts, 0);
    }
    for (guint i = 0; i < hosts->len; i++)
        complete_host(job, hosts->pdata[i]);
}

static gboolean join_last_host(Recorder *recorder, const RunnerJob *job, const Step *step)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recorder->lock);
    const GPtrArray *footprints = recorder->trial->footprints;
    const GPtrArray *languages = recorder->order->request.weave.languages;
    Step *host = NULL;
    for (guint i = footprints->len; host == NULL && i-- > 0;) {
        const Footprint *earlier = footprints->pdata[i];
        if (earlier->hosts->len > 0 && g_strcmp0(earlier->suite, job->suite->id) == 0)
            host = earlier->hosts->pdata[0];
    }
    for (guint i = 0; host != NULL && i < languages->len; i++) {
        const Weaver *weaver = weaver_for(languages->pdata[i]);
        if (weaver->join != NULL && weaver->join(job, step, host))
            return TRUE;
    }
    return FALSE;
}

static void equip(RunnerJob *job, Step *step, gpointer recorder)
{
    Footprint *footprint = footprint_new(FOOTPRINT_TESTS, job->suite->id);
    gboolean can_be_hosted = can_stand_alone(job, step);
    footprint->is_hosted = can_be_hosted && join_last_host(recorder, job, step);
    if (can_be_hosted && !footprint->is_hosted)
        find_hosts(recorder, job, step, footprint->hosts);
    g_autofree char *folder = add_footprint(recorder, footprint);
    step_set_env(step, HITS_VARIABLE, folder);
}

Recorder *recorder_begin(const TrialOrder *order, Trial *trial)
{
    const TrialWeave *weave = &order->request.weave;
    if (!trial_request_is_woven(&order->request))
        return NULL;
    Recorder *recorder = g_new0(Recorder, 1);
    *recorder =
        (Recorder){order, trial, {equip, recorder}, path_join(order->runtime_folder, "hits")};
    g_mutex_init(&recorder->lock);
    recorder->began_ns = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autofree char *folder = add_footprint(recorder, footprint_new(FOOTPRINT_TESTS, NULL));
    g_autofree char *limit = g_strdup_printf("%" G_GINT64_FORMAT, weave->hit_limit);
    g_setenv(HITS_VARIABLE, folder, TRUE);
    g_setenv("PROCTOR_MUTANTS", weave->lays ? "" : weave->mutants, TRUE);
    if (weave->hit_limit > 0)
        g_setenv("PROCTOR_HIT_LIMIT", limit, TRUE);
    else
        g_unsetenv("PROCTOR_HIT_LIMIT");
    if (weave->lays) {
        recorder->log = g_string_new(NULL);
        recorder->strays = path_join(order->runtime_folder, "strays");
        (void)g_mkdir(recorder->strays, 0777);
    }
    return recorder;
}

void recorder_follow(Recorder *recorder, const Event *event)
{
    if (recorder == NULL || recorder->log == NULL)
        return;
    if (event->kind == EVENT_OUTPUT && recorder->log->len < LONGEST_LOG)
        g_string_append_len(recorder->log, event->text, (gssize)event->length);
    if (event->kind != EVENT_SUITE_STARTED || recorder->is_testing)
        return;
    recorder->is_testing = TRUE;
    Footprint *build = footprint_new(FOOTPRINT_BUILD, NULL);
    g_autofree char *so_far = folder_of(recorder, 0);
    gather(recorder, so_far, build);
    g_free(add_footprint(recorder, build));
    /* The first footprint now counts only what the suites do outside their steps. */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recorder->lock);
    GArray *began_ns = recorder->began_ns;
    g_array_index(began_ns, gint64, 0) = g_array_index(began_ns, gint64, began_ns->len - 1);
}

const StepWatcher *recorder_watcher(const Recorder *recorder)
{
    return recorder != NULL && recorder->order->request.weave.lays ? &recorder->watcher : NULL;
}

static void mark_writers(const Recorder *recorder)
{
    const TrialOrder *order = recorder->order;
    g_autofree char *runtime = g_regex_escape_string(order->runtime_folder, -1);
    g_autofree char *elsewhere = g_strdup_printf("\\A(?!%s/)", runtime);
    gint64 last_ns = broom_last_change(&order->confinement, elsewhere);
    for (guint i = 0; i < recorder->began_ns->len; i++) {
        Footprint *footprint = recorder->trial->footprints->pdata[i];
        footprint->may_write = last_ns >= g_array_index(recorder->began_ns, gint64, i);
    }
}

void recorder_end(Recorder *recorder)
{
    if (recorder == NULL)
        return;
    Trial *trial = recorder->trial;
    for (guint i = 0; i < trial->footprints->len; i++) {
        g_autofree char *folder = folder_of(recorder, i);
        gather(recorder, folder, trial->footprints->pdata[i]);
    }
    (void)os_remove_tree(recorder->folder);
    if (recorder->log != NULL) {
        mark_writers(recorder);
        Footprint *strays = footprint_new(FOOTPRINT_STRAYS, NULL);
        gather(recorder, recorder->strays, strays);
        g_ptr_array_add(trial->footprints, strays);
        (void)os_remove_tree(recorder->strays);
        if (trial->run->verdict != VERDICT_PASSED)
            trial->log = g_utf8_make_valid(recorder->log->str, (gssize)recorder->log->len);
        g_string_free(recorder->log, TRUE);
    }
    g_mutex_clear(&recorder->lock);
    g_array_unref(recorder->began_ns);
    g_free(recorder->strays);
    g_free(recorder->folder);
    g_free(recorder);
}
