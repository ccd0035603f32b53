"""The warm hosts for JavaScript, spoken to as the engine does, each with the real tool.

The product code here is woven by hand, so that each test picks its own orders.
"""

import json
import os
import re
import select
import shutil
import subprocess
import tempfile

import pytest
from harness import NODE_MODULES, PATIENCE_S, REPOSITORY

pytestmark = pytest.mark.heavy

SCRIPT = REPOSITORY / "src/mutation/schemata/script"
COMMANDS = {
    "mocha": "node_modules/.bin/mocha --require={}/host_mocha.cjs -t 0 -r ./setup.cjs",
    "node": "node --require={}/host_node.cjs --test test/a.test.js test/b.test.js",
    "jest": "node_modules/.bin/jest --testTimeout=300000",
    "vitest": "node_modules/.bin/vitest --run --testTimeout=0 --reporter={}/host_vitest.mjs",
}
HEADS = {
    "mocha": "",
    "node": 'const { it } = require("node:test");',
    "jest": "",
    "vitest": 'import { it } from "vitest";',
}

ADD, LOADED, LOOP, STUBBORN, FREEZE, VANDAL, CHILD, LATE, STRAY = range(9)
LIBRARY = f"""
{(SCRIPT / "find_switches.js").read_text()}
const on = (number) => findSwitches(SWITCHES).isOn(number);
exports.add = (a, b) => (on({ADD}) ? a - b : a + b);
if (on({LOADED})) throw new Error("at load");
exports.calls = 0;
exports.work = () => {{
  while (on({LOOP}));
  for (;;) try {{ if (!on({STUBBORN})) break; }} catch {{}}
  if (on({FREEZE})) Object.freeze(require("os"));
  if (on({STRAY})) require("child_process").spawn("cat").unref();
  return !on({VANDAL});
}};
if (require.main === module) console.log(on({CHILD}));
"""
# Each way for one order to reach the next: first the check, and then the deed.
FIRST = """
const assert = require("assert");
const fs = require("fs");
const library = require("../library.js");
it("adds", () => assert.equal(library.add(1, 2), 3));
it("starts afresh", async () => {
  const environment = process.env;
  const left = {
    module: library.calls++,
    package: require("counter").next(),
    global: globalThis.left,
    prototype: [].left,
    replaced: Math.max(1, 2) - 2,
    builtin: fs.left || require("path").basename("a/b") !== "b",
    lazy: TextEncoder.prototype.left && typeof jest === "undefined",
    variable: environment.LEFT,
    listener: process.listenerCount("left"),
    folder: !fs.existsSync("library.js"),
    orders: environment.PROCTOR_ORDERS,
  };
  assert.deepEqual(Object.keys(left).filter((key) => left[key]), []);
  // A port has one listener at most, and a timer would have fired by now.
  const server = require("net").createServer();
  await new Promise((done, fail) => server.on("error", fail).listen("\\0" + SOCKET, done));
  await new Promise((resolve) => setTimeout(resolve, 2));
  if (library.work()) return server.close();
  globalThis.left = Array.prototype.left = fs.left = TextEncoder.prototype.left = true;
  Math.max = require("path").basename = () => 0;
  environment.LEFT = "yes";
  process.on("left", () => {});
  process.chdir("test");
  setInterval(() => (fs.left = true), 1).unref();
  setInterval(() => (fs.left = true), 1);
  throw new Error("vandalised");
});
it.skip("is skipped", () => {});
it("twin", () => {});
it("twin", () => assert.equal(library.add(2, 2), 4));
"""
SECOND = """
const assert = require("assert");
it("has a child", () => {
  const said = require("child_process").execFileSync(process.execPath, ["library.js"], {
    env: { ...process.env, FORCE_COLOR: "0" },
  });
  assert.equal(String(said), "false\\n");
});
"""


class Host:
    def __init__(self, root, tool, command=None):
        self.root = root
        modules = root / ".proctor/node_modules/proctor"
        request = {"list": False, "case_timeout": 0, "shuffle_seed": 0, "names": [], "paths": []}
        (modules / "request.json").write_text(json.dumps({**request, "cwd": str(root)}))
        env = {**os.environ, "PROCTOR_LINK": str(modules), "TMPDIR": str(root.parent)}
        env["PROCTOR_HITS"] = tempfile.mkdtemp(dir=root.parent)
        if tool == "jest":
            env["NODE_OPTIONS"] = f'--require "{modules}/host_jest.cjs"'
        ends = []
        for name in ("ORDERS", "ANSWERS"):
            env[f"PROCTOR_{name}"] = path = str(root.parent / name)
            if os.path.exists(path):
                os.remove(path)
            os.mkfifo(path)
            ends.append(os.open(path, os.O_RDWR))
        self.orders, self.answers = ends
        self.log = root.parent / "host.log"
        with self.log.open("w") as log:
            words = (command or COMMANDS[tool]).format(modules).split()
            self.process = subprocess.Popen(
                words, cwd=root, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.is_ready = self.read("ready") is not None
        self.numbers = {}

    def read(self, last):
        """The lines before `last`; None if the host ends first."""
        text = ""
        for _ in range(int(PATIENCE_S * 20)):
            has_ended = self.process.poll() is not None
            while select.select([self.answers], [], [], 0.05)[0]:
                text += os.read(self.answers, 1 << 16).decode()
                if text.endswith(f"{last}\n"):
                    return text.splitlines()[:-1]
            if has_ended:
                return None
        raise AssertionError(f"no {last} after {text}: {self.log.read_text()}")

    def order(self, line):
        os.write(self.orders, f"{line}\n".encode())
        answers = self.read("done")
        assert answers is not None, self.log.read_text()
        return answers

    def record(self):
        """Each test's name, result and counters, and then the counters of none."""
        tests, names, hits, loose = [], {}, set(), set()
        for line in self.order("record"):
            word, *rest = line.split(" ")
            assert word in ("test", "hits", "begin", "end"), line
            if word == "test":
                names[rest[0]] = " ".join(rest[1:]).split("::", 1)[-1]
                self.numbers.setdefault(names[rest[0]], rest[0])
            elif word == "hits":
                hits = {int(each.split(":")[0]) for each in rest}
            elif word == "begin":
                loose |= hits
            else:
                tests.append((names[rest[0]], rest[1], hits))
        return tests, loose | hits

    def run(self, mutant="-", *names):
        """What it says other than of tests that pass."""
        tests = ",".join(self.numbers[name] for name in names) or "*"
        called = {number: name for name, number in self.numbers.items()}
        said = []
        for line in self.order(f"run 10000 {mutant} {tests}"):
            word, *rest = line.split(" ")
            if word == "end" and rest[1] == "failed":
                said.append(called[rest[0]])
            elif word not in ("begin", "end"):
                said.append(word)
        return said

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.orders)
        os.close(self.answers)
        try:
            self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()


def lay_out(scratch, files):
    root = scratch / "project"
    modules = root / ".proctor/node_modules/proctor"
    for folder in (REPOSITORY / "src/runners/javascript", SCRIPT):
        shutil.copytree(folder, modules, dirs_exist_ok=True)
    shutil.copytree(NODE_MODULES / ".bin", root / "node_modules/.bin", symlinks=True)
    for package in NODE_MODULES.glob("[!.]*"):
        (root / "node_modules" / package.name).symlink_to(package)
    library = LIBRARY.replace("SWITCHES", json.dumps(str(modules / "switches.cjs")))
    common = {
        "package.json": '{"jest": {"transform": {}}}',
        "library.js": library,
        "node_modules/counter/index.js": "let count = 0; exports.next = () => count++;",
    }
    for path, text in {**common, **files}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text.replace("SOCKET", json.dumps(str(scratch)[-80:])))
    return root


def usual_project(scratch, tool):
    setup = """
        if (globalThis.setUp) throw new Error("twice");
        globalThis.setUp = require("./library.js");
        exports.mochaHooks = { beforeEach: () => require("assert")(globalThis.setUp) };
    """
    files = {"test/a.test.js": HEADS[tool] + FIRST, "test/b.test.js": HEADS[tool] + SECOND}
    return lay_out(scratch, {**files, "setup.cjs": setup})


@pytest.mark.parametrize("tool", COMMANDS)
def test_a_host_records_runs_and_forgets(tool, tmp_path):
    with Host(usual_project(tmp_path, tool), tool) as host:
        assert host.is_ready, host.log.read_text()
        tests, loose = host.record()
        assert sorted(tests, key=lambda test: (test[0], len(test[2]))) == [
            ("adds", "passed", {ADD}),
            ("has a child", "passed", {LOADED, CHILD}),
            ("is skipped", "skipped", set()),
            ("starts afresh", "passed", {LOOP, STUBBORN, FREEZE, VANDAL, STRAY}),
            ("twin", "passed", set()),
            ("twin", "passed", {ADD}),
        ]
        assert loose == {LOADED}
        assert host.run(ADD) == ["adds"]
        assert host.run(ADD, "starts afresh") == []
        assert host.run(LOADED, "adds") == ["error"]
        assert host.run(CHILD, "adds", "has a child") == ["has a child"]
        _, end = host.order(f"run 10000 {VANDAL} {host.numbers['starts afresh']}")
        assert re.fullmatch(r"end \d+ failed \d+ vandalised", end)
        assert host.run("-", "starts afresh") == []
        assert host.run(LOOP, "starts afresh") == ["over"]
        assert host.run() == []
        # Each tool gets one way to spoil a host.
        last, said = {
            "mocha": (STUBBORN, ["over", "spent"]),
            "node": (FREEZE, ["spent"]),
            "jest": (FREEZE, ["spent"]),
            "vitest": (STRAY, ["spent"]),
        }[tool]
        assert host.run(last, "starts afresh") == said


ES_MODULES = {
    "package.json": '{"type": "module"}',
    "state.js": "export const state = { calls: 0 }; await 0;",
    "node_modules/modern/package.json": '{"type": "module", "main": "index.js"}',
    "node_modules/modern/index.js": "export const shared = { calls: 0 };",
}
FRESH_MODULES = """
import assert from "node:assert";
import os, { EOL } from "node:os";
import { syncBuiltinESMExports } from "node:module";
import { shared } from "modern";
import { state } from "../state.js";
it("is fresh", () => {
  assert.deepEqual([state.calls++, shared.calls++, EOL], [0, 0, "\\n"]);
  Object.defineProperty(os, "EOL", { value: "left" });
  syncBuiltinESMExports();
});
"""


def test_mocha_has_fresh_es_modules_and_other_files_hooks(tmp_path):
    files = {
        **ES_MODULES,
        "setup.cjs": "",
        "test/a.test.js": FRESH_MODULES + 'it("is set up", () => assert(globalThis.isSetUp));',
        "test/b.test.js": 'before(() => (globalThis.isSetUp = true)); it("other", () => {});',
    }
    root = lay_out(tmp_path, files)
    with Host(root, "mocha") as host:
        host.record()
        numbers = host.numbers
    # The numbers hold in a host that has recorded nothing.
    with Host(root, "mocha") as host:
        for name in ("is fresh", "is fresh", "is set up"):
            begin, end = host.order(f"run 100 - {numbers[name]}")
            assert begin == f"begin {numbers[name]}"
            assert end.startswith(f"end {numbers[name]} passed ")
    with Host(root, "mocha", COMMANDS["mocha"] + " --parallel") as host:
        assert not host.is_ready
        assert "Mocha runs in parallel" in host.log.read_text()


def test_node_has_fresh_es_modules_subtests_and_plain_scripts(tmp_path):
    nested = """
        import { describe, it, mock } from "node:test";
        import { createRequire } from "node:module";
        const { add } = createRequire(import.meta.url)("../library.cjs");
        it("parent", (t) => t.test("child", () => assert.equal(add(1, 2), 3)));
        describe("both", { concurrency: 2 }, () => {
          it("waits", () => new Promise((resolve) => setTimeout(resolve, 5)));
          it("meanwhile", () => import("../library.cjs").then((each) => each.default.work()));
        });
    """
    files = {**ES_MODULES, "test/a.test.js": FRESH_MODULES + nested, "test/b.test.js": ""}
    root = lay_out(tmp_path, files)
    (root / "library.js").rename(root / "library.cjs")
    with Host(root, "node") as host:
        tests, loose = host.record()
        assert {name: hits for name, _, hits in tests} == {
            "is fresh": set(),
            "parent": {ADD},
            "parent::child": set(),
            "both::waits": set(),
            "both::meanwhile": set(),
            "test/b.test.js": set(),
        }
        assert VANDAL in loose
        assert host.run(ADD, "parent") == ["parent"]
        assert host.run() == []


def test_vitest_forgets_mocks_matchers_and_its_environment(tmp_path):
    mocking = """
        import { expect, it, vi } from "vitest";
        import { state } from "../state.js";
        vi.mock("../state.js", () => ({ state: "mocked" }));
        it("skips itself", (context) => context.skip());
        it("leaves things", () => {
          expect([state, scene.calls++, expect.toBeLeft]).toEqual(["mocked", 0, undefined]);
          expect(1).toMatchInlineSnapshot(`1`);
          expect(vi.isFakeTimers()).toBe(false);
          expect.extend({ toBeLeft: () => ({ pass: true }) });
          expect.addSnapshotSerializer({ test: () => true, serialize: () => "left" });
          vi.useFakeTimers();
        });
    """
    files = {
        **ES_MODULES,
        "vitest.config.js": 'export default { test: { environment: "./scene.js" } };',
        "scene.js": """export default { name: "scene", viteEnvironment: "ssr", setup(global) {
            global.scene = { calls: 0 };
            return { teardown() {} };
        } };""",
        "test/a.test.js": mocking,
        "test/b.test.js": HEADS["vitest"] + FRESH_MODULES,
    }
    with Host(lay_out(tmp_path, files), "vitest") as host:
        tests, _ = host.record()
        assert [test[:2] for test in tests] == [
            ("skips itself", "skipped"),
            ("leaves things", "passed"),
            ("is fresh", "passed"),
        ]
        assert host.run() == []
