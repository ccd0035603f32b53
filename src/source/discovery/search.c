#include "source/discovery/search.h"

#include "base/parallel.h"
#include "base/text.h"
#include "source/syntax.h"
#include "tree/path.h"

#include <string.h>

enum {
    BLOCK_BYTES = 4 << 10,
    FILES_WORTH_A_THREAD = 2
};

typedef struct {
    const GPtrArray *units;
    void (*work)(Unit *unit, gpointer data);
    gpointer data;
} Each;

static void work_on(guint index, gpointer data)
{
    const Each *each = data;
    each->work(each->units->pdata[index], each->data);
}

void search_each(const GPtrArray *units, void (*work)(Unit *unit, gpointer data), gpointer data)
{
    parallel_for(units->len, FILES_WORTH_A_THREAD, work_on, &(Each){units, work, data});
}

void search_file_under(GHashTable *table, const char *key, gpointer item)
{
    GPtrArray *items = g_hash_table_lookup(table, key);
    if (items == NULL)
        g_hash_table_insert(table, (char *)key, items = g_ptr_array_new());
    g_ptr_array_add(items, item);
}

char *search_join(const char *folder, const char *name)
{
    g_autofree char *joined = g_strconcat("/", folder, "/", name, NULL);
    g_autofree char *plain = g_canonicalize_filename(joined, "/");
    const char *relative = g_strdelimit(plain, G_DIR_SEPARATOR_S, '/') + strspn(plain, "/");
    return g_strdup(relative[0] != '\0' ? relative : ".");
}

char *search_folder_with(const Search *search, const char *path, const char *name)
{
    g_autoptr(GString) file = g_string_new(NULL);
    for (gssize length = (gssize)strlen(path); length >= 0; length--) {
        if (length > 0 && path[length - 1] != '/')
            continue;
        g_string_append(g_string_append_len(g_string_truncate(file, 0), path, length), name);
        if (g_hash_table_contains(search->files, file->str))
            return length > 0 ? g_strndup(path, length - 1) : g_strdup(".");
    }
    return NULL;
}

char *search_read(const Search *search, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(search->root, folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    return text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
}

char *search_suite_folder(const Search *search, const Suite *suite)
{
    const char *path = suite->path != NULL ? suite->path : suite->cwd != NULL ? suite->cwd : ".";
    g_autofree char *absolute = g_canonicalize_filename(path, search->root);
    const char *inside = path_below(search->root, absolute);
    if (inside == NULL)
        return g_steal_pointer(&absolute);
    return g_hash_table_contains(search->files, inside) ? g_path_get_dirname(inside)
                                                        : g_strdup(inside);
}

/* Takes `path`. */
static void add_home(Search *search, char *path, Suite *suite)
{
    GPtrArray *suites = g_hash_table_lookup(search->homes, path);
    if (suites == NULL)
        g_hash_table_insert(search->homes, g_strdup(path), suites = g_ptr_array_new());
    if (suites->len == 0 || suites->pdata[suites->len - 1] != suite)
        g_ptr_array_add(suites, suite);
    g_free(path);
}

void search_add_suites(Search *search, const GPtrArray *suites)
{
    for (guint i = 0; suites != NULL && i < suites->len; i++) {
        Suite *suite = suites->pdata[i];
        if (suite->runner == NULL)
            continue;
        g_autofree char *folder = search_suite_folder(search, suite);
        add_home(search, g_strdup(folder), suite);
        add_home(search, g_strdup(""), suite);
        /* Of two suites in one folder, the one whose arguments name a file is closer to it. */
        for (char **word = suite->args; word != NULL && *word != NULL; word++) {
            g_autofree char *plain = g_strndup(*word, strcspn(*word, "*:"));
            if (g_str_has_suffix(plain, "/..."))
                plain[strlen(plain) - 3] = '\0';
            if (plain[0] != '-')
                add_home(search, search_join(folder, plain), suite);
        }
    }
}

static void add_suites_at(const Unit *unit, const char *home, GPtrArray *found)
{
    const GPtrArray *suites = g_hash_table_lookup(unit->search->homes, home);
    for (guint i = 0; suites != NULL && i < suites->len; i++) {
        if (g_strv_contains(unit->finder->runners, ((const Suite *)suites->pdata[i])->runner))
            g_ptr_array_add(found, suites->pdata[i]);
    }
}

const Suite *const *unit_suites(Unit *unit)
{
    if (unit->suites != NULL)
        return unit->suites;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autofree char *home = g_strdup(unit->path);
    for (char *end = home + strlen(home); end != NULL && found->len == 0;
         end = strrchr(home, '/')) {
        *end = '\0';
        add_suites_at(unit, home, found);
    }
    if (found->len == 0)
        add_suites_at(unit, ".", found);
    if (found->len == 0 && unit->finder->built_apart)
        add_suites_at(unit, "", found);
    const Suite **suites = unit_alloc(unit, (found->len + 1) * sizeof *suites);
    for (guint i = 0; i < found->len; i++)
        suites[i] = found->pdata[i];
    return unit->suites = suites;
}

gpointer unit_alloc(Unit *unit, gsize size)
{
    size = (size + sizeof(gint64) - 1) & ~(sizeof(gint64) - 1);
    if (size > unit->room || unit->blocks == NULL) {
        unit->room = MAX(size, unit->blocks != NULL ? BLOCK_BYTES : 128);
        unit->blocks = g_slist_prepend(unit->blocks, g_malloc0(unit->room));
    }
    unit->room -= size;
    return (char *)unit->blocks->data + unit->room;
}

const char *unit_text(Unit *unit, const char *text, gssize length)
{
    if (text == NULL)
        return NULL;
    gsize size = length < 0 ? strlen(text) : (gsize)length;
    g_autofree char *mended = NULL;
    if (!g_utf8_validate_len(text, size, NULL)) {
        text = mended = g_utf8_make_valid(text, (gssize)size);
        size = strlen(text);
    }
    return memcpy(unit_alloc(unit, size + 1), text, size);
}

const char *unit_join(Unit *unit, const char *first, const char *separator, const char *last)
{
    if (first == NULL || first[0] == '\0')
        return unit_text(unit, last, -1);
    g_autofree char *joined = g_strconcat(first, separator, last, NULL);
    return unit_text(unit, joined, -1);
}

const char *unit_node_text(Unit *unit, const Outline *outline, TSNode node)
{
    SourceRange range = syntax_range(node);
    return unit_text(unit, outline->file->text + range.start, range.end - range.start);
}

const char *const *unit_list(Unit *unit, const GPtrArray *texts)
{
    static const char *const none[] = {NULL};
    if (texts == NULL || texts->len == 0)
        return none;
    const char **list = unit_alloc(unit, (texts->len + 1) * sizeof *list);
    for (guint i = 0, count = 0; i < texts->len; i++) {
        if (!g_strv_contains(list, texts->pdata[i]))
            list[count++] = unit_text(unit, texts->pdata[i], -1);
    }
    return list;
}

GHashTable *unit_table(Unit *unit)
{
    unit->tables = g_slist_prepend(unit->tables, g_hash_table_new(g_str_hash, g_str_equal));
    return unit->tables->data;
}

void unit_free(Unit *unit)
{
    g_slist_free_full(unit->tables, (GDestroyNotify)g_hash_table_unref);
    g_clear_pointer(&unit->tests, g_ptr_array_unref);
    g_slist_free_full(unit->blocks, g_free);
    g_free(unit);
}

void unit_note_problem(Unit *unit, guint line, const char *message)
{
    if (unit->problem.message == NULL)
        unit->problem = (SourceProblem){unit->path, line, unit_text(unit, message, -1)};
}

SourceFile *unit_read(Unit *unit)
{
    g_autoptr(GError) error = NULL;
    SourceFile *file = source_read(unit->search->root, unit->path, &error);
    if (file == NULL)
        unit_note_problem(unit, 0, error->message);
    return file;
}

void unit_note_breaks(Unit *unit, Outline *outline)
{
    unit->was_read = TRUE;
    if (outline->is_broken)
        unit_note_problem(unit, outline_line(outline, outline->broken_at), "syntax error");
}

gboolean unit_parse(Unit *unit, Outline *outline)
{
    g_autoptr(GError) error = NULL;
    if (!source_parse(outline->file, &error)) {
        unit_note_problem(unit, 0, error->message);
        return FALSE;
    }
    TSNode broken = source_first_error(outline->file);
    if (!ts_node_is_null(broken))
        outline_note_break(outline, outline_locate(outline, syntax_range(broken)).start);
    unit_note_breaks(unit, outline);
    return TRUE;
}

SourceTest unit_place(Unit *unit, Outline *outline, SourceRange definition, guint32 name,
                      SourceRange body)
{
    definition = outline_locate(outline, definition);
    name = outline_locate(outline, (SourceRange){name, name}).start;
    return (SourceTest){
        .language = unit->language,
        .file = unit->path,
        .categories = unit_list(unit, NULL),
        .traits = unit_list(unit, NULL),
        .flags = outline_is_conditional(outline, name) ? TEST_CONDITIONAL : 0,
        .line = outline_line(outline, name),
        .first_line = outline_line(outline, definition.start),
        .end_line = outline_line(outline, MAX(definition.end, 1) - 1),
        .definition = definition,
        .body = body.end > 0 ? outline_locate(outline, body) : body,
    };
}

SourceTest *unit_add(Unit *unit, const SourceTest *test)
{
    SourceTest *copy = unit_new(unit, SourceTest);
    *copy = *test;
    copy->home = unit->path;
    copy->suites = unit_suites(unit);
    if (unit->tests == NULL)
        unit->tests = g_ptr_array_new();
    g_ptr_array_add(unit->tests, copy);
    return copy;
}
