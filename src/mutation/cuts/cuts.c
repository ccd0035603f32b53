/* All of a sweep that needs no build. */
#include "mutation/cuts/cuts.h"

#include "base/diag.h"
#include "base/glob.h"
#include "mutation/cuts/anchor.h"
#include "mutation/cuts/known.h"
#include "mutation/inquiry.h"
#include "mutation/rewrite.h"
#include "tree/find.h"

#include <string.h>

void sweep_report(Sweep *sweep, guint line, const char *code, Severity severity, const char *hint,
                  char *message)
{
    MutationFinding *finding =
        mutation_result_add_finding(sweep->result, code, severity, hint, "%s", message);
    finding->file = g_strdup(sweep->map->path);
    finding->line = line;
    g_free(message);
}

static const SourceFile *source_of(Sweep *sweep, const char *path, GError **error)
{
    SourceFile *known = g_hash_table_lookup(sweep->sources, path);
    if (known != NULL)
        return known;
    g_autoptr(GError) why = NULL;
    g_autoptr(SourceFile) source = source_read_any(sweep->settings->root, path, &why);
    if (source == NULL || (source->language != NULL && !source_parse(source, &why))) {
        diag_set(error, "%s: %s", path, why->message);
        diag_next(error, "give 'file' from the folder of " SETTINGS_FILE_NAME);
        return NULL;
    }
    g_hash_table_insert(sweep->sources, source->path, source);
    return g_steal_pointer(&source);
}

static gboolean place_edit(Sweep *sweep, PlacedCut *placed, const CutEdit *edit, GError **error)
{
    const SourceFile *source = source_of(sweep, edit->file, error);
    if (source == NULL)
        return FALSE;
    guint index = 0;
    while (index < placed->files->len &&
           g_array_index(placed->files, CutFile, index).source != source)
        index++;
    if (index == placed->files->len)
        g_array_append_vals(placed->files, &(CutFile){source, splices_new()}, 1);
    CutFile *file = &g_array_index(placed->files, CutFile, index);
    guint line = anchor_place(source, edit, file->splices, error);
    file->line = file->line > 0 ? file->line : line;
    return line > 0;
}

static const PlacedCut *place_cut(Sweep *sweep, const Cut *cut)
{
    PlacedCut *placed = g_new(PlacedCut, 1);
    *placed = (PlacedCut){cut, g_array_new(FALSE, FALSE, sizeof(CutFile))};
    g_ptr_array_add(sweep->placed, placed);
    for (guint i = 0; i < cut->edits->len; i++) {
        const CutEdit *edit = cut->edits->pdata[i];
        g_autoptr(GError) why = NULL;
        if (place_edit(sweep, placed, edit, &why))
            continue;
        sweep->is_broken = TRUE;
        sweep_report(sweep, edit->line, "cut-broken", SEVERITY_FAILED, diag_next_step(why),
                     g_strconcat(cut->name, ": ", why->message, NULL));
    }
    return placed;
}

static void placed_free(gpointer data)
{
    PlacedCut *placed = data;
    for (guint i = 0; i < placed->files->len; i++)
        g_array_unref(g_array_index(placed->files, CutFile, i).splices);
    g_array_unref(placed->files);
    g_free(placed);
}

static void hole_free(gpointer data)
{
    Hole *hole = data;
    g_free(hole->suite);
    g_free(hole->name);
    g_free(hole->short_name);
    g_free(hole);
}

static void pairing_free(gpointer pairing)
{
    g_ptr_array_unref(((Pairing *)pairing)->holes);
    g_free(pairing);
}

/* In full, or by its last parts. */
static gboolean goes_by(const CutFixture *fixture, const char *word)
{
    gsize rest = strlen(fixture->name) - strlen(word);
    return g_str_has_suffix(fixture->name, word) &&
           (rest == 0 || strchr(".:/+", fixture->name[rest - 1]) != NULL);
}

static gboolean is_aimed_at(const CutFixture *fixture, char *const *words)
{
    for (char *const *word = words; word != NULL && *word != NULL; word++) {
        if (goes_by(fixture, *word))
            return TRUE;
    }
    return words == NULL;
}

static gboolean check_aim(const Sweep *sweep, GError **error)
{
    const GPtrArray *fixtures = sweep->map->fixtures;
    for (char **name = sweep->request->cuts; name != NULL && *name != NULL; name++) {
        if (cut_map_find(sweep->map, *name, error) == NULL)
            return FALSE;
    }
    g_autofree const char **known = g_new0(const char *, fixtures->len + 1);
    for (char **name = sweep->request->fixtures; name != NULL && *name != NULL; name++) {
        gboolean is_known = FALSE;
        for (guint i = 0; i < fixtures->len; i++) {
            known[i] = ((const CutFixture *)fixtures->pdata[i])->name;
            is_known |= goes_by(fixtures->pdata[i], *name);
        }
        if (!is_known) {
            diag_set(error, "%s has no fixture '%.80s'", sweep->map->path, *name);
            return diag_suggest(error, *name, known);
        }
    }
    return TRUE;
}

static void plan_cut(Sweep *sweep, const Cut *cut)
{
    char **aim = sweep->request->fixtures;
    const PlacedCut *placed = NULL;
    for (guint i = 0; i < sweep->map->fixtures->len; i++) {
        const CutFixture *fixture = sweep->map->fixtures->pdata[i];
        if (!cut_fixture_is_asked(fixture, cut->name) || !is_aimed_at(fixture, aim))
            continue;
        placed = placed != NULL ? placed : place_cut(sweep, cut);
        Pairing *pairing = g_new(Pairing, 1);
        *pairing = (Pairing){placed, fixture, .holes = g_ptr_array_new_with_free_func(hole_free)};
        g_ptr_array_add(sweep->pairings, pairing);
    }
    if (placed != NULL || aim != NULL)
        return;
    place_cut(sweep, cut);
    sweep_report(sweep, cut->line, "cut-unasked", SEVERITY_UNTRUSTED,
                 "name it in the 'cuts' of a fixture, or delete it",
                 g_strdup_printf("no fixture is asked the cut %s", cut->name));
}

static void check_must_cover(Sweep *sweep)
{
    const CutMap *map = sweep->map;
    g_autoptr(GPtrArray) exempt = g_ptr_array_new();
    for (char **glob = map->must_cover; *glob != NULL; glob++) {
        if (**glob == '!')
            g_ptr_array_add(exempt, *glob + 1);
    }
    g_ptr_array_add(exempt, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **glob = map->must_cover; *glob != NULL; glob++) {
        g_autoptr(GPtrArray) paths = tree_find(sweep->settings->root, *glob + (**glob == '!'));
        guint files = 0;
        for (guint i = 0; i < paths->len; i++) {
            const char *path = paths->pdata[i];
            g_autofree char *full = g_canonicalize_filename(path, sweep->settings->root);
            if (!g_file_test(full, G_FILE_TEST_IS_REGULAR))
                continue;
            files++;
            if (!glob_match_any((char **)exempt->pdata, path) &&
                !g_hash_table_contains(sweep->sources, path) &&
                g_hash_table_add(seen, g_strdup(path)))
                sweep_report(sweep, map->must_cover_line, "not-cut", SEVERITY_FAILED,
                             "write a cut for it, or exempt it with \"!PATH\" in 'must-cover'",
                             g_strdup_printf("no cut touches %s", path));
        }
        if (files == 0)
            sweep_report(sweep, map->must_cover_line, "not-cut", SEVERITY_FAILED,
                         "correct the glob, which is from the folder of " SETTINGS_FILE_NAME,
                         g_strdup_printf("'%s' in 'must-cover' matches no file", *glob));
    }
}

static gboolean plan(Sweep *sweep, GError **error)
{
    const CutsRequest *request = sweep->request;
    if (sweep->settings->cuts == NULL) {
        diag_set(error, "this project has no cut map");
        return diag_next(error, "name one in " SETTINGS_FILE_NAME ", as in `cuts: cuts.yaml`");
    }
    const CutMap *map = sweep->map =
        cut_map_read(sweep->settings->root, sweep->settings->cuts, error);
    if (map == NULL || !check_aim(sweep, error))
        return FALSE;
    if (request->baseline != NULL &&
        (sweep->known = known_read(request->baseline, request->updates_baseline, error)) == NULL)
        return FALSE;
    for (guint i = 0; i < map->cuts->len; i++) {
        const Cut *cut = map->cuts->pdata[i];
        if (request->cuts == NULL || g_strv_contains((const char *const *)request->cuts, cut->name))
            plan_cut(sweep, cut);
    }
    if (map->cuts->len == 0)
        sweep_report(sweep, 0, "no-cuts", SEVERITY_UNTRUSTED, "list some under 'cuts'",
                     g_strdup("the map has no cuts"));
    else if (sweep->placed->len == 0) {
        diag_set(error, "none of those fixtures is asked any of those cuts");
        return diag_next(error, "leave out --cut or --fixture");
    }
    if (map->must_cover != NULL && request->cuts == NULL && request->fixtures == NULL)
        check_must_cover(sweep);
    return TRUE;
}

static Sweep *sweep_new(const CutsRequest *request)
{
    Sweep *sweep = g_new0(Sweep, 1);
    sweep->request = request;
    sweep->sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)source_free);
    sweep->placed = g_ptr_array_new_with_free_func(placed_free);
    sweep->pairings = g_ptr_array_new_with_free_func(pairing_free);
    sweep->result = mutation_result_new();
    sweep->baseline_failures = g_string_new(NULL);
    return sweep;
}

Sweep *cuts_plan(const CutsRequest *request, GError **error)
{
    g_autoptr(Sweep) sweep = sweep_new(request);
    SettingsRequest wanted = request->settings;
    wanted.before_build = TRUE;
    sweep->settings = settings_load(&wanted, error);
    return sweep->settings != NULL && plan(sweep, error) ? g_steal_pointer(&sweep) : NULL;
}

void sweep_free(Sweep *sweep)
{
    if (sweep == NULL)
        return;
    g_ptr_array_unref(sweep->pairings);
    g_ptr_array_unref(sweep->placed);
    g_hash_table_unref(sweep->sources);
    known_free(sweep->known);
    cut_map_free(sweep->map);
    settings_free(sweep->settings);
    mutation_result_free(sweep->result);
    g_string_free(sweep->baseline_failures, TRUE);
    g_free(sweep);
}

int cuts_judge(Sweep *sweep)
{
    if (sweep->known != NULL)
        known_settle(sweep);
    Severity least = SEVERITY_ALLOWED;
    for (guint i = 0; !sweep->request->only_validates && i < sweep->pairings->len; i++) {
        const Pairing *pairing = sweep->pairings->pdata[i];
        if (!pairing->is_measured)
            least = MAX(least, SEVERITY_UNTRUSTED);
        for (guint n = 0; n < pairing->holes->len; n++) {
            if (!((const Hole *)pairing->holes->pdata[n])->is_known)
                least = SEVERITY_FAILED;
        }
    }
    inquiry_judge(sweep->result, least);
    return sweep->is_broken ? EXIT_BAD_INPUT : mutation_result_exit_code(sweep->result);
}

void cuts_check(CheckResult *check)
{
    if (check->settings == NULL || check->settings->cuts == NULL)
        return;
    CutsRequest request = {0};
    g_autoptr(Sweep) sweep = sweep_new(&request);
    GError *error = NULL;
    sweep->settings = check->settings;
    if (!plan(sweep, &error))
        check_add_problem(check, g_steal_pointer(&error));
    sweep->settings = NULL;
    for (guint i = 0; i < sweep->result->findings->len; i++) {
        const MutationFinding *finding = sweep->result->findings->pdata[i];
        diag_set(&error, "%s", finding->message);
        diag_at(&error, "%s:%u", finding->file, MAX(finding->line, 1));
        diag_next(&error, "%s", finding->hint);
        check_add_problem(check, g_steal_pointer(&error));
    }
}
