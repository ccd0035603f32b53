#include "source/discovery/calls.h"

#include "source/discovery/values.h"
#include "source/syntax.h"
#include "tree/path.h"

#include <string.h>

/* A name holds all the names around it, so depth costs its square. */
enum {
    DEEPEST_GROUPS = 100,
    LONGEST_SPELLING = 200
};

/* What holds for all that is declared before `end`. */
typedef struct {
    guint32 end;
    const char *path; /* The groups' names; NULL outside any. */
    SourceTest shared;
    guint32 own_function; /* Where the function that the group's call was given starts. */
    guint groups;
    gboolean in_test;
} Scope;

const char *calls_file_name(Unit *unit, const char *manifest)
{
    const Suite *suite = unit_suites(unit)[0];
    g_autofree char *folder = suite != NULL
                                  ? search_suite_folder(unit->search, suite)
                                  : search_folder_with(unit->search, unit->path, manifest);
    const char *inside = folder != NULL ? path_below(folder, unit->path) : NULL;
    return unit_text(unit, inside != NULL ? inside : unit->path, -1);
}

static void add_tags(const CallReader *reader, const char *options, SourceTest *test)
{
    LanguageId language = reader->unit->language->id;
    g_autoptr(GPtrArray) written = values_listed(options, language, "tags");
    if (written->len == 0)
        return;
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < written->len; i++) {
        char *tag = value_evaluate(written->pdata[i], language, NULL, NULL);
        g_ptr_array_add(tags, tag != NULL ? tag : g_strdup(written->pdata[i]));
    }
    for (const char *const *tag = test->categories; *tag != NULL; tag++)
        g_ptr_array_add(tags, g_strdup(*tag));
    test->categories = unit_list(reader->unit, tags);
}

/* An option that is computed, such as `skip: isWindows`, does not always hold. */
static gboolean is_set(const CallReader *reader, const char *options, const char *key,
                       const char **reason)
{
    g_autofree char *text = value_at(options, reader->unit->language->id, key, 0);
    g_autofree char *value = value_evaluate(text, reader->unit->language->id, NULL, NULL);
    if (value != NULL && reason != NULL)
        *reason = unit_text(reader->unit, value, -1);
    return value != NULL || g_strcmp0(text, "true") == 0;
}

static void apply_call(const CallReader *reader, const Call *call, SourceTest *test)
{
    SourceTestFlags flags = call->flags;
    if (call->options != NULL) {
        add_tags(reader, call->options, test);
        if (is_set(reader, call->options, "skip", &test->skip_reason))
            flags |= TEST_SKIPPED;
        if (is_set(reader, call->options, "only", NULL) ||
            is_set(reader, call->options, "solo", NULL))
            flags |= TEST_FOCUSED;
    }
    if (flags & (TEST_SKIPPED | TEST_FOCUSED))
        test->mark_line = outline_line(reader->outline, call->range.start);
    test->flags |= flags;
}

static const char *read_title(const CallReader *reader, TSNode node, SourceTest *test)
{
    g_autofree char *text = syntax_text(reader->outline->file, node);
    g_autofree char *title = value_evaluate(text, reader->unit->language->id, NULL, NULL);
    if (title != NULL)
        return unit_text(reader->unit, title, -1);
    test->flags |= TEST_NAME_GENERATED;
    gsize length = strlen(text);
    gboolean is_quoted = length >= 2 && strchr("'\"`", text[0]) && text[length - 1] == text[0] &&
                         !syntax_is(node, "binary_expression");
    length = MIN(length - (is_quoted ? 2 : 0), (gsize)LONGEST_SPELLING);
    return unit_text(reader->unit, g_strdelimit(text, "\r\n", ' ') + is_quoted, (gssize)length);
}

static void add_test(const CallReader *reader, const Call *call, const Scope *outer,
                     const Scope *own, const char *title)
{
    Unit *unit = reader->unit;
    SourceTest test =
        unit_place(unit, reader->outline, call->range, call->bracket, syntax_range(call->body));
    test.flags = own->shared.flags;
    test.categories = own->shared.categories;
    test.skip_reason = own->shared.skip_reason;
    test.mark_line = own->shared.mark_line;
    test.framework = reader->framework;
    test.name = unit_join(unit, reader->file_name, "::", own->path);
    /* Where names are joined by a space, they cannot be taken apart again. */
    gboolean has_parts = g_str_equal(reader->dialect->separator, "::");
    test.short_name = has_parts ? title : own->path;
    test.fixture = has_parts && outer->path != NULL
                       ? unit_join(unit, reader->file_name, "::", outer->path)
                       : reader->file_name;
    unit_add(unit, &test);
}

/* Whether `scope` is now one of its own. */
static gboolean enter_construct(const CallDialect *dialect, TSNode node, Scope *scope)
{
    const char *type = ts_node_type(node);
    SourceTestFlags flags = 0;
    if (g_strv_contains(dialect->loops, type))
        flags = TEST_PARAMETERISED;
    else if (g_strv_contains(dialect->conditions, type))
        flags = TEST_CONDITIONAL;
    /* A function of the project's may be called any number of times, within any group. */
    else if (g_strv_contains(dialect->functions, type) &&
             ts_node_start_byte(node) != scope->own_function)
        flags = TEST_NAME_GENERATED;
    scope->end = ts_node_end_byte(node);
    gboolean adds = (flags & ~scope->shared.flags) != 0;
    scope->shared.flags |= flags;
    return adds;
}

void calls_read(CallReader *reader)
{
    Scope scope = {G_MAXUINT32, .shared.categories = unit_list(reader->unit, NULL),
                   .own_function = reader->main};
    apply_call(reader, &reader->of_file, &scope.shared);
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    g_array_append_val(scopes, scope);
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(reader->outline->file));
    guint32 skip_to = 0;
    for (TSNode before = {0}, node; syntax_walk_next(&walk, &node);) {
        if (!ts_node_is_named(node) || ts_node_start_byte(node) < skip_to) {
            syntax_walk_skip(&walk);
            continue;
        }
        while (ts_node_start_byte(node) >= g_array_index(scopes, Scope, scopes->len - 1).end)
            g_array_set_size(scopes, scopes->len - 1);
        const Scope outer = scope = g_array_index(scopes, Scope, scopes->len - 1);
        reader->in_test = outer.in_test;
        Call call = {0};
        gboolean is_call = reader->dialect->recognise(reader, node, before, &call);
        before = node;
        if (!is_call) {
            if (enter_construct(reader->dialect, node, &scope))
                g_array_append_val(scopes, scope);
            continue;
        }
        if (++scope.groups > DEEPEST_GROUPS) {
            unit_note_problem(reader->unit, 0, "groups are nested more than 100 deep");
            skip_to = call.range.end;
            continue;
        }
        apply_call(reader, &call, &scope.shared);
        const char *title = read_title(reader, call.title, &scope.shared);
        scope.path = unit_join(reader->unit, outer.path, reader->dialect->separator, title);
        scope.end = call.range.end;
        scope.own_function = syntax_range(call.body).start;
        scope.in_test |= !call.is_group;
        if (!call.is_group)
            add_test(reader, &call, &outer, &scope, title);
        if (call.is_group || call.holds_tests)
            g_array_append_val(scopes, scope);
        else if (!ts_node_has_error(node)) /* A broken test may have taken in those after it. */
            skip_to = call.range.end;
    }
}
