/* Chooses the files and lines, and searches them in parallel. */
#include "source/sites/sites.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/parallel.h"
#include "os/file.h"
#include "source/discover.h"
#include "source/sites/file_mutants.h"
#include "tree/file_role.h"
#include "tree/files.h"
#include "tree/find.h"
#include "tree/git.h"
#include "tree/path.h"

#include <string.h>

enum {
    MOST_NAMED = 3
};

static const Exclusions NO_EXCLUSIONS;

typedef enum {
    OMITTED_NOT,
    OMITTED_BY_KEY,
    OMITTED_TEST,
    OMITTED_TOOLING,
    OMITTED_GENERATED,
    OMISSION_COUNT,
} Omission;

typedef struct {
    const char *path;
    Omission omission;
    gboolean named; /* By the user, who then knows best what it is. */
    FileScope scope;
    MutationResult *found;
    guint error_line;
} Candidate;

typedef struct {
    const SitesRequest *request;
    GPtrArray *files;  /* All of the project's, and the named ones. */
    GPtrArray *places; /* char *: `paths`, from the root. */
    ChangedLines *changed;
    Discovery *discovery;
    GHashTable *tests; /* From a path to its tests. */
    GArray *candidates;
} Choice;

static void choice_clear(Choice *choice)
{
    g_clear_pointer(&choice->candidates, g_array_unref);
    g_clear_pointer(&choice->tests, g_hash_table_unref);
    g_clear_pointer(&choice->files, g_ptr_array_unref);
    g_clear_pointer(&choice->places, g_ptr_array_unref);
    changed_lines_free(choice->changed);
    discovery_free(choice->discovery);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choice, choice_clear)

static gboolean has_text(const GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

static gboolean suggest_file(const Choice *choice, const char *place, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < choice->files->len; i++) {
        if (language_for_path(choice->files->pdata[i]) != NULL)
            g_ptr_array_add(known, choice->files->pdata[i]);
    }
    g_ptr_array_add(known, NULL);
    return diag_suggest(error, place, (const char *const *)known->pdata);
}

/* A folder that is not searched, such as examples/, is when the user names it. */
static void add_unlisted_folder(Choice *choice, const char *absolute, const char *place)
{
    for (guint i = 0; i < choice->files->len; i++) {
        if (path_below(place, choice->files->pdata[i]) != NULL)
            return;
    }
    g_autoptr(GPtrArray) files = tree_list_files(absolute, &NO_EXCLUSIONS, NULL);
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(choice->files, g_strconcat(place, "/", files->pdata[i], NULL));
}

static gboolean add_place(Choice *choice, const char *typed, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(typed, NULL);
    const char *place = path_below(choice->request->root, absolute);
    if (place == NULL) {
        diag_set(error, "'%s' is outside the project at %s", typed, choice->request->root);
        return diag_next(error, "run proctor in the project that holds it, or use -C");
    }
    if (!g_file_test(absolute, G_FILE_TEST_EXISTS)) {
        diag_set(error, "there is no file or folder '%s'", typed);
        return suggest_file(choice, place, error);
    }
    if (!g_file_test(absolute, G_FILE_TEST_IS_DIR)) {
        if (language_for_path(place) == NULL) {
            diag_set(error, "'%s' is in no language that proctor can mutate", typed);
            return diag_next(error, "give files of C, C++, C#, Dart, Go, Java, JavaScript, Python, "
                                    "Rust or TypeScript; `proctor cuts` serves any language");
        }
        if (g_file_test(absolute, G_FILE_TEST_IS_SYMLINK)) {
            diag_set(error, "'%s' is a link", typed);
            return diag_next(error, "give the file that it points to");
        }
        if (!has_text(choice->files, place))
            g_ptr_array_add(choice->files, g_strdup(place));
    } else if (strcmp(place, ".") != 0) {
        add_unlisted_folder(choice, absolute, place);
    }
    g_ptr_array_add(choice->places, g_strdup(place));
    return TRUE;
}

/* A pattern that names a folder is for all below it. */
static gboolean is_matched(char *const *patterns, const char *path)
{
    g_autofree char *part = g_strdup(path);
    for (char *slash = NULL; !glob_match_any(patterns, part); *slash = '\0') {
        slash = strrchr(part, '/');
        if (slash == NULL)
            return FALSE;
    }
    return TRUE;
}

static gboolean is_in_places(const Choice *choice, const char *path)
{
    gboolean is_below = choice->places->len == 0;
    for (guint i = 0; !is_below && i < choice->places->len; i++)
        is_below = path_below(choice->places->pdata[i], path) != NULL;
    return is_below;
}

static Omission omission_of(const SitesRequest *request, const char *path)
{
    if (file_is_generated(path))
        return OMITTED_GENERATED;
    if (request->arrange)
        return OMITTED_NOT;
    gboolean has_include = request->include != NULL && request->include[0] != NULL;
    if (is_matched(request->exclude, path) || (has_include && !is_matched(request->include, path)))
        return OMITTED_BY_KEY;
    return file_is_test(path)      ? OMITTED_TEST
           : file_is_tooling(path) ? OMITTED_TOOLING
                                   : OMITTED_NOT;
}

static void choose_files(Choice *choice)
{
    choice->candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < choice->files->len; i++) {
        const char *path = choice->files->pdata[i];
        Candidate candidate = {path};
        if (choice->changed != NULL)
            candidate.scope.changed = changed_lines_find(choice->changed, path);
        if (language_for_path(path) == NULL || !is_in_places(choice, path) ||
            (choice->changed != NULL && candidate.scope.changed == NULL))
            continue;
        candidate.named = candidate.scope.even_test_code = has_text(choice->places, path);
        candidate.omission = candidate.named ? OMITTED_NOT : omission_of(choice->request, path);
        g_array_append_val(choice->candidates, candidate);
    }
}

static void choose_tests(Choice *choice)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    choice->tests =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < choice->candidates->len; i++) {
        Candidate *candidate = &g_array_index(choice->candidates, Candidate, i);
        GPtrArray *tests = g_ptr_array_new();
        candidate->scope.tests = tests;
        g_hash_table_insert(choice->tests, (char *)candidate->path, tests);
        g_ptr_array_add(paths, (char *)candidate->path);
    }
    g_ptr_array_add(paths, NULL);
    gboolean is_all = choice->changed == NULL && choice->places->len == 0;
    choice->discovery = discover_tests(choice->request->root, choice->files,
                                       is_all ? NULL : (const char *const *)paths->pdata);
    for (guint i = 0; i < choice->discovery->tests->len; i++) {
        SourceTest *test = choice->discovery->tests->pdata[i];
        GPtrArray *tests = g_hash_table_lookup(choice->tests, test->file);
        if (tests != NULL && (test->flags & (TEST_SKIPPED | TEST_EXPLICIT)) == 0)
            g_ptr_array_add(tests, test);
    }
}

static void search_file(guint index, gpointer data)
{
    const Choice *choice = data;
    Candidate *candidate = &g_array_index(choice->candidates, Candidate, index);
    candidate->found = mutation_result_new();
    g_autofree char *absolute = g_build_filename(choice->request->root, candidate->path, NULL);
    /* A mutant written through a link could land outside the project. Git lists deleted files. */
    OsFileInfo info;
    if (candidate->omission != OMITTED_NOT ||
        (candidate->scope.tests != NULL && candidate->scope.tests->len == 0) ||
        os_file_info(absolute, false, &info) != 0 || info.kind != OS_FILE_REGULAR)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(SourceFile) source = source_read(choice->request->root, candidate->path, &error);
    if (source != NULL && !candidate->named &&
        file_text_is_generated(source->text, source->length)) {
        candidate->omission = OMITTED_GENERATED;
        return;
    }
    if (source != NULL && memchr(source->text, '\0', source->length) != NULL)
        diag_set(&error, "the file is binary, or in UTF-16 with no byte order mark");
    else if (source != NULL && source_parse(source, &error))
        candidate->error_line = file_mutants_find(source, &candidate->scope, candidate->found);
    if (error != NULL)
        mutation_result_add_finding(candidate->found, "unreadable", SEVERITY_UNTRUSTED,
                                    "correct the file, or add it to `mutate.exclude`", "%s",
                                    error->message)
            ->file = g_strdup(candidate->path);
}

static void move_all(GPtrArray *into, GPtrArray *from)
{
    g_ptr_array_extend(into, from, NULL, NULL);
    g_ptr_array_set_free_func(from, NULL);
}

/* The first few of many, in words. */
typedef struct {
    GString *text;
    guint count;
} Examples;

static void examples_add(Examples *examples, const char *name)
{
    if (examples->count++ == 0)
        examples->text = g_string_new(name);
    else if (examples->count <= MOST_NAMED)
        g_string_append_printf(examples->text, ", %s", name);
}

/* NULL if there are none. */
static char *examples_end(Examples *examples)
{
    if (examples->count > MOST_NAMED)
        g_string_append_printf(examples->text, " and %u more", examples->count - MOST_NAMED);
    return examples->count > 0 ? g_string_free(examples->text, FALSE) : NULL;
}

static void gather(const Choice *choice, MutationResult *result)
{
    Examples unparsed = {0};
    for (guint i = 0; i < choice->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(choice->candidates, Candidate, i);
        move_all(result->files, candidate->found->files);
        move_all(result->mutants, candidate->found->mutants);
        move_all(result->findings, candidate->found->findings);
        mutation_result_free(candidate->found);
        if (candidate->error_line > 0) {
            g_autofree char *place =
                g_strdup_printf("%s:%u", candidate->path, candidate->error_line);
            examples_add(&unparsed, place);
        }
    }
    g_autofree char *named = examples_end(&unparsed);
    if (named != NULL)
        g_ptr_array_add(
            result->notes,
            g_strconcat("code that proctor cannot parse has no mutants: ", named, NULL));
}

/* Says why there is nothing to do, since a file may have been taken for what it is not. */
static void note_omissions(const Choice *choice, MutationResult *result)
{
    static const char *const reasons[OMISSION_COUNT] = {
        [OMITTED_BY_KEY] = "by `mutate.include` or `mutate.exclude`",
        [OMITTED_TEST] = "as test code",
        [OMITTED_TOOLING] = "as the settings of a tool",
        [OMITTED_GENERATED] = "as generated",
    };
    for (Omission omission = OMITTED_BY_KEY; omission < OMISSION_COUNT; omission++) {
        Examples paths = {0};
        for (guint i = 0; i < choice->candidates->len; i++) {
            const Candidate *candidate = &g_array_index(choice->candidates, Candidate, i);
            if (candidate->omission == omission)
                examples_add(&paths, candidate->path);
        }
        g_autofree char *named = examples_end(&paths);
        if (named != NULL)
            g_ptr_array_add(result->notes, g_strdup_printf("left out %s, unless named: %s",
                                                           reasons[omission], named));
    }
}

static char *scope_in_words(const Choice *choice)
{
    Examples places = {0};
    for (guint i = 0; i < choice->places->len; i++)
        examples_add(&places, choice->places->pdata[i]);
    g_autofree char *named = examples_end(&places);
    if (choice->changed == NULL)
        return g_strdup(named != NULL ? named : "the whole project");
    return g_strconcat("the ", choice->request->arrange ? "tests" : "lines", " changed since ",
                       choice->changed->base, named != NULL ? " in " : NULL, named, NULL);
}

static gboolean read_changes(Choice *choice, GError **error)
{
    const SitesRequest *request = choice->request;
    if (request->all || (choice->places->len > 0 && request->base == NULL))
        return TRUE;
    g_autofree char *top = git_find_top(request->root);
    if (top == NULL) {
        diag_set(error, "there are no changed lines to mutate, as this is no git working tree");
        return diag_next(error, "name the files to mutate, or use --all");
    }
    choice->changed = changed_lines_read(request->root, request->base, error);
    return choice->changed != NULL;
}

MutationResult *sites_find(const SitesRequest *request, GError **error)
{
    g_autoptr(GPtrArray) foreign = g_ptr_array_new_with_free_func(g_free);
    g_auto(Choice) choice = {
        request,
        tree_list_files(request->root, request->exclusions ? request->exclusions : &NO_EXCLUSIONS,
                        foreign),
        g_ptr_array_new_with_free_func(g_free),
    };
    for (char *const *typed = request->paths; typed != NULL && *typed != NULL; typed++) {
        if (!add_place(&choice, *typed, error))
            return NULL;
    }
    if (!read_changes(&choice, error))
        return NULL;
    tree_sort_paths(choice.files);
    choose_files(&choice);
    if (request->arrange)
        choose_tests(&choice);
    parallel_for(choice.candidates->len, 2, search_file, &choice);

    MutationResult *result = mutation_result_new();
    result->arrange = request->arrange;
    result->scope = scope_in_words(&choice);
    gather(&choice, result);
    if (result->mutants->len == 0)
        note_omissions(&choice, result);
    return result;
}
