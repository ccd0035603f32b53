#include "base/parallel.h"

enum {
    MOST_THREADS = 16,
};

typedef struct {
    gint next;
    guint count;
    ParallelWork work;
    gpointer data;
} Loop;

static gpointer take_turns(gpointer data)
{
    Loop *loop = data;
    for (guint index; (index = (guint)g_atomic_int_add(&loop->next, 1)) < loop->count;)
        loop->work(index, loop->data);
    return NULL;
}

void parallel_for(guint count, guint worth_a_thread, ParallelWork work, gpointer data)
{
    Loop loop = {0, count, work, data};
    guint wanted = MIN(count / worth_a_thread, MOST_THREADS);
    if (wanted > 1)
        wanted = MIN(wanted, g_get_num_processors());
    GThread *threads[MOST_THREADS] = {0};
    for (guint i = 1; i < wanted; i++)
        threads[i] = g_thread_try_new("loop", take_turns, &loop, NULL);
    take_turns(&loop);
    for (guint i = 1; i < wanted; i++) {
        if (threads[i] != NULL)
            g_thread_join(threads[i]);
    }
}
