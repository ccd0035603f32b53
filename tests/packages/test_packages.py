"""Each package is installed from its file into a scratch folder, and judges a project."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time
import zipfile

import pytest
import yaml
from harness import PATIENCE_S, REPOSITORY, Project

SUITES = """\
suites:
  whole: {run: "printf '1..1\\\\nok 1\\\\n'", results: {from: stdout}}
  cut-short: {run: "printf '1..2\\\\nok 1\\\\n'", results: {from: stdout}}
"""


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    made.write("proctor.yaml", SUITES)
    return made


def call(project, *command, check=True, **variables):
    done = subprocess.run(
        command,
        cwd=project.root,
        env={**project.env, **variables},
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done


def assert_judges(project, *program):
    call(project, *program, "run", "whole")
    done = call(project, *program, "run", "--json", check=False)
    codes = [finding["code"] for finding in json.loads(done.stdout)["findings"]]
    assert (done.returncode, codes) == (3, ["incomplete-results"])


def assert_is_complete(share):
    for pattern in ("man/man1/proctor.1*", "*/completions/proctor", "zsh/*/_proctor", "fish/*/*"):
        (file,) = share.glob(pattern)
        assert file.stat().st_size > 100
    assert "suites" in json.loads((share / "proctor/proctor.schema.json").read_text())["properties"]
    notices = (share / "doc/proctor/NOTICES").read_text()
    for name in ("glib2.0 2.", "libseccomp 2.", "tree-sitter-dart\n", "GNU LESSER GENERAL PUBLIC"):
        assert name in notices


def unpack(project, archive):
    folder = project.scratch / "unpacked"
    folder.mkdir()
    call(project, "tar", "-xf", archive, "-C", folder, "--strip-components", "1")
    return folder


def test_the_linux_archive(packages, project):
    folder = unpack(project, packages("*-linux-*.tar.gz"))
    assert_judges(project, folder / "bin/proctor")
    assert_is_complete(folder / "share")


def test_the_deb(packages, project):
    call(project, "dpkg-deb", "-x", packages("*.deb"), project.scratch / "root")
    assert_judges(project, project.scratch / "root/usr/bin/proctor")
    assert_is_complete(project.scratch / "root/usr/share")
    call(project, "dpkg", "--log=/dev/null", "--dry-run", "-i", packages("*.deb"))
    assert call(project, "dpkg-deb", "-f", packages("*.deb"), "Depends").stdout.endswith(", git\n")


def test_the_windows_archive(packages):
    with zipfile.ZipFile(packages("*-windows-x64.zip")) as archive:
        assert archive.read("proctor.exe").startswith(b"MZ")
        assert b"mingw-w64" in archive.read("NOTICES")


def test_the_source_archive_needs_no_network_and_no_npm(packages, project):
    folder = unpack(project, packages("*-source.tar.gz"))
    offline = ["unshare", "--map-root-user", "--net"]
    assert call(project, *offline, folder / "tools/install.sh", "build").stdout == ""
    call(project, *offline, "cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja")
    # Only these have files that git does not. The clean root builds the whole.
    commands = call(project, "ninja", "-C", folder / "build", "-t", "commands", "tree_sitter")
    compiles = [line for line in commands.stdout.splitlines() if " -c " in line]
    assert len(compiles) > 10
    for line in compiles:
        words = shlex.split(line)
        call(project, *words[: words.index("-MD")], "-M", words[-1])


def test_the_dotnet_tool(packages, project):
    source = packages("proctor.[0-9]*.nupkg").parent
    project.write(
        "nuget.config", "<configuration><packageSources><clear/></packageSources></configuration>"
    )
    tools = project.scratch / "tools"
    call(
        project,
        "dotnet",
        "tool",
        "install",
        "proctor",
        "--add-source",
        source,
        "--tool-path",
        tools,
    )
    assert_judges(project, tools / "proctor")
    call(project, "dotnet", "tool", "install", "proctor", "--add-source", source, "--local")
    assert_judges(project, "dotnet", "proctor")


def test_the_npm_package(packages, project):
    project.write("package.json", "{}")
    call(project, "npm", "install", "--offline", "--ignore-scripts", packages("*.tgz"))
    assert_judges(project, "npx", "--offline", "proctor")

    command = ["node_modules/.bin/proctor", "run", "--", "sh", "-c", "touch began; sleep 600"]
    with subprocess.Popen(command, cwd=project.root, env=project.env) as running:
        while not (project.root / "began").exists():
            assert running.poll() is None
            time.sleep(0.02)
        running.terminate()
        assert running.wait(PATIENCE_S) == 128 + signal.SIGTERM


def test_the_github_action(packages, project):
    """Its one step, with the variables that a runner would give it."""
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    (step,) = action["runs"]["steps"]
    path = project.scratch / "path"

    def use(arguments):
        given = {"arguments": arguments, "archive": str(packages("*-linux-*.tar.gz"))}
        inputs = {name: given.get(name, row["default"]) for name, row in action["inputs"].items()}
        env = {name: inputs[value[len("${{ inputs.") : -3]] for name, value in step["env"].items()}
        runner = {"RUNNER_TEMP": project.scratch, "GITHUB_ACTION_PATH": REPOSITORY}
        return call(
            project, "bash", "-c", step["run"], check=False, GITHUB_PATH=path, **runner, **env
        )

    assert use("").returncode == 0
    assert_judges(project, path.read_text().strip() + "/proctor")
    assert use("run 'cut-short'").returncode == 3
    assert "'$(touch x) y'" in use("run '$(touch x) y'").stderr


def test_the_workflow(project):
    call(project, "actionlint", *REPOSITORY.glob(".github/workflows/*.yml"))


def test_the_pre_commit_hooks(project):
    hooks = project.scratch / "hooks"
    hooks.mkdir()
    shutil.copy(REPOSITORY / ".pre-commit-hooks.yaml", hooks)
    project.write("test_a.py", "def test_a():\n    len('a')\n")
    commit = "git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm a"
    call(project, "sh", "-ec", f'{commit}; cd "$0"; {commit}', hooks)
    path = f"{REPOSITORY / 'build'}{os.pathsep}{project.env['PATH']}"
    done = call(project, "pre-commit", "try-repo", "-a", hooks, check=False, PATH=path)
    assert done.returncode == 1
    assert "[incomplete-results]" in done.stdout
    assert "[no-assertion]" in done.stdout
