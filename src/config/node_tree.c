/* Builds the nodes from libyaml's events, since its own loader has no limits and keeps duplicates.
 */
#include "config/node.h"

#include "base/diag.h"
#include "base/nearest.h"
#include "base/regex.h"
#include "base/text.h"

#include <string.h>
#include <yaml.h>

enum {
    DEEPEST_NESTING = 64,
    HEAVIEST_TREE_MIB = 128,
    NODE_WEIGHT = 32,
    LARGEST_UNINDEXED_MAP = 8,
};

struct NodeTree {
    Node *root;
    GPtrArray *nodes;
    GStringChunk *strings;
};

typedef struct {
    NodeTree *tree;
    const char *file;
    const char *bytes;
    yaml_parser_t parser;
    yaml_event_t event;
    GHashTable *anchors;
    gsize weight;
    GError **error;
} Builder;

static const char QUOTE_IT[] = "if this is text, put it in quotes";

static void node_free(gpointer data)
{
    Node *node = data;
    g_clear_pointer(&node->index, g_hash_table_unref);
    g_free(node->children);
    g_free(node);
}

static NodePlace place_of(yaml_mark_t mark)
{
    return (NodePlace){(guint)mark.line + 1, (guint)mark.column + 1};
}

G_GNUC_PRINTF(4, 5)
static gboolean fail(Builder *builder, NodePlace place, const char *next, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    diag_set(builder->error, "%s", cause);
    diag_at(builder->error, "%s:%u:%u", builder->file, place.line, place.column);
    return diag_next(builder->error, "%s", next);
}

/* libyaml gives only a byte offset for text that it cannot decode. */
static gboolean fail_encoding(Builder *builder)
{
    NodePlace place = {1, 1};
    for (gsize i = 0; i < builder->parser.problem_offset; i++) {
        place.line += builder->bytes[i] == '\n';
        place.column = builder->bytes[i] == '\n' ? 1 : place.column + 1;
    }
    return fail(builder, place, "save the file as UTF-8", "the file is not plain UTF-8 text: %s",
                builder->parser.problem);
}

static gboolean fail_syntax(Builder *builder)
{
    const yaml_parser_t *parser = &builder->parser;
    if (parser->error == YAML_READER_ERROR)
        return fail_encoding(builder);
    const char *problem = parser->problem != NULL ? parser->problem : "out of memory";
    const char *context = parser->context != NULL ? parser->context : "";
    yaml_mark_t mark = parser->problem_mark;
    const char *next = "check the indentation, and put quotes around text that holds ': '";
    if (strstr(problem, "tab character") != NULL ||
        (strstr(problem, "cannot start any token") != NULL && *parser->buffer.pointer == '\t')) {
        problem = "found a tab";
        next = "indent with spaces";
    } else if (strstr(builder->bytes, ":\xC2\xA0") != NULL) {
        next = "a colon in the file has a no-break space after it: type a plain space there";
    } else if (g_str_has_prefix(builder->bytes, "```")) {
        next = "remove the ``` lines around the text";
    } else if (g_str_has_suffix(builder->file, ".json") &&
               regex_finds("(?m)^\\s*/[/*]", builder->bytes)) {
        next = "JSON has no comments: remove them";
    } else if (strstr(problem, "escape") != NULL || strstr(problem, "hexdecimal") != NULL) {
        next = "write text that holds a backslash in 'single quotes'";
    } else if (strstr(context, "quoted scalar") != NULL) {
        mark = parser->context_mark;
        problem = "a quote is never closed";
        next = "close it";
    } else if (strstr(context, "flow") != NULL) {
        next = "close each [ and {, and put quotes around an item that holds any of [ ] { } ,";
    } else if (strstr(context, "alias") != NULL || strstr(context, "anchor") != NULL ||
               strstr(context, "tag") != NULL || strstr(problem, "any token") != NULL) {
        next = QUOTE_IT;
    }
    return fail(builder, place_of(mark), next, "not valid YAML: %s", problem);
}

static gboolean advance(Builder *builder)
{
    yaml_event_delete(&builder->event);
    return yaml_parser_parse(&builder->parser, &builder->event) || fail_syntax(builder);
}

static NodePlace here(const Builder *builder)
{
    return place_of(builder->event.start_mark);
}

static Node *node_new(Builder *builder, NodeKind kind)
{
    Node *node = g_new(Node, 1);
    *node = (Node){.kind = kind, .name = "", .file = builder->file, .place = here(builder)};
    node->name_place = node->place;
    g_ptr_array_add(builder->tree->nodes, node);
    return node;
}

static gboolean add_weight(Builder *builder, gsize weight)
{
    builder->weight += weight;
    return builder->weight <= (gsize)HEAVIEST_TREE_MIB << 20 ||
           fail(builder, here(builder), "use fewer aliases inside aliases",
                "with its aliases written out, the file is over %d MiB", HEAVIEST_TREE_MIB);
}

static void append_child(Node *parent, Node *child)
{
    /* The array doubles whenever its count reaches a power of two. */
    if ((parent->count & (parent->count - 1)) == 0)
        parent->children = g_renew(Node *, parent->children, MAX((gsize)parent->count * 2, 2));
    parent->children[parent->count++] = child;
    if (parent->kind != NODE_MAP || parent->count <= LARGEST_UNINDEXED_MAP)
        return;
    if (parent->index == NULL)
        parent->index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = g_hash_table_size(parent->index); i < parent->count; i++)
        g_hash_table_insert(parent->index, (char *)parent->children[i]->name, parent->children[i]);
}

static Node *build_alias(Builder *builder)
{
    const char *anchor = (const char *)builder->event.data.alias.anchor;
    const Node *original = g_hash_table_lookup(builder->anchors, anchor);
    if (original == NULL) {
        g_autofree const char **known =
            (const char **)g_hash_table_get_keys_as_array(builder->anchors, NULL);
        const char *near = nearest_word(anchor, known);
        fail(builder, here(builder), QUOTE_IT, "no anchor &%s is complete before this", anchor);
        if (near != NULL)
            diag_next(builder->error, "did you mean *%s?", near);
        return NULL;
    }
    if (!add_weight(builder, original->weight))
        return NULL;
    Node *node = node_new(builder, original->kind);
    node->text = original->text;
    node->quoted = original->quoted;
    node->place = original->place;
    node->weight = original->weight;
    for (guint i = 0; i < original->count; i++)
        append_child(node, original->children[i]);
    return node;
}

static gboolean fill_text(Builder *builder, Node *node)
{
    const char *text = (const char *)builder->event.data.scalar.value;
    gsize length = builder->event.data.scalar.length;
    if (strlen(text) != length)
        return fail(builder, node->place, "remove it", "the text holds a NUL character");
    node->text = g_string_chunk_insert_len(builder->tree->strings, text, (gssize)length);
    node->quoted = builder->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
                   builder->event.data.scalar.tag != NULL;
    return add_weight(builder, length);
}

static Node *build(Builder *builder, const char *name, guint depth);

static gboolean fill_list(Builder *builder, Node *list, guint depth)
{
    while (advance(builder)) {
        if (builder->event.type == YAML_SEQUENCE_END_EVENT)
            return TRUE;
        Node *item = build(builder, list->name, depth + 1);
        if (item == NULL)
            return FALSE;
        append_child(list, item);
    }
    return FALSE;
}

/* The mapping's own keys win, then those of the earlier source. */
static gboolean merge(Builder *builder, Node *map, Node *sources)
{
    gboolean several = sources->kind == NODE_LIST;
    for (guint i = 0; i < (several ? sources->count : 1); i++) {
        const Node *source = several ? sources->children[i] : sources;
        if (source->kind != NODE_MAP)
            return fail(builder, sources->name_place, "write <<: *anchor, or <<: [*one, *two]",
                        "only mappings can be merged");
        for (guint j = 0; j < source->count; j++) {
            if (node_get(map, source->children[j]->name) == NULL)
                append_child(map, source->children[j]);
        }
    }
    return TRUE;
}

static gboolean fill_map(Builder *builder, Node *map, guint depth)
{
    Node *merged = NULL;
    while (advance(builder)) {
        if (builder->event.type == YAML_MAPPING_END_EVENT)
            return merged == NULL || merge(builder, map, merged);
        const Node *key = build(builder, "", depth + 1);
        if (key == NULL)
            return FALSE;
        if (key->kind != NODE_TEXT)
            return fail(builder, key->place, QUOTE_IT, "a key must be text");
        gboolean merges = !key->quoted && strcmp(key->text, "<<") == 0;
        const Node *earlier = merges ? merged : node_get(map, key->text);
        if (earlier != NULL)
            return fail(builder, key->place, "remove one of them, or join the two",
                        "duplicate key '%.80s', first given on line %u", key->text,
                        earlier->name_place.line);
        Node *value = advance(builder) ? build(builder, key->text, depth + 1) : NULL;
        if (value == NULL)
            return FALSE;
        value->name_place = key->place;
        if (merges)
            merged = value;
        else
            append_child(map, value);
    }
    return FALSE;
}

static Node *build_written(Builder *builder, const char *name, guint depth)
{
    const yaml_event_t *event = &builder->event;
    NodeKind kind = NODE_TEXT;
    const yaml_char_t *anchor = event->data.scalar.anchor;
    const yaml_char_t *tag = event->data.scalar.tag;
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        kind = NODE_LIST;
        anchor = event->data.sequence_start.anchor;
        tag = event->data.sequence_start.tag;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        kind = NODE_MAP;
        anchor = event->data.mapping_start.anchor;
        tag = event->data.mapping_start.tag;
    }
    /* Dropping the "!" of `run: ! grep x` would turn its meaning around. */
    if (tag != NULL && !g_str_has_prefix((const char *)tag, "tag:yaml.org,2002:")) {
        fail(builder, here(builder), QUOTE_IT, "YAML takes a leading '%.80s' for a tag", tag);
        return NULL;
    }
    char *label =
        anchor != NULL ? g_string_chunk_insert(builder->tree->strings, (const char *)anchor) : NULL;
    gsize weight_before = builder->weight;
    Node *node = node_new(builder, kind);
    node->name = name;
    gboolean filled =
        add_weight(builder, NODE_WEIGHT) && (kind == NODE_TEXT   ? fill_text(builder, node)
                                             : kind == NODE_LIST ? fill_list(builder, node, depth)
                                                                 : fill_map(builder, node, depth));
    node->weight = builder->weight - weight_before;
    if (label != NULL)
        g_hash_table_insert(builder->anchors, label, node);
    return filled ? node : NULL;
}

static Node *build(Builder *builder, const char *name, guint depth)
{
    if (depth > DEEPEST_NESTING) {
        fail(builder, here(builder), "look for a bracket that is never closed",
             "the file is nested over %d levels deep", DEEPEST_NESTING);
        return NULL;
    }
    if (builder->event.type != YAML_ALIAS_EVENT)
        return build_written(builder, name, depth);
    Node *node = build_alias(builder);
    if (node != NULL)
        node->name = name;
    return node;
}

/* Blank documents, as around a stray "---", do not count. */
static gboolean build_documents(Builder *builder)
{
    Node *root = node_new(builder, NODE_TEXT);
    root->text = "";
    while (advance(builder)) {
        if (builder->event.type == YAML_STREAM_END_EVENT) {
            builder->tree->root = root;
            return TRUE;
        }
        if (builder->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        NodePlace start = here(builder);
        Node *document = advance(builder) ? build(builder, builder->file, 0) : NULL;
        if (document == NULL)
            return FALSE;
        if (node_is_blank(root))
            root = document;
        else if (!node_is_blank(document))
            return fail(builder, start, "remove the '---' line",
                        "the file holds a second YAML document");
    }
    return FALSE;
}

static gboolean put_joined(const GMatchInfo *match, GString *out, gpointer unused G_GNUC_UNUSED)
{
    g_autofree char *high = g_match_info_fetch(match, 1);
    g_autofree char *low = g_match_info_fetch(match, 2);
    guint64 bits = (g_ascii_strtoull(high, NULL, 16) & 0x3FF) << 10 |
                   (g_ascii_strtoull(low, NULL, 16) & 0x3FF);
    g_string_append_unichar(out, (gunichar)(0x10000 + bits));
    return FALSE;
}

/* YAML reads all of JSON, but for a character that is escaped as two surrogates. */
static void join_surrogates(char **json, gsize *length)
{
    g_autoptr(GRegex) pair =
        regex_new("\\\\\\\\(*SKIP)(*F)|\\\\u(d[89ab][0-9a-f]{2})\\\\u(d[c-f][0-9a-f]{2})",
                  G_REGEX_CASELESS, NULL);
    g_autofree char *written = *json;
    *json = g_regex_replace_eval(pair, written, (gssize)*length, 0, 0, put_joined, NULL, NULL);
    *length = strlen(*json);
}

NodeTree *node_tree_read(const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *bytes = text_read_file(path, TEXT_SMALL_FILE_LIMIT, &length, error);
    if (bytes == NULL)
        return NULL;
    if (g_str_has_suffix(path, ".json") && strlen(bytes) == length)
        join_surrogates(&bytes, &length);
    g_autoptr(NodeTree) tree = g_new0(NodeTree, 1);
    tree->nodes = g_ptr_array_new_with_free_func(node_free);
    tree->strings = g_string_chunk_new(4096);
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Builder builder = {.tree = tree,
                       .file = g_string_chunk_insert(tree->strings, path),
                       .bytes = bytes,
                       .anchors = anchors,
                       .error = error};
    yaml_parser_initialize(&builder.parser);
    yaml_parser_set_input_string(&builder.parser, (const guchar *)bytes, length);
    gboolean built = build_documents(&builder);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    return built ? g_steal_pointer(&tree) : NULL;
}

void node_tree_free(NodeTree *tree)
{
    if (tree == NULL)
        return;
    g_ptr_array_unref(tree->nodes);
    g_string_chunk_free(tree->strings);
    g_free(tree);
}

Node *node_tree_root(const NodeTree *tree)
{
    return tree->root;
}
