/* The types of value that many keys share. */
#include "config/keys.h"

#include "base/diag.h"
#include "base/units.h"
#include "model/filter.h"
#include "model/suite.h"

#include <string.h>

#define TEXT_SCHEMA "{\"type\": [\"string\", \"number\", \"boolean\"]}"
#define TEXTS_SCHEMA \
    "{\"type\": [\"string\", \"number\", \"boolean\", \"array\"], \"items\": " TEXT_SCHEMA "}"
#define STRING_SCHEMA "{\"type\": \"string\"}"

static gboolean read_text(Node *node, gpointer field, GError **error)
{
    *(char **)field = g_strdup(node_expect_text(node, "text", error));
    return *(char **)field != NULL;
}

static gboolean read_list(Node *node, gboolean allow_empty, char ***list, GError **error)
{
    *list = g_new0(char *, node_item_count(node) + 1);
    for (guint i = 0; i < node_item_count(node); i++) {
        Node *item = node_item(node, i);
        if (allow_empty && item->quoted)
            (*list)[i] = g_strdup(item->text);
        else if (!read_text(item, &(*list)[i], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_texts(Node *node, gpointer field, GError **error)
{
    return read_list(node, FALSE, field, error);
}

static gboolean read_words(Node *node, gpointer field, GError **error)
{
    if (node->kind != NODE_TEXT || strpbrk(node->text, " \t\n") == NULL ||
        (g_path_is_absolute(node->text) && g_file_test(node->text, G_FILE_TEST_EXISTS)))
        return read_list(node, node->kind == NODE_LIST, field, error);
    if (strchr(node->text, '\\') == NULL && g_shell_parse_argv(node->text, NULL, field, NULL))
        return TRUE;
    node_fail(node, error, "it is not clear where the words of '%s' end", node->name);
    return diag_next(error, "write them as a list: [first, second]");
}

static gboolean read_program(Node *node, gpointer field, GError **error)
{
    if (!read_words(node, field, error))
        return FALSE;
    if (**(char ***)field != NULL)
        return TRUE;
    node_fail(node, error, "'%s' has no words", node->name);
    return diag_next(error, "name a program, or leave the key out");
}

static gboolean read_variables(Node *node, gpointer field, GError **error)
{
    if (!read_texts(node, field, error))
        return FALSE;
    for (guint i = 0; i < node_item_count(node); i++) {
        const Node *item = node_item(node, i);
        if (!is_variable_name(item->text)) {
            node_fail(item, error, "'%.80s' is not the name of a variable", item->text);
            return diag_next(error, "list names alone, with no dollar: [API_KEY, API_URL]");
        }
    }
    return TRUE;
}

static gboolean read_patterns(Node *node, gpointer field, GError **error)
{
    if (!read_texts(node, field, error))
        return FALSE;
    for (guint i = 0; i < node_item_count(node) && !node->checked; i++) {
        const Node *item = node_item(node, i);
        g_autoptr(GError) why = NULL;
        g_autoptr(GRegex) regex = g_regex_new(item->text, 0, 0, &why);
        if (regex == NULL) {
            const char *reason = g_strrstr(why->message, ": ");
            node_fail(item, error, "'%.80s' is not a regular expression: %s", item->text,
                      reason != NULL ? reason + 2 : why->message);
            return diag_next(error, "put a backslash before a character that stands for itself");
        }
    }
    node->checked = TRUE;
    return TRUE;
}

static gboolean read_filter(Node *node, gpointer field, GError **error)
{
    if (!read_text(node, field, error))
        return FALSE;
    g_autoptr(GError) why = NULL;
    g_autoptr(Filter) filter = filter_parse(node->text, &why);
    if (filter != NULL)
        return TRUE;
    diag_set(error, "%s", why->message);
    diag_at(error, "%s:%u:%u, %s", node->file, node->place.line, node->place.column,
            diag_place(why));
    return diag_next(error, "%s", diag_next_step(why));
}

static gboolean read_flag(Node *node, gpointer field, GError **error)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", NULL};
    int choice = node_expect_choice(node, words, error);
    if (choice < 0)
        return diag_next(error, "write true or false");
    *(gboolean *)field = choice % 2 == 0;
    return TRUE;
}

static gboolean read_number(Node *node, guint least, guint *field, GError **error)
{
    const char *text = node_expect_text(node, "a whole number", error);
    guint64 number = 0;
    if (text == NULL)
        return FALSE;
    if (!g_ascii_string_to_unsigned(text, 10, least, G_MAXINT32, &number, NULL)) {
        node_fail(node, error, "'%s' cannot be '%.80s'", node->name, text);
        return diag_next(error, "write a whole number from %u to %d, in digits alone", least,
                         G_MAXINT32);
    }
    *field = (guint)number;
    return TRUE;
}

static gboolean read_count(Node *node, gpointer field, GError **error)
{
    return read_number(node, 0, field, error);
}

static gboolean read_positive(Node *node, gpointer field, GError **error)
{
    return read_number(node, 1, field, error);
}

static gboolean read_quantity(Node *node, const char *what,
                              gboolean (*parse)(const char *, gint64 *, GError **), gint64 *field,
                              GError **error)
{
    const char *text = node_expect_text(node, what, error);
    if (text == NULL)
        return FALSE;
    if (!parse(text, field, error))
        return node_blame(node, error);
    if (*field > 0)
        return TRUE;
    node_fail(node, error, "'%s' cannot be zero", node->name);
    return diag_next(error, "give it more, or remove it");
}

static gboolean read_duration(Node *node, gpointer field, GError **error)
{
    return read_quantity(node, "a duration", units_parse_duration, field, error);
}

static gboolean read_size(Node *node, gpointer field, GError **error)
{
    return read_quantity(node, "a size", units_parse_size, field, error);
}

static gboolean read_command(Node *node, gpointer field, GError **error)
{
    Command *command = field;
    if (!(node->kind == NODE_LIST ? read_list(node, TRUE, &command->argv, error)
                                  : read_text(node, &command->shell, error)))
        return FALSE;
    const char *start = command->argv != NULL ? command->argv[0] : command->shell;
    if (start != NULL && start[strspn(start, " \t\r\n")] != '\0')
        return TRUE;
    node_fail(node, error, "'%s' has no command", node->name);
    return diag_next(error, "write a shell command, or a list of a program and its arguments");
}

static gboolean read_policy(Node *node, gpointer field, GError **error)
{
    if (!node_expect_map(node, error))
        return FALSE;
    for (guint i = 0; i < node->count; i++) {
        const Node *entry = node->children[i];
        const char *text = node_expect_text(entry, "allow, warn or fail", error);
        if (text == NULL)
            return FALSE;
        g_autofree char *choice = g_ascii_strdown(text, -1);
        if (!policy_set(field, entry->name, "warn", error))
            return node_blame_name(entry, error);
        if (!policy_set(field, entry->name, choice, error))
            return node_blame(entry, error);
    }
    return TRUE;
}

static const KeyType type_policy_choice = {"{\"enum\": [\"allow\", \"warn\", \"fail\"]}"};

gboolean type_read_text_or_empty(Node *node, gpointer field, GError **error)
{
    if (!node->quoted)
        return read_text(node, field, error);
    *(char **)field = g_strdup(node->text);
    return TRUE;
}

const KeyType type_text = {TEXT_SCHEMA, .read = read_text};
const KeyType type_texts = {TEXTS_SCHEMA, .read = read_texts};
const KeyType type_words = {TEXTS_SCHEMA, .read = read_words};
const KeyType type_program = {TEXTS_SCHEMA, .read = read_program};
const KeyType type_variables = {TEXTS_SCHEMA, .read = read_variables};
const KeyType type_patterns = {TEXTS_SCHEMA, .read = read_patterns};
const KeyType type_filter = {STRING_SCHEMA, .read = read_filter};
const KeyType type_flag = {"{\"type\": \"boolean\"}", .read = read_flag};
const KeyType type_count = {"{\"type\": \"integer\", \"minimum\": 0}", .read = read_count};
const KeyType type_positive = {"{\"type\": \"integer\", \"minimum\": 1}", .read = read_positive};
const KeyType type_duration = {STRING_SCHEMA, .read = read_duration};
const KeyType type_size = {STRING_SCHEMA, .read = read_size};
const KeyType type_command = {TEXTS_SCHEMA, .read = read_command};
const KeyType type_policy = {
    .values = &type_policy_choice, .read = read_policy, .accumulates = TRUE};
