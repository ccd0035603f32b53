"""The runner that imports Meson's tests."""

import json
import shutil
import subprocess

import pytest
from harness import REPOSITORY
from manual import passes
from scenarios import Scenarios
from test_runner_ctest import statuses

pytestmark = pytest.mark.heavy


class TestMeson(Scenarios):
    runner = "meson"
    sample = "tests/projects/meson"
    total = 5
    failing = "money.adds"
    hit = ("Category=money", 2)
    awkward_names = ['say "hi", (twice)', "a.*b+"]
    edits = {"empty": {"meson.build": "project('sample', 'c')"}, "broken": {"check.c": "not C"}}

    def prepare(self, project):
        shutil.copy(REPOSITORY / "tests/projects/ctest/check.c", project.root)
        assert project.run().verdict == (0, [])

    def test_the_command_in_the_manual(self, project):
        project.copy(self.sample)
        shutil.copy(REPOSITORY / "tests/projects/ctest/check.c", project.root)
        meson(project, "setup", "build")
        assert passes(project, "meson") == [2]


RULES = r"""
project('rules')
sh = find_program('sh')
path = environment()
path.prepend('PATH', '/first')
add_test_setup('usual', env: {'SETUP': 'yes'}, exclude_suites: 'slow', is_default: true)
foreach name, test : {
  'fails': ['exit 3', {}],
  'skips': ['exit 77', {}],
  'should_fail': ['exit 1', {'should_fail': true}],
  'should_fail_crashes': ['kill -SEGV $$', {'should_fail': true}],
  'should_not_pass': ['exit 0', {'should_fail': true}],
  'hard_error': ['exit 99', {'should_fail': true}],
  'extends_path': ['echo $PATH | grep ^/first:/', {'env': path}],
  'has_setup': ['test $SETUP = yes', {}],
  'excluded': ['false', {'suite': 'slow'}],
  'folder': ['test -f meson.build', {'workdir': meson.current_source_dir()}],
  'default_folder': ['test -f build.ninja', {'is_parallel': false}],
  'too_slow': ['sleep 60', {'timeout': 1}],
  'tap': ['echo 1..1; echo ok', {'protocol': 'tap'}],
  'tap_fails': ['echo 1..2; echo ok; echo not ok', {'protocol': 'tap'}],
  'tap_skips': ['echo "1..0 # SKIP"', {'protocol': 'tap'}],
  'tap_exits': ['echo 1..1; echo ok; exit 1', {'protocol': 'tap'}],
  'tap_bails': ['echo 1..1; echo ok; echo "Bail out!"', {'protocol': 'tap'}],
}
  test(name, sh, args: ['-c', test[0]], kwargs: test[1])
endforeach
"""


def meson(project, *words):
    return subprocess.run(["meson", *words], cwd=project.root, env=project.env, capture_output=True)


def test_every_result_equals_that_of_meson(project):
    project.write("meson.build", RULES)
    assert meson(project, "setup", "out").returncode == 0
    ours = statuses(project.run())

    meson(project, "test", "-C", "out")
    (log,) = (project.root / "out/meson-logs").glob("testlog*.json")
    words = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}
    results = map(json.loads, log.read_text().splitlines())
    assert ours == {
        each["name"].split()[-1].split(":")[-1]: words.get(each["result"], "failed")
        for each in results
    }
    assert len(ours) == 16

    chosen = project.run("--", "meson", "test", "-C", "out", "--suite", "slow")
    assert statuses(chosen) == {"excluded": "failed"}


def test_a_tap_program_that_leaves_early_does_not_pass(project):
    project.write(
        "meson.build",
        """
        project('tap')
        test('short', find_program('sh'), args: ['-c', 'echo 1..2; echo ok'], protocol: 'tap')
    """,
    )
    assert project.run().verdict == (3, ["incomplete-results"])
