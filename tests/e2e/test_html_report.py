"""report.html in a real browser, and what it shares with failures.md: causes and ages."""

import json
import os
import re

import pytest
from browser import Browser
from harness import Project

pytestmark = pytest.mark.heavy

ONE_SUITE = "suites: {unit: {run: [cat, unit.json], results: {from: stdout}%s}}"
HOSTILE = [
    "</script><script>alert(1)</script>",
    "<!--<script>",
    '"><img src=x onerror=alert(1)>',
    "@headline@ /* @scripts@ */ ${alert(1)} \\u003c \u2028 é😀",
    "__proto__",
]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def page(chromium):
    chromium.complaints.clear()
    yield chromium
    assert not chromium.complaints


def failing(name, message, file=None, line=None, **more):
    place = {"filePath": file, "line": line} if file else {}
    return {"name": name, "status": "failed", "message": message, **place, **more}


def passing(name, **more):
    return {"name": name, "status": "passed", **more}


def write_cases(project, cases):
    report = {"tool": {"name": "x"}, "summary": {"tests": len(cases)}, "tests": cases}
    (project.root / "unit.json").write_text(json.dumps({"results": report}))


def run_cases(project, cases, keys="", **options):
    project.configure(ONE_SUITE % keys)
    write_cases(project, cases)
    return project.run(**options).bundle


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The bundle of a third run, with an outage, an old failure and two new ones."""
    project = Project(tmp_path_factory.mktemp("shop"))
    project.configure("""
        suites:
          unit: {run: [cat, unit.json], results: {from: stdout}, memory: {warn: 1KiB, fail: 1GiB}}
          short: {run: 'printf "1..3\\nok 1\\n"', results: {from: stdout}}
          lint: {run: "true"}
    """)
    project.write("orders.py", "".join(f"line {i}\n" for i in range(1, 20)))
    old = failing("Tax.Rounds", "expected 10 cents but got 11 cents")
    refund = failing("Orders.Refunds", "Expected: 1 refund\nActual: 2 refund", "orders.py", 9)
    outage = [failing(f"Db.Case{i}", f"refused by 127.0.0.1:{40000 + i}") for i in range(300)]
    rest = [passing("Orders.Pays", duration=900), {"name": "Later", "status": "skipped"}]
    healthy = [passing(case["name"]) for case in [refund, *outage]]
    for cases in ([old, *healthy], [old, *healthy], [old, refund, *outage, failing("Fresh", "no")]):
        write_cases(project, cases + rest)
        run = project.run("-j2")
    return run.bundle


def test_the_verdict_and_its_reasons_come_first_and_nothing_is_loaded(page, shop):
    page.open(shop / "report.html")
    assert page.texts("h1")[0].startswith("failed 3 passed, 303 failed, 1 skipped")
    assert page.texts(".reason > code") == ["test-failed", "incomplete-results", "memory-warning"]
    assert "303 tests failed, from 4 causes302 new, 1 already failing" in page.texts(".reason")[0]
    assert [url[:5] for url in page.requests if url != "data:,"] == ["file:"]


def test_coverage_has_its_figure_and_a_link_to_the_source(page, project):
    project.write("a.c", "one\ntwo\n")
    project.write("a.info", "SF:a.c\nDA:1,1\nDA:2,0\nend_of_record\n")
    bundle = project.run("--coverage", "--", "cp", "a.info", "$PROCTOR_COVERAGE").bundle
    page.open(bundle / "report.html")
    assert page.texts("p.meaning")[0].startswith("Coverage: 50.0% of lines (1 of 2).")
    assert page.texts('p.meaning a[href="coverage/index.html"]') == ["annotated source"]
    assert (bundle / "coverage/index.html").exists()


def test_the_page_and_the_digest_agree_on_causes_and_ages(page, shop):
    page.open(shop / "report.html")
    assert page.texts(".cause > summary .badge") == ["300 tests", *["new"] * 3, "already failing"]
    digest = (shop / "failures.md").read_text()
    assert re.findall(r"^### unit: (\S+)\n\n\*\*(.*?)(?:, since .*)?\.\*\*", digest, re.M) == [
        ("Tax.Rounds", "Already failing: 3 runs in a row"),
        ("Orders.Refunds", "New: it passed last time"),
        ("Db.Case0", "New: it passed last time"),
        ("Fresh", "New: it had not run before"),
    ]
    assert "The same cause failed 299 more tests (299 new, 0 already failing)" in digest
    assert "- unit: Db.Case1 (new): refused by 127.0.0.1:40001\n" in digest
    page.click("#age-old")
    assert page.texts(".cause .name") == ["unit: Tax.Rounds"]


def test_a_failure_shows_its_values_and_its_source(page, shop):
    page.open(shop / "report.html", "q=refunds")
    assert page.texts(".comparison pre") == ["1 refund", "2 refund"]
    assert page.texts(".comparison mark") == ["1", "2"]
    assert page.texts(".source > *") == [f"line {i}" for i in range(6, 12)]
    assert page.each(".source mark", "[e.dataset.line, e.textContent]") == [["9", "line 9"]]


def test_the_keyboard_reaches_search_views_rows_and_themes(page, shop):
    page.prefer("dark")
    page.open(shop / "report.html")
    background = "getComputedStyle(document.body).backgroundColor"
    dark = page.ask(background)
    page.press("t")
    assert (dark, page.ask(background)) == ("rgb(16, 19, 25)", "rgb(245, 246, 248)")
    page.press("2", "/", *"ORDERS -tax")
    assert page.texts("#view .name") == ["unit: Orders.Refunds", "unit: Orders.Pays"]
    page.press("Enter", "Enter")
    assert page.texts("[open] .source mark") == ["line 9"]
    page.press("Enter", "j")
    assert "Orders.Pays" in page.ask("document.activeElement.textContent")
    page.press("k")
    assert "Orders.Refunds" in page.ask("document.activeElement.textContent")
    page.press("Escape")
    assert len(page.texts("#view .name")) == 100
    page.click("#order-time")
    assert page.texts("#view .name")[0] == "unit: Orders.Pays"
    page.click("#status-skipped")
    assert page.texts("#view .name") == ["unit: Later"]


def test_the_timeline_memory_and_trends_show_what_was_measured(page, shop):
    page.open(shop / "report.html", "view=timeline")
    assert sorted(page.texts(".bar:not(.passed)")) == ["short", "unit"]
    page.click(".bar.untrusted")
    assert page.texts("#view .name .faint") == ["short: "]
    page.press("Escape", "5")
    assert re.fullmatch(r"unit\d+ MiB .*over.*fails at 1,024 MiB", page.texts(".gauge")[0])
    page.press("6")
    assert "Failed tests, oldest first: 1, 1, 303" in page.each(".columns", "e.ariaLabel")[:4]


def test_hostile_text_stays_text(page, project):
    project.write("a.js", f"{HOSTILE[0]}\n")
    cases = [failing(text, f"{text} {'!' * len(text)}", "a.js", 1, trace=text) for text in HOSTILE]
    write_cases(project, [*cases, passing("a\x1b[31mb\x07\u202ec")])
    suite = {"run": ["cat", "unit.json"], "results": {"from": "stdout"}}
    project.configure(json.dumps({"triage-note": HOSTILE[0], "suites": {"unit": suite}}))
    project.run()
    page.open(project.run().bundle / "report.html")
    assert page.texts(".cause .name") == [f"unit: {text}" for text in HOSTILE]
    assert page.texts(".source mark") == [HOSTILE[0]] * len(HOSTILE)
    assert page.texts(".meaning") == [HOSTILE[0]]
    page.press("2")
    assert page.texts("#view .name")[-1] == "unit: ab␇\\u202ec"
    assert len(page.texts("script, img")) == 2
    page.open(project.run().bundle / "report.html", "view=x&order=toString")
    assert len(page.texts(".cause")) == len(HOSTILE)


WORDINGS = [
    ("expected: <1> but was: <2>", "expected", "1", "2"),
    ("Assert.AreEqual failed. Expected:<a b>. Actual:<a c>.", "expected", "a b", "a c"),
    ("expected [1.2.1] but found [1.2.0]", "expected", "1.2.1", "1.2.0"),
    ("  Expected: 3\r\n  But was:  2\r\n", "expected", "3", "2"),
    ('Strings differ\nExpected: "ab"\nActual:   "ac"\n     ↑ (pos 1)', "expected", '"ab"', '"ac"'),
    ("expect(received).toBe(expected)\n\nExpected: 4\nReceived: 5", "expected", "4", "5"),
    (
        "- Expected  - 1\n+ Received  + 1\n\n  [\n-   1,\n+   2,\n  ]",
        "expected",
        "[\n  1,\n]",
        "[\n  2,\n]",
    ),
    ("expected 5 to be 4 // Object.is equality", "expected", "4", "5"),
    ("Expected values to be strictly equal:\n\n5 !== 4\n", "expected", "4", "5"),
    ("a_test.go:7: Add(2, 2) = 5, want 4", "expected", "4", "5"),
    ("Value of: ok()\n  Actual: false\nExpected: true", "expected", "true", "false"),
    ("Expected equality of these values:\n  f()\n    Which is: 5\n  4", "left", "5", "4"),
    ("assertion `left == right` failed\n  left: 5\n right: 4", "left", "5", "4"),
    ("assert 999 == 1000\n +  where 999 = total()", "left", "999", "1000"),
]


def test_expected_and_actual_are_found_in_each_wording(page, project):
    cases = [failing(f"t{i}", row[0]) for i, row in enumerate(WORDINGS)]
    page.open(run_cases(project, [*cases, failing("none", "it broke")]) / "report.html")
    page.each(".cause:not([open]) > summary", "e.click()")
    found = page.each(".comparison", "[...e.querySelectorAll('h4, pre')].map(p => p.textContent)")
    assert [(name, a, b) for name, a, _, b in found] == [row[1:] for row in WORDINGS]


@pytest.mark.parametrize(
    ("message", "lines", "causes"),
    [
        ("lost <Session at 0x7f3a9c00{0}e10> after 50{0}3ms", "1234", 1),
        ("no row 3fa85f64-5717-4562-b3fc-2c963f66afa{0} in /tmp/x{0}/db", "1234", 1),
        ("Orders.Case{0} has no fixture", "1234", 1),
        ("expected {0} but got 9", "7777", 1),
        ("expected {0} but got 9", "1234", 4),
        ("assert False", "7777", 1),
        ("assert False", "1234", 4),
    ],
)
def test_what_counts_as_one_cause(project, message, lines, causes):
    cases = [
        failing(f"Orders.Case{i}", message.format(i), "a.py", int(line))
        for i, line in enumerate(lines)
    ]
    digest = (run_cases(project, cases) / "failures.md").read_text()
    assert digest.count("\n### ") == causes
    assert "New" not in digest, "with no history, nothing is known to be new"


def test_source_comes_only_from_the_visible_files_of_the_project(project):
    (project.scratch / "outside.py").write_text("PRIVATE\n")
    project.write(".env", "PRIVATE\n")
    project.write("own.py", "OWN LINE with s3cret-value\n")
    (project.root / "link.py").symlink_to(project.scratch / "outside.py")
    os.mkfifo(project.root / "pipe.py")
    files = [
        "own.py",
        "../outside.py",
        f"{project.scratch}/outside.py",
        "link.py",
        ".env",
        "pipe.py",
    ]
    cases = [failing(f"t{i}", f"wrong {i}", file, 1) for i, file in enumerate(files)]
    bundle = run_cases(project, cases, ", requires-env: [KEY]", env={"KEY": "s3cret-value"})
    html = (bundle / "report.html").read_text()
    assert "OWN LINE with ************" in html
    assert "PRIVATE" not in html
    html = (run_cases(project, cases, ", keep-output: false") / "report.html").read_text()
    assert "own.py:1" in html
    assert "OWN LINE" not in html


def test_passing_runs_have_trends_with_no_database(page, project):
    run_cases(project, [passing("a")])
    page.open(run_cases(project, [passing("a"), passing("b")]) / "report.html", "view=trends")
    assert "Tests executed, oldest first: 1, 2" in page.each(".columns", "e.ariaLabel")
    assert not (project.root / ".proctor/history/history.db").exists()


def test_trends_stay_small_and_recover_from_damage(project):
    def points():
        html = (project.run().bundle / "report.html").read_text()
        return re.search(r'"notes":\[[^]]*],("trend":\[.*?])?', html)[0].count("at_us")

    project.configure("suites: {a: {run: 'true'}}")
    assert [points(), points()] == [0, 2]
    file = project.root / ".proctor/history/trends.1"
    whole = file.read_bytes()
    file.write_bytes(whole * 102 + whole[:40])  # The next run passes 16 KiB.
    points()
    assert file.stat().st_size == 60 * 40
    file.write_bytes(b"\xff" * 99)
    assert [points(), points(), points()] == [0, 0, 2]


def test_verify_writes_a_page_that_stays_small_with_100000_cases(page, project):
    cases = "".join(f'<testcase classname="Shop" name="case{i}"/>' for i in range(100_000))
    project.write("all.xml", f"<testsuite>{cases}</testsuite>")
    assert project.proctor("verify", "all.xml", "--report", "html=out/r.html").code == 0
    page.open(project.root / "out/r.html")
    assert page.texts("#tab-tests .count") == ["100,000"]
    assert page.ask("document.querySelectorAll('*').length") < 1000
    page.press("/", *"99998")
    assert page.texts("#view .name") == ["all.xml: Shop.case99998"]
    page.press("Escape", *"13456")
    assert "Trends appear" in page.texts("#view")[0]


def test_metrics_and_quarantined_tests_are_shown(page, project):
    project.configure("""
        quarantine: [{test: Races, reason: lock order, until: 2999-01-01}]
        suites:
          unit: {run: [cat, unit.json], results: {from: stdout}}
          bench:
            run: cp figures.json "$PROCTOR_OUT/b.json"
            metrics: {from: $PROCTOR_OUT/b.json, gates: {errors: {max: 5}}}
    """)
    write_cases(project, [failing("Races", "lost the race"), passing("Pays")])
    for errors in (3, 7):
        project.write("figures.json", json.dumps({"errors": errors}))
        run = project.run()
    page.open(run.bundle / "report.html", "view=trends")
    assert "errors, oldest first: 3, 7" in page.each(".columns", "e.ariaLabel")
    page.press("2")
    page.click("#status-quarantined")
    assert page.texts("#view .name") == ["unit: Races"]
