#include "model/mutant.h"

#include <string.h>

static const char *const status_names[MUTANT_STATUS_COUNT] = {
    [MUTANT_PENDING] = "pending",
    [MUTANT_KILLED] = "killed",
    [MUTANT_HUNG] = "hung",
    [MUTANT_SURVIVED] = "survived",
    [MUTANT_UNREACHED] = "unreached",
    [MUTANT_UNCOMPILABLE] = "uncompilable",
    [MUTANT_SUPPRESSED] = "suppressed",
    [MUTANT_INACTIVE] = "inactive",
    [MUTANT_UNMEASURED] = "unmeasured",
};

static const char *const operator_names[OPERATOR_COUNT] = {
    [OPERATOR_BOUNDARY] = "boundary",
    [OPERATOR_NEGATION] = "negation",
    [OPERATOR_ARITHMETIC] = "arithmetic",
    [OPERATOR_LOGIC] = "logic",
    [OPERATOR_CONDITION] = "condition",
    [OPERATOR_CONSTANT] = "constant",
    [OPERATOR_RETURN] = "return",
    [OPERATOR_STATEMENT] = "statement",
    [OPERATOR_BODY] = "body",
    [OPERATOR_ARRANGE] = "arrange",
};

const char *mutant_status_name(MutantStatus status)
{
    return status_names[status];
}

gboolean mutant_status_from_name(const char *name, MutantStatus *status)
{
    for (int i = 0; i < MUTANT_STATUS_COUNT; i++) {
        if (g_strcmp0(status_names[i], name) == 0) {
            *status = (MutantStatus)i;
            return TRUE;
        }
    }
    return FALSE;
}

const char *mutant_engine_name(MutantEngine engine)
{
    static const char *const names[MUTANT_ENGINE_COUNT] = {NULL, "naive", "schemata"};
    return names[engine];
}

MutantEngine mutant_engine_from_name(const char *name)
{
    MutantEngine engine = MUTANT_ENGINE_COUNT - 1;
    while (engine != MUTANT_ENGINE_NONE && g_strcmp0(mutant_engine_name(engine), name) != 0)
        engine--;
    return engine;
}

const char *mutant_operator_name(MutantOperator operator_)
{
    return operator_names[operator_];
}

void mutant_add_killer(Mutant *mutant, const char *name)
{
    if (mutant->killed_by == NULL)
        mutant->killed_by = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(mutant->killed_by, g_strdup(name));
}

void mutant_free(Mutant *mutant)
{
    if (mutant == NULL)
        return;
    g_free(mutant->original);
    g_free(mutant->replacement);
    g_free(mutant->function_name);
    g_free(mutant->trap_ending);
    g_free(mutant->excuse);
    g_free(mutant->test);
    g_clear_pointer(&mutant->killed_by, g_ptr_array_unref);
    g_free(mutant->reason);
    g_free(mutant);
}

void mutant_file_free(MutantFile *file)
{
    if (file == NULL)
        return;
    g_free(file->path);
    g_bytes_unref(file->bytes);
    g_free(file->text);
    g_clear_pointer(&file->branches, g_ptr_array_unref);
    g_free(file);
}

GBytes *mutant_file_splice(const MutantFile *file, ByteRange range, const char *text)
{
    gsize size, length = strlen(text);
    const char *bytes = g_bytes_get_data(file->bytes, &size);
    g_autofree char *encoded = NULL;
    if (file->encoding != NULL)
        text = encoded = g_convert(text, -1, file->encoding, "UTF-8", NULL, &length, NULL);

    GString *out = g_string_sized_new(size + length);
    g_string_append_len(out, bytes, range.start);
    g_string_append_len(out, text, (gssize)length);
    g_string_append_len(out, bytes + range.end, (gssize)(size - range.end));
    return g_string_free_to_bytes(out);
}

GBytes *mutant_apply(const Mutant *mutant)
{
    return mutant_file_splice(mutant->file, mutant->range, mutant->replacement);
}

GBytes *mutant_trap(const Mutant *mutant)
{
    if (mutant->statement.end == 0)
        return NULL;
    g_autofree char *trap = g_strconcat(mutant->file->trap, mutant->trap_ending, NULL);
    ByteRange before = {mutant->statement.start, mutant->statement.start};
    return mutant_file_splice(mutant->file, before, trap);
}

static void finding_free(gpointer data)
{
    MutationFinding *finding = data;
    g_free(finding->file);
    g_free(finding->message);
    g_free(finding->hint);
    g_free(finding);
}

static void test_free(gpointer data)
{
    MutationTest *test = data;
    g_free(test->suite);
    g_free(test->name);
    g_free(test);
}

MutationResult *mutation_result_new(void)
{
    MutationResult *result = g_new0(MutationResult, 1);
    result->files = g_ptr_array_new_with_free_func((GDestroyNotify)mutant_file_free);
    result->mutants = g_ptr_array_new_with_free_func((GDestroyNotify)mutant_free);
    result->findings = g_ptr_array_new_with_free_func(finding_free);
    result->notes = g_ptr_array_new_with_free_func(g_free);
    result->tests = g_ptr_array_new_with_free_func(test_free);
    result->verdict = VERDICT_UNTRUSTED;
    return result;
}

void mutation_result_free(MutationResult *result)
{
    if (result == NULL)
        return;
    g_free(result->scope);
    g_ptr_array_unref(result->mutants);
    g_ptr_array_unref(result->files);
    g_ptr_array_unref(result->findings);
    g_ptr_array_unref(result->notes);
    g_ptr_array_unref(result->tests);
    g_free(result->report);
    g_free(result);
}

MutationFinding *mutation_result_add_finding(MutationResult *result, const char *code,
                                             Severity severity, const char *hint,
                                             const char *format, ...)
{
    MutationFinding *finding = g_new0(MutationFinding, 1);
    finding->code = code;
    finding->severity = severity;
    finding->hint = g_strdup(hint);
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(result->findings, finding);
    return finding;
}

MutationTest *mutation_result_add_test(MutationResult *result, const char *suite, const char *name)
{
    MutationTest *test = g_new0(MutationTest, 1);
    test->suite = g_strdup(suite);
    test->name = g_strdup(name);
    g_ptr_array_add(result->tests, test);
    return test;
}

void mutation_result_count(const MutationResult *result, guint counts[MUTANT_STATUS_COUNT])
{
    memset(counts, 0, MUTANT_STATUS_COUNT * sizeof counts[0]);
    for (guint i = 0; i < result->mutants->len; i++)
        counts[((const Mutant *)result->mutants->pdata[i])->status]++;
}

int mutation_result_exit_code(const MutationResult *result)
{
    return run_result_exit_code(&(RunResult){.verdict = result->verdict, .signal = result->signal});
}
