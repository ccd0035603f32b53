#include "plan/schedule.h"

/* An item that finds a claim full waits in that claim's queue, so that no take scans them all. */
typedef struct {
    guint limit;
    guint held;
    GQueue waiting; /* Item * */
} Claim;

typedef struct Item {
    guint rank;
    guint waits_for;
    gboolean released; /* It waits for no other item any longer. */
    gboolean alone;
    gint64 weight;
    const struct Item *failed_need;
    GSList *claims;     /* Claim * */
    GSList *followers;  /* Item * that wait for it. */
    GSList *dependants; /* Item * that also need it to succeed. */
} Item;

struct Schedule {
    Item *items;
    guint count;
    GHashTable *claims;
    GTree *ready; /* Item *, by rank. */
    gint64 capacity, load;
    GQueue too_heavy; /* Item * that wait for the load to fall. */
    gboolean begun;
    gboolean one_runs_alone;
    guint running;
    guint finished;
};

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    guint left = ((const Item *)a)->rank;
    guint right = ((const Item *)b)->rank;
    return (left > right) - (left < right);
}

static void claim_free(gpointer data)
{
    Claim *claim = data;
    g_queue_clear(&claim->waiting);
    g_free(claim);
}

Schedule *schedule_new(guint count, const GArray *order)
{
    Schedule *schedule = g_new0(Schedule, 1);
    schedule->items = g_new0(Item, count);
    schedule->count = count;
    schedule->capacity = G_MAXINT64;
    schedule->claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, claim_free);
    schedule->ready = g_tree_new(compare_ranks);
    for (guint rank = 0; rank < count; rank++)
        schedule->items[order != NULL ? g_array_index(order, guint, rank) : rank].rank = rank;
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    if (schedule == NULL)
        return;
    for (guint i = 0; i < schedule->count; i++) {
        g_slist_free(schedule->items[i].claims);
        g_slist_free(schedule->items[i].followers);
        g_slist_free(schedule->items[i].dependants);
    }
    g_queue_clear(&schedule->too_heavy);
    g_free(schedule->items);
    g_hash_table_unref(schedule->claims);
    g_tree_unref(schedule->ready);
    g_free(schedule);
}

void schedule_claim(Schedule *schedule, guint item, const char *name, guint limit)
{
    Claim *claim = g_hash_table_lookup(schedule->claims, name);
    if (claim == NULL) {
        claim = g_new0(Claim, 1);
        claim->limit = limit;
        g_hash_table_insert(schedule->claims, g_strdup(name), claim);
    }
    GSList **claims = &schedule->items[item].claims;
    if (g_slist_find(*claims, claim) == NULL)
        *claims = g_slist_prepend(*claims, claim);
}

void schedule_wait_for(Schedule *schedule, guint item, guint earlier, gboolean must_succeed)
{
    Item *first = &schedule->items[earlier];
    GSList **list = must_succeed ? &first->dependants : &first->followers;
    *list = g_slist_prepend(*list, &schedule->items[item]);
    schedule->items[item].waits_for++;
}

void schedule_run_alone(Schedule *schedule, guint item)
{
    schedule->items[item].alone = TRUE;
}

void schedule_limit_weight(Schedule *schedule, gint64 capacity)
{
    schedule->capacity = capacity;
}

void schedule_weigh(Schedule *schedule, guint item, gint64 weight)
{
    schedule->items[item].weight = weight;
}

static void release(Schedule *schedule, Item *item)
{
    if (item->released)
        return;
    item->released = TRUE;
    g_tree_insert(schedule->ready, item, item);
}

static void wake_one(Schedule *schedule, Claim *claim)
{
    Item *item = claim->held < claim->limit ? g_queue_pop_head(&claim->waiting) : NULL;
    if (item != NULL)
        g_tree_insert(schedule->ready, item, item);
}

static gboolean park_if_blocked(Schedule *schedule, Item *item)
{
    for (GSList *link = item->claims; link != NULL; link = link->next) {
        Claim *claim = link->data;
        if (claim->held < claim->limit)
            continue;
        g_queue_push_tail(&claim->waiting, item);
        /* It may have been woken for another claim, whose turn then passes on. */
        for (GSList *other = item->claims; other != NULL; other = other->next)
            wake_one(schedule, other->data);
        return TRUE;
    }
    return FALSE;
}

static gboolean park_if_too_heavy(Schedule *schedule, Item *item)
{
    if (item->weight == 0 || schedule->load == 0 ||
        schedule->load + item->weight <= schedule->capacity)
        return FALSE;
    g_queue_push_tail(&schedule->too_heavy, item);
    return TRUE;
}

static void unload(Schedule *schedule, gint64 weight)
{
    schedule->load -= weight;
    for (Item *item; weight > 0 && (item = g_queue_pop_head(&schedule->too_heavy)) != NULL;)
        g_tree_insert(schedule->ready, item, item);
}

static void release_first_items(Schedule *schedule)
{
    schedule->begun = TRUE;
    for (guint i = 0; i < schedule->count; i++) {
        if (schedule->items[i].waits_for == 0)
            release(schedule, &schedule->items[i]);
    }
}

static void break_circle(Schedule *schedule)
{
    for (guint i = 0; i < schedule->count && g_tree_nnodes(schedule->ready) == 0; i++)
        release(schedule, &schedule->items[i]);
}

gboolean schedule_take(Schedule *schedule, Turn *turn)
{
    if (!schedule->begun)
        release_first_items(schedule);
    if (schedule->running == 0)
        break_circle(schedule);
    for (GTreeNode *node;
         !schedule->one_runs_alone && (node = g_tree_node_first(schedule->ready));) {
        Item *item = g_tree_node_key(node);
        /* Nothing overtakes it, or it would wait for ever. */
        if (item->alone && schedule->running > 0)
            return FALSE;
        g_tree_remove(schedule->ready, item);
        if (park_if_blocked(schedule, item) || park_if_too_heavy(schedule, item))
            continue;
        for (GSList *link = item->claims; link != NULL; link = link->next)
            ((Claim *)link->data)->held++;
        schedule->running++;
        schedule->load += item->weight;
        schedule->one_runs_alone = item->alone;
        *turn = (Turn){.item = (guint)(item - schedule->items)};
        if (item->failed_need != NULL) {
            turn->is_doomed = TRUE;
            turn->cause = (guint)(item->failed_need - schedule->items);
        }
        return TRUE;
    }
    return FALSE;
}

static void let_go(Schedule *schedule, Claim *claim)
{
    claim->held--;
    wake_one(schedule, claim);
}

static void count_down(Schedule *schedule, GSList *waiting, const Item *failed_need)
{
    for (; waiting != NULL; waiting = waiting->next) {
        Item *item = waiting->data;
        if (item->failed_need == NULL)
            item->failed_need = failed_need;
        if (--item->waits_for == 0)
            release(schedule, item);
    }
}

void schedule_finish(Schedule *schedule, guint item, gboolean succeeded)
{
    Item *finished = &schedule->items[item];
    schedule->running--;
    schedule->finished++;
    unload(schedule, finished->weight);
    schedule->one_runs_alone = FALSE;
    for (GSList *link = finished->claims; link != NULL; link = link->next)
        let_go(schedule, link->data);
    count_down(schedule, finished->followers, NULL);
    count_down(schedule, finished->dependants, succeeded ? NULL : finished);
}

gboolean schedule_may_have_more(const Schedule *schedule)
{
    return !schedule->one_runs_alone && g_tree_nnodes(schedule->ready) > 0;
}

gboolean schedule_is_done(const Schedule *schedule)
{
    return schedule->finished == schedule->count;
}

gboolean schedule_borrow(Schedule *schedule, const char *name)
{
    Claim *claim = g_hash_table_lookup(schedule->claims, name);
    if (claim != NULL && claim->held == claim->limit)
        return FALSE;
    if (claim != NULL)
        claim->held++;
    return TRUE;
}

void schedule_give_back(Schedule *schedule, const char *name)
{
    Claim *claim = g_hash_table_lookup(schedule->claims, name);
    if (claim != NULL)
        let_go(schedule, claim);
}
