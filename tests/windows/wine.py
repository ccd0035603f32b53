"""Runs the Windows program under Wine, with a real git and a real bash for Windows on its PATH.

Under Wine that bash cannot fork, so a script has its builtins and may end with `exec`. The actor
(actor.c) does the rest. On Windows itself the same tests run with the machine's git and bash.
"""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE_S, REPOSITORY, Project, without_outer_variables

BUILD = Path(os.environ.get("PROCTOR_WINDOWS_BUILD", REPOSITORY / "build/windows-tested")).resolve()
TOOLS = REPOSITORY / "build/windows-tools"
IS_NATIVE = os.name == "nt"
WINE = [] if IS_NATIVE else ["wine"]
MSYS = TOOLS / "msys/Library/usr/bin"
GIT = Path(shutil.which("git")).parent if IS_NATIVE else TOOLS / "git/bin"

only_under_wine = pytest.mark.skipif(IS_NATIVE, reason="it rests on the scratch prefix, or on Wine")


def on_windows(path):
    return Path(path).as_posix() if IS_NATIVE else f"Z:{path}"


def backslashed(path):
    return on_windows(path).replace("/", "\\")


def search_path(*folders):
    return ";".join(map(backslashed, folders))


def act(*words):
    """The end of a script for bash. Variables in the words are expanded."""
    return "exec actor " + " ".join(w if "$" in w else shlex.quote(w) for w in map(str, words))


class Wine:
    """One scratch Windows, which stays up for all the tests."""

    def __init__(self, scratch):
        self.prefix = scratch / "prefix"
        self.prefix.mkdir()
        if IS_NATIVE:
            self.env = {**without_outer_variables(), "PATH": f"{BUILD};{os.environ['PATH']}"}
            return
        startup = scratch / "bashrc"
        startup.write_text('touch() { : >>"$1"; }\n')
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(scratch),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "WINEPATH": search_path(BUILD, GIT, MSYS),
            "BASH_ENV": on_windows(startup),
        }
        # Its services would keep a test's pipes open, so they are started here.
        for words in (["wineserver", "--persistent"], ["wine", "wineboot", "--init"]):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            subprocess.run(words, env=self.env, check=True, timeout=PATIENCE_S, **quiet)

    def close(self):
        if IS_NATIVE:
            return
        subprocess.run(["wineserver", "--kill"], env=self.env)
        subprocess.run(["wineserver", "--wait"], env=self.env, timeout=PATIENCE_S)
        shutil.rmtree(self.prefix, ignore_errors=True)


class WindowsProject(Project):
    def __init__(self, scratch, wine):
        super().__init__(scratch)
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.com\n[safe]\ndirectory = *\n"
        )
        self.env = {
            **wine.env,
            "HOME": str(self.home),
            "WINEHOME": backslashed(self.home),
            "PROCTOR_HOME": backslashed(self.scratch / "state"),
        }

    def write(self, path, text, executable=False):
        """With the line ends that were given."""
        file = super().write(path, text, executable)
        if IS_NATIVE:
            file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n"))
        return file

    def command(self, words, program="proctor"):
        return [*WINE, BUILD / f"{program}.exe", *map(str, words)]

    def actor(self, *words, **options):
        """Starts a program that has nothing to do with any run, and does not wait."""
        return subprocess.Popen(
            self.command(words, "actor"), cwd=self.root, env=self.env, **options
        )

    def git(self, *words):
        command = [*WINE, GIT / "git.exe", *words]
        done = subprocess.run(command, cwd=self.root, env=self.env, capture_output=True, check=True)
        return done.stdout.decode()

    def commit_all(self):
        for words in (["init"], ["add", "."], ["commit", "-m", "first"]):
            self.git(*words)
