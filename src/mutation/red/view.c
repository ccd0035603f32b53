#include "mutation/red/view.h"

#include "mutation/inquiry_view.h"
#include "report/github.h"
#include "report/phrase.h"

enum {
    LONGEST_REASON = 200,
    LABEL_WIDTH = 12,
};

static const struct {
    const char *name, *label, *tally;
    Paint paint;
} statuses[RED_STATUS_COUNT] = {
    [RED_PENDING] = {"pending", "to run", NULL, PAINT_PLAIN},
    [RED_FAILED] = {"failed", "red", "failed there", PAINT_GOOD},
    [RED_NOT_BUILT] = {"not-built", "not built", "did not compile or load", PAINT_GOOD},
    [RED_GREEN] = {"green", "GREEN", "green there", PAINT_BAD},
    [RED_EXCUSED] = {"excused", "excused", "excused", PAINT_FAINT},
    [RED_SKIPPED] = {"skipped", "skipped", "skipped", PAINT_DOUBT},
    [RED_UNMEASURED] = {"unmeasured", "UNMEASURED", "unmeasured", PAINT_DOUBT},
};

static const char *const sides[] = {[SIDE_PRODUCTION] = "production",
                                    [SIDE_TESTS] = "tests",
                                    [SIDE_SHARED] = "shared",
                                    [SIDE_BUILD] = "build"};

static const char ADVICE[] = "A test that is green without this branch's change does not test that "
                             "change. Make it fail there,\n"
                             "or put GREEN_ON_BASE(characterization): REASON or "
                             "GREEN_ON_BASE(refactor): REASON in a comment above it.";

static guint put_status(Canvas *canvas, const Branch *branch, RedStatus status)
{
    guint count = 0;
    for (guint i = 0; i < branch->tests->len; i++) {
        const RedTest *test = branch->tests->pdata[i];
        if (test->status != status)
            continue;
        count++;
        g_autofree char *place = g_strdup_printf("  (%s:%u)", test->file->change->path, test->line);
        g_string_append(canvas->text, "  ");
        canvas_put_padded(canvas, statuses[status].paint, statuses[status].label, LABEL_WIDTH);
        canvas_put(canvas, PAINT_PLAIN, test->name);
        canvas_put(canvas, PAINT_FAINT, test->source != NULL ? place : "");
        g_string_append_c(canvas->text, '\n');
        g_autofree char *reason =
            phrase_abridged(test->reason != NULL ? test->reason : "", LONGEST_REASON);
        if (reason[0] != '\0')
            canvas_put_block(canvas, PAINT_FAINT, "                ", reason, 0);
    }
    return count;
}

static void put_files(Canvas *canvas, const Branch *branch)
{
    for (guint i = 0; i < branch->files->len; i++) {
        const BranchFile *file = branch->files->pdata[i];
        g_string_append(canvas->text, "  ");
        canvas_put_padded(canvas, PAINT_FAINT, sides[file->side], LABEL_WIDTH);
        canvas_put(canvas, PAINT_PLAIN, file->change->path);
        g_string_append(canvas->text, i + 1 < branch->files->len ? "\n" : "\n\n");
    }
}

static void put_branch(Canvas *canvas, const Branch *branch, gboolean verbose)
{
    static const RedStatus order[] = {RED_PENDING, RED_FAILED,     RED_NOT_BUILT, RED_EXCUSED,
                                      RED_SKIPPED, RED_UNMEASURED, RED_GREEN};
    gboolean only_lists = branch->request->only_lists;
    if (verbose || only_lists)
        put_files(canvas, branch);
    g_string_append(canvas->text, branch->baseline_failures->str);
    g_autoptr(GString) tally = g_string_new(NULL);
    phrase_count(tally, branch->tests->len, "test");
    g_string_append_printf(tally, " new or changed since %s", branch->changed->base);
    if (branch->moved > 0)
        g_string_append_printf(tally, " (and %u only moved, renamed or formatted)", branch->moved);
    const char *separator = ": ";
    guint count = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(order); i++) {
        count = put_status(canvas, branch, order[i]);
        if (count > 0 && !only_lists && statuses[order[i]].tally != NULL) {
            g_string_append_printf(tally, "%s%u %s", separator, count, statuses[order[i]].tally);
            separator = ", ";
        }
    }
    g_string_append(canvas->text, branch->tests->len > 0 ? "\n" : "");
    if (count > 0) {
        canvas_put_block(canvas, PAINT_PLAIN, "  ", ADVICE, 0);
        g_string_append_c(canvas->text, '\n');
    }
    if (only_lists) {
        mutation_put_remarks(canvas, branch->result);
        canvas_put_block(canvas, PAINT_PLAIN, "", tally->str, 0);
    } else {
        inquiry_put_verdict(canvas, branch->result, tally->str);
    }
}

static void annotate(GString *out, const Branch *branch)
{
    g_autoptr(MutationResult) faults = mutation_result_new();
    for (guint i = 0; i < branch->tests->len; i++) {
        const RedTest *test = branch->tests->pdata[i];
        if (test->status != RED_GREEN)
            continue;
        MutationFinding *fault = mutation_result_add_finding(
            faults, "green-on-base", SEVERITY_FAILED, ADVICE, "%s does not fail on %s", test->name,
            branch->changed->base);
        fault->file = g_strdup(test->file->change->path);
        fault->line = test->line;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    put_branch(&(Canvas){text}, branch, FALSE);
    inquiry_annotate(out, "red", branch->settings->root, branch->result, faults, text->str);
}

void branch_text(GString *out, const Branch *branch, const MutationView *view)
{
    if (github_is_here() && !branch->request->only_lists)
        annotate(out, branch);
    put_branch(&(Canvas){out, view->colour}, branch, view->verbose);
}

void branch_json(GString *out, const Branch *branch, int exit_code)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    inquiry_open_json(&json, branch->result, branch->request->only_lists ? -1 : exit_code);
    json_put_text(&json, "base", branch->changed->base);
    json_put_text(&json, "fork", branch->changed->fork);
    json_put_int(&json, "moved", branch->moved);
    json_open_array(&json, "files");
    for (guint i = 0; i < branch->files->len; i++) {
        const BranchFile *file = branch->files->pdata[i];
        json_open_object(&json, NULL);
        json_put_text(&json, "path", file->change->path);
        json_put_text(&json, "side", sides[file->side]);
        json_close(&json);
    }
    json_close(&json);
    json_open_array(&json, "tests");
    for (guint i = 0; i < branch->tests->len; i++) {
        const RedTest *test = branch->tests->pdata[i];
        json_open_object(&json, NULL);
        json_put_text(&json, "name", test->name);
        json_put_text(&json, "file", test->file->change->path);
        json_put_int(&json, "line", test->line);
        json_put_text(&json, "status", statuses[test->status].name);
        json_put_optional_text(&json, "reason", test->reason);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}
