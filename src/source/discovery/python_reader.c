/* Reads what a Python file binds. */
#include "source/discovery/python.h"

#include "source/syntax.h"

#include <string.h>

typedef struct {
    Binding *binding;
    Binding **last;
    guint32 end;
    guint32 condition_end; /* Before it, a statement of this scope may not be reached. */
} Scope;

typedef struct {
    Unit *unit;
    Outline *outline;
    GArray *scopes;
    TSNode last_class; /* A decorated one is met again, below its decorators. */
} Reader;

static Scope *innermost(const Reader *reader)
{
    return &g_array_index(reader->scopes, Scope, reader->scopes->len - 1);
}

static const char *text_of(const Reader *reader, TSNode node)
{
    return unit_node_text(reader->unit, reader->outline, node);
}

static Binding *add_binding(const Reader *reader, BindingKind kind, const char *name,
                            TSNode statement)
{
    Scope *scope = innermost(reader);
    Binding *binding = unit_new(reader->unit, Binding);
    *binding = (Binding){.scope = scope->binding, .unit = reader->unit, .kind = kind, .name = name};
    if (ts_node_start_byte(statement) < scope->condition_end)
        binding->place.flags = TEST_CONDITIONAL;
    binding->replaces = g_hash_table_lookup(scope->binding->by_name, name);
    g_hash_table_insert(scope->binding->by_name, (char *)name, binding);
    *scope->last = binding;
    scope->last = &binding->next;
    return binding;
}

static void read_marks(const Reader *reader, TSNode parent, const char *type, Mark **marks)
{
    g_auto(SyntaxWalk) walk = syntax_walk(parent);
    for (TSNode node; syntax_walk_next_child(&walk, &node);) {
        if (type != NULL ? syntax_is(node, type) : !syntax_is(node, "keyword_argument"))
            mark_read(reader->unit, reader->outline, syntax_range(node), marks)->owner =
                innermost(reader)->binding;
    }
}

/* Whether it is a class. `whole` has the decorators too. */
static gboolean read_definition(Reader *reader, TSNode whole, TSNode node)
{
    gboolean is_class = syntax_is(node, "class_definition");
    TSNode name = syntax_field(node, "name");
    Binding *binding =
        add_binding(reader, is_class ? BINDS_CLASS : BINDS_FUNCTION, text_of(reader, name), whole);
    SourceTestFlags flags = binding->place.flags;
    binding->place = unit_place(reader->unit, reader->outline, syntax_range(whole),
                                syntax_range(name).start, syntax_range(syntax_field(node, "body")));
    binding->place.flags = flags;
    if (!ts_node_eq(whole, node))
        read_marks(reader, whole, "decorator", &binding->marks);
    if (!is_class)
        return FALSE;
    reader->last_class = node;
    binding->by_name = unit_table(reader->unit);
    read_marks(reader, syntax_field(node, "superclasses"), NULL, &binding->bases);
    g_array_append_val(reader->scopes,
                       ((Scope){binding, &binding->members, ts_node_end_byte(node)}));
    return TRUE;
}

static void read_import(const Reader *reader, TSNode statement)
{
    TSNode from = syntax_field(statement, "module_name");
    const char *module = text_of(reader, from);
    const char *dot = g_str_has_suffix(module, ".") ? "" : ".";
    g_auto(SyntaxWalk) walk = syntax_walk(statement);
    for (TSNode node; syntax_walk_next_child(&walk, &node);) {
        if (ts_node_eq(node, from))
            continue;
        gboolean has_alias = syntax_is(node, "aliased_import");
        const char *name = text_of(reader, has_alias ? syntax_field(node, "name") : node);
        if (!has_alias) /* `import a.b` binds a. */
            name = unit_text(reader->unit, name, (gssize)strcspn(name, "."));
        Binding *binding =
            add_binding(reader, BINDS_IMPORT,
                        has_alias ? text_of(reader, syntax_field(node, "alias")) : name, statement);
        binding->target = name[0] == '*' ? module : unit_join(reader->unit, module, dot, name);
    }
}

static void read_assignment(const Reader *reader, TSNode node)
{
    TSNode left = syntax_field(node, "left"), right = syntax_field(node, "right");
    if (ts_node_is_null(right))
        return;
    Binding *binding = add_binding(reader, BINDS_VALUE, text_of(reader, left), node);
    binding->target = text_of(reader, right);
    gboolean is_list = syntax_is(right, "list") || syntax_is(right, "tuple");
    if (is_list && g_str_equal(binding->name, "pytestmark"))
        read_marks(reader, right, NULL, &binding->marks);
    else if (!is_list)
        mark_read(reader->unit, reader->outline, syntax_range(right), &binding->marks)->owner =
            binding->scope;
}

static void read_deletion(const Reader *reader, TSNode statement)
{
    TSNode names = syntax_child(statement, 0);
    g_auto(SyntaxWalk) walk = syntax_walk(syntax_is(names, "expression_list") ? names : statement);
    for (TSNode node; syntax_walk_next_child(&walk, &node);)
        add_binding(reader, BINDS_NOTHING, text_of(reader, node), statement);
}

/* Whether statements may lie below it. */
static gboolean read_node(Reader *reader, TSNode node)
{
    static const char *const conditions[] = {"if_statement",    "try_statement",   "for_statement",
                                             "while_statement", "match_statement", NULL};
    const char *type = ts_node_type(node);
    Scope *scope = innermost(reader);
    if (g_str_equal(type, "decorated_definition"))
        return read_definition(reader, node, syntax_field(node, "definition"));
    if (g_str_equal(type, "function_definition") || g_str_equal(type, "class_definition"))
        return ts_node_eq(node, reader->last_class) || read_definition(reader, node, node);
    if (g_str_equal(type, "import_statement") || g_str_equal(type, "import_from_statement"))
        read_import(reader, node);
    else if (g_str_equal(type, "assignment"))
        read_assignment(reader, node);
    else if (g_str_equal(type, "delete_statement"))
        read_deletion(reader, node);
    else if (g_strv_contains(conditions, type))
        scope->condition_end = MAX(scope->condition_end, ts_node_end_byte(node));
    return !g_str_equal(type, "assignment") && !g_str_equal(type, "call");
}

const Binding *python_module(Unit *unit)
{
    if (unit->facts != NULL)
        return unit->facts;
    Binding *module = unit->facts = unit_new(unit, Binding);
    *module = (Binding){.unit = unit, .kind = BINDS_MODULE, .name = ""};
    module->by_name = unit_table(unit);
    g_autoptr(SourceFile) stored = unit_read(unit);
    g_autoptr(Outline) outline =
        stored != NULL ? outline_new(stored, (SourceRange){0, stored->length}) : NULL;
    if (outline == NULL || !unit_parse(unit, outline))
        return module;
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    g_array_append_val(scopes, ((Scope){module, &module->members, G_MAXUINT32}));
    Reader reader = {unit, outline, scopes};
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(outline->file));
    for (TSNode node; syntax_walk_next(&walk, &node);) {
        while (ts_node_start_byte(node) >= innermost(&reader)->end)
            g_array_set_size(scopes, scopes->len - 1);
        if (!read_node(&reader, node))
            syntax_walk_skip(&walk);
    }
    return module;
}
