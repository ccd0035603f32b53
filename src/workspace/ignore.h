/* ignore.h: asks git which untracked paths it ignores, by today's rules or by earlier ones. */
#ifndef WORKSPACE_IGNORE_H
#define WORKSPACE_IGNORE_H

#include "workspace/repository.h"

#include <glib.h>

/* Keep rules in `repository->ignore_rules`, each file under its path from the repository's top:
 * the .gitignore of `folder`, and the files that are not in the working tree. */
void ignore_remember_folder(Repository *repository, const char *folder);
gboolean ignore_remember_settings(Repository *repository, GError **error);

typedef struct {
    const Repository *repository; /* NULL outside any, where nothing is ignored. */
    char *path;                   /* Absolute. Owned by the question. */
    gboolean is_folder;
    gpointer data;
    gboolean ignored; /* The answer. */
} IgnoreQuestion;

/* An array of IgnoreQuestion. */
GArray *ignore_questions_new(void);

/* Answers by the rules in force now. */
gboolean ignore_ask(GArray *questions, GError **error);
/* Answers by the remembered rules, whatever has become of the repositories since. */
gboolean ignore_ask_as_remembered(GArray *questions, GError **error);

#endif
