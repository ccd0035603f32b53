#include "config/compose.h"

#include "base/escape.h"
#include "base/regex.h"
#include "config/each.h"
#include "config/keys.h"

#include <string.h>

static const char HEAD[] = "# The test suites of this project: `proctor run` runs them, `proctor "
                           "check` checks this file.\n";

static const char ADVICE[] = "    # min-tests: 100    # fewer executed tests than this is no pass\n"
                             "    # timeout: 5m       # 30m unless it is set\n";

static const char NO_REPORT[] =
    "    # Judged by its exit status only. To count its tests, name the report that it writes:\n"
    "    # results: {from: report.xml}\n";

void settings_compose_text(GString *out, const char *text)
{
    if (regex_finds("(?i)\\A(?!null\\z)-*[\\w./][\\w./=+-]*\\z", text) && g_str_is_ascii(text)) {
        g_string_append(out, text);
        return;
    }
    /* A JSON string is a YAML one too. */
    g_string_append_c(out, '"');
    escape_json(out, text);
    g_string_append_c(out, '"');
}

static void append_list(GString *out, char *const *words)
{
    g_string_append_c(out, '[');
    for (gsize i = 0; words[i] != NULL; i++)
        settings_compose_text(g_string_append(out, i > 0 ? ", " : ""), words[i]);
    g_string_append_c(out, ']');
}

static void append_env(GString *out, char *const *env)
{
    g_string_append_c(out, '{');
    for (gsize i = 0; env[i] != NULL; i++) {
        g_auto(GStrv) halves = g_strsplit(env[i], "=", 2);
        settings_compose_text(g_string_append(out, i > 0 ? ", " : ""), halves[0]);
        settings_compose_text(g_string_append(out, ": "), halves[1] != NULL ? halves[1] : "");
    }
    g_string_append_c(out, '}');
}

/* A detected path is literal, and the file's has its variables expanded. */
static void append_path(GString *out, const char *path)
{
    g_autoptr(GString) literal = g_string_new(path);
    g_string_replace(literal, "$", "$$", 0);
    settings_compose_text(out, literal->str);
}

/* Appends nothing for a key that is not set, or is of a type that detection never sets. */
static void append_value(GString *out, const Key *key, const Suite *suite)
{
    gconstpointer field = (const char *)suite + key->offset;
    const KeyType *type = key->type;
    if (field == &suite->path || field == &suite->cwd) {
        const char *path = *(char *const *)field;
        if (path != NULL &&
            (strcmp(path, ".") != 0 || (field == &suite->cwd) || suite->cwd != NULL))
            append_path(out, path);
    } else if (field == &suite->env && suite->env != NULL) {
        append_env(out, suite->env);
    } else if (field == &suite->runner || type == &type_text || type == &type_filter) {
        if (*(char *const *)field != NULL)
            settings_compose_text(out, *(char *const *)field);
    } else if (type == &type_words || type == &type_program || type == &type_texts ||
               type == &type_patterns) {
        char *const *words = *(char **const *)field;
        if (words != NULL && words[0] != NULL)
            append_list(out, words);
    } else if (type == &type_command && ((const Command *)field)->argv != NULL) {
        append_list(out, ((const Command *)field)->argv);
    } else if (type == &type_command && ((const Command *)field)->shell != NULL) {
        settings_compose_text(out, ((const Command *)field)->shell);
    } else if (type == &type_flag) {
        g_string_append(out, *(const gboolean *)field ? "true" : "false");
    }
}

static void append_suite(GString *out, const Suite *suite)
{
    settings_compose_text(g_string_append(out, "  "), suite->name);
    g_string_append(out, ":\n");
    g_autoptr(Suite) usual = suite_new("");
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GString) usual_value = g_string_new(NULL);
    for (const Key *key = suite_keys; key->name != NULL; key++) {
        if (key->offset == KEY_READ_LATER)
            continue;
        append_value(g_string_truncate(value, 0), key, suite);
        append_value(g_string_truncate(usual_value, 0), key, usual);
        if (!g_string_equal(value, usual_value))
            g_string_append_printf(out, "    %s: %s\n", key->name, value->str);
    }
}

/* Detected members of a solution have both `each` and `path`, where a file may have only one. They
 * are written as one `each` if they are all of its members. FALSE if nothing is to be written. */
static gboolean fold_member(const Settings *settings, guint index, Suite *copy, char **name)
{
    guint count = 0;
    gboolean is_first = TRUE, is_name_taken = FALSE;
    *name = g_path_get_basename(copy->each);
    if (strrchr(*name, '.') != NULL)
        *strrchr(*name, '.') = '\0';
    g_strcanon(*name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._", '_');
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *other = settings->suites->pdata[i];
        gboolean is_sibling = g_strcmp0(other->each, copy->each) == 0;
        count += is_sibling;
        is_first &= !is_sibling || i >= index;
        is_name_taken |=
            !is_sibling && (strcmp(other->name, *name) == 0 ||
                            (other->each != NULL && strstr(other->each, *name) != NULL));
    }
    g_autoptr(GPtrArray) members =
        each_members(settings->root, copy->each, runner_find(copy->runner, NULL), NULL);
    if (members == NULL || members->len != count) {
        copy->each = NULL;
        return TRUE;
    }
    copy->path = NULL;
    copy->name = is_name_taken ? copy->name : *name;
    return is_first;
}

char *settings_compose(const Settings *settings)
{
    GString *out = g_string_new(HEAD);
    if (settings->exclusions.projects != NULL) {
        append_list(g_string_append(out, "exclude-projects: "), settings->exclusions.projects);
        g_string_append(out, "\n\n");
    }
    g_string_append(out, "suites:\n");
    gboolean advised[2] = {FALSE, FALSE};
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        Suite written = *suite;
        g_autofree char *name = NULL;
        if (suite->each != NULL && !fold_member(settings, i, &written, &name))
            continue;
        append_suite(out, &written);
        if (suite->results.required)
            g_string_append_printf(out, "    results: {format: %s, from: %s}\n",
                                   suite->results.format, suite->results.from);
        gboolean plain = suite->runner == NULL && !suite->results.required;
        if (!advised[plain])
            g_string_append(out, plain ? NO_REPORT : ADVICE);
        advised[plain] = TRUE;
    }
    return g_string_free(out, FALSE);
}
