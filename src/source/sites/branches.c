#include "source/sites/branches.h"

#include <string.h>

typedef struct {
    const FlatTree *tree;
    MutantFile *file;
    GArray *stretches;
    GPtrArray *open; /* MutantBranch *, from the outermost. */
} Reading;

static void branch_free(gpointer data)
{
    g_free(((MutantBranch *)data)->condition);
    g_free(data);
}

static void start_stretch(Reading *reading, guint32 start)
{
    const GPtrArray *open = reading->open;
    Stretch stretch = {start, open->len > 0 ? open->pdata[open->len - 1] : NULL};
    g_array_append_val(reading->stretches, stretch);
}

static void open_branch(Reading *reading, guint32 start, guint32 probe_at, const char *probe)
{
    const char *text = reading->tree->text + start;
    MutantBranch *branch = g_new0(MutantBranch, 1);
    branch->condition = g_strchomp(g_strndup(text, strcspn(text, "\n")));
    branch->line = flat_tree_line(reading->tree, start);
    branch->probe_at = probe_at;
    branch->probe = probe;
    g_ptr_array_add(reading->file->branches, branch);
    g_ptr_array_add(reading->open, branch);
    start_stretch(reading, start);
}

static void close_branch(Reading *reading, guint32 end)
{
    if (reading->open->len > 0)
        g_ptr_array_set_size(reading->open, (int)reading->open->len - 1);
    start_stretch(reading, end);
}

guint32 branches_end_of_directive(const FlatTree *tree, guint32 start)
{
    const char *at = tree->text + start;
    for (; *at != '\0' && *at != '\n'; at++) {
        if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n") - 1;
        else if (at[0] == '/' && at[1] == '*' && strstr(at + 2, "*/") != NULL)
            at = strstr(at + 2, "*/") + 1;
        else if (at[0] == '\\' && at[1 + (at[1] == '\r')] == '\n')
            at += 1 + (at[1] == '\r');
    }
    return (guint32)(at - tree->text) + (*at == '\n');
}

/* By tokens, since a directive in the middle of a statement gets no node of its own. */
static void read_directives(Reading *reading)
{
    const FlatTree *tree = reading->tree;
    for (const Node *node = tree->nodes; node < tree->end;) {
        const char *text = tree->text + node->start;
        if (*text == '#' && node->child == NULL && node->end > node->start) {
            const char *word = text + 1 + strspn(text + 1, " \t");
            gboolean is_other = g_str_has_prefix(word, "el");
            if (is_other || g_str_has_prefix(word, "endif"))
                close_branch(reading, node->start);
            if (is_other || g_str_has_prefix(word, "if"))
                open_branch(reading, node->start, branches_end_of_directive(tree, node->start),
                            "#error left out of this build\n");
        }
        node = node_has(node, ROLE_STRING) ? node->after : node + 1;
    }
}

static void read_attributes(Reading *reading)
{
    const FlatTree *tree = reading->tree;
    g_autoptr(GPtrArray) guarded = g_ptr_array_new();
    for (const Node *node = tree->nodes; node < tree->end; node++) {
        for (; guarded->len > 0; g_ptr_array_set_size(guarded, (int)guarded->len - 1)) {
            const Node *item = guarded->pdata[guarded->len - 1];
            if (item->end > node->start)
                break;
            close_branch(reading, item->end);
        }
        if (!node_says(tree, node, "#[cfg(%") || !node_is(node, "attribute_item") ||
            !node_is(node->parent, "source_file declaration_list block"))
            continue;
        const Node *item = node;
        while (node_is(item, "attribute_item"))
            item = item->next;
        if (item == NULL)
            continue;
        /* The probe takes the attributes up to here for itself, and with them their conditions. */
        open_branch(reading, node->start, node->end, NULL);
        g_autofree char *attribute = span_text(tree, span_of(node));
        g_autofree char *probe = g_strconcat(" compile_error!(\"left out\"); ", attribute, NULL);
        ((MutantBranch *)reading->open->pdata[reading->open->len - 1])->probe =
            g_intern_string(probe);
        g_ptr_array_add(guarded, (gpointer)item);
    }
}

static void read_build_constraint(Reading *reading)
{
    static const char systems[] =
        "%_windows.go %_linux.go %_darwin.go %_freebsd.go %_openbsd.go %_netbsd.go %_plan9.go "
        "%_js.go %_wasm.go %_android.go %_ios.go %_solaris.go %_amd64.go %_arm64.go %_arm.go "
        "%_386.go %_s390x.go %_ppc64le.go %_riscv64.go";
    const FlatTree *tree = reading->tree;
    const Node *package = node_child(tree->nodes, "package_clause");
    const char *path = reading->file->path;
    const char *line = package ? g_strstr_len(tree->text, package->start, "//go:build ") : NULL;
    if (line == NULL && !list_has(systems, path, strlen(path)))
        return;
    open_branch(reading, line != NULL ? (guint32)(line - tree->text) : 0, tree->source->length,
                "\nvar _ int = \"left out of this build\"\n");
    if (line == NULL) {
        MutantBranch *branch = reading->open->pdata[0];
        g_free(branch->condition);
        branch->condition = g_strconcat("the suffix ", strrchr(path, '_'), NULL);
    }
}

GArray *branches_find(const FlatTree *tree, MutantFile *file)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    Reading reading = {tree, file, g_array_new(FALSE, FALSE, sizeof(Stretch)), open};
    file->branches = g_ptr_array_new_with_free_func(branch_free);
    if (tree->dialect->has_preprocessor)
        read_directives(&reading);
    else if (flat_tree_is_in(tree, LANGUAGE_RUST))
        read_attributes(&reading);
    else if (flat_tree_is_in(tree, LANGUAGE_GO))
        read_build_constraint(&reading);
    return reading.stretches;
}
