/* survey.h: the state of a workspace at one moment, to compare a later state with.
 *
 * Git says what is tracked and what is ignored. The files themselves are looked at directly, so
 * filters, line-end conversion and assume-unchanged marks can hide no change. */
#ifndef WORKSPACE_SURVEY_H
#define WORKSPACE_SURVEY_H

#include "workspace/bounds.h"
#include "workspace/entry.h"
#include "workspace/git_folder.h"
#include "workspace/repository.h"

#include <glib.h>

/* The working tree, or one git folder without any other that lies in it. */
typedef struct {
    char *path;
    GitFolderRole roles; /* 0 for the working tree. */
    Entry root;
} Area;

typedef enum {
    SURVEY_TO_AUDIT,   /* Enough to tell what git would call a change. */
    SURVEY_TO_RESTORE, /* With the git folders, refs and ignore rules. Contents are pack.h's job. */
} SurveyPurpose;

typedef struct {
    Bounds *bounds;
    SurveyPurpose purpose;
    GPtrArray *areas;        /* Area *: the working tree, then the git folders by path. */
    GPtrArray *repositories; /* Repository *, by top. */
    GBytes *stored;          /* NULL, or the file that names point into. */
} Survey;

/* Changes nothing. To restore, anything that cannot be read is an error. */
Survey *survey_take(const Bounds *bounds, SurveyPurpose purpose, GError **error);
/* Takes `bounds`. */
Survey *survey_new_empty(Bounds *bounds, SurveyPurpose purpose);
void survey_free(Survey *survey); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

Area *survey_add_area(Survey *survey, const char *path, GitFolderRole roles);
Area *survey_find_area(const Survey *survey, const char *path); /* NULL when there is none. */
/* The innermost repository that `path` lies in, or NULL. */
const Repository *survey_repository_of(const Survey *survey, const char *path);
/* The entry of the working tree at `path`, or the one left alone on the way to it, or NULL. */
const Entry *survey_find(const Survey *survey, const char *path);
/* Whether `path`, which need not have existed, is exempt by a pattern or a skip marker. */
gboolean survey_is_skipped(const Survey *survey, const char *path);

/* Whether an entry of the working tree is exempt by its name, its path or the bounds' `only`. */
gboolean survey_exempts(const Survey *survey, const Entry *entry, const char *path);
gboolean survey_exempts_by_name(const Entry *entry);

static inline Area *survey_tree(const Survey *survey)
{
    return survey->areas->pdata[0];
}

#endif
