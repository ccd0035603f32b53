/* The host of C and C++ test programs: it takes orders, as docs/schemata.md has them. */
#include "mutation/schemata/native/native.h"

#include "mutation/schemata/native/subject.h"
#include "mutation/trial/hits.h"
#include "os/file.h"
#include "os/machine.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#define HOST_WORD "--serve-native-host"

enum {
    /* A program is started this often at most to learn what its cases reach. */
    MOST_GROUPS = 256,
    /* A framework runs cases in its own order, so the likeliest get a process of their own. */
    BATCH_GROWTH = 8,
    STATUS_CIRCLE = 213, /* As in circle.inc. */
};

typedef struct {
    Subject *subject;
    const Report *cases; /* NULL if the program runs only as a whole. */
    GHashTable *numbers; /* From a name in `cases` to one more than its index. */
    char *hits_folder, *over_file;
} Host;

static FILE *answers;

gboolean native_host_plan(const Loom *loom G_GNUC_UNUSED, RunnerJob *job, const Step *planned,
                          GPtrArray *hosts)
{
    char *self = os_machine_own_program();
    g_autoptr(Step) host = step_new();
    step_add(host, self, HOST_WORD, NULL);
    gboolean can_run = self != NULL && subject_describe(job, planned, host);
    free(self);
    if (can_run)
        g_ptr_array_add(hosts, g_steal_pointer(&host));
    return can_run;
}

gboolean native_host_join(const RunnerJob *job, const Step *planned, Step *host)
{
    return host->argv->len > 2 && g_str_equal(host->argv->pdata[1], HOST_WORD) &&
           subject_extend(job, planned, host, 2);
}

static void say_name(guint number, const char *name)
{
    g_autoptr(GString) escaped = g_string_new(name);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_replace(escaped, "\r", "\\r", 0);
    fprintf(answers, "test %u %s\n", number, escaped->str);
}

static void say_hits(const GArray *hits)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (hits != NULL)
        hits_write(hits, line);
    fprintf(answers, "hits %s\n", line->str);
}

static void say_end(guint number, const TestCase *test, gint64 duration_us)
{
    const char *status = test->status == CASE_PASSED   ? "passed"
                         : test->status == CASE_FAILED ? "failed"
                                                       : "skipped";
    fprintf(answers, "end %u %s %lld\n", number, status, (long long)duration_us);
}

/* G_MAXUINT for a case that the program did not list. */
static guint number_of(const Host *host, const char *name, guint place)
{
    return host->cases == NULL ? place
                               : GPOINTER_TO_UINT(g_hash_table_lookup(host->numbers, name)) - 1;
}

/* A program that is one case is in it from start to end. */
static void say_running(const Host *host, const Report *report, guint ended)
{
    guint number = host->cases == NULL ? 0
                   : report->unfinished->len > 0
                       ? number_of(host, report->unfinished->pdata[0], ended)
                       : G_MAXUINT;
    if (number != G_MAXUINT && (host->cases != NULL || ended == 0))
        fprintf(answers, "begin %u\n", number);
}

/* Whether anything went wrong outside the cases that ended. */
static gboolean say_trouble(const Host *host, const StepEvidence *evidence, guint ended)
{
    const Report *report = evidence->report;
    if (evidence->ending == ENDING_LOST) {
        fflush(answers);
        _Exit(EXIT_FAILURE);
    }
    if (evidence->ending == ENDING_EXITED && report->errors->len > 0) {
        const char *text = report->errors->pdata[0];
        fprintf(answers, "error %.*s\n", (int)strcspn(text, "\r\n"), text);
        return TRUE;
    }
    if (evidence->ending_explained || step_exited_with(evidence, 0))
        return FALSE;
    say_running(host, report, ended);
    fprintf(answers, "died %s %d\n", evidence->ending == ENDING_EXITED ? "exit" : "signal",
            evidence->code);
    return TRUE;
}

/* Whether the order goes on. */
static gboolean run_batch(const Host *host, const GPtrArray *names)
{
    g_autoptr(StepEvidence) evidence = subject_run(host->subject, names);
    const Report *report = evidence->report;
    gboolean is_over = g_unlink(host->over_file) == 0;
    /* A program that is one case has not ended it, if it was stopped. */
    guint ended = is_over && names == NULL && report->cases->len == 1 ? 0 : report->cases->len;
    for (guint i = 0; i < ended; i++) {
        const TestCase *test = report_case(report, i);
        guint number = number_of(host, test->name, i);
        if (number == G_MAXUINT)
            continue;
        fprintf(answers, "begin %u\n", number);
        if (is_over && test->status == CASE_FAILED)
            break;
        say_end(number, test, test_case_microseconds(test));
        if (test->status == CASE_FAILED)
            return FALSE;
    }
    if (!is_over)
        return !say_trouble(host, evidence, ended);
    say_running(host, report, ended);
    fputs(step_exited_with(evidence, STATUS_CIRCLE) ? "circle\n" : "over\n", answers);
    return FALSE;
}

static GPtrArray *names_from(const Host *host, guint first, guint past)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = first; i < MIN(past, host->cases->cases->len); i++)
        g_ptr_array_add(names, (gpointer)report_case(host->cases, i)->name);
    return names;
}

static void set_terms(const Host *host, const char *mutants, const char *limit, gboolean counts)
{
    subject_set_env(host->subject, "PROCTOR_MUTANTS", strcmp(mutants, "-") != 0 ? mutants : "");
    subject_set_env(host->subject, "PROCTOR_HIT_LIMIT", limit);
    subject_set_env(host->subject, "PROCTOR_HITS", counts ? host->hits_folder : "");
    subject_set_env(host->subject, "PROCTOR_OVER", host->over_file);
}

static void run(const Host *host, const char *limit, const char *mutants, const char *tests)
{
    set_terms(host, mutants, limit, FALSE);
    if (host->cases == NULL || strcmp(tests, "*") == 0) {
        g_autoptr(GPtrArray) all = host->cases != NULL ? names_from(host, 0, G_MAXUINT) : NULL;
        run_batch(host, all);
        return;
    }
    g_auto(GStrv) numbers = g_strsplit(tests, ",", -1);
    char **next = numbers;
    for (guint size = 1; *next != NULL; size *= BATCH_GROWTH) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (; *next != NULL && names->len < size; next++)
            g_ptr_array_add(names,
                            (gpointer)report_case(host->cases, strtoul(*next, NULL, 10))->name);
        if (!run_batch(host, names))
            return;
    }
}

static GArray *take_hits(const Host *host)
{
    GArray *hits = g_array_new(FALSE, FALSE, sizeof(Hit));
    hits_take_folder(host->hits_folder, hits);
    return hits;
}

/* What a few neighbouring cases reach when they run by themselves. */
typedef struct {
    GArray *hits;
    gint64 duration_us; /* Of each. */
} Group;

static void group_clear(gpointer group)
{
    g_array_unref(((Group *)group)->hits);
}

/* Leaves in `whole` what no group reaches, as when one case fills a cache and the next reads it. */
static GArray *record_groups(const Host *host, guint size, GArray *whole)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    for (guint first = 0; first < host->cases->cases->len; first += size) {
        g_autoptr(GPtrArray) names = names_from(host, first, first + size);
        g_autoptr(StepEvidence) evidence = subject_run(host->subject, names);
        Group group = {take_hits(host), evidence->duration_us / names->len};
        g_array_append_val(groups, group);
        for (guint i = 0; i < group.hits->len; i++)
            g_hash_table_add(reached, GUINT_TO_POINTER(g_array_index(group.hits, Hit, i).counter));
    }
    for (guint i = whole->len; i-- > 0;) {
        if (g_hash_table_contains(reached, GUINT_TO_POINTER(g_array_index(whole, Hit, i).counter)))
            g_array_remove_index_fast(whole, i);
    }
    return groups;
}

/* Nothing tells the runtime where a case ends. So the results are those of one run of all, and the
 * counters those of runs of a few. */
static void record(const Host *host)
{
    set_terms(host, "-", "0", TRUE);
    g_autoptr(GPtrArray) all = host->cases != NULL ? names_from(host, 0, G_MAXUINT) : NULL;
    g_autoptr(StepEvidence) evidence = subject_run(host->subject, all);
    const Report *report = evidence->report;
    g_autoptr(GArray) whole = take_hits(host);
    guint size = all != NULL ? all->len / MOST_GROUPS + 1 : 0;
    g_autoptr(GArray) groups =
        all != NULL && whole->len > 0 ? record_groups(host, size, whole) : NULL;
    gboolean is_one_case = all == NULL && report->cases->len == 1;
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        guint number = number_of(host, test->name, i);
        if (number == G_MAXUINT)
            continue;
        const Group *group = groups != NULL ? &g_array_index(groups, Group, number / size) : NULL;
        say_name(number, test->name);
        say_hits(NULL);
        fprintf(answers, "begin %u\n", number);
        say_hits(is_one_case ? whole : group != NULL ? group->hits : NULL);
        say_end(number, test, group != NULL ? group->duration_us : test_case_microseconds(test));
    }
    say_trouble(host, evidence, report->cases->len);
    say_hits(is_one_case ? NULL : whole);
}

static gboolean read_order(FILE *orders, GString *line)
{
    g_string_truncate(line, 0);
    for (int byte; (byte = getc(orders)) != EOF; g_string_append_c(line, (char)byte)) {
        if (byte == '\n')
            return TRUE;
    }
    return FALSE;
}

static void obey(const Host *host, FILE *orders)
{
    fputs("ready\n", answers);
    for (g_autoptr(GString) line = g_string_new(NULL);
         fflush(answers) == 0 && read_order(orders, line); fputs("done\n", answers)) {
        g_auto(GStrv) words = g_strsplit(line->str, " ", -1);
        if (g_strv_length(words) == 4)
            run(host, words[1], words[2], words[3]);
        else
            record(host);
    }
}

static gboolean serve(char *const *words, FILE *orders, const char *folder)
{
    g_autoptr(Subject) subject = subject_open(words, folder);
    if (subject == NULL)
        return FALSE;
    g_autofree char *hits_folder = g_build_filename(folder, "hits", NULL);
    g_autofree char *over_file = g_build_filename(folder, "over", NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    const Report *cases = subject_cases(subject);
    for (guint i = 0; cases != NULL && i < cases->cases->len; i++)
        g_hash_table_insert(numbers, (gpointer)report_case(cases, i)->name,
                            GUINT_TO_POINTER(i + 1));
    if (g_mkdir(hits_folder, 0777) != 0 || (cases != NULL && cases->cases->len == 0))
        return FALSE;
    obey(&(Host){subject, cases, numbers, hits_folder, over_file}, orders);
    return TRUE;
}

static FILE *open_channel(const char *variable, const char *mode)
{
    const char *path = g_getenv(variable);
    FILE *channel = path != NULL ? g_fopen(path, mode) : NULL;
    g_unsetenv(variable);
    return channel;
}

void native_host_serve_if_asked(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], HOST_WORD) != 0)
        return;
    FILE *orders = open_channel("PROCTOR_ORDERS", "re");
    answers = open_channel("PROCTOR_ANSWERS", "we");
    char *folder = orders != NULL && answers != NULL ? g_dir_make_tmp("host-XXXXXX", NULL) : NULL;
    gboolean served = folder != NULL && serve(argv + 2, orders, folder);
    if (folder != NULL)
        (void)os_remove_tree(folder);
    g_free(folder);
    exit(served ? EXIT_SUCCESS : EXIT_FAILURE);
}
