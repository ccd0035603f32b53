/* OpenCover, also from coverlet and AltCover. A point counts on the line where it starts: the
 * lines that it spans may hold a lambda that never ran. */
#include "coverage/readers/reader.h"

#include <string.h>

typedef struct {
    Sheet *sheet;
    GHashTable *paths;    /* Of this module's files, by id. */
    GHashTable *branches; /* How often this module has had each file, line, offset and way. */
    char *method_file;    /* The id for points that have none. */
} OpenCover;

static void clear(gpointer state)
{
    OpenCover *cover = state;
    g_clear_pointer(&cover->paths, g_hash_table_unref);
    g_clear_pointer(&cover->branches, g_hash_table_unref);
    g_clear_pointer(&cover->method_file, g_free);
}

static void start_module(OpenCover *cover)
{
    clear(cover);
    cover->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    cover->branches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* The id of the point's file; NULL for a point in code that has no source. */
static const char *turn_to_point(OpenCover *cover, const char *name, XmlAttributes attributes)
{
    Sheet *sheet = cover->sheet;
    const char *id = xml_attribute(attributes, "fileid");
    id = id != NULL && strcmp(id, "0") != 0 ? id : cover->method_file;
    if (id == NULL || xml_attribute(attributes, "sl") == NULL)
        return NULL;
    const char *path = g_hash_table_lookup(cover->paths, id);
    if (path == NULL || sheet->current == NULL || strcmp(sheet->current->file->path, path) != 0)
        sheet_turn_to(sheet, NULL, path);
    if (path == NULL)
        sheet_malformed(sheet, "a <%s> is in file %.20s, which its module does not list", name, id);
    return id;
}

/* Offsets start again in each method, and the lambdas of one line are several methods. */
static void read_branch(OpenCover *cover, const char *id, XmlAttributes attributes)
{
    Sheet *sheet = cover->sheet;
    guint64 number = sheet_count(sheet, "BranchPoint", attributes, "sl");
    guint offset = sheet_optional_count(sheet, "BranchPoint", attributes, "offset") % COUNTED_BLOCK;
    guint way = sheet_optional_count(sheet, "BranchPoint", attributes, "path") % COUNTED_BLOCK;
    char *key = g_strdup_printf("%s %u %u %u", id, (guint)number, offset, way);
    guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(cover->branches, key));
    g_hash_table_insert(cover->branches, key, GUINT_TO_POINTER(earlier + 1));
    sheet_add_branch(sheet, number, offset + earlier % 999 * (COUNTED_BLOCK + 1), way,
                     sheet_count(sheet, "BranchPoint", attributes, "vc"));
}

static void on_start(gpointer state, const char *name, XmlAttributes attributes)
{
    OpenCover *cover = state;
    Sheet *sheet = cover->sheet;
    if (cover->paths == NULL || strcmp(name, "Module") == 0)
        start_module(cover);
    if (strcmp(name, "SequencePoint") == 0 && turn_to_point(cover, name, attributes) != NULL) {
        guint64 number = sheet_count(sheet, name, attributes, "sl");
        sheet_add_line(sheet, number, sheet_count(sheet, name, attributes, "vc"),
                       (CoverageCount){0});
    } else if (strcmp(name, "BranchPoint") == 0) {
        const char *id = turn_to_point(cover, name, attributes);
        if (id != NULL)
            read_branch(cover, id, attributes);
    } else if (strcmp(name, "FileRef") == 0) {
        g_free(cover->method_file);
        cover->method_file = g_strdup(xml_attribute(attributes, "uid"));
    } else if (strcmp(name, "File") == 0 && xml_attribute(attributes, "uid") != NULL) {
        g_hash_table_insert(cover->paths, g_strdup(xml_attribute(attributes, "uid")),
                            g_strdup(xml_attribute(attributes, "fullPath")));
    }
}

static void on_end(gpointer state, const char *name)
{
    OpenCover *cover = state;
    if (strcmp(name, "Method") == 0)
        g_clear_pointer(&cover->method_file, g_free);
}

const CoverageReader opencover_reader = {
    .name = "opencover",
    .repeats = REPEATS_RETELL,
    .state_size = sizeof(OpenCover),
    .clear = clear,
    .root = "CoverageSession",
    .handlers = {on_start, on_end},
};
