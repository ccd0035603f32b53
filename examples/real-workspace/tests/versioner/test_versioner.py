"""Protects itself, so it is as safe under `python3 -m unittest` as under `proctor run`."""

import json
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def workspace(action):
    output = subprocess.check_output(["proctor", "--json", "workspace", action], cwd=ROOT)
    return json.loads(output)


def run_versioner():
    """Returns what it changed: path to kind of change."""
    subprocess.run([sys.executable, ROOT / "buildkit.py", "version"], check=True)
    diff = workspace("diff")
    return {Path(diff["workspace"], each["path"]): each["kind"] for each in diff["changes"]}


class Versioner(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        workspace("begin")
        cls.addClassCleanup(workspace, "end")

    def tearDown(self):
        workspace("restore")

    def test_bumps_every_package(self):
        shutil.copy(HERE / "fixtures/master.yaml", ROOT)
        changes = run_versioner()
        self.assertEqual(changes[ROOT / "packages/app/VERSION"], "modified")
        self.assertEqual(changes[ROOT / "packages/app/CHANGES"], "added")
        self.assertEqual((ROOT / "packages/core/VERSION").read_text(), "1.5.0\n")

    def test_changes_nothing_unless_asked(self):
        self.assertEqual(run_versioner(), {})
