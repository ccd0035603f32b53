#include "config/detect_names.h"

#include "config/detect_fallback.h"
#include "tree/path.h"

#include <string.h>

enum {
    LONGEST_PART = 90
};

/* One word that needs no quotes in a shell. */
static void append_tidy(GString *name, const char *part)
{
    g_autofree char *valid = g_utf8_make_valid(part, -1);
    gsize start = name->len;
    for (const char *at = valid; *at != '\0' && name->len - start < LONGEST_PART;
         at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isalnum(character) || character == '.' || character == '_')
            g_string_append_unichar(name, character);
        else if (name->len > 0 && name->str[name->len - 1] != '-')
            g_string_append_c(name, '-');
    }
}

static char *join_tidy(const char *first, const char *second)
{
    GString *name = g_string_new(NULL);
    append_tidy(name, first);
    if (second != NULL) {
        append_tidy(name, "-");
        append_tidy(name, second);
    }
    return g_string_free(name->len > 0 ? name : g_string_append(name, "tests"), FALSE);
}

enum {
    BY_NAME,
    BY_PATH,
    BY_NAME_AND_TOOL,
    BY_PATH_AND_TOOL,
    WAY_COUNT,
};

/* On entry, `suite->group` is the name that its runner or fallback gave it. */
static char *name_in_way(const Suite *suite, const char *folder, int way)
{
    gboolean chosen = suite->runner != NULL && strcmp(suite->group, suite->runner) != 0;
    gboolean by_path = way == BY_PATH || way == BY_PATH_AND_TOOL;
    if (strcmp(folder, ".") == 0 || (chosen && way == BY_NAME))
        return join_tidy(suite->group, NULL);
    return join_tidy(by_path ? folder : path_name(folder),
                     way >= BY_NAME_AND_TOOL ? suite->group : NULL);
}

static void rename_suite(Suite *suite, const char *name)
{
    char **fields[] = {&suite->id, &suite->name, &suite->group};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_free(*fields[i]);
        *fields[i] = g_strdup(name);
    }
}

static guint count_up(GHashTable *counts, const char *name)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) + 1;
    g_hash_table_insert(counts, g_strdup(name), GUINT_TO_POINTER(count));
    return count;
}

void detect_name_suites(const char *root, GPtrArray *suites)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) unnamed = g_ptr_array_new();
    g_ptr_array_extend(unnamed, suites, NULL, NULL);
    for (int way = 0; way < WAY_COUNT; way++) {
        g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        for (guint i = 0; i < unnamed->len; i++) {
            g_autofree char *folder = detected_folder(root, unnamed->pdata[i]);
            g_ptr_array_add(names, name_in_way(unnamed->pdata[i], folder, way));
            count_up(wanted, names->pdata[i]);
        }
        guint left = 0;
        for (guint i = 0; i < unnamed->len; i++) {
            const char *name = names->pdata[i];
            if (way < WAY_COUNT - 1 && (GPOINTER_TO_UINT(g_hash_table_lookup(wanted, name)) > 1 ||
                                        g_hash_table_contains(taken, name))) {
                unnamed->pdata[left++] = unnamed->pdata[i];
                continue;
            }
            g_autoptr(GString) unique = g_string_new(name);
            for (guint count; (count = count_up(taken, unique->str)) > 1;)
                g_string_append_printf(unique, "-%u", count);
            rename_suite(unnamed->pdata[i], unique->str);
        }
        g_ptr_array_set_size(unnamed, (int)left);
    }
}
