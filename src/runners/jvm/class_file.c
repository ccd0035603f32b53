/* Chapter 4 of the Java Virtual Machine Specification describes the format. */
#include "runners/jvm/class_file.h"

#include "results/format.h"

#include <string.h>

enum {
    POOL_TEXT = 1,
    POOL_LONG = 5,
    POOL_DOUBLE = 6,
    POOL_CLASS = 7,
    DEEPEST_ANNOTATION = 32,
};

typedef struct {
    const guint8 *at, *end;
    gboolean is_broken;
    GPtrArray *texts;    /* By index in the constant pool; NULL for other constants. */
    GArray *class_names; /* By the same index: that of a class's name. */
} Reader;

static const guint8 *take(Reader *reader, gsize size)
{
    reader->is_broken |= size > (gsize)(reader->end - reader->at);
    if (reader->is_broken)
        return NULL;
    reader->at += size;
    return reader->at - size;
}

static guint32 number(Reader *reader, gsize size)
{
    const guint8 *bytes = take(reader, size);
    guint32 value = 0;
    for (gsize i = 0; bytes != NULL && i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static const char *text_at(const Reader *reader, guint index)
{
    const char *text = index < reader->texts->len ? reader->texts->pdata[index] : NULL;
    return text != NULL ? text : "";
}

static const char *next_text(Reader *reader)
{
    return text_at(reader, number(reader, 2));
}

static char *next_class(Reader *reader)
{
    guint index = number(reader, 2);
    guint name =
        index < reader->class_names->len ? g_array_index(reader->class_names, guint, index) : 0;
    return g_strdelimit(g_strdup(text_at(reader, name)), "/", '.');
}

/* From "Lshop/Slow;". */
static char *next_type(Reader *reader)
{
    const char *type = next_text(reader);
    type += *type == 'L';
    return g_strdelimit(g_strndup(type, strcspn(type, ";")), "/", '.');
}

static void read_pool(Reader *reader)
{
    static const guint8 sizes[] = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    guint count = number(reader, 2);
    g_ptr_array_set_size(reader->texts, (gint)count);
    g_array_set_size(reader->class_names, count);
    for (guint i = 1; i < count && !reader->is_broken; i++) {
        guint kind = number(reader, 1);
        if (kind == POOL_TEXT) {
            guint length = number(reader, 2);
            reader->texts->pdata[i] = g_strndup((const char *)take(reader, length), length);
        } else if (kind == POOL_CLASS) {
            g_array_index(reader->class_names, guint, i) = number(reader, 2);
        } else {
            reader->is_broken |= kind >= sizeof sizes || sizes[kind] == 0;
            take(reader, reader->is_broken ? 0 : sizes[kind]);
            i += kind == POOL_LONG || kind == POOL_DOUBLE;
        }
    }
}

static char *read_annotation(Reader *reader, ClassMember *member, guint depth);

/* A category answers to its simple name as well. */
static void add_category(ClassMember *member, const char *type)
{
    const char *simple = type;
    for (const char *at = type; *at != '\0'; at++)
        simple = *at == '.' || *at == '$' ? at + 1 : simple;
    g_ptr_array_add(member->tags, g_strdup(type));
    g_ptr_array_add(member->tags, g_strdup(simple));
}

static void read_value(Reader *reader, ClassMember *member, gboolean is_tag, guint depth)
{
    reader->is_broken |= depth > DEEPEST_ANNOTATION;
    guint kind = number(reader, 1);
    if (kind == '@') {
        g_free(read_annotation(reader, member, depth + 1));
    } else if (kind == '[') {
        for (guint left = number(reader, 2); left > 0 && !reader->is_broken; left--)
            read_value(reader, member, is_tag, depth + 1);
    } else if (kind == 's' && is_tag) {
        g_ptr_array_add(member->tags, g_strstrip(g_strdup(next_text(reader))));
    } else if (kind == 'c' && is_tag) {
        g_autofree char *type = next_type(reader);
        add_category(member, type);
    } else {
        take(reader, kind == 'e' ? 4 : 2);
    }
}

static char *read_annotation(Reader *reader, ClassMember *member, guint depth)
{
    char *type = next_type(reader);
    gboolean is_tag = text_is(type, "org.junit.jupiter.api.Tag") ||
                      text_is(type, "org.junit.experimental.categories.Category");
    for (guint left = number(reader, 2); left > 0 && !reader->is_broken; left--) {
        gboolean is_groups = text_is(next_text(reader), "groups");
        read_value(reader, member,
                   is_tag || (is_groups && text_is(type, "org.testng.annotations.Test")), depth);
    }
    return type;
}

static void read_attributes(Reader *reader, ClassMember *member, char **source_file)
{
    member->annotations = g_ptr_array_new_with_free_func(g_free);
    member->tags = g_ptr_array_new_with_free_func(g_free);
    for (guint left = number(reader, 2); left > 0 && !reader->is_broken; left--) {
        const char *name = next_text(reader);
        guint32 size = number(reader, 4);
        Reader inner = *reader;
        take(reader, size);
        inner.end = reader->at;
        if (text_is(name, "SourceFile") && source_file != NULL && *source_file == NULL)
            *source_file = g_strdup(next_text(&inner));
        if (!text_is(name, "RuntimeVisibleAnnotations"))
            continue;
        for (guint count = number(&inner, 2); count > 0 && !inner.is_broken; count--)
            g_ptr_array_add(member->annotations, read_annotation(&inner, member, 0));
    }
}

static void member_clear(gpointer data)
{
    ClassMember *member = data;
    g_free(member->name);
    g_ptr_array_unref(member->annotations);
    g_ptr_array_unref(member->tags);
}

static GArray *read_members(Reader *reader)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(ClassMember));
    g_array_set_clear_func(members, member_clear);
    for (guint left = number(reader, 2); left > 0 && !reader->is_broken; left--) {
        ClassMember member = {.flags = number(reader, 2)};
        member.name = g_strdup(next_text(reader));
        take(reader, 2); /* Its signature. */
        read_attributes(reader, &member, NULL);
        g_array_append_val(members, member);
    }
    return members;
}

ClassFile *class_file_read(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) class_names = g_array_new(FALSE, TRUE, sizeof(guint));
    Reader reader = {(guint8 *)bytes, (guint8 *)bytes + size, FALSE, texts, class_names};
    if (number(&reader, 4) != 0xCAFEBABE)
        return NULL;
    take(&reader, 4); /* The version. */
    read_pool(&reader);

    ClassFile *class = g_new0(ClassFile, 1);
    class->self.flags = number(&reader, 2);
    class->self.name = next_class(&reader);
    class->parents = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(class->parents, next_class(&reader));
    for (guint left = number(&reader, 2); left > 0 && !reader.is_broken; left--)
        g_ptr_array_add(class->parents, next_class(&reader));
    g_array_unref(read_members(&reader)); /* The fields. */
    class->methods = read_members(&reader);
    read_attributes(&reader, &class->self, &class->source_file);
    if (reader.is_broken)
        g_clear_pointer(&class, class_file_free);
    return class;
}

void class_file_free(ClassFile *class)
{
    member_clear(&class->self);
    g_ptr_array_unref(class->parents);
    g_array_unref(class->methods);
    g_free(class->source_file);
    g_free(class);
}
