/* Rust: the tests of each Cargo target, found by following its modules. Doc tests are not listed.
 */
#include "source/discovery/manifest.h"
#include "source/discovery/marks.h"
#include "source/discovery/values.h"
#include "source/syntax.h"
#include "tree/path.h"

#include <string.h>

enum {
    DEEPEST_MODULES = 32,
    DEEPEST_MACROS = 4,
    MOST_VISITS_OF_A_FILE = 1000
};

/* A test, or a module. */
typedef struct Item {
    struct Item *next;
    SourceTest place; /* With its short name. */
    gboolean is_module, has_body;
    const char *path; /* From #[path]. */
    Unit *file;       /* A module's, if a macro has chosen it. */
    struct Item *members;
    guint visits; /* Of a file's own. */
} Item;

typedef struct {
    Unit *unit;
    Outline *outline;
    guint macros; /* Around the outline. */
    SourceTestFlags flags;
} Reader;

static gboolean is_conditional(const Mark *mark)
{
    return g_str_equal(mark->name, "cfg") && g_strcmp0(mark->arguments, "test") != 0;
}

/* Whether they make a function a test. */
static gboolean apply_marks(Unit *unit, const Mark *mark, Item *item)
{
    static const char *const plain[] = {"test", "quickcheck", "proptest", "wasm_bindgen_test",
                                        NULL};
    static const char *const with_rows[] = {"rstest", "test_case", "test_matrix", NULL};
    gboolean is_test = FALSE;
    for (; mark != NULL; mark = mark->next) {
        const char *name = name_last_part(mark->name);
        g_autofree char *value = value_evaluate(mark->arguments, LANGUAGE_RUST, NULL, NULL);
        is_test |= g_strv_contains(plain, name) || g_strv_contains(with_rows, name);
        if (g_strv_contains(with_rows, name))
            item->place.flags |= TEST_PARAMETERISED;
        if (is_conditional(mark) || g_str_equal(name, "wasm_bindgen_test"))
            item->place.flags |= TEST_CONDITIONAL;
        if (g_str_equal(name, "ignore"))
            mark_skips(mark, value, unit, &item->place);
        if (g_str_equal(name, "path"))
            item->path = unit_text(unit, value, -1);
    }
    return is_test;
}

static Item **read_items(Reader *reader, TSNode list, Item **last, guint depth);

/* automod::dir!("tests/all") declares a module for each file in a folder of the package. */
static Item **read_folder_macro(const Reader *reader, const char *argument, Item **last)
{
    Unit *unit = reader->unit;
    const GPtrArray *paths = unit->search->paths;
    g_autofree char *package = search_folder_with(unit->search, unit->path, "Cargo.toml");
    g_autofree char *given = value_evaluate(strchr(argument, '"'), LANGUAGE_RUST, NULL, NULL);
    g_autofree char *folder = package && given ? search_join(package, given) : NULL;
    for (guint i = 0; folder != NULL && i < paths->len; i++) {
        const char *name = path_below(folder, paths->pdata[i]);
        if (name == NULL || strchr(name, '/') != NULL || !g_str_has_suffix(name, ".rs") ||
            g_strv_contains((const char *[]){"mod.rs", "lib.rs", "main.rs", NULL}, name))
            continue;
        g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".rs"));
        Item *item = *last = unit_new(unit, Item);
        *item = (Item){.is_module = TRUE,
                       .file = g_hash_table_lookup(unit->search->files, paths->pdata[i])};
        item->place.short_name = unit_text(unit, g_strdelimit(stem, "-", '_'), -1);
        last = &item->next;
    }
    return last;
}

/* Macros such as cfg_if! and proptest! mostly pass on the items that they are given. */
static Item **read_macro(const Reader *reader, TSNode call, Item **last, guint depth)
{
    SourceRange range =
        outline_locate(reader->outline, syntax_range(syntax_child_of_type(call, "token_tree")));
    const SourceFile *stored = reader->outline->stored;
    if (reader->macros >= DEEPEST_MACROS || range.end - range.start < 2)
        return last;
    range = (SourceRange){range.start + 1, range.end - 1};
    g_autofree char *text = g_strndup(stored->text + range.start, range.end - range.start);
    if (syntax_text_is(reader->outline->file, syntax_field(call, "macro"), "automod::dir"))
        return read_folder_macro(reader, text, last);
    if (strstr(text, "test") == NULL && strstr(text, "mod ") == NULL)
        return last;
    g_autoptr(Outline) inner = outline_new(stored, range);
    if (!source_parse(inner->file, NULL))
        return last;
    Reader within = {reader->unit, inner, reader->macros + 1, TEST_CONDITIONAL};
    return read_items(&within, source_root(inner->file), last, depth);
}

static Item **read_item(Reader *reader, TSNode node, const Mark *marks, guint32 start, Item **last,
                        guint depth)
{
    gboolean is_module = syntax_is(node, "mod_item");
    if (!is_module && (marks == NULL || !syntax_is(node, "function_item")))
        return last;
    TSNode name = syntax_field(node, "name"), body = syntax_field(node, "body");
    Item item = {.is_module = is_module, .has_body = !ts_node_is_null(body)};
    item.place =
        unit_place(reader->unit, reader->outline, (SourceRange){start, ts_node_end_byte(node)},
                   syntax_range(name).start, syntax_range(body));
    item.place.flags |= reader->flags;
    if (!apply_marks(reader->unit, marks, &item) && !is_module)
        return last;
    item.place.short_name = unit_node_text(reader->unit, reader->outline, name);
    if (is_module && depth < DEEPEST_MODULES)
        read_items(reader, body, &item.members, depth + 1);
    *last = memcpy(unit_new(reader->unit, Item), &item, sizeof item);
    /* With #[cfg_attr(CONDITION, path = "FILE")], a module has another file on some targets. */
    for (const Mark *mark = marks; is_module && mark != NULL; mark = mark->next) {
        const char *path = mark->arguments != NULL ? strstr(mark->arguments, "path") : NULL;
        if (!g_str_equal(mark->name, "cfg_attr") || path == NULL || strchr(path, '"') == NULL)
            continue;
        path = strchr(path, '"') + 1;
        item.path = unit_text(reader->unit, path, (gssize)strcspn(path, "\""));
        item.place.flags |= TEST_CONDITIONAL;
        last = &(*last)->next;
        *last = memcpy(unit_new(reader->unit, Item), &item, sizeof item);
    }
    return &(*last)->next;
}

static Item **read_items(Reader *reader, TSNode list, Item **last, guint depth)
{
    SourceTestFlags outer_flags = reader->flags;
    Mark *marks = NULL;
    guint32 start = G_MAXUINT32;
    g_auto(SyntaxWalk) walk = syntax_walk(list);
    for (TSNode node; syntax_walk_next(&walk, &node);) {
        if (walk.depth == 0 || ts_node_is_error(node) || syntax_is(node, "expression_statement"))
            continue;
        syntax_walk_skip(&walk);
        start = MIN(start, ts_node_start_byte(node));
        gboolean is_inner = syntax_is(node, "inner_attribute_item");
        if (is_inner || syntax_is(node, "attribute_item")) {
            const Mark *mark = mark_read(reader->unit, reader->outline,
                                         syntax_range(syntax_child(node, 0)), &marks);
            if (!is_inner)
                continue;
            reader->flags |= is_conditional(mark) ? TEST_CONDITIONAL : 0;
        }
        last = syntax_is(node, "macro_invocation")
                   ? read_macro(reader, node, last, depth)
                   : read_item(reader, node, marks, start, last, depth);
        marks = NULL;
        start = G_MAXUINT32;
    }
    reader->flags = outer_flags;
    return last;
}

static void read_file(Unit *unit, gpointer data)
{
    (void)data;
    Item *file = unit->facts = unit_new(unit, Item);
    g_autoptr(SourceFile) stored = unit_read(unit);
    if (stored == NULL || (!strstr(stored->text, "test") && !strstr(stored->text, "mod")))
        return;
    g_autoptr(Outline) outline = outline_new(stored, (SourceRange){0, stored->length});
    if (unit_parse(unit, outline))
        read_items(&(Reader){unit, outline}, source_root(outline->file), &file->members, 0);
    /* The grammar lags behind the language, and with no test in the file nothing is lost. */
    if (strstr(stored->text, "test]") == NULL)
        unit->problem.message = NULL;
}

/* Where in a target's tree of modules some items stand. */
typedef struct {
    Unit *unit;
    const char *name;   /* "shop::money" */
    const char *folder; /* That holds the files of the modules declared here. */
    SourceTestFlags flags;
    guint depth;
    const char *not_collected;
} Position;

static void collect(const Position *position, const Item *items, gboolean is_inline);

static void collect_file(Position position, gboolean owns_folder)
{
    Item *file = position.unit->facts;
    if (position.depth > DEEPEST_MODULES || file->visits++ > MOST_VISITS_OF_A_FILE)
        return;
    const char *path = position.unit->path;
    g_autofree char *folder = owns_folder || g_str_equal(path_name(path), "mod.rs")
                                  ? g_path_get_dirname(path)
                                  : g_strndup(path, strlen(path) - strlen(".rs"));
    position.folder = folder;
    collect(&position, file->members, FALSE);
}

static Unit *unit_at(const Search *search, const char *folder, const char *name, const char *suffix)
{
    g_autofree char *file = g_strconcat(name, suffix, NULL);
    g_autofree char *path = search_join(folder, file);
    Unit *unit = g_hash_table_lookup(search->files, path);
    return unit != NULL && unit->language->id == LANGUAGE_RUST ? unit : NULL;
}

static void collect_module(const Position *outer, const Item *module, gboolean is_inline)
{
    const Search *search = outer->unit->search;
    const char *name = module->place.short_name;
    g_autofree char *full = g_strconcat(outer->name, "::", name, NULL);
    g_autofree char *folder = search_join(outer->folder, module->path ? module->path : name);
    Position inner = {outer->unit,      full,
                      folder,           outer->flags | module->place.flags,
                      outer->depth + 1, outer->not_collected};
    if (module->has_body) {
        collect(&inner, module->members, TRUE);
        return;
    }
    g_autofree char *beside = g_path_get_dirname(outer->unit->path);
    if (module->file != NULL)
        inner.unit = module->file;
    else if (module->path != NULL)
        inner.unit = unit_at(search, is_inline ? outer->folder : beside, module->path, "");
    else if ((inner.unit = unit_at(search, outer->folder, name, ".rs")) == NULL)
        inner.unit = unit_at(search, outer->folder, name, "/mod.rs");
    if (inner.unit != NULL && outer->not_collected == NULL)
        collect_file(inner, module->path != NULL);
}

static void collect(const Position *position, const Item *items, gboolean is_inline)
{
    Unit *unit = position->unit;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const char *fixture = NULL;
    for (const Item *item = items; item != NULL; item = item->next) {
        if (item->is_module) {
            collect_module(position, item, is_inline);
        } else if (unit->in_scope && g_hash_table_add(seen, (char *)item->place.short_name)) {
            SourceTest *test = unit_add(unit, &item->place);
            test->fixture = fixture = fixture ? fixture : unit_text(unit, position->name, -1);
            test->name = unit_join(unit, fixture, "::", test->short_name);
            test->framework = "rust";
            test->flags |= position->flags;
            test->not_collected = position->not_collected;
        }
    }
}

typedef struct {
    const Search *search;
    const char *folder;
    char *name;
    GHashTable *roots; /* The Unit * of the targets that are done. */
} Package;

static void collect_target(const Package *package, Unit *root, const char *kind, const char *name,
                           const char *section)
{
    if (root == NULL || !g_hash_table_add(package->roots, root))
        return;
    g_autofree char *harness = manifest_word(section, "harness");
    g_autofree char *tested = manifest_word(section, "test");
    g_autofree char *features = manifest_word(section, "required-features");
    if (g_strcmp0(harness, "false") == 0) {
        ((Item *)root->facts)->visits++;
        return;
    }
    g_autofree char *program =
        kind != NULL ? g_strjoin("/", package->name, kind, name, NULL) : g_strdup(package->name);
    gboolean is_run = tested != NULL ? g_str_equal(tested, "true")
                                     : g_strcmp0(kind, "bench") && g_strcmp0(kind, "example");
    collect_file(
        (Position){root, program,
                   .flags = (features ? TEST_CONDITIONAL : 0) | (is_run ? 0 : TEST_EXPLICIT)},
        TRUE);
}

static const char *const target_folders[][2] = {
    {"bin", "src/bin"}, {"test", "tests"}, {"bench", "benches"}, {"example", "examples"}};

static void collect_declared(const Package *package, const char *manifest)
{
    const Search *search = package->search;
    g_autoptr(GPtrArray) libraries = manifest_sections(manifest, "[lib]");
    const char *library = libraries->len > 0 ? libraries->pdata[0] : NULL;
    g_autofree char *library_path = manifest_word(library, "path");
    collect_target(package,
                   unit_at(search, package->folder, library_path ? library_path : "src/lib.rs", ""),
                   NULL, NULL, library);
    for (gsize k = 0; k < G_N_ELEMENTS(target_folders); k++) {
        g_autofree char *heading = g_strdup_printf("[[%s]]", target_folders[k][0]);
        g_autofree char *folder = search_join(package->folder, target_folders[k][1]);
        g_autoptr(GPtrArray) sections = manifest_sections(manifest, heading);
        for (guint i = 0; i < sections->len; i++) {
            g_autofree char *name = manifest_word(sections->pdata[i], "name");
            g_autofree char *path = manifest_word(sections->pdata[i], "path");
            Unit *root = path != NULL ? unit_at(search, package->folder, path, "") : NULL;
            if (name != NULL && root == NULL &&
                (root = unit_at(search, folder, name, ".rs")) == NULL)
                root = unit_at(search, folder, name, "/main.rs");
            if (name != NULL)
                collect_target(package, root, target_folders[k][0], name, sections->pdata[i]);
        }
    }
    collect_target(package, unit_at(search, package->folder, "src/main.rs", ""), "bin",
                   package->name, NULL);
}

static void collect_by_place(const Package *package, Unit *unit, const char *settings)
{
    for (gsize k = 0; k < G_N_ELEMENTS(target_folders); k++) {
        const char *kind = target_folders[k][0];
        const char *path =
            path_below(target_folders[k][1], path_below(package->folder, unit->path));
        const char *slash = path != NULL ? strchr(path, '/') : NULL;
        if (path == NULL || (slash != NULL && !g_str_equal(slash, "/main.rs")))
            continue;
        g_autofree char *key =
            g_strconcat("auto", path_name(target_folders[k][1]), k ? "" : "s", NULL);
        g_autofree char *automatic = manifest_word(settings, key);
        g_autofree char *name = g_strndup(path, (slash ? slash : strrchr(path, '.')) - path);
        if (g_strcmp0(automatic, "false") != 0)
            collect_target(package, unit, kind, name, NULL);
    }
}

static void collect_package(const Search *search, const char *folder, const GPtrArray *units)
{
    g_autofree char *manifest = search_read(search, folder, "Cargo.toml");
    g_autoptr(GPtrArray) sections = manifest_sections(manifest, "[package]");
    g_autofree char *name = sections->len > 0 ? manifest_word(sections->pdata[0], "name") : NULL;
    g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL);
    Package package = {search, folder, name, roots};
    if (name == NULL)
        return;
    collect_declared(&package, manifest);
    for (guint i = 0; i < units->len; i++)
        collect_by_place(&package, units->pdata[i], sections->pdata[0]);
}

static char *folder_of(const Unit *unit)
{
    return g_path_get_dirname(unit->path);
}

/* With no package to name them, tests go by their file. In a package, a folder that holds no module
 * at all is data, such as programs that must fail to compile. */
static void collect_stray(Unit *unit, GHashTable *module_folders)
{
    const Item *file = unit->facts;
    if (file->visits > 0 || file->members == NULL)
        return;
    g_autofree char *package = search_folder_with(unit->search, unit->path, "Cargo.toml");
    Position position = {unit, unit->path, ".", TEST_NAME_GENERATED, DEEPEST_MODULES + 1};
    g_autofree char *folder = folder_of(unit);
    if (package != NULL && !g_hash_table_contains(module_folders, folder))
        return;
    if (package != NULL)
        position.not_collected = "no `mod` leads to its file from a Cargo target";
    collect(&position, file->members, FALSE);
}

void find_rust_tests(const Search *search, const GPtrArray *units)
{
    search_each(units, read_file, NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) packages =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < units->len; i++) {
        char *folder = search_folder_with(search, ((Unit *)units->pdata[i])->path, "Cargo.toml");
        if (folder == NULL)
            continue;
        gboolean is_new = !g_hash_table_contains(packages, folder);
        search_file_under(packages, folder, units->pdata[i]);
        if (is_new)
            g_ptr_array_add(folders, folder);
        else
            g_free(folder);
    }
    for (guint i = 0; i < folders->len; i++)
        collect_package(search, folders->pdata[i],
                        g_hash_table_lookup(packages, folders->pdata[i]));
    g_autoptr(GHashTable) module_folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        if (((const Item *)unit->facts)->visits > 0)
            g_hash_table_add(module_folders, folder_of(unit));
    }
    for (guint i = 0; i < units->len; i++)
        collect_stray(units->pdata[i], module_folders);
}
