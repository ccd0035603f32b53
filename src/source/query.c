#include "source/query.h"

#include "base/regex.h"
#include "source/syntax.h"

#include <string.h>

typedef enum {
    PREDICATE_EQ,
    PREDICATE_MATCH,
    PREDICATE_ANY_OF,
} PredicateKind;

typedef struct {
    PredicateKind kind;
    gboolean negated;
    const TSQueryPredicateStep *arguments;
    guint count;
    GRegex *regex;
} Predicate;

struct CompiledQuery {
    TSQuery *query;
    GArray **predicates; /* Predicate, for each pattern. */
};

struct QueryLimit {
    TSQueryCursorOptions options;
    gint64 deadline;
    gboolean passed;
};

static const char *string_of(const TSQuery *query, TSQueryPredicateStep step)
{
    guint32 length = 0;
    return ts_query_string_value_for_id(query, step.value_id, &length);
}

static Predicate read_predicate(const Query *origin, const TSQuery *query,
                                const TSQueryPredicateStep *steps, guint count)
{
    static const char *const names[] = {"eq?", "match?", "any-of?"};
    const char *name = string_of(query, steps[0]);
    Predicate predicate = {.arguments = steps + 1, .count = count - 1};
    predicate.negated = g_str_has_prefix(name, "not-");
    gsize kind = 0;
    while (kind < G_N_ELEMENTS(names) &&
           !g_str_equal(names[kind], name + (predicate.negated ? 4 : 0)))
        kind++;
    predicate.kind = (PredicateKind)kind;
    if (kind == G_N_ELEMENTS(names) || predicate.count < 2 ||
        steps[1].type != TSQueryPredicateStepTypeCapture)
        g_error("%s: bad predicate #%s", origin->name, name);
    if (kind == PREDICATE_MATCH) {
        GError *error = NULL;
        predicate.regex = regex_new(string_of(query, steps[2]), 0, &error);
        if (predicate.regex == NULL)
            g_error("%s: %s", origin->name, error->message);
    }
    return predicate;
}

static CompiledQuery *compile(const Query *origin, const Language *language)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(origin->texts) && origin->texts[i] != NULL; i++)
        g_string_append(text, origin->texts[i]);
    guint32 offset = 0;
    TSQueryError fault = TSQueryErrorNone;
    TSQuery *query =
        ts_query_new(language->grammar(), text->str, (guint32)text->len, &offset, &fault);
    if (query == NULL) {
        guint line = 1;
        for (guint32 i = 0; i < offset; i++)
            line += text->str[i] == '\n';
        g_error("%s:%u: not a query for %s (fault %d) at: %.40s", origin->name, line,
                language->name, fault, text->str + offset);
    }
    CompiledQuery *compiled = g_new(CompiledQuery, 1);
    compiled->query = query;
    compiled->predicates = g_new(GArray *, ts_query_pattern_count(query));
    for (guint pattern = 0; pattern < ts_query_pattern_count(query); pattern++) {
        compiled->predicates[pattern] = g_array_new(FALSE, FALSE, sizeof(Predicate));
        guint32 count = 0;
        const TSQueryPredicateStep *steps = ts_query_predicates_for_pattern(query, pattern, &count);
        for (guint first = 0, i = 0; i < count; i++) {
            if (steps[i].type != TSQueryPredicateStepTypeDone)
                continue;
            Predicate predicate = read_predicate(origin, query, steps + first, i - first);
            g_array_append_val(compiled->predicates[pattern], predicate);
            first = i + 1;
        }
    }
    return compiled;
}

static bool is_out_of_time(TSQueryCursorState *state)
{
    struct QueryLimit *limit = state->payload;
    limit->passed = g_get_monotonic_time() > limit->deadline;
    return limit->passed;
}

QueryRun query_run(Query *query, const SourceFile *file, TSNode top)
{
    CompiledQuery **slot = &query->compiled[file->language->id];
    if (g_once_init_enter(slot))
        g_once_init_leave(slot, compile(query, file->language));
    QueryRun run = {*slot, file, ts_query_cursor_new(), g_new(struct QueryLimit, 1)};
    *run.limit = (struct QueryLimit){{run.limit, is_out_of_time}, source_deadline(file)};
    if (!ts_node_is_null(top))
        ts_query_cursor_exec_with_options(run.cursor, run.query->query, top, &run.limit->options);
    else
        g_clear_pointer(&run.cursor, ts_query_cursor_delete);
    return run;
}

static TSNode capture_by_id(const QueryRun *run, guint32 id)
{
    for (guint i = 0; i < run->match.capture_count; i++) {
        if (run->match.captures[i].index == id)
            return run->match.captures[i].node;
    }
    return (TSNode){0};
}

static gboolean node_satisfies(const QueryRun *run, const Predicate *predicate, TSNode node)
{
    SourceRange range = syntax_range(node);
    const char *text = run->file->text + range.start;
    guint32 length = range.end - range.start;
    if (predicate->kind == PREDICATE_MATCH)
        return g_regex_match_full(predicate->regex, text, length, 0, 0, NULL, NULL);
    for (guint i = 1; i < predicate->count; i++) {
        TSQueryPredicateStep step = predicate->arguments[i];
        if (step.type == TSQueryPredicateStepTypeString) {
            if (syntax_text_is(run->file, node, string_of(run->query->query, step)))
                return TRUE;
            continue;
        }
        SourceRange other = syntax_range(capture_by_id(run, step.value_id));
        if (other.end - other.start == length &&
            memcmp(run->file->text + other.start, text, length) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean predicates_hold(const QueryRun *run)
{
    const GArray *predicates = run->query->predicates[run->match.pattern_index];
    for (guint i = 0; i < predicates->len; i++) {
        const Predicate *predicate = &g_array_index(predicates, Predicate, i);
        for (guint k = 0; k < run->match.capture_count; k++) {
            const TSQueryCapture *capture = &run->match.captures[k];
            if (capture->index == predicate->arguments[0].value_id &&
                node_satisfies(run, predicate, capture->node) == predicate->negated)
                return FALSE;
        }
    }
    return TRUE;
}

gboolean query_next(QueryRun *run)
{
    while (run->cursor != NULL && !run->limit->passed &&
           ts_query_cursor_next_match(run->cursor, &run->match)) {
        if (predicates_hold(run))
            return TRUE;
    }
    return FALSE;
}

gboolean query_ran_out_of_time(const QueryRun *run)
{
    return run->limit->passed;
}

void query_run_clear(QueryRun *run)
{
    g_clear_pointer(&run->cursor, ts_query_cursor_delete);
    g_clear_pointer(&run->limit, g_free);
}

const char *query_capture_name(const QueryRun *run, guint index)
{
    guint32 length = 0;
    return ts_query_capture_name_for_id(run->query->query, run->match.captures[index].index,
                                        &length);
}

TSNode query_capture(const QueryRun *run, const char *name)
{
    for (guint i = 0; i < run->match.capture_count; i++) {
        if (strcmp(query_capture_name(run, i), name) == 0)
            return run->match.captures[i].node;
    }
    return (TSNode){0};
}
