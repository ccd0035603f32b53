#include "witness/lines.h"

#include "base/diag.h"
#include "tree/path.h"

#include <string.h>

/* The colon before a number that ends at `end`, or NULL. */
static const char *colon_before(const char *word, const char *end)
{
    const char *start = end;
    while (start > word && g_ascii_isdigit(start[-1]))
        start--;
    return start < end && start - word > 1 && start[-1] == ':' ? start - 1 : NULL;
}

char *line_split(const char *word, guint *line)
{
    const char *colon = colon_before(word, word + strlen(word));
    if (colon == NULL || strstr(word, "::") != NULL || g_file_test(word, G_FILE_TEST_EXISTS))
        return NULL;
    if (colon_before(word, colon) != NULL)
        colon = colon_before(word, colon);
    *line = (guint)MIN(g_ascii_strtoull(colon + 1, NULL, 10), G_MAXINT32);
    return g_strndup(word, colon - word);
}

gboolean lines_are_among(char *const *paths)
{
    for (guint line; paths != NULL && *paths != NULL; paths++) {
        g_autofree char *file = line_split(*paths, &line);
        if (file != NULL)
            return TRUE;
    }
    return FALSE;
}

static guint distance(const SourceTest *test, guint line)
{
    return line < test->first_line ? test->first_line - line
           : line > test->end_line ? line - test->end_line
                                   : 0;
}

/* Returns the test of that file which is nearest to the line, or NULL. */
static const SourceTest *add_tests_at(const GPtrArray *tests, const char *file, guint line,
                                      GPtrArray *found)
{
    const SourceTest *nearest = NULL;
    for (guint i = 0; i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        if (!g_str_equal(test->file, file))
            continue;
        if (distance(test, line) == 0 && found != NULL)
            g_ptr_array_add(found, (gpointer)test);
        if (nearest == NULL || distance(test, line) < distance(nearest, line))
            nearest = test;
    }
    return nearest;
}

GPtrArray *line_tests(Sources *sources, const char *file, guint line, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    const char *path = path_below(sources_settings(sources)->root, file);
    if (path == NULL || language_for_path(path) == NULL)
        return g_steal_pointer(&found);
    const Discovery *own = sources_read(sources, path);
    const SourceTest *nearest = add_tests_at(own->tests, path, line, found);
    /* The tests of an abstract class belong to the files of those that derive from it. */
    if (found->len == 0) {
        const SourceTest *any = add_tests_at(sources_read(sources, ".")->tests, path, line, found);
        nearest = any != NULL ? any : nearest;
    }
    const SourceTest *idle = add_tests_at(own->uncollected, path, line, NULL);
    if (found->len == 0 && idle != NULL && distance(idle, line) == 0) {
        diag_set(error, "%s never runs: %s", idle->name,
                 idle->not_collected != NULL ? idle->not_collected : "a later test has its name");
        diag_next(error, "see: proctor lint %s", path);
    } else if (found->len == 0 && nearest != NULL) {
        diag_set(error, "no test is defined on that line");
        diag_next(error, "the nearest is %s, on line %u", nearest->name, nearest->line);
    } else {
        return g_steal_pointer(&found);
    }
    diag_at(error, "%s:%u", path, line);
    return NULL;
}

static gboolean is_in_file(const TestCase *test, const char *file)
{
    return test->file != NULL && g_str_equal(path_name(test->file), path_name(file)) &&
           (g_path_is_absolute(test->file)
                ? g_str_equal(test->file, file)
                : g_str_has_suffix(file, test->file) || g_str_has_prefix(test->file, "../"));
}

/* For a generated name: its spelling, with anything in place of %i, $name and ${...}. */
static GRegex *shape_of(const SourceTest *test)
{
    g_auto(GStrv) pieces =
        g_regex_split_simple("%[^%]|\\$?\\{[^}]*\\}|\\$[\\w.#]+", test->name, 0, 0);
    for (char **piece = pieces; *piece != NULL; piece++) {
        g_autofree char *plain = *piece;
        *piece = g_regex_escape_string(plain, -1);
    }
    g_autofree char *middle = g_strjoinv(".*", pieces);
    g_autofree char *pattern = g_strconcat("^", middle, "$", NULL);
    return g_regex_new(pattern, G_REGEX_DOTALL, 0, NULL);
}

typedef struct {
    const Report *listing;
    const char *file; /* Absolute. */
    gboolean *wanted;
} Picker;

/* Among the cases that no test has the name of: those of its shape, or else all of its group. */
static void want_generated(const Picker *picker, const CaseIndex *index, const SourceTest *source)
{
    g_autoptr(GRegex) shape = shape_of(source);
    gboolean any = FALSE;
    for (int round = 0; round < 2 && !any; round++) {
        for (guint i = 0; i < picker->listing->cases->len; i++) {
            const TestCase *test = report_case(picker->listing, i);
            gboolean fits = round == 0 ? shape != NULL && g_regex_match(shape, test->name, 0, NULL)
                                       : test->fixture != NULL &&
                                             g_strcmp0(test->fixture, source->fixture) == 0;
            if (round == 1 && !fits && source->fixture != NULL && is_in_file(test, picker->file))
                fits = strpbrk(source->fixture, "%${") != NULL;
            if (fits && case_index_find(index, test->name) == NULL)
                any = picker->wanted[i] = TRUE;
        }
    }
}

static void want_test(const Picker *picker, Sources *sources, const SourceTest *source)
{
    const CaseIndex *index = sources_index(sources, source->home);
    gboolean any = FALSE;
    for (guint i = 0; i < picker->listing->cases->len; i++) {
        const GPtrArray *found = case_index_find(index, report_case(picker->listing, i)->name);
        for (guint n = 0; found != NULL && n < found->len; n++) {
            const SourceTest *each = found->pdata[n];
            if (each->line == source->line && g_str_equal(each->name, source->name))
                any = picker->wanted[i] = TRUE;
        }
    }
    if (!any && (source->flags & TEST_NAME_GENERATED))
        want_generated(picker, index, source);
}

/* The last to begin at or before the line. */
static void want_by_own_lines(const Picker *picker, guint line)
{
    guint start = 0;
    for (guint i = 0; i < picker->listing->cases->len; i++) {
        const TestCase *test = report_case(picker->listing, i);
        if (test->line <= line && is_in_file(test, picker->file))
            start = MAX(start, test->line);
    }
    for (guint i = 0; start > 0 && i < picker->listing->cases->len; i++) {
        const TestCase *test = report_case(picker->listing, i);
        picker->wanted[i] |= test->line == start && is_in_file(test, picker->file);
    }
}

void lines_keep_listed(Sources *sources, char *const *paths, Report *listing)
{
    g_autofree gboolean *wanted = g_new0(gboolean, listing->cases->len + 1);
    for (guint line = 0; *paths != NULL; paths++) {
        g_autofree char *file = line_split(*paths, &line);
        if (file == NULL)
            continue;
        Picker picker = {listing, file, wanted};
        g_autoptr(GPtrArray) tests = line_tests(sources, file, line, NULL);
        for (guint i = 0; tests != NULL && i < tests->len; i++)
            want_test(&picker, sources, tests->pdata[i]);
        if (tests != NULL && tests->len == 0)
            want_by_own_lines(&picker, line);
    }
    guint kept = 0;
    for (guint i = 0; i < listing->cases->len; i++) {
        if (wanted[i])
            *report_case(listing, kept++) = *report_case(listing, i);
    }
    g_array_set_size(listing->cases, kept);
}
