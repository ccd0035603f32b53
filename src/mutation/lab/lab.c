/* Opening and closing the lab. */
#include "mutation/lab/state.h"

#include "base/diag.h"
#include "changes/digest.h"
#include "engine/guards/locks.h"
#include "engine/guards/workspace.h"
#include "host/taint.h"
#include "os/disk.h"
#include "source/language.h"
#include "store/layout.h"
#include "workspace/compare.h"
#include "workspace/paths.h"
#include "workspace/view.h"

#include <errno.h>
#include <glib/gstdio.h>

#define SCRATCH_PREFIX "proctor-lab-"

enum {
    LARGEST_READ_BYTES = 1 << 20,
};

void lab_break(Lab *lab, GError *error)
{
    g_mutex_lock(&lab->lock);
    const char *next = diag_next_step(error);
    if (!g_atomic_int_get(&lab->is_broken))
        mutation_result_add_finding(lab->options.result, "not-started", SEVERITY_UNTRUSTED,
                                    next != NULL ? next : "run it again", "%s", error->message);
    g_atomic_int_set(&lab->is_broken, TRUE);
    g_mutex_unlock(&lab->lock);
    g_error_free(error);
}

void lab_note(Lab *lab, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GPtrArray *notes = lab->options.result->notes;
    g_mutex_lock(&lab->lock);
    if (!g_ptr_array_find_with_equal_func(notes, text, g_str_equal, NULL))
        g_ptr_array_add(notes, g_steal_pointer(&text));
    g_mutex_unlock(&lab->lock);
}

static void worker_free(gpointer data)
{
    Worker *worker = data;
    os_scope_free(worker->scope);
    tree_close(worker->tree);
    g_free(worker->folder);
    g_free(worker);
}

gboolean lab_add_worker(Lab *lab, GError **error)
{
    const LabOptions *options = &lab->options;
    g_autofree char *folder = g_strdup_printf("%s/%u", lab->scratch, lab->workers->len + 1);
    if (!lab_make_empty(folder, error))
        return FALSE;
    Tree *tree = NULL;
    WorkspaceMode mode = options->settings->workspace.mode;
    gboolean restores_all = mode == WORKSPACE_RESTORE || mode == WORKSPACE_COPY;
    gboolean is_copy = options->mode == LAB_UNCONFINED;
    if (options->mode != LAB_CONFINED &&
        (tree = tree_open(lab->bounds, is_copy, restores_all && !is_copy, error)) == NULL)
        return FALSE;
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){os_scope_new(), g_steal_pointer(&folder), tree};
    g_ptr_array_add(lab->workers, worker);
    return TRUE;
}

static gboolean make_scratch(Lab *lab, GError **error)
{
    const char *parent = os_confine_scratch() != NULL ? os_confine_scratch() : g_get_tmp_dir();
    view_sweep_scratch(parent, SCRATCH_PREFIX);
    g_autofree char *folder = path_join(parent, SCRATCH_PREFIX "XXXXXX");
    if (g_mkdtemp(folder) == NULL)
        return path_fail(error, errno, "create", folder);
    lab->scratch = path_resolve(folder);
    return view_lock_scratch(lab->scratch, &lab->scratch_lock, error);
}

static gboolean gather_locks(Lab *lab, GError **error)
{
    const LabOptions *options = &lab->options;
    char *no_words[] = {NULL};
    char **words = (char **)options->selection.words;
    g_autoptr(Plan) plan =
        plan_new(options->settings, &(PlanRequest){words != NULL ? words : no_words}, error);
    for (guint i = 0; plan != NULL && i < plan->suites->len; i++) {
        const PlannedSuite *planned = plan_suite(plan, i);
        if (planned->suite->unready != NULL) {
            g_propagate_error(error, g_error_copy(planned->suite->unready));
            return FALSE;
        }
        lab->needs_machine |= locks_gather(planned, options->settings->root, lab->lock_names);
    }
    g_ptr_array_add(lab->lock_names, NULL);
    return plan != NULL;
}

/* By content, since a file that was edited in place comes back with a new time. */
static void add_to_fingerprint(Entry *entry, const char *path, gpointer data)
{
    guint64 *digest = data;
    if (entry_is_folder(entry) || (entry->flags & ENTRY_CACHE) ||
        os_file_is_own_output(&entry->info))
        return;
    Entry copy = *entry;
    *digest = digest_text(*digest, path);
    if (entry->info.size <= LARGEST_READ_BYTES && entry_read(&copy, path, TRUE, NULL, NULL) == 0)
        *digest = digest_number(*digest, copy.digest.low);
    else
        *digest = digest_look(*digest, path);
}

guint64 lab_fingerprint(const Lab *lab)
{
    return lab->fingerprint;
}

gboolean lab_owns(const Lab *lab, const char *path)
{
    return path_below(lab->scratch, path) != NULL;
}

const char *lab_runtime_folder(const Lab *lab)
{
    return lab->runtime_folder;
}

guint lab_worker_count(const Lab *lab)
{
    return lab->workers->len;
}

static gboolean prepare(Lab *lab, GError **error)
{
    lab->survey = survey_take(lab->bounds, SURVEY_TO_AUDIT, error);
    if (lab->survey == NULL || !make_scratch(lab, error) || !lab_add_worker(lab, error))
        return FALSE;
    entry_walk(&survey_tree(lab->survey)->root, lab->bounds->top, add_to_fingerprint,
               &lab->fingerprint);
    if (lab->options.mode != LAB_IN_PLACE)
        return lab->options.mode != LAB_CONFINED || lab_plan_confinement(lab, error);
    const char *root = lab->options.settings->root;
    /* An earlier run's mark stays until something has built everything. */
    lab->trials_with_edits = taint_is_set(root);
    g_free(layout_make(root, LAYOUT_BUILDS, NULL));
    lab->taint = taint_begin(root, error);
    return lab->taint != NULL;
}

static void lab_free(Lab *lab)
{
    g_ptr_array_unref(lab->workers);
    g_ptr_array_unref(lab->session_scopes);
    os_file_lock_release(lab->taint);
    os_view_close(&lab->ground);
    if (lab->scratch != NULL)
        (void)os_remove_tree(lab->scratch);
    os_file_lock_release(lab->scratch_lock);
    g_clear_pointer(&lab->folders, g_ptr_array_unref);
    g_clear_pointer(&lab->wanted_folders, g_ptr_array_unref);
    g_ptr_array_unref(lab->lock_names);
    trial_free(lab->reference);
    trial_free(lab->failed_control);
    survey_free(lab->survey);
    bounds_free(lab->bounds);
    g_free(lab->scratch);
    g_strfreev(lab->declared_folders);
    g_free(lab->kept);
    g_free(lab->room);
    g_free(lab->private_folder);
    g_free(lab->runtime_folder);
    g_mutex_clear(&lab->lock);
    g_free(lab);
}

Lab *lab_open(const LabOptions *options, gboolean *is_refusal, GError **error)
{
    Lab *lab = g_new0(Lab, 1);
    gboolean in_git = FALSE;
    lab->options = *options;
    lab->bounds = workspace_bounds_for(options->settings, NULL, &in_git);
    lab->lock_names = g_ptr_array_new_with_free_func(g_free);
    lab->workers = g_ptr_array_new_with_free_func(worker_free);
    lab->session_scopes = g_ptr_array_new();
    lab->began_us = g_get_monotonic_time();
    g_mutex_init(&lab->lock);
    *is_refusal = gather_locks(lab, error) && lab_read_folders(lab, error) &&
                  (options->mode == LAB_CONFINED ||
                   workspace_check_bounded(options->settings, in_git, error));
    if (*is_refusal && prepare(lab, error)) {
        *is_refusal = FALSE;
        return lab;
    }
    lab_free(lab);
    return NULL;
}

static gboolean is_source_edit(const Change *change)
{
    return change->kind != CHANGE_ADDED && language_for_path(change->path) != NULL;
}

static gboolean is_edit(const Change *change)
{
    return change->kind != CHANGE_ADDED;
}

/* A view shows the real files, so an edit to one reaches every later trial. */
static gboolean check_workspace(Lab *lab)
{
    g_autoptr(GPtrArray) changes = changes_new();
    if (lab->options.mode != LAB_UNCONFINED)
        (void)compare_area(lab->survey, survey_tree(lab->survey), changes, NULL);
    g_autoptr(GPtrArray) of_source = changes_select(changes, is_source_edit);
    g_autoptr(GPtrArray) of_any = changes_select(changes, is_edit);
    gboolean spoils = of_source->len > 0;
    g_autofree char *summary = changes_summarize(spoils ? of_source : of_any, lab->bounds->top);
    if (of_any->len > 0)
        mutation_result_add_finding(lab->options.result, "workspace-changed",
                                    spoils ? SEVERITY_UNTRUSTED : SEVERITY_WARNING,
                                    "run it again, and edit in another worktree meanwhile",
                                    "the workspace changed during the run: %s", summary);
    return !spoils;
}

static void check_last(Lab *lab, guint worker, guint item G_GNUC_UNUSED, gpointer is_sound)
{
    *(gboolean *)is_sound = lab_check(lab, worker);
}

LabEnding lab_close(Lab *lab)
{
    if (lab == NULL)
        return LAB_HELD_STILL;
    LabEnding ending = check_workspace(lab) ? LAB_HELD_STILL : LAB_SOURCE_CHANGED;
    /* In place, this also builds the user's own code again. */
    gboolean is_sound = lab->trials_with_edits == 0;
    if (!is_sound && lab->has_baseline && !lab_is_sealed(lab))
        lab_each(lab, &(LabBatch){"baseline again", 1, check_last, .data = &is_sound});
    if (lab->taint != NULL && is_sound)
        taint_end(lab->options.settings->root, g_steal_pointer(&lab->taint));
    else if (lab->taint != NULL)
        lab_note(lab, "the source is back, but what was built from it may hold a mutant: build "
                      "again before you use it");
    if (lab->has_lost_baseline)
        ending = LAB_LOST_BASELINE;
    lab_free(lab);
    return ending;
}
