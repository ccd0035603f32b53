"""What proctor adds to Jest, Vitest, Mocha and node:test, on 200 tests that take a second."""

from pathlib import Path

from frame import Bench, Command, proctor

NODE_MODULES = Path(__file__).resolve().parents[1] / "tools" / "node_modules"
TESTS = """
for (let i = 0; i < 200; i++) it(`waits ${i}`, () => new Promise((done) => setTimeout(done, 5)));
"""
TOOLS = {
    "jest": ("a.test.js", "", ["node_modules/.bin/jest"]),
    "vitest": ("a.test.mjs", 'import { it } from "vitest";', ["node_modules/.bin/vitest", "run"]),
    "mocha": ("test.js", "", ["node_modules/.bin/mocha"]),
    "node": ("a.test.js", 'const { it } = require("node:test");', ["node", "--test"]),
}


def measure(bench: Bench) -> None:
    for runner, (file, header, words) in TOOLS.items():
        folder = bench.folder(runner)
        (folder / "node_modules").symlink_to(NODE_MODULES)
        (folder / "package.json").write_text("{}")
        (folder / file).write_text(header + TESTS)
        (folder / "proctor.yaml").write_text(
            f"workspace: {{mode: off}}\nsuites: {{unit: {{runner: {runner}}}}}\n"
        )
        ours, theirs = bench.time(
            proctor("run", cwd=folder, prints="200 passed"), Command(words, folder), runs=5
        )
        bench.within(f"a {runner} suite of 1 s", ours, runner, theirs, target=1.02)
