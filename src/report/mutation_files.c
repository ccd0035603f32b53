/* A mutation run as documents: proctor's JSON, the page around it, and Stryker's JSON. */
#include "report/mutation.h"

#include "base/diag.h"
#include "base/json_writer.h"
#include "embedded/report/page/mutation.css.h"
#include "embedded/report/page/mutation.js.h"
#include "report/mutation_words.h"
#include "report/page_frame.h"
#include "report/phrase.h"

#include <errno.h>

enum {
    MUTATION_SCHEMA = 1
};

static void put_killers(JsonWriter *json, const char *key, const Mutant *mutant)
{
    json_open_array(json, key);
    for (guint i = 0; mutant->killed_by != NULL && i < mutant->killed_by->len; i++)
        json_put_text(json, NULL, mutant->killed_by->pdata[i]);
    json_close(json);
}

static void put_mutant(JsonWriter *json, const Mutant *mutant)
{
    json_open_object(json, NULL);
    json_put_text(json, "id", mutant->id);
    json_put_text(json, "file", mutant->file->path);
    json_put_int(json, "line", mutant->from.line);
    json_put_int(json, "column", mutant->from.column);
    json_put_int(json, "end_line", mutant->to.line);
    json_put_int(json, "end_column", mutant->to.column);
    json_put_int(json, "start_byte", mutant->range.start);
    json_put_int(json, "end_byte", mutant->range.end);
    json_put_text(json, "operator", mutant_operator_name(mutant->operator_));
    json_put_text(json, "original", mutant->original);
    json_put_text(json, "replacement", mutant->replacement);
    json_put_optional_text(json, "function", mutant->function_name);
    json_put_optional_text(json, "test", mutant->test);
    json_put_optional_text(json, "branch", mutant->branch ? mutant->branch->condition : NULL);
    json_put_optional_text(json, "excuse", mutant->excuse);
    json_put_text(json, "status", mutant_status_name(mutant->status));
    put_killers(json, "killed_by", mutant);
    json_put_optional_text(json, "reason", mutant->reason);
    if (mutant->is_reused)
        json_put_bool(json, "reused", TRUE);
    json_put_optional_text(json, "engine", mutant_engine_name(mutant->engine));
    if (mutant->engine == MUTANT_ENGINE_NAIVE)
        json_put_optional_text(json, "why_naive", mutant->why_naive);
    json_close(json);
}

static void put_engines(JsonWriter *json, const MutationResult *result)
{
    guint counts[MUTANT_ENGINE_COUNT];
    g_autoptr(GArray) handovers = mutation_count_engines(result, counts);
    json_open_object(json, "engines");
    for (MutantEngine engine = MUTANT_ENGINE_NAIVE; engine < MUTANT_ENGINE_COUNT; engine++)
        json_put_int(json, mutant_engine_name(engine), counts[engine]);
    json_open_object(json, "why_naive");
    for (guint i = 0; i < handovers->len; i++)
        json_put_int(json, g_array_index(handovers, Handover, i).why,
                     g_array_index(handovers, Handover, i).count);
    json_close(json);
    json_close(json);
}

static void put_outcome(JsonWriter *json, const MutationResult *result)
{
    guint counts[MUTANT_STATUS_COUNT];
    mutation_result_count(result, counts);
    json_put_text(json, "verdict", verdict_name(result->verdict));
    json_put_int(json, "exit_code", mutation_result_exit_code(result));
    json_put_seconds(json, "duration_s", result->duration_us);
    json_put_optional_text(json, "report", result->report);
    json_open_object(json, "counts");
    json_put_int(json, "total", result->mutants->len);
    for (int status = 0; status < MUTANT_STATUS_COUNT; status++)
        json_put_int(json, mutant_status_name((MutantStatus)status), counts[status]);
    json_close(json);
    put_engines(json, result);
    json_open_array(json, "tests");
    for (guint i = 0; i < result->tests->len; i++) {
        const MutationTest *test = result->tests->pdata[i];
        json_open_object(json, NULL);
        json_put_text(json, "suite", test->suite);
        json_put_text(json, "name", test->name);
        json_put_int(json, "kills", test->kills);
        json_close(json);
    }
    json_close(json);
}

void mutation_json_remarks(JsonWriter *json, const MutationResult *result)
{
    json_open_array(json, "findings");
    for (guint i = 0; i < result->findings->len; i++) {
        const MutationFinding *finding = result->findings->pdata[i];
        json_open_object(json, NULL);
        json_put_text(json, "code", finding->code);
        json_put_text(json, "severity", severity_name(finding->severity));
        json_put_optional_text(json, "file", finding->file);
        if (finding->line > 0)
            json_put_int(json, "line", finding->line);
        json_put_text(json, "message", finding->message);
        json_put_text(json, "hint", finding->hint);
        json_close(json);
    }
    json_close(json);
    json_put_texts(json, "notes", result->notes);
}

static void put_members(JsonWriter *json, const MutationResult *result, gboolean listed)
{
    json_put_int(json, "schema", MUTATION_SCHEMA);
    if (!listed)
        put_outcome(json, result);
    json_put_optional_text(json, "scope", result->scope);
    mutation_json_remarks(json, result);
    json_open_array(json, "mutants");
    for (guint i = 0; i < result->mutants->len; i++)
        put_mutant(json, result->mutants->pdata[i]);
    json_close(json);
}

void mutation_json(GString *out, const MutationResult *result, gboolean listed)
{
    JsonWriter json = {.out = out, .line_depth = 2};
    json_open_object(&json, NULL);
    put_members(&json, result, listed);
    json_close(&json);
}

static void write_json(OutFile *file, const MutationResult *result)
{
    mutation_json(file->text, result, FALSE);
}

static void put_page_data(OutFile *file, gconstpointer subject)
{
    const MutationResult *result = subject;
    g_autoptr(GString) data = g_string_new(NULL);
    g_autofree char *tally = mutation_tally(result);
    JsonWriter json = {.out = data};
    json_open_object(&json, NULL);
    put_members(&json, result, FALSE);
    json_put_text(&json, "tally", tally);
    g_autofree char *engines = mutation_engines(result, G_MAXUINT);
    json_put_optional_text(&json, "engines_said", engines);
    json_put_text(&json, "advice", mutation_advice(result));
    json_open_array(&json, "files");
    for (guint i = 0; i < result->files->len; i++) {
        const MutantFile *source = result->files->pdata[i];
        json_open_object(&json, NULL);
        json_put_text(&json, "path", source->path);
        json_put_text(&json, "text", source->text);
        json_close(&json);
        page_pass_data(file, data);
    }
    json_close(&json);
    json_close(&json);
    page_pass_data(file, data);
}

static void write_page(OutFile *file, const MutationResult *result)
{
    static const char *const scripts[] = {embedded_mutation_js, NULL};
    g_autofree char *verdict = phrase_verdict(result->verdict);
    g_autofree char *tally = mutation_tally(result);
    g_autofree char *headline = g_strconcat(verdict, ": ", tally, NULL);
    page_write(file, &(PageParts){headline, embedded_mutation_css, scripts, put_page_data, result});
}

/* Stryker's viewers count columns as JavaScript does, where a character may take two places. */
static void put_stryker_place(JsonWriter *json, const char *key, const MutantFile *file,
                              TextPlace place, guint32 offset)
{
    guint column = place.column;
    for (; offset > 0 && file->text[offset - 1] != '\n'; offset--)
        column += (guchar)file->text[offset - 1] >= 0xF0;
    json_open_object(json, key);
    json_put_int(json, "line", place.line);
    json_put_int(json, "column", column);
    json_close(json);
}

static void put_stryker_mutant(JsonWriter *json, const Mutant *mutant)
{
    /* The viewers leave RuntimeError out of the score, which suits what was not measured. */
    static const char *const statuses[MUTANT_STATUS_COUNT] = {
        [MUTANT_PENDING] = "Pending",
        [MUTANT_KILLED] = "Killed",
        [MUTANT_HUNG] = "Timeout",
        [MUTANT_SURVIVED] = "Survived",
        [MUTANT_UNREACHED] = "NoCoverage",
        [MUTANT_UNCOMPILABLE] = "CompileError",
        [MUTANT_SUPPRESSED] = "Ignored",
        [MUTANT_INACTIVE] = "Ignored",
        [MUTANT_UNMEASURED] = "RuntimeError",
    };
    json_open_object(json, NULL);
    json_put_text(json, "id", mutant->id);
    json_put_text(json, "mutatorName", mutant_operator_name(mutant->operator_));
    json_put_text(json, "replacement", mutant->replacement);
    json_open_object(json, "location");
    put_stryker_place(json, "start", mutant->file, mutant->from, mutant->in_text.start);
    put_stryker_place(json, "end", mutant->file, mutant->to, mutant->in_text.end);
    json_close(json);
    json_put_text(json, "status", statuses[mutant->status]);
    json_put_optional_text(json, "statusReason",
                           mutant->status == MUTANT_SUPPRESSED ? mutant->excuse : mutant->reason);
    put_killers(json, "killedBy", mutant);
    if (mutant->duration_us > 0)
        json_put_int(json, "duration", mutant->duration_us / 1000);
    json_close(json);
}

static void put_stryker_test(JsonWriter *json, GHashTable *seen, char *name)
{
    if (!g_hash_table_add(seen, name))
        return;
    json_open_object(json, NULL);
    json_put_text(json, "id", name);
    json_put_text(json, "name", name);
    json_close(json);
}

/* All under the file "", as the format has it for tests whose files are not known. */
static void put_stryker_tests(JsonWriter *json, const MutationResult *result)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    json_open_object(json, "testFiles");
    json_open_object(json, "");
    json_open_array(json, "tests");
    for (guint i = 0; i < result->tests->len; i++)
        put_stryker_test(json, seen, ((MutationTest *)result->tests->pdata[i])->name);
    for (guint i = 0; i < result->mutants->len; i++) {
        const GPtrArray *killers = ((const Mutant *)result->mutants->pdata[i])->killed_by;
        for (guint k = 0; killers != NULL && k < killers->len; k++)
            put_stryker_test(json, seen, killers->pdata[k]);
    }
    json_close(json);
    json_close(json);
    json_close(json);
}

static void write_stryker(OutFile *file, const MutationResult *result)
{
    JsonWriter json = {.out = file->text, .line_depth = 4};
    json_open_object(&json, NULL);
    json_put_text(&json, "schemaVersion", "2");
    /* One survivor fails the run. */
    json_put_verbatim(&json, "thresholds", "{\"high\": 100, \"low\": 100}");
    json_open_object(&json, "framework");
    json_put_text(&json, "name", "proctor");
    json_put_text(&json, "version", PROCTOR_VERSION);
    json_close(&json);
    json_open_object(&json, "files");
    Mutant **mutants = (Mutant **)result->mutants->pdata;
    for (guint i = 0; i < result->mutants->len;) {
        const MutantFile *source = mutants[i]->file;
        json_open_object(&json, source->path);
        json_put_text(&json, "language",
                      g_str_equal(source->language, "csharp") ? "cs" : source->language);
        json_put_text(&json, "source", source->text);
        json_open_array(&json, "mutants");
        for (; i < result->mutants->len && mutants[i]->file == source; i++)
            put_stryker_mutant(&json, mutants[i]);
        json_close(&json);
        json_close(&json);
        out_file_spill(file);
    }
    json_close(&json);
    put_stryker_tests(&json, result);
    json_close(&json);
}

gboolean mutation_write_reports(const MutationResult *result, const char *folder, GError **error)
{
    static const struct {
        const char *name;
        void (*write)(OutFile *file, const MutationResult *result);
    } documents[] = {
        {"mutants.json", write_json},
        {"mutation-report.json", write_stryker},
        {"report.html", write_page},
    };
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return diag_set_errno(error, errno, "cannot make the folder %s", folder);
    for (gsize i = 0; i < G_N_ELEMENTS(documents); i++) {
        g_autofree char *path = g_build_filename(folder, documents[i].name, NULL);
        OutFile *file = out_file_replace(path);
        documents[i].write(file, result);
        if (!out_file_close(file, error))
            return FALSE;
    }
    return TRUE;
}
