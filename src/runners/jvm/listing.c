#include "runners/jvm/listing.h"

#include "base/glob.h"
#include "results/draft.h"
#include "results/format.h"
#include "runners/jvm/class_file.h"
#include "tree/find.h"

#include <string.h>

typedef struct {
    ClassFile *class;
    char *module;
    GPtrArray *source_roots; /* Relative to the module. */
} Entry;

struct JvmClasses {
    GPtrArray *entries;
    GHashTable *by_name; /* ClassFile *; a base class or annotation may be another module's. */
};

static const char *const test_marks[] = {
    "org.junit.Test",
    "org.junit.experimental.theories.Theory",
    "org.junit.jupiter.api.Test",
    "org.junit.jupiter.api.RepeatedTest",
    "org.junit.jupiter.api.TestFactory",
    "org.junit.jupiter.api.TestTemplate",
    "org.junit.jupiter.params.ParameterizedTest",
    "org.junit.platform.commons.annotation.Testable",
    "org.testng.annotations.Test",
    "net.jqwik.api.Example",
    "net.jqwik.api.Property",
};

static void entry_free(gpointer data)
{
    Entry *entry = data;
    class_file_free(entry->class);
    g_free(entry->module);
    g_ptr_array_unref(entry->source_roots);
    g_free(entry);
}

JvmClasses *jvm_classes_new(void)
{
    JvmClasses *classes = g_new0(JvmClasses, 1);
    classes->entries = g_ptr_array_new_with_free_func(entry_free);
    classes->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return classes;
}

void jvm_classes_free(JvmClasses *classes)
{
    g_hash_table_unref(classes->by_name);
    g_ptr_array_unref(classes->entries);
    g_free(classes);
}

void jvm_classes_add(JvmClasses *classes, const RunnerJob *job, const char *module,
                     const char *folder)
{
    g_autofree char *reached = runner_job_reach(job, folder);
    g_autoptr(GPtrArray) files = tree_find(reached, "**/*.class");
    g_autoptr(GPtrArray) source_roots = tree_find(module, "src/*/*/");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(reached, files->pdata[i], NULL);
        ClassFile *class = class_file_read(path);
        if (class == NULL)
            continue;
        Entry *entry = g_new(Entry, 1);
        *entry = (Entry){class, g_strdup(module), g_ptr_array_ref(source_roots)};
        g_ptr_array_add(classes->entries, entry);
        g_hash_table_insert(classes->by_name, class->self.name, class);
    }
}

static void add_known(const JvmClasses *classes, const GPtrArray *names, GPtrArray *found)
{
    for (guint i = 0; i < names->len; i++) {
        ClassFile *class = g_hash_table_lookup(classes->by_name, names->pdata[i]);
        if (class != NULL && !g_ptr_array_find(found, class, NULL))
            g_ptr_array_add(found, class);
    }
}

/* The class, and then what it inherits from, as far as the project has those. */
static GPtrArray *lineage_of(const JvmClasses *classes, ClassFile *class)
{
    GPtrArray *lineage = g_ptr_array_new();
    g_ptr_array_add(lineage, class);
    for (guint i = 0; i < lineage->len; i++)
        add_known(classes, ((ClassFile *)lineage->pdata[i])->parents, lineage);
    return lineage;
}

/* Annotations and tags, with those that the project's own annotations carry. */
static void gather(const JvmClasses *classes, const ClassMember *member, GPtrArray *annotations,
                   GPtrArray *tags)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint next = 0; member != NULL; next++) {
        g_ptr_array_extend(annotations, member->annotations, NULL, NULL);
        g_ptr_array_extend(tags, member->tags, NULL, NULL);
        add_known(classes, member->annotations, own);
        member = next < own->len ? &((ClassFile *)own->pdata[next])->self : NULL;
    }
}

static gboolean has(GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL);
}

/* Libraries name their own marks so: RetryingTest, CartesianTest, FuzzTest. */
static gboolean marks_test(GPtrArray *annotations)
{
    for (gsize i = 0; i < G_N_ELEMENTS(test_marks); i++) {
        if (has(annotations, test_marks[i]))
            return TRUE;
    }
    for (guint i = 0; i < annotations->len; i++) {
        if (g_str_has_suffix(annotations->pdata[i], "Test") &&
            !glob_match("*.{Before,After}*", annotations->pdata[i]))
            return TRUE;
    }
    return FALSE;
}

typedef struct {
    const JvmClasses *classes;
    GPtrArray *annotations, *tags; /* The class's, with the inherited ones. */
    gboolean has_foreign_base;     /* Such as JUnit 3's TestCase, or Spock's Specification. */
    char *file;
    Draft *draft;
} Fixture;

static gboolean is_test(const Fixture *fixture, const ClassMember *method, GPtrArray *annotations)
{
    if (method->flags & (CLASS_SYNTHETIC | CLASS_ABSTRACT) || method->name[0] == '<')
        return FALSE;
    if (marks_test(annotations))
        return TRUE;
    gboolean is_plain = (method->flags & (CLASS_PUBLIC | CLASS_STATIC)) == CLASS_PUBLIC;
    return is_plain && ((fixture->has_foreign_base && g_str_has_prefix(method->name, "test")) ||
                        has(fixture->annotations, "org.testng.annotations.Test"));
}

static void add_case(const Fixture *fixture, const char *class, const char *method,
                     const GPtrArray *tags)
{
    draft_begin(fixture->draft, class, ".", method);
    draft_set_file(fixture->draft, fixture->file);
    for (guint i = 0; i < tags->len; i++)
        draft_add_trait(fixture->draft, "Category", tags->pdata[i]);
    TestCase *test = draft_commit(fixture->draft);
    test->short_name = method != NULL ? report_text(fixture->draft->report, method) : NULL;
}

static guint add_methods(const Fixture *fixture, const GPtrArray *lineage)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < lineage->len; i++) {
        const GArray *methods = ((ClassFile *)lineage->pdata[i])->methods;
        for (guint m = 0; m < methods->len; m++) {
            const ClassMember *method = &g_array_index(methods, ClassMember, m);
            g_autoptr(GPtrArray) annotations = g_ptr_array_new();
            g_autoptr(GPtrArray) tags = g_ptr_array_copy(fixture->tags, NULL, NULL);
            gather(fixture->classes, method, annotations, tags);
            if (is_test(fixture, method, annotations) && g_hash_table_add(seen, method->name))
                add_case(fixture, ((ClassFile *)lineage->pdata[0])->self.name, method->name, tags);
        }
    }
    return g_hash_table_size(seen);
}

/* A Kotlin file need not be in its package's folder; it is then at least in its module. */
static char *source_of(const Entry *entry)
{
    const ClassFile *class = entry->class;
    const char *name = class->source_file != NULL ? class->source_file : "";
    const char *dot = strrchr(class->self.name, '.');
    g_autofree char *package = g_strdelimit(
        g_strndup(class->self.name, dot ? (gsize)(dot - class->self.name) : 0), ".", '/');
    for (guint i = 0; i < entry->source_roots->len * 2; i++) {
        g_autofree char *file = g_build_filename(entry->module, entry->source_roots->pdata[i / 2],
                                                 i % 2 == 0 ? package : "", name, NULL);
        if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&file);
    }
    return g_build_filename(entry->module, name, NULL);
}

static void inherit(Fixture *fixture, const GPtrArray *lineage)
{
    for (guint i = 0; i < lineage->len; i++) {
        const ClassFile *each = lineage->pdata[i];
        const char *base = each->parents->pdata[0];
        gather(fixture->classes, &each->self, fixture->annotations, fixture->tags);
        fixture->has_foreign_base |= !g_hash_table_contains(fixture->classes->by_name, base) &&
                                     !g_str_has_prefix(base, "java.");
    }
}

static void inherit_outer_tags(Fixture *fixture, const char *name)
{
    g_autofree char *outer = g_strdup(name);
    g_autoptr(GPtrArray) annotations = g_ptr_array_new();
    for (char *mark = strrchr(outer, '$'); mark != NULL; mark = strrchr(outer, '$')) {
        *mark = '\0';
        ClassFile *class = g_hash_table_lookup(fixture->classes->by_name, outer);
        g_autoptr(GPtrArray) lineage = class != NULL ? lineage_of(fixture->classes, class) : NULL;
        for (guint i = 0; lineage != NULL && i < lineage->len; i++)
            gather(fixture->classes, &((ClassFile *)lineage->pdata[i])->self, annotations,
                   fixture->tags);
    }
}

static void list_class(const JvmClasses *classes, const Entry *entry, Draft *draft)
{
    const char *name = entry->class->self.name;
    g_autoptr(GPtrArray) lineage = lineage_of(classes, entry->class);
    g_autoptr(GPtrArray) annotations = g_ptr_array_new();
    g_autoptr(GPtrArray) tags = g_ptr_array_new();
    g_autofree char *file = source_of(entry);
    Fixture fixture = {classes, annotations, tags, .file = file, .draft = draft};
    inherit(&fixture, lineage);
    if (has(annotations, "org.junit.jupiter.api.Nested"))
        inherit_outer_tags(&fixture, name);
    if (add_methods(&fixture, lineage) > 0 || strchr(name, '$') != NULL)
        return;
    if (has(annotations, "org.junit.runner.RunWith") ||
        has(annotations, "org.junit.platform.suite.api.Suite") ||
        ((fixture.has_foreign_base || annotations->len > 0) &&
         glob_match("*{Test,Tests,Spec,Specification,Suite,IT}", name)))
        add_case(&fixture, name, NULL, tags);
}

/* A class that only holds nested test classes is no test of its own. */
static void drop_mere_holders(Report *cases)
{
    g_autoptr(GHashTable) holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < cases->cases->len; i++) {
        const char *class = report_case(cases, i)->fixture;
        if (strchr(class, '$') != NULL)
            g_hash_table_add(holders, g_strndup(class, strcspn(class, "$")));
    }
    guint kept = 0;
    for (guint i = 0; i < cases->cases->len; i++) {
        if (!g_hash_table_contains(holders, report_case(cases, i)->name))
            *report_case(cases, kept++) = *report_case(cases, i);
    }
    g_array_set_size(cases->cases, kept);
}

void jvm_classes_list(const JvmClasses *classes, JvmAdmits admits, gpointer data, Report *cases)
{
    g_auto(Draft) draft = {0};
    draft_init(&draft, cases);
    for (guint i = 0; i < classes->entries->len; i++) {
        const Entry *entry = classes->entries->pdata[i];
        const ClassMember *class = &entry->class->self;
        g_autofree char *outermost = g_strndup(class->name, strcspn(class->name, "$"));
        if (!(class->flags & (CLASS_INTERFACE | CLASS_ABSTRACT | CLASS_SYNTHETIC)) &&
            (admits == NULL || admits(entry->module, outermost, data)))
            list_class(classes, entry, &draft);
    }
    drop_mere_holders(cases);
}
