#include "mutation/red/sides.h"

#include "base/glob.h"
#include "base/regex.h"
#include "mutation/red/graft.h"
#include "mutation/rewrite.h"
#include "os/file.h"
#include "tree/committed.h"
#include "tree/file_role.h"
#include "tree/path.h"

#include <string.h>

typedef struct {
    GRegex *support, *build;
} Habits;

/* What file_is_test() leaves out, since it holds nothing to mutate or no test. */
static const char SUPPORT[] =
    "(?i)(^|/)(test[-_]?(data|utils?|helpers?|support|common|fixtures)(/|\\.\\w+$)"
    "|(__)?(fixtures|snapshots|goldens?)(__)?/)|\\.(snap|bats|golden)$|_(spec|test)\\.rb$"
    "|(^|/)test[-_][^/]*\\.(ba)?sh$";
/* These name the tests and what they depend on. */
static const char BUILD[] =
    "(^|/)(CMakeLists\\.txt|(GNUm|[Mm])akefile(\\.am)?|meson\\.build|pom\\.xml|Cargo\\.toml"
    "|go\\.(mod|sum|work)|package(-lock)?\\.json|pnpm-[^/]*\\.yaml|[tj]sconfig[^/]*\\.json"
    "|pyproject\\.toml|setup\\.cfg|(pytest|tox)\\.ini|requirements[^/]*\\.txt|pubspec\\.yaml"
    "|Packages/(manifest|packages-lock)\\.json|global\\.json|libs\\.versions\\.toml)$"
    "|\\.(cmake|mk|lock|[cfv][sb]proj|slnx?|props|targets|runsettings|asmdef|gradle(\\.kts)?)$";

static gboolean is_in(const char *path, LanguageId language)
{
    return language_for_path(path) == language_get(language);
}

static Side side_of(const Branch *branch, const Habits *habits, const BranchFile *file)
{
    g_autofree char *path = g_strdup(file->change->path);
    /* Unity's record of a file goes where the file goes. */
    if (g_str_has_suffix(path, ".meta"))
        *strrchr(path, '.') = '\0';
    if (glob_match_any(branch->request->support, path))
        return SIDE_TESTS;
    gboolean is_forced = glob_match_any(branch->request->production, path);
    if (!is_forced && (file_is_test(path) || g_regex_match(habits->support, path, 0, NULL)))
        return SIDE_TESTS;
    if (is_in(path, LANGUAGE_RUST) && file->head != NULL && file->base != NULL &&
        graft_has_tests(file->head))
        return SIDE_SHARED;
    if (is_forced || (is_in(path, LANGUAGE_RUST) && !file_is_tooling(path)))
        return SIDE_PRODUCTION;
    if (file->tests->len > 0)
        return SIDE_TESTS;
    return file_is_tooling(path) || g_regex_match(habits->build, path, 0, NULL) ? SIDE_BUILD
                                                                                : SIDE_PRODUCTION;
}

static gboolean read_bases(const Branch *branch, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < branch->files->len; i++) {
        const BranchFile *file = branch->files->pdata[i];
        if (file->change->old_path != NULL)
            g_ptr_array_add(paths, file->change->old_path);
    }
    g_autoptr(GPtrArray) contents =
        committed_read(branch->settings->root, branch->changed->fork, paths, error);
    for (guint i = 0, next = 0; contents != NULL && i < branch->files->len; i++) {
        BranchFile *file = branch->files->pdata[i];
        if (file->change->old_path != NULL)
            file->base = g_bytes_ref(contents->pdata[next++]);
    }
    return contents != NULL;
}

/* Links and submodules stay as they are, and so do the settings that say how to run the tests. */
static gboolean can_go_back(const Branch *branch, const ChangedFile *change)
{
    g_autofree char *path = g_canonicalize_filename(change->path, branch->settings->root);
    OsFileInfo info;
    return g_strcmp0(path, branch->settings->file) != 0 &&
           !g_str_equal(change->path, SETTINGS_FILE_NAME) &&
           (os_file_info(path, false, &info) != 0 || info.kind == OS_FILE_REGULAR);
}

static void prepare_given(BranchFile *file)
{
    if (file->side == SIDE_SHARED) {
        file->given = graft_tests(file->head, file->change->old_path, file->base, &file->shift);
        for (guint32 i = 0; file->given != NULL && i < file->shift; i++)
            file->line_shift += file->given->text[i] == '\n';
        file->side = file->given != NULL ? SIDE_SHARED : SIDE_PRODUCTION;
    } else if (file->side == SIDE_TESTS) {
        file->given = file->head;
    }
}

gboolean sides_read(Branch *branch, GError **error)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < branch->changed->files->len; i++) {
        const ChangedFile *change = branch->changed->files->pdata[i];
        if (!can_go_back(branch, change))
            continue;
        BranchFile *file = g_new(BranchFile, 1);
        *file = (BranchFile){change, .tests = g_ptr_array_new(), .splices = splices_new()};
        g_ptr_array_add(branch->files, file);
        g_hash_table_insert(by_path, change->path, file);
        if (!change->deleted)
            file->head = source_read_any(branch->settings->root, change->path, NULL);
    }
    if (!read_bases(branch, error))
        return FALSE;
    for (guint i = 0; i < branch->discovery->tests->len; i++) {
        SourceTest *test = branch->discovery->tests->pdata[i];
        BranchFile *file = g_hash_table_lookup(by_path, test->file);
        if (file != NULL && file->head != NULL)
            g_ptr_array_add(file->tests, test);
    }
    g_autoptr(GRegex) support = regex_new(SUPPORT, 0, NULL);
    g_autoptr(GRegex) build = regex_new(BUILD, 0, NULL);
    for (guint i = 0; i < branch->files->len; i++) {
        BranchFile *file = branch->files->pdata[i];
        file->side = side_of(branch, &(Habits){support, build}, file);
        prepare_given(file);
    }
    return TRUE;
}

void branch_file_free(gpointer data)
{
    BranchFile *file = data;
    if (file->given != file->head)
        source_free(file->given);
    source_free(file->head);
    g_bytes_unref(file->base);
    g_ptr_array_unref(file->tests);
    g_array_unref(file->splices);
    g_free(file);
}

gboolean branch_file_is_one_test(const BranchFile *file)
{
    return file->side == SIDE_TESTS && file->head != NULL && file->tests->len == 0 &&
           regex_finds("(?i)^(?!test[-_]?(util|helper|support|common))"
                       "(.*(test|spec).*\\.(c|cc|cpp|cxx|(ba)?sh|ps1|rb|php|pl|lua|kt|swift"
                       "|scala|fs|exs|zig)|.*\\.(bats|t))$",
                       path_name(file->change->path));
}

gboolean branch_file_gives(const BranchFile *file, const SourceTest *test)
{
    guint32 start = test->definition.start;
    return file->given != NULL && file->given->text[file->shift + start] == file->head->text[start];
}

/* What stands in for a file that the base lacks; NULL is no file. A build that lists its sources
 * still finds an empty one, and then only what uses its contents fails. */
static GBytes *stand_in_for(const BranchFile *file)
{
    const char *path = file->change->path;
    const char *text = file->head != NULL ? file->head->text : "";
    gboolean is_program = regex_finds("(?m)^(int|(pub |async )*fn)\\s+main\\s*\\(", text);
    const char *content = NULL;
    if (is_in(path, LANGUAGE_C) || is_in(path, LANGUAGE_CPP))
        content = is_program ? "int main(void) { return 1; }\n" : "extern int proctor_absent;\n";
    else if (is_in(path, LANGUAGE_RUST) && is_program)
        content = "fn main() {}\n";
    else if (is_in(path, LANGUAGE_CSHARP) ||
             (is_in(path, LANGUAGE_RUST) &&
              (file->side == SIDE_TESTS || g_str_has_suffix(path, "lib.rs"))))
        content = "\n";
    return content != NULL ? g_bytes_new_static(content, strlen(content)) : NULL;
}

static gboolean was_renamed(const ChangedFile *change)
{
    return change->old_path != NULL && !g_str_equal(change->old_path, change->path);
}

/* Takes `content`, which goes to the file's path at the base. */
static void put_back(GHashTable *contents, const BranchFile *file, GBytes *content)
{
    const ChangedFile *change = file->change;
    /* Another file may have had this path at the base. */
    if (!change->deleted && !g_hash_table_contains(contents, change->path))
        g_hash_table_insert(contents, change->path, stand_in_for(file));
    if (content != NULL)
        g_hash_table_insert(contents, change->old_path, content);
}

static GBytes *base_of(const BranchFile *file)
{
    return file->base != NULL ? g_bytes_ref(file->base) : NULL;
}

/* Taking tests out leaves helpers unused. TypeScript must keep its checks, and its lines. */
static GBytes *content_given(const BranchFile *file)
{
    g_autoptr(GBytes) content = rewrite_apply(file->given, file->splices);
    gboolean is_typescript =
        is_in(file->given->path, LANGUAGE_TYPESCRIPT) || is_in(file->given->path, LANGUAGE_TSX);
    return file->splices->len > 0 && !is_typescript ? rewrite_lenient(file->given, content)
                                                    : g_steal_pointer(&content);
}

GArray *sides_edits(const Branch *branch)
{
    g_autoptr(GHashTable) contents =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < branch->files->len; i++) {
        const BranchFile *file = branch->files->pdata[i];
        /* A test file's old name may be known to no build file now. */
        gboolean is_lost = file->side == SIDE_TESTS && was_renamed(file->change);
        if (file->side == SIDE_PRODUCTION || file->is_withdrawn ||
            (file->side == SIDE_BUILD && branch->reverts_build))
            put_back(contents, file, is_lost ? NULL : base_of(file));
        else if (file->side == SIDE_SHARED)
            put_back(contents, file, content_given(file));
        /* Even if it is unchanged: a trial knows a compiler's error by the edited file's name. */
        else if (file->given != NULL && file->given->language != NULL)
            g_hash_table_insert(contents, file->change->path, content_given(file));
    }
    GArray *edits = trial_edits_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, contents);
    for (gpointer path, content; g_hash_table_iter_next(&each, &path, &content);)
        trial_edits_add(edits, path, content != NULL ? g_bytes_ref(content) : NULL);
    return edits;
}
