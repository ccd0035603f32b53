#include "runners/rust/cargo_output.h"

#include "base/json.h"
#include "os/path.h"
#include "tree/contains.h"

#include <string.h>

static void program_free(gpointer data)
{
    CargoProgram *program = data;
    g_free(program->id);
    g_free(program->package);
    g_free(program->target);
    g_free(program->source);
    g_free(program->executable);
    g_free(program->features);
    g_free(program);
}

gboolean cargo_program_is_one_case(const CargoProgram *program)
{
    /* Cargo does not say; the closing line of libtest, or of an imitation, does. */
    return program->executable != NULL && !tree_file_contains(program->executable, " filtered out");
}

/* From "NAME 1.0 (URL)", "URL#NAME@1.0", or "URL/NAME#1.0". */
static char *package_name(const char *id)
{
    const char *hash = strrchr(id, '#');
    if (hash == NULL || g_str_has_suffix(id, ")"))
        return g_strndup(id, strcspn(id, " "));
    if (strchr(hash, '@') != NULL)
        return g_strndup(hash + 1, strcspn(hash + 1, "@"));
    g_autofree char *url = g_strndup(id, (gsize)(hash - id));
    return g_path_get_basename(url);
}

static const char *kind_of(const Json *target)
{
    static const char *const kinds[] = {"bin", "test", "example", "bench"};
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (json_text_is(json_item(json_member(target, "kind"), 0), NULL, kinds[i]))
            return kinds[i];
    }
    return "lib";
}

static void add_program(GPtrArray *programs, const Json *artifact, gboolean is_doc)
{
    const Json *target = json_member(artifact, "target");
    g_auto(GStrv) features = json_texts(artifact, "features");
    CargoProgram *program = g_new0(CargoProgram, 1);
    program->package = package_name(json_text(artifact, "package_id"));
    program->kind = is_doc ? "doc" : kind_of(target);
    program->target = g_strdup(json_text(target, "name"));
    program->source = g_strdup(json_text(target, "src_path"));
    program->executable = is_doc ? NULL : g_strdup(json_text(artifact, "executable"));
    program->features = g_strjoinv(",", features);
    gboolean is_library = strcmp(program->kind, "lib") == 0;
    program->id = g_strjoin("/", program->package, is_library ? NULL : program->kind,
                            is_doc ? NULL : program->target, NULL);
    for (guint i = 0; i < programs->len; i++) {
        if (strcmp(((const CargoProgram *)programs->pdata[i])->id, program->id) == 0) {
            program_free(program);
            return;
        }
    }
    g_ptr_array_add(programs, program);
}

static void read_artifact(GPtrArray *programs, const Json *artifact)
{
    const Json *target = json_member(artifact, "target");
    const char *package = json_text(artifact, "package_id");
    if (package == NULL || strstr(package, "path+file:") == NULL ||
        json_text(target, "name") == NULL || json_text(target, "src_path") == NULL)
        return;
    if (json_is_true(json_member(artifact, "profile"), "test") &&
        json_text(artifact, "executable") != NULL)
        add_program(programs, artifact, FALSE);
    if (strcmp(kind_of(target), "lib") == 0 && json_is_true(target, "doctest"))
        add_program(programs, artifact, TRUE);
}

static gboolean is_same_crate(const char *a, const char *b)
{
    g_autofree char *first = g_strdelimit(g_strdup(a), "-", '_');
    g_autofree char *second = g_strdelimit(g_strdup(b), "-", '_');
    return strcmp(first, second) == 0;
}

/* The program that this line of Cargo's announces. It may follow a line that was left open. */
static const CargoProgram *announced(const GPtrArray *programs, const char *line)
{
    const char *doc = strstr(line, "   Doc-tests ");
    if (doc == NULL && strstr(line, "     Running ") == NULL)
        return NULL;
    for (guint i = 0; i < programs->len; i++) {
        const CargoProgram *program = programs->pdata[i];
        if (program->executable == NULL) {
            if (doc != NULL && is_same_crate(doc + strlen("   Doc-tests "), program->target))
                return program;
            continue;
        }
        g_autofree char *base = g_path_get_basename(program->executable);
        g_autofree char *end = g_strconcat(os_is_windows() ? "\\" : "/", base, ")", NULL);
        if (g_str_has_suffix(line, end))
            return program;
    }
    return NULL;
}

typedef struct {
    CargoSection section;
    GString *text;
    GString *ending;
    CargoVisit visit;
    gpointer data;
} Splitter;

static void start_section(Splitter *splitter, const CargoProgram *program)
{
    splitter->section.is_last = program == NULL;
    if (splitter->section.program != NULL && splitter->visit != NULL)
        splitter->visit(&splitter->section, splitter->data);
    g_string_truncate(splitter->text, 0);
    splitter->section = (CargoSection){.program = program, .text = splitter->text};
}

static void read_section_line(Splitter *splitter, const TextLine *line)
{
    CargoSection *section = &splitter->section;
    const char *failure = strstr(line->text, "test failed, to rerun pass ");
    if (failure != NULL && strstr(line->text, "error: ") != NULL) {
        section->failed = TRUE;
        g_string_append_len(splitter->text, line->text, strstr(line->text, "error: ") - line->text);
    } else if (!section->failed) {
        g_string_append_len(splitter->text, line->text, (gssize)line->length);
        g_string_append(splitter->text, line->ended ? "\n" : "");
    } else if (strstr(line->text, "process didn't exit successfully") != NULL &&
               strrchr(line->text, '(') != NULL) {
        const char *words = strrchr(line->text, '(') + 1;
        g_string_printf(splitter->ending, "%.*s", (int)strcspn(words, ")"), words);
        section->ending = splitter->ending->str;
    }
}

GPtrArray *cargo_output_read(const char *path, CargoVisit visit, gpointer data,
                             gboolean *build_failed)
{
    GPtrArray *programs = g_ptr_array_new_with_free_func(program_free);
    g_autoptr(TextSource) source = text_open(path, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) ending = g_string_new(NULL);
    Splitter splitter = {.text = text, .ending = ending, .visit = visit, .data = data};
    gboolean is_built = FALSE;
    for (TextLine line; source != NULL && text_next_line(source, &line);) {
        if (!is_built) {
            g_autoptr(Json) message = json_read_line(line.text, line.length);
            if (json_text_is(message, "reason", "compiler-artifact"))
                read_artifact(programs, message);
            is_built = json_text_is(message, "reason", "build-finished");
            if (is_built && build_failed != NULL)
                *build_failed = !json_is_true(message, "success");
            continue;
        }
        const CargoProgram *program = announced(programs, line.text);
        if (program != NULL) {
            const char *own = g_strrstr(line.text, program->executable != NULL ? "     Running "
                                                                               : "   Doc-tests ");
            g_string_append_len(text, line.text, own != NULL ? own - line.text : 0);
            start_section(&splitter, program);
        } else {
            read_section_line(&splitter, &line);
        }
    }
    start_section(&splitter, NULL);
    return programs;
}

TestCase *cargo_add_case(Report *report, const CargoProgram *program, const TestCase *own)
{
    g_autofree char *name = g_strconcat(program->id, "::", own->name, NULL);
    TestCase *test = report_copy_case(report, own);
    if (program->executable == NULL) {
        /* A run adds " - compile" and the like to the name that a listing gives. */
        char *line = g_strrstr(name, "(line ");
        if (line != NULL && strchr(line, ')') != NULL)
            strchr(line, ')')[1] = '\0';
    }
    test->name = report_text(report, name);
    const char *last =
        program->executable != NULL ? g_strrstr(test->name, "::") : strstr(test->name, "::");
    g_autofree char *fixture = g_strndup(test->name, (gsize)(last - test->name));
    test->fixture = report_shared_text(report, fixture);
    test->short_name = last + 2;
    return test;
}

TestCase *cargo_add_whole_program(Report *report, const CargoProgram *program, CaseStatus status)
{
    TestCase *test = report_add_case(report, program->id, status);
    test->short_name = report_text(report, program->target);
    test->file = report_text(report, program->source);
    return test;
}

/* The deepest file that the modules in a test's name lead to. */
static char *source_of(const CargoProgram *program, const char *name)
{
    if (program->executable == NULL)
        return g_strndup(name,
                         strstr(name, " - ") != NULL ? (gsize)(strstr(name, " - ") - name) : 0);
    char *file = g_strdup(program->source);
    g_autofree char *top = g_path_get_dirname(program->source);
    g_autoptr(GString) stem = g_string_new(top);
    g_auto(GStrv) modules = g_strsplit(name, "::", -1);
    for (char **module = modules; module[0] != NULL && module[1] != NULL; module++) {
        g_string_append_printf(stem, G_DIR_SEPARATOR_S "%s", *module);
        static const char *const endings[] = {".rs", G_DIR_SEPARATOR_S "mod.rs"};
        for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
            g_autofree char *guess = g_strconcat(stem->str, endings[i], NULL);
            if (g_file_test(guess, G_FILE_TEST_IS_REGULAR)) {
                g_free(file);
                file = g_steal_pointer(&guess);
            }
        }
    }
    return file;
}

void cargo_add_listed(Report *report, const CargoProgram *program, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        if (!g_str_has_suffix(*line, ": test") && !g_str_has_suffix(*line, ": benchmark"))
            continue;
        *strrchr(*line, ':') = '\0';
        g_autofree char *file = source_of(program, *line);
        cargo_add_case(report, program,
                       &(TestCase){.name = *line, .file = file, .status = CASE_SKIPPED});
    }
}
