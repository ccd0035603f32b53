"""`run --coverage` with commands that hand over their own report: what holds for every runner."""

import json

import pytest
from covering import check_unmeasured, files_of, hits_in, hits_of

# Usage: report.sh LINE..., the lines of src/a.c that were reached, of 4.
REPORT = """
    #!/bin/sh
    echo "SF:${FILE:-$PWD/src/a.c}"
    for line in 1 2 3 4; do
        case " $* " in *" $line "*) echo "DA:$line,1" ;; *) echo "DA:$line,0" ;; esac
    done
    echo end_of_record
"""


def covering(lines, **keys):
    return {"run": f'./report.sh {lines} >"${{PROCTOR_COVERAGE:-/dev/null}}"', **keys}


@pytest.fixture
def shop(project):
    project.write("src/a.c", "one\ntwo\nthree\nfour\n")
    project.write("report.sh", REPORT, executable=True)
    project.suites = lambda top=None, **suites: project.configure(
        json.dumps({**(top or {}), "suites": suites})
    )
    return project


def lines_of(outcome):
    lines = outcome.json["coverage"]["lines"]
    return lines["covered"], lines["total"]


def test_suites_add_up_and_the_figure_is_everywhere(shop):
    shop.suites({"coverage": {"out": "out/cov"}}, a=covering("1 2"), b=covering("2 3"))
    page = shop.scratch / "step.md"
    github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(page)}
    outcome = shop.run("--coverage", env=github)
    assert (outcome.verdict, lines_of(outcome)) == ((0, []), (3, 4)), outcome
    assert hits_of(outcome) == {"src/a.c": {1: 1, 2: 2, 3: 1, 4: 0}}
    assert hits_in(shop.root / "out/cov/lcov.info") == hits_of(outcome)
    assert {"Cobertura.xml", "index.html", "summary.md"} < {
        file.name for file in (shop.root / "out/cov").iterdir()
    }
    assert "Coverage: 75.0% of lines (3 of 4)" in page.read_text()
    assert (outcome.bundle / "coverage/summary.md").read_text() in page.read_text()
    assert "coverage: 75.0% of lines (3 of 4)" in shop.proctor("show").stdout
    assert shop.proctor("--json", "show").json["coverage"] == outcome.json["coverage"]


def test_without_the_option_nothing_is_asked_for(shop):
    shop.suites({"coverage": {"min": 100}}, a={"run": 'test -z "$PROCTOR_COVERAGE"'})
    outcome = shop.run(env={"PROCTOR_COVERAGE": "of an outer run"})
    assert outcome.verdict == (0, []), outcome
    assert "coverage" not in outcome.json
    assert not (outcome.bundle / "coverage").exists()


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        ({"run": "true"}, ["wrote no report", "$PROCTOR_COVERAGE", "coverage: false"]),
        ({"run": ': >"$PROCTOR_COVERAGE"'}, ["empty"]),
        ({"run": 'echo "mode: set" >"$PROCTOR_COVERAGE"'}, ["no lines"]),
        ({"run": './report.sh 1 | head -3 >"$PROCTOR_COVERAGE" || true'}, ["cannot read"]),
        ({"run": 'echo hello >"$PROCTOR_COVERAGE"'}, ["cannot read"]),
        ({"run": "true", "coverage": {"from": "old.info"}}, ["old.info is stale"]),
        ({"run": "true", "coverage": {"from": "new.info"}}, ["new.info was not written"]),
    ],
)
def test_a_suite_with_no_usable_report_is_untrusted(shop, suite, words):
    shop.write("old.info", "SF:src/a.c\nDA:1,1\nend_of_record\n")
    shop.suites({"coverage": {"min": 90}}, good=covering("1"), bad=suite)
    outcome = shop.run("--coverage")
    check_unmeasured(outcome, *words)
    assert outcome.finding("unmeasured")["suite"] == "bad"
    assert lines_of(outcome) == (1, 4)


@pytest.mark.parametrize(
    ("top", "suite", "words"),
    [
        ({}, {"run": "true", "coverage": False}, "every suite that ran stands aside"),
        ({"coverage": {"include": ["lib"]}}, covering("1"), "coverage.include"),
        ({}, covering(""), "reached no line"),
    ],
)
def test_a_run_that_measures_nothing_of_the_product_is_untrusted(shop, top, suite, words):
    shop.suites(top, a=suite)
    check_unmeasured(shop.run("--coverage"), words)


def test_suites_that_owe_nothing(shop):
    shop.suites(
        a=covering("1"),
        aside={"run": 'test -z "$PROCTOR_COVERAGE"', "coverage": False},
        skips={"run": "exit 77", "policy": {"no-tests": "allow"}},
        live={"run": "true", "requires-env": ["NO_SUCH_KEY"]},
        generates={"run": "true", "regenerates": ["src/a.c"]},
        excused={"run": "true", "policy": {"unmeasured": "allow"}},
    )
    assert shop.run("--coverage").verdict == (0, [])


def test_a_crash_needs_no_second_finding_and_withdraws_the_last_reports(shop):
    top = {"coverage": {"out": "cov", "min": 10}}
    shop.suites(top, a=covering("1"))
    assert shop.run("--coverage").verdict == (0, [])
    shop.suites(top, a={"run": ["sh", "-c", "kill -SEGV $$$$"]})
    assert shop.run("--coverage").verdict == (1, ["crashed"])
    assert not (shop.root / "cov/lcov.info").exists()


def test_min_is_for_the_whole_of_the_tests(shop):
    lanes = {"lanes": {"default": {}, "slow": {"opt-in": True}}}
    suites = {
        "a": covering("1", **{"filter-by": "env"}),
        "b": covering("2 3", **{"filter-by": "env"}),
        "lint": {"run": "true", "coverage": False},
        "bench": covering("4", lane="slow"),
    }
    shop.suites({**lanes, "coverage": {"min": 75}}, **suites)
    assert shop.run("--coverage").verdict == (0, [])
    shop.suites({**lanes, "coverage": {"min": 75.1}}, **suites)
    for words in [[], ["a", "b"]]:
        outcome = shop.run("--coverage", *words)
        assert outcome.verdict == (1, ["metric"]), outcome
        assert outcome.finding("metric")["message"] == (
            "75.0% of lines are covered, and `coverage.min` is 75.1%"
        )
    for words, why in [(["a"], "'b' is not in this run"), (["-f", "a"], "only some tests")]:
        outcome = shop.run("--coverage", *words)
        assert outcome.verdict == (0, []), outcome
        assert f"`coverage.min` is not applied: {why}" in " ".join(outcome.json["notes"])


def test_a_whole_retry_takes_the_place_of_the_attempt_before(shop):
    flaky = './report.sh $PROCTOR_ATTEMPT >"$PROCTOR_COVERAGE"; test $PROCTOR_ATTEMPT = 2'
    shop.suites(a={"run": flaky, "retries": 1})
    assert hits_of(shop.run("--coverage")) == {"src/a.c": {1: 0, 2: 1, 3: 0, 4: 0}}

    once = "test $PROCTOR_ATTEMPT = 2 || { ./report.sh 1 >a.info; false; }"
    shop.suites(a={"run": once, "retries": 1, "coverage": {"from": "a.info"}})
    assert shop.run("--coverage").verdict == (3, ["flaky", "unmeasured"])


def test_the_teardown_may_write_the_reports_and_a_glob_may_name_them(shop):
    teardown = "./report.sh 1 >$PROCTOR_OUT/1.info; ./report.sh 4 >$PROCTOR_OUT/2.info"
    shop.suites(a={"run": "true", "teardown": teardown, "coverage": {"from": "$PROCTOR_OUT/*"}})
    assert lines_of(shop.run("--coverage")) == (2, 4)


def test_each_value_of_a_parameter_counts_though_they_write_one_file(shop):
    params = {"params": {"line": {"default": 1, "values": {"1": {}, "2": {}, "3": {}}}}}
    command = "./report.sh $PARAM_LINE >a.info; sleep 0.05"
    shop.suites(params, a={"run": command, "coverage": {"from": "a.info"}})
    outcome = shop.run("--coverage", "-p", "line=all", "-j", "3", "--workspace", "off")
    assert (outcome.verdict, lines_of(outcome)) == ((0, []), (3, 4)), outcome


@pytest.mark.parametrize("mode", ["isolate", "copy"])
def test_in_a_workspace_of_its_own(shop, mode):
    named = {"run": "./report.sh 1 >a.info", "coverage": {"from": "a.info"}}
    shop.suites(a=named, b=covering("2"), c=covering("3", **{"keep-output": False}))
    before = files_of(shop)
    outcome = shop.run("--coverage", "--workspace", mode)
    assert outcome.verdict == (0, []), outcome
    assert hits_of(outcome) == {"src/a.c": {1: 1, 2: 1, 3: 1, 4: 0}}
    assert files_of(shop) == before


@pytest.mark.parametrize("mode", ["audit", "restore"])
def test_the_reports_are_no_litter_and_no_change(repo, mode):
    repo.write("src/a.c", "one\n")
    repo.write("report.sh", REPORT, executable=True)
    suite = {"run": "./report.sh 1 >a.info", "coverage": {"from": "a.info"}}
    repo.configure(json.dumps({"coverage": {"out": "cov"}, "suites": {"a": suite}}))
    for _ in range(2):
        outcome = repo.run("--coverage", "--workspace", mode)
        assert outcome.verdict == (0, []), outcome
        assert (repo.root / "a.info").exists()


def test_one_command_with_no_configuration(shop):
    shop.write("own.info", "SF:src/a.c\nDA:1,1\nend_of_record\n")
    assert lines_of(shop.run("--coverage", "--", "cp", "own.info", "$PROCTOR_COVERAGE")) == (1, 1)


def test_a_memory_budget_only_reports_and_such_a_run_suggests_none(shop):
    shop.suites(a=covering("1", memory={"fail": "1KiB"}))
    outcome = shop.run("--coverage")
    assert outcome.verdict == (0, []), outcome
    assert outcome.suite("a")["notes"] == ["`memory` only reports under --coverage"]
    assert "memory:" not in shop.proctor("history", "--suggest").stdout
    assert shop.run().verdict == (1, ["memory-limit"])

    shop.suites(a=covering("1"))
    shop.run()
    assert "memory:" in shop.proctor("history", "--suggest").stdout


def test_metric_baselines_are_neither_used_nor_fed(shop):
    gates = {"p95Milliseconds": {"regress": "10%", "max": 5000}}
    metrics = {"from": "$PROCTOR_OUT/m.json", "gates": gates, "min-baselines": 1}
    write = 'echo "{\\"p95Milliseconds\\": $MS}" >"$PROCTOR_OUT/m.json"'
    shop.suites(a={"run": f"{write}; {covering('1')['run']}", "metrics": metrics})
    for _ in range(3):
        assert shop.run(env={"MS": "10"}).verdict == (0, [])
    for _ in range(4):
        assert shop.run("--coverage", env={"MS": "1000"}).verdict == (0, [])
    assert shop.run("--coverage", env={"MS": "9000"}).verdict == (1, ["metric"])
    outcome = shop.run(env={"MS": "1000"})
    assert outcome.verdict == (1, ["metric"]), outcome
    assert outcome.suite("a")["metrics"][0]["baselines"] == 3


def test_no_pass_is_reused_under_it_and_its_own_is_not_reused_later(shop):
    shop.suites(a=covering("1"))
    verdicts = [
        shop.run("--changed", *words).suite("a")["verdict"]
        for words in [[], [], ["--coverage"], ["--coverage"], []]
    ]
    assert verdicts == ["passed", "reused", "passed", "passed", "passed"]


def test_a_bad_value_of_the_key(shop):
    shop.suites(a={"run": "true", "coverage": "lcov.info"})
    outcome = shop.proctor("run")
    assert outcome.code == 2
    assert "coverage: {from: lcov.info}" in outcome.stderr


def test_out_neither_overwrites_nor_withdraws_the_projects_own_files(shop):
    page = shop.write("site/index.html", "<title>Shop</title>")
    for suite, code in [(covering("1"), "evidence-lost"), ({"run": "true"}, "unmeasured")]:
        shop.suites({"coverage": {"out": "site"}}, a=suite)
        assert shop.run("--coverage").verdict == (3, [code])
        assert page.read_text() == "<title>Shop</title>"


STATEMENT = "package p\nfunc F() {\n\tF()\n}\n"
# A file that is loaded, one that is not and its statements' lines, and others that owe nothing.
UNLOADED = {
    "python": ("a.py", "in/b.py", "import os\ndef f():\n  f()", [3], {"doc.py": '"""Hi."""'}),
    "typescript": (
        *("a.js", "b.tsx", "export const a = 1;\nf(<b />);", [1, 2]),
        {"t.ts": "import {A} from 'a';\nexport type B = A;", "b.test.js": "f();", "x.py": "f()"},
    ),
    "go": (
        *("a.go", "in/b.go", STATEMENT, [3]),
        {"a_plan9.go": STATEMENT, "in/c.go": f"//go:build ignore\n{STATEMENT}"},
    ),
    "dart": ("a.dart", "b.dart", "void f() {\n  f();\n}", [2], {"all.dart": "export 'b.dart';"}),
}


@pytest.mark.parametrize("language", UNLOADED)
def test_a_file_that_no_test_loads_counts_under_include_and_is_named_without(shop, language):
    loaded, unloaded, text, lines, others = UNLOADED[language]
    for name, content in {loaded: text, unloaded: text, **others}.items():
        shop.write(f"src/{name}", content)
    suite = covering("1 2 3 4", env={"FILE": f"src/{loaded}"}, **{"filter-by": "env"})
    shop.suites({"coverage": {"min": 100}}, a=suite)
    outcome = shop.run("--coverage")
    assert outcome.verdict == (0, []), outcome
    assert f"not in the percentage: src/{unloaded};" in outcome.stdout
    shop.suites({"coverage": {"min": 100, "include": ["src"]}}, a=suite)
    outcome = shop.run("--coverage")
    assert (outcome.verdict, lines_of(outcome)) == ((1, ["metric"]), (4, 4 + len(lines))), outcome
    assert hits_of(outcome)[f"src/{unloaded}"] == dict.fromkeys(lines, 0)
    assert lines_of(shop.run("--coverage", "-f", "a")) == (4, 4)
