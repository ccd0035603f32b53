"""Benchmark gates."""

import json
import shutil
import subprocess

import pytest

REPORT = "$PROCTOR_OUT/m.json"
WRITES = f'echo "$REPORT" > "{REPORT}"'
PASSED, FAILED, UNMEASURED = (0, []), (1, ["metric"]), (3, ["unmeasured"])
P95 = {"p95": {"regress": "10%"}}


def gate(project, gates, run=WRITES, metrics=None, top=None, **keys):
    suite = {"run": run, "metrics": {"from": REPORT, "gates": gates, **(metrics or {})}, **keys}
    project.configure(json.dumps({**(top or {}), "suites": {"bench": suite}}))


def measure(project, *words, env=None, **values):
    return project.run(*words, env={"REPORT": json.dumps(values), **(env or {})})


def learn(project, *words, **values):
    for _ in range(5):
        assert measure(project, *words, **values).verdict == PASSED


def metrics_of(outcome):
    return {metric["name"]: metric for metric in outcome.suite("bench")["metrics"]}


def accept(project, *words):
    return project.proctor("history", "accept-metrics", *words)


def test_limits_apply_from_the_first_run(project):
    gate(project, {"errors": {"max": 0}, "canary": {"min": 1}, "p95": {"regress": "1%", "max": 9}})
    good = measure(project, errors=0, canary=1, p95=9)
    assert good.verdict == PASSED
    assert metrics_of(good)["errors"] == {"name": "errors", "value": 0, "status": "ok"}
    bad = measure(project, errors=2, canary=0, p95=9.00001)
    assert bad.verdict == FAILED
    assert [finding["message"] for finding in bad.json["findings"]] == [
        "errors is 2, above its `max` of 0",
        "canary is 0, below its `min` of 1",
        "p95 is 9, just above its `max` of 9",
    ]
    assert project.proctor("--json", "show").suite("bench") == bad.suite("bench")


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ('{"erors": 0}', "no value named 'errors' did you mean 'erors'?"),
        ('{"errors": "0"}', "it is text"),
        ('{"errors": NaN}', "not a finite number"),
        ('{"errors": 0', "report m.json:2: the JSON stops midway"),
        ("", "stops midway"),
    ],
)
def test_what_is_no_number_never_passes(project, report, cause):
    gate(project, {"errors": {"max": 0}})
    outcome = project.run(env={"REPORT": report})
    assert outcome.verdict == UNMEASURED
    assert cause in "{message} {hint}".format(**outcome.finding("unmeasured"))


def test_a_missing_or_old_report_never_passes(project):
    gate(project, {"errors": {"max": 0}}, run="true", metrics={"from": "m.json"})
    assert "was not written" in project.run().finding("unmeasured")["message"]
    project.write("m.json", '{"errors": 0}')
    assert "is stale" in project.run().finding("unmeasured")["message"]
    gate(project, {"errors": {"max": 0}}, "touch m.json", {"from": "m.json"})
    assert project.run().verdict == PASSED
    gate(project, {"errors": {"max": 0}}, "true", {"from": "m.json"}, setup="touch m.json")
    assert project.run().verdict == UNMEASURED


@pytest.mark.parametrize(
    ("gates", "cause"),
    [
        ("{}", "'gates' names no value"),
        ("{a: {max: '1,5'}}", "not a number"),
        ("{a: {max: .nan}}", "not a number"),
        ("{a: {regress: 10}}", "not a percentage"),
        ("{a: {min: 2s, max: 5ms}}", "'min' is above 'max'"),
        ("{a: {maximum: 1}}", "unknown key 'maximum'"),
        ("{a: 5}", "write it like {max: 0}"),
    ],
)
def test_bad_gates_are_refused(project, gates, cause):
    project.configure(f"suites: {{b: {{run: 'true', metrics: {{from: m, gates: {gates}}}}}}}")
    outcome = project.proctor("run")
    assert (outcome.code, cause in outcome.stderr) == (2, True), outcome
    assert "proctor.yaml:1:" in outcome.stderr


def test_regress_waits_and_then_holds_until_accepted(project):
    gate(project, P95)
    for lacking in (4, 3, 2, 1):
        (note,) = measure(project, p95=100).suite("bench")["notes"]
        assert f"needs {lacking} more run" in note
    assert "from the next run" in measure(project, p95=100).suite("bench")["notes"][0]
    # More of them than history keeps.
    for _ in range(62):
        slow = measure(project, p95=130)
        assert slow.verdict == FAILED
    assert slow.finding("metric")["message"] == (
        "p95 is 130, 30% above its baseline of 100 (5 runs); `regress` allows 10%"
    )
    assert accept(project).stdout == "bench: new baselines for p95\n"
    assert metrics_of(measure(project, p95=130))["p95"]["baseline"] == 130
    assert measure(project, p95=150).verdict == FAILED


def test_each_metric_regresses_its_own_way(project):
    tenth = {"regress": "10%"}
    gate(project, {**P95, "opsPerSecond": tenth, "x": {**tenth, "better": "higher"}, "y": tenth})
    learn(project, p95=100, opsPerSecond=100, x=100, y=100)
    for value, statuses in [
        (50, ["improved", "regressed", "regressed", "regressed"]),
        (200, ["regressed", "improved", "improved", "regressed"]),
    ]:
        outcome = measure(project, p95=value, opsPerSecond=value, x=value, y=value)
        assert [metric["status"] for metric in metrics_of(outcome).values()] == statuses
        assert "`better" in outcome.json["findings"][-1]["hint"]


def test_a_change_within_the_noise_passes_and_is_no_baseline_yet(project):
    gate(project, P95)
    for value in (80, 120, 90, 110, 100):
        measure(project, p95=value)
    for _ in range(2):
        outcome = measure(project, p95=125)
        assert outcome.verdict == PASSED
        assert "within the baselines' noise" in outcome.suite("bench")["notes"][0]
        assert metrics_of(outcome)["p95"]["baselines"] == 5
    measure(project, p95=100)
    assert metrics_of(measure(project, p95=100))["p95"]["baselines"] == 8


def test_baselines_are_of_one_machine_and_parameters(project):
    gate(project, P95, top={"params": {"size": {"default": "small"}}})
    learn(project, p95=100)
    assert measure(project, "-p", "size=large", p95=500).verdict == PASSED
    assert measure(project, env={"PROCTOR_MACHINE": "other"}, p95=500).verdict == PASSED
    assert measure(project, p95=500).verdict == FAILED


def test_a_faulty_run_gives_no_baseline(project):
    run = f'{WRITES}; exit "${{STATUS:-0}}"'
    gate(project, {**P95, "errors": {"max": 0}}, run, **{"filter-by": "env"})
    assert measure(project, p95=1, errors=9).code == 1
    assert measure(project, env={"STATUS": "1"}, p95=1, errors=0).code == 1
    assert measure(project, p95=1).code == 3
    assert measure(project, "-f", "x", p95=1, errors=0).verdict == PASSED
    assert accept(project).code == 2
    assert "baselines" not in metrics_of(measure(project, p95=100, errors=0))["p95"]


def test_a_committed_baseline(project):
    gate(project, P95, metrics={"baseline": "perf/baseline.json"})
    first = measure(project, p95=100)
    assert first.verdict == UNMEASURED
    assert "accept-metrics" in first.finding("unmeasured")["hint"]
    assert "did you mean 'bench'" in accept(project, "bnech").stderr
    assert accept(project, "bench").code == 0
    shutil.rmtree(project.root / ".proctor")
    file = project.root / "perf/baseline.json"
    written = file.read_text()
    assert measure(project, p95=109).verdict == PASSED
    assert measure(project, p95=115).verdict == FAILED
    assert file.read_text() == written
    accept(project)
    assert json.loads(file.read_text())["suites"]["bench"]["metrics"] == {"p95": {"values": [115]}}
    assert measure(project, p95=115).verdict == PASSED
    file.write_text("<<<<<<< HEAD")
    assert measure(project, p95=115).verdict == UNMEASURED


def test_a_copy_of_a_report_is_a_baseline_and_is_not_overwritten(project):
    gate(project, P95, metrics={"baseline": "old.json"})
    file = project.write("old.json", '{"p95": 100}')
    assert measure(project, p95=105).verdict == PASSED
    assert measure(project, p95=120).verdict == FAILED
    assert "did not write" in accept(project).stderr
    assert file.read_text() == '{"p95": 100}'


@pytest.mark.parametrize("place", [REPORT, "m.json"])
@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        (5, 0, (0, ["flaky"])),
        (0, 5, (1, ["flaky", "metric"])),
        (0, None, (3, ["flaky", "unmeasured"])),
    ],
)
def test_the_last_attempt_counts(project, place, first, second, verdict):
    def write(errors):
        return f"""echo '{{"errors": {errors}}}' > "{place}" """ if errors is not None else ":"

    run = f'if [ "$PROCTOR_ATTEMPT" = 1 ]; then {write(first)}; exit 1; fi; {write(second)}'
    gate(project, {"errors": {"max": 0}}, run, {"from": place}, retries=1)
    assert project.run().verdict == verdict


def test_a_retry_of_another_case_keeps_the_values(project):
    project.write(
        "test_it.py",
        """
        import os, pathlib, unittest
        class T(unittest.TestCase):
            def test_bench(self):
                pathlib.Path(os.environ["PROCTOR_OUT"], "m.json").write_text(os.environ["REPORT"])
            def test_flaky(self):
                self.assertEqual(os.environ["PROCTOR_ATTEMPT"], "2")
        """,
    )
    metrics = {"from": REPORT, "gates": {"errors": {"max": 0}}}
    suite = {"runner": "unittest", "retries": 1, "metrics": metrics}
    project.configure(json.dumps({"suites": {"bench": suite}}))
    assert measure(project, "bench", errors=0).verdict == (0, ["flaky"])
    assert measure(project, "bench", errors=1).verdict == (1, ["flaky", "metric"])


def test_namesakes_in_several_reports_are_judged_apart(project):
    run = 'for n in $REPORT; do echo "{\\"p95\\": $n}" > "$PROCTOR_OUT/$((++i)).json"; done'
    gate(project, P95, run, {"from": "$PROCTOR_OUT/*.json", "min-baselines": 1})
    assert project.run(env={"REPORT": "1 100 900"}).verdict == PASSED
    outcome = project.run(env={"REPORT": "1 100 2000"})
    assert outcome.finding("metric")["message"].startswith("p95#3 is 2000")


def test_limits_hold_for_every_repetition(project):
    run = f'echo "{{\\"n\\": $((PROCTOR_ATTEMPT == 2 ? 9 : PROCTOR_ATTEMPT))}}" > "{REPORT}"'
    gate(project, {"n": {"max": 5}}, run)
    outcome = project.run("--repeat", "3")
    assert outcome.finding("metric")["message"] == "n is 9, above its `max` of 5"
    assert metrics_of(outcome)["n"]["value"] == 3


@pytest.mark.parametrize("mode", ["isolate", "copy", "restore"])
def test_a_report_in_a_guarded_workspace(repo, mode):
    gate(repo, {"errors": {"max": 0}}, 'echo "$REPORT" > m.json', {"from": "m.json"})
    assert measure(repo, "--workspace", mode, errors=0).verdict == PASSED
    assert measure(repo, "--workspace", mode, errors=1).verdict == FAILED
    # A declared report is no litter, so only a private workspace takes it along.
    assert (repo.root / "m.json").exists() == (mode == "restore")


def test_the_trend_has_imported_runs_and_survives_damage(project):
    gate(project, P95)
    learn(project, p95=100)
    measure(project, "--bundle", project.scratch / "ci", p95=150)
    plot = project.proctor("history", "--metric", "P9").stdout
    assert ".....F" in plot and "▁▁▁▁▁█  last 150, least 100, most 150" in plot
    assert "did you mean 'p95'" in project.proctor("history", "--metric", "p59").stderr

    (file,) = (project.root / ".proctor/history/metrics").iterdir()
    file.write_text(file.read_text()[:-20])
    assert measure(project, p95=101).verdict == PASSED
    shutil.rmtree(project.root / ".proctor")
    project.proctor("history", "import", project.scratch / "ci")
    (trend,) = project.proctor("--json", "history", "--metric", "bench").json["metrics"]
    assert [(run["value"], run["status"]) for run in trend["runs"]] == [(150, "regressed")]


def test_hyperfine(project):
    run = ["hyperfine", "-N", "-r", "2", "-n", "nap", "sleep 0.01", "--export-json", REPORT]
    gate(project, {"nap.median": {"min": "10ms", "max": 60}, "*.mean": {"max": "5ms"}}, run)
    outcome = project.run()
    assert outcome.verdict == FAILED
    assert outcome.finding("metric")["message"].startswith("nap.mean is ")
    assert metrics_of(outcome)["nap.median"]["unit"] == "s"


def test_google_benchmark(project):
    project.copy("tests/projects/google-benchmark")
    subprocess.run(["g++", "bench.cpp", "-o", "bench", "-lbenchmark"], cwd=project.root, check=True)
    run = ["./bench", f"--benchmark_out={REPORT}"]
    gates = {"Fixed/*.real_time": {"max": "2.5ms"}, "Fixed/1/*.rows": {"min": 7}}
    for more in ([], ["--benchmark_repetitions=3"], ["--benchmark_report_aggregates_only"]):
        run += more
        gate(project, {**gates, "Broken*.real_time": {"max": 1}}, run)
        outcome = project.run()
        assert outcome.finding("metric")["message"] == (
            "Fixed/3/iterations:1/manual_time.real_time is 3 ms, above its `max` of 2.5 ms"
        )
        assert outcome.finding("unmeasured")["message"].endswith("reported an error")


def test_benchmarkdotnet(project):
    project.copy("tests/projects/benchmarkdotnet")
    gates = {
        "Parse.Mean": {"max": "1s"},
        "Text.Pad(N: 1.5).P95": {},
        "Shop.Text.Pad.BytesAllocatedPerOperation": {"max": 100000},
    }
    gate(project, gates, f'cat report.json > "{REPORT}"')
    outcome = project.run()
    assert outcome.verdict == PASSED
    assert {name: metric.get("unit") for name, metric in metrics_of(outcome).items()} == {
        "Shop.Text.Parse(N: 1.5).Mean": "ns",
        "Shop.Text.Parse(N: 100).Mean": "ns",
        "Shop.Text.Pad(N: 1.5).P95": "ns",
        "Shop.Text.Pad(N: 1.5).BytesAllocatedPerOperation": None,
        "Shop.Text.Pad(N: 100).BytesAllocatedPerOperation": None,
    }


def test_a_command_that_hyperfine_could_not_start_is_unmeasured(project):
    for command, verdict in (("missing", UNMEASURED), ("false", PASSED)):
        run = ["hyperfine", "-i", "-r", "2", command, "--export-json", REPORT]
        gate(project, {"*.median": {"max": 60}}, run)
        assert project.run().verdict == verdict


def test_a_benchmark_that_lacks_what_a_wildcard_names_is_unmeasured(project):
    rows = [
        {"FullName": name, "DisplayInfo": name, "Statistics": {"Mean": 1}, **more}
        for name, more in {"A.Parse": {"Memory": {"Bytes": 0}}, "A.Print": {}}.items()
    ]
    gate(project, {"*.Bytes": {"max": 0}})
    assert measure(project, Benchmarks=rows).verdict == UNMEASURED
    gate(project, {"*.Parse.Bytes": {"max": 0}})
    assert measure(project, Benchmarks=rows).verdict == PASSED
