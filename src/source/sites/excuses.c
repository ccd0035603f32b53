#include "source/sites/excuses.h"

#include "base/regex.h"
#include "source/sites/sites.h"

#include <string.h>

static const char UNUSED[] = "excuse-unused";

/* Whether the mark opens a line of the comment, and is not just spoken of. */
static gboolean opens_line(const char *comment, const char *mark)
{
    while (mark > comment && strchr("/*#! \t", mark[-1]) != NULL)
        mark--;
    return mark == comment || mark[-1] == '\n';
}

char *excuses_read_reason(const char *mark, const char *end, const char *kinds)
{
    g_autofree char *line = g_strndup(mark, MIN(strcspn(mark, "\n"), (gsize)(end - mark)));
    g_autofree char *pattern =
        g_strdup_printf("(?i)^\\w+\\s*\\(\\s*(%s)\\s*\\)\\s*:\\s*(.*?)\\s*(?:\\*/\\s*)?$", kinds);
    g_auto(GStrv) parts = regex_split(pattern, line);
    if (g_strv_length(parts) < 3 || parts[2][0] == '\0')
        return NULL;
    g_autofree char *kind = g_ascii_strdown(parts[1], -1);
    return g_strconcat(kind, ": ", parts[2], NULL);
}

/* The statement or declaration that `node` starts, with what its attributes or signature are for.
 */
static SourceRange statement_from(const Node *node)
{
    while (node_has(node, ROLE_BLOCK) && node->child != NULL && node->child->named)
        node = node->child;
    const Node *last = node;
    while (node_is(last, "attribute_item annotation %_signature") && last->next != NULL)
        last = last->next;
    return node->named ? (SourceRange){node->start, last->end} : (SourceRange){0};
}

static SourceRange covered_by(const FlatTree *tree, const Node *comment)
{
    /* After code, it is for that line's. */
    guint32 line_start = flat_tree_line_start(tree, flat_tree_line(tree, comment->start));
    const Node *first = comment;
    while (first > tree->nodes + 1 && first[-1].start >= line_start)
        first--;
    while (first < comment && (!first->named || first->comment))
        first++;
    if (first < comment)
        return (SourceRange){first->start, MAX(statement_from(first).end, comment->start)};
    const Node *next = comment->after;
    while (next < tree->end && next->comment)
        next = next->after;
    if (next < tree->end && node_is(next, "else") && next->next != NULL)
        next = next->next;
    return next < tree->end ? statement_from(next) : (SourceRange){0};
}

static void excuse_clear(gpointer excuse)
{
    g_free(((Excuse *)excuse)->reason);
}

GArray *excuses_find(const FlatTree *tree, const char *word, const char *kinds)
{
    GArray *excuses = g_array_new(FALSE, FALSE, sizeof(Excuse));
    g_array_set_clear_func(excuses, excuse_clear);
    if (strstr(tree->text, word) == NULL)
        return excuses;
    for (const Node *node = tree->nodes; node < tree->end;) {
        const char *text = tree->text + node->start;
        const char *mark = node->comment ? g_strstr_len(text, node->end - node->start, word) : NULL;
        if (mark != NULL && opens_line(text, mark)) {
            Excuse excuse = {flat_tree_line(tree, (guint32)(mark - tree->text)),
                             covered_by(tree, node),
                             excuses_read_reason(mark, tree->text + node->end, kinds)};
            g_array_append_val(excuses, excuse);
        }
        node = node->comment ? node->after : node + 1;
    }
    return excuses;
}

Excuse *excuses_at(const GArray *excuses, guint32 offset)
{
    for (guint i = excuses->len; i-- > 0;) {
        Excuse *excuse = &g_array_index(excuses, Excuse, i);
        if (excuse->reason != NULL && excuse->covered.start <= offset &&
            offset < excuse->covered.end)
            return excuse;
    }
    return NULL;
}

static void report(MutationResult *result, const char *path, guint line, const char *code,
                   const char *message, const char *hint)
{
    MutationFinding *finding =
        mutation_result_add_finding(result, code, SEVERITY_FAILED, hint, "%s", message);
    finding->file = g_strdup(path);
    finding->line = line;
}

void excuses_report(const GArray *excuses, const char *path, MutationResult *result)
{
    for (guint i = 0; i < excuses->len; i++) {
        const Excuse *excuse = &g_array_index(excuses, Excuse, i);
        if (excuse->in_scope && excuse->reason == NULL)
            report(
                result, path, excuse->line, "excuse-without-reason",
                "this MUTANT_SURVIVES comment lacks its kind or its reason, so it excuses nothing",
                "write MUTANT_SURVIVES(equivalent): REASON or MUTANT_SURVIVES(unreachable): "
                "REASON");
        else if (excuse->in_scope && !excuse->used)
            report(result, path, excuse->line, UNUSED,
                   "there is no mutant in the statement that this MUTANT_SURVIVES comment is for",
                   "delete the comment, or put it directly above the statement that you mean");
    }
}

typedef struct {
    const Mutant *first;
    gboolean caught, needed;
} Use;

static Use *use_of(GArray *uses, const Mutant *mutant)
{
    for (guint i = uses->len; i-- > 0 && g_array_index(uses, Use, i).first->file == mutant->file;) {
        if (g_array_index(uses, Use, i).first->excuse_line == mutant->excuse_line)
            return &g_array_index(uses, Use, i);
    }
    g_array_append_vals(uses, &(Use){mutant}, 1);
    return &g_array_index(uses, Use, uses->len - 1);
}

void sites_apply_excuses(MutationResult *result, gboolean whole)
{
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(Use));
    for (guint i = 0; i < result->mutants->len; i++) {
        Mutant *mutant = result->mutants->pdata[i];
        if (mutant->excuse == NULL)
            continue;
        if (mutant_escaped(mutant))
            mutant->status = MUTANT_SUPPRESSED;
        Use *use = use_of(uses, mutant);
        gboolean caught = mutant->status == MUTANT_KILLED || mutant->status == MUTANT_HUNG;
        use->caught |= caught;
        use->needed |= !caught && mutant->status != MUTANT_UNCOMPILABLE;
    }
    for (guint i = 0; whole && i < uses->len; i++) {
        const Use *use = &g_array_index(uses, Use, i);
        if (use->caught && !use->needed)
            report(result, use->first->file->path, use->first->excuse_line, UNUSED,
                   "the tests notice every mutant that this MUTANT_SURVIVES comment excuses",
                   "delete the comment");
    }
}
