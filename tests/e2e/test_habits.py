"""Completions in the real shells, the man page, the schema, `explain`, and the time left."""

import json
import os
import pty
import re
import select
import subprocess

import jsonschema
import pytest
import yaml
from harness import PATIENCE_S, PROCTOR, REPOSITORY
from manual import shown

AWKWARD = "big $(touch hacked) one"


@pytest.fixture
def shop(project):
    suites = {"billing": {"lane": "fast", "run": "true"}, AWKWARD: {"run": "true"}}
    project.configure(
        json.dumps({"lanes": {"fast": {}}, "suites": suites, "selections": {"ui": "a"}})
    )
    project.env["PATH"] = f"{PROCTOR.parent}:{project.env['PATH']}"
    return project


def run_in(project, *argv, **options):
    done = subprocess.run(
        argv,
        cwd=project.root,
        env=project.env,
        capture_output=True,
        text=True,
        check=True,
        **options,
    )
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["ver"], ["verify"]),
        (["-v", "run", "-j", "2", ""], ["fast", "billing", "default", AWKWARD]),
        (["run", "--retr"], ["--retries"]),
        (["run", "--select", ""], ["ui"]),
        (["run", "--workspace", "i"], ["isolate"]),
        (["run", "--bundle", ""], []),
        (["run", "--", ""], []),
        (["workspace", "d"], ["diff"]),
        (["explain", "no-t"], ["no-tests"]),
        (["show", "l"], ["latest"]),
    ],
)
def test_candidates(shop, words, expected):
    assert shop.proctor("generate", "candidates", "--", *words).stdout.splitlines() == expected


def read_until(terminal, pattern):
    screen = ""
    while not re.search(pattern, screen):
        assert select.select([terminal], [], [], PATIENCE_S)[0], screen
        screen += os.read(terminal, 4096).decode(errors="replace")
    return screen


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        (["bash", "--norc", "-i"], shown("bash")[0].text),
        (["zsh", "-f", "-i"], "autoload compinit; compinit -u; " + shown("zsh")[0].text),
    ],
)
def test_tab_completes_a_suite_as_one_word(shop, shell, setup):
    terminal, its_end = pty.openpty()
    with subprocess.Popen(
        ["setsid", "--ctty", *shell],
        cwd=shop.root,
        env={**shop.env, "TERM": "xterm"},
        stdin=its_end,
        stdout=its_end,
        stderr=its_end,
    ) as process:
        try:
            os.write(terminal, f"{setup}; PS1=ready$((1+1))\n".encode())
            read_until(terminal, "ready2")
            os.write(terminal, b"proctor run big\t --json > out; echo ended$?\n")
            assert "ended0" in read_until(terminal, r"ended\d")
        finally:
            process.kill()
            os.close(terminal)
            os.close(its_end)
    assert [s["name"] for s in json.loads((shop.root / "out").read_text())["suites"]] == [AWKWARD]
    assert not (shop.root / "hacked").exists()


def test_fish_offers_suites(shop):
    script = shown("fish")[0].text + "; complete -C 'proctor run bi'"
    assert sorted(run_in(shop, "fish", "-N", "-c", script).splitlines()) == [AWKWARD, "billing"]


def test_powershell_offers_suites(shop):
    shop.env.update(POWERSHELL_TELEMETRY_OPTOUT="1", POWERSHELL_UPDATECHECK="Off")
    script = shown("powershell")[0].text
    script += """
        (TabExpansion2 'proctor run bi' 14).CompletionMatches.CompletionText
        (TabExpansion2 'proctor run --select ' 21).CompletionMatches.CompletionText
    """
    offered = run_in(shop, "pwsh", "-NoProfile", "-Command", script).splitlines()
    assert offered == ["billing", f"'{AWKWARD}'", "ui"]


def test_the_man_page_has_every_option(project):
    source = project.proctor("generate", "man").stdout
    page = run_in(project, "groff", "-man", "-ww", "-Tascii", "-P-cbou", input=source)
    options = re.findall(r"--[a-z-]+", project.proctor("run", "--help").stdout)
    assert len(options) > 20
    assert [
        word for word in [*options, "min-tests", "pytest", "no-tests"] if word not in page
    ] == []


@pytest.fixture
def validator(project):
    schema = project.proctor("generate", "schema").json
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_schema_accepts_the_examples(validator):
    files = [REPOSITORY / "proctor.yaml", *(REPOSITORY / "examples").glob("*/proctor.yaml")]
    assert len(files) > 2
    for file in files:
        # As JSON has them: keys and dates are text.
        validator.validate(json.loads(json.dumps(yaml.safe_load(file.read_text()), default=str)))


@pytest.mark.parametrize(
    "text",
    [
        "suite: {}",
        "suites: {a: {min-test: 1}}",
        "suites: {a: {min-tests: many}}",
        "suites: {a: {overrides: {b: {timeuot: 1s}}}}",
        "suites: {a: {files: [{too: x}]}}",
        "lanes: {a: {job: 1}}",
        "workspace: {mode: restor}",
    ],
)
def test_the_schema_catches_a_slip(validator, text):
    assert not validator.is_valid(yaml.safe_load(text))


def test_every_finding_is_explained_and_documented(project):
    findings = project.proctor("--json", "explain").json["findings"]
    manual = (REPOSITORY / "docs/reference/verdicts.md").read_text()
    assert len(findings) > 20
    for finding in findings:
        assert finding["meaning"] and finding["advice"], finding
        row = f"| `{finding['code']}`{' *' * finding['adjustable']} | {finding['severity']} |"
        assert row in manual


def test_every_finding_of_a_mutation_run_is_explained(project):
    listed = project.proctor("--json", "explain").json
    explained = {finding["code"] for finding in listed["findings"] + listed["mutation_findings"]}
    sources = [*REPOSITORY.glob("src/mutation/**/*.c"), *REPOSITORY.glob("src/source/sites/*.c")]
    code = r'(?:"([a-z-]+)",\s*SEVERITY_|"((?:baseline|excuse)-[a-z-]+)")'
    given = {a or b for source in sources for a, b in re.findall(code, source.read_text())}
    assert len(given) > 10
    assert given - explained == set()
    assert "a linter" in project.proctor("explain", "baseline-touchy").stdout


def test_explain_one(project):
    assert "policy: {flaky: " in project.proctor("explain", "flaky").stdout
    outcome = project.proctor("explain", "flakey")
    assert outcome.code == 2 and "did you mean 'flaky'?" in outcome.stderr


def test_the_progress_line_shows_the_time_left(project):
    project.configure(
        "suites: {slow: {run: 'if [ -e ran ]; then sleep 600; fi; sleep 3; touch ran'}}"
    )
    assert project.run().code == 0
    terminal, its_end = pty.openpty()
    run = project.start("run", stdout=its_end, env={"TERM": "xterm"})
    try:
        assert "left" in read_until(terminal, r"left|\] [3-9]\.")
    finally:
        run.terminate()
        project.finish(run)
        os.close(terminal)
        os.close(its_end)
