#include "engine/state.h"

#include "store/layout.h"
#include "witness/sources.h"

/* A plain command can start any tool's build server, so all of them are spared everywhere. */
static GArray *all_build_servers(void)
{
    GArray *servers = g_array_new(FALSE, FALSE, sizeof(OsProcessPattern));
    for (const Runner *const *runner = runner_all(); *runner != NULL; runner++) {
        const OsProcessPattern *server = (*runner)->build_servers;
        for (; server != NULL && server->program != NULL; server++)
            g_array_append_vals(servers, server, 1);
    }
    return servers;
}

void engine_init(Engine *engine, const Settings *settings, const Plan *plan,
                 const RunOptions *options, const char *bundle_folder)
{
    *engine = (Engine){
        .run = {.engine = engine,
                .settings = settings,
                .plan = plan,
                .options = options,
                .bundle_folder = bundle_folder},
        .state_folder = layout_path(settings->root, NULL),
        .suites_folder = g_build_filename(bundle_folder, "suites", NULL),
        .jobs = run_options_jobs(options, settings),
        .build_servers = all_build_servers(),
        .builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .origin_us = g_get_monotonic_time(),
    };
    g_mutex_init(&engine->lock);
    g_autofree char *run_name = g_path_get_basename(bundle_folder);
    engine->run.env = g_environ_setenv(g_get_environ(), "PROCTOR_RUN", run_name, TRUE);
    engine->secrets = secrets_new(settings->suites, engine->run.env);
    engine->sources = sources_new(settings);
    engine->pool = pool_new(engine->jobs);
}

void engine_clear(Engine *engine)
{
    pool_free(engine->pool);
    sources_free(engine->sources);
    secrets_free(engine->secrets);
    g_strfreev(engine->run.env);
    g_free(engine->state_folder);
    g_free(engine->suites_folder);
    g_array_unref(engine->build_servers);
    g_hash_table_unref(engine->builds);
    g_mutex_clear(&engine->lock);
}

void engine_send(Engine *engine, const Event *event)
{
    g_mutex_lock(&engine->lock);
    event_send(engine->sink, event);
    g_mutex_unlock(&engine->lock);
}

gint64 engine_clock(Engine *engine)
{
    g_mutex_lock(&engine->lock);
    gint64 now = engine->paused_at_us != 0 ? engine->paused_at_us : g_get_monotonic_time();
    now -= engine->origin_us;
    g_mutex_unlock(&engine->lock);
    return now;
}

void engine_set_paused(Engine *engine, gboolean paused)
{
    g_mutex_lock(&engine->lock);
    gint64 now = g_get_monotonic_time();
    if (engine->paused_at_us != 0)
        engine->origin_us += now - engine->paused_at_us;
    engine->paused_at_us = paused ? now : 0;
    g_mutex_unlock(&engine->lock);
}

gboolean engine_is_paused(Engine *engine)
{
    g_mutex_lock(&engine->lock);
    gboolean paused = engine->paused_at_us != 0;
    g_mutex_unlock(&engine->lock);
    return paused;
}

gboolean engine_goes_on(Engine *engine)
{
    return engine_interrupts(engine) == 0 && !g_atomic_int_get(&engine->failed_fast);
}

void engine_note_failure(Engine *engine)
{
    if (engine->run.options->fail_fast)
        g_atomic_int_set(&engine->failed_fast, TRUE);
}

gboolean guard_is_interrupted(const GuardedRun *run)
{
    return engine_interrupts(run->engine) > 0;
}

void guard_announce(const GuardedRun *run, const char *activity)
{
    engine_send(run->engine, &(Event){.kind = EVENT_ACTIVITY, .text = activity});
}
