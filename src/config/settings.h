/* settings.h: proctor.yaml as typed settings. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "coverage/setting.h"
#include "model/suite.h"
#include "model/workspace.h"
#include "source/lint/setting.h"
#include "tree/exclusions.h"

#include <glib.h>

#define SETTINGS_FILE_NAME "proctor.yaml"

/* What the command line says about the configuration. Borrowed; any field may be NULL. */
typedef struct {
    const char *config_file; /* Otherwise proctor.yaml, here or in a folder above. */
    char **params;           /* NAME=VALUE, where the value may be "all". */
    char **exclude_projects; /* Besides those in the file. */
    gboolean before_build;   /* They are loaded again after `build.run`, which may add files. */
} SettingsRequest;

typedef struct {
    Command run;
    gint64 timeout_us;
    char **inputs, **outputs; /* Globs with variables. With no inputs, no build is ever fresh. */
    GPtrArray *param_envs;    /* A char ** like Suite.param_env for each choice of parameters. */
} BuildSetting;

/* Lists are NULL when not given. */
typedef struct {
    char **include, **exclude;       /* Globs of the files to mutate. */
    char **lanes;                    /* Lanes or suites; NULL is those of a plain `run`. */
    char **private_folders;          /* Besides the workspace, the home folder and the caches. */
    gint64 memory_bytes, disk_bytes; /* For one trial; 0 is its share of the machine. */
} MutateSetting;

typedef struct {
    char *root;        /* Absolute. */
    char *file;        /* NULL when there is none. */
    GPtrArray *lanes;  /* Lane *, in the order declared; "default" is there if a suite uses it. */
    GPtrArray *suites; /* Suite *: one per match of `each` and choice of parameters, in order. */
    guint jobs;        /* 0: not set. */
    BuildSetting build;
    Policy policy;
    GHashTable *selections; /* Name to filter text, known to parse. */
    GArray *quarantine;     /* Quarantine; NULL if there is none. */
    char *triage_note;
    char **not_inputs; /* Globs of files that no test reads. */
    WorkspaceSetting workspace;
    CoverageSetting coverage;
    LintSetting lint;
    MutateSetting mutate;
    char *cuts;               /* NULL, or the file that maps the cuts. */
    Exclusions exclusions;    /* Those of the file and of the request. */
    gboolean declares_suites; /* Otherwise they are left to settings_detect(). */
    GPtrArray *notes;         /* char *: things to say aloud about how the suites were chosen. */
} Settings;

/* The default settings, with no file and no suites. */
Settings *settings_new(const char *root);
/* With no file to be found, the settings have no suites, `file` is NULL, and `root` is the
 * project that the current folder is in. Errors name file, line and column. */
Settings *settings_load(const SettingsRequest *request, GError **error);
void settings_free(Settings *settings); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* The `root` that settings_load() would give, without reading the file. */
char *settings_find_root(const char *config_file);

/* The default lane, which is added if it is not there yet. */
Lane *settings_default_lane(Settings *settings);
/* Takes `suite`, and puts it in the default lane. */
void settings_add_suite(Settings *settings, Suite *suite);

#endif
