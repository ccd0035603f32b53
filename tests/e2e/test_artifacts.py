"""Artifact checks, on files that real compilers wrote."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from test_dotnet import dotnet_project

MINGW = "x86_64-w64-mingw32"
FAILED = (1, ["artifact"])
RUNTIME = max(Path(shutil.which("dotnet")).resolve().parent.glob("shared/Microsoft.NETCore.App/*"))
SOURCES = {
    "part.c": "int part(void) { return 0; }",
    "main.c": "int part(void); int main(void) { return part(); }",
}
BUILD = f"""
dotnet build --disable-build-servers --output out
cc -shared -fPIC -Wl,-soname,libpart.so.2 -o out/libpart.so.2 part.c
cc -o out/app main.c out/libpart.so.2
cc -c -o out/part.o part.c
{MINGW}-gcc -s -shared -o out/Part.dll part.c
{MINGW}-gcc -s -o out/app.exe main.c out/Part.dll
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = dotnet_project(tmp_path_factory.mktemp("built"))
    project.copy("tests/projects/artifacts")
    for name, text in SOURCES.items():
        project.write(name, text)
    subprocess.run(["bash", "-ec", BUILD], cwd=project.root, env=project.env, check=True)
    return project.root / "out"


@pytest.fixture
def app(project, built):
    shutil.copytree(built, project.root / "out")
    return project


def check(project, *artifacts, words=(), top=None, **keys):
    suite = {"artifacts": artifacts, "policy": {"tests-vanished": "allow"}, **keys}
    project.configure(json.dumps({**(top or {}), "suites": {"it": suite}}))
    return project.run(*words)


def failures(outcome):
    return {case["name"]: case["message"] for case in outcome.json["failed"]}


def test_each_check_is_a_case(app):
    artifact = {
        "path": "out/Sample.dll",
        "framework": "$PARAM_FRAMEWORK",
        "forbid-references": ["RevitAPI"],
        "namespaces": ["Sample.Core"],
        "resources": ["*.baml"],
    }
    year = {"default": 2024, "values": {2024: {"framework": "net48"}}}
    outcome = check(app, artifact, "proctor.yaml", top={"params": {"year": year}})
    assert outcome.verdict == (0, []), outcome
    cases = ElementTree.parse(outcome.bundle / "junit.xml").iter("testcase")
    assert [case.get("name").rpartition(": ")[2] for case in cases] == [
        "is a valid assembly",
        "targets net48",
        "does not reference RevitAPI",
        "has namespace Sample.Core",
        "has resource *.baml",
        "exists",
    ]
    assert "artifact checks" in app.proctor("check").stdout
    assert "checks out/Sample.dll" in app.proctor("run", "--dry-run").stdout


@pytest.mark.parametrize(
    ("file", "key", "value", "message"),
    [
        ("Sample.dll", "framework", ".NETFramework,Version=v4.8", None),
        ("Sample.dll", "framework", "net481", "it targets net48, not net481"),
        ("Sample.dll", "forbid-references", "System", None),
        ("Sample.dll", "forbid-references", "system.XML.dll", "it references System.Xml"),
        ("Sample.dll", "forbid-references", "User32", "it references user32.dll"),
        ("Sample.dll", "forbid-references", "*", "it has 3 references that match"),
        ("Sample.dll", "namespaces", "Sample.*.Walls", None),
        ("Sample.dll", "namespaces", "Sample.Co", "it has no namespace Sample.Co"),
        ("Sample.dll", "namespaces", "System.Xml", "it has no namespace System.Xml"),
        ("Sample.dll", "resources", "Sample.notice.txt", None),
        ("Sample.dll", "resources", "sample.notice.txt", "the nearest is Sample.notice.txt"),
        ("Sample.dll", "resources", "Views/Main.baml", None),
        ("Sample.dll", "resources", "Tür auf.png", None),
        ("Sample.dll", "resources", "other/main.baml", "it has no resource other/main.baml"),
        ("Sample.dll", "kind", "native", "is a .NET assembly, not a native program"),
        (RUNTIME / "System.Private.CoreLib.dll", "framework", "net10.0", None),
        (RUNTIME / "System.Linq.dll", "framework", "net1.0", "it targets net10.0"),
        ("app", "forbid-references", ["libssl", "par", "libpart.so.1"], None),
        ("app", "forbid-references", "libpart.so.2", "it references libpart.so.2"),
        ("app", "forbid-references", "libpart.so", "it references libpart.so.2"),
        ("app", "forbid-references", "part", "it references libpart.so.2"),
        ("libpart.so.2", "forbid-references", "libpart", None),
        ("part.o", "kind", "native", "an ELF object or core file"),
        ("app.exe", "forbid-references", "user32", None),
        ("app.exe", "forbid-references", "part", "it references Part.dll"),
        ("Part.dll", "kind", "native", None),
        ("Part.dll", "kind", "assembly", "a native Windows program or library, not a .NET"),
        ("*.{dll,exe}", "forbid-references", "PART.DLL", "it references Part.dll"),
        ("*.nupkg", "kind", "file", "no file matches"),
    ],
)
def test_a_check_and_its_message(app, file, key, value, message):
    outcome = check(app, {"path": str(Path("out", file)), key: value})
    assert outcome.verdict == (FAILED if message else (0, [])), outcome
    assert [message in each for each in failures(outcome).values()] == [True] * bool(message), (
        outcome
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda file: None, "the file does not exist"),
        (lambda file: file.symlink_to("gone"), "the file does not exist"),
        (Path.mkdir, "it is a folder"),
        (os.mkfifo, "it is a pipe"),
        (Path.touch, "the file is empty"),
        (lambda file: file.write_text("<html>Not found</html>"), "the file is text"),
        (lambda file: file.write_text("version https://git-lfs.github.com/spec/v1"), "Git LFS"),
        (lambda file: shutil.copy("/bin/true", file), "is an ELF program or library, not a .NET"),
    ],
)
def test_a_foreign_file_fails_every_check_with_the_cause(project, make, cause):
    make(project.root / "App.dll")
    outcome = check(project, {"path": "App.dll", "forbid-references": "RevitAPI"})
    assert outcome.verdict == FAILED, outcome
    assert [cause in message for message in failures(outcome).values()] == [True, True], outcome


@pytest.mark.parametrize("file", ["Sample.dll", "app.exe", "libpart.so.2"])
def test_a_file_cut_anywhere_is_called_truncated(app, file):
    whole = (app.root / "out" / file).read_bytes()
    sizes = [*range(4, len(whole) - 1, len(whole) // 150), len(whole) - 1]
    (app.root / "cut").mkdir()
    for size in sizes:
        (app.root / "cut" / f"{size}-{file}").write_bytes(whole[:size])
    outcome = check(app, "cut/*")
    assert outcome.counts == (0, len(sizes), 0), outcome
    report = ElementTree.parse(outcome.bundle / "junit.xml")
    assert all("is truncated" in each.get("message") for each in report.iter("failure"))


def test_a_damaged_byte_anywhere_gives_a_verdict(app):
    whole = (app.root / "out/Sample.dll").read_bytes()
    places = [at for at in range(len(whole)) if any(whole[max(at - 3, 0) : at + 1])]
    (app.root / "bad").mkdir()
    for at in places:
        (app.root / "bad" / f"{at}.dll").write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
    outcome = check(app, {"path": "bad/*", "kind": "assembly"})
    assert outcome.verdict == FAILED, outcome
    assert outcome.json["counts"]["total"] == len(places)
    report = (outcome.bundle / "junit.xml").read_text()
    for cause in ("no signature", "do not fit their stream", ".g.resources", "a name lies outside"):
        assert cause in report


def test_the_printed_command_reruns_one_check(app):
    outcome = check(app, {"path": "out/Sample.dll", "framework": "net8.0"}, "out/app")
    assert outcome.counts == (2, 1, 0), outcome
    name = "FullyQualifiedName=out/Sample.dll: targets net8.0"
    assert f"rerun: proctor run it -f '{name}'" in app.proctor("run").stdout
    assert app.run("it", "-f", name).counts == (0, 1, 0)
    assert app.run("--failed").verdict == FAILED
    assert app.run("--fixture", "out/app").counts == (1, 0, 0)
    assert app.run("-f", "Nothing").verdict == (3, ["no-tests"])


@pytest.mark.parametrize("mode", ["audit", "restore", "isolate", "copy"])
def test_checks_see_what_the_command_made(repo, built, mode):
    outcome = check(
        repo,
        {"path": "out/Sample.dll", "framework": "net48"},
        "out/*.dll",
        "$PROCTOR_OUT/Sample.dll",
        run=f'mkdir out; cp {built}/Sample.dll out; cp out/Sample.dll "$PROCTOR_OUT"',
        teardown="rm -r out",
        top={"workspace": {"mode": mode}},
    )
    assert (outcome.verdict, outcome.counts) == ((0, []), (5, 0, 0)), outcome
    report = (outcome.bundle / "junit.xml").read_text()
    assert 'classname="$PROCTOR_OUT/Sample.dll"' in report
    assert report.count('classname="out/Sample.dll"') == 3


@pytest.mark.parametrize(
    ("tap", "keys", "path", "verdict"),
    [
        ("1..0", {}, "proctor.yaml", (3, ["no-tests"])),
        ("1..1\nok 1", {"min-tests": 2}, "proctor.yaml", (3, ["too-few-tests"])),
        ("1..1\nok 1", {"retries": 1}, "missing", FAILED),
        ("1..1\nnot ok 1", {}, "missing", (1, ["artifact", "test-failed"])),
        ("1..1\nok 1", {}, "$UNSET/App.dll", (3, ["not-started"])),
    ],
)
def test_checks_and_tests_do_not_answer_for_each_other(project, tap, keys, path, verdict):
    outcome = check(project, path, run=f"echo '{tap}'", results={"from": "stdout"}, **keys)
    assert outcome.verdict == verdict, outcome


@pytest.mark.parametrize(
    ("artifacts", "words"),
    [
        ("[]", "names no file"),
        ("[{framework: net48}]", "needs the key 'path'"),
        ("[{path: a, namespace: A}]", "did you mean 'namespaces'"),
        ("[{path: a, kind: native, resources: A}]", "cannot be made on 'kind: native'"),
        ("[{path: a, forbid-references: 'A, B'}]", "is not one name"),
        ("[{path: a, framework: $UNSET}]", "UNSET"),
    ],
)
def test_bad_settings_are_refused(project, artifacts, words):
    project.configure(f"suites:\n  it:\n    artifacts: {artifacts}")
    outcome = project.proctor("check")
    assert outcome.code == 2, outcome
    assert words in outcome.stdout + outcome.stderr
    assert "proctor.yaml:" in outcome.stdout + outcome.stderr
