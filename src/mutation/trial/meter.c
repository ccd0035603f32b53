#include "mutation/trial/meter.h"

#include "os/load.h"

enum {
    /* A longer gap between two looks means that the trial was suspended, or the machine busy. */
    LONGEST_COUNTED_GAP_US = 200000,
};

static OsLoad look(Meter *meter)
{
    OsLoad load;
    os_load_measure(&load);
    TrialCost *cost = meter->cost;
    gint64 now = g_get_monotonic_time();
    gint64 gap_us = now - meter->looked_at_us;
    meter->looked_at_us = now;
    /* A process that is reaped during a look may be missed, or counted twice. */
    gint64 used_us = load.cpu_us - meter->cpu_us;
    meter->cpu_us = load.cpu_us;
    if (meter->is_testing) {
        cost->cpu_us += used_us;
        cost->wall_us += gap_us;
        cost->memory_bytes = MAX(cost->memory_bytes, load.memory_bytes);
        meter->idle_us += load.is_busy ? 0 : MIN(gap_us, LONGEST_COUNTED_GAP_US);
    } else {
        cost->build_cpu_us += used_us;
    }
    cost->tasks = MAX(cost->tasks, load.tasks);
    if (meter->room != NULL)
        cost->disk_bytes = MAX(cost->disk_bytes, os_confine_room_used(meter->room));
    return load;
}

static gboolean is_past(gint64 amount, gint64 limit)
{
    return limit > 0 && amount > limit;
}

static Excess find_excess(const Meter *meter, const OsLoad *load)
{
    const TrialLimits *limits = meter->limits;
    const TrialCost *cost = meter->cost;
    if (is_past(load->tasks, limits->tasks))
        return EXCESS_TASKS;
    if (is_past(cost->disk_bytes, limits->disk_bytes))
        return EXCESS_DISK;
    if (is_past(load->memory_bytes,
                meter->is_testing ? limits->memory_bytes : limits->build_memory_bytes))
        return EXCESS_MEMORY;
    if (is_past(cost->cpu_us, limits->cpu_us) || is_past(cost->build_cpu_us, limits->build_cpu_us))
        return EXCESS_CPU;
    return is_past(meter->idle_us, limits->idle_us) ? EXCESS_IDLE : EXCESS_NONE;
}

static gboolean note_excess(Meter *meter, Excess excess)
{
    if (excess == EXCESS_NONE || meter->ending->excess != EXCESS_NONE)
        return FALSE;
    meter->ending->excess = excess;
    meter->ending->was_building = !meter->is_testing;
    return TRUE;
}

void meter_follow(const Event *event, gpointer data)
{
    Meter *meter = data;
    if (event->kind == EVENT_SUITE_STARTED && !meter->is_testing) {
        look(meter);
        meter->is_testing = TRUE;
    } else if (event->kind == EVENT_TICK && meter->ending->excess == EXCESS_NONE) {
        OsLoad load = look(meter);
        if (note_excess(meter, find_excess(meter, &load))) {
            g_atomic_int_set(&meter->is_cancelled, TRUE);
            os_load_kill();
        }
    }
}

Excess meter_check(Meter *meter)
{
    OsLoad load = look(meter);
    if (meter->is_testing)
        return find_excess(meter, &load);
    *meter->cost = (TrialCost){.memory_bytes = load.memory_bytes};
    meter->is_testing = TRUE;
    return EXCESS_NONE;
}

void meter_settle(Meter *meter)
{
    look(meter);
    /* Tests that failed for want of room, between two looks, did not notice anything. */
    if (is_past(meter->cost->disk_bytes, meter->limits->disk_bytes))
        note_excess(meter, EXCESS_DISK);
    meter->is_testing = FALSE;
}
