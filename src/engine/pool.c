#include "engine/pool.h"

#include <glib/gstdio.h>

typedef struct {
    Slot slot;
    Pool *pool;
    GThread *thread; /* NULL for the first slot. */
} Worker;

struct Pool {
    GMutex lock;
    GCond changed;
    guint size;
    GPtrArray *workers;
    GPtrArray *batches;
    guint idle; /* Threads that wait, or are starting, and would take any work. */
    gboolean closing;
};

static Worker *add_worker(Pool *pool)
{
    Worker *worker = g_new0(Worker, 1);
    worker->pool = pool;
    worker->slot.number = pool->workers->len + 1;
    worker->slot.scope = os_scope_new();
    g_ptr_array_add(pool->workers, worker);
    return worker;
}

static void worker_free(gpointer data)
{
    Worker *worker = data;
    if (worker->thread != NULL)
        g_thread_join(worker->thread);
    os_scope_free(worker->slot.scope);
    if (worker->slot.out_folder != NULL)
        g_rmdir(worker->slot.out_folder);
    g_free(worker->slot.out_folder);
    g_free(worker);
}

Pool *pool_new(guint size)
{
    Pool *pool = g_new0(Pool, 1);
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->changed);
    pool->size = size;
    pool->workers = g_ptr_array_new_with_free_func(worker_free);
    pool->batches = g_ptr_array_new();
    add_worker(pool);
    return pool;
}

void pool_free(Pool *pool)
{
    g_mutex_lock(&pool->lock);
    pool->closing = TRUE;
    g_cond_broadcast(&pool->changed);
    g_mutex_unlock(&pool->lock);
    g_ptr_array_unref(pool->workers);
    g_ptr_array_unref(pool->batches);
    g_cond_clear(&pool->changed);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}

Slot *pool_first_slot(Pool *pool)
{
    return &((Worker *)pool->workers->pdata[0])->slot;
}

static gpointer serve(gpointer data);

/* If no thread can be had, those that exist do all the work. */
static void call_for_help(Pool *pool)
{
    if (pool->idle > 0 || pool->workers->len >= pool->size) {
        g_cond_broadcast(&pool->changed);
        return;
    }
    Worker *worker = add_worker(pool);
    worker->thread = g_thread_try_new("slot", serve, worker, NULL);
    if (worker->thread != NULL)
        pool->idle++;
    else
        pool->size = 0;
}

static gboolean has_room(const Batch *batch)
{
    return batch->width == 0 || batch->running < batch->width;
}

/* Does one item if one may start. The lock is held, except while the item runs. */
static gboolean work_on(Pool *pool, Batch *batch, Slot *slot, gboolean as_helper)
{
    Schedule *suites = ((Batch *)pool->batches->pdata[0])->schedule;
    const char *claim = as_helper ? batch->claim : NULL;
    if (!has_room(batch) || (claim != NULL && !schedule_borrow(suites, claim)))
        return FALSE;
    Turn turn;
    gboolean taken = schedule_take(batch->schedule, &turn);
    if (taken) {
        batch->running++;
        if (has_room(batch) && schedule_may_have_more(batch->schedule))
            call_for_help(pool);
        g_mutex_unlock(&pool->lock);
        gboolean succeeded = batch->work(batch->data, &turn, slot);
        g_mutex_lock(&pool->lock);
        batch->running--;
        schedule_finish(batch->schedule, turn.item, succeeded);
        g_cond_broadcast(&pool->changed);
    }
    if (claim != NULL)
        schedule_give_back(suites, claim);
    return taken;
}

static void work_or_wait(Pool *pool, Slot *slot)
{
    for (guint i = 0; i < pool->batches->len; i++) {
        if (work_on(pool, pool->batches->pdata[i], slot, i > 0))
            return;
    }
    pool->idle++;
    g_cond_wait(&pool->changed, &pool->lock);
    pool->idle--;
}

static gpointer serve(gpointer data)
{
    Worker *worker = data;
    Pool *pool = worker->pool;
    g_mutex_lock(&pool->lock);
    pool->idle--;
    while (!pool->closing)
        work_or_wait(pool, &worker->slot);
    g_mutex_unlock(&pool->lock);
    return NULL;
}

void pool_work_through(Pool *pool, Batch *batch, Slot *own)
{
    g_mutex_lock(&pool->lock);
    gboolean is_first = pool->batches->len == 0;
    g_ptr_array_add(pool->batches, batch);
    while (!schedule_is_done(batch->schedule)) {
        if (is_first)
            work_or_wait(pool, own);
        else if (!work_on(pool, batch, own, FALSE))
            g_cond_wait(&pool->changed, &pool->lock);
    }
    g_ptr_array_remove(pool->batches, batch);
    g_mutex_unlock(&pool->lock);
}
