/* Code in which a mutant would say nothing about the tests. */
#include "source/sites/search.h"

#include "base/regex.h"

#include <string.h>

enum {
    HEAD_BYTES = 160
};

/* How a statement starts that logs, asserts, gives up, reserves or frees memory, or does nothing.
 */
static const char QUIET[] =
    "(?:await\\s+|defer\\s+|\\(void\\)\\s*)?(?:"
    /* log.info(…), self._logger.debug(…), console.log(…), log::warn!(…) */
    "(?:[\\w$#]+(?:\\(\\))?(?:[?!]?\\.|->|::))*?(?i:[_#$]*(?:[mgs]_?)?(?:log|\\w*logger|logging|"
    "console|spdlog|tracing|logrus|klog|glog|debug|trace)(?:\\([^()]*\\))?[?!]?\\s*(?:\\.|->|::)"
    "(?:log|debug|info|warn|err|trace|exception|critical|fatal|panic|print|verbose|fine|severe|"
    "notice|with|at[A-Z]|assert))"
    "|(?:System\\.Diagnostics\\.)?(?:Debug|Trace)\\.\\w|Log\\.[vdiwe]\\(|System\\.err\\."
    "|[\\w.]+\\.printStackTrace\\(|logging\\.getLogger\\("
    /* log_warn(…), LOG(INFO) << …, info!(…) */
    "|(?:\\w+_)?(?i:log_?(?:debug|info|warn|err|trace|fatal|msg|message|printf)\\w*)\\s*\\("
    "|(?:[A-Z]*_)?[DVP]?LOG(?:_\\w+|[FVDIWE])?\\s*\\(|(?:[Ll]og|syslog|perror|warn|warning|info|"
    "debug|debugPrint\\w*)"
    "\\s*\\("
    "|(?:trace|debug|info|warn|error|eprint|eprintln|dbg)!"
    "|g_(?:debug|info|message|warning|critical|error)\\s*\\(|(?:std::)?c(?:err|log)\\b"
    "|fprintf\\s*\\(\\s*stderr|fmt\\.Fprint\\w*\\(os\\.Stderr"
    "|print\\(.*file=sys\\.stderr"
    "|(?:g_assert\\w*|(?:debug_|static_)?assert(?:_eq|_ne)?!?)\\s*\\(|(?:\\w+_)?ASSERT\\w*\\s*\\(|"
    "DCHECK"
    "|g_return_(?:val_)?if_|(?:panic|unreachable|todo|unimplemented)!?\\("
    "|(?:\\w+_)?(?:free|unref)\\s*\\(|delete\\b(?!.*[.\\[(])|[\\w.>-]+(?:\\.|->)reserve\\("
    "|(?:g_\\w+_set_(?:clear|free)_func|va_end)\\s*\\("
    "|GC\\.(?:SuppressFinalize|KeepAlive)|super\\s*\\((?!\\)\\.)|_ = \\w+\\s*(?:;|$))";

/* A call whose numbers or flags only tune speed. */
static const char TUNING_CALLS[] = "%ConfigureAwait %with_capacity %ensureCapacity %EnsureCapacity";
static const char SIZED_TYPES[] = "StringBuilder StringBuffer List<% Dictionary<% HashSet<% "
                                  "ArrayList<% HashMap<%";

gboolean starts_quietly(const FlatTree *tree, Span span)
{
    static GRegex *quiet;
    if (span.first == NULL)
        return FALSE;
    if (g_once_init_enter(&quiet))
        g_once_init_leave(&quiet, regex_new(QUIET, G_REGEX_ANCHORED, NULL));
    return g_regex_match_full(quiet, tree->text + span.first->start,
                              MIN(span.last->end - span.first->start, HEAD_BYTES), 0, 0, NULL,
                              NULL);
}

static gboolean is_quiet(const FlatTree *tree, const Node *statement)
{
    return (node_has(statement, ROLE_SIMPLE) || node_is(statement, "macro_invocation")) &&
           starts_quietly(tree, span_of(statement));
}

/* An `if` with no `else`, around nothing but quiet statements. */
static gboolean guards_quiet_code(const FlatTree *tree, const Node *branch)
{
    const Node *body = node_field(branch, "consequence");
    if (body == NULL || body->next != NULL || !node_is(branch, "if_%"))
        return FALSE;
    const Node *statement = node_has(body, ROLE_BLOCK) ? block_first(body) : body;
    for (; statement != NULL; statement = node_named(statement->next)) {
        /* Whether to give up is worth a test, unlike the words for it. */
        if (!is_quiet(tree, statement) ||
            node_says(tree, statement, "panic% log.Fatal% log.Panic% g_error%"))
            return FALSE;
    }
    Span condition = condition_of(branch);
    return condition.first != NULL && span_find(condition, ROLE_ASSIGNMENT) == NULL;
}

static gboolean is_never_tested(const FlatTree *tree, const Node *branch)
{
    return node_says(tree, condition_of(branch).first,
                     "__name__% TYPE_CHECKING typing.TYPE_CHECKING require.main%");
}

static gboolean is_tuning(const FlatTree *tree, const Node *node)
{
    if (!node_has(node, ROLE_NUMBER) && !node_has(node, ROLE_BOOLEAN))
        return FALSE;
    const Node *argument = node_is(node->parent, "argument") ? node->parent : node;
    const Node *list = argument->parent;
    if (!node_is(list, "argument_list arguments"))
        return FALSE;
    if (node_says(tree, list->previous, "make"))
        return node_says(tree, node_named(list->child), "map[%") ||
               (node_named(argument->next) == NULL && argument->previous->previous != NULL &&
                argument->previous->previous != node_named(list->child));
    /* A terminator, or zeroed memory, that nothing asked for. */
    if (node_says(tree, list->previous, "g_array_new g_array_sized_new"))
        return node_says(tree, node, "FALSE");
    return node_says(tree, list->previous, TUNING_CALLS) ||
           (node_is(list->parent, "object_creation_expression") &&
            node_says(tree, list->previous, SIZED_TYPES));
}

static gboolean has_test_attribute(const FlatTree *tree, const Node *item)
{
    for (item = item->previous; item != NULL && strcmp(item->type, "attribute_item") == 0;
         item = item->previous) {
        if (node_says(tree, item, "#[cfg(test)] #[cfg(all(test,% #[test] %::test] #[bench]") ||
            node_says(tree, node_named(item->child)->child, "%::test rstest test_case"))
            return TRUE;
    }
    return FALSE;
}

gboolean is_left_out(const Search *search, const Node *node)
{
    const FlatTree *tree = search->tree;
    if (node_has(node, ROLE_OPAQUE) || is_quiet(tree, node) || is_tuning(tree, node))
        return TRUE;
    if (node_has(node, ROLE_BRANCH))
        return guards_quiet_code(tree, node) || is_never_tested(tree, node);
    if (node->field[0] != '\0' && node->parent != NULL &&
        (list_has("size length", node->field, strlen(node->field)) ||
         (strcmp(node->field, "condition") == 0 && node_is(node->parent, "preproc_%"))))
        return TRUE;
    if (node_has(node, ROLE_DECLARATOR))
        return node_says(tree, node->child, "serialVersionUID __version__ __slots__");
    return flat_tree_is_in(tree, LANGUAGE_RUST) && !node_is(node, "attribute_item") &&
           has_test_attribute(tree, node);
}

gboolean is_test_code(const FlatTree *tree)
{
    static const char marks[] = "Test TestCase TestFixture TestMethod TestClass Fact Theory "
                                "UnityTest ParameterizedTest";
    static const char macros[] = "TEST TEST_F TEST_P TYPED_TEST TEST_CASE SCENARIO";
    for (const Node *node = tree->nodes; node < tree->end; node++) {
        if (node_has(node, ROLE_OPAQUE) &&
            (node_says(tree, node, "#![cfg(test)]") ||
             (node_is(node, "attribute_list") &&
              node_says(tree, node_field(node_named(node->child), "name"), marks))))
            return TRUE;
        if (node->function != NULL && node_is(node->parent, "marker_annotation") &&
            node_says(tree, node, marks))
            return TRUE;
        if (flat_tree_is_in(tree, LANGUAGE_CPP) && node_is(node->next, "%_list") &&
            node_says(tree, node, macros))
            return TRUE;
    }
    return FALSE;
}

static gboolean same_text(const FlatTree *tree, const Node *a, const Node *b)
{
    a = node_unwrap(a);
    b = node_unwrap(b);
    return a != NULL && b != NULL && a->end - a->start == b->end - b->start &&
           memcmp(tree->text + a->start, tree->text + b->start, a->end - a->start) == 0;
}

static gboolean same_pair(const FlatTree *tree, const Node *comparison, const Node *a,
                          const Node *b)
{
    const Node *left = comparison->child, *right = node_last_child(comparison);
    return (same_text(tree, left, a) && same_text(tree, right, b)) ||
           (same_text(tree, left, b) && same_text(tree, right, a));
}

/* The one thing in a branch's body, past blocks and statements. */
static const Node *sole_expression(const Node *body)
{
    while (node_has(body, ROLE_BLOCK) || node_is(body, "expression_statement else_clause")) {
        const Node *first = node_named(body->child);
        if (first == NULL || node_named(first->next) != NULL)
            return NULL;
        body = first;
    }
    return body;
}

gboolean picks_extreme(const FlatTree *tree, const Node *comparison)
{
    const Node *branch = comparison->parent;
    while (node_is(branch, "parenthesized_expression condition_clause"))
        branch = branch->parent;
    if (!node_has(branch, ROLE_BRANCH))
        return FALSE;
    const Node *consequence = node_field(branch, "consequence");
    const Node *alternative = node_field(branch, "alternative");
    if (consequence == NULL)
        return same_pair(tree, comparison, branch->child, node_last_child(branch));
    const Node *chosen = sole_expression(consequence);
    if (alternative == NULL && node_has(chosen, ROLE_ASSIGNMENT))
        return node_child(chosen, "=") != NULL &&
               same_pair(tree, comparison, chosen->child, node_last_child(chosen));
    const Node *other = sole_expression(alternative != NULL ? alternative : branch->next);
    if (node_has(chosen, ROLE_RETURN) && node_has(other, ROLE_RETURN))
        return same_pair(tree, comparison, node_named(chosen->child), node_named(other->child));
    return alternative != NULL && same_pair(tree, comparison, chosen, other);
}
