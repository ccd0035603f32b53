"""Mull, on a CMake project whose CTest entries are test programs.

MULL_RUNNER names `mull-runner-N`, and MULL_FRONTEND its plugin `mull-ir-frontend-N`. Mull gets its
quickest set-up: coverage to skip what is unreached, and each program with no CTest in between.
"""

import json
import os
import re
from collections import Counter
from pathlib import Path

from frame import BenchError
from mutation_work import Cost, Peer, Tally, Work

FLAGS = "-g -grecord-command-line -fprofile-instr-generate -fcoverage-mapping -w"


def named_by(variable: str) -> str:
    if variable not in os.environ:
        raise BenchError(f"Mull is in no package registry: build it, and set {variable}")
    return os.environ[variable]


def configure(work: Work, build: Path) -> None:
    paths = [re.escape(str(work.folder / file)) + "$" for file in work.files]
    settings = {"mutators": ["cxx_all"], "includePaths": paths, "quiet": True}
    if work.base:
        settings |= {"gitDiffRef": work.base, "gitProjectRoot": str(work.folder)}
    # A test that includes "../file.c" spells its path that way.
    paths += [r".*/\.\./" + re.escape(file) + "$" for file in work.files]
    (work.folder / "mull.yml").write_text(json.dumps(settings))
    flags = f"-fpass-plugin={named_by('MULL_FRONTEND')} {FLAGS}"
    work.run(
        ["cmake", "-S", ".", "-B", build, "-G", "Ninja", "-DBUILD_TESTING=ON"],
        env={"CC": "clang", "CXX": "clang++", "CFLAGS": flags, "CXXFLAGS": flags},
    )


def run(work: Work) -> Tally:
    runner, build = named_by("MULL_RUNNER"), work.folder / "mull-build"
    env = {"MULL_CONFIG": str(work.folder / "mull.yml")}
    make = ["cmake", "--build", str(build), f"-j{work.jobs}"]
    configure(work, build)
    # Like proctor, it finds everything built but for the mutated files.
    work.run(make, env=env)
    for file in work.changed or work.files:
        (work.folder / file).touch()
    costs = [work.run(make, env=env)[0]]
    mutants: set[tuple[str, str, str]] = set()
    for test in json.loads(work.run(["ctest", "--show-only=json-v1"], cwd=build)[1])["tests"]:
        properties = {each["name"]: each["value"] for each in test["properties"]}
        report = build / "report.json"
        report.unlink(missing_ok=True)
        options = ["--workers", str(work.jobs), "--reporters", "Elements", "--no-output"]
        options += ["--report-dir", str(build), "--report-name", "report", "--include-not-covered"]
        program, *words = test["command"]
        folder = Path(properties["WORKING_DIRECTORY"])
        costs.append(work.run([runner, *options, program, "--", *words], (0, 1), folder, env)[0])
        files = json.loads(report.read_text())["files"] if report.exists() else {}
        mutants |= {
            (os.path.normpath(path), str(each["location"]), each["id"])
            for path, file in files.items()
            for each in file["mutants"]
        }
    cost = Cost(sum(each.wall for each in costs), sum(each.cpu or 0 for each in costs))
    return Tally(cost, Counter(operator for _, _, operator in mutants))


PEER = Peer("Mull", (".c", ".cc", ".cpp"), run, whole_target=10, diff_target=2)
