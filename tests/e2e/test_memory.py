"""Memory figures, budgets, diagnostics.json and `keep-output: false`."""

import json
import subprocess

import pytest
from harness import PROCTOR, REPOSITORY, wait_until

MIB = 1 << 20
FIGURES = ("peak_memory_bytes", "peak_private_bytes", "peak_tree_bytes")


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    program = tmp_path_factory.mktemp("memory") / "load"
    subprocess.run(["cc", "-O1", "-o", program, REPOSITORY / "bench/memory_load.c"], check=True)
    return program


def one_suite(project, run, **keys):
    project.configure(json.dumps({"suites": {"one": {"run": run, **keys}}}))


def peaks_in_mib(suite):
    return [suite[figure] / MIB for figure in FIGURES]


@pytest.mark.parametrize(
    ("work", "truth"),
    [
        ("hold 100 0", [100, 100, 100]),
        ("spike 100 0", [100, 100, 100]),
        ("shared 80 1500", [100, 100, 160]),
        ("spawning 100 500", [100, 100, 100]),
    ],
)
def test_the_three_figures(project, load, work, truth):
    one_suite(project, f"{load} {work}; true")
    assert peaks_in_mib(project.run().suite("one")) == pytest.approx(truth, abs=8)


def test_a_daemon_counts_and_the_suite_before_it_does_not(project, load):
    project.configure(f"""
        suites:
          daemon: {{run: "(setsid {load} hold 100 0 &) | cat"}}
          after: {{run: "true", needs: [daemon]}}
    """)
    outcome = project.run("-j1")
    assert outcome.suite("daemon")["peak_memory_bytes"] > 100 * MIB
    assert max(peaks_in_mib(outcome.suite("after"))) < 50


@pytest.mark.parametrize(
    ("work", "keys", "verdict"),
    [
        ("hold 50 0", {"memory": {"warn": "70MiB", "fail": "80MiB"}}, (0, [])),
        ("hold 80 0", {"memory": {"warn": "70MiB", "fail": "100MiB"}}, (0, ["memory-warning"])),
        ("spike 80 0", {"memory": {"warn": "60MiB", "fail": "70MiB"}}, (1, ["memory-limit"])),
        (
            "hold 80 0",
            {"memory": {"warn": "70MiB"}, "policy": {"memory-warning": "fail"}},
            (1, ["memory-warning"]),
        ),
        ("mapped 100 700", {"memory": {"fail": "70MiB"}}, (1, ["memory-limit"])),
        ("mapped 100 700", {"memory": {"fail": "70MiB", "figure": "private"}}, (0, [])),
        ("hold 100 0", {"memory": {"fail": "70MiB", "figure": "private"}}, (1, ["memory-limit"])),
        ("shared 80 700", {"memory": {"fail": "130MiB"}}, (0, [])),
        ("shared 80 1500", {"memory": {"fail": "130MiB", "figure": "tree"}}, (1, ["memory-limit"])),
        ("shared 80 700", {"memory": {"fail": "190MiB", "figure": "tree"}}, (0, [])),
    ],
)
def test_budgets(project, load, work, keys, verdict):
    one_suite(project, f"{load} {work}", **keys)
    outcome = project.run()
    assert outcome.verdict == verdict
    assert outcome.counts == (1, 0, 0)


def test_setup_does_not_count(project, load):
    one_suite(project, "true", setup=f"{load} hold 200 0", memory={"fail": "60MiB"})
    assert project.run().verdict == (0, [])


def test_a_suite_far_past_its_budget_is_ended_and_not_retried(project, load):
    one_suite(project, f"{load} growing 2000 2", memory={"fail": "60MiB"}, retries=2)
    outcome = project.run()
    assert outcome.verdict == (1, ["memory-limit"])
    assert outcome.counts == (0, 1, 0)
    message = outcome.finding("memory-limit")["message"]
    assert message.startswith("was ended when its largest process (load) reached")
    assert message.endswith("over the budget of 60 MiB")
    assert 124 * MIB < outcome.suite("one")["peak_memory_bytes"] < 1000 * MIB
    assert outcome.suite("one")["attempts"] == 1


def test_a_budget_that_could_not_be_measured_is_said(project):
    one_suite(project, "kill -9 $PPID", memory={"fail": "1GiB"})
    assert project.run().verdict == (3, ["incomplete-results", "unmeasured"])


@pytest.mark.parametrize(
    ("memory", "cause"),
    [
        ("2GiB", "write memory: {warn: 1700MiB, fail: 2GiB}"),
        ("{figure: tree}", "'memory' needs 'warn' or 'fail'"),
        ("{warn: 2GiB, fail: 1GiB}", "'warn' is above 'fail'"),
        ("{fail: 1GiB, figure: tre}", "did you mean 'tree'?"),
        ("{fial: 1GiB}", "did you mean 'fail'?"),
    ],
)
def test_a_bad_budget_is_refused(project, memory, cause):
    project.configure(f"suites:\n  one:\n    run: 'true'\n    memory: {memory}\n")
    outcome = project.proctor("run")
    assert outcome.code == 2
    assert cause in outcome.stderr
    assert "proctor.yaml:4" in outcome.stderr


def test_diagnostics_have_the_figures_and_no_output(project, load):
    one_suite(project, f"echo payload; {load} hold 60 300; exit 1")
    outcome = project.run()
    text = (outcome.bundle / "diagnostics.json").read_text()
    assert "payload" not in text
    diagnostics = json.loads(text)
    (suite,) = diagnostics["suites"]
    assert (diagnostics["schema"], diagnostics["os"]["system"]) == (1, "Linux")
    assert (suite["name"], suite["verdict"], suite["counts"]["failed"]) == ("one", "failed", 1)
    assert suite["duration_s"] >= 0.3
    assert suite["cpu_s"] > 0
    assert suite["runtime"] == {"largest_process": "load"}
    assert peaks_in_mib(suite) == pytest.approx([60, 60, 60], abs=8)
    assert peaks_in_mib(project.proctor("--json", "show").json["suites"][0]) == peaks_in_mib(suite)


def test_suites_that_would_not_fit_together_take_turns(project, load):
    """proctor is shown a machine with less memory, in a mount namespace of its own."""
    meet = "touch $PROCTOR_SUITE.up; until [ -e {}.up ]; do sleep 0.01; done"
    alone = "mkdir busy; {} hold 100 200; rmdir busy"

    def run_with(free_mib, **commands):
        suites = {name: {"run": run, "timeout": "60s"} for name, run in commands.items()}
        project.configure(json.dumps({"suites": suites}))
        project.write("meminfo", f"MemAvailable: {free_mib * 1024} kB\n")
        script = 'mount --bind meminfo /proc/meminfo && exec "$0" --json run -j2'
        words = ["-rm", "sh", "-c", script, PROCTOR]
        return project.proctor(*words, executable="unshare").verdict

    assert run_with(1000, a=f"{load} hold 100 0", b=f"{load} hold 100 0") == (0, [])
    assert run_with(180, a=alone.format(load), b=alone.format(load)) == (0, [])
    assert run_with(50, a=alone.format(load), b=alone.format(load)) == (0, [])
    assert run_with(300, a=meet.format("b"), b=meet.format("a")) == (0, [])


LEAKY_SUITES = """
    defaults: {keep-output: %s, env: {WORD: payload}}
    suites:
      report:
        run: |
          printf '1..2\\nnot ok 1 first\\n# %%s\\nBail out! %%s\\n' $WORD $WORD > "$PROCTOR_RESULTS"
        results: {format: tap}
      elsewhere:
        run: echo "<testsuite><testcase name='a'><failure message='$WORD'/></testcase><$WORD" >r.xml
        results: {from: r.xml}
      files: {run: echo $WORD > "$PROCTOR_OUT/dump"; echo $WORD > app.log, log: app.log}
      crash: {run: yes $WORD | head -c 3000000 || true; kill -SEGV $$}
      match: {run: 'echo "ERROR $WORD"; [ $PROCTOR_ATTEMPT = 2 ] || exit 1', fail-on-log: ERROR}
      flaky: {run: '[ $PROCTOR_ATTEMPT = 2 ] || echo "ERROR $WORD"', fail-on-log: ERROR, retries: 1}
      missing: {run: $WORD}
      chore: {run: "true", setup: echo $WORD; false}
"""


def files_with_payload(folder):
    return [
        path for path in folder.rglob("*") if path.is_file() and b"payload" in path.read_bytes()
    ]


def test_keep_output_false_changes_the_bundle_and_not_the_verdict(project):
    project.configure(LEAKY_SUITES % "true")
    kept = project.run("--bundle", project.scratch / "kept")
    assert len(files_with_payload(kept.bundle)) > 5

    project.configure(LEAKY_SUITES % "false")
    temporary = project.scratch / "tmp"
    temporary.mkdir()
    withheld = project.run(env={"TMPDIR": str(temporary)})
    assert (withheld.verdict, withheld.counts) == (kept.verdict, kept.counts)
    assert not files_with_payload(project.root / ".proctor")
    assert not list(temporary.iterdir())
    assert "ERROR payload" in project.proctor("-v", "run", "match").stdout


def test_withheld_output_is_not_in_the_bundle_while_the_suite_runs(project):
    run = """
        echo $WORD | tee "$PROCTOR_OUT/dump" "$PROCTOR_RESULTS"
        yes $WORD | head -c 3000000 || true
        touch printed; sleep 300
    """
    one_suite(project, run, env={"WORD": "payload"}, **{"keep-output": False})
    process = project.start("run")
    wait_until((project.root / "printed").exists, "the suite has printed")
    leaks = files_with_payload(project.root / ".proctor")
    process.terminate()
    project.finish(process)
    assert not leaks
