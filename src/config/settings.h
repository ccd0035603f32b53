/* settings.h: proctor.yaml as typed settings. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "model/suite.h"

#include <glib.h>

/* What the command line says about the configuration. Borrowed; any field may be NULL. */
typedef struct {
    const char *config_file; /* Otherwise proctor.yaml, here or in a folder above. */
    char **params;           /* NAME=VALUE, where the value may be "all". */
    char **exclude_projects; /* Besides those in the file. */
} SettingsRequest;

typedef struct {
    Command run;
    gint64 timeout_us;
} BuildSetting;

typedef struct {
    char *root;        /* Absolute. */
    char *file;        /* NULL when there is none. */
    GPtrArray *lanes;  /* Lane *, in the order declared; "default" is there if a suite uses it. */
    GPtrArray *suites; /* Suite *: one per match of `each` and choice of parameters, in order. */
    guint jobs;        /* 0: not set. */
    BuildSetting build;
    Policy policy;
    GHashTable *selections; /* Name to filter text, known to parse. */
    char *triage_note;
} Settings;

/* With no file to be found, the settings have no suites, `file` is NULL, and `root` is the current
 * folder. Errors name file, line and column. */
Settings *settings_load(const SettingsRequest *request, GError **error);
void settings_free(Settings *settings); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* The `root` that settings_load() would give, without reading the file. */
char *settings_find_root(const char *config_file);

/* Takes `suite`, and puts it in the default lane. */
void settings_add_suite(Settings *settings, Suite *suite);

#endif
