/* change.h: one way in which a workspace differs from a survey of it. */
#ifndef WORKSPACE_CHANGE_H
#define WORKSPACE_CHANGE_H

#include "workspace/entry.h"

#include <glib.h>

enum {
    CHANGES_IN_A_SUMMARY = 5,
};

typedef enum {
    CHANGE_ADDED,
    CHANGE_MODIFIED,
    CHANGE_DELETED,
    CHANGE_MODE,
    CHANGE_REPLACED, /* By something of another kind, or a git folder by another. */
    CHANGE_STAGED,   /* In the index. */
    /* The path of these is that of the repository. */
    CHANGE_HEAD,
    CHANGE_COMMIT,
    CHANGE_REF,
} ChangeKind;

typedef struct {
    ChangeKind kind;
    char *path;   /* Absolute. */
    char *detail; /* NULL, or words such as "from main to topic". */
    gboolean untracked;
    gboolean quiet; /* To be undone, but not worth a line: git's bookkeeping, or a mere parent. */

    /* For undoing. */
    char *object;        /* What a ref pointed to before; NULL for a new one. */
    const Entry *before; /* NULL when it was added. */
    gboolean if_empty;   /* An added folder whose contents have changes of their own, or stay. */
    gboolean hides_more; /* A folder that could not be read. */
} Change;

/* A list of Change *, which it owns. */
GPtrArray *changes_new(void);
Change *changes_add(GPtrArray *changes, ChangeKind kind, const char *path);
/* By path, so that a folder comes before what it holds. */
void changes_sort(GPtrArray *changes);

typedef gboolean (*ChangeTest)(const Change *change);
/* Those (borrowed) that are not quiet, and that pass `test` unless it is NULL. */
GPtrArray *changes_select(const GPtrArray *changes, ChangeTest test);

const char *change_kind_name(ChangeKind kind);
/* "modified src/a.c", with paths as seen from `top`. */
char *change_describe(const Change *change, const char *top);
/* "modified a.c, deleted b.c and 7 more" */
char *changes_summarize(const GPtrArray *changes, const char *top);
/* A line for each of the first `most`. */
char *changes_list(const GPtrArray *changes, const char *top, guint most);

#endif
