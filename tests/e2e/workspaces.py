"""Scratch git repositories, and a reading of their state that owes nothing to proctor."""

import json
import os
import shlex
import shutil
import stat
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from harness import PROCTOR, Project

NOBODY = 65534
GIT_SETTINGS = """
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
[gc]
auto = 0
[advice]
detachedHead = false
"""
SEED = """
git init -q
mkdir src
echo one > src/a.txt; echo two > src/b.txt; echo top > top.txt
printf '*.log\\nout/\\n' > .gitignore
git add -A; git commit -qm first
"""
DIRTY = """
echo staged >> src/a.txt; git add src/a.txt; echo unstaged >> src/a.txt
echo notes > notes.txt
"""
SUBMODULE = """
git init -q ../library; echo lib > ../library/lib.txt
git -C ../library add -A; git -C ../library commit -qm library
git submodule -q add ../library lib; git commit -qm 'add library'
"""
ASK_GIT = """
git ls-files -z --stage -v; git symbolic-ref -q HEAD || true; git rev-parse -q --verify HEAD || true
git config --local --list; git --no-optional-locks status --porcelain=v2 -z --ignore-submodules
"""


class Workspace(Project):
    """A project whose commands all run as `user`, or as the caller for None."""

    def __init__(self, scratch, user=None):
        super().__init__(scratch)
        (self.home / ".gitconfig").write_text(GIT_SETTINGS)
        self.state_folder = self.scratch / "state"
        self.as_user = {}
        self.program = PROCTOR
        if user is not None:
            self.as_user = {"user": user, "group": user, "extra_groups": []}
            self.program = Path(shutil.copy(PROCTOR, self.home))
            for folder in (self.scratch, self.root, self.home):
                os.chown(folder, user, user)
        self.env.update(GIT_CONFIG_NOSYSTEM="1", PATH=f"{self.program.parent}:{self.env['PATH']}")

    def start(self, *words, **options):
        return super().start(*words, executable=self.program, **self.as_user, **options)

    def sh(self, script, cwd=None):
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=cwd or self.root,
            env=self.env,
            capture_output=True,
            **self.as_user,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return os.fsdecode(done.stdout)

    def sh_with_mounts(self, script):
        """As root of a namespace that ends with the script, and takes its mounts with it."""
        return self.sh(f"unshare -Urm bash -ec {shlex.quote(script)}")

    def plan(self, suites, workspace=None, **more):
        """Writes proctor.yaml. `suites` is one script, or a mapping to scripts or to keys."""
        suites = suites if isinstance(suites, dict) else {"it": suites}
        more["suites"] = {
            name: {"run": suite} if isinstance(suite, str) else suite
            for name, suite in suites.items()
        }
        if workspace is not None:
            more["workspace"] = workspace
        file = self.configure(json.dumps(more))
        if self.as_user:
            os.chown(file, NOBODY, NOBODY)

    def files(self, top=None):
        """Kind, mode and contents of everything but git folders and .proctor."""
        found = {}
        for folder, folders, names in os.walk(top or self.root):
            folders[:] = [name for name in folders if name not in (".git", ".proctor")]
            for path in (Path(folder, name) for name in folders + names):
                mode = path.lstat().st_mode
                contents = path.read_bytes() if stat.S_ISREG(mode) else None
                target = os.readlink(path) if stat.S_ISLNK(mode) else None
                found[str(path.relative_to(top or self.root))] = (mode, contents, target)
        return found

    def state(self):
        """The files, and the index, HEAD and settings of every repository."""
        found = self.files()
        for dot_git in self.root.rglob(".git"):
            found[f"git in {dot_git.parent}"] = self.sh(ASK_GIT, dot_git.parent)
        return found

    def saved(self, pattern="files/**/*"):
        """The contents of the files that proctor has saved."""
        paths = self.state_folder.glob(f"saved/*/{pattern}")
        return {path.read_bytes() for path in paths if path.is_file() and not path.is_symlink()}

    def snapshots(self):
        return list(self.state_folder.glob("snapshots/*/*/survey"))


@contextmanager
def workspace_of(who):
    """`who` is "caller" or "ordinary", which is the caller too unless that is root."""
    scratch = tempfile.mkdtemp(prefix="proctor-test-")
    try:
        yield Workspace(scratch, NOBODY if who == "ordinary" and os.geteuid() == 0 else None)
    finally:
        subprocess.run(["chmod", "-R", "u+rwx", scratch], check=True)
        shutil.rmtree(scratch)


def notes_of(outcome):
    document = outcome.json
    suites = document["suites"]
    return "\n".join(document["notes"] + [note for s in suites for note in s.get("notes", [])])
