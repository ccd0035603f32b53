/* Follows Python's names through imports, aliases and base classes. */
#include "source/discovery/python.h"

#include "tree/path.h"

#include <string.h>

/* Imports and aliases may go in circles. */
enum {
    MOST_STEPS = 200,
    LONGEST_LINEAGE = 200
};

static const Binding *follow(const Binding *binding, int *steps);

const Binding *python_member(const Binding *scope, const char *name)
{
    return g_hash_table_lookup(scope->by_name, name);
}

static const Binding *module_at(const Search *search, const char *path)
{
    g_autofree char *package = search_join(path, "__init__.py");
    g_autofree char *plain = g_strconcat(path, ".py", NULL);
    Unit *unit = g_hash_table_lookup(search->files, package);
    if (unit == NULL)
        unit = g_hash_table_lookup(search->files, plain);
    return unit != NULL ? python_module(unit) : NULL;
}

static const Binding *import_below(const Search *search, const char *folder, const char *dotted,
                                   int *steps);

/* A member of a class or module, which a module may have imported with a star. */
static const Binding *attribute(const Binding *holder, const char *name, int *steps)
{
    const Binding *found = python_member(holder, name);
    const Binding *star = found == NULL && python_member(holder, "*") ? holder->members : NULL;
    for (; star != NULL && found == NULL && *steps > 0; star = star->next) {
        const Binding *module = star->name[0] == '*' ? follow(star, steps) : NULL;
        if (module != NULL && module->kind == BINDS_MODULE)
            found = attribute(module, name, steps);
    }
    return found;
}

static const Binding *descend(const Binding *found, const char *dotted, int *steps)
{
    while (found != NULL && *dotted != '\0') {
        if (found->kind != BINDS_MODULE && found->kind != BINDS_CLASS)
            return NULL;
        g_autofree char *name = g_strndup(dotted, strcspn(dotted, "."));
        const Binding *member = attribute(found, name, steps);
        if (member == NULL && g_str_equal(path_name(found->unit->path), "__init__.py") &&
            --*steps > 0) {
            g_autofree char *folder = g_path_get_dirname(found->unit->path);
            return import_below(found->unit->search, folder, dotted, steps);
        }
        found = follow(member, steps);
        dotted += strlen(name) + (dotted[strlen(name)] == '.');
    }
    return found;
}

/* The longest start of `dotted` that is a module, and then the rest within that. */
static const Binding *import_below(const Search *search, const char *folder, const char *dotted,
                                   int *steps)
{
    g_autofree char *parts = g_strdelimit(g_strdup(dotted), ".", '/');
    for (char *end = parts + strlen(parts); end != NULL; end = strrchr(parts, '/')) {
        *end = '\0';
        g_autofree char *path = search_join(folder, parts);
        const Binding *module = module_at(search, path);
        const char *rest = dotted + (end - parts);
        if (module != NULL)
            return descend(module, rest + (*rest == '.'), steps);
    }
    return NULL;
}

/* Which folders are on Python's path is not known, so each one above the file is tried. */
static const Binding *import(const Binding *binding, int *steps)
{
    const Search *search = binding->unit->search;
    gsize dots = strspn(binding->target, ".");
    const char *dotted = binding->target + dots;
    g_autofree char *folder = g_path_get_dirname(binding->unit->path);
    for (gsize level = 1;; level++) {
        const Binding *found = level >= dots ? import_below(search, folder, dotted, steps) : NULL;
        g_autofree char *sources = search_join(folder, "src");
        if (found == NULL && dots == 0)
            found = import_below(search, sources, dotted, steps);
        if (found == NULL && level == dots)
            found = descend(module_at(search, folder), dotted, steps);
        if (found != NULL || level == dots || g_str_equal(folder, "."))
            return found;
        char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
}

/* `but` is the class whose base is looked for, which may have that base's name. */
static const Binding *look_up(const Binding *scope, const char *dotted, const Binding *but,
                              int *steps)
{
    g_autofree char *first = g_strndup(dotted, strcspn(dotted, "."));
    const char *rest = dotted + strlen(first);
    for (; scope != NULL; scope = scope->scope) {
        const Binding *found = attribute(scope, first, steps);
        while (found != NULL && (found == but || found->kind == BINDS_NOTHING))
            found = found->replaces;
        if (found == NULL)
            continue;
        const Binding *followed = follow(found, steps);
        if (followed->kind != BINDS_IMPORT || *rest == '\0')
            return descend(followed, rest + (*rest == '.'), steps);
        /* A folder with no __init__.py is no module, though the files in it are. */
        g_autofree char *whole = g_strconcat(followed->target, rest, NULL);
        return import(&(Binding){.unit = followed->unit, .target = whole}, steps);
    }
    return NULL;
}

static const Binding *follow(const Binding *binding, int *steps)
{
    const Binding *found = NULL;
    if (binding == NULL || --*steps < 0)
        return binding;
    if (binding->kind == BINDS_IMPORT)
        found = import(binding, steps);
    else if (binding->kind == BINDS_VALUE && binding->marks != NULL &&
             g_str_equal(binding->marks->name, binding->target))
        found = look_up(binding->scope, binding->target, binding, steps);
    return found != NULL ? found : binding;
}

const Binding *python_follow(const Binding *binding)
{
    return follow(binding, &(int){MOST_STEPS});
}

const Binding *python_look_up(const Binding *scope, const char *name)
{
    return look_up(scope, name, NULL, &(int){MOST_STEPS});
}

/* Depth first. A class that is reached twice keeps its last place, which gives Python's order for
 * all but contrived hierarchies. */
static void add_lineage(const Binding *class, GPtrArray *lineage, gboolean *is_test_case, int *left)
{
    g_ptr_array_remove(lineage, (gpointer) class);
    g_ptr_array_add(lineage, (gpointer) class);
    for (const Mark *name = class->bases; name != NULL && --*left > 0; name = name->next) {
        const Binding *base = look_up(class->scope, name->name, class, &(int){MOST_STEPS});
        if (base != NULL && base->kind == BINDS_CLASS && base != lineage->pdata[0])
            add_lineage(base, lineage, is_test_case, left);
        else if (g_str_has_suffix(base && base->target ? base->target : name->name, "TestCase"))
            *is_test_case = TRUE;
    }
}

GPtrArray *python_lineage(const Binding *class, gboolean *is_test_case)
{
    GPtrArray *lineage = g_ptr_array_new();
    *is_test_case = FALSE;
    add_lineage(class, lineage, is_test_case, &(int){LONGEST_LINEAGE});
    return lineage;
}
