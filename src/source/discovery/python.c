/* Python: pytest, unittest and Django. */
#include "source/discovery/python.h"

#include "base/glob.h"
#include "source/discovery/values.h"
#include "tree/path.h"

#include <string.h>

enum {
    DEEPEST_CLASSES = 8,
    MOST_ALIASES = 8
};

typedef struct {
    Unit *home;
    const PythonRules *rules;
} Collector;

/* A module or a class whose members are collected. */
typedef struct Group {
    const struct Group *outer;
    const char *name;
    GPtrArray *lineage; /* Binding *: itself, then its bases. */
    gboolean is_test_case;
    SourceTestFlags flags;
    const char *not_collected;
    guint depth;
} Group;

/* A glob of pytest's is mostly a prefix. */
static gboolean is_named(char *const *patterns, const char *name)
{
    for (; *patterns != NULL; patterns++) {
        gsize plain = strcspn(*patterns, "*?[");
        if (strncmp(*patterns, name, plain) == 0 &&
            (g_str_equal(*patterns + plain, "*") || glob_match(*patterns, name)))
            return TRUE;
    }
    return FALSE;
}

/* `slow = pytest.mark.slow` makes @slow that mark. */
static const Mark *behind_alias(const Mark *mark)
{
    for (guint i = 0; i < MOST_ALIASES && strstr(mark->name, "mark.") == NULL; i++) {
        if (g_str_has_prefix(mark->name, "pytest.") || strstr(mark->name, "patch") != NULL)
            break;
        const Binding *alias = python_look_up(mark->owner, mark->name);
        if (alias == NULL || alias->kind != BINDS_VALUE || alias->marks == NULL)
            break;
        mark = alias->marks;
    }
    return mark;
}

static char *text_argument(const Mark *mark, const char *key, guint index)
{
    g_autofree char *text = value_at(mark->arguments, LANGUAGE_PYTHON, key, 0);
    if (text == NULL)
        text = value_at(mark->arguments, LANGUAGE_PYTHON, NULL, index);
    char *value = value_evaluate(text, LANGUAGE_PYTHON, NULL, NULL);
    return value != NULL ? value : g_steal_pointer(&text);
}

static void apply_mark(const Collector *collector, const Mark *written, SourceTest *test,
                       GPtrArray *categories)
{
    /* They say how to run a test, not what kind it is. */
    static const char *const not_categories[] = {"parametrize", "usefixtures", "filterwarnings",
                                                 "with_args", NULL};
    static const char *const generators[] = {"expand", "data", "file_data", "idata", NULL};
    const Mark *mark = behind_alias(written);
    const char *name = name_last_part(mark->name);
    gboolean is_pytests = g_str_has_prefix(mark->name, "mark.") || strstr(mark->name, ".mark.");
    if (is_pytests && collector->rules->is_pytest && !g_strv_contains(not_categories, name))
        g_ptr_array_add(categories, g_strdup(name));
    if (g_str_equal(name, "parametrize"))
        test->flags |= TEST_PARAMETERISED;
    if (!is_pytests &&
        (g_strv_contains(generators, name) || g_str_has_prefix(name, "parameterized")))
        test->flags |= TEST_PARAMETERISED | TEST_NAME_GENERATED;
    if (g_str_equal(name, "skip")) {
        g_autofree char *reason = text_argument(mark->arguments ? mark : written, "reason", 0);
        mark_skips(written, reason, collector->home, test);
    }
    if (g_str_equal(name, "tag") && !collector->rules->is_pytest) {
        char *tag = NULL;
        for (guint i = 0; (tag = text_argument(mark, "", i)) != NULL; i++)
            g_ptr_array_add(categories, tag);
    }
}

static void apply_marks(const Collector *collector, const Binding *binding, SourceTest *test,
                        GPtrArray *categories)
{
    const Binding *listed = binding->by_name ? python_member(binding, "pytestmark") : NULL;
    for (const Mark *mark = binding->marks; mark != NULL; mark = mark->next)
        apply_mark(collector, mark, test, categories);
    for (const Mark *mark = listed ? listed->marks : NULL; mark != NULL; mark = mark->next)
        apply_mark(collector, mark, test, categories);
}

static gboolean is_no_test(const Binding *function)
{
    static const char *const kinds[] = {"fixture",  "yield_fixture", "property", "nottest",
                                        "overload", "setter",        NULL};
    for (const Mark *mark = function->marks; mark != NULL; mark = mark->next) {
        if (g_strv_contains(kinds, name_last_part(mark->name)))
            return TRUE;
    }
    return FALSE;
}

static void add_test(const Collector *collector, const Group *group, const char *name,
                     const Binding *function, SourceTestFlags flags)
{
    Unit *home = collector->home;
    SourceTest test = function->place;
    g_autoptr(GPtrArray) categories = g_ptr_array_new_with_free_func(g_free);
    apply_marks(collector, function, &test, categories);
    for (const Group *around = group; around != NULL; around = around->outer) {
        for (guint i = 0; i < around->lineage->len; i++)
            apply_marks(collector, around->lineage->pdata[i], &test, categories);
    }
    gboolean is_pytest = collector->rules->is_pytest;
    test.flags |= flags | group->flags;
    test.framework = is_pytest ? "pytest" : "unittest";
    test.fixture = group->name;
    test.short_name = name;
    test.name = unit_join(home, group->name, is_pytest ? "::" : ".", name);
    test.categories = unit_list(home, categories);
    test.not_collected = group->not_collected;
    unit_add(home, &test);
}

static const Binding *inherited_member(const GPtrArray *lineage, const char *name)
{
    const Binding *member = NULL;
    for (guint i = 0; i < lineage->len && member == NULL; i++)
        member = python_member(lineage->pdata[i], name);
    return member;
}

static void collect_members(const Collector *collector, const Group *group);

static void collect_class(const Collector *collector, const Group *outer, const char *name,
                          const Binding *class, SourceTestFlags flags)
{
    const PythonRules *rules = collector->rules;
    Group group = {outer, .flags = outer->flags | flags, .depth = outer->depth + 1};
    g_autoptr(GPtrArray) lineage = group.lineage = python_lineage(class, &group.is_test_case);
    const Binding *says = inherited_member(lineage, "__test__");
    g_autofree char *setting = g_strconcat(name, ".__test__", NULL);
    if (python_member(class->scope, setting) != NULL)
        says = python_member(class->scope, setting);
    const char *wish = rules->is_pytest && says != NULL ? says->target : NULL;
    gboolean is_chosen = group.is_test_case || is_named(rules->classes, name);
    if (g_strcmp0(wish, "False") == 0 || (!is_chosen && g_strcmp0(wish, "True") != 0) ||
        group.depth > DEEPEST_CLASSES)
        return;
    group.not_collected = outer->not_collected;
    if (!group.is_test_case &&
        (inherited_member(lineage, "__init__") || inherited_member(lineage, "__new__")))
        group.not_collected = "pytest does not collect a class that has a constructor";
    if (rules->is_pytest) {
        group.name = unit_join(collector->home, outer->name, "::", name);
    } else {
        g_autofree char *module = python_rules_name_file(rules, class->unit);
        group.name = unit_join(collector->home, module, ".", class->name);
        group.not_collected = NULL;
    }
    collect_members(collector, &group);
}

static gboolean may_import_tests(const Binding *import)
{
    return strstr(import->name, "Test") != NULL || strstr(import->target, "test") != NULL ||
           strstr(import->target, "Test") != NULL;
}

static void collect_binding(const Collector *collector, const Group *group, const Binding *binding,
                            SourceTestFlags flags)
{
    gboolean is_test_name = group->is_test_case
                                ? g_str_has_prefix(binding->name, "test")
                                : is_named(collector->rules->functions, binding->name);
    if (binding->kind == BINDS_NOTHING ||
        (binding->kind == BINDS_IMPORT && !is_test_name && !may_import_tests(binding)) ||
        (binding->kind == BINDS_VALUE && !is_test_name && !strstr(binding->name, "Test")))
        return;
    const Binding *meant = python_follow(binding);
    flags |= (binding->place.flags & TEST_CONDITIONAL) | (meant != binding ? TEST_INHERITED : 0);
    gboolean holds_classes =
        group->depth == 0 || (collector->rules->is_pytest && !group->is_test_case);
    if (meant->kind == BINDS_CLASS && holds_classes)
        collect_class(collector, group, binding->name, meant, flags);
    else if (meant->kind == BINDS_FUNCTION && is_test_name && !is_no_test(meant))
        add_test(collector, group, binding->name, meant, flags);
}

/* Whether a later definition takes the place of this one whichever way the module's code goes. */
static gboolean is_shadowed_by(const Binding *binding, const Binding *last)
{
    return last->kind == binding->kind && last->replaces != NULL &&
           (last->kind == BINDS_FUNCTION || last->kind == BINDS_CLASS) && !is_no_test(last) &&
           !((binding->place.flags | last->place.flags) & TEST_CONDITIONAL) &&
           (last->bases == NULL || !g_str_equal(last->bases->name, last->name));
}

/* The binding that is there when the module has run, as far as that can be told. */
static const Binding *final_member(const Binding *scope, const char *name)
{
    const Binding *last = python_member(scope, name);
    /* `test = wrap(test)` is still that test, and a condition may spare the one before. */
    while (last->replaces != NULL && last->kind != BINDS_FUNCTION && last->kind != BINDS_CLASS &&
           ((last->place.flags & TEST_CONDITIONAL) ||
            (last->kind == BINDS_VALUE && strstr(last->target, name) != NULL)))
        last = last->replaces;
    return last;
}

static void collect_scope(const Collector *collector, const Group *group, const Binding *scope,
                          GHashTable *seen, SourceTestFlags flags)
{
    g_autoptr(GPtrArray) starred = g_ptr_array_new();
    for (const Binding *member = scope->members; member != NULL; member = member->next) {
        if (member->name[0] == '*') {
            if (member->target[0] == '.' || may_import_tests(member))
                g_ptr_array_add(starred, (gpointer)python_follow(member));
            continue;
        }
        const Binding *last = final_member(scope, member->name);
        if (last == member && g_hash_table_add(seen, (char *)member->name))
            collect_binding(collector, group, member, flags);
        else if (last != member && flags == 0 && is_shadowed_by(member, last))
            collect_binding(collector, group, member, TEST_SHADOWED);
    }
    for (guint i = 0; i < starred->len; i++) {
        const Binding *module = starred->pdata[i];
        /* No name has a dot and a slash, so a path marks a module as done. */
        if (module->kind == BINDS_MODULE && g_hash_table_add(seen, (char *)module->unit->path))
            collect_scope(collector, group, module, seen, flags | TEST_INHERITED);
    }
}

static void collect_members(const Collector *collector, const Group *group)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint before = collector->home->tests != NULL ? collector->home->tests->len : 0;
    for (guint i = 0; i < group->lineage->len; i++)
        collect_scope(collector, group, group->lineage->pdata[i], seen, i > 0 ? TEST_INHERITED : 0);
    const Binding *only = group->is_test_case ? inherited_member(group->lineage, "runTest") : NULL;
    if (only != NULL && only->kind == BINDS_FUNCTION &&
        (collector->home->tests == NULL || collector->home->tests->len == before))
        add_test(collector, group, only->name, only, 0);
}

static void collect_module(Unit *unit, const PythonRules *rules)
{
    const Binding *module = python_module(unit);
    const Binding *says = python_member(module, "__test__");
    if (rules->is_pytest && says != NULL && g_strcmp0(says->target, "False") == 0)
        return;
    g_autofree char *name = python_rules_name_file(rules, unit);
    g_autoptr(GPtrArray) lineage = g_ptr_array_new();
    g_ptr_array_add(lineage, (gpointer)module);
    Group group = {.name = unit_text(unit, name, -1), .lineage = lineage};
    if (!rules->is_pytest)
        group.not_collected = "unittest runs only the methods of a TestCase";
    if (python_member(module, "pytest_generate_tests") != NULL)
        group.flags = TEST_PARAMETERISED;
    if (!rules->is_pytest && python_member(module, "load_tests") != NULL)
        group.flags = TEST_CONDITIONAL;
    collect_members(&(Collector){unit, rules}, &group);
}

static void read_module(Unit *unit, gpointer data)
{
    (void)data;
    python_module(unit);
}

/* Files of one folder and one suite have the same rules. */
static const PythonRules *rules_of(GHashTable *known, Unit *unit)
{
    g_autofree char *key = g_strdup_printf("%p%.*s", (const void *)unit_suites(unit)[0],
                                           (int)(path_name(unit->path) - unit->path), unit->path);
    PythonRules *rules = g_hash_table_lookup(known, key);
    if (rules == NULL)
        g_hash_table_insert(known, g_steal_pointer(&key), rules = python_rules_for(unit));
    return rules;
}

void find_python_tests(const Search *search, const GPtrArray *units)
{
    (void)search;
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)python_rules_free);
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        if (unit->in_scope && python_rules_take_file(rules_of(known, unit), unit))
            g_ptr_array_add(taken, unit);
    }
    search_each(taken, read_module, NULL);
    for (guint i = 0; i < taken->len; i++)
        collect_module(taken->pdata[i], rules_of(known, taken->pdata[i]));
}
