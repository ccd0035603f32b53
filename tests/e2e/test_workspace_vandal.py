"""A random vandal in a random dirty repository. VANDAL_SEEDS=500 tries more than the usual few."""

import os
import random
import signal
import subprocess
import time

import pytest
from workspaces import DIRTY, SEED, SUBMODULE, workspace_of

pytestmark = pytest.mark.heavy

SEEDS = range(int(os.environ.get("VANDAL_SEEDS", "20")))
NAMES = ["a", "b", "src", "c.txt", "'d e'", "$'new\\nline'", "$'\\xff\\xfe'", "./-f", "'*'", "é"]
TOPS = [".", ".", ".", "lib", "lib/deep", "nest"]
REPOSITORIES = """
git init -q ../deep; echo deep > ../deep/c.txt
git -C ../deep add -A; git -C ../deep commit -qm deep
git -C lib submodule -q add "$PWD/../deep" deep; git -C lib commit -qm deep; git commit -qam deep
git init -q nest; echo nest > nest/a; git -C nest add -A; git -C nest commit -qm nest
mkdir ../outside; echo theirs > ../outside/a
"""
CHECK_OBJECTS = """
find . -name .git -prune | sort | while read -r path; do
    git -C "${path%/*}" fsck --no-dangling --no-reflogs 2>&1 | grep -v ^notice || true
done
"""
WORK = [
    "mkdir -p {folder}; echo {word} > {folder}/{name}",
    "mkdir -p {folder}; echo {word} > {folder}/{name}",
    "echo {word} >> {name}",
    "printf '{word}\\r\\n' > {name}",
    "head -c {size} /dev/urandom > {name}",
    "ln -s {name} {other}",
    "chmod +x {name}",
    "chmod go-r c.txt",
    "rm {name}",
    "mv {name} {other}",
    "git add -A",
    "git add -N .",
    "git add -A; git commit -qm {word}",
    "git rm -q --cached {name}",
    "git stash -q",
    "git checkout -q --detach",
    "git switch -qc {word}",
    "git update-index --assume-unchanged {name}",
    "git config core.autocrlf true",
]
DAMAGE = [
    *WORK,
    "rm -rf {folder}",
    "rm -rf ./*",
    "rm -rf .git",
    "rm -rf .git; git init -q",
    "rm -rf {name}; ln -s $OUTSIDE {name}; exit",
    "rm -rf {name}; mkdir -p {name}/{folder}",
    "rm -rf {name}; mkfifo {name}; exit",
    "git init -q {folder}",
    "chmod 0 {folder}",
    "chmod -R a-w .",
    "chmod 0 {name}",
    "git reset -q --hard HEAD~",
    "git reset -q --hard; git clean -qffd",
    "git commit -qa --amend -m {word}",
    "git reflog expire --expire=now --all; git gc -q --prune=now",
    "git submodule -q deinit -f --all",
    "echo '*' > .gitignore; touch {word}",
    "touch proctor_skip.yaml; echo {word} > c.txt",
    "echo {word} > $(git rev-parse --git-dir)/index",
    "touch $(git rev-parse --git-dir)/index.lock",
    "cp -p c.txt $HOME/c; tr a-z b-za < $HOME/c > c.txt; touch -r $HOME/c c.txt",
]


def script(chance, moves, count):
    """A move may fail. One that ends in `exit` leaves a trap for later ones, so it comes last."""
    lines = []
    for _ in range(count):
        move = chance.choice(moves).format(
            name=chance.choice(NAMES),
            other=chance.choice(NAMES),
            folder="/".join(chance.choices(NAMES, k=chance.randint(1, 3))),
            word=f"w{chance.getrandbits(32):x}",
            size=chance.choice([0, 65536, 1_500_000]),
        )
        line = f"(cd {chance.choice(TOPS)} && {{ {move.removesuffix('; exit')}; }}) || true"
        lines.append((move.endswith("; exit"), line))
    traps = [line for is_trap, line in lines if is_trap]
    return "\n".join([line for is_trap, line in lines if not is_trap] + traps[:1])


@pytest.mark.parametrize("seed", SEEDS)
def test_everything_is_as_it_was(seed):
    chance = random.Random(seed)
    mode = ["restore", "restore", "restore", "isolate", "copy"][seed % 5]
    with workspace_of("ordinary" if seed % 2 else "caller") as repo:
        repo.env.update(
            OUTSIDE=str(repo.scratch / "outside"), GIT_CEILING_DIRECTORIES=str(repo.scratch)
        )
        repo.sh(SEED + SUBMODULE + REPOSITORIES + script(chance, WORK, 30))
        vandals = {name: script(chance, DAMAGE, chance.randint(1, 15)) for name in ("one", "two")}
        repo.plan(vandals, {"mode": mode})
        before = repo.state(), repo.files(repo.scratch / "outside")
        complaints = repo.sh(CHECK_OBJECTS)
        outcome = repo.run("--bundle", repo.scratch / "bundle")
        assert outcome.counts == (2, 0, 0), outcome.json["findings"]
        assert set(outcome.codes) <= {"workspace-changed", "workspace-litter"}, outcome.json[
            "findings"
        ]
        assert (repo.state(), repo.files(repo.scratch / "outside")) == before, vandals
        assert repo.sh(CHECK_OBJECTS) == complaints


@pytest.mark.parametrize("damage", ["git commit -qam x; rm -r many", "rm -rf .git many"])
def test_a_restoration_that_is_killed_can_be_finished(repo, damage):
    repo.sh("mkdir many; for n in {1..150}; do echo $n > many/$n; done; git add many" + DIRTY)
    before = repo.state()
    repo.sh(f"proctor workspace begin; {damage}; echo precious > top.txt")
    delay = 0.001
    while repo.snapshots():
        process = repo.start("recover", stdout=subprocess.DEVNULL)
        time.sleep(delay)
        process.send_signal(signal.SIGKILL)
        assert repo.finish(process).code in (0, -signal.SIGKILL)
        delay *= 1.3
    assert repo.state() == before
    assert b"precious\n" in repo.saved()
