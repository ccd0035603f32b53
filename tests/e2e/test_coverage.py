"""`proctor coverage`: merging, its outputs, changed lines and bad input."""

import random
import xml.etree.ElementTree as ET

import pytest
from coverage_reports import cobertura, covered, lcov, merge, spelt_out
from harness import REPOSITORY

SHOP = {"src/cart.c": {1: 3, 2: (3, [3, 0]), 4: 0}, "lib/a|<b>.c": {7: 1}}
PATHS = ["src/a.c", "src/b.c", "lib/a.c", "lib/deep/a.c"]
ROOTS = ["", "/home/ci/shop/", "D:\\a\\shop\\", "/builds/7/shop/"]


def test_every_format_merges_into_one_file(project):
    project.write("src/cart.c", "")
    seeds = REPOSITORY / "tests/fuzz/seeds"
    formats = ["lcov", "cobertura", "jacoco", "gocover", "opencover", "clover"]
    samples = [next((seeds / name).iterdir()) for name in formats]
    assert covered(project.proctor("coverage", "--json", *samples, "--out", "out")) == {
        "src/cart.c": "2/3"
    }
    assert "DA:1,16\nDA:2,16\nDA:4,0\n" in (project.root / "out/lcov.info").read_text()


def test_outputs(project):
    project.write("r.info", lcov(SHOP))
    page = project.write("page.md", "earlier\n")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(page)}
    outcome = project.proctor("coverage", "r.info", "--out", "out", env=env)
    assert outcome.stdout == (
        "  100.0%          1 of 1  lib/a|<b>.c\n"
        "   66.6%          2 of 3  src/cart.c\n\n"
        "coverage: 75.0% of lines (3 of 4), 50.0% of branches (1 of 2) in 2 files\n"
        "details: out/index.html\n"
    )
    out = project.root / "out"
    assert {f.name for f in out.iterdir()} == {
        "Cobertura.xml",
        "index.html",
        "lcov.info",
        "summary.md",
    }
    assert (out / "lcov.info").read_text().split() == [
        *["TN:", "SF:lib/a|<b>.c", "DA:7,1", "LF:1", "LH:1", "end_of_record", "SF:src/cart.c"],
        *["BRDA:2,0,0,3", "BRDA:2,0,1,0", "BRF:2", "BRH:1", "DA:1,3", "DA:2,3", "DA:4,0"],
        *["LF:3", "LH:2", "end_of_record"],
    ]
    xml = ET.parse(out / "Cobertura.xml").getroot()
    assert [xml.get(key) for key in ("line-rate", "lines-valid", "branch-rate")] == [
        "0.75",
        "4",
        "0.5",
    ]
    assert [c.get("filename") for c in xml.iter("class")] == ["lib/a|<b>.c", "src/cart.c"]
    assert xml.find(".//line[@number='2']").get("condition-coverage") == "50% (1/2)"
    summary = (out / "summary.md").read_text()
    assert "| lib/a\\|&lt;b&gt;.c | 100.0% (1 of 1) | - |\n" in summary
    assert "| src | 66.6% (2 of 3) | 50.0% (1 of 2) |\n" in summary
    assert page.read_text() == f"earlier\n{summary}\n"


@pytest.mark.parametrize(("write", "taken"), [(lcov, 2), (cobertura, 1)])
def test_branches_unite_only_by_identity_also_in_stages(project, write, taken):
    halves = {"1": write({"a.c": {1: (1, [1, 0])}}), "2": write({"a.c": {1: (2, [0, 2])}})}
    assert merge(project, halves).json["branches"] == {"covered": taken, "total": 2}
    for name, text in halves.items():
        merge(project, {name: text}, "--report", f"lcov={name}.info")
    assert merge(project, {}, "?.info").json["branches"] == {"covered": taken, "total": 2}


def random_shards(chance, here):
    """Their texts, and the hits and the counts of branches that their merge must have."""
    texts, hits, united, counted = {}, {}, {}, {}
    for index in range(chance.randint(2, 6)):
        write, root = chance.choice([lcov, cobertura]), chance.choice(ROOTS)
        files = {}
        for path in chance.sample(PATHS, chance.randint(1, len(PATHS))):
            marks = {100 + index: 1} if here else {}
            for line in chance.sample(range(1, 9), chance.randint(1, 8)):
                marks[line] = (chance.choice([0, 0, 1, 2**40]), chance.choices([0, 1], k=line % 4))
            files[root + (path.replace("/", "\\") if "\\" in root else path)] = marks
            for line, count, ways in spelt_out(marks):
                key, taken = (path, line), {way for way, n in enumerate(ways) if n}
                hits[key] = hits.get(key, 0) + count
                united.setdefault(key, set()).update(taken if write is lcov else ())
                counted[key] = max(counted.get(key, 0), len(taken))
        texts[f"shard{index}"] = write(files)
    return texts, hits, sum(max(len(united[key]), counted[key]) for key in hits)


@pytest.mark.parametrize("here", [True, False], ids=["in a checkout", "without one"])
def test_merging_is_independent_of_order_and_of_repeats(project, here):
    for path in PATHS * here:
        project.write(path, "")
    for seed in range(12):
        chance = random.Random(seed)
        texts, hits, taken = random_shards(chance, here)
        first = merge(project, texts, "--report", "lcov=merged")
        merged = (project.root / "merged").read_text()
        for repeats in range(3):
            order = [*texts, *chance.choices(list(texts), k=repeats)]
            chance.shuffle(order)
            again = merge(project, {}, *order, "--report", "lcov=merged")
            assert (again.stdout, (project.root / "merged").read_text()) == (
                first.stdout,
                merged,
            ), seed
        if here:
            lines = [line for line in merged.split() if line.startswith("DA:")]
            assert lines == [f"DA:{line},{count}" for (_, line), count in sorted(hits.items())], (
                seed
            )
            assert first.json["branches"]["covered"] == taken, seed


def test_a_copy_counts_once(project):
    text = lcov({"a.c": {1: 5}})
    outcome = merge(project, {"1": text, "In/2": text.replace("\n", "\r\n")}, "./1", "--out", "o")
    assert outcome.json["reports"] == 1
    assert "DA:1,5\n" in (project.root / "o/lcov.info").read_text()


@pytest.mark.parametrize(
    ("text", "code", "says"),
    [
        ("", 3, "is empty"),
        (cobertura({}), 3, "is empty"),
        ("mode: set\n", 3, "is empty"),
        (lcov(SHOP)[:-14], 3, "stops before its last end_of_record"),
        (cobertura(SHOP)[:-5], 3, "stops midway"),
        ("<testsuites/>", 2, "no coverage report of a known format"),
        (None, 2, "cannot open"),
    ],
)
def test_a_bad_report_names_itself_and_nothing_is_written(project, text, code, says):
    if text is not None:
        project.write("shard-2", text)
    outcome = merge(project, {"shard-1": lcov(SHOP)}, "shard-2", "--out", "out")
    assert (outcome.code, outcome.stdout) == (code, "")
    assert says in outcome.stderr
    assert "at: shard-2" in outcome.stderr
    assert not (project.root / "out").exists()


def test_an_output_never_replaces_its_input_and_a_failed_one_fails(project):
    outcome = merge(project, {"c/lcov.info": lcov(SHOP)}, "--out", "c")
    assert (outcome.code, "would overwrite" in outcome.stderr) == (2, True)
    assert (project.root / "c/lcov.info").read_text() == lcov(SHOP)
    outcome = merge(project, {}, "c/lcov.info", "--out", "c/lcov.info/below")
    assert (outcome.code, "cannot make the folder" in outcome.stderr) == (3, True)


@pytest.mark.parametrize(
    ("least", "code"), [("75", 0), ("75%", 0), ("'75,1 %'", 1), ("0.8", 2), ("101", 2)]
)
def test_minimum_and_folder_of_the_configuration(project, least, code):
    project.configure(f"coverage: {{out: artifacts/report, min: {least}}}")
    project.write("sub/r", lcov(SHOP))
    outcome = project.proctor("coverage", "r", cwd=project.root / "sub")
    assert outcome.code == code, outcome
    assert (project.root / "artifacts/report/index.html").exists() == (code != 2)


def test_changed_lines(repo):
    repo.sh("""
        mkdir -p app/src && cd app && touch proctor.yaml
        for name in edited renamed moved crlf 'é "q"'; do seq -f "$name %g" 9 >"src/$name.c"; done
        git add . && git commit -qm base && git branch base
        git config diff.interHunkContext 9 && git config diff.renames false
        sed -i '2s/$/!/' src/edited.c && git mv src/renamed.c src/named.c && git commit -qam topic
        sed -i '5,6s/^/++ /; 9d' src/edited.c && sed -i '3s/$/!/' src/named.c src/é*
        mv src/moved.c src/there.c && sed -i '4s/$/!/' src/there.c && sed -i 's/$/\\r/' src/crlf.c
        seq 2 >src/new.c && seq 2 >src/unloaded.c && seq 2 >src/a_test.c && seq 2 >notes.md
    """)
    marks = {line: int(line < 4) for line in range(1, 9)}
    names = ["edited", "named", "there", "crlf", 'é "q"']
    report = repo.scratch / "r.info"
    report.write_text(
        lcov({f"src/{name}.c": marks for name in names} | {"src/new.c": {1: 0, 2: 1}})
    )
    index = (repo.root / ".git/index").read_bytes()

    changed = repo.proctor("-C", "app", "coverage", "--json", report, "--base", "base").json[
        "changed"
    ]
    assert {f["path"]: (f["lines"]["total"], f["not_covered"]) for f in changed["by_file"]} == {
        "src/edited.c": (3, [[5, 6]]),
        "src/named.c": (1, []),
        "src/new.c": (2, [[1, 1]]),
        "src/there.c": (1, [[4, 4]]),
        'src/é "q".c': (1, []),
    }
    assert changed["unmeasured"] == ["src/unloaded.c"]
    assert (repo.root / ".git/index").read_bytes() == index

    text = repo.proctor("-C", "app", "coverage", report, "--base", "base", "--out", "out").stdout
    assert "src/edited.c  not covered: 5-6\n" in text
    assert "changed since base: 50.0% of lines (4 of 8)\n" in text
    assert (
        "| src/edited.c | 33.3% (1 of 3) | - | 5-6 |"
        in (repo.root / "app/out/summary.md").read_text()
    )
    assert repo.proctor("coverage", report, "--base", "nowhere").code == 2
    report.write_text(lcov({"/other/project.c": marks}))
    foreign = repo.proctor("coverage", report, "--base", "base")
    assert (foreign.code, "no file of the reports is in this project" in foreign.stderr) == (
        3,
        True,
    )


def test_no_file_from_outside_is_published(project):
    project.write("src/own.c", "OWN TEXT\n")
    secret = project.write("../secret.c", "SECRET\n")
    project.write(".env", "SECRET\n")
    (project.root / "src/link.c").symlink_to(secret)
    (project.root / "up").symlink_to(project.scratch)
    (project.root / "env.c").symlink_to(".env")
    names = [str(secret), "../secret.c", f"{project.root}/src/../../secret.c", f"file://{secret}"]
    names += ["src/link.c", "up/secret.c", ".env", "env.c", "src/own.c"]
    reports = {
        "1": lcov({name: {1: 1} for name in names}),
        "2": cobertura({"secret.c": {1: 1}}, [project.scratch]),
        "3": cobertura({"secret.c": {1: 1}}, [".."]),
    }
    assert merge(project, reports, "--out", "out").code == 0
    published = "".join(file.read_text() for file in (project.root / "out").iterdir())
    assert "OWN TEXT" in published
    assert "SECRET" not in published


@pytest.mark.parametrize("name", ["index.html", "summary.md", "lcov.info", "Cobertura.xml"])
def test_out_replaces_reports_and_no_other_file(project, name):
    project.write("r.info", lcov(SHOP))
    project.write("out/index.html", "<html><title>Code coverage report for All files</title>")
    for _ in range(2):
        assert project.proctor("coverage", "r.info", "--out", "out").code == 0
    own = project.write("notes", "<title>Coverage: what we insure</title>\n")
    (project.root / "out" / name).unlink()
    (project.root / "out" / name).symlink_to(own)
    outcome = project.proctor("coverage", "r.info", "--out", "out")
    assert (outcome.code, f"overwrite out/{name}" in outcome.stderr) == (2, True), outcome
    assert "insure" in own.read_text()


def test_rusts_inline_tests_are_not_the_product(project):
    source = [
        "fn one() {}",
        "#[cfg(test)]",
        "// Why.",
        "#[allow(unused)]",
        "mod tests {",
        "    fn helper() {}",
        "}",
        "#[cfg(not(test))] fn two() {}",
        "#[tokio::test]",
        "async fn loose() {}",
        'fn three() { "#[test]"; }',
    ]
    project.write("src/lib.rs", "\n".join(source))
    report = lcov({"src/lib.rs": {1: 1, 6: (1, [1, 1]), 8: 0, 10: 1, 11: 0}})
    outcome = merge(project, {"r.info": report}, "--product-only")
    assert (covered(outcome), outcome.json["branches"]["total"]) == ({"src/lib.rs": "1/3"}, 0)


def test_many_branches_with_names_of_their_own(project):
    """The sanitized build would report the tables that GLib's quarks leave behind."""
    records = "".join(f"DA:{n},1\nBRDA:{n},0,x > {n},{n % 2}\n" for n in range(1, 10001))
    project.write("named.info", f"SF:a.c\n{records}end_of_record\n")
    assert project.proctor("coverage", "named.info", "named.info", "--out", "out").code == 0
    written = (project.root / "out/lcov.info").read_text()
    assert "BRDA:9999,0,x > 9999," in written
    assert "BRF:10000\nBRH:5000\n" in written
