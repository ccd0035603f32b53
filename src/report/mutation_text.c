/* A mutation run on the terminal. */
#include "report/mutation.h"

#include "report/mutation_words.h"
#include "report/phrase.h"
#include "report/style.h"

#include <string.h>

enum {
    MOST_ESCAPES = 30,
    MOST_OTHERS = 10,
    MOST_TESTS = 100,
    MOST_REASONS = 3,
    LONGEST_SNIPPET = 48,
    OPERATOR_WIDTH = 12,
};

static const char INDENT[] = "    ";

static char *place_of(const Mutant *mutant)
{
    return g_strdup_printf("%s:%u:%u", mutant->file->path, mutant->from.line, mutant->from.column);
}

/* On one short line. */
static void put_snippet(Canvas *canvas, Paint paint, const char *code)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (; *code != '\0' && (line->len < LONGEST_SNIPPET || (*code & 0xC0) == 0x80); code++) {
        if (!g_ascii_isspace(*code))
            g_string_append_c(line, *code);
        else if (line->len > 0 && !g_ascii_isspace(code[1]) && code[1] != '\0')
            g_string_append_c(line, ' ');
    }
    if (code[strspn(code, " \t\r\n")] != '\0')
        g_string_append(line, "...");
    canvas_put(canvas, paint, line->str);
}

static void put_remainder(Canvas *canvas, guint count, const char *noun)
{
    if (count == 0)
        return;
    g_string_append(canvas->text, "  ... and ");
    phrase_count(canvas->text, count, noun);
    g_string_append(canvas->text, " (-v shows all)\n\n");
}

void mutation_put_remarks(Canvas *canvas, const MutationResult *result)
{
    for (guint i = 0; i < result->findings->len; i++) {
        const MutationFinding *finding = result->findings->pdata[i];
        gboolean is_light = finding->severity < SEVERITY_UNTRUSTED;
        g_string_append(canvas->text, "  ");
        canvas_put(canvas, PAINT_DOUBT, is_light ? "warning: " : "");
        if (finding->file != NULL) {
            canvas_put(canvas, PAINT_PLAIN, finding->file);
            if (finding->line > 0)
                g_string_append_printf(canvas->text, ":%u", finding->line);
            g_string_append(canvas->text, ": ");
        }
        Paint paint = finding->severity == SEVERITY_FAILED ? PAINT_BAD : PAINT_DOUBT;
        gsize first_line = strcspn(finding->message, "\n");
        g_autofree char *cause = g_strndup(finding->message, first_line);
        canvas_put(canvas, is_light ? PAINT_PLAIN : paint, cause);
        g_string_append_printf(canvas->text, "  [%s]\n", finding->code);
        canvas_put_block(canvas, PAINT_PLAIN, "      ", finding->message + first_line, 0);
        if (finding->hint != NULL)
            canvas_put_block(canvas, PAINT_PLAIN, INDENT, finding->hint, 0);
        g_string_append_c(canvas->text, '\n');
    }
    for (guint i = 0; i < result->notes->len; i++) {
        g_string_append(canvas->text, "  note: ");
        canvas_put(canvas, PAINT_PLAIN, result->notes->pdata[i]);
        g_string_append(canvas->text, i + 1 < result->notes->len ? "\n" : "\n\n");
    }
}

static void put_scope(Canvas *canvas, const MutationResult *result, const char *lead)
{
    if (result->scope == NULL)
        return;
    g_string_append(canvas->text, lead);
    canvas_put(canvas, PAINT_PLAIN, result->scope);
}

void mutation_list_text(GString *out, const MutationResult *result, const MutationView *view)
{
    Canvas canvas = {out, view->colour};
    int width = 0;
    for (guint i = 0; i < result->files->len; i++)
        width = MAX(width, style_width(((const MutantFile *)result->files->pdata[i])->path));
    for (guint i = 0; i < result->mutants->len; i++) {
        const Mutant *mutant = result->mutants->pdata[i];
        g_autofree char *place = place_of(mutant);
        canvas_put_padded(&canvas, PAINT_PLAIN, place, width + (int)strlen(":1234:12"));
        g_string_append_c(out, ' ');
        canvas_put_padded(&canvas, PAINT_FAINT, mutant_operator_name(mutant->operator_),
                          OPERATOR_WIDTH);
        put_snippet(&canvas, PAINT_PLAIN, mutant->original);
        if (mutant->operator_ != OPERATOR_STATEMENT && mutant->operator_ != OPERATOR_ARRANGE) {
            canvas_put(&canvas, PAINT_FAINT, "  ->  ");
            put_snippet(&canvas, PAINT_STRONG, mutant->replacement);
        }
        canvas_put(&canvas, PAINT_FAINT, mutant->excuse != NULL ? "  (excused)" : "");
        g_string_append_c(out, '\n');
    }
    g_string_append(out, result->mutants->len > 0 ? "\n" : "");
    mutation_put_remarks(&canvas, result);
    phrase_count(out, result->mutants->len, result->arrange ? "set-up statement" : "mutant");
    put_scope(&canvas, result, " in ");
    g_string_append_c(out, '\n');
}

static void put_mutant(Canvas *canvas, const Mutant *mutant)
{
    g_autofree char *place = place_of(mutant);
    g_autofree char *title = mutant_title(mutant);
    g_autofree char *diff = mutant_diff(mutant);
    g_string_append(canvas->text, "  ");
    canvas_put(canvas, PAINT_STRONG, place);
    g_string_append(canvas->text, "  ");
    canvas_put(canvas, mutant_escaped(mutant) ? PAINT_BAD : PAINT_DOUBT,
               mutant_status_name(mutant->status));
    g_string_append(canvas->text, ": ");
    canvas_put(canvas, PAINT_PLAIN, title);
    g_string_append_c(canvas->text, '\n');
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        canvas_put_block(canvas, **line == '+' ? PAINT_GOOD : PAINT_PLAIN, INDENT, *line, 1);
    const char *reason = mutant->status == MUTANT_SUPPRESSED ? mutant->excuse : mutant->reason;
    if (reason != NULL)
        canvas_put_block(canvas, PAINT_FAINT, INDENT, reason, MOST_OTHERS);
    g_string_append_c(canvas->text, '\n');
}

static void put_mutants(Canvas *canvas, const GPtrArray *mutants, guint most, const char *noun)
{
    guint shown = MIN(mutants->len, most);
    for (guint i = 0; i < shown; i++)
        put_mutant(canvas, mutants->pdata[i]);
    put_remainder(canvas, mutants->len - shown, noun);
}

static void put_status(Canvas *canvas, const MutationResult *result, MutantStatus status,
                       guint most)
{
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    for (guint i = 0; i < result->mutants->len; i++) {
        Mutant *mutant = result->mutants->pdata[i];
        /* One that is unmeasured for no reason of its own never had its turn. */
        if (mutant->status == status && (status != MUTANT_UNMEASURED || mutant->reason != NULL))
            g_ptr_array_add(alike, mutant);
    }
    g_autofree char *noun = g_strdup_printf("more %s mutant", mutant_status_name(status));
    put_mutants(canvas, alike, most, noun);
}

static void put_idle_tests(Canvas *canvas, const MutationResult *result, guint most)
{
    guint idle = 0;
    for (guint i = 0; i < result->tests->len; i++) {
        const MutationTest *test = result->tests->pdata[i];
        if (test->kills > 0 || idle++ >= most)
            continue;
        g_string_append(canvas->text, idle == 1 ? "  tests that killed nothing:\n" : "");
        g_string_append(canvas->text, INDENT);
        if (test->suite != NULL && strcmp(test->suite, test->name) != 0) {
            canvas_put(canvas, PAINT_PLAIN, test->suite);
            g_string_append(canvas->text, ": ");
        }
        canvas_put(canvas, PAINT_DOUBT, test->name);
        g_string_append_c(canvas->text, '\n');
    }
    if (idle > most)
        put_remainder(canvas, idle - most, "more test");
    else if (result->tests->len > 0)
        g_string_append(canvas->text, idle == 0 ? "  every test killed a mutant\n\n" : "\n");
}

void mutation_summary_text(GString *out, const MutationResult *result, const MutationView *view)
{
    static const MutantStatus on_request[] = {MUTANT_HUNG, MUTANT_UNCOMPILABLE, MUTANT_INACTIVE,
                                              MUTANT_SUPPRESSED};
    Canvas canvas = {out, view->colour};
    for (gsize i = 0; view->verbose && i < G_N_ELEMENTS(on_request); i++)
        put_status(&canvas, result, on_request[i], G_MAXUINT);
    put_status(&canvas, result, MUTANT_UNMEASURED, view->verbose ? G_MAXUINT : MOST_OTHERS);
    g_autoptr(GPtrArray) escapes = mutation_escapes(result);
    put_mutants(&canvas, escapes, view->verbose ? G_MAXUINT : MOST_ESCAPES, "more survivor");
    if (escapes->len > 0) {
        canvas_put_block(&canvas, PAINT_PLAIN, "  ", mutation_advice(result), 0);
        g_string_append_c(out, '\n');
    }
    if (view->by_test)
        put_idle_tests(&canvas, result, view->verbose ? G_MAXUINT : MOST_TESTS);
    mutation_put_remarks(&canvas, result);

    g_autofree char *verdict = g_ascii_strup(verdict_name(result->verdict), -1);
    g_autofree char *tally = mutation_tally(result);
    canvas_put(&canvas, style_of_verdict(result->verdict), verdict);
    g_string_append_printf(out, "  %s", tally);
    put_scope(&canvas, result, "\nmutated: ");
    g_autofree char *engines = mutation_engines(result, view->verbose ? G_MAXUINT : MOST_REASONS);
    if (engines != NULL)
        g_string_append_printf(out, "\nengines: %s", engines);
    if (result->report != NULL) {
        g_string_append(out, "\ndetails: ");
        canvas_put(&canvas, PAINT_PLAIN, result->report);
    }
    g_string_append_c(out, '\n');
}
