"""The files that `mutate` leaves: its page in a real browser, and its two JSON documents."""

import json

import jsonschema
import pytest
from browser import Browser
from harness import NODE_MODULES, Project

pytestmark = pytest.mark.heavy

SCHEMA = NODE_MODULES / "mutation-testing-report-schema/src/mutation-testing-report-schema.json"
HOSTILE = "😀</script><img src=x onerror=alert(1)>"
SOURCE = f"""\
\ufeffdef is_adult(age):\r
    return (len("{HOSTILE}") and age) >= LIMIT\r
LIMIT = 18\r
# MUTANT_SURVIVES(equivalent): any size works\r
CACHE = 64\r
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ages"))
    (project.root / "ages.py").write_bytes(SOURCE.encode())
    check = "import ages; assert ages.is_adult(19) is True and ages.is_adult(3) is False"
    suites = {"unit": {"run": ["python3", "-SBc", check]}, "idle": {"run": "true"}}
    project.configure(json.dumps({"suites": suites}))
    ci = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(project.scratch / "summary.md")}
    outcome = project.proctor("mutate", "ages.py", "--by-test", "--out", "../out", env=ci)
    assert outcome.code == 1, outcome
    return outcome


def read(run, name):
    return json.loads((run.project.scratch / "out" / name).read_text())


def test_the_json_has_each_mutant_with_its_status(run):
    document = read(run, "mutants.json")
    assert document["verdict"] == "failed"
    keys = ["line", "operator", "replacement", "status", "killed_by"]
    assert [[mutant[key] for key in keys] for mutant in document["mutants"]] == [
        [2, "return", "True", "killed", ["unit"]],
        [2, "return", "False", "killed", ["unit"]],
        [2, "logic", "or", "killed", ["unit"]],
        [2, "boundary", ">", "survived", []],
        [2, "negation", "<", "killed", ["unit"]],
        [3, "constant", "19", "survived", []],
        [5, "constant", "65", "suppressed", []],
    ]


def test_strykers_report_fits_its_schema_and_its_columns(run):
    report = read(run, "mutation-report.json")
    jsonschema.validate(report, json.loads(SCHEMA.read_text()))
    file = report["files"]["ages.py"]
    boundary = file["mutants"][3]
    start, end = (2 * (boundary["location"][side]["column"] - 1) for side in ("start", "end"))
    assert file["source"].splitlines()[1].encode("utf-16-le")[start:end].decode("utf-16-le") == ">="
    assert [m["status"] for m in file["mutants"][-3:]] == ["Killed", "Survived", "Ignored"]
    assert {test["id"] for test in report["testFiles"][""]["tests"]} == {"unit", "idle"}


def test_github_gets_annotations_and_a_summary(run):
    assert "::error file=ages.py,line=3,title=survived%3A constant::- LIMIT = 18%0A+" in run.stdout
    assert "- LIMIT = 18\n+ LIMIT = 19\n" in (run.project.scratch / "summary.md").read_text()


def test_the_page_shows_survivors_files_and_idle_tests(run, tmp_path):
    page = Browser(tmp_path)
    try:
        page.open(run.project.scratch / "out" / "report.html")
        assert page.texts(".removed mark") == [">=", "18"]
        assert page.texts(".added")[0] == f'    return (len("{HOSTILE}") and age) > LIMIT'
        page.press("2")
        assert page.texts(".marker") == ["1 survived", "4 killed", "1 survived", "1 suppressed"]
        page.click(".marker.suppressed")
        assert page.texts(".cause p") == [
            "Excused as equivalent: any size works",
            "By the schemata engine",
        ]
        page.press("3")
        page.click("#chip-killed")
        assert page.texts(".line .badge") == ["killed"] * 4
        page.press("/", *"logic")
        assert page.texts(".line .why") == ["logic in is_adult"]
        page.press("Escape", "4")
        assert page.texts(".row .badge") == ["0 kills", "4 kills"]
        assert (page.complaints, len(page.requests)) == ([], 1)
    finally:
        page.close()
