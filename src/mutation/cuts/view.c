#include "mutation/cuts/view.h"

#include "mutation/inquiry_view.h"
#include "report/github.h"
#include "report/phrase.h"

static guint count_known(const Pairing *pairing)
{
    guint known = 0;
    for (guint i = 0; i < pairing->holes->len; i++)
        known += ((const Hole *)pairing->holes->pdata[i])->is_known;
    return known;
}

static void phrase_holes(GString *out, guint holes, guint known, guint cases)
{
    phrase_count(out, holes, "hole");
    if (known > 0)
        g_string_append_printf(out, " (%u known)", known);
    g_string_append(out, " among ");
    phrase_count(out, cases, "case");
}

static void put_pairing(Canvas *canvas, const Pairing *pairing, gboolean verbose)
{
    guint known = count_known(pairing);
    guint answered = pairing->caught + pairing->holes->len;
    g_autoptr(GString) count = g_string_new(NULL);
    if (answered > 0)
        phrase_holes(count, pairing->holes->len, known, answered);
    if (!pairing->is_measured)
        g_string_append(count, answered > 0 ? "; the rest is unmeasured" : "unmeasured");
    g_string_append(canvas->text, "    ");
    canvas_put(canvas, PAINT_PLAIN, pairing->fixture->name);
    g_string_append(canvas->text, "  ");
    Paint sound = pairing->is_measured ? PAINT_GOOD : PAINT_DOUBT;
    canvas_put(canvas, known < pairing->holes->len ? PAINT_BAD : sound, count->str);
    g_string_append_c(canvas->text, '\n');
    for (guint i = 0; i < pairing->holes->len; i++) {
        const Hole *hole = pairing->holes->pdata[i];
        if (hole->is_known && !verbose)
            continue;
        g_string_append(canvas->text, "      ");
        canvas_put(canvas, hole->is_known ? PAINT_FAINT : PAINT_BAD, hole->short_name);
        g_string_append_printf(canvas->text, "  %s%s\n", hole->result,
                               hole->is_known ? ", known" : "");
    }
}

static void put_heading(Canvas *canvas, const PlacedCut *placed, gboolean with_files)
{
    g_string_append(canvas->text, "  ");
    canvas_put(canvas, PAINT_STRONG, placed->cut->name);
    if (placed->cut->summary != NULL) {
        g_autofree char *summary =
            g_strstrip(g_strdelimit(g_strdup(placed->cut->summary), "\n", ' '));
        g_string_append(canvas->text, ": ");
        canvas_put(canvas, PAINT_FAINT, summary);
    }
    g_string_append_c(canvas->text, '\n');
    for (guint i = 0; with_files && i < placed->files->len; i++) {
        const CutFile *file = &g_array_index(placed->files, CutFile, i);
        g_autofree char *place = g_strdup_printf("at %s:%u", file->source->path, file->line);
        canvas_put_block(canvas, PAINT_FAINT, "    ", place, 0);
    }
}

static void put_validation(Canvas *canvas, const Sweep *sweep, gboolean verbose)
{
    guint edits = 0;
    for (guint i = 0; i < sweep->placed->len; i++) {
        const PlacedCut *placed = sweep->placed->pdata[i];
        edits += placed->cut->edits->len;
        if (verbose && !sweep->is_broken)
            put_heading(canvas, placed, TRUE);
    }
    g_autoptr(GString) tally = g_string_new("checked ");
    phrase_count(tally, edits, "edit");
    g_string_append(tally, " of ");
    phrase_count(tally, sweep->placed->len, "cut");
    g_string_append(tally, ", and ran nothing");
    inquiry_put_verdict(canvas, sweep->result, tally->str);
}

static void put_sweep(Canvas *canvas, const Sweep *sweep, gboolean verbose)
{
    if (sweep->request->only_validates || sweep->is_broken) {
        put_validation(canvas, sweep, verbose);
        return;
    }
    g_string_append(canvas->text, sweep->baseline_failures->str);
    guint holes = 0, known = 0, answered = 0, unmeasured = 0;
    const PlacedCut *last = NULL;
    for (guint i = 0; i < sweep->pairings->len; i++) {
        const Pairing *pairing = sweep->pairings->pdata[i];
        if (pairing->placed != last)
            put_heading(canvas, last = pairing->placed, verbose);
        put_pairing(canvas, pairing, verbose);
        holes += pairing->holes->len;
        known += count_known(pairing);
        answered += pairing->caught + pairing->holes->len;
        unmeasured += !pairing->is_measured;
    }
    g_string_append(canvas->text, last != NULL ? "\n" : "");
    if (holes > known)
        g_string_append(
            canvas->text,
            "  A hole is a case that does not fail with the mechanism cut out. Make it "
            "check that mechanism,\n  leave it out with 'caseScopes', or record it with "
            "--baseline FILE --update-baseline.\n\n");
    g_autoptr(GString) tally = g_string_new(NULL);
    phrase_count(tally, sweep->placed->len, "cut");
    g_string_append(tally, ": ");
    phrase_holes(tally, holes, known, answered);
    if (unmeasured > 0) {
        g_string_append(tally, ", ");
        phrase_count(tally, unmeasured, "fixture");
        g_string_append(tally, " unmeasured");
    }
    inquiry_put_verdict(canvas, sweep->result, tally->str);
}

static void annotate(GString *out, const Sweep *sweep)
{
    g_autoptr(MutationResult) faults = mutation_result_new();
    for (guint i = 0; i < sweep->pairings->len; i++) {
        const Pairing *pairing = sweep->pairings->pdata[i];
        for (guint n = 0; n < pairing->holes->len; n++) {
            const Hole *hole = pairing->holes->pdata[n];
            if (hole->is_known)
                continue;
            const CutFile *file = &g_array_index(pairing->placed->files, CutFile, 0);
            MutationFinding *fault = mutation_result_add_finding(
                faults, "hole", SEVERITY_FAILED, "make it check this mechanism",
                "%s does not fail under the cut %s", hole->name, pairing->placed->cut->name);
            fault->file = g_strdup(file->source->path);
            fault->line = file->line;
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    put_sweep(&(Canvas){text}, sweep, FALSE);
    inquiry_annotate(out, "cuts", sweep->settings->root, sweep->result, faults, text->str);
}

void sweep_text(GString *out, const Sweep *sweep, const MutationView *view)
{
    if (github_is_here())
        annotate(out, sweep);
    put_sweep(&(Canvas){out, view->colour}, sweep, view->verbose);
}

static void open_entry(JsonWriter *json, const Pairing *pairing)
{
    json_open_object(json, NULL);
    json_put_text(json, "cut", pairing->placed->cut->name);
    json_put_text(json, "fixture", pairing->fixture->name);
    json_put_optional_text(json, "platform", pairing->fixture->platform);
}

void sweep_json(GString *out, const Sweep *sweep, int exit_code)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    inquiry_open_json(&json, sweep->result, exit_code);
    json_open_array(&json, "asked");
    for (guint i = 0; i < sweep->pairings->len; i++) {
        const Pairing *pairing = sweep->pairings->pdata[i];
        open_entry(&json, pairing);
        json_put_bool(&json, "measured", pairing->is_measured);
        json_put_int(&json, "cases", pairing->in_scope);
        json_put_int(&json, "failed", pairing->caught);
        json_put_int(&json, "holes", pairing->holes->len);
        json_close(&json);
    }
    json_close(&json);
    json_open_array(&json, "holes");
    for (guint i = 0; i < sweep->pairings->len; i++) {
        const Pairing *pairing = sweep->pairings->pdata[i];
        for (guint n = 0; n < pairing->holes->len; n++) {
            const Hole *hole = pairing->holes->pdata[n];
            open_entry(&json, pairing);
            json_put_text(&json, "case", hole->name);
            json_put_text(&json, "short_name", hole->short_name);
            json_put_text(&json, "suite", hole->suite);
            json_put_text(&json, "result", hole->result);
            json_put_bool(&json, "known", hole->is_known);
            json_close(&json);
        }
    }
    json_close(&json);
    json_close(&json);
}
