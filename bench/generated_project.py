"""A git repository that gives every command work in proportion to its number of modules.

Each module has a source file, a test file, a suite, a cut, a metric and a coverage record. The
branch changes every source file and adds a test to every test file. The suites copy reports that
are ready, so that nearly all the time is proctor's.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from frame import Bench

from workspace import GIT, shell

TESTS_EACH = 20
# Passes only while the first module is as the branch has it.
JUDGE = """
sed -n 2p src/area0/part0.py | grep -qx '    return count [*] 2 + 1' && result=pass || result=fail
cp new-$result.xml "$PROCTOR_RESULTS"
"""


def source_path(module: int) -> str:
    return f"src/area{module // 50}/part{module}.py"


def test_path(module: int) -> str:
    return f"tests/area{module // 50}/test_part{module}.py"


def fixture(module: int) -> str:
    return test_path(module).removesuffix(".py").replace("/", ".")


def source(module: int, is_new: bool) -> str:
    return f"def price(count):\n    return count * {module + 2}{' + 1' * is_new}\n"


def tests(module: int, names: list[str]) -> str:
    head = f"from src.area{module // 50}.part{module} import price\n"
    return head + "".join(
        f"\n\ndef {name}():\n    assert price({n}) == {n * module}\n"
        for n, name in enumerate(names)
    )


def report(modules: Iterable[int], names: list[str], one_fails_in: int = 0) -> str:
    lines = []
    for module in modules:
        for n, name in enumerate(names):
            failure = (
                f'<failure message="part{module} lost {name}">{test_path(module)}:{4 * n + 5}: '
                "AssertionError</failure>"
            ) * (one_fails_in > 0 and n % one_fails_in == 0)
            lines.append(
                f'<testcase classname="{fixture(module)}" name="{name}" '
                f'time="0.{module * n % 997:03}">{failure}</testcase>\n'
            )
    return f"<testsuite>\n{''.join(lines)}</testsuite>\n"


def configuration(modules: range) -> str:
    def copying(file: str) -> dict[str, object]:
        return {"run": ["cp", file, "$PROCTOR_RESULTS"], "results": {"format": "junit"}}

    suites: dict[str, dict[str, object]] = {
        "part": {**copying("$PROCTOR_PATH"), "each": "reports/*.xml", "inputs": "$PROCTOR_PATH"},
        "whole": copying("whole.xml"),
        "broken": {**copying("broken.xml"), "lane": "asked"},
        "judge": {"run": JUDGE, "results": {"format": "junit"}, "lane": "asked"},
        "covered": {"run": 'cp whole.info "$PROCTOR_COVERAGE"', "lane": "asked"},
        "measured": {
            "run": ["cp", "metrics.json", "$PROCTOR_OUT"],
            "lane": "asked",
            "metrics": {
                "from": "$PROCTOR_OUT/metrics.json",
                "gates": {"parts.*.milliseconds": {"regress": "10%"}},
            },
        },
    }
    quarantine = [
        {"test": f"{fixture(module)}.test_price_10", "reason": "races", "until": "2999-01-01"}
        for module in modules[::10]
    ]
    return json.dumps(
        {
            "build": {"run": ["true"], "inputs": ["src/**"]},
            "cuts": "cuts.json",
            "lanes": {"asked": {"opt-in": True}},
            "mutate": {"lanes": ["judge"]},
            "quarantine": quarantine,
            "suites": suites,
        }
    )


def cut_map(modules: range) -> str:
    edit = {"anchor": "def price(count):", "neuter": "return 0"}
    cuts = [
        {"name": f"cut{n}", "mechanism": f"part{n}", "edits": [{"file": source_path(n), **edit}]}
        for n in modules
    ]
    fixtures = [{"fixture": "judge", "cuts": [cut["name"] for cut in cuts]}]
    return json.dumps({"cuts": cuts, "fixtures": fixtures})


def write_all(top: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text)


def generate(bench: Bench, count: int) -> Path:
    top = bench.folder(f"{count}/project")
    modules = range(count)
    names = [f"test_price_{n}" for n in range(TESTS_EACH)]
    metrics = [{"name": f"part{module}", "milliseconds": module + 1} for module in modules]
    write_all(
        top,
        {
            "proctor.yaml": configuration(modules),
            "cuts.json": cut_map(modules),
            "metrics.json": json.dumps({"parts": metrics}),
            "whole.xml": report(modules, names),
            "broken.xml": report(modules, names, one_fails_in=10),
            "new-pass.xml": report(modules, names[-1:]),
            "new-fail.xml": report(modules, names[-1:], one_fails_in=1),
            "whole.info": "".join(
                f"SF:{top / source_path(n)}\nDA:1,1\nDA:2,{n % 2}\nend_of_record\n" for n in modules
            ),
            **{f"reports/part{n}.xml": report([n], names) for n in modules},
            **{source_path(n): source(n, is_new=False) for n in modules},
            **{test_path(n): tests(n, names[:-1]) for n in modules},
        },
    )
    bench.run(shell(f"git init -qb main; git add -A; {GIT} commit -qm base", top))
    write_all(top, {source_path(n): source(n, is_new=True) for n in modules})
    write_all(top, {test_path(n): tests(n, names) for n in modules})
    bench.run(shell(f"git checkout -qb change; {GIT} commit -qam change; git gc -q", top))
    return top
