"""Runs the real program in a scratch project. PROCTOR_BINARY chooses the build."""

import atexit
import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import textwrap
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
PROCTOR = Path(os.environ.get("PROCTOR_BINARY", REPOSITORY / "build" / "proctor")).resolve()
PATIENCE_S = 300

# What an outer run, a CI service or a git hook sets would change the verdicts under test.
OUTER_PREFIXES = ("PROCTOR_", "PARAM_", "GITHUB_", "GIT_", "XDG_", "PYTEST_")
OUTER_NAMES = {"CI", "NO_COLOR", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "VIRTUAL_ENV"}

# Where tools/install.sh puts what comes from conda-forge and npm.
NODE_MODULES = REPOSITORY / "tools" / "node_modules"
os.environ["PATH"] += os.pathsep.join(["", f"{REPOSITORY}/build/tools/bin", f"{NODE_MODULES}/.bin"])

# Open to all, since some tests run proctor as another user.
SANITIZER_LOGS = Path(tempfile.mkdtemp(prefix="proctor-sanitizer-"))
SANITIZER_LOGS.chmod(0o1733)
atexit.register(shutil.rmtree, SANITIZER_LOGS)
os.environ["ASAN_OPTIONS"] = f"detect_leaks=1:log_path={SANITIZER_LOGS}/report"
os.environ["UBSAN_OPTIONS"] = f"print_stacktrace=1:log_path={SANITIZER_LOGS}/report"
# GLib's own allocator would hide leaks.
os.environ["G_SLICE"] = "always-malloc"


def take_sanitizer_reports():
    """What any process has reported since the last call."""
    text = ""
    for log in SANITIZER_LOGS.iterdir():
        text += log.read_text(errors="replace")
        log.unlink()
    # A second try of the test must not hide one.
    if text and "KEPT_SANITIZER_REPORTS" in os.environ:
        with open(os.environ["KEPT_SANITIZER_REPORTS"], "a") as kept:
            kept.write(text)
    return text


def without_outer_variables():
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(OUTER_PREFIXES) and name not in OUTER_NAMES
    }


class Outcome:
    """One finished call of proctor."""

    def __init__(self, project, process):
        self.project = project
        self.code = process.returncode
        self.stdout = process.stdout
        self.stderr = process.stderr

    def __repr__(self):
        return f"exit {self.code}\n{self.stdout[-4000:]}\n{self.stderr[-4000:]}"

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def codes(self):
        """The sorted codes of the findings, each once."""
        return sorted({finding["code"] for finding in self.json["findings"]})

    @property
    def verdict(self):
        """The exit code and the findings' codes, to compare in one assertion."""
        assert self.stdout, self
        return (self.code, self.codes)

    @property
    def counts(self):
        """Passed, failed and skipped."""
        counts = self.json["counts"]
        return (counts["passed"], counts["failed"], counts["skipped"])

    @property
    def bundle(self):
        return self.project.root / self.json["bundle"]

    def finding(self, code):
        (only,) = [finding for finding in self.json["findings"] if finding["code"] == code]
        return only

    def suite(self, name):
        (only,) = [suite for suite in self.json["suites"] if suite["name"] == name]
        return only


class Project:
    def __init__(self, scratch):
        self.scratch = Path(scratch)
        self.root = self.scratch / "project"
        self.home = self.scratch / "home"
        self.root.mkdir()
        self.home.mkdir()
        self.env = without_outer_variables()
        self.env.update(HOME=str(self.home), PROCTOR_HOME=str(self.scratch / "state"))

    def write(self, path, text, executable=False):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text).lstrip("\n"))
        if executable:
            file.chmod(0o755)
        return file

    def configure(self, text):
        return self.write("proctor.yaml", text)

    def copy(self, sample):
        """Fills the project from a folder of the repository, such as tests/projects/go."""
        shutil.copytree(REPOSITORY / sample, self.root, dirs_exist_ok=True, symlinks=True)

    def command(self, words):
        return [PROCTOR, *map(str, words)]

    def start(self, *words, env=None, **options):
        """Starts proctor and does not wait."""
        defaults = {
            "cwd": self.root,
            "env": {**self.env, **(env or {})},
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "encoding": "utf-8",
        }
        return subprocess.Popen(self.command(words), **{**defaults, **options})

    def finish(self, process):
        try:
            stdout, stderr = process.communicate(timeout=PATIENCE_S)
        finally:
            process.kill()
        # A sanitizer's exit status could pass for a verdict.
        reports = take_sanitizer_reports()
        assert not reports, reports
        return Outcome(self, subprocess.CompletedProcess([], process.returncode, stdout, stderr))

    def proctor(self, *words, **options):
        return self.finish(self.start(*words, **options))

    def run(self, *words, **options):
        """`proctor run --json`."""
        return self.proctor("--json", "run", *words, **options)


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.01)
    return value


def kill_together(pids):
    """Takes parents first. They die last, since an orphan would be woken, ended or reaped."""
    for number, order in ((signal.SIGSTOP, pids), (signal.SIGKILL, reversed(pids))):
        for pid in order:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)


def is_alive(pid):
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return False
    return state != "Z"
