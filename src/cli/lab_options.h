/* lab_options.h: the options of every command that runs trials. */
#ifndef CLI_LAB_OPTIONS_H
#define CLI_LAB_OPTIONS_H

#include "cli/command.h"
#include "mutation/lab.h"

#include <glib.h>

typedef struct {
    char **params;
    char *jobs, *lock_wait;
    gboolean in_place, unconfined;
} LabFlags;

extern LabFlags lab_flags;

/* Rows of a command's table of options. */
#define LAB_OPTION_ENTRIES                                                           \
    {"param",                                                                        \
     'p',                                                                            \
     0,                                                                              \
     G_OPTION_ARG_STRING_ARRAY,                                                      \
     &lab_flags.params,                                                              \
     "Choose a parameter's value, or all of them",                                   \
     "NAME=VALUE"},                                                                  \
        {"jobs",                                                                     \
         'j',                                                                        \
         0,                                                                          \
         G_OPTION_ARG_STRING,                                                        \
         &lab_flags.jobs,                                                            \
         "Try N edits at once (default: what the machine has room for)",             \
         "N"},                                                                       \
        {"in-place",                                                                 \
         0,                                                                          \
         0,                                                                          \
         G_OPTION_ARG_NONE,                                                          \
         &lab_flags.in_place,                                                        \
         "Edit the real tree, unconfined, and put it back"},                         \
        {"unconfined",                                                               \
         0,                                                                          \
         0,                                                                          \
         G_OPTION_ARG_NONE,                                                          \
         &lab_flags.unconfined,                                                      \
         "Work in copies, where the edited code can reach the rest of the machine"}, \
    {                                                                                \
        "lock-wait", 0, 0, G_OPTION_ARG_STRING, &lab_flags.lock_wait,                \
            "Wait up to TIME for another run (default: 10m)", "TIME"                 \
    }

/* Sets the mode, the jobs, the patience, and a viewer that shows the progress line. */
gboolean lab_options_read(const Invocation *invocation, LabOptions *options, GError **error);

#endif
