#include "host/build_state.h"

#include "base/diag.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/out_file.h"
#include "host/stamp.h"
#include "tree/find.h"
#include "tree/git.h"
#include "tree/path.h"

#include <glib/gstdio.h>
#include <string.h>
#include <xxhash.h>

struct BuildState {
    char *root, *folder;
    char *stamp_path, *pass_path;
    char **globs[STAMP_SIDES];
    guint64 recipe;
    guint64 identity; /* 0 until it is known to be fresh, or finished. */

    Stamp *present;          /* NULL, or the files as the last look found them. */
    FileSet *outputs_before; /* From begin to finish. */
};

static guint64 add_texts(guint64 hash, char *const *texts)
{
    for (; texts != NULL && *texts != NULL; texts++)
        hash = XXH3_64bits_withSeed(*texts, strlen(*texts), hash);
    return XXH3_64bits_withSeed("", 1, hash);
}

BuildState *build_state_new(const BuildRecipe *recipe)
{
    guint64 params = add_texts(0, recipe->params);
    BuildState *state = g_new0(BuildState, 1);
    state->root = g_strdup(recipe->root);
    state->folder = g_strdup(recipe->folder);
    state->stamp_path =
        g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x.stamp", recipe->folder, params);
    state->pass_path =
        g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x.passed", recipe->folder, params);
    state->globs[STAMP_INPUTS] = g_strdupv((char **)recipe->inputs);
    state->globs[STAMP_OUTPUTS] = g_strdupv((char **)recipe->outputs);
    state->recipe =
        add_texts(add_texts(add_texts(params, recipe->command), recipe->inputs), recipe->outputs);
    return state;
}

void build_state_free(BuildState *state)
{
    if (state == NULL)
        return;
    g_free(state->root);
    g_free(state->folder);
    g_free(state->stamp_path);
    g_free(state->pass_path);
    g_strfreev(state->globs[STAMP_INPUTS]);
    g_strfreev(state->globs[STAMP_OUTPUTS]);
    stamp_free(state->present);
    file_set_free(state->outputs_before);
    g_free(state);
}

static FileSet *scan(const BuildState *state, StampSide side)
{
    return file_set_scan(state->root, state->globs[side],
                         side == STAMP_INPUTS ? state->globs[STAMP_OUTPUTS] : NULL);
}

typedef void (*ChangeVisitor)(const char *path, const char *how, gpointer data);

static void compare(const Stamp *before, const Stamp *after, StampSide side, ChangeVisitor visit,
                    gpointer data)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, before->files[side]);
    for (const Stamped *old; g_hash_table_iter_next(&each, NULL, (gpointer *)&old);) {
        const Stamped *now = stamp_find(after, side, old->path);
        if (now == NULL || now->digest != old->digest || old->digest == 0)
            visit(old->path, now == NULL ? "deleted" : "changed", data);
    }
    /* Tests write beside the outputs, and that harms none of them. */
    g_hash_table_iter_init(&each, after->files[side]);
    for (gpointer path; side == STAMP_INPUTS && g_hash_table_iter_next(&each, &path, NULL);) {
        if (stamp_find(before, side, path) == NULL)
            visit(path, "added", data);
    }
}

static void list_change(const char *path, const char *how, gpointer changes)
{
    g_ptr_array_add(changes, g_strdup_printf("%s (%s)", path, how));
}

static void list_path(const char *path, const char *how G_GNUC_UNUSED, gpointer paths)
{
    g_ptr_array_add(paths, g_strdup(path));
}

/* So that the next check need not read the files that were only touched. */
static void renew_marks(BuildState *state, const Stamp *stored)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, state->present->files[STAMP_OUTPUTS]);
    for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);) {
        if (stamp_find(stored, STAMP_OUTPUTS, path) == NULL)
            g_hash_table_iter_remove(&each);
    }
    stamp_write(state->present, state->stamp_path, NULL);
}

char *build_state_check(BuildState *state, GPtrArray *changes, GPtrArray *notes)
{
    g_autoptr(FileSet) inputs = scan(state, STAMP_INPUTS);
    g_autoptr(FileSet) outputs = scan(state, STAMP_OUTPUTS);
    for (guint i = 0; i < inputs->unmatched->len; i++)
        g_ptr_array_add(notes, g_strdup_printf("'%s' in `build.inputs` matches no file",
                                               (const char *)inputs->unmatched->pdata[i]));
    if (inputs->files->len == 0)
        return g_strdup("`build.inputs` matches no file, so nothing shows the build to be fresh");
    StampHead head;
    if (stamp_read_head(state->stamp_path, &head) && head.recipe == state->recipe &&
        head.sums[STAMP_INPUTS] == inputs->sum && head.sums[STAMP_OUTPUTS] == outputs->sum &&
        (outputs->sum != 0 || state->globs[STAMP_OUTPUTS] == NULL)) {
        state->identity = head.identity;
        return NULL;
    }

    g_autoptr(Stamp) stored = stamp_read(state->stamp_path);
    if (stored == NULL)
        return g_strdup("no build with these parameters is on record");
    if (stored->head.recipe != state->recipe)
        return g_strdup("the `build` key has changed since the last build");
    stamp_free(state->present);
    state->present = stamp_new(state->recipe);
    stamp_fill(state->present, STAMP_INPUTS, state->root, inputs, stored);
    stamp_fill(state->present, STAMP_OUTPUTS, state->root, outputs, stored);
    for (StampSide side = 0; side < STAMP_SIDES; side++)
        compare(stored, state->present, side, list_change, changes);
    tree_sort_paths(changes);
    if (changes->len > 0)
        return g_strdup("files have changed since the last build");
    renew_marks(state, stored);
    state->identity = stored->head.identity;
    return NULL;
}

/* The paths (char *) of the stamps for other parameters. */
static GPtrArray *other_stamps(const BuildState *state)
{
    g_autoptr(GPtrArray) names = tree_find(state->folder, "*.stamp");
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        if (strcmp(names->pdata[i], path_name(state->stamp_path)) != 0)
            g_ptr_array_add(paths, g_strconcat(state->folder, "/", names->pdata[i], NULL));
    }
    return paths;
}

static gboolean has_stamp_path(gconstpointer state, gconstpointer path)
{
    return strcmp(((const BuildState *)state)->stamp_path, path) == 0;
}

void build_state_begin(BuildState *state, const GPtrArray *companions)
{
    g_autoptr(Stamp) known =
        state->present != NULL ? state->present : stamp_read(state->stamp_path);
    g_autoptr(FileSet) inputs = scan(state, STAMP_INPUTS);
    state->identity = 0;
    state->outputs_before = scan(state, STAMP_OUTPUTS);
    state->present = stamp_new(state->recipe);
    stamp_fill(state->present, STAMP_INPUTS, state->root, inputs, known);
    if (known != NULL) {
        g_hash_table_unref(state->present->files[STAMP_OUTPUTS]);
        state->present->files[STAMP_OUTPUTS] = g_hash_table_ref(known->files[STAMP_OUTPUTS]);
    }
    (void)g_remove(state->stamp_path);
    g_autoptr(GPtrArray) others = other_stamps(state);
    for (guint i = 0; state->globs[STAMP_OUTPUTS] == NULL && i < others->len; i++) {
        if (!g_ptr_array_find_with_equal_func((GPtrArray *)companions, others->pdata[i],
                                              has_stamp_path, NULL))
            (void)g_remove(others->pdata[i]);
    }
}

/* Those of `paths` that git ignores; none outside git. */
static GHashTable *find_ignored(const char *root, const GPtrArray *paths)
{
    g_autoptr(GString) input = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!g_path_is_absolute(path) && !g_str_has_prefix(path, "../"))
            g_string_append_c(g_string_append(g_string_append(input, "./"), path), '\0');
    }
    gboolean none = FALSE;
    GitCall call = {root, GIT_ARGS("check-ignore", "-z", "--stdin"), NULL, input, &none};
    g_autoptr(GString) output = input->len > 0 ? git_call(&call, NULL) : NULL;
    GHashTable *ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gsize offset = 0;
    for (const char *path; output != NULL && (path = git_next_field(output, &offset)) != NULL;)
        g_hash_table_add(ignored, g_strdup(path + strlen("./")));
    return ignored;
}

/* Nobody knows which version of an input the build has read, if that changed under it. What git
 * ignores is taken for the build's own by-product, such as obj/ beside the sources. */
static void spoil_edited_inputs(const BuildState *state, Stamp *after, GPtrArray *notes)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    compare(state->present, after, STAMP_INPUTS, list_path, paths);
    tree_sort_paths(paths);
    g_autoptr(GHashTable) ignored = find_ignored(state->root, paths);
    gboolean is_told = FALSE;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_hash_table_contains(ignored, path))
            continue;
        stamp_add(after, STAMP_INPUTS, path);
        after->head.sums[STAMP_INPUTS] = 0;
        if (!is_told)
            g_ptr_array_add(notes, g_strdup_printf("%s changed during the build, which is stale "
                                                   "already; if the build writes it, list it "
                                                   "under `outputs`",
                                                   path));
        is_told = TRUE;
    }
}

static void flag_written(const BuildState *state, const FileSet *outputs, Stamp *after)
{
    const GArray *before = state->outputs_before->files;
    g_autoptr(GHashTable) marks = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < before->len; i++)
        g_hash_table_add(marks, &g_array_index(before, SetFile, i).mark);
    for (guint i = 0; i < outputs->files->len; i++) {
        const SetFile *file = &g_array_index(outputs->files, SetFile, i);
        if (!g_hash_table_contains(marks, &file->mark))
            stamp_find(after, STAMP_OUTPUTS, file->path)->flags = STAMPED_WRITTEN;
    }
}

/* With `outputs: out`, the stamp for out/2024 also lists out/2026. Building the one must not make
 * the other stale, unless both builds write the same file. */
static void share_outputs(Stamp *own, const char *other_path)
{
    g_autoptr(Stamp) other = stamp_read(other_path);
    if (other == NULL)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, other->files[STAMP_OUTPUTS]);
    for (Stamped *theirs; g_hash_table_iter_next(&each, NULL, (gpointer *)&theirs);) {
        Stamped *ours = stamp_find(own, STAMP_OUTPUTS, theirs->path);
        if (ours != NULL && ours->flags == 0 && theirs->flags == STAMPED_WRITTEN)
            ours->flags = STAMPED_BORROWED;
        if (theirs->flags == STAMPED_BORROWED && (ours == NULL || ours->flags == STAMPED_WRITTEN))
            g_hash_table_iter_remove(&each);
    }
    stamp_write(other, other_path, NULL);
}

gboolean build_state_finish(BuildState *state, GPtrArray *notes, GError **error)
{
    g_autoptr(FileSet) outputs = scan(state, STAMP_OUTPUTS);
    if (outputs->unmatched->len > 0) {
        diag_set(error, "the build succeeded, but '%s' in `build.outputs` matches no file",
                 (const char *)outputs->unmatched->pdata[0]);
        return diag_next(error, "correct the glob, or the build");
    }
    g_autoptr(FileSet) inputs = scan(state, STAMP_INPUTS);
    g_autoptr(Stamp) after = stamp_new(state->recipe);
    stamp_fill(after, STAMP_INPUTS, state->root, inputs, state->present);
    stamp_fill(after, STAMP_OUTPUTS, state->root, outputs, state->present);
    spoil_edited_inputs(state, after, notes);
    flag_written(state, outputs, after);
    g_autoptr(GPtrArray) others = other_stamps(state);
    for (guint i = 0; outputs->files->len > 0 && i < others->len; i++)
        share_outputs(after, others->pdata[i]);

    g_autoptr(GError) failure = NULL;
    if (!stamp_write(after, state->stamp_path, &failure))
        g_ptr_array_add(notes, g_strconcat("the build is not stamped: ", failure->message, NULL));
    state->identity = after->head.identity;
    g_clear_pointer(&state->present, stamp_free);
    g_clear_pointer(&state->outputs_before, file_set_free);
    return TRUE;
}

char *build_state_other_pass(const BuildState *state)
{
    g_autoptr(Json) pass = json_read_file(state->pass_path, NULL);
    return json_integer(pass, "build", 0) != (gint64)state->identity
               ? g_strdup(json_text(pass, "run"))
               : NULL;
}

void build_state_record_pass(const BuildState *state, const char *run)
{
    OutFile *file = out_file_replace(state->pass_path);
    JsonWriter json = {.out = file->text};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", 1);
    json_put_int(&json, "build", (gint64)state->identity);
    json_put_text(&json, "run", run);
    json_close(&json);
    out_file_close(file, NULL);
}
