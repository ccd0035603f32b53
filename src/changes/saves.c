#include "changes/saves.h"

#include "workspace/paths.h"

static const char SOURCE_CODE[] =
    "{proctor.yaml,*.{c,h,cc,cpp,cxx,hpp,cs,fs,vb,csproj,fsproj,go,rs,py,js,jsx,mjs,cjs,ts,tsx,mts,"
    "java,kt,kts,scala,swift,dart,rb,php,lua,sh,bash,bats,ps1}}";

/* Of a file that changed during a run. */
enum {
    SUSPECT_NOT,
    SUSPECT_NEW,   /* The change is yet to be run. */
    SUSPECT_TRIED, /* It is cleared unless that run changes it too. */
    SUSPECT_OWN,
};

struct Saves {
    Stamp *settled;        /* As the last run found the files, with its own writes. */
    GHashTable *by_person; /* The set of paths that were saved between runs. */
    GHashTable *suspects;  /* From a path to its SUSPECT_ value. */

    /* During a run. */
    const char *top;
    const Patterns *declared;
    gboolean tests_write_elsewhere;
};

Saves *saves_new(void)
{
    Saves *saves = g_new0(Saves, 1);
    saves->by_person = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    saves->suspects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return saves;
}

void saves_free(Saves *saves)
{
    stamp_free(saves->settled);
    g_hash_table_unref(saves->by_person);
    g_hash_table_unref(saves->suspects);
    g_free(saves);
}

static void settle(Saves *saves, const char *path, guint64 digest)
{
    if (digest != 0)
        stamp_add(saves->settled, STAMP_INPUTS, path)->digest = digest;
    else
        g_hash_table_remove(saves->settled->files[STAMP_INPUTS], path);
}

char *saves_find(Saves *saves, const Reuse *reuse)
{
    const Stamp *now = inventory_stamp(reuse_inventory(reuse));
    if (saves->settled == NULL)
        saves->settled = stamp_new(0);
    gboolean is_first = g_hash_table_size(saves->settled->files[STAMP_INPUTS]) == 0;
    g_autoptr(GPtrArray) paths = inventory_differences(saves->settled, now);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const Stamped *file = stamp_find(now, STAMP_INPUTS, path);
        settle(saves, path, file != NULL ? file->digest : 0);
        if (GPOINTER_TO_INT(g_hash_table_lookup(saves->suspects, path)) == SUSPECT_NEW)
            g_hash_table_insert(saves->suspects, g_strdup(path), GINT_TO_POINTER(SUSPECT_TRIED));
        else if (!is_first)
            g_hash_table_add(saves->by_person, g_strdup(path));
    }
    return paths->len > 0 ? g_strdup(paths->pdata[0]) : NULL;
}

void saves_begin_run(Saves *saves, const Reuse *reuse, gboolean tests_write_elsewhere)
{
    const Inventory *inventory = reuse_inventory(reuse);
    saves->top = inventory->bounds->top;
    saves->declared = reuse_declared_writes(reuse);
    saves->tests_write_elsewhere = tests_write_elsewhere;
}

static gboolean is_own_write(const Saves *saves, const char *path)
{
    g_autofree char *absolute = path_join(saves->top, path);
    if (patterns_cover(saves->declared, absolute))
        return TRUE;
    if (saves->tests_write_elsewhere || g_hash_table_contains(saves->by_person, path))
        return FALSE;
    gboolean is_suspect = g_hash_table_contains(saves->suspects, path);
    return !glob_match(SOURCE_CODE, path_name(path)) &&
           (is_suspect || stamp_find(saves->settled, STAMP_INPUTS, path) == NULL);
}

gboolean saves_outdates_run(const Saves *saves, const char *absolute)
{
    /* A new file may be a test's passing one: the look after the run decides about those. */
    const char *path = path_below(saves->top, absolute);
    const Stamped *known = path != NULL ? stamp_find(saves->settled, STAMP_INPUTS, path) : NULL;
    if (known == NULL || is_own_write(saves, path))
        return FALSE;
    return file_set_digest(saves->top, path) != known->digest;
}

static gboolean is_cleared(gpointer path G_GNUC_UNUSED, gpointer state, gpointer data G_GNUC_UNUSED)
{
    return GPOINTER_TO_INT(state) == SUSPECT_TRIED;
}

void saves_end_run(Saves *saves, const Reuse *reuse)
{
    const GPtrArray *touched = reuse_touched(reuse);
    for (guint i = 0; touched != NULL && i < touched->len; i++) {
        const char *path = touched->pdata[i];
        gboolean is_own = is_own_write(saves, path);
        if (is_own)
            settle(saves, path, file_set_digest(saves->top, path));
        g_hash_table_insert(saves->suspects, g_strdup(path),
                            GINT_TO_POINTER(is_own ? SUSPECT_OWN : SUSPECT_NEW));
    }
    g_hash_table_foreach_remove(saves->suspects, is_cleared, NULL);
}
