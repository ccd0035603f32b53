/* The traps of each format, one row each. */
#include "base/diag.h"
#include "results/draft.h"
#include "results/results.h"

#include <string.h>

/* In `text` an apostrophe stands for a double quote. `expected` is a pattern for the cases (+
 * passed,
 * - failed, ~ skipped, ? inconclusive, x expected failure, f flaky) and then the other facts. */
typedef struct {
    const char *name, *text, *expected, *format;
} Row;

#define SUITE(cases) "<testsuite name='s'>" cases "</testsuite>"
#define TRX(results, outcome, infos)                                                           \
    "<TestRun><ResultSummary outcome='" outcome "'>" infos "</ResultSummary><Results>" results \
    "</Results></TestRun>"
#define RESULT(name, outcome) "<UnitTestResult testName='" name "' outcome='" outcome "'/>"
#define RUN_ERROR(text) "<RunInfo outcome='Error'><Text>" text "</Text></RunInfo>"
#define CASE3(name, result) "<test-case fullname='" name "' result='" result "'/>"
#define GO(action, more) "{'Action':'" action "','Package':'p'" more "}\n"
#define GO_TEST(action, test) GO(action, ",'Test':'" test "'")
#define GO_PRINT(text) GO("output", ",'Output':'" text "\\n'")
#define DART_START "{'protocolVersion':'0.1.1','type':'start'}\n"
#define DART_TEST "{'test':{'id':1,'name':'a','suiteID':0},'type':'testStart'}\n"
#define DART_END(more) "{'testID':1,'type':'testDone'," more "}\n"
#define DART_ERROR "{'testID':1,'type':'error','error':'boom'}\n"
#define DART_DONE(success) "{'success':" success ",'type':'done'}\n"
#define RUST_RUN(count) "{ 'type': 'suite', 'event': 'started', 'test_count': " count " }\n"
#define RUST_TEST(name, event) "{ 'type': 'test', 'name': '" name "', 'event': '" event "' }\n"
#define RUST_END(event) "{ 'type': 'suite', 'event': '" event "' }\n"
#define CARGO_OK(count) "test result: ok. " count " passed; 0 failed; 0 ignored; 0 measured\n"

static const Row rows[] = {
    {"any/empty", " \r\n", "defect: the report is empty"},
    {"any/prose", "All is well.\n", "refused: the file is no test report of a known format"},
    {"any/other-xml", "<?xml version='1.0'?><coverage>\n<testsuite/>\n</coverage>",
     "refused: *its root element is <coverage>"},
    {"any/other-json", "{'stats':{'tests':1},'results':[]}", "refused: the file is no test*"},
    {"any/cppunit", "<TestRun><FailedTests/></TestRun>", "refused: the file is no test*"},
    {"any/check", "<testsuites><suite/></testsuites>", "refused: the file is no test*"},
    {"any/wrong-format", "<TestRun/>", "refused: the report's format is trx, not junit", "junit"},
    {"any/unknown-format", "", "refused: unknown report format 'juint'", "juint"},
    {"any/only-noise", "hello\n", "refused: the file holds no junit report", "junit"},
    {"any/two-documents",
     SUITE("<testcase name='a'/>") "\nnext\n" SUITE("<testcase name='b'><error/></testcase>"),
     "+a -b"},
    {"any/overwritten", SUITE("<testcase name='a'/>") "ure/></testcase></testsuite>",
     "+a defect: *holds the end of another"},
    {"any/report-in-mid-line", "go" SUITE("<error/>") "\n" SUITE("<testcase name='a'/>"),
     "+a defect: *holds the end of another"},
    {"any/json-log-first", "{'Action':'read'}\n1..1\nok a\n", "+a"},

    {"xml/entity", "<!DOCTYPE testsuite [<!ENTITY a 'b'>]>" SUITE(""), "refused: *an entity*"},
    {"xml/external-dtd", "<!DOCTYPE testsuite SYSTEM 'none.dtd'>" SUITE("<testcase name='a'/>"),
     "+a"},
    {"xml/forbidden-characters", SUITE("<testcase name='a&#27;\x02&#x0;&#xD800;\xFF'/>"),
     "+a␛␂␀\uFFFD\uFFFD"},
    {"xml/latin-1",
     "<?xml version='1.0' encoding='windows-1252'?>" SUITE("<testcase name='\xE9\x80'/>"), "+é€"},
    {"xml/false-utf-16", "<?xml version='1.0' encoding='utf-16'?>" SUITE("<testcase name='é'/>"),
     "+é"},
    {"xml/malformed", "noise\n<testsuite>\n<testcase name='a'/>\n</wrong>",
     "+a defect: the XML is malformed: mismatched tag, on line 4 of the report"},

    {"junit/cut", "<testsuite tests='12'><testcase name='a'/><testcase name='b'><system-out>",
     "+a unfinished: b defect: the report announces 12 tests but ends after 1"},
    {"junit/counters-disagree",
     "<testsuite tests='9' failures='2'><testcase name='a'/></testsuite>", "+a"},
    {"junit/names-repeat", SUITE("<testcase name='a'/><testcase name='a'/>"), "+a +a"},
    {"junit/no-attributes", "<testsuite><testcase/></testsuite>", "+(unnamed)"},
    {"junit/class-in-name",
     SUITE("<testcase classname='a' name='a'/><testcase classname='a' name='a.b'/>"
           "<testcase classname='a' name='ab'/>"),
     "+a +a.b +a.ab"},
    {"junit/failure-wins", SUITE("<testcase name='a'><failure/><error/><skipped/></testcase>"),
     "-a"},
    {"junit/attribute-outcomes",
     SUITE("<testcase name='a' status='notrun'/><testcase name='b' status='disabled'/>"
           "<testcase name='c' status='run' result='skipped'/><testcase name='d' status='fail'/>"
           "<testcase name='e' status='run'><error/></testcase>"),
     "~a ~b ~c -d -e"},
    {"junit/retries",
     SUITE("<testcase name='a'><flakyFailure><error/></flakyFailure></testcase>"
           "<testcase name='b'><rerunFailure/><failure/></testcase>"),
     "fa -b"},
    {"junit/xfail", SUITE("<testcase name='a'><skipped type='pytest.xfail'/></testcase>"), "xa"},
    {"junit/suite-error",
     "<testsuites errors='0'>" SUITE(SUITE("<error message='boom'/>")) "</testsuites>",
     "error: s has an error outside its tests: boom"},
    {"junit/tags-in-output",
     SUITE("<testcase name='a'><system-out><failure/><testcase/></system-out></testcase>"), "+a"},

    {"trx/outcomes",
     TRX(RESULT("a", "Timeout") RESULT("b", "Aborted") RESULT("c", "NotExecuted")
             RESULT("d", "Inconclusive") "<WebTestResult testName='e'/>",
         "Failed", ""),
     "-a -b ~c ?d -e"},
    {"trx/warning", TRX(RESULT("a", "Passed"), "Warning", ""), "+a"},
    {"trx/failed-run", TRX(RESULT("a", "Passed"), "Failed", ""),
     "+a error: the run failed, though none of its tests did"},
    {"trx/run-error", TRX(RESULT("a", "Failed"), "Error", ""),
     "-a error: the outcome of the run is Error"},
    {"trx/echoes",
     TRX(RESULT("a", "Failed"), "Failed",
         RUN_ERROR("a [FAIL]") RUN_ERROR("Code &apos;2&apos;, see testingplatform/exitcodes")),
     "-a"},
    {"trx/crash-after-failure", TRX(RESULT("a", "Failed"), "Failed", RUN_ERROR("Absturz")),
     "-a error: the run reported an error: Absturz"},
    {"trx/failed-parent",
     TRX("<TestResultAggregation testName='p' outcome='Failed'><InnerResults>" RESULT(
             "a", "Passed") "</InnerResults></TestResultAggregation>" RESULT("b", "Passed"),
         "Failed", ""),
     "+a +b error: p failed, though none of its rows did"},
    {"trx/display-name",
     "<TestRun><TestDefinitions><UnitTest id='1'><TestMethod className='C(1, 2), Lib' name='M'/>"
     "</UnitTest></TestDefinitions><Results><UnitTestResult testId='1' testName='Mine' "
     "outcome='Passed'/></Results></TestRun>",
     "+C(1, 2).M (Mine)"},

    {"nunit3/theory",
     "<test-run><test-suite type='Theory'>" CASE3("a", "Inconclusive")
         CASE3("b", "Passed") "</test-suite><test-suite type='Theory'>" CASE3(
             "c", "Inconclusive") "</test-suite>" CASE3("d", "Inconclusive")
             CASE3("e", "Warning") "</test-run>",
     "~a +b ?c ?d +e"},
    {"nunit3/set-up",
     "<test-run result='Failed'><test-suite fullname='F' result='Failed' site='SetUp'><failure>"
     "<message>boom</message></failure>" CASE3("a", "Failed") "</test-suite></test-run>",
     "-a error: F failed outside its tests: boom"},
    {"nunit3/failed-parent",
     "<test-suite name='F' result='Failed'>" CASE3("a", "Passed") "</test-suite>",
     "+a error: F failed outside its tests"},
    {"nunit3/only-discovered", "<test-run testcasecount='9'><test-case name='a'/></test-run>",
     "~a"},
    {"nunit2/old",
     "<test-results><test-case name='a' executed='true' success='true'/><test-case name='b' "
     "executed='True' success='False'/><test-case name='c' executed='False'/></test-results>",
     "+a -b ~c"},
    {"nunit2/outcomes",
     "<test-results><test-case name='a' result='Inconclusive' success='False'/>"
     "<test-case name='b' result='NotRunnable' executed='False'/></test-results>",
     "?a -b"},
    {"nunit2/set-up",
     "<test-results><test-suite name='F' result='Error'><failure><message>boom</message></failure>"
     "<results><test-case name='a' result='Failure'/></results></test-suite></test-results>",
     "-a error: F failed outside its tests: boom"},
    {"nunit2/bare-suite",
     "<test-suite success='True'><test-case name='a' result='Success'/></test-suite>", "+a"},
    {"xunit/bare-failure", "<assemblies><test name='a' result='Fail'/></assemblies>", "-a"},
    {"xunit/clean-up",
     "<assembly><errors><error type='class-cleanup' name='C'><failure><message>boom</message>"
     "</failure></error></errors><test name='a' result='Pass'/></assembly>",
     "+a error: C failed outside its tests (class-cleanup): boom"},

    {"tap/bare", "ok\nnot ok\n1..2", "+test 1 -test 2"},
    {"tap/short", "1..12\nok 1 a\n", "+a defect: the report announces 12 tests but ends after 1"},
    {"tap/long", "1..1\nok 1 a\nok 2 b\n", "+a +b defect: the report announces 1 test but holds 2"},
    {"tap/no-plan", "ok 1 a\n", "+a defect: the report ends after 1 test with no plan line*"},
    {"tap/named-noise", "hello\n", "defect: * no plan line*", "tap"},
    {"tap/plan-in-the-middle", "ok 1 a\n1..2\nok 2 b\n", "+a +b defect: *after its closing plan*"},
    {"tap/late-version", "1..1\nTAP version 13\nok 1 a\n", "+a"},
    {"tap/timed-brace", "1..1\nok 1 p { # time=1ms\n    ok a\n    1..1\n}\n", "+p > a"},
    {"tap/colours", "\x1B[32mok\x1B[0m 1 a\n\x1B[31mnot ok 2 b\x1B[0m\n1..2\n", "+a -b"},
    {"libtest/text-colours",
     "running 1 test\nlatest bad news ... soon\ntest a ... \x1B[32mok\x1B(B\x1B[m\n" CARGO_OK("1"),
     "+a", "libtest"},
    {"gotest/joined-events", "{'Action':'start'}" GO_TEST("fail", "A") GO("pass", ""),
     "defect: line 1 *"},
    {"junit/ctest-cannot-start",
     SUITE("<testcase name='a'><skipped message='Unable to find executable'/></testcase>"),
     "~a error: a could not start: Unable to find executable"},
    {"tap/any-order", "1..2\nok 2 b\nok 1 a\n", "+b +a"},
    {"tap/repeated-number", "1..2\nok 1 a\nok 1 a\n", "+a +a defect: the report repeats*"},
    {"tap/streams", "1..1\nok 1 a\n1..1\nok 1 b\nTAP version 13\nok 1 c\n1..1\nok 1 d\n1..1\n",
     "+a +b +c +d"},
    {"tap/stream-cut", "1..2\nok 1 a\n1..1\nok 1 b\n", "+a +b defect: *announces 2*"},
    {"tap/directives",
     "1..7\nok a # skip\nnot ok b # ToDo x\nok c # TODO\nnot ok d \\# TODO\nnot ok e # todos\n"
     "not ok f # x # TODO\nok g #12 # skip\n",
     "~a xb xc -d # TODO -e # todos -f # x # TODO ~g #12"},
    {"tap/bail-out", "1..3\nok 1 a\n    Bail out! no disk\nok 2 b\n",
     "+a error: the tests bailed out: no disk"},
    {"tap/yaml", "1..1\nok 1 a\n  ---\n  x: |\n    not ok 2\n    ...\n    Bail out!\n  ...\n",
     "+a"},
    {"tap/yaml-unclosed", "1..2\nok 1 a\n  ---\n  x: 1\nnot ok 2 b\n", "+a -b"},
    {"tap/yaml-cut", "1..1\nok 1 a\n  ---\n  x: 1\n", "+a defect: the report stops midway*"},
    {"tap/deep", "        ok 1 a\n        1..1\n    ok 1 b\n    1..1\nok 1 c\n1..1\n",
     "+c > b > a"},
    {"tap/braces", "1..2\nnot ok 1 p {\n    1..2\n    ok 1 a\n    not ok 2 b\n}\nok 2 c\n",
     "+p > a -p > b +c"},
    {"tap/failed-parent", "    ok 1 a\n    1..1\nnot ok 1 p\n1..1\n",
     "+p > a error: 'p' failed, though none of its subtests did"},
    {"tap/todo-parent", "    not ok 1 a\n    1..1\nnot ok 1 p # TODO\n1..1\n", "xp > a"},
    {"tap/short-subtest", "    1..2\n    ok 1 a\nok 1 p\n1..1\n",
     "+p > a defect: the subtest 'p' announces 2 tests but ends after 1"},
    {"tap/dies-in-subtest", "1..1\n# Subtest: p\n    ok 1 a\n", "+a unfinished: p defect: *"},
    {"tap/empty-subtest", "    1..0 # SKIP\nok 1 p\n1..1\n", "~p"},
    {"tap/empty-group", "ok 1 p\n  ---\n  type: 'suite'\n  ...\n1..1\n", ""},

    {"gotest/parent", GO_TEST("pass", "A/b") GO_TEST("fail", "A") GO("fail", ""), "+p.A/b -p.A"},
    {"gotest/package-fails", GO_TEST("pass", "A") GO("fail", ""),
     "+p.A error: p failed, though none of its tests did"},
    {"gotest/dies", GO_TEST("run", "A") GO("fail", ""), "-p.A error: p stopped before*"},
    {"gotest/leaves", GO_TEST("run", "A") GO("pass", ""), "unfinished: p.A defect: p ended while*"},
    {"gotest/cut", GO_TEST("run", "A"), "unfinished: p.A defect: the report ends before p does"},
    {"gotest/old-panic", GO_TEST("run", "A") GO_PRINT("panic: boom") GO_TEST("fail", "A"),
     "-p.A error: p stopped before the end of its tests: panic: boom*"},
    {"gotest/printed-panic",
     GO_PRINT("panic: boom") GO_TEST("fail", "A") GO_PRINT("FAIL") GO("fail", ""), "-p.A"},
    {"gotest/benchmark", GO_TEST("run", "BenchmarkA") GO("pass", ""), "+p.BenchmarkA"},
    {"gotest/reruns", GO_TEST("fail", "A") GO("fail", "") GO_TEST("pass", "A") GO("pass", ""),
     "-p.A +p.A"},
    {"gotest/build", "{'ImportPath':'q','Action':'build-fail'}\n" GO("fail", ",'FailedBuild':'q'"),
     "error: q failed to build"},
    {"gotest/old-build", "# q\nFAIL\tq [build failed]\n" GO_TEST("pass", "A") GO("pass", ""),
     "+p.A error: q failed to build"},
    {"gotest/garbled", GO_TEST("pass", "A") "{'Action':'fail','Te\n" GO("pass", ""),
     "+p.A defect: line 2 of the report is an event, but not valid JSON"},

    {"dart/late-error",
     DART_START DART_TEST DART_END("'result':'success'") DART_ERROR DART_DONE("false"), "-a"},
    {"dart/retry", DART_START DART_TEST DART_ERROR DART_END("'result':'success'") DART_DONE("true"),
     "fa"},
    {"dart/hidden-failure",
     DART_START DART_TEST DART_END("'result':'error','hidden':true") DART_DONE("false"), "-a"},
    {"dart/failed-run", DART_START DART_DONE("false"), "error: the run failed, though*"},
    {"dart/interrupted", DART_START DART_TEST DART_DONE("null"), "unfinished: a defect: *"},

    {"libtest/programs",
     RUST_RUN("0") RUST_END("ok") RUST_RUN("1") RUST_TEST("a", "timeout") "out" RUST_TEST("a", "ok")
         RUST_END("ok") "{ 'type': 'report' }\n",
     "+a"},
    {"libtest/backslashes",
     RUST_RUN("1") RUST_TEST("src\\lib\\t.rs - f (line 1)", "ok") RUST_END("ok"),
     "+src\\lib\\t.rs - f (line 1)"},
    {"libtest/dies", RUST_RUN("2") RUST_TEST("a", "started") RUST_RUN("0") RUST_END("ok"),
     "unfinished: a defect: the report announces 2 tests but ends after 0"},
    {"libtest/failed-program", RUST_RUN("0") RUST_END("failed"), "error: a test program failed*"},
    {"libtest/text-needs-its-name", "running 0 tests\n" CARGO_OK("0"), "refused: *"},
    {"libtest/text-uncaptured",
     "running 2 tests\ntest a ... hello\nok\ntest b ... ok\nFAILED\n"
     "test result: FAILED. 1 passed; 1 failed; 0 ignored\n",
     "+a -b", "libtest"},
    {"libtest/text-leaves",
     "running 2 tests\ntest a ... ok\ntest b ... \nrunning 0 tests\n" CARGO_OK("0"),
     "+a unfinished: b defect: the report announces 2 tests but ends after 1", "libtest"},
    {"libtest/text-nested",
     "running 1 test\ntest a ... FAILED\nfailures:\n---- a stdout ----\nrunning 1 test\n"
     "test b ... ok\n" CARGO_OK("1") "test result: FAILED. 0 passed; 1 failed; 0 ignored\n",
     "-a", "libtest"},
    {"libtest/text-quiet", "running 1 test\n.\n" CARGO_OK("1"), "defect: *--quiet", "libtest"},

    {"ctrf/statuses",
     "{'results':{'tests':[{'name':'a','status':'other'},{'name':'b','status':'passed','flaky':"
     "true,"
     "'retryAttempts':[{'status':'failed'}]}],'summary':{'failed':3}}}",
     "?a fb"},
    {"ctrf/cut",
     "{'results':{'tool':{},'summary':{'tests':2},'tests':[{'name':'a','status':'passed'},{",
     "+a defect: the report announces 2 tests but ends after 1"},
    {"ctrf/no-list", "{'results':{'tool':{}}}", "defect: the report has no list of tests"},
};

static char *outline(const Report *report, const GError *error)
{
    if (report == NULL)
        return g_strconcat("refused: ", error->message, NULL);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        char mark = test->expected_failure ? 'x' : "+-~?"[test->status];
        g_string_append_printf(out, "%c%s ", test->flaky ? 'f' : mark, test->name);
    }
    for (guint i = 0; i < report->errors->len; i++)
        g_string_append_printf(out, "error: %s ", (char *)report->errors->pdata[i]);
    for (guint i = 0; i < report->unfinished->len; i++)
        g_string_append_printf(out, "unfinished: %s ", (char *)report->unfinished->pdata[i]);
    if (report->defect != NULL)
        g_string_append_printf(out, "defect: %s", report->defect);
    return g_strchomp(g_string_free(out, FALSE));
}

static void assert_outline(const char *text, const char *format, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report = results_read_bytes(text, strlen(text), "r", format, &error);
    g_autofree char *got = outline(report, error);
    if (strchr(expected, '*') == NULL || !g_pattern_match_simple(expected, got))
        g_assert_cmpstr(got, ==, expected);
    if (error != NULL)
        g_assert_nonnull(diag_next_step(error));
}

static void test_row(gconstpointer data)
{
    const Row *row = data;
    g_autofree char *text = g_strdelimit(g_strdup(row->text), "'", '"');
    assert_outline(text, row->format, row->expected);
}

static char *repeated(const char *before, const char *piece, guint times, const char *after)
{
    GString *text = g_string_new(before);
    for (guint i = 0; i < times; i++)
        g_string_append(text, piece);
    return g_string_free(g_string_append(text, after), FALSE);
}

static void test_nesting_limits(void)
{
    g_autofree char *xml = repeated("", "<testsuite>", 1001, "");
    assert_outline(xml, NULL, "refused: the XML nests deeper than the limit of 1,000 elements");
    g_autofree char *json = repeated("{\"results\":{\"tests\":[", "[", 300, "");
    assert_outline(json, NULL, "refused: the JSON nests deeper than the limit of 200 levels");
    g_autofree char *tap = repeated("1..1\n", "    ", 101, "ok\n");
    assert_outline(tap, NULL, "refused: the subtests nest deeper than the limit of 100 levels");
}

static Report *read_failure(const char *message, const char *trace)
{
    g_autofree char *text =
        g_strconcat("<testsuite><testcase name='check'><failure message='", message, "'><![CDATA[",
                    trace, "]]></failure></testcase></testsuite>", NULL);
    return results_read_bytes(text, strlen(text), "r", NULL, NULL);
}

static void test_long_text_keeps_head_and_tail(void)
{
    g_autofree char *text = repeated("head", "€", 300000, "tail");
    g_autoptr(Report) report = read_failure(text, text);
    const TestCase *test = report_case(report, 0);
    const char *const kept[] = {test->message, test->detail};
    const gsize limits[] = {EXCERPT_MESSAGE_BYTES, EXCERPT_DETAIL_BYTES};
    for (gsize i = 0; i < G_N_ELEMENTS(kept); i++) {
        g_assert_true(
            g_pattern_match_simple("head€*€\n[... 8* bytes left out ...]\n€*€tail", kept[i]));
        g_assert_cmpuint(strlen(kept[i]), <, limits[i] + 100);
    }
}

static void test_colours_are_dropped(void)
{
    g_autoptr(Report) report = read_failure("&#27;[31mred#x1B[0m #1", "\x1B[1;32mgreen\x1B[m");
    g_assert_cmpstr(report_case(report, 0)->message, ==, "red #1");
    g_assert_cmpstr(report_case(report, 0)->detail, ==, "green");
}

static void test_places(void)
{
    static const char *const traces[][2] = {
        {"  File \"/usr/lib/x.py\", line 3\n  File \"t/a.py\", line 7, in f", "t/a.py:7"},
        {"at f (/a/node_modules/x.js:1:2)\nat g (file:///a/b.mjs:7:1)", "/a/b.mjs:7"},
        {"at Lib.Other() in /a/Lib.cs:line 3\nat C.check() in /a b/C.cs:line 7", "/a b/C.cs:7"},
        {"(in test file t/a.bats, line 7)", "t/a.bats:7"},
        {"  at t/a.t line 7.", "t/a.t:7"},
        {"C:\\a\\b.cpp(7): error", "C:\\a\\b.cpp:7"},
        {"cannot reach example.com:80 in 1.5:3", "none:0"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(traces); i++) {
        g_autoptr(Report) report = read_failure("", traces[i][0]);
        const TestCase *test = report_case(report, 0);
        g_autofree char *place =
            g_strdup_printf("%s:%u", test->file != NULL ? test->file : "none", test->line);
        g_assert_cmpstr(place, ==, traces[i][1]);
    }
}

static void test_seconds(void)
{
    static const struct {
        const char *text;
        float seconds;
    } times[] = {{"1.5", 1.5F},        {"1,5", 1.5F},
                 {"1,234.5", 1234.5F}, {"1.234,5", 1234.5F},
                 {"2.5E-1", 0.25F},    {"01:01:02.5", 3662.5F},
                 {"NaN", 0},           {"-1", 0},
                 {"1e999", 0},         {"", 0}};
    for (gsize i = 0; i < G_N_ELEMENTS(times); i++)
        g_assert_cmpfloat(seconds_from_text(times[i].text), ==, times[i].seconds);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *path = g_strconcat("/", rows[i].name, NULL);
        g_test_add_data_func(path, &rows[i], test_row);
    }
    g_test_add_func("/any/nesting-limits", test_nesting_limits);
    g_test_add_func("/any/long-text-keeps-head-and-tail", test_long_text_keeps_head_and_tail);
    g_test_add_func("/any/colours-are-dropped", test_colours_are_dropped);
    g_test_add_func("/any/places", test_places);
    g_test_add_func("/any/seconds", test_seconds);
    return g_test_run();
}
