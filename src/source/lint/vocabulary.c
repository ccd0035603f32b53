#include "source/lint/vocabulary.h"

#include "base/regex.h"
#include "embedded/source/lint/languages/common.words.h"

#include <string.h>

typedef struct {
    GString *alternatives;
    GRegex *regex; /* Compiled on first use. */
} Section;

struct Vocabulary {
    GHashTable *sections;
    GRWLock lock;
    GHashTable *roles_of_shapes;
};

/* In the order of Roles. */
static const char *const role_sections[] = {
    "assertion",  "mock-check", "async-assertion", "unfinished", "deferred",
    "assumption", "skip",       "teardown-call",
};

static gsize name_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyz-");
}

static void read_sections(GHashTable *sections, const char *words)
{
    g_auto(GStrv) lines = g_strsplit(words, "\n", -1);
    Section *section = NULL;
    for (char **each = lines; *each != NULL; each++) {
        const char *line = g_strchomp(*each);
        gsize length = strlen(line);
        if (length == 0 || g_str_has_prefix(line, "# "))
            continue;
        if (line[0] == '[' && line[length - 1] == ']' && name_length(line + 1) == length - 2) {
            g_autofree char *name = g_strndup(line + 1, length - 2);
            section = g_hash_table_lookup(sections, name);
            if (section == NULL) {
                section = g_new0(Section, 1);
                section->alternatives = g_string_new(NULL);
                g_hash_table_insert(sections, g_steal_pointer(&name), section);
            }
        } else if (section != NULL) {
            g_string_append_printf(section->alternatives, "%s(?:%s)",
                                   section->alternatives->len > 0 ? "|" : "", line);
        }
    }
}

Vocabulary *vocabulary_new(const char *words)
{
    Vocabulary *vocabulary = g_new0(Vocabulary, 1);
    vocabulary->sections = g_hash_table_new(g_str_hash, g_str_equal);
    vocabulary->roles_of_shapes = g_hash_table_new(g_str_hash, g_str_equal);
    g_rw_lock_init(&vocabulary->lock);
    read_sections(vocabulary->sections, embedded_common_words);
    read_sections(vocabulary->sections, words);
    return vocabulary;
}

static Section *section_named(const Vocabulary *vocabulary, const char *name)
{
    Section *section = g_hash_table_lookup(vocabulary->sections, name);
    if (section == NULL)
        g_error("lint: no section [%s]", name);
    return section;
}

static char *expand(const Vocabulary *vocabulary, const char *name)
{
    GString *pattern = g_string_new("$");
    g_string_append(pattern, name);
    for (gsize at = 0; at < pattern->len; at++) {
        if (pattern->str[at] != '$' || !g_ascii_islower(pattern->str[at + 1]))
            continue;
        gsize length = name_length(pattern->str + at + 1);
        g_autofree char *used = g_strndup(pattern->str + at + 1, length);
        const GString *alternatives = section_named(vocabulary, used)->alternatives;
        g_autofree char *group =
            g_strdup_printf("(?:%s)", alternatives->len > 0 ? alternatives->str : "(?!)");
        g_string_erase(pattern, (gssize)at, (gssize)length + 1);
        g_string_insert(pattern, (gssize)at, group);
    }
    g_string_append(pattern, "(?(DEFINE)(?<brackets>[(\\[{](?:[^][(){}]++|(?&brackets))*+[])}]))");
    return g_string_free(pattern, FALSE);
}

/* NULL for a section that is empty in this language. */
static const GRegex *regex_of(Vocabulary *vocabulary, const char *name)
{
    Section *section = section_named(vocabulary, name);
    if (section->alternatives->len == 0)
        return NULL;
    if (g_once_init_enter(&section->regex)) {
        g_autofree char *pattern = expand(vocabulary, name);
        GError *error = NULL;
        GRegex *regex = regex_new(pattern, G_REGEX_DUPNAMES, &error);
        if (regex == NULL)
            g_error("lint: [%s]: %s", name, error->message);
        g_once_init_leave(&section->regex, regex);
    }
    return section->regex;
}

gboolean vocabulary_has(Vocabulary *vocabulary, const char *section)
{
    return regex_of(vocabulary, section) != NULL;
}

gboolean vocabulary_matches(Vocabulary *vocabulary, const char *section, const char *text)
{
    const GRegex *regex = regex_of(vocabulary, section);
    return regex != NULL && g_regex_match(regex, text, 0, NULL);
}

Roles vocabulary_roles(Vocabulary *vocabulary, const char *shape)
{
    gpointer known = NULL;
    g_rw_lock_reader_lock(&vocabulary->lock);
    gboolean is_known =
        g_hash_table_lookup_extended(vocabulary->roles_of_shapes, shape, NULL, &known);
    g_rw_lock_reader_unlock(&vocabulary->lock);
    if (is_known)
        return GPOINTER_TO_UINT(known);
    guint roles = 0;
    for (guint i = 0; i < G_N_ELEMENTS(role_sections); i++)
        roles |= (guint)vocabulary_matches(vocabulary, role_sections[i], shape) << i;
    g_rw_lock_writer_lock(&vocabulary->lock);
    if (!g_hash_table_contains(vocabulary->roles_of_shapes, shape))
        g_hash_table_insert(vocabulary->roles_of_shapes, g_strdup(shape), GUINT_TO_POINTER(roles));
    g_rw_lock_writer_unlock(&vocabulary->lock);
    return roles;
}

static SourceRange group_range(const GMatchInfo *match, const char *name, guint32 base)
{
    int start = -1;
    int end = -1;
    if (name == NULL)
        g_match_info_fetch_pos(match, 0, &start, &end);
    else
        g_match_info_fetch_named_pos(match, name, &start, &end);
    return start < 0 ? (SourceRange){0} : (SourceRange){base + (guint)start, base + (guint)end};
}

gboolean vocabulary_find(Vocabulary *vocabulary, const char *section, const Code *code,
                         SourceRange within, Phrase *found)
{
    const GRegex *regex = regex_of(vocabulary, section);
    g_autoptr(GMatchInfo) match = NULL;
    if (regex == NULL || range_is_empty(within) ||
        !g_regex_match_full(regex, code->text + within.start, within.end - within.start, 0, 0,
                            &match, NULL))
        return FALSE;
    if (found != NULL)
        *found =
            (Phrase){group_range(match, NULL, within.start), group_range(match, "a", within.start),
                     group_range(match, "b", within.start)};
    return TRUE;
}
