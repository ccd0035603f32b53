"""The schemata engine on JavaScript and TypeScript."""

import json
import re
import subprocess

import pytest
from harness import NODE_MODULES, PATIENCE_S, PROCTOR, REPOSITORY

pytestmark = pytest.mark.heavy

TRAPS = REPOSITORY / "tests/data/schemata_script"


@pytest.mark.parametrize("name", ["traps.js", "traps.tsx"])
def test_each_woven_mutant_behaves_as_the_edited_file_does(project, name):
    text = (TRAPS / name).read_text()
    (project.root / name).write_text(text)
    woven = project.root / "woven"
    weaver = PROCTOR.parent / "unit/test_script_weaver"
    woven.write_bytes(subprocess.check_output([weaver, "weave", project.root / name]))
    listing = project.write("list.json", project.proctor("--json", "mutate", "--list", name).stdout)
    printed = subprocess.check_output(
        ["node", REPOSITORY / "tests/e2e/compare_woven.cjs", project.root / name, woven, listing],
        env={**project.env, "NODE_PATH": str(NODE_MODULES)},
        timeout=PATIENCE_S,
    )
    found = json.loads(printed)
    assert "Error" not in found["usual"][0]
    assert found["usual"][1] == found["usual"][0]
    assert found["wrong"] == []
    assert found["noticed"] > 60
    lines = enumerate(text.splitlines(), 1)
    assert set(found["refused"]) == {n for n, line in lines if line.endswith("// refused")}
    if name.endswith("tsx"):
        assert '"below" | "above"' in found["types"][0]
        assert found["types"][1] == found["types"][0]


SHOP = """
    export function total(price, count) {
      return price * count;
    }
    export function isDear(price) {
      return price > 100;
    }
    export const unused = (a) => !a;
"""
CHECKS = """
    it("multiplies", () => assert.equal(total(2, 3), 6));
    it("knows what is dear", () => assert.deepEqual([isDear(200), isDear(5)], [true, false]));
"""
# By what each mutant puts in.
FATES = {
    "undefined": ["killed", "unreached"],
    "/": ["killed"],
    "true": ["killed"],
    "false": ["killed"],
    "<=": ["killed"],
    ">=": ["survived"],
    "101": ["survived"],
    "a": ["unreached"],
}


def fates(outcome):
    found = {}
    for mutant in outcome.json["mutants"]:
        found.setdefault(mutant["replacement"].removesuffix(" as any"), []).append(mutant["status"])
    return found


def engines(outcome):
    return {mutant["engine"] for mutant in outcome.json["mutants"]}


def mutate(project, script, *words, **package):
    # Vite writes into this folder.
    (project.root / "node_modules").mkdir()
    for entry in [NODE_MODULES / ".bin", *NODE_MODULES.glob("[!.]*")]:
        (project.root / "node_modules" / entry.name).symlink_to(entry)
    project.write("package.json", json.dumps({"scripts": {"test": script}, **package}))
    outcome = project.proctor("--json", "mutate", "-j1", *words)
    assert outcome.stdout, outcome
    # Only a warm host's kill has this reason.
    killed = [each for each in outcome.json["mutants"] if each["status"] == "killed"]
    assert any(each["reason"].endswith(each["killed_by"][0] + " failed") for each in killed), (
        outcome
    )
    assert (outcome.json["findings"], outcome.json["notes"]) == ([], []), outcome
    return outcome


def as_common_js(text):
    return text.replace("export ", "") + "    module.exports = { total, isDear, unused };\n"


@pytest.mark.parametrize("tool", ["mocha", "jest"])
def test_common_js_even_where_the_tests_mock_what_the_runtime_uses(project, tool):
    project.write("shop.js", as_common_js(SHOP))
    mocks = (
        'jest.mock("fs", () => ({})); jest.mock("module", () => ({}));' if tool == "jest" else ""
    )
    head = 'const assert = require("assert"), { total, isDear } = require("../shop.js");'
    project.write("test/shop.test.js", mocks + head + CHECKS)
    script = {"mocha": "mocha --check-leaks -t 0", "jest": "jest --testTimeout=300000"}[tool]
    outcome = mutate(project, script, "shop.js", jest={"transform": {}})
    assert (fates(outcome), engines(outcome)) == (FATES, {"schemata"}), outcome


def test_typescript_under_vitest_with_a_global_set_up_that_needs_the_mutant_too(project):
    project.write("shop.ts", SHOP + "    export const SALT: number = 7;\n")
    project.write("vitest.config.js", 'export default { test: { globalSetup: "./setup.ts" } };')
    set_up = 'import { SALT } from "./shop"; export default (all) => all.provide("salt", SALT);'
    project.write("setup.ts", set_up)
    head = """import { assert, inject, it } from "vitest";
        import { SALT, total, isDear } from "./shop";
        it("has the same salt", () => assert.equal(inject("salt"), SALT));"""
    project.write("shop.test.ts", head + CHECKS)
    outcome = mutate(project, "vitest run --testTimeout=0", "shop.ts", type="module")
    assert (fates(outcome), engines(outcome)) == ({**FATES, "8": ["survived"]}, {"schemata"})


def test_typescript_that_is_checked_compiled_and_called_before_it_has_run(project):
    typed = re.sub(r"(price|count|a)([,)])(?=.*[{>])", r"\1: number\2", SHOP)
    project.write("src/shop.ts", '    import "./early.js";' + typed)
    # Of two modules that import each other, one runs before the other's first line.
    project.write(
        "src/early.ts", 'import { total } from "./shop.js"; total(1, 1) satisfies number;'
    )
    options = {"strict": True, "module": "node16", "lib": ["es5"], "types": [], "outDir": "dist"}
    options |= {"skipLibCheck": True, "noUnusedLocals": True, "declaration": True}
    project.write("tsconfig.json", json.dumps({"compilerOptions": options, "include": ["src"]}))
    head = """import assert from "node:assert"; import { it } from "node:test";
        import { total, isDear } from "../dist/shop.js";"""
    project.write("test/shop.test.js", head + CHECKS)
    outcome = mutate(project, "tsc && node --test", "src/shop.ts", type="module")
    assert (fates(outcome), engines(outcome)) == (FATES, {"schemata"}), outcome


def test_code_that_is_bundled_for_a_browser_and_minified(project):
    project.write("shop.js", SHOP)
    build = {"lib": {"entry": "shop.js", "formats": ["cjs"], "fileName": "shop"}, "minify": True}
    project.write("vite.config.mjs", f"export default {json.dumps({'build': build})};")
    head = 'const assert = require("assert"), { total, isDear } = require("../dist/shop.js");'
    project.write("test/shop.test.js", head + CHECKS)
    outcome = mutate(project, "vite build && mocha -t 0", "shop.js")
    assert (fates(outcome), engines(outcome)) == (FATES, {"schemata"}), outcome


def test_a_mutant_reaches_children_threads_and_bare_contexts(project):
    places = ["child", "thread", "context", "scrubbed"]
    for place in places:
        project.write(f"{place}.js", "var isRight = true;\nreport(isRight);")
    project.write(
        "check.js",
        """
        const { execFileSync } = require("child_process");
        const source = (place) => require("fs").readFileSync(`${place}.js`, "utf8");
        const report = (isRight) => isRight || process.exit(1);
        const program = (place) => `globalThis.report = ${report}; require("./${place}.js")`;
        execFileSync(process.execPath, ["-e", program("child")]);
        execFileSync(process.execPath, ["-e", program("scrubbed")], { env: {} });
        require("vm").runInNewContext(source("context"), { report });
        const { Worker } = require("worker_threads");
        new Worker(program("thread"), { eval: true }).on("exit", process.exit);
        """,
    )
    project.configure("suites: {unit: {run: [node, check.js]}}")
    outcome = project.proctor("--json", "mutate", "-j1", *(f"{place}.js" for place in places))
    found = {each["file"]: (each["status"], each["engine"]) for each in outcome.json["mutants"]}
    assert found == {
        "child.js": ("killed", "schemata"),
        "thread.js": ("killed", "schemata"),
        "context.js": ("killed", "schemata"),
        "scrubbed.js": ("killed", "naive"),
    }
