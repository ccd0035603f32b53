/* The keys at the top level of the file. */
#include "config/keys.h"

#include "base/diag.h"
#include "config/params.h"
#include "config/settings.h"

static const Key build_keys[] = {
    {"run", &type_command, offsetof(BuildSetting, run), "The command that builds the project."},
    {"timeout", &type_duration, offsetof(BuildSetting, timeout_us),
     "The limit for the build; by default 30m."},
    {"inputs", &type_texts, offsetof(BuildSetting, inputs),
     "Globs of what the build reads; while those files are unchanged, it is not run again."},
    {"outputs", &type_texts, offsetof(BuildSetting, outputs),
     "Globs of what the build makes; a change to those files makes it stale."},
    {NULL},
};

static const Key mutate_keys[] = {
    {"include", &type_texts, offsetof(MutateSetting, include),
     "Globs of the files to mutate; by default all but the tests."},
    {"exclude", &type_texts, offsetof(MutateSetting, exclude), "Globs of files not to mutate."},
    {"lanes", &type_texts, offsetof(MutateSetting, lanes),
     "The lanes or suites to run on each mutant; by default those of a plain run."},
    {"private", &type_texts, offsetof(MutateSetting, private_folders),
     "More folders that the build or the tests write; each mutant gets a view of them."},
    {"memory", &type_size, offsetof(MutateSetting, memory_bytes),
     "The most memory for one mutant's tests; by default its share of the machine."},
    {"disk", &type_size, offsetof(MutateSetting, disk_bytes),
     "The most that one mutant may write; by default its share of the machine's memory."},
    {NULL},
};

static gboolean read_build(Node *node, gpointer field, GError **error)
{
    return keys_read(build_keys, node, field, error) && node_expect_key(node, "run", error) &&
           (((BuildSetting *)field)->outputs == NULL || node_expect_key(node, "inputs", error));
}

static gboolean read_selections(Node *node, gpointer field, GError **error)
{
    if (!node_expect_map(node, error))
        return FALSE;
    for (guint i = 0; i < node->count; i++) {
        g_autofree char *filter = NULL;
        if (!type_filter.read(node->children[i], &filter, error))
            return FALSE;
        g_hash_table_insert(*(GHashTable **)field, g_strdup(node->children[i]->name),
                            g_steal_pointer(&filter));
    }
    return TRUE;
}

#define FIELD(name) offsetof(Settings, name)

extern const KeyType type_coverage;
extern const KeyType type_lint;
extern const KeyType type_quarantine;

static const KeyType type_suite = {.keys = suite_keys};
static const KeyType type_suites = {.values = &type_suite};
static const KeyType type_lane = {.keys = lane_keys};
static const KeyType type_lanes = {.values = &type_lane};
static const KeyType type_build = {.keys = build_keys, .read = read_build};
static const KeyType type_mutate = {.keys = mutate_keys};
static const KeyType type_selections = {.values = &type_filter, .read = read_selections};

const Key top_keys[] = {
    {"suites", &type_suites, KEY_READ_LATER, "The suites, by name; by default those detected."},
    {"lanes", &type_lanes, KEY_READ_LATER, "Sets of suites with their own limits and policy."},
    {"defaults", &type_suite, KEY_READ_LATER, "Suite keys that every suite inherits."},
    {"params", &type_params, KEY_READ_LATER, "Parameters, chosen with -p NAME=VALUE."},
    {"build", &type_build, FIELD(build), "How to build before the suites run."},
    {"jobs", &type_positive, FIELD(jobs), "The most suites that run at once."},
    {"policy", &type_policy, FIELD(policy), "The weight of findings: allow, warn or fail."},
    {"selections", &type_selections, FIELD(selections), "Named filters, for --select."},
    {"quarantine", &type_quarantine, FIELD(quarantine), "Flaky tests that do not block, for now."},
    {"lint", &type_lint, FIELD(lint), "The rules of `proctor lint`, and what counts for them."},
    {"triage-note", &type_text, FIELD(triage_note), "Text that heads failures.md."},
    {"not-inputs", &type_texts, FIELD(not_inputs), "Globs of files that no test reads."},
    {"exclude-projects", &type_texts, FIELD(exclusions.projects), "Globs of folders to leave out."},
    {"coverage", &type_coverage, FIELD(coverage), "Which source files count, and the outputs."},
    {"mutate", &type_mutate, FIELD(mutate), "What to mutate, and which tests to ask."},
    {"cuts", &type_text, FIELD(cuts), "The file that maps cuts to fixtures, in JSON or YAML."},
    {"workspace", &type_workspace, 0, "How the working tree is searched and guarded."},
    {NULL},
};
