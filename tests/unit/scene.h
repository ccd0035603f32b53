/* scene.h: evidence for the judge, made from words such as `step ending=1 fail=a`. Each word sets
 * the field of that name, or adds to what was last begun: `suite`, `step`, `later`, `run`, `lane`,
 * `gate` or `entry`. tests/data/verdict has many. */
#ifndef TESTS_UNIT_SCENE_H
#define TESTS_UNIT_SCENE_H

#include "verdict/metrics.h"
#include "verdict/quarantine.h"
#include "verdict/verdict.h"

#include <stddef.h>
#include <string.h>

typedef struct {
    RunResult *run;
    RunTerms terms;
    Policy policy;
    GPtrArray *suites, *lanes, *whole_lanes;
    Lane *lane;
    Suite *suite;
    SuiteResult *result, *later;
    StepEvidence *step;
    GArray *entries;
    MetricsSetting metrics;
    GPtrArray *readings;
    Baselines baselines;

    /* Where cases and findings go. */
    Report *report;
    GPtrArray *findings;
    GString *said;
} Scene;

static const char *const ending_names[] = {"exited",      "signalled", "timed-out", "over-memory",
                                           "not-started", "cancelled", "stopped",   "lost",
                                           "unknown",     NULL};

static inline int place_in(const char *const *names, const char *name)
{
    for (int i = 0; names[i] != NULL; i++) {
        if (strcmp(names[i], name) == 0)
            return i;
    }
    g_error("unknown name '%s'", name);
}

static inline FindingCode code_named(const char *name)
{
    FindingCode code;
    g_assert_true(finding_code_from_name(name, &code));
    return code;
}

static inline void scene_begin_suite(Scene *scene, const char *id)
{
    scene->suite = suite_new(id);
    scene->suite->lane = scene->lane;
    scene->result = suite_result_new(id);
    scene->result->name = g_strdup(id);
    g_ptr_array_add(scene->suites, scene->suite);
    g_ptr_array_add(scene->run->suites, scene->result);
    scene->report = scene->result->report;
    scene->findings = scene->result->findings;
}

static inline void scene_begin_lane(Scene *scene, const char *name)
{
    scene->lane = lane_new(name);
    g_ptr_array_add(scene->lanes, scene->lane);
}

static inline void scene_open(Scene *scene)
{
    *scene = (Scene){
        .run = run_result_new(),
        .suites = g_ptr_array_new_with_free_func((GDestroyNotify)suite_free),
        .lanes = g_ptr_array_new_with_free_func((GDestroyNotify)lane_free),
        .whole_lanes = g_ptr_array_new(),
        .metrics.gates = g_array_new(FALSE, TRUE, sizeof(MetricGate)),
        .readings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .said = g_string_new(NULL),
    };
    scene->terms = (RunTerms){.suites = scene->suites, .policy = &scene->policy};
    scene_begin_lane(scene, "default");
}

static inline void scene_close(Scene *scene)
{
    run_result_free(scene->run);
    suite_result_free(scene->later);
    step_evidence_free(scene->step);
    g_ptr_array_unref(scene->suites);
    g_ptr_array_unref(scene->lanes);
    g_ptr_array_unref(scene->whole_lanes);
    g_ptr_array_unref(scene->readings);
    g_array_unref(scene->metrics.gates);
    g_clear_pointer(&scene->entries, g_array_unref);
    g_string_free(scene->said, TRUE);
}

#define LAST(array, type) (&g_array_index(array, type, (array)->len - 1))
#define TOP(pointers) g_ptr_array_index(pointers, (pointers)->len - 1)
#define IS(word) (strcmp(name, word) == 0)
/* The word is the field's name. A number that is left out is 1. */
#define NUMBER(owner, field) \
    if (IS(#field))          \
    return (owner)->field = value[0] != '\0' ? g_ascii_strtoll(value, NULL, 10) : 1, TRUE
#define TEXT(owner, field) \
    if (IS(#field))        \
    return g_free((owner)->field), (owner)->field = g_strcompress(value), TRUE

static inline TestCase *last_case(const Scene *scene)
{
    g_assert(scene->report != NULL);
    return LAST(scene->report->cases, TestCase);
}

static inline gboolean scene_set_field(Scene *scene, const char *name, const char *value)
{
    NUMBER(scene->step, code);
    NUMBER(scene->step, limit_us);
    NUMBER(scene->step, report_missing);
    NUMBER(scene->step, ending_explained);
    NUMBER(scene->step, chose_to_stop);
    NUMBER(&scene->step->usage, leftover_count);
    TEXT(scene->step, label);
    TEXT(scene->step, why_not_started);
    TEXT(scene->step, next_step);
    TEXT(scene->step, log_match);
    TEXT(scene->step, log_tail);
    NUMBER(scene->result, partial);
    NUMBER(scene->result, left_out);
    NUMBER(scene->result, supporting);
    NUMBER(scene->result, reused);
    NUMBER(scene->result, interrupted);
    NUMBER(scene->result, peak_memory_bytes);
    NUMBER(scene->result, peak_private_bytes);
    NUMBER(scene->result, peak_tree_bytes);
    NUMBER(&scene->result->counts, total);
    TEXT(scene->result, largest_process);
    NUMBER(scene->suite, min_tests);
    NUMBER(scene->suite, keep_output);
    TEXT(scene->suite, name);
    TEXT(scene->suite, group);
    TEXT(scene->suite, each);
    TEXT(scene->suite, runner);
    NUMBER(&scene->suite->memory, warn_bytes);
    NUMBER(&scene->suite->memory, fail_bytes);
    NUMBER(scene->lane, opt_in);
    NUMBER(scene->run, signal);
    NUMBER(&scene->terms, filtered);
    NUMBER(&scene->metrics, min_baselines);
    NUMBER(LAST(scene->metrics.gates, MetricGate), better);
    NUMBER(LAST(scene->entries, Quarantine), has_expired);
    NUMBER(last_case(scene), flaky);
    NUMBER(last_case(scene), artifact_check);
    NUMBER(last_case(scene), quarantined);
    NUMBER((Finding *)TOP(scene->findings), tentative);
    NUMBER((Finding *)TOP(scene->findings), follows_failure);
    return FALSE;
}

/* "12", or "12:ms" */
static inline double number_with_unit(const char *text, const char **unit)
{
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    *unit = *rest == ':' ? metric_unit_find(rest + 1) : NULL;
    return number;
}

static inline gboolean scene_set_metric(Scene *scene, const char *name, const char *value)
{
    if (IS("gate")) {
        g_array_append_val(scene->metrics.gates, (MetricGate){.name = (char *)value});
        g_ptr_array_add(scene->readings, readings_new());
    } else if (IS("max") || IS("min")) {
        MetricGate *gate = LAST(scene->metrics.gates, MetricGate);
        MetricLimit *limit = IS("max") ? &gate->max : &gate->min;
        limit->is_set = TRUE;
        limit->number = number_with_unit(value, &limit->unit);
    } else if (IS("regress")) {
        LAST(scene->metrics.gates, MetricGate)->regress = g_ascii_strtod(value, NULL);
    } else if (IS("value")) {
        gsize length = strcspn(value, ":");
        Reading reading = {.name = g_strndup(value, length)};
        if (value[length] == ':')
            reading.value = number_with_unit(value + length + 1, &reading.unit);
        else
            reading.fault = g_strdup("it is null");
        g_array_append_val((GArray *)TOP(scene->readings), reading);
    } else if (IS("before")) {
        scene->baselines.values[scene->baselines.count++] = g_ascii_strtod(value, NULL);
    } else if (IS("baseline")) {
        scene->metrics.baseline = (char *)value;
    } else {
        return FALSE;
    }
    return TRUE;
}

static inline gboolean scene_add_to_report(Scene *scene, const char *name, const char *value)
{
    static const char *const statuses[] = {"pass", "fail", "skip", "inconclusive", NULL};
    if (g_strv_contains(statuses, name))
        report_add_case(scene->report, value, place_in(statuses, name));
    else if (IS("message"))
        last_case(scene)->message = value;
    else if (IS("detail"))
        last_case(scene)->detail = value;
    else if (IS("unfinished"))
        report_add_unfinished(scene->report, value);
    else if (IS("defect"))
        report_set_defect(scene->report, "%s", value);
    else if (IS("error"))
        report_add_error(scene->report, "%s", value);
    else
        return FALSE;
    return TRUE;
}

/* "flaky:fail" */
static inline void set_choice(Policy *policy, const char *value)
{
    g_auto(GStrv) halves = g_strsplit(value, ":", 2);
    g_assert_true(policy_set(policy, halves[0], halves[1], NULL));
}

static inline gboolean scene_set_other(Scene *scene, const char *name, const char *value)
{
    static const char *const origins[] = {"declared", "member", "empty-each", "detected", NULL};
    static const char *const figures[] = {"process", "private", "tree", NULL};
    if (IS("finding")) {
        findings_add(scene->findings, code_named(value), "", "given");
    } else if (IS("of")) {
        ((Finding *)TOP(scene->findings))->suite = g_strdup(value);
    } else if (IS("ending")) {
        scene->step->ending = place_in(ending_names, value);
    } else if (IS("stale")) {
        scene->step->stale_files = g_strsplit(value, ",", -1);
    } else if (IS("origin")) {
        scene->suite->origin = place_in(origins, value);
    } else if (IS("figure")) {
        scene->suite->memory.figure = place_in(figures, value);
    } else if (IS("artifacts")) {
        scene->suite->artifacts = g_ptr_array_new();
    } else if (IS("policy") || IS("top-policy")) {
        set_choice(IS("policy") ? &scene->suite->policy : &scene->policy, value);
    } else if (IS("floor")) {
        scene->lane->min_tests = (guint)g_ascii_strtoull(value, NULL, 10);
    } else if (IS("whole")) {
        g_ptr_array_add(scene->whole_lanes, scene->lane);
        scene->terms.whole_lanes = scene->whole_lanes;
    } else if (IS("laneless")) {
        scene->suite->lane = NULL;
    } else if (IS("empty_hint")) {
        scene->terms.empty_hint = value;
    } else if (IS("in")) {
        LAST(scene->entries, Quarantine)->suite = g_strdup(value);
    } else {
        return FALSE;
    }
    return TRUE;
}

static inline gboolean scene_begin(Scene *scene, const char *name, const char *value)
{
    if (IS("suite")) {
        scene_begin_suite(scene, value[0] != '\0' ? value : "s");
    } else if (IS("lane")) {
        scene_begin_lane(scene, value);
    } else if (IS("run")) {
        scene->findings = scene->run->findings;
    } else if (IS("step")) {
        step_evidence_free(scene->step);
        scene->step = step_evidence_new();
        scene->step->ending = ENDING_EXITED;
        scene->step->memory_budget = &scene->suite->memory;
        scene->step->usage = (OsExit){.peak_bytes = {3 << 20, 4 << 20, 5 << 20},
                                      .largest_process = "java",
                                      .leftovers = "sleep"};
        scene->report = scene->step->report;
        scene->findings = scene->step->findings;
    } else if (IS("later")) {
        suite_result_free(scene->later);
        scene->later = suite_result_new("later");
        scene->report = scene->later->report;
        scene->findings = scene->later->findings;
    } else if (IS("entry")) {
        if (scene->entries == NULL)
            scene->entries = quarantine_list_new();
        Quarantine entry = {.test = g_strdup(value),
                            .reason = g_strdup("races"),
                            .until = g_strdup("May"),
                            .place = g_strdup("here")};
        g_array_append_val(scene->entries, entry);
        /* Zeros after the last, so that a loop that goes too far stumbles. */
        g_array_set_size(scene->entries, scene->entries->len + 1);
        g_array_set_size(scene->entries, scene->entries->len - 1);
    } else {
        return FALSE;
    }
    return TRUE;
}

/* `value` must outlast the scene. */
static inline gboolean scene_take_word(Scene *scene, const char *name, const char *value)
{
    return scene_begin(scene, name, value) || scene_add_to_report(scene, name, value) ||
           scene_set_field(scene, name, value) || scene_set_metric(scene, name, value) ||
           scene_set_other(scene, name, value);
}

#endif
