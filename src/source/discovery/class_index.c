/* Decides which C# or Java files to parse, and looks names up among their types.
 *
 * A file with a test's marker is parsed at once. Of any other, only the names in its outline are
 * noted. It is parsed later if it declares a name that a parsed file needs, such as a base class,
 * or if it uses the name of a class that has tests or of a mark that makes them. */
#include "source/discovery/classes.h"

#include "base/glob.h"
#include "source/discovery/values.h"
#include "tree/path.h"

#include <string.h>

enum {
    LONGEST_LINEAGE = 64,
    MOST_LOOK_UPS_FOR_A_VALUE = 64
};

struct ClassIndex {
    const Dialect *dialect;
    GHashTable *by_path, *by_name;  /* To a GPtrArray of Type *. */
    GHashTable *by_constant;        /* Likewise, to those that have a constant of that name. */
    GHashTable *projects;           /* The set of their folders, each with a slash after it. */
    GHashTable *needed, *spreading; /* Sets of hashes. */
    GPtrArray *types;
};

/* A mark is used without its class's suffix, so that is left out of every name. */
static guint hash_name(const Dialect *dialect, const char *name, gsize length)
{
    gsize suffix = strlen(dialect->mark_suffix);
    if (length > suffix && memcmp(name + length - suffix, dialect->mark_suffix, suffix) == 0)
        length -= suffix;
    guint hash = 5381;
    for (gsize i = 0; i < length; i++)
        hash = hash * 33 + (guchar)name[i];
    return hash;
}

const KnownMark *classes_known_mark(const Dialect *dialect, const char *name)
{
    name = name_last_part(name);
    for (const KnownMark *known = dialect->marks; known->name != NULL; known++) {
        if (known->name[0] != name[0] || !g_str_has_prefix(name, known->name))
            continue;
        const char *rest = name + strlen(known->name);
        if (*rest == '\0' || strcmp(rest, dialect->mark_suffix) == 0)
            return known;
    }
    return NULL;
}

static void note_names(const Dialect *dialect, ClassFile *file, const Outline *outline)
{
    static const char *const keywords[] = {"class", "interface", "struct", "record", NULL};
    file->declared = g_array_new(FALSE, FALSE, sizeof(guint));
    file->mentioned = g_array_new(FALSE, FALSE, sizeof(guint));
    Lexer lexer = lexer_of(outline->file->text, dialect->language);
    gboolean in_heading = FALSE;
    for (Token before = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END;
         before = token) {
        in_heading &= token.sign != '{' && token.sign != ';';
        if (token.kind != TOKEN_WORD)
            continue;
        guint hash = hash_name(dialect, lexer.text + token.start, token.end - token.start);
        if (token_is_any(&lexer, before, keywords)) {
            g_array_append_val(file->declared, hash);
            in_heading = TRUE;
        } else if (in_heading || (before.sign != 0 && strchr("[,.@", before.sign) != NULL)) {
            g_array_append_val(file->mentioned, hash);
        }
    }
}

static gboolean has_marker(const Dialect *dialect, const char *text)
{
    const char *const *marker = dialect->markers;
    while (*marker != NULL && strstr(text, *marker) == NULL)
        marker++;
    return *marker != NULL;
}

static void read_unit(Unit *unit, const Dialect *dialect, gboolean is_needed)
{
    g_autoptr(SourceFile) stored = unit_read(unit);
    if (stored == NULL)
        return;
    g_autoptr(Outline) outline = outline_new(stored, (SourceRange){0, stored->length});
    /* With a scope, a base class outside it is not read first, so any file may derive from one. */
    const char *text = outline->is_broken ? stored->text : outline->file->text;
    is_needed |= unit->in_scope && (unit->search->scope != NULL || has_marker(dialect, text));
    if (is_needed || strstr(text, "[assembly") != NULL)
        classes_read(dialect, unit, outline);
    else
        note_names(dialect, unit->facts, outline);
}

static void survey(Unit *unit, gpointer data)
{
    unit->facts = unit_new(unit, ClassFile);
    read_unit(unit, ((ClassIndex *)data)->dialect, FALSE);
}

static void load(Unit *unit, gpointer data)
{
    ((ClassFile *)unit->facts)->loaded = TRUE;
    read_unit(unit, ((ClassIndex *)data)->dialect, TRUE);
}

static void add_hash(const ClassIndex *index, GHashTable *set, const char *name)
{
    name = name_last_part(name);
    g_hash_table_add(set, GUINT_TO_POINTER(hash_name(index->dialect, name, strlen(name))));
}

static gboolean has_hash(const ClassIndex *index, GHashTable *set, const char *name)
{
    name = name_last_part(name);
    return g_hash_table_contains(set,
                                 GUINT_TO_POINTER(hash_name(index->dialect, name, strlen(name))));
}

/* The `Class` of each `Class.Constant`. */
static void need_qualifiers(ClassIndex *index, const char *text)
{
    Lexer lexer = lexer_of(text != NULL && strchr(text, '.') ? text : "", index->dialect->language);
    for (Token before = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END;
         before = token) {
        guint hash =
            hash_name(index->dialect, lexer.text + before.start, before.end - before.start);
        if (token.sign == '.' && before.kind == TOKEN_WORD)
            g_hash_table_add(index->needed, GUINT_TO_POINTER(hash));
    }
}

static void need_marks(ClassIndex *index, const Mark *mark)
{
    for (; mark != NULL; mark = mark->next) {
        const KnownMark *known = classes_known_mark(index->dialect, mark->name);
        if (known == NULL)
            add_hash(index, index->needed, mark->name);
        if (known == NULL || (known->role != MARK_ROWS && known->role != MARK_DATA))
            need_qualifiers(index, mark->arguments);
    }
}

static const char *project_of(const ClassIndex *index, const char *path)
{
    g_autofree char *folder = g_strdup(path);
    for (char *slash; (slash = strrchr(folder, '/')) != NULL; *slash = '\0') {
        slash[1] = '\0';
        const char *project = g_hash_table_lookup(index->projects, folder);
        if (project != NULL)
            return project;
    }
    return "";
}

static const ClassFile *file_of(const Type *type)
{
    return type->unit->facts;
}

/* Whether it is a later part of a partial class. */
static gboolean join_parts(ClassIndex *index, Type *type)
{
    if (!(type->modifiers & IS_PARTIAL))
        return FALSE;
    add_hash(index, index->needed, type->name);
    const GPtrArray *others = g_hash_table_lookup(index->by_path, type->path);
    for (guint i = 0; others != NULL && i < others->len; i++) {
        Type *first = others->pdata[i];
        if ((first->modifiers & IS_PARTIAL) && file_of(first)->project == file_of(type)->project &&
            !((first->modifiers ^ type->modifiers) & IS_GENERIC)) {
            type->first_part = first;
            type->next_part = first->next_part;
            first->next_part = type;
            first->modifiers |= type->modifiers;
            return TRUE;
        }
    }
    return FALSE;
}

static void add_type(ClassIndex *index, Type *type)
{
    g_ptr_array_add(index->types, type);
    if (!join_parts(index, type)) {
        search_file_under(index->by_path, type->path, type);
        search_file_under(index->by_name, type->name, type);
    }
    need_marks(index, type->marks);
    for (const Named *base = type->bases; base != NULL; base = base->next)
        add_hash(index, index->needed, base->name);
    for (const Named *constant = type->constants; constant != NULL; constant = constant->next) {
        search_file_under(index->by_constant, constant->name, type);
        need_qualifiers(index, constant->value);
    }
    for (const Method *method = type->methods; method != NULL; method = method->next)
        need_marks(index, method->marks);
    for (const Method *method = type->constructors; method != NULL; method = method->next)
        need_qualifiers(index, method->base_arguments);
}

static void add_file(ClassIndex *index, Unit *unit)
{
    ClassFile *file = unit->facts;
    file->project = project_of(index, unit->path);
    need_marks(index, file->top.marks);
    for (Type *type = file->types; type != NULL; type = type->next)
        add_type(index, type);
    /* It may import a class's constants, or one of them. */
    for (const Named *import = file->imports; import != NULL; import = import->next) {
        if (import->value == NULL)
            continue;
        add_hash(index, index->needed, import->name);
        need_qualifiers(index, import->name);
    }
}

static gboolean makes_tests(const ClassIndex *index, const char *name)
{
    const KnownMark *known = classes_known_mark(index->dialect, name);
    if (known != NULL)
        return known->role == MARK_TEST || known->role == MARK_ROWS;
    return has_hash(index, index->spreading, name) || g_str_has_suffix(name, "TestCase");
}

static gboolean spreads_tests(const ClassIndex *index, const Type *type)
{
    for (const Named *base = type->bases; base != NULL; base = base->next) {
        if (makes_tests(index, base->name))
            return TRUE;
    }
    const Method head = {.next = type->methods, .marks = type->marks};
    for (const Method *method = &head; method != NULL; method = method->next) {
        for (const Mark *mark = method->marks; mark != NULL; mark = mark->next) {
            if (makes_tests(index, mark->name))
                return TRUE;
        }
    }
    return FALSE;
}

static void find_spreading(ClassIndex *index)
{
    gboolean grew = TRUE;
    for (guint round = 0; grew && round < LONGEST_LINEAGE; round++) {
        grew = FALSE;
        for (guint i = 0; i < index->types->len; i++) {
            const Type *type = index->types->pdata[i];
            if (!has_hash(index, index->spreading, type->name) && spreads_tests(index, type)) {
                add_hash(index, index->spreading, type->name);
                grew = TRUE;
            }
        }
    }
}

static gboolean has_any(GHashTable *set, const GArray *hashes)
{
    for (guint i = 0; hashes != NULL && i < hashes->len; i++) {
        if (g_hash_table_contains(set, GUINT_TO_POINTER(g_array_index(hashes, guint, i))))
            return TRUE;
    }
    return FALSE;
}

static gboolean load_next_wave(ClassIndex *index, const GPtrArray *units)
{
    find_spreading(index);
    g_autoptr(GPtrArray) wave = g_ptr_array_new();
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        const ClassFile *file = unit->facts;
        if (!file->loaded && (has_any(index->needed, file->declared) ||
                              (unit->in_scope && has_any(index->spreading, file->mentioned))))
            g_ptr_array_add(wave, unit);
    }
    search_each(wave, load, index);
    for (guint i = 0; i < wave->len; i++)
        add_file(index, wave->pdata[i]);
    return wave->len > 0;
}

static GHashTable *new_table_of_types(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

ClassIndex *classes_index(const Dialect *dialect, const Search *search, const GPtrArray *units)
{
    ClassIndex *index = g_new(ClassIndex, 1);
    *index = (ClassIndex){dialect,
                          new_table_of_types(),
                          new_table_of_types(),
                          new_table_of_types(),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new(NULL, NULL),
                          g_ptr_array_new()};
    g_autoptr(Glob) projects = glob_new(dialect->projects);
    for (guint i = 0; i < search->paths->len; i++) {
        const char *path = search->paths->pdata[i];
        if (glob_accepts(projects, path_name(path)))
            g_hash_table_add(index->projects, g_strndup(path, path_name(path) - path));
    }
    search_each(units, survey, index);
    for (guint i = 0; i < units->len; i++) {
        if (((ClassFile *)((Unit *)units->pdata[i])->facts)->loaded)
            add_file(index, units->pdata[i]);
    }
    for (guint wave = 0; wave < LONGEST_LINEAGE && load_next_wave(index, units); wave++)
        continue;
    for (guint i = 0; i < units->len; i++) {
        ClassFile *file = ((Unit *)units->pdata[i])->facts;
        g_clear_pointer(&file->declared, g_array_unref);
        g_clear_pointer(&file->mentioned, g_array_unref);
    }
    return index;
}

void classes_index_free(ClassIndex *index)
{
    GHashTable *tables[] = {index->by_path,  index->by_name, index->by_constant,
                            index->projects, index->needed,  index->spreading};
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_ptr_array_unref(index->types);
    g_free(index);
}

/* Of several, the one whose file is nearest. A class is never its own base, though it may have the
 * name of a generic one. */
static Type *nearest(const GPtrArray *types, const Type *scope, const Type *but)
{
    Type *best = NULL;
    gsize best_shared = 0;
    for (guint i = 0; types != NULL && i < types->len; i++) {
        Type *type = types->pdata[i];
        gsize shared = 0;
        const char *theirs = type->unit->path, *ours = scope->unit->path;
        while (ours[shared] != '\0' && ours[shared] == theirs[shared])
            shared++;
        if (type != but && (best == NULL || shared > best_shared)) {
            best = type;
            best_shared = shared;
        }
    }
    return best;
}

static Type *look_in(ClassIndex *index, const char *path, gsize length, const char *name,
                     const Type *scope, const Type *but)
{
    g_autofree char *full = g_strdup_printf("%.*s%s%s", (int)length, path,
                                            length > 0 && name[0] != '\0' ? "." : "", name);
    return nearest(g_hash_table_lookup(index->by_path, full), scope, but);
}

static Type *look_up(ClassIndex *index, const Type *scope, const char *name, const Type *but)
{
    gsize first = strcspn(name, ".");
    Type *type = NULL;
    for (gssize length = (gssize)strlen(scope->path); type == NULL && length >= 0; length--) {
        if (length == 0 || scope->path[length] == '.' || scope->path[length] == '\0')
            type = look_in(index, scope->path, (gsize)length, name, scope, but);
    }
    for (const Named *import = file_of(scope)->imports; import && !type; import = import->next) {
        gboolean has_alias = import->value != NULL && strcmp(import->value, "static") != 0;
        const char *bound = has_alias ? import->value : name_last_part(import->name);
        gboolean binds = strlen(bound) == first && strncmp(bound, name, first) == 0;
        type = look_in(index, import->name, strlen(import->name),
                       binds ? name + first + (name[first] == '.') : name, scope, but);
        if (binds && type == NULL && index->dialect->language == LANGUAGE_JAVA)
            return NULL; /* It is a library's. */
    }
    /* A global import, or a base class, may bring any name into scope. */
    if (type == NULL)
        type = nearest(g_hash_table_lookup(index->by_name, name_last_part(name)), scope, but);
    return type != NULL && (name[first] == '\0' || g_str_has_suffix(type->path, name + first))
               ? type
               : NULL;
}

Type *classes_look_up(ClassIndex *index, const Type *scope, const char *name)
{
    return look_up(index, scope, name, NULL);
}

const Type *const *classes_lineage(ClassIndex *index, Type *type)
{
    type = type->first_part;
    if (type->lineage != NULL)
        return type->lineage;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_ptr_array_add(found, type);
    for (guint i = 0; i < found->len && found->len < LONGEST_LINEAGE; i++) {
        for (const Type *part = found->pdata[i]; part != NULL; part = part->next_part) {
            for (const Named *name = part->bases; name != NULL; name = name->next) {
                Type *base = look_up(index, part, name->name, part->first_part);
                if (base != NULL && !g_ptr_array_find(found, base, NULL)) {
                    g_ptr_array_add(found, base);
                    base->has_derived = TRUE;
                }
            }
        }
    }
    type->lineage = unit_alloc(type->unit, (found->len + 1) * sizeof(Type *));
    return memcpy(type->lineage, found->pdata, found->len * sizeof(Type *));
}

typedef struct {
    ClassIndex *index;
    const Type *scope;
    int *look_ups_left;
} Evaluation;

static char *resolve_constant(const char *name, gpointer data);

static char *constant_in(const Evaluation *evaluation, const Type *type, const char *name)
{
    const Type *const *each = classes_lineage(evaluation->index, (Type *)type);
    for (; *each != NULL; each++) {
        for (const Type *part = *each; part != NULL; part = part->next_part) {
            const Named *constant = part->constants;
            while (constant != NULL && strcmp(constant->name, name) != 0)
                constant = constant->next;
            if (constant != NULL)
                return value_evaluate(
                    constant->value, evaluation->index->dialect->language, resolve_constant,
                    &(Evaluation){evaluation->index, part, evaluation->look_ups_left});
        }
    }
    return NULL;
}

static char *resolve_constant(const char *name, gpointer data)
{
    const Evaluation *evaluation = data;
    if (--*evaluation->look_ups_left < 0)
        return NULL;
    const char *last = name_last_part(name);
    const Type *holder = NULL;
    if (last != name) {
        g_autofree char *qualifier = g_strndup(name, last - 1 - name);
        holder = classes_look_up(evaluation->index, evaluation->scope, qualifier);
    } else {
        const Type *scope = evaluation->scope;
        do {
            char *value = constant_in(evaluation, scope, name);
            if (value != NULL)
                return value;
        } while ((scope = scope->outer) != NULL);
        holder = nearest(g_hash_table_lookup(evaluation->index->by_constant, name),
                         evaluation->scope, NULL);
    }
    return holder != NULL ? constant_in(evaluation, holder, last) : NULL;
}

char *classes_evaluate(ClassIndex *index, const Type *scope, const char *expression)
{
    int look_ups_left = MOST_LOOK_UPS_FOR_A_VALUE;
    char *value = value_evaluate(expression, index->dialect->language, resolve_constant,
                                 &(Evaluation){index, scope, &look_ups_left});
    return value != NULL ? value : g_strdup(expression);
}
