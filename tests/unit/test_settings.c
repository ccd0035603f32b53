#include "config/settings.h"

#include "rows.h"

#include <glib/gstdio.h>

typedef struct {
    const char *yaml;
    const char *expected; /* The suites, as describe_suite() gives them, or the error. */
    const char *params;   /* Words after -p. */
    const char *exclude;
} Row;

static void append_field(GString *out, const char *name, const char *text)
{
    if (text != NULL)
        g_string_append_printf(out, " %s=%s", name, text);
}

static void append_list(GString *out, const char *name, char **list)
{
    g_autofree char *text = list != NULL ? g_strjoinv("|", list) : NULL;
    append_field(out, name, text);
}

static void append_number(GString *out, const char *name, gint64 number, gint64 usual)
{
    if (number != usual)
        g_string_append_printf(out, " %s=%" G_GINT64_FORMAT, name, number);
}

/* All that differs from `{run: x}`. */
static void describe_suite(GString *out, const Suite *suite)
{
    g_string_append_printf(out, "%s%s", out->len > 0 ? "; " : "", suite->id);
    append_number(out, "empty", suite->origin == SUITE_EMPTY_EACH, 0);
    append_field(out, "lane", g_str_equal(suite->lane->name, "default") ? NULL : suite->lane->name);
    append_number(out, "lane-jobs", suite->lane->jobs, 0);
    append_number(out, "lane-floor", suite->lane->min_tests, 0);
    append_field(out, "run", g_strcmp0(suite->run.shell, "x") != 0 ? suite->run.shell : NULL);
    append_list(out, "argv", suite->run.argv);
    append_field(out, "runner", suite->runner);
    append_list(out, "program", suite->program);
    append_list(out, "args", suite->args);
    append_field(out, "path", suite->path);
    append_field(out, "cwd", suite->cwd);
    append_list(out, "env", suite->env);
    append_list(out, "params", suite->param_env);
    append_list(out, "needs", suite->needs);
    append_number(out, "timeout", suite->timeout_us / G_USEC_PER_SEC, 1800);
    append_number(out, "floor", suite->min_tests, 0);
    append_number(out, "exclusive", suite->exclusive, 0);
    append_number(out, "results", suite->results.required, 0);
    append_field(out, "format", suite->results.format);
    append_field(out, "filter", suite->filter);
    append_list(out, "optional", suite->optional.requires_env);
    append_field(out, "configuration", suite->configuration);
    append_number(out, "flaky", suite->policy.choices[FINDING_FLAKY], POLICY_UNSET);
    append_number(out, "orphans", suite->policy.choices[FINDING_ORPHANS], POLICY_UNSET);
    append_field(out, "unready", suite->unready != NULL ? suite->unready->message : NULL);
}

static char *load(const char *yaml, gssize length, const char *params, const char *exclude)
{
    g_remove("p");
    g_assert_true(
        g_file_set_contents_full("p", yaml, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_auto(GStrv) choices = params != NULL ? g_strsplit(params, " ", -1) : NULL;
    SettingsRequest request = {"p", choices, (char *[]){(char *)exclude, NULL}};
    g_autoptr(GError) error = NULL;
    g_autoptr(Settings) settings = settings_load(&request, &error);
    if (settings == NULL)
        return describe_error(error);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < settings->suites->len; i++)
        describe_suite(out, settings->suites->pdata[i]);
    return g_string_free(out, FALSE);
}

static void check_rows(gconstpointer rows)
{
    for (const Row *row = rows; row->yaml != NULL; row++) {
        g_autofree char *got = load(row->yaml, -1, row->params, row->exclude);
        expect_text(row->yaml, got, row->expected);
    }
}

#define A(keys) "suites: {a: {run: x, " keys "}}"

static const Row yaml_rows[] = {
    {"", ""},
    {"---\nsuites: {a: {run: x}}\n---\n", "a"},
    {"\xEF\xBB\xBFsuites:\r\n\r\n  a:\r\n    run: |\r\n      y\r\n      z\r\n", "a run=y\nz\n"},
    {"x-a: &a {run: x, timeout: 1s}\nx-b: &b {timeout: 2s, min-tests: 2}\n"
     "suites: {a: *a, b: {timeout: 3s, <<: *a}, c: {<<: [*a, *b]}}",
     "a timeout=1; b timeout=3; c timeout=1 floor=2"},
    {"suites:\n  a: {run: x}\n  a: {run: x}",
     "p:3:3: duplicate key 'a', first given on line 2; remove one of them, or join the two"},
    {"suites: {a: , b: , c: , d: , e: , f: , g: , h: , i: , j: ,\n b: }",
     "p:2:2: duplicate key 'b', first given on line 1; remove one of them, or join the two"},
    {"suites:\n  a:\xC2\xA0\n    run: x",
     "p:3:8: not valid YAML: mapping values are not allowed in this context; a colon in the file "
     "has a no-break space after it: type a plain space there"},
    {"```yaml\njobs: 1\n```", "p:1:1: not valid YAML: found character that cannot start any token; "
                              "remove the ``` lines around the text"},
    {"suites:\n\ta: {run: x}", "p:2:1: not valid YAML: found a tab; indent with spaces"},
    {"suites:\n  a:\n    run: echo a: b",
     "p:3:16: not valid YAML: mapping values are not allowed in this context; check the "
     "indentation, and put quotes around text that holds ': '"},
    {"suites:\n  a:\n    run: 'x\n", "p:3:10: not valid YAML: a quote is never closed; close it"},
    {"suites:\n  a:\n    each: *.sh", "p:3:12: not valid YAML: did not find expected alphabetic or "
                                      "numeric character; if this is text, put it in quotes"},
    {"suites:\n  a:\n    run: ! grep x y",
     "p:3:10: YAML takes a leading '!' for a tag; if this is text, put it in quotes"},
    {"suites: {a: {run: [${A}/x]}}",
     "p:1:21: not valid YAML: did not find expected ',' or ']'; close each [ and {, and put quotes "
     "around an item that holds any of [ ] { } ,"},
    {A("cwd: \"C:\\work\""), "p:1:30: not valid YAML: found unknown escape character; write text "
                             "that holds a backslash in 'single quotes'"},
    {A("cwd: \"a\\0\""), "p:1:27: the text holds a NUL character; remove it"},
    {"x-a: &base {}\nsuites: *bse",
     "p:2:9: no anchor &bse is complete before this; did you mean *base?"},
    {"suites: &a {a: *a}",
     "p:1:16: no anchor &a is complete before this; if this is text, put it in quotes"},
    {A("<<: y"), "p:1:22: only mappings can be merged; write <<: *anchor, or <<: [*one, *two]"},
    {"suites: {[a]: b}", "p:1:10: a key must be text; if this is text, put it in quotes"},
    {"jobs: 1\n---\njobs: 2",
     "p:2:1: the file holds a second YAML document; remove the '---' line"},
    {"jobs: 1\n# caf\xE9 au lait", "p:2:7: the file is not plain UTF-8 text: invalid trailing "
                                   "UTF-8 octet; save the file as UTF-8"},
    {NULL},
};

static const Row key_rows[] = {
    {A("exclusive: Yes, args: -k 'b c', results: {format: TAP}"),
     "a args=-k|b c exclusive=1 results=1 format=tap"},
    {"suites: {a: {run: [true, 1.10, '', ~], results: }}", "a argv=true|1.10||~ results=1"},
    {"suites: {a: {runner: PyTest, program: uv run pytest}}",
     "a runner=pytest program=uv|run|pytest"},
    {A("filter-by: env, filter: b, optional: {requires-env: KEY}"), "a filter=b optional=KEY"},
    {"suits: {}", "p:1:1: unknown key 'suits'; did you mean 'suites'?"},
    {"timeout: 1s",
     "p:1:1: unknown key 'timeout'; 'timeout' belongs on a suite, on a lane or under 'defaults'"},
    {"suites: {}", "p:1:1: the file declares no suites; add one under 'suites', such as 'unit: "
                   "{run: ./test.sh}'"},
    {"lanes: {fast: }", "p:1:1: the file declares no suites; add one under 'suites', such as "
                        "'unit: {run: ./test.sh}'"},
    {"suites: [a]", "p:1:9: 'suites' takes a mapping, not a list; write 'KEY: VALUE' lines below "
                    "it, indented, with no dash"},
    {"suites: {a: x}", "p:1:13: 'a' takes a mapping, not text; write 'KEY: VALUE' lines below it, "
                       "indented, with no dash"},
    {"suites: {a: {timeout: 1s}}", "p:1:10: the suite 'a' has nothing to run; give it a command "
                                   "with 'run', or a test framework with 'runner'"},
    {"suites: {-a: {run: x}}", "p:1:10: '-a' cannot be the name of a suite; use one line of up to "
                               "200 bytes that does not start with '-'"},
    {"suites: {a: {run: []}}", "p:1:19: 'run' has no command; write a shell command, or a list of "
                               "a program and its arguments"},
    {"suites: {a: {run: ' '}}", "p:1:19: 'run' has no command; write a shell command, or a list of "
                                "a program and its arguments"},
    {"suites: {a: {runner: pytst}}", "p:1:22: unknown runner 'pytst'; did you mean 'pytest'?"},
    {A("min_tests: 1"), "p:1:22: unknown key 'min_tests'; did you mean 'min-tests'?"},
    {A("Timeout: 1s"), "p:1:22: unknown key 'Timeout'; did you mean 'timeout'?"},
    {A("opt-in: true"), "p:1:22: unknown key 'opt-in'; 'opt-in' belongs on a lane"},
    {A("min-tests: "), "p:1:33: 'min-tests' has no value; give it a whole number, or remove it"},
    {A("min-tests: 1.000"), "p:1:33: 'min-tests' cannot be '1.000'; write a whole number from 0 to "
                            "2147483647, in digits alone"},
    {A("retries: -1"), "p:1:31: 'retries' cannot be '-1'; write a whole number from 0 to "
                       "2147483647, in digits alone"},
    {A("timeout: 90"),
     "p:1:31: '90' is not a duration: it has no unit; write it like 250ms, 90s, 4m or 1h30m"},
    {A("timeout: 0s"), "p:1:31: 'timeout' cannot be zero; give it more, or remove it"},
    {A("exclusive: maybe"), "p:1:33: 'exclusive' cannot be 'maybe'; write true, false or machine"},
    {A("env: [A=b]"), "p:1:27: 'env' takes a mapping, not a list; write 'KEY: VALUE' lines below "
                      "it, indented, with no dash"},
    {A("env: {A: [b]}"), "p:1:31: 'A' takes text, not a list; if this is text, put it in quotes"},
    {A("args: a\\b c"), "p:1:28: it is not clear where the words of 'args' end; write them as a "
                        "list: [first, second]"},
    {A("requires-env: [$KEY]"), "p:1:37: '$KEY' is not the name of a variable; list names alone, "
                                "with no dollar: [API_KEY, API_URL]"},
    {A("optional: {filter: b}"),
     "p:1:22: 'optional' needs the key 'requires-env'; add it, or remove 'optional'"},
    {A("results: {format: junt}"), "p:1:40: 'format' cannot be 'junt'; did you mean 'junit'?"},
    {A("results: tap"),
     "p:1:31: 'results' takes a mapping, not text; write results: {format: tap, from: stdout}"},
    {A("fail-on-log: [ok, 'b(']"), "p:1:40: 'b(' is not a regular expression: missing terminating "
                                   "); put a backslash before a character that stands for itself"},
    {A("policy: {flakey: fail}"), "p:1:31: unknown finding 'flakey'; did you mean 'flaky'?"},
    {A("policy: {flaky: alow}"), "p:1:38: unknown policy 'alow'; did you mean 'allow'?"},
    {A("runner: pytest"), "p:1:14: 'run' and 'runner' cannot be used together; to change how the "
                          "runner's tool is started, use 'program' and 'args'"},
    {A("framework: net48"), "p:1:22: a suite with no runner has no use for 'framework'; remove it, "
                            "or write 'framework: null' on the suite 'a'"},
    {A("filter: b"), "p:1:22: a suite with no runner has no use for 'filter'; add 'filter-by: env' "
                     "if the command reads $PROCTOR_FILTER"},
    {A("split: true"), "p:1:22: a suite with no runner has no use for 'split'; remove it, or write "
                       "'split: null' on the suite 'a'"},
    {A("split: false"), "a"},
    {"selections: {b: 'Category='}",
     "p:1:17, column 10 of the filter 'Category=': the filter ends where a value should be; write "
     "NAME, or PROPERTY=VALUE with =, !=, ~ or !~; join them with & and |"},
    {"build: {timeout: 1m}", "p:1:1: 'build' needs the key 'run'; add it, or remove 'build'"},
    {"jobs: 0",
     "p:1:7: 'jobs' cannot be '0'; write a whole number from 1 to 2147483647, in digits alone"},
    {NULL},
};

static const Row inheritance_rows[] = {
    {"defaults: {timeout: 1s, min-tests: 1, lane: l}\n"
     "lanes: {l: {timeout: 2s, min-tests: 9, jobs: 3}}\n"
     "suites: {a: {run: x}, b: {run: x, timeout: null}, c: {run: x, lane: default}}",
     "a lane=l lane-jobs=3 lane-floor=9 timeout=2 floor=1; b lane=l lane-jobs=3 lane-floor=9 "
     "floor=1; "
     "c timeout=1 floor=1"},
    {"defaults: {env: {A: 1, B: 1}, args: [1]}\n"
     "suites: {a: {run: x, env: {B: 2}, args: [2]}, b: {run: x, env: ~}}",
     "a args=2 env=A=1|B=1|B=2; b args=1"},
    {"policy: {flaky: allow, orphans: allow}\nlanes: {default: {policy: {flaky: warn}}}\n"
     "suites: {a: {run: x}, b: {run: x, policy: {orphans: fail}}}",
     "a flaky=2 orphans=1; b flaky=2 orphans=3"},
    {"defaults: {runner: pytest, program: p, configuration: Release}\nsuites: {a: {run: x}, b: }",
     "a; b runner=pytest program=p"},
    {"defaults: {case-timeout: 1s}\n" A(""),
     "p:1:12: a suite with no runner has no use for 'case-timeout'; remove it, or write "
     "'case-timeout: null' on the suite 'a'"},
    {"defaults: {timeout: soon}\n" A("timeout: 1s"),
     "p:1:21: 'soon' is not a duration; write it like 250ms, 90s, 4m or 1h30m"},
    {"lanes: {unused: {retries: some}}\n" A(""),
     "p:1:27: 'retries' cannot be 'some'; write a whole number from 0 to 2147483647, in digits "
     "alone"},
    {"lanes: {l: {lane: m}}\n" A(""),
     "p:1:13: 'lane' cannot be set on a lane; set it on the suite"},
    {"lanes: {fast: }\n" A("lane: fats"), "p:2:28: unknown lane 'fats'; did you mean 'fast'?"},
    {A("lane: fast"), "p:1:28: unknown lane 'fast'; declare it under 'lanes'"},
    {NULL},
};

static const Row each_rows[] = {
    {A("each: 't/*', overrides: {two: {timeout: 1s}}"),
     "a/Core.Tests path=t/Core.Tests; a/one path=t/one.sh; a/two path=t/two.sh timeout=1"},
    {A("each: 'same/**/*.*'"),
     "a/p path=same/x/p.sh; a/p.py path=same/y/p.py; a/p.sh path=same/y/p.sh"},
    {A("each: 'q/*/spec', cwd: $PROCTOR_PATH/.."),
     "a/one/spec path=q/one/spec cwd=q/one/spec/..; a/zom_a/spec path=q/zom_a/spec "
     "cwd=q/zom_a/spec/.."},
    {"exclude-projects: zom_*\nworkspace: {skip-markers: [mine.skip]}\n" A("each: q/*"),
     "a/one path=q/one"},
    {"lanes: {default: {min-tests: 5}}\nsuites: {a: {run: x, cwd: q/one}, b: {run: x, needs: a}}",
     "b needs=a", .exclude = "q/*"},
    {A("each: 'none/*', overrides: {b: {retries: 1}}"), "a empty=1"},
    {A("each: 't/*', overrides: {twoo: {retries: 1}}"),
     "p:1:47: 'twoo' is not among the matches of 'each'; did you mean 'two'?"},
    {A("each: 't/*', overrides: {two: {retris: 1}}"),
     "p:1:53: unknown key 'retris'; did you mean 'retries'?"},
    {A("overrides: {two: {retries: 1}}"),
     "p:1:22: 'overrides' is for the matches of 'each', and this suite has none; set those keys on "
     "the suite itself"},
    {A("each: 't/*', path: t"), "p:1:22: 'each' and 'path' cannot be used together; remove 'path': "
                                "each match is its suite's path"},
    {"suites: {a: {run: x, each: t/*}, a/one: {run: x}}",
     "p:1:34: two suites are named 'a/one'; rename one of them"},
    {NULL},
};

#define YEARS "params:\n  year: {default: 26, values: {24: {target-fw: old}, 26: }}\n"

static const Row param_rows[] = {
    {YEARS A("path: out/$PARAM_YEAR"), "a path=out/26 params=PARAM_YEAR=26"},
    {YEARS "suites: {a: {run: x}, b: {run: x, params: []}}",
     "a[year=24] params=PARAM_YEAR=24|PARAM_TARGET_FW=old; a[year=26] params=PARAM_YEAR=26; b",
     "year=all"},
    {YEARS "  tool: {default: ''}\n" A(""),
     "a[tool=a=b] params=PARAM_YEAR=26|PARAM_TOOL=a=b; a[tool=all] "
     "params=PARAM_YEAR=26|PARAM_TOOL=all",
     "tool=a=b tool=all tool=all"},
    {"params: {n: {values: [1, 2], default: all}, m: {values: [3, 4]}}\n" A(""),
     "a[n=1,m=3] params=PARAM_N=1|PARAM_M=3; a[n=1,m=4] params=PARAM_N=1|PARAM_M=4; a[n=2,m=3] "
     "params=PARAM_N=2|PARAM_M=3; a[n=2,m=4] params=PARAM_N=2|PARAM_M=4",
     "m=all"},
    {"params: {tool: }\n" A("path: $PARAM_TOOL"),
     "a path=$PARAM_TOOL unready=the parameter 'tool' has no default, and no value was given"},
    {"params: {g: {default: '*'}}\n" A("each: t/$PARAM_G"), "a empty=1 params=PARAM_G=*"},
    {YEARS A(""), "the parameter 'year' has no value '25'; did you mean '24'?", "year=25"},
    {YEARS A(""), "unknown parameter 'yaer'; did you mean 'year'?", "yaer=24"},
    {YEARS A(""), "'year' gives a parameter no value; write -p NAME=VALUE", "year"},
    {A(""), "unknown parameter 'year'; declare it under 'params' in proctor.yaml", "year=24"},
    {YEARS A("params: [yaer]"), "p:3:31: unknown parameter 'yaer'; did you mean 'year'?"},
    {YEARS A("path: $PARAM_YAER"), "p:3:28: the variable $PARAM_YAER is not set; did you mean "
                                   "$PARAM_YEAR? For a plain dollar, write $$"},
    {YEARS "  target_fw: {default: new}\n" A(""),
     "p:3:3: $PARAM_TARGET_FW is set twice; give each parameter and each of their variables a name "
     "of its own",
     "year=24"},
    {"params: {n: {values: [1], default: 2}}",
     "p:1:36: the parameter 'n' has no value '2'; did you mean '1'?"},
    {A("env: {D: t}, cwd: $D/$$"), "a cwd=t/$ env=D=t"},
    {A("cwd: $PROCTOR_OUT"),
     "p:1:27: the variable $PROCTOR_OUT is not set; 'cwd' is settled before the run: of proctor's "
     "variables it can use $PROCTOR_ROOT, $PROCTOR_SUITE and $PROCTOR_PATH"},
    {A("cwd: $NO_SUCH_SDK, requires-env: NO_SUCH_SDK"), "a cwd=$NO_SUCH_SDK"},
    {"lanes: {l: {opt-in: true}}\n" A("lane: l, cwd: $NO_SUCH_SDK"),
     "a lane=l cwd=$NO_SUCH_SDK unready=the variable $NO_SUCH_SDK is not set"},
    {NULL},
};

static const Row needs_rows[] = {
    {"defaults: {needs: db}\nsuites: {db: {run: x}, a: {run: x}}", "db needs=; a needs=db"},
    {"lanes: {a: }\nsuites: {a: {run: x, lane: a}, b: {run: x, lane: a, needs: a}}",
     "a lane=a; b lane=a needs=a"},
    {"suites: {unit: {run: x}, b: {run: x, needs: [unit, uint]}}",
     "p:1:52: 'b' needs 'uint', which is no suite or lane; did you mean 'unit'?"},
    {A("needs: a"),
     "p:1:29: suites need each other in a circle: a -> a; remove one of these from its 'needs'"},
    {"lanes: {l: }\nsuites: {a: {run: x, needs: l}, b: {run: x, lane: l, needs: c/one},\n"
     " c: {run: x, each: t/*, needs: a}}",
     "p:2:29: suites need each other in a circle: a -> l -> b -> c/one -> a; remove one of these "
     "from its 'needs'"},
    {NULL},
};

static void test_utf16(void)
{
    gsize length = 0;
    g_autofree char *bytes =
        g_convert("suites:\r\n  é: {run: x}\r\n", -1, "UTF-16", "UTF-8", NULL, &length, NULL);
    g_autofree char *got = load(bytes, (gssize)length, NULL, NULL);
    g_assert_cmpstr(got, ==, "é");
}

static void test_limits(void)
{
    g_autofree char *deep = g_strnfill(100000, '[');
    g_autofree char *too_deep = load(deep, -1, NULL, NULL);
    g_assert_nonnull(strstr(too_deep, "p:1:66: the file is nested over 64 levels deep"));

    g_autoptr(GString) aliases = g_string_new("x-0: &a0 [a, a]\n");
    for (int i = 1; i < 60; i++)
        g_string_append_printf(aliases, "x-%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    g_autofree char *too_heavy = load(aliases->str, -1, NULL, NULL);
    g_assert_nonnull(strstr(too_heavy, "with its aliases written out, the file is over 128 MiB"));

    g_autofree char *large = g_strnfill((16 << 20) + 1, '#');
    g_autofree char *too_large = load(large, -1, NULL, NULL);
    g_assert_nonnull(strstr(too_large, "p: the file is larger than the limit of 16"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = scratch_folder_with(
        "t/one.sh t/two.sh t/two.sh~ t/.keep t/Core.Tests/a same/x/p.sh same/y/p.sh same/y/p.py "
        "q/one/spec q/zom_a/spec q/off/spec q/off/proctor_skip.yaml q/mine/mine.skip");
    g_assert_cmpint(g_chdir(folder), ==, 0);
    g_test_add_data_func("/settings/yaml", yaml_rows, check_rows);
    g_test_add_data_func("/settings/keys", key_rows, check_rows);
    g_test_add_data_func("/settings/inheritance", inheritance_rows, check_rows);
    g_test_add_data_func("/settings/each", each_rows, check_rows);
    g_test_add_data_func("/settings/params", param_rows, check_rows);
    g_test_add_data_func("/settings/needs", needs_rows, check_rows);
    g_test_add_func("/settings/utf16", test_utf16);
    g_test_add_func("/settings/limits", test_limits);
    int status = g_test_run();
    os_remove_tree(folder);
    return status;
}
