/* A mutation run on GitHub Actions. */
#include "report/mutation.h"

#include "base/escape.h"
#include "report/github.h"
#include "report/mutation_words.h"
#include "report/phrase.h"
#include "tree/path.h"

enum {
    MOST_IN_SUMMARY = 50
};

static void annotate(GString *out, const char *level, const char *title, const char *root,
                     const char *file, guint line, const char *message)
{
    const char *checkout = g_getenv("GITHUB_WORKSPACE");
    g_autofree char *path = file != NULL ? g_canonicalize_filename(file, root) : NULL;
    if (path != NULL && checkout != NULL)
        file = path_below(checkout, path);
    github_put_command(out, level, title, file, line, message);
}

static void add_summary(const MutationResult *result, const GPtrArray *escapes)
{
    g_autofree char *verdict = phrase_verdict(result->verdict);
    g_autofree char *tally = mutation_tally(result);
    g_autoptr(GString) page = g_string_new(NULL);
    g_string_append_printf(page, "## proctor mutate: %s\n\n%s\n\n", verdict, tally);
    for (guint i = 0; i < MIN(result->findings->len, MOST_IN_SUMMARY); i++) {
        const MutationFinding *finding = result->findings->pdata[i];
        g_string_append(page, "- ");
        if (finding->file != NULL) {
            escape_markdown(page, finding->file);
            g_string_append_printf(page, ":%u: ", MAX(finding->line, 1));
        }
        escape_markdown(page, finding->message);
        g_string_append(page, "\n\n");
    }
    for (guint i = 0; i < MIN(escapes->len, MOST_IN_SUMMARY); i++) {
        const Mutant *mutant = escapes->pdata[i];
        g_autofree char *title = mutant_title(mutant);
        g_autofree char *diff = mutant_diff(mutant);
        g_string_append_printf(page, "**%s** ", mutant_status_name(mutant->status));
        escape_markdown(page, mutant->file->path);
        g_string_append_printf(page, ":%u, ", mutant->from.line);
        escape_markdown(page, title);
        g_string_append(page, "\n\n");
        escape_markdown_block(page, diff);
        g_string_append_c(page, '\n');
    }
    if (escapes->len > MOST_IN_SUMMARY)
        g_string_append_printf(page, "The HTML report has %u more.\n",
                               escapes->len - MOST_IN_SUMMARY);
    /* The annotations and the terminal say the same, so a failure loses nothing. */
    github_add_summary(page, NULL);
}

void mutation_annotate_findings(GString *out, const MutationResult *result, const char *root,
                                guint most)
{
    for (guint i = 0; i < MIN(result->findings->len, most); i++) {
        const MutationFinding *finding = result->findings->pdata[i];
        g_autofree char *message = g_strconcat(finding->message, "\n", finding->hint, NULL);
        annotate(out, finding->severity < SEVERITY_UNTRUSTED ? "warning" : "error", finding->code,
                 root, finding->file, finding->line, message);
    }
}

void mutation_annotate(GString *out, const MutationResult *result, const char *root)
{
    if (!github_is_here())
        return;
    g_autoptr(GPtrArray) escapes = mutation_escapes(result);
    guint findings =
        MIN(result->findings->len, GITHUB_MOST_OF_A_LEVEL / (escapes->len > 0 ? 2 : 1));
    mutation_annotate_findings(out, result, root, findings);
    /* Once the errors have run out, warnings give as many places again. */
    for (guint i = 0; i < escapes->len && findings + i < 2 * GITHUB_MOST_OF_A_LEVEL; i++) {
        const Mutant *mutant = escapes->pdata[i];
        g_autofree char *what = mutant_title(mutant);
        g_autofree char *title = g_strconcat(mutant_status_name(mutant->status), ": ", what, NULL);
        g_autofree char *diff = g_strchomp(mutant_diff(mutant));
        annotate(out, findings + i < GITHUB_MOST_OF_A_LEVEL ? "error" : "warning", title, root,
                 mutant->file->path, mutant->from.line, diff);
    }
    add_summary(result, escapes);
}
