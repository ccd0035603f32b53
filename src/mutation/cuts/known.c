#include "mutation/cuts/known.h"

#include "base/diag.h"
#include "base/out_file.h"
#include "base/regex.h"
#include "base/text.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

enum {
    FIELD_FIXTURE,
    FIELD_CUT,
    FIELD_CASE,
    FIELD_RESULT,
    FIELD_COUNT,
};

typedef struct {
    char **fields;
    char *text; /* As this program would write it. */
    guint number;
} Line;

struct KnownHoles {
    char *path;
    GPtrArray *lines;
    GString *comments;
};

/* As NUnit spells them. NULL for any other word. */
static const char *spell_result(const char *word)
{
    static const char *const results[] = {"Passed", "Skipped", "Inconclusive"};
    for (gsize i = 0; i < G_N_ELEMENTS(results); i++) {
        if (g_ascii_strcasecmp(word, results[i]) == 0)
            return results[i];
    }
    return NULL;
}

static char *format_line(const char *fixture, const char *cut, const char *name, const char *result)
{
    g_autofree char *plain = g_strstrip(g_strdelimit(g_strdup(name), "\t\r\n", ' '));
    g_autofree char *line = g_strjoin("\t", fixture, cut, plain, spell_result(result), NULL);
    char *composed = g_utf8_normalize(line, -1, G_NORMALIZE_NFC);
    return composed != NULL ? composed : g_steal_pointer(&line);
}

/* A spreadsheet puts a field that has quotes in quotes, and doubles its own. */
static void unquote(char *field)
{
    if (!regex_finds("\\A\"[^\"]*(\"\"[^\"]*)+\"\\z", field))
        return;
    char *to = field;
    for (const char *from = field + 1; from[1] != '\0'; from += 1 + (*from == '"'))
        *to++ = *from;
    *to = '\0';
}

static void line_free(gpointer data)
{
    Line *line = data;
    g_strfreev(line->fields);
    g_free(line->text);
    g_free(line);
}

static gboolean read_line(KnownHoles *known, const char *text, guint number, GError **error)
{
    Line *line = g_new0(Line, 1);
    g_ptr_array_add(known->lines, line);
    line->number = number;
    char **fields = line->fields = g_strsplit(text, "\t", -1);
    for (char **field = fields; *field != NULL; field++)
        unquote(g_strstrip(*field));
    if (!g_utf8_validate(text, -1, NULL)) {
        diag_set(error, "the line is not in UTF-8");
        diag_next(error, "save the file as UTF-8");
    } else if (g_strv_length(fields) != FIELD_COUNT) {
        diag_set(error, "a known hole has 4 fields with tabs between them, and this line has %u",
                 g_strv_length(fields));
        diag_next(error, "write fixture, cut, case and result; a comment starts with #");
    } else if (spell_result(fields[FIELD_RESULT]) == NULL) {
        diag_set(error, "'%.80s' is not the result of a hole", fields[FIELD_RESULT]);
        diag_next(error, "write Passed, Skipped or Inconclusive");
    } else {
        line->text = format_line(fields[FIELD_FIXTURE], fields[FIELD_CUT], fields[FIELD_CASE],
                                 fields[FIELD_RESULT]);
        return TRUE;
    }
    return diag_at(error, "%s:%u", known->path, number);
}

KnownHoles *known_read(const char *path, gboolean may_be_new, GError **error)
{
    gboolean exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *text = may_be_new && !exists
                                ? g_strdup("")
                                : text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, error);
    if (text == NULL) {
        if (!exists)
            diag_next(error, "correct the path, or write the file with --update-baseline");
        return NULL;
    }
    KnownHoles *known = g_new(KnownHoles, 1);
    *known =
        (KnownHoles){g_strdup(path), g_ptr_array_new_with_free_func(line_free), g_string_new(NULL)};
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (guint i = 0; lines[i] != NULL; i++) {
        const char *line = g_strstrip(lines[i]);
        if (line[0] == '#') {
            g_string_append_printf(known->comments, "%s\n", line);
        } else if (line[0] != '\0' && !read_line(known, line, i + 1, error)) {
            known_free(known);
            return NULL;
        }
    }
    return known;
}

void known_free(KnownHoles *known)
{
    if (known == NULL)
        return;
    g_free(known->path);
    g_ptr_array_unref(known->lines);
    g_string_free(known->comments, TRUE);
    g_free(known);
}

static gboolean is_about(const Line *line, const CutFixture *fixture)
{
    return g_str_equal(fixture->name, line->fields[FIELD_FIXTURE]) &&
           cut_fixture_is_asked(fixture, line->fields[FIELD_CUT]);
}

/* NULL if it holds, as far as this sweep can tell. `found` has the text of every hole's line. */
static char *why_outdated(const Sweep *sweep, const Line *line, GHashTable *found)
{
    char **fields = line->fields;
    guint entries = 0;
    for (guint i = 0; i < sweep->map->fixtures->len; i++)
        entries += is_about(line, sweep->map->fixtures->pdata[i]);
    if (entries == 0)
        return g_strdup_printf("%s does not ask %s the cut %s", sweep->map->path,
                               fields[FIELD_FIXTURE], fields[FIELD_CUT]);
    for (guint i = 0; i < sweep->pairings->len; i++) {
        const Pairing *pairing = sweep->pairings->pdata[i];
        entries -= pairing->is_measured && is_about(line, pairing->fixture) &&
                   g_str_equal(pairing->placed->cut->name, fields[FIELD_CUT]);
    }
    if (entries > 0 || g_hash_table_contains(found, line->text))
        return NULL;
    return g_strdup_printf("%s of %s is no longer a hole (%s) under the cut %s", fields[FIELD_CASE],
                           fields[FIELD_FIXTURE], fields[FIELD_RESULT], fields[FIELD_CUT]);
}

/* Marks the holes that `listed` has, or all of them if it is NULL. Returns their lines. */
static GHashTable *mark_holes(const Sweep *sweep, GHashTable *listed)
{
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sweep->pairings->len; i++) {
        const Pairing *pairing = sweep->pairings->pdata[i];
        for (guint n = 0; n < pairing->holes->len; n++) {
            Hole *hole = pairing->holes->pdata[n];
            char *text = format_line(pairing->fixture->name, pairing->placed->cut->name,
                                     hole->short_name, hole->result);
            hole->is_known = listed == NULL || g_hash_table_contains(listed, text);
            g_hash_table_add(found, text);
        }
    }
    return found;
}

static void write_lines(Sweep *sweep, GHashTable *texts)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, texts);
    for (gpointer text; g_hash_table_iter_next(&each, &text, NULL);)
        g_ptr_array_add(sorted, text);
    tree_sort_paths(sorted);
    OutFile *file = out_file_replace(sweep->known->path);
    g_string_append(file->text, sweep->known->comments->str);
    for (guint i = 0; i < sorted->len; i++)
        g_string_append_printf(file->text, "%s\n", (const char *)sorted->pdata[i]);
    g_autoptr(GError) error = NULL;
    if (out_file_close(file, &error))
        g_ptr_array_add(sweep->result->notes, g_strdup_printf("known holes now in %s: %u",
                                                              sweep->known->path, sorted->len));
    else
        mutation_result_add_finding(sweep->result, "evidence-lost", SEVERITY_UNTRUSTED,
                                    "name a file that can be written", "%s", error->message);
}

void known_settle(Sweep *sweep)
{
    const KnownHoles *known = sweep->known;
    gboolean updates =
        sweep->request->updates_baseline && !sweep->is_broken && sweep->result->signal == 0;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < known->lines->len; i++)
        g_hash_table_add(listed, ((Line *)known->lines->pdata[i])->text);
    g_autoptr(GHashTable) found = mark_holes(sweep, updates ? NULL : listed);
    for (guint i = 0; i < known->lines->len; i++) {
        const Line *line = known->lines->pdata[i];
        g_autofree char *why = why_outdated(sweep, line, found);
        if (why == NULL) {
            g_hash_table_add(found, g_strdup(line->text));
        } else if (!updates) {
            MutationFinding *finding = mutation_result_add_finding(
                sweep->result, "hole-gone", SEVERITY_FAILED,
                "delete the line, or run with --update-baseline", "%s", why);
            finding->file = g_canonicalize_filename(known->path, NULL);
            const char *near = path_below(sweep->settings->root, finding->file);
            if (near != NULL)
                memmove(finding->file, near, strlen(near) + 1);
            finding->line = line->number;
        }
    }
    if (updates)
        write_lines(sweep, found);
}
