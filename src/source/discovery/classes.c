/* Turns the marked methods of C# and Java classes into tests. */
#include "source/discovery/classes.h"

#include "source/discovery/values.h"

#include <string.h>

enum {
    MOST_EXPANSIONS = 32
};

typedef struct {
    const Dialect *dialect;
    ClassIndex *index;
    GHashTable *assembly_marks; /* A project, to the tops (GPtrArray) of files that have some. */
    Unit *home;
    int expansions_left;
} Collector;

/* A use of a mark. If its class derives from a known one, the name and arguments are that one's. */
typedef struct {
    const Mark *written;
    const Type *scope;
    const char *arguments;
    gboolean inherited;
} Use;

static void meaning_clear(Meaning *meaning)
{
    g_clear_pointer(&meaning->categories, g_ptr_array_unref);
    g_clear_pointer(&meaning->traits, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Meaning, meaning_clear)

static void add_text(GPtrArray **texts, char *text)
{
    if (*texts == NULL)
        *texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(*texts, text);
}

/* The argument called `key`, or else the unnamed one at `index`. */
static char *argument(const Collector *collector, const Use *use, const char *key, guint index)
{
    LanguageId language = collector->dialect->language;
    g_autofree char *text = key != NULL ? value_at(use->arguments, language, key, 0) : NULL;
    if (text == NULL && index != G_MAXUINT)
        text = value_at(use->arguments, language, NULL, index);
    return text != NULL ? classes_evaluate(collector->index, use->scope, text) : NULL;
}

static void add_categories(const Collector *collector, const Use *use, const char *key,
                           Meaning *meaning)
{
    if (use->arguments == NULL)
        return;
    g_autoptr(GPtrArray) values = values_listed(use->arguments, collector->dialect->language, key);
    for (guint i = 0; i < values->len; i++) {
        char *value = values->pdata[i];
        if (!g_str_has_suffix(value, ".class")) {
            add_text(&meaning->categories, classes_evaluate(collector->index, use->scope, value));
            continue;
        }
        *strrchr(value, '.') = '\0';
        const Type *type = classes_look_up(collector->index, use->scope, value);
        add_text(&meaning->categories, g_strdup(name_last_part(value)));
        add_text(&meaning->traits, g_strconcat("Category=", type ? type->reported : value, NULL));
    }
}

static void add_trait(const char *name, char *value, Meaning *meaning)
{
    if (name == NULL || value == NULL) {
        g_free(value);
    } else if (g_ascii_strcasecmp(name, "Category") == 0) {
        add_text(&meaning->categories, value);
    } else {
        add_text(&meaning->traits, g_strconcat(name, "=", value, NULL));
        g_free(value);
    }
}

/* What a test's or fixture's own mark says besides, such as [Fact(Skip = "why")]. */
static void apply_arguments(const Collector *collector, const Use *use, const KnownMark *known,
                            Meaning *meaning)
{
    if (use->arguments == NULL)
        return;
    /* A row's category or skip is not the method's, but a filter finds the method by it. */
    add_categories(collector, use, "Category", meaning);
    add_categories(collector, use, "groups", meaning);
    g_autofree char *skip =
        known->skip_key ? argument(collector, use, known->skip_key, G_MAXUINT) : NULL;
    gboolean is_switch = g_strcmp0(known->skip_key, "enabled") == 0;
    if (skip != NULL && (!is_switch || g_str_equal(skip, "false")) &&
        !strstr(use->arguments, "SkipUnless") && !strstr(use->arguments, "SkipWhen"))
        mark_skips(use->written, is_switch ? NULL : skip, collector->home, meaning->test);
    g_autofree char *is_explicit = argument(collector, use, "Explicit", G_MAXUINT);
    if (known->role == MARK_TEST && g_strcmp0(is_explicit, "true") == 0)
        meaning->test->flags |= TEST_EXPLICIT;
    g_autofree char *name = argument(collector, use, "TestName", G_MAXUINT);
    g_autofree char *first =
        known->role == MARK_FIXTURE ? argument(collector, use, "TypeArgs", 0) : NULL;
    if (name != NULL || first != NULL)
        meaning->test->flags |= TEST_NAME_GENERATED | TEST_PARAMETERISED;
    if (strstr(use->arguments, "dataProvider") != NULL)
        meaning->test->flags |= TEST_PARAMETERISED;
}

static void apply_known(const Collector *collector, const Use *use, const KnownMark *known,
                        Meaning *meaning)
{
    gboolean is_own_only = known->role == MARK_SKIP || known->role == MARK_EXPLICIT ||
                           (known->role == MARK_FIXTURE && g_strcmp0(known->framework, "nunit"));
    if ((use->inherited && is_own_only) ||
        (known->only_with != NULL && !(use->arguments && strstr(use->arguments, known->only_with))))
        return;
    meaning->roles |= 1U << known->role;
    if (meaning->framework == NULL)
        meaning->framework = known->framework;
    g_autofree char *first = NULL;
    switch (known->role) {
    case MARK_CATEGORY:
        add_categories(collector, use, NULL, meaning);
        add_categories(collector, use, "value", meaning);
        break;
    case MARK_TRAIT:
        first = argument(collector, use, "name", 0);
        add_trait(first, argument(collector, use, "value", 1), meaning);
        break;
    case MARK_NAMED_TRAIT:
        add_trait(known->name, argument(collector, use, NULL, 0), meaning);
        break;
    case MARK_SKIP:
        first = argument(collector, use, known->skip_key, 0);
        mark_skips(use->written, first, collector->home, meaning->test);
        break;
    case MARK_EXPLICIT:
        meaning->test->flags |= TEST_EXPLICIT;
        break;
    default:
        apply_arguments(collector, use, known, meaning);
    }
}

static void append_quoted(GString *out, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, "\"", "\"\"", 0);
    g_string_append_printf(out, "@\"%s\",", quoted->str);
}

/* The arguments that a derived attribute hands to its base, as literals; then its named ones. */
static char *arguments_for_base(const Collector *collector, const Use *use, const Type *type)
{
    LanguageId language = collector->dialect->language;
    g_autoptr(GPtrArray) given = values_of(use->arguments, language, NULL);
    const Method *constructor = type->constructors;
    while (constructor && constructor->next && constructor->parameter_count != given->len)
        constructor = constructor->next;
    g_autoptr(GPtrArray) passed =
        values_of(constructor != NULL ? constructor->base_arguments : NULL, language, NULL);
    GString *out = g_string_new(NULL);
    for (guint i = 0; constructor != NULL && i < passed->len; i++) {
        guint position = 0;
        const Named *parameter = constructor->parameters;
        for (; parameter && !g_str_equal(parameter->name, passed->pdata[i]);
             parameter = parameter->next)
            position++;
        g_autofree char *value = parameter != NULL
                                     ? argument(collector, use, parameter->name, position)
                                     : classes_evaluate(collector->index, type, passed->pdata[i]);
        append_quoted(out, value != NULL ? value : "");
    }
    g_autofree char *skip = argument(collector, use, "Skip", G_MAXUINT);
    if (skip != NULL)
        append_quoted(g_string_append(out, "Skip="), skip);
    return g_string_free(out, FALSE);
}

static void apply(Collector *collector, const Use *use, const char *name, Meaning *meaning);

static void apply_derived(Collector *collector, const Use *use, const Type *type, Meaning *meaning)
{
    if (collector->dialect->language == LANGUAGE_JAVA) {
        for (const Mark *mark = type->marks; mark != NULL; mark = mark->next)
            apply(collector, &(Use){use->written, type, mark->arguments, use->inherited},
                  mark->name, meaning);
        return;
    }
    if (type->bases == NULL)
        return;
    g_autofree char *arguments = arguments_for_base(collector, use, type);
    const KnownMark *base = classes_known_mark(collector->dialect, type->bases->name);
    if (base != NULL && base->role == MARK_CATEGORY && arguments[0] == '\0') {
        /* NUnit then takes the name of the attribute that was used. */
        g_autoptr(GString) name = g_string_new(name_last_part(use->written->name));
        g_string_replace(name, collector->dialect->mark_suffix, "", 0);
        add_text(&meaning->categories, g_strdup(name->str));
    }
    apply(collector, &(Use){use->written, type, arguments, use->inherited}, type->bases->name,
          meaning);
}

/* What `using ALIAS = NAME;` makes of either spelling, or NULL. */
static const char *aliased(const Type *scope, const char *name, const char *longer)
{
    const ClassFile *file = scope->unit->facts;
    for (const Named *import = file->imports; import != NULL; import = import->next) {
        if (g_strcmp0(import->value, name) == 0 || g_strcmp0(import->value, longer) == 0)
            return import->name;
    }
    return NULL;
}

static void apply(Collector *collector, const Use *use, const char *name, Meaning *meaning)
{
    const KnownMark *known = classes_known_mark(collector->dialect, name);
    if (known != NULL) {
        apply_known(collector, use, known, meaning);
        return;
    }
    if (--collector->expansions_left < 0)
        return;
    g_autofree char *longer = g_strconcat(name, collector->dialect->mark_suffix, NULL);
    const Type *type = classes_look_up(collector->index, use->scope, longer);
    if (type == NULL)
        type = classes_look_up(collector->index, use->scope, name);
    /* Libraries name theirs so: SkippableFact, WpfTheory. */
    gboolean is_theory = g_str_has_suffix(longer, "TheoryAttribute");
    const char *meant = aliased(use->scope, name, longer);
    if (meant != NULL && classes_known_mark(collector->dialect, meant) != NULL)
        apply(collector, use, meant, meaning);
    else if (type != NULL)
        apply_derived(collector, use, type, meaning);
    else if (is_theory || g_str_has_suffix(longer, "FactAttribute"))
        apply(collector, use, is_theory ? "Theory" : "Fact", meaning);
}

static void apply_marks(Collector *collector, const Mark *mark, gboolean inherited,
                        Meaning *meaning)
{
    for (; mark != NULL; mark = mark->next) {
        collector->expansions_left = MOST_EXPANSIONS;
        apply(collector, &(Use){mark, mark->owner, mark->arguments, inherited}, mark->name,
              meaning);
    }
}

static void apply_class(Collector *collector, Type *type, Meaning *meaning)
{
    const Type *const *lineage = classes_lineage(collector->index, type);
    for (const Type *const *each = lineage; *each != NULL; each++) {
        for (const Type *part = *each; part != NULL; part = part->next_part) {
            apply_marks(collector, part->marks, each != lineage, meaning);
            for (const Named *base = part->bases; base != NULL; base = base->next) {
                if (g_str_equal(name_last_part(base->name), "TestCase"))
                    meaning->is_test_case = TRUE;
            }
        }
    }
}

static void apply_surroundings(Collector *collector, Type *type, Meaning *meaning)
{
    apply_class(collector, type, meaning);
    /* JUnit's @Nested: the class is a part of the one around it. */
    guint roles = meaning->roles;
    gboolean is_nested = collector->dialect->language == LANGUAGE_JAVA;
    for (; is_nested && type->outer->name && !(type->modifiers & IS_STATIC); type = type->outer)
        apply_class(collector, type->outer, meaning);
    const GPtrArray *tops =
        g_hash_table_lookup(collector->assembly_marks, ((ClassFile *)type->unit->facts)->project);
    for (guint i = 0; tops != NULL && i < tops->len; i++)
        apply_marks(collector, ((Type *)tops->pdata[i])->marks, FALSE, meaning);
    meaning->sees_internals = meaning_has(meaning, MARK_SUPPORT);
    meaning->roles = roles;
}

static const char *const *joined(Unit *home, const GPtrArray *own, const GPtrArray *of_class,
                                 const char *const *of_class_alone)
{
    if (own == NULL)
        return of_class_alone;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, (GPtrArray *)own, NULL, NULL);
    if (of_class != NULL)
        g_ptr_array_extend(all, (GPtrArray *)of_class, NULL, NULL);
    return unit_list(home, all);
}

/* `versions` are a method and those that it hides or overrides, the most derived first. */
static void collect_method(Collector *collector, const Type *type, const Meaning *of_class,
                           const GPtrArray *versions, gboolean is_inherited)
{
    const Method *method = versions->pdata[0];
    SourceTest test = method->place;
    g_auto(Meaning) own = {.test = &test};
    for (guint i = 0; i < versions->len; i++) {
        apply_marks(collector, ((Method *)versions->pdata[i])->marks, i > 0, &own);
        if (!collector->dialect->inherits_marks(versions->pdata[i], type->unit->facts))
            break;
    }
    if (!collector->dialect->collects(&(Candidate){type, method, &own, of_class}, &test) ||
        (is_inherited && test.not_collected != NULL))
        return;
    const SourceTest *fixture = of_class->test;
    if ((fixture->flags & TEST_SKIPPED) && !(test.flags & TEST_SKIPPED)) {
        test.skip_reason = fixture->skip_reason;
        test.mark_line = fixture->file == test.file ? fixture->mark_line : 0;
    }
    test.flags |= fixture->flags | (is_inherited ? TEST_INHERITED : 0);
    if (method->parameter_count > 0 && collector->dialect->language == LANGUAGE_CSHARP)
        test.flags |= TEST_PARAMETERISED;
    if (meaning_has(&own, MARK_ROWS) || meaning_has(of_class, MARK_DATA))
        test.flags |= TEST_PARAMETERISED;
    if (meaning_has(of_class, MARK_DATA))
        test.flags |= TEST_NAME_GENERATED;
    Unit *home = collector->home;
    test.fixture = type->reported;
    test.name = unit_join(home, type->reported, ".", test.short_name);
    test.categories = joined(home, own.categories, of_class->categories, fixture->categories);
    test.traits = joined(home, own.traits, of_class->traits, fixture->traits);
    unit_add(home, &test);
}

static guint hash_method(gconstpointer key)
{
    const Method *method = key;
    return g_str_hash(method->place.short_name) + method->parameter_count;
}

static gboolean have_one_shape(gconstpointer left, gconstpointer right)
{
    const Method *one = left, *other = right;
    return one->parameter_count == other->parameter_count &&
           strcmp(one->place.short_name, other->place.short_name) == 0;
}

typedef struct {
    const Type *part; /* Where the first version is declared. */
    GPtrArray *versions;
} Member;

static void member_free(Member *member)
{
    g_ptr_array_unref(member->versions);
    g_free(member);
}

/* Within a class, methods of one shape are overloads, or one method in two branches of an #if. */
static void add_members(const Type *part, GHashTable *shapes, GPtrArray *members)
{
    for (Method *method = part->methods; method != NULL; method = method->next) {
        Member *member = g_hash_table_lookup(shapes, method);
        const Method *first = member != NULL ? member->versions->pdata[0] : NULL;
        if (first == NULL || (member->part->first_part == part->first_part &&
                              (strcmp(first->signature, method->signature) != 0 ||
                               (first->marks == NULL && method->marks != NULL)))) {
            member = g_new(Member, 1);
            *member = (Member){part, g_ptr_array_sized_new(1)};
            g_hash_table_replace(shapes, method, member);
            g_ptr_array_add(members, member);
        }
        g_ptr_array_add(member->versions, method);
    }
}

/* Of a partial class, the part that names its base. */
static Unit *home_of_inherited(const Type *type)
{
    while (type->bases == NULL && type->next_part != NULL)
        type = type->next_part;
    return type->unit;
}

static void collect_class(Collector *collector, Type *type)
{
    g_autoptr(GHashTable) shapes = g_hash_table_new(hash_method, have_one_shape);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)member_free);
    for (const Type *const *each = classes_lineage(collector->index, type); *each; each++) {
        for (const Type *part = *each; part != NULL; part = part->next_part)
            add_members(part, shapes, members);
    }
    collector->home = type->unit;
    SourceTest fixture = {.file = type->unit->path};
    g_auto(Meaning) of_class = {.test = &fixture};
    apply_surroundings(collector, type, &of_class);
    fixture.categories = unit_list(type->unit, of_class.categories);
    fixture.traits = unit_list(type->unit, of_class.traits);
    for (guint i = 0; i < members->len; i++) {
        const Member *member = members->pdata[i];
        gboolean is_inherited = member->part->first_part != type;
        collector->home = is_inherited ? home_of_inherited(type) : member->part->unit;
        if (collector->home->in_scope)
            collect_method(collector, type, &of_class, member->versions, is_inherited);
    }
}

void classes_find(const Dialect *dialect, const Search *search, const GPtrArray *units)
{
    g_autoptr(ClassIndex) index = classes_index(dialect, search, units);
    g_autoptr(GHashTable) assembly_marks =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) classes = g_ptr_array_new();
    for (guint i = 0; i < units->len; i++) {
        ClassFile *file = ((Unit *)units->pdata[i])->facts;
        if (file->top.marks != NULL)
            search_file_under(assembly_marks, file->project, &file->top);
        for (Type *type = file->types; type != NULL; type = type->next) {
            classes_lineage(index, type);
            if (type->first_part == type && !(type->modifiers & IS_ABSTRACT))
                g_ptr_array_add(classes, type);
        }
    }
    Collector collector = {dialect, index, assembly_marks};
    for (guint i = 0; i < classes->len; i++)
        collect_class(&collector, classes->pdata[i]);
}
