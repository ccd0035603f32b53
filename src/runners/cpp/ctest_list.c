#include "runners/cpp/ctest_list.h"

#include "base/regex.h"

#include <string.h>

static const Json *property(const Json *entry, const char *name)
{
    const Json *properties = json_member(entry, "properties");
    for (gsize i = 0; i < json_length(properties); i++) {
        if (json_text_is(json_item(properties, i), "name", name))
            return json_member(json_item(properties, i), "value");
    }
    return NULL;
}

static char **texts(const Json *entry, const char *name)
{
    const Json *value = property(entry, name);
    return value != NULL ? json_texts(value, NULL) : NULL;
}

static char *joined(const char *first, const char *separator, const char *second)
{
    return g_strconcat(first, *first != '\0' && *second != '\0' ? separator : "", second, NULL);
}

/* The value after one ENVIRONMENT_MODIFICATION; NULL is unset. */
static char *modified_value(const char *now, const char *original, const char *operation,
                            const char *operand)
{
    if (strcmp(operation, "reset") == 0)
        return g_strdup(original);
    if (strcmp(operation, "unset") == 0)
        return NULL;
    if (strcmp(operation, "set") == 0 || now == NULL)
        return g_strdup(operand);
    const char *separator = g_str_has_prefix(operation, "path_list")    ? G_SEARCHPATH_SEPARATOR_S
                            : g_str_has_prefix(operation, "cmake_list") ? ";"
                                                                        : "";
    return g_str_has_suffix(operation, "prepend") ? joined(operand, separator, now)
                                                  : joined(now, separator, operand);
}

/* The value that the first `count` of `changes` leave. */
static const char *value_after(const GPtrArray *changes, guint count, const char *const *env,
                               const char *name)
{
    gsize length = strlen(name);
    while (count-- > 0) {
        const char *change = changes->pdata[count];
        if (g_str_has_prefix(change, name) && strchr("=", change[length]) != NULL)
            return change[length] == '=' ? change + length + 1 : NULL;
    }
    return g_environ_getenv((char **)env, name);
}

static char **read_environment(const Json *entry, const CtestDefaults *defaults)
{
    GPtrArray *changes = g_ptr_array_new();
    g_ptr_array_add(changes, g_strdup("CTEST_INTERACTIVE_DEBUG_MODE=1"));
    if (defaults->configuration != NULL)
        g_ptr_array_add(changes, g_strconcat("CMAKE_CONFIG_TYPE=", defaults->configuration, NULL));
    g_auto(GStrv) plain = json_texts(property(entry, "ENVIRONMENT"), NULL);
    for (char **each = plain; *each != NULL; each++)
        g_ptr_array_add(changes, g_strdup(*each));

    guint plain_count = changes->len;
    g_auto(GStrv) modifications = json_texts(property(entry, "ENVIRONMENT_MODIFICATION"), NULL);
    for (char **each = modifications; *each != NULL; each++) {
        char *name = *each;
        char *operation = strchr(name, '=');
        char *operand = operation != NULL ? strchr(operation, ':') : NULL;
        if (operand == NULL)
            continue;
        *operation++ = '\0';
        *operand++ = '\0';
        g_autofree char *value = modified_value(
            value_after(changes, changes->len, defaults->env, name),
            value_after(changes, plain_count, defaults->env, name), operation, operand);
        g_ptr_array_add(changes, g_strconcat(name, value != NULL ? "=" : NULL, value, NULL));
    }
    g_ptr_array_add(changes, NULL);
    return (char **)g_ptr_array_free(changes, FALSE);
}

/* The innermost call that is written in a CMakeLists.txt, rather than in a helper function's
 * module. */
static void read_place(const Json *graph, const Json *entry, ImportedTest *test)
{
    const Json *nodes = json_member(graph, "nodes");
    gint64 index = json_integer(entry, "backtrace", -1);
    for (gsize left = json_length(nodes); index >= 0 && left > 0; left--) {
        const Json *node = json_item(nodes, (gsize)index);
        gsize file_index = (gsize)json_integer(node, "file", -1);
        const char *file = json_text(json_item(json_member(graph, "files"), file_index), NULL);
        if (file != NULL && g_str_has_suffix(file, "CMakeLists.txt")) {
            test->file = g_strdup(file);
            test->line = (guint32)json_integer(node, "line", 0);
            return;
        }
        index = json_integer(node, "parent", -1);
    }
}

static void read_test(const Json *entry, const CtestDefaults *defaults, ImportedTest *test)
{
    test->origin = entry;
    const char *dot = strchr(test->name, '.');
    test->fixture = dot != NULL ? g_strndup(test->name, (gsize)(dot - test->name)) : NULL;
    test->labels = texts(entry, "LABELS");
    test->argv = json_texts(entry, "command");
    test->cwd = g_strdup(json_text(property(entry, "WORKING_DIRECTORY"), NULL));
    test->env = read_environment(entry, defaults);
    double seconds = json_number(property(entry, "TIMEOUT"), NULL, -1);
    test->timeout_us = seconds < 0 ? defaults->timeout_us : (gint64)(seconds * G_USEC_PER_SEC);
    test->skip_reason = json_is_true(property(entry, "DISABLED"), NULL) ? "disabled" : NULL;
    test->required_files = texts(entry, "REQUIRED_FILES");
    for (char **file = test->required_files; file != NULL && *file != NULL; file++) {
        g_autofree char *written = *file;
        *file = g_canonicalize_filename(written, test->cwd);
    }
    /* CTest has already added the order that fixtures imply. */
    test->depends = texts(entry, "DEPENDS");
    test->sets_up = texts(entry, "FIXTURES_SETUP");
    test->cleans_up = texts(entry, "FIXTURES_CLEANUP");
    test->requires = texts(entry, "FIXTURES_REQUIRED");
    test->locks = texts(entry, "RESOURCE_LOCK");
    test->alone = json_is_true(property(entry, "RUN_SERIAL"), NULL) ||
                  json_integer(property(entry, "PROCESSORS"), NULL, 1) > 1;
}

static gint costlier_first(gconstpointer a, gconstpointer b)
{
    double first = json_number(property((*(ImportedTest *const *)a)->origin, "COST"), NULL, 0);
    double second = json_number(property((*(ImportedTest *const *)b)->origin, "COST"), NULL, 0);
    return (first < second) - (first > second);
}

GPtrArray *ctest_list_read(const Json *listing, const CtestDefaults *defaults)
{
    GPtrArray *tests = imported_tests_new();
    const Json *entries = json_member(listing, "tests");
    for (gsize i = 0; i < json_length(entries); i++) {
        const Json *entry = json_item(entries, i);
        ImportedTest *test = imported_tests_add(tests, json_text(entry, "name"));
        read_test(entry, defaults, test);
        read_place(json_member(listing, "backtraceGraph"), entry, test);
    }
    g_ptr_array_sort(tests, costlier_first);
    return tests;
}

const char *ctest_list_foreign_property(const GPtrArray *tests)
{
    static const char *const names[] = {"RESOURCE_GROUPS", "GENERATED_RESOURCE_SPEC_FILE",
                                        "TIMEOUT_AFTER_MATCH", "TIMEOUT_SIGNAL_NAME"};
    for (guint i = 0; i < tests->len; i++) {
        for (gsize n = 0; n < G_N_ELEMENTS(names); n++) {
            if (property(((const ImportedTest *)tests->pdata[i])->origin, names[n]) != NULL)
                return names[n];
        }
    }
    return NULL;
}

/* Copies "[...]", in which CMake has no escapes and no named classes. Returns its last place. */
static const char *translate_class(const char *at, GString *out)
{
    const char *first = at + 1 + (at[1] == '^');
    g_string_append_len(out, at, first - at);
    for (at = first; *at != '\0' && (*at != ']' || at == first); at++) {
        if (strchr("\\[]", *at) != NULL)
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
    g_string_append_c(out, ']');
    return *at == '\0' ? at - 1 : at;
}

/* In CMake's expressions braces are plain, and a backslash only makes the next character plain. */
static GRegex *compile_cmake_regex(const char *pattern)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = pattern; *at != '\0'; at++) {
        if (*at == '[')
            at = translate_class(at, out);
        else if (*at == '\\' && at[1] != '\0')
            g_string_append_printf(out, "\\x%02x", (guchar) * ++at);
        else if (*at == '{' || *at == '}')
            g_string_append_printf(out, "\\%c", *at);
        else
            g_string_append_c(out, *at);
    }
    return regex_new(out->str, G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, NULL);
}

/* The first of the expressions that the output matches, or NULL. */
static const char *first_match(const Json *expressions, const char *output)
{
    if (expressions == NULL)
        return NULL;
    /* CTest takes the output by lines, and ends each with a line feed. */
    g_autoptr(GString) text = g_string_new(output);
    if (strchr(text->str, '\r') != NULL) {
        g_auto(GStrv) lines = g_strsplit(text->str, "\r\n", -1);
        g_autofree char *plain = g_strjoinv("\n", lines);
        g_string_assign(text, plain);
    }
    if (text->len > 0 && text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
    for (gsize i = 0; i < json_length(expressions); i++) {
        const char *pattern = json_text(json_item(expressions, i), NULL);
        g_autoptr(GRegex) regex = pattern != NULL ? compile_cmake_regex(pattern) : NULL;
        if (regex != NULL && g_regex_match(regex, text->str, 0, NULL))
            return pattern;
    }
    return NULL;
}

/* Why it failed, before WILL_FAIL; NULL if it did not. */
static char *find_failure(const Json *entry, const StepEvidence *evidence)
{
    const char *forbidden =
        first_match(property(entry, "FAIL_REGULAR_EXPRESSION"), evidence->output);
    if (forbidden != NULL)
        return g_strdup_printf("its output matches the FAIL_REGULAR_EXPRESSION %s", forbidden);
    const Json *required = property(entry, "PASS_REGULAR_EXPRESSION");
    if (required == NULL)
        return evidence->code != 0 ? g_strdup_printf("exited with status %d", evidence->code)
                                   : NULL;
    if (first_match(required, evidence->output) != NULL)
        return NULL;
    g_auto(GStrv) patterns = json_texts(required, NULL);
    g_autofree char *all = g_strjoinv(" or ", patterns);
    return g_strdup_printf("its output does not match the PASS_REGULAR_EXPRESSION %s", all);
}

CaseStatus ctest_list_rule(const ImportedTest *test, StepEvidence *evidence, char **why)
{
    const Json *entry = test->origin;
    if (evidence->ending == ENDING_SIGNALLED) {
        *why = g_strdup_printf("was ended by %s", os_signal_name(evidence->code));
        return CASE_FAILED;
    }
    if (evidence->code == json_integer(property(entry, "SKIP_RETURN_CODE"), NULL, G_MININT64)) {
        *why = g_strdup_printf("exited with its SKIP_RETURN_CODE, %d", evidence->code);
        return CASE_SKIPPED;
    }
    if (first_match(property(entry, "SKIP_REGULAR_EXPRESSION"), evidence->output) != NULL) {
        *why = g_strdup("its output matches a SKIP_REGULAR_EXPRESSION");
        return CASE_SKIPPED;
    }
    if (evidence->output_is_cut && property(entry, "FAIL_REGULAR_EXPRESSION") != NULL)
        report_set_defect(evidence->report,
                          "it printed too much to search for its FAIL_REGULAR_EXPRESSION");
    g_autofree char *failure = find_failure(entry, evidence);
    if ((failure != NULL) == json_is_true(property(entry, "WILL_FAIL"), NULL))
        return CASE_PASSED;
    *why = g_strdup(failure != NULL ? failure : "it passed, but it is marked WILL_FAIL");
    return CASE_FAILED;
}
