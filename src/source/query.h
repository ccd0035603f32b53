/* query.h: tree-sitter queries that ship inside proctor, compiled on first use and then kept.
 *
 *     #include "embedded/source/lint/python.scm.h"
 *     static Query python = {"lint/python.scm", {embedded_lint_python_scm}};
 *
 *     g_auto(QueryRun) run = query_run(&python, file, source_root(file));
 *     while (query_next(&run))
 *         use(query_capture(&run, "name"));
 *
 * Threads may share a Query. The predicates are #eq? (a text or a second capture), #match? (a
 * GRegex) and #any-of?, and each with `not-` before it. One about a capture that is absent holds.
 * A query that does not compile is a bug, and aborts with its line: give each a test. */
#ifndef SOURCE_QUERY_H
#define SOURCE_QUERY_H

#include "source/parse.h"

typedef struct CompiledQuery CompiledQuery;

typedef struct {
    const char *name;
    const char *texts[4];                    /* Joined, so that dialects can share a part. */
    CompiledQuery *compiled[LANGUAGE_COUNT]; /* One query may serve several grammars. */
} Query;

typedef struct {
    const CompiledQuery *query;
    const SourceFile *file;
    TSQueryCursor *cursor;
    struct QueryLimit *limit;
    TSQueryMatch match;
} QueryRun;

/* The matches at and below `top`. */
QueryRun query_run(Query *query, const SourceFile *file, TSNode top);
gboolean query_next(QueryRun *run);
/* Whether query_next() gave up before the end, at source_deadline(). */
gboolean query_ran_out_of_time(const QueryRun *run);
void query_run_clear(QueryRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QueryRun, query_run_clear)

/* The current match's first node of that name, or a null node. */
TSNode query_capture(const QueryRun *run, const char *name);
/* The name of match.captures[index]. */
const char *query_capture_name(const QueryRun *run, guint index);

#endif
