"""Artifact checks beside System.Reflection.Metadata: agreement on the whole SDK, and time."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from frame import REPOSITORY, Bench, BenchError, Command, proctor

Facts = dict[str, Any]
ABSENT = "Absent"
PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net10.0</TargetFramework><OutputType>Exe</OutputType><Nullable>enable</Nullable>
<ImplicitUsings>enable</ImplicitUsings><InvariantGlobalization>true</InvariantGlobalization>
<AnalysisLevel>latest-recommended</AnalysisLevel><TreatWarningsAsErrors>true</TreatWarningsAsErrors>
<NuGetAudit>false</NuGetAudit><TieredPGO>false</TieredPGO></PropertyGroup></Project>"""


def build_peer(bench: Bench) -> Path:
    folder = bench.folder("peer")
    (folder / "Peer.csproj").write_text(PROJECT)
    shutil.copy(REPOSITORY / "bench" / "artifacts_peer.cs", folder)
    words = ["dotnet", "build", "--disable-build-servers", "-c", "Release", "-o", "out"]
    bench.run(Command(words, cwd=folder))
    return folder / "out" / "Peer.dll"


def read_facts(peer: Path, files: list[Path]) -> dict[Path, Facts | None]:
    listing = peer.with_name("files.txt")
    listing.write_text("\n".join(map(str, files)))
    lines = subprocess.run(["dotnet", peer, "facts", listing], capture_output=True, check=True)
    return dict(zip(files, map(json.loads, lines.stdout.splitlines()), strict=True))


def configure(folder: Path, artifacts: list[dict[str, str]]) -> None:
    (folder / "proctor.yaml").write_text(json.dumps({"suites": {"sdk": {"artifacts": artifacts}}}))


def questions(file: Path, facts: Facts | None) -> dict[str, str]:
    """All but the framework are meant to fail, since a failure lists what the file has."""
    framework = ABSENT
    if facts and facts["Framework"]:
        framework = "-".join(filter(None, [facts["Framework"], facts["Platform"]]))
    keys = {"forbid-references": "**", "namespaces": ABSENT, "resources": ABSENT}
    return {"path": str(file), "framework": framework, **keys}


def names_in(failure: str) -> set[str]:
    return set(re.findall(r"^(?:  |it references )(.+)", failure, re.MULTILINE))


def agrees(facts: Facts | None, failures: list[str]) -> bool:
    invalid, framework, references, namespaces, resources = failures
    if facts is None:
        return "not a .NET assembly" in invalid
    theirs = set(facts["References"]) - {""}
    return (
        not invalid
        and (not framework if facts["Framework"] else "names no target framework" in framework)
        # The peer cannot read the native imports of a mixed assembly.
        and (
            names_in(references) == theirs if facts["IsPureIL"] else names_in(references) >= theirs
        )
        and names_in(namespaces) == set(facts["Namespaces"]) - {""}
        and names_in(resources) == set(facts["Resources"])
    )


def compare(bench: Bench, known: dict[Path, Facts | None]) -> None:
    folder = bench.folder("agreement")
    configure(folder, [questions(file, facts) for file, facts in known.items()])
    bench.run(proctor("run", "-q", "--report", "junit=all.xml", cwd=folder, status=1))
    failures: dict[Path, list[str]] = {}
    for case in ElementTree.parse(folder / "all.xml").iter("testcase"):
        text = "".join(f"{each.get('message')}\n{each.text or ''}" for each in case.iter("failure"))
        failures.setdefault(Path(case.attrib["classname"]), []).append(text)
    differing = [file for file, facts in known.items() if not agrees(facts, failures[file])]
    for file in differing[:5]:
        print(f"differs: {file}\n{known[file]}\n{failures[file]}")
    assemblies = sum(facts is not None for facts in known.values())
    figure = f"{len(differing)} differ, of {assemblies} and {len(known) - assemblies} native files"
    bench.row("the SDK's assemblies", figure, "none differs", not differing)


def race(bench: Bench, peer: Path, chosen: list[tuple[Path, Facts]], target: float | None) -> None:
    folder = bench.folder(f"race-{len(chosen)}")
    artifacts = [
        {
            "path": str(file),
            "framework": facts["Framework"],
            "forbid-references": "RevitAPI",
            "namespaces": max(facts["Namespaces"]),
            "resources": max(facts["Resources"]),
        }
        for file, facts in chosen
    ]
    configure(folder, artifacts)
    (folder / "checks.txt").write_text("\n".join("\t".join(each.values()) for each in artifacts))
    passed = f"{5 * len(chosen)} passed"
    ours, theirs = bench.time(
        proctor("run", cwd=folder, prints=passed),
        Command(["dotnet", peer, "check", "checks.txt"], cwd=folder, prints=passed),
        runs=15,
    )
    bench.faster(f"5 checks on {len(chosen)} assemblies", ours, "a .NET program", theirs, target)


def measure(bench: Bench) -> None:
    dotnet = shutil.which("dotnet")
    if dotnet is None:
        raise BenchError("the .NET SDK is not installed")
    peer = build_peer(bench)
    sdk = Path(dotnet).resolve().parent
    known = read_facts(peer, sorted([*sdk.rglob("*.dll"), *sdk.rglob("*.exe")]))
    compare(bench, known)
    complete = [
        (file, facts)
        for file, facts in known.items()
        if facts and facts["Framework"] and not facts["Platform"] and facts["Resources"]
        if any(facts["Namespaces"])
    ]
    for count, target in ((10, 5), (100, None)):
        race(bench, peer, complete[:: len(complete) // count][:count], target)
