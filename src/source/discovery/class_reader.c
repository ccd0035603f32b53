/* Reads the declarations of a C# or Java file. */
#include "source/discovery/classes.h"

#include "source/syntax.h"

#include <string.h>

/* A name holds all the names around it, so depth costs its square. */
enum {
    DEEPEST_NESTING = 100
};

typedef struct {
    guint32 end;
    Type *type; /* A namespace is one with no name. */
    Method **last_method;
} Scope;

typedef struct {
    const Dialect *dialect;
    Unit *unit;
    Outline *outline;
    ClassFile *file;
    GArray *scopes;
    Type **last_type;
} Reader;

static SyntaxRole role_of(const Reader *reader, TSNode node)
{
    const char *type = ts_node_is_named(node) ? ts_node_type(node) : "";
    for (gsize i = 0; reader->dialect->syntax[i].type != NULL; i++) {
        const char *known = reader->dialect->syntax[i].type;
        if (known[0] == type[0] && strcmp(known, type) == 0)
            return reader->dialect->syntax[i].role;
    }
    return SYNTAX_OTHER;
}

static Scope *innermost(const Reader *reader)
{
    return &g_array_index(reader->scopes, Scope, reader->scopes->len - 1);
}

static const char *name_of(const Reader *reader, TSNode node)
{
    return mark_read_name(reader->unit, reader->outline, syntax_range(node));
}

static const char *inside_brackets(const Reader *reader, TSNode node)
{
    SourceRange range = syntax_range(node);
    if (range.end - range.start < 2)
        return NULL;
    return unit_text(reader->unit, reader->outline->file->text + range.start + 1,
                     range.end - range.start - 2);
}

static Named *add_named(const Reader *reader, Named **list, const char *name, const char *value)
{
    while (*list != NULL)
        list = &(*list)->next;
    *list = unit_new(reader->unit, Named);
    **list = (Named){NULL, name, value};
    return *list;
}

static Modifiers modifier_of(const char *word)
{
    static const struct {
        const char *word;
        Modifiers bit;
    } words[] = {{"public", IS_PUBLIC},     {"private", IS_PRIVATE}, {"static", IS_STATIC},
                 {"abstract", IS_ABSTRACT}, {"partial", IS_PARTIAL}, {"override", IS_OVERRIDE},
                 {"const", IS_CONSTANT},    {"final", IS_CONSTANT},  {"void_type", IS_VOID}};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        if (words[i].word[0] == word[0] && strcmp(words[i].word, word) == 0)
            return words[i].bit;
    }
    return 0;
}

/* The marks and modifiers that stand before `end`. */
static Modifiers read_heading(const Reader *reader, TSNode declaration, guint32 end, Mark **marks,
                              const Type *owner)
{
    Modifiers modifiers = 0;
    g_auto(SyntaxWalk) walk = syntax_walk(declaration);
    for (TSNode node; syntax_walk_next(&walk, &node) && ts_node_start_byte(node) < end;) {
        SyntaxRole role = role_of(reader, node);
        if (role == SYNTAX_MARK && marks != NULL)
            mark_read(reader->unit, reader->outline, syntax_range(node), marks)->owner = owner;
        if (walk.depth > 0 && role != SYNTAX_MODIFIERS) {
            modifiers |= modifier_of(ts_node_type(node));
            syntax_walk_skip(&walk);
        }
    }
    return modifiers;
}

static Method *read_method(const Reader *reader, TSNode node, TSNode name, TSNode parameters)
{
    Method *method = unit_new(reader->unit, Method);
    SourceRange named = syntax_range(name);
    method->modifiers =
        read_heading(reader, node, named.start, &method->marks, innermost(reader)->type);
    method->place = unit_place(reader->unit, reader->outline, syntax_range(node), named.start,
                               syntax_range(syntax_field(node, "body")));
    method->place.short_name = name_of(reader, name);
    method->signature = unit_node_text(reader->unit, reader->outline, parameters);
    method->parameter_count =
        ts_node_is_null(parameters) ? 0 : ts_node_named_child_count(parameters);
    return method;
}

static void add_constructor(const Reader *reader, Type *type, TSNode parameters, TSNode arguments)
{
    Method *constructor = unit_new(reader->unit, Method);
    g_auto(SyntaxWalk) walk = syntax_walk(parameters);
    for (TSNode parameter; syntax_walk_next_child(&walk, &parameter);) {
        add_named(reader, &constructor->parameters,
                  name_of(reader, syntax_field(parameter, "name")), NULL);
        constructor->parameter_count++;
    }
    constructor->base_arguments = inside_brackets(reader, arguments);
    constructor->next = type->constructors;
    type->constructors = constructor;
}

static void read_bases(const Reader *reader, Type *type, TSNode declaration, TSNode list)
{
    TSNode inner = syntax_child_of_type(list, "type_list");
    g_auto(SyntaxWalk) walk = syntax_walk(ts_node_is_null(inner) ? list : inner);
    for (TSNode base; syntax_walk_next_child(&walk, &base);) {
        if (syntax_is(base, "argument_list"))
            add_constructor(reader, type, syntax_child_of_type(declaration, "parameter_list"),
                            base);
        else
            add_named(reader, &type->bases, name_of(reader, base), NULL);
    }
}

static Type *open_scope(Reader *reader, guint32 end, const char *name)
{
    Type *outer = innermost(reader)->type;
    Type *type = unit_new(reader->unit, Type);
    type->unit = reader->unit;
    type->first_part = type;
    type->outer = outer;
    type->path = unit_join(reader->unit, outer->path, ".", name);
    type->reported = outer->name == NULL
                         ? type->path
                         : unit_join(reader->unit, outer->reported, reader->dialect->nesting, name);
    g_array_append_val(reader->scopes, ((Scope){end, type, &type->methods}));
    return type;
}

static void read_type(Reader *reader, TSNode node, gboolean is_interface)
{
    TSNode name = syntax_field(node, "name");
    const char *text = name_of(reader, name);
    Type *type = open_scope(reader, ts_node_end_byte(node), text);
    type->name = text;
    type->modifiers = read_heading(reader, node, syntax_range(name).start, &type->marks, type) |
                      (is_interface ? IS_ABSTRACT | IS_CONSTANT : 0);
    g_auto(SyntaxWalk) walk = syntax_walk(node);
    for (TSNode child; syntax_walk_next_child(&walk, &child);) {
        if (role_of(reader, child) == SYNTAX_BASES)
            read_bases(reader, type, node, child);
        else if (g_str_has_prefix(ts_node_type(child), "type_parameter"))
            type->modifiers |= IS_GENERIC;
    }
    *reader->last_type = type;
    reader->last_type = &type->next;
}

static void read_constants(const Reader *reader, TSNode field)
{
    Type *type = innermost(reader)->type;
    if (!((read_heading(reader, field, G_MAXUINT32, NULL, type) | type->modifiers) & IS_CONSTANT))
        return;
    g_auto(SyntaxWalk) walk = syntax_walk(field);
    for (TSNode node; syntax_walk_next(&walk, &node);) {
        if (!syntax_is(node, "variable_declarator"))
            continue;
        Named *constant = unit_new(reader->unit, Named);
        *constant = (Named){type->constants, name_of(reader, syntax_child(node, 0)),
                            unit_node_text(reader->unit, reader->outline, syntax_child(node, 1))};
        type->constants = constant;
        syntax_walk_skip(&walk);
    }
}

static void read_import(const Reader *reader, TSNode node)
{
    TSNode alias = syntax_field(node, "name");
    gboolean has_alias = !ts_node_is_null(alias);
    Named *import = unit_new(reader->unit, Named);
    *import = (Named){reader->file->imports, name_of(reader, syntax_child(node, has_alias))};
    if (has_alias)
        import->value = name_of(reader, alias);
    else if (read_heading(reader, node, G_MAXUINT32, NULL, NULL) & IS_STATIC)
        import->value = "static";
    reader->file->imports = import;
}

static void read_namespace(Reader *reader, TSNode node)
{
    gboolean has_body = !ts_node_is_null(syntax_field(node, "body"));
    open_scope(reader, has_body ? ts_node_end_byte(node) : G_MAXUINT32,
               name_of(reader, syntax_child(node, 0)));
}

/* Whether declarations may lie below it. */
static gboolean read_node(Reader *reader, TSNode node)
{
    SyntaxRole role = role_of(reader, node);
    Scope *scope = innermost(reader);
    switch (role) {
    case SYNTAX_NAMESPACE:
    case SYNTAX_TYPE:
    case SYNTAX_INTERFACE:
        if (reader->scopes->len > DEEPEST_NESTING) {
            unit_note_problem(reader->unit, 0, "declarations are nested more than 100 deep");
            return FALSE;
        }
        if (role == SYNTAX_NAMESPACE)
            read_namespace(reader, node);
        else
            read_type(reader, node, role == SYNTAX_INTERFACE);
        return TRUE;
    case SYNTAX_METHOD:
        *scope->last_method =
            read_method(reader, node, syntax_field(node, "name"), syntax_field(node, "parameters"));
        scope->last_method = &(*scope->last_method)->next;
        return FALSE;
    case SYNTAX_CONSTRUCTOR:
        add_constructor(reader, scope->type, syntax_field(node, "parameters"),
                        syntax_child(syntax_child_of_type(node, "constructor_initializer"), 0));
        return FALSE;
    case SYNTAX_FIELD:
        read_constants(reader, node);
        return FALSE;
    case SYNTAX_IMPORT:
        read_import(reader, node);
        return FALSE;
    case SYNTAX_ASSEMBLY_MARKS:
        read_heading(reader, node, G_MAXUINT32, &reader->file->top.marks, scope->type);
        return FALSE;
    default:
        return role == SYNTAX_OTHER;
    }
}

static gboolean parses(const Outline *outline, const char *before, SourceRange range,
                       const char *after)
{
    g_autofree char *text = g_strdup_printf("%s%.*s%s", before, (int)(range.end - range.start),
                                            outline->file->text + range.start, after);
    g_autoptr(SourceFile) file = source_from_bytes(outline->file->path, text, strlen(text), NULL);
    return file != NULL && source_parse(file, NULL) && !ts_node_has_error(source_root(file));
}

/* To recover from a broken field, the parser may give up the method that follows it. */
static void blank_broken_fields(Outline *outline)
{
    SourceFile *file = outline->file;
    Lexer lexer = lexer_over(file->text, (SourceRange){0, file->length}, file->language->id);
    SourceRange range = {0};
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (token.sign == '(')
            lexer_close(&lexer);
        range.end = lexer.at;
        /* An `@` or a `[` may be a test's mark. */
        gsize length = range.end - range.start;
        if (token.sign == ';' && memchr(file->text + range.start, '@', length) == NULL &&
            memchr(file->text + range.start, '[', length) == NULL &&
            !parses(outline, "class C{", range, "}") && !parses(outline, "", range, ""))
            memset(file->text + range.start, ' ', length - 1);
        if (token.sign == ';' || token.sign == '{' || token.sign == '}')
            range.start = range.end;
    }
    g_clear_pointer(&file->tree, ts_tree_delete);
}

void classes_read(const Dialect *dialect, Unit *unit, Outline *outline)
{
    ClassFile *file = unit->facts;
    file->loaded = TRUE;
    file->top = (Type){.unit = unit, .path = "", .first_part = &file->top};
    for (const char *const *pair = dialect->frameworks; *pair && !file->framework; pair += 2) {
        if (strstr(outline->file->text, pair[0]) != NULL)
            file->framework = pair[1];
    }
    if (!unit_parse(unit, outline))
        return;
    if (ts_node_has_error(source_root(outline->file)))
        blank_broken_fields(outline);
    if (!source_parse(outline->file, NULL))
        return;
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    g_array_append_val(scopes, ((Scope){G_MAXUINT32, &file->top, &file->top.methods}));
    Reader reader = {dialect, unit, outline, file, scopes, &file->types};
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(outline->file));
    for (TSNode node; syntax_walk_next(&walk, &node);) {
        while (ts_node_start_byte(node) >= innermost(&reader)->end)
            g_array_set_size(scopes, scopes->len - 1);
        if (!read_node(&reader, node))
            syntax_walk_skip(&walk);
    }
}
