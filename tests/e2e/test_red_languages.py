"""With real compilers, a test that does not compile on the base hides no other."""

import pytest
from test_mutate_languages import ENVIRONMENTS
from test_red import branch, red, statuses

pytestmark = pytest.mark.heavy

RUST = """
//! Sums.
pub fn total(a: i32) -> i32 { %s }
%s
#[cfg(test)]
mod tests {
    use super::{total, %s};
    #[test]
    fn old() { assert_eq!(total(1), 1); }
    %s
}
"""
RUST_TESTS = """
    #[test]
    fn fails() { assert_eq!(total(-1), 0); }
    #[test]
    fn green() { assert_eq!(total(2), 2); }
    #[test]
    fn unbuilt() { assert_eq!(tax(), 2); }
"""
GO_TESTS = """
package shop

import (
    "strconv"
    "testing"
)

func levy() string { return strconv.Itoa(Tax()) }

func TestFails(t *testing.T) { _ = []int{1}[Total(-1)] }
func TestGreen(t *testing.T) { Total(2) }
func TestUnbuilt(t *testing.T) { levy() }
"""
NODE_TESTS = """
import assert from "node:assert";
import { test } from "node:test";
import { tax, total } from "./shop.mjs";
test("fails", () => assert.equal(total(-1), 0));
test("green", () => assert.equal(total(2), 2));
test("unbuilt", () => assert.equal(tax(), 2));
"""
BRANCHES = {
    "rust": (
        {
            ".gitignore": "target\nCargo.lock\n",
            "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n'
            'version = "0.1.0"\n[lib]\ndoctest = false\n',
            "src/lib.rs": RUST % ("a", "", "", ""),
        },
        {
            "src/lib.rs": RUST % ("a.max(0)", "mod rates;\npub use rates::tax;", "tax", RUST_TESTS),
            "src/rates.rs": "pub fn tax() -> i32 { 2 }\n#[test]\nfn unbuilt() { tax(); }\n",
        },
    ),
    "go": (
        {
            "go.mod": "module shop\ngo 1.19\n",
            "shop.go": "package shop\nfunc Total(a int) int { return a }\n",
        },
        {
            "shop.go": "package shop\nfunc Total(a int) int { return a*a - 1 }\n",
            "tax.go": "package shop\nfunc Tax() int { return 2 }\n",
            "shop_test.go": GO_TESTS,
        },
    ),
    "node": (
        {
            "proctor.yaml": "suites: {unit: {runner: node}}",
            "shop.mjs": "export const total = (a) => a;\n",
        },
        {
            "shop.mjs": "export const total = (a) => Math.max(a, 0);\n"
            "export const tax = () => 2;\n",
            "shop.test.mjs": NODE_TESTS,
        },
    ),
}


@pytest.mark.parametrize("language", BRANCHES)
def test_three_tests_in_one_file_get_three_answers(project, language):
    project.env.update(ENVIRONMENTS.get(language, {}))
    branch(project, *BRANCHES[language])
    outcome = red(project)
    found = {
        name.lower().removeprefix("test"): status for name, status in statuses(outcome).items()
    }
    assert found == {"fails": "failed", "green": "green", "unbuilt": "not-built"}, outcome.stdout
    assert {test["status"] for test in outcome.json["tests"]} == set(found.values())
    assert outcome.verdict == (1, [])
