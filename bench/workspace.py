"""What guarding a repository of 50,000 files costs, beside the git commands that it replaces."""

import shutil
from pathlib import Path

from frame import PROCTOR, Bench, Command, proctor

GIT = "git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0"
EDIT_TEN = "for n in 0 1 2 3 4 5 6 7 8 9; do echo changed >> package$n/module0/file0.txt; done"
CONFIGURATION = f"""
suites:
  idle: {{run: [/bin/true]}}
  edit: {{run: '{EDIT_TEN}'}}
"""


def shell(script: str, folder: Path) -> Command:
    return Command(["sh", "-ec", script], cwd=folder)


def make_repository(bench: Bench, count: int) -> Path:
    top = bench.folder(f"repository-{count}")
    for number in range(count):
        folder = top / f"package{number % 50}" / f"module{number // 2500}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file{number // 50 % 50}.txt").write_text(f"line of file {number}\n" * 40)
    (top / "proctor.yaml").write_text(CONFIGURATION)
    # Packed, as a clone is, and with an index that is newer than every file.
    script = f"git init -q; git add -A; {GIT} commit -qm all; git gc -q; sleep 1; git status; sync"
    bench.run(shell(script, top))
    return top


def run(suite: str, mode: str, top: Path) -> Command:
    return proctor("run", suite, "--workspace", mode, cwd=top, prints="1 passed")


def restoring(bench: Bench, top: Path) -> None:
    def edit() -> None:
        bench.run(shell(EDIT_TEN, top))

    def reset() -> None:
        bench.run(shell("git checkout -q .", top))

    def forget_seed() -> None:
        reset()
        shutil.rmtree(Path(bench.env["PROCTOR_HOME"], "snapshot-seeds"), ignore_errors=True)

    stash = shell(f"{GIT} stash -q -u; git stash pop -q", top)
    stash.before = edit
    restore = Command([PROCTOR, "workspace", "restore"], cwd=top, prints="undid", before=edit)
    bench.run(proctor("workspace", "begin", cwd=top))
    ours, theirs = bench.time(restore, stash, runs=5)
    bench.run(proctor("workspace", "end", cwd=top))
    bench.faster("restore ten changed files", ours, "git stash -u, pop", theirs, target=2)

    later, first = run("edit", "restore", top), run("edit", "restore", top)
    later.before, first.before = reset, forget_seed
    (whole,) = bench.time(later, runs=5)
    bench.faster("the same as a whole run, with its snapshot", whole, "git stash -u, pop", theirs)
    (whole,) = bench.time(first, runs=3, warm_up=False)
    bench.faster("the same, the first time", whole, "git stash -u, pop", theirs)


def measure(bench: Bench) -> None:
    top = make_repository(bench, 50_000)
    status = Command(["git", "status"], cwd=top)
    ours, theirs = bench.time(run("idle", "audit", top), status, runs=11)
    bench.within("a whole run with audit, 50,000 files", ours, "git status", theirs, target=2.2)

    copy = bench.scratch / "copy"
    plain = Command(["cp", "-a", top, copy], before=lambda: shutil.rmtree(copy, ignore_errors=True))
    isolated, copied = bench.time(run("idle", "isolate", top), plain, runs=3)
    bench.faster("a whole run with isolate", isolated, "cp -a", copied, target=10)

    restoring(bench, top)
    small = make_repository(bench, 5_000)
    (tenth,) = bench.time(run("idle", "audit", small))
    bench.within("a whole run with audit, 50,000 files", ours, "5,000 files", tenth, target=11)
