#include "source/tree_memory.h"

#include "os/machine.h"

#include <tree_sitter/api.h>

static _Thread_local gint64 held;

static void *count_in(void *block)
{
    held += (gint64)os_memory_block_size(block);
    return block;
}

static void *count_out(void *block)
{
    held -= (gint64)os_memory_block_size(block);
    return block;
}

static void *take(size_t size)
{
    return count_in(g_malloc(size));
}

static void *take_zeroed(size_t count, size_t size)
{
    return count_in(g_malloc0_n(count, size));
}

static void *resize(void *block, size_t size)
{
    return count_in(g_realloc(count_out(block), size));
}

static void give_back(void *block)
{
    g_free(count_out(block));
}

void tree_memory_start(void)
{
    static gsize is_started;
    if (g_once_init_enter(&is_started)) {
        ts_set_allocator(take, take_zeroed, resize, give_back);
        g_once_init_leave(&is_started, TRUE);
    }
}

gint64 tree_memory_held(void)
{
    return held;
}
