#!/usr/bin/python3
"""Stands in for the Unity editor, which cannot be installed without a licence.

It follows the manual and the source of the Unity Test Framework 1.4: the options, how filters
match a test and its parents, the report, the log and the exit statuses.
"""

import os
import re
import socket
import sys
import time
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

SCENARIO = os.environ.get("SCENARIO", "pass")
IN_PLAY = [("Game.Player", "Jumps", [])]
TESTS = {
    "editmode": [
        ("Game.Inventory", "Stacks", []),
        ("Game.Inventory", "Sorts", ["Slow"]),
        ("Game.Inventory", 'Names("a;b, (c)*")', []),
        ("Game.Save", "Loads", ["Slow", "Disk"]),
    ],
    "playmode": IN_PLAY,
    "standalonelinux64": IN_PLAY,
}
RESULTS = {"fail": "Failed", "inconclusive": "Inconclusive"}


def option(name):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else None


def passes(patterns, texts):
    def matches(pattern):
        return any(re.search(pattern, text) for text in texts)

    patterns = patterns.split(";") if patterns else []
    wanted = [each for each in patterns if not each.startswith("!")]
    refused = [each[1:] for each in patterns if each.startswith("!")]
    return (not wanted or any(map(matches, wanted))) and not any(map(matches, refused))


def write_report(tests):
    run = Element("test-run", result="Failed(Child)" if SCENARIO == "fail" else "Passed")
    for fixture, name, categories in tests:
        result = RESULTS.get(SCENARIO, "Passed") if name == "Sorts" else "Passed"
        case = SubElement(
            SubElement(run, "test-suite", type="TestFixture", fullname=fixture),
            "test-case",
            name=name,
            fullname=f"{fixture}.{name}",
            classname=fixture,
            result="Skipped" if SCENARIO == "skip" else result,
            duration="0,012",
        )
        properties = SubElement(case, "properties")
        for category in categories:
            SubElement(properties, "property", name="Category", value=category)
    ElementTree(run).write(option("-testResults"), encoding="utf-8", xml_declaration=True)


def write_coverage():
    """As the Code Coverage package does, for the first two lines of Assets/Save.cs."""
    folder = Path(option("-coverageResultsPath"), "Game-opencov", option("-testPlatform"))
    folder.mkdir(parents=True)
    points = "".join(
        f'<SequencePoint vc="{2 - line}" sl="{line}" el="{line}" fileid="1"/>' for line in (1, 2)
    )
    (folder / "TestCoverageResults_0000.xml").write_text(
        "<CoverageSession><Modules><Module><Files>"
        f'<File uid="1" fullPath="{option("-projectPath")}/Assets/Save.cs"/></Files>'
        '<Classes><Class><Methods><Method><FileRef uid="1"/>'
        f"<SequencePoints>{points}</SequencePoints>"
        "</Method></Methods></Class></Classes></Module></Modules></CoverageSession>"
    )


def build_and_start_player(log):
    """Rewrites a tracked file, and leaves a process in a session of its own that holds a port."""
    settings = Path(option("-projectPath"), "ProjectSettings/ProjectSettings.asset")
    if not settings.exists():
        return
    settings.write_text(settings.read_text().replace("runInBackground: 0", "runInBackground: 1"))
    listener = socket.create_server(("127.0.0.1", 0))
    listener.set_inheritable(True)
    pid = os.posix_spawnp("sleep", ["Game.x86_64", "3600"], os.environ, setsid=True)
    print(f"Player {pid} listens on {listener.getsockname()[1]}", file=log)


def main(log):
    print("COMMAND LINE ARGUMENTS:", *sys.argv, sep="\n", file=log, flush=True)
    if SCENARIO == "busy":
        print("It looks like another Unity instance is running with this project open.", file=log)
        return 1
    if SCENARIO == "broken":
        print("Assets/Save.cs(3,9): error CS1002: ; expected\n" * 2, file=log)
        write_report([])
        return 0
    if SCENARIO == "hang":
        time.sleep(3600)
    if SCENARIO == "exit" or "-quit" in sys.argv:
        return 0
    if option("-testPlatform").lower() not in TESTS:
        return 4
    if option("-testPlatform").lower().startswith("standalone"):
        build_and_start_player(log)
    parents = ["SlowGame", f"{option('-projectPath')}/Library/ScriptAssemblies/Sorts.dll", "Game"]
    tests = [
        (fixture, name, categories)
        for fixture, name, categories in TESTS[option("-testPlatform").lower()]
        if SCENARIO != "empty"
        and passes(option("-testFilter"), [*parents, fixture, f"{fixture}.{name}"])
        and passes(option("-testCategory"), categories or ["Uncategorized"])
    ]
    print(f"Executed {len(tests)} tests", file=log)
    write_report(tests)
    if {"-enableCodeCoverage", "-debugCodeOptimization"} <= set(sys.argv):
        write_coverage()
    return 2 if SCENARIO in RESULTS and any(name == "Sorts" for _, name, _ in tests) else 0


with Path(option("-logFile")).open("w") as editor_log:
    status = main(editor_log)
sys.exit(status)
