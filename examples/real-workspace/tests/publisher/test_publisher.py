"""Commits to the real repository, and relies on the run's protection."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@unittest.skipUnless("PROCTOR_WORKSPACE" in os.environ, "needs a protected workspace")
class Publisher(unittest.TestCase):
    def test_commits_everything(self):
        (ROOT / "packages/app/VERSION").write_text("1.0.0\n")
        subprocess.run([sys.executable, ROOT / "buildkit.py", "publish"], check=True)
        published = subprocess.check_output(
            ["git", "show", "HEAD:./packages/app/VERSION"], cwd=ROOT
        )
        self.assertEqual(published, b"1.0.0\n")
