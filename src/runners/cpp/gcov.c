/* Reads the annotated source that gcov prints: the one form that `llvm-cov gcov` has too. */
#include "runners/cpp/gcov.h"

#include "base/diag.h"
#include "base/out_file.h"
#include "base/regex.h"
#include "base/text.h"
#include "os/disk.h"
#include "runners/collector.h"
#include "runners/cpp/build_folder.h"
#include "runners/llvm_cov.h"
#include "runners/picking.h"
#include "tree/contains.h"
#include "tree/path.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNTS "counts"

/* The objects that were compiled in one folder. */
typedef struct {
    RunnerJob *job;
    const char *counts; /* Below it, each object has its absolute path. */
    const char *cwd;
    gboolean is_build_folder;
    const char *root; /* The project's, as the compiler saw it. */
    OutFile *out;
} Group;

void gcov_equip(Step *step, const char *folder)
{
    g_autofree char *counts = g_build_filename(folder, COUNTS, NULL);
    step_set_env(step, "GCOV_PREFIX", counts);
    step_set_env(step, "GCOV_PREFIX_STRIP", NULL);
}

gboolean gcov_has_counts(const char *folder)
{
    return tree_has_file(folder, COUNTS);
}

static char *with_ending(const char *path, const char *ending)
{
    return g_strdup_printf("%.*s%s", (int)(strlen(path) - strlen(".gcno")), path, ending);
}

/* What a notes file begins with. */
typedef struct {
    guint gcc_version;
    char *cwd; /* NULL if the compiler did not record it. */
} Notes;

static Notes read_notes(const char *path)
{
    char head[4096] = {0};
    FILE *file = g_fopen(path, "rbe");
    gsize length = file != NULL ? fread(head, 1, sizeof head - 1, file) : 0;
    if (file != NULL)
        (void)fclose(file);
    /* "B22*", backwards, is 12.2. Since 12 a checksum comes before the folder. */
    guint version =
        length > 8 && head[7] >= 'A' ? (guint)((head[7] - 'A') * 10 + head[6] - '0') : 0;
    const char *cwd = head + (version >= 12 ? 20 : 16);
    return (Notes){version, version >= 9 && g_path_is_absolute(cwd) ? g_strdup(cwd) : NULL};
}

static guint clang_version_of(const char *object)
{
    static const char label[] = "clang version ";
    g_autoptr(GMappedFile) file = g_mapped_file_new(object, FALSE, NULL);
    g_autoptr(GRegex) regex = regex_new("clang version \\d", 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    const char *bytes = file != NULL ? g_mapped_file_get_contents(file) : NULL;
    if (bytes == NULL || !g_regex_match_full(regex, bytes, (gssize)g_mapped_file_get_length(file),
                                             0, 0, &match, NULL))
        return 0;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    return (guint)strtoul(bytes + start + strlen(label), NULL, 10);
}

/* Each gcov reads only what its own compiler writes. Clang poses as GCC 4.8 or 11.1. */
static Step *tool_step(const Group *group, const char *notes_file, GError **error)
{
    const RunnerJob *job = group->job;
    g_autofree char *object = with_ending(notes_file, ".o");
    Notes notes = read_notes(notes_file);
    g_free(notes.cwd);
    g_autoptr(Step) step = step_new();
    if (runner_job_getenv(job, "GCOV") != NULL) {
        g_auto(GStrv) words = NULL;
        if (!g_shell_parse_argv(runner_job_getenv(job, "GCOV"), NULL, &words, error))
            return NULL;
        step_add_all(step, words);
    } else if (notes.gcc_version == 0 || tree_file_contains(object, "llvm_gcda_")) {
        LlvmTools tools = {.version = clang_version_of(object),
                           .how_to_install = "install LLVM's tools (Debian: apt install llvm)"};
        g_autofree char *tool = llvm_cov_find_tool(job, &tools, "llvm-cov", error);
        if (tool == NULL)
            return NULL;
        step_add(step, tool, "gcov", NULL);
    } else {
        g_autofree char *numbered = g_strdup_printf("gcov-%u", notes.gcc_version);
        g_autofree char *found = runner_job_find_program(job, numbered);
        step_add(step, found != NULL ? found : "gcov", NULL);
    }
    /* Only sources below the root: the system's headers would be most of the text. */
    step_add(step, "--stdout", "-b", "-c", "-r", "-s", group->root, NULL);
    step_set_env(step, "LC_ALL", "C");
    return g_steal_pointer(&step);
}

/* `name` is from the root, or from where the compiler ran. NULL if it is gone, or was generated. */
static char *find_source(const Group *group, const char *name)
{
    const char *const folders[] = {group->cwd, group->root};
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_canonicalize_filename(name, folders[i]);
        gboolean is_generated = group->is_build_folder && path_below(group->cwd, path) != NULL &&
                                strcmp(group->cwd, group->root) != 0;
        if (!is_generated && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

typedef struct {
    const Group *group;
    gboolean is_open;    /* A source that is wanted. */
    gulong line, newest; /* A template's lines come again for each instance, after their sum. */
} Reading;

static void begin_source(Reading *reading, const char *name)
{
    GString *out = reading->group->out->text;
    g_autofree char *path = name != NULL ? find_source(reading->group, name) : NULL;
    if (reading->is_open)
        g_string_append(out, "end_of_record\n");
    if (path != NULL)
        g_string_append_printf(out, "SF:%s\n", path);
    *reading = (Reading){reading->group, path != NULL};
    out_file_spill(reading->group->out);
}

/* "branch  0 taken 5 (fallthrough)", or "branch  1 never executed". */
static void take_branch(const Reading *reading, const char *text)
{
    char *rest = NULL;
    gulong number = strtoul(text, &rest, 10);
    guint64 hits = g_str_has_prefix(rest, " taken ") ? g_ascii_strtoull(rest + 7, NULL, 10) : 0;
    g_string_append_printf(reading->group->out->text, "BRDA:%lu,0,%lu,%" G_GUINT64_FORMAT "\n",
                           reading->line, number, hits);
}

/* "   12*:   34:source", where the count may also be "-", "#####" or "=====". */
static void take_line(Reading *reading, const char *text)
{
    if (reading->is_open && g_str_has_prefix(text, "branch ")) {
        take_branch(reading, text + strlen("branch "));
        return;
    }
    const char *count = text + strspn(text, " ");
    const char *colon = count + strspn(count, "0123456789*#=-");
    char *rest = NULL;
    gulong number = *colon == ':' && colon > count ? strtoul(colon + 1, &rest, 10) : 0;
    if (rest == NULL || *rest != ':')
        return;
    if (number == 0 && g_str_has_prefix(rest, ":Source:"))
        begin_source(reading, rest + strlen(":Source:"));
    reading->line = number;
    if (!reading->is_open || number <= reading->newest)
        return;
    reading->newest = number;
    if (count[0] != '-')
        g_string_append_printf(reading->group->out->text, "DA:%lu,%" G_GUINT64_FORMAT "\n", number,
                               g_ascii_strtoull(count, NULL, 10));
}

static gboolean take_output(const Group *group, const char *path, GError **error)
{
    g_autoptr(TextSource) source = text_open(path, error);
    Reading reading = {group};
    for (TextLine line; source != NULL && text_next_line(source, &line);)
        take_line(&reading, line.text);
    begin_source(&reading, NULL);
    return source != NULL && text_check(source, error);
}

/* gcov wants an object's notes beside its counts. Returns where they are then. */
static char *fetch_notes(const Group *group, const char *notes, GError **error)
{
    g_autofree char *reached = runner_job_reach(group->job, notes);
    g_autofree char *copy = g_build_filename(group->counts, notes, NULL);
    g_autofree char *folder = g_path_get_dirname(copy);
    g_mkdir_with_parents(folder, 0777);
    int failure = os_file_add_name(reached, copy) == 0 ? 0 : os_file_clone(reached, copy);
    if (failure == 0)
        return g_steal_pointer(&copy);
    diag_set_errno(error, failure, "cannot read %s", notes);
    diag_next(error, "keep the .gcno files that the compiler writes");
    return NULL;
}

static gboolean export_batch(const Group *group, const GPtrArray *notes, GError **error)
{
    g_autofree char *first = runner_job_reach(group->job, notes->pdata[0]);
    g_autoptr(Step) step = tool_step(group, first, error);
    if (step == NULL)
        return FALSE;
    step->cwd = g_strdup(group->cwd);
    for (guint i = 0; i < notes->len; i++) {
        char *copy = fetch_notes(group, notes->pdata[i], error);
        if (copy == NULL)
            return FALSE;
        g_ptr_array_add(step->argv, copy);
    }
    g_autofree char *output = g_strconcat(group->counts, ".txt", NULL);
    (void)g_remove(output);
    if (!collector_run(group->job, step, output, error))
        return diag_next(error, "install the gcov of the project's compiler, or name it in GCOV");
    return take_output(group, output, error);
}

static char *build_folder_of(const RunnerJob *job, const char *path)
{
    char *folder = build_folder_around(&build_system_cmake, path, job->root);
    return folder != NULL ? folder : build_folder_around(&build_system_meson, path, job->root);
}

/* Those that CMake made while it tried the compiler are left out. */
static GPtrArray *notes_in(const char *build_folder)
{
    GPtrArray *notes = collector_find(build_folder, "**/*.gcno");
    for (guint i = notes->len; i-- > 0;) {
        if (strstr(notes->pdata[i], "/CompilerId") != NULL)
            g_ptr_array_remove_index(notes, i);
    }
    return notes;
}

typedef struct {
    const char *folder;
    GPtrArray *files;
} Walk;

/* A glob would not enter the .proctor in an object's path. */
static bool add_counts(const char *name, OsFileKind kind, void *data)
{
    const Walk *walk = data;
    g_autofree char *path = g_build_filename(walk->folder, name, NULL);
    if (kind == OS_FILE_FOLDER)
        os_folder_list(path, add_counts, &(Walk){path, walk->files});
    else if (g_str_has_suffix(name, ".gcda"))
        g_ptr_array_add(walk->files, g_steal_pointer(&path));
    return true;
}

/* From the folder that the compiler ran in to the notes files (char *) of its objects. */
static GHashTable *group_notes(const RunnerJob *job, const char *counts, GHashTable *build_folders)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    os_folder_list(counts, add_counts, &(Walk){counts, files});
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *notes = with_ending((char *)files->pdata[i] + strlen(counts), ".gcno");
        g_autofree char *built = build_folder_of(job, notes);
        if (built != NULL) {
            if (g_hash_table_add(build_folders, g_strdup(built)))
                g_hash_table_insert(groups, g_strdup(built), notes_in(built));
            continue;
        }
        g_autofree char *reached = runner_job_reach(job, notes);
        g_autofree char *recorded = read_notes(reached).cwd;
        const char *cwd = recorded != NULL ? recorded : job->root;
        if (!g_hash_table_contains(groups, cwd))
            g_hash_table_insert(groups, g_strdup(cwd), g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(g_hash_table_lookup(groups, cwd), g_steal_pointer(&notes));
    }
    return groups;
}

gboolean gcov_export(RunnerJob *job, const char *folder, const char *report, GError **error)
{
    g_autofree char *counts = g_build_filename(folder, COUNTS, NULL);
    g_autoptr(GHashTable) built = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) groups = group_notes(job, counts, built);
    OutFile *out = out_file_open(report);
    g_string_append(out->text, COLLECTOR_LCOV_OPENING);
    gboolean is_whole = TRUE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (gpointer cwd, notes; is_whole && g_hash_table_iter_next(&each, &cwd, &notes);) {
        /* The build comes before a copy of the workspace is made. */
        const char *root = path_below(job->root, cwd) != NULL ? job->root : job->real_root;
        Group group = {job, counts, cwd, g_hash_table_contains(built, cwd), root, out};
        g_autoptr(GPtrArray) batches = picking_batches(notes);
        for (guint i = 0; i < batches->len && is_whole; i++)
            is_whole = export_batch(&group, batches->pdata[i], error);
    }
    return out_file_close(out, is_whole ? error : NULL) && is_whole;
}
