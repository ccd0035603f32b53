"""The coverage page in a real browser."""

import pytest
from browser import Browser
from coverage_reports import lcov, merge
from harness import wait_until

pytestmark = pytest.mark.heavy

HOSTILE = "</script><img src=x onerror=alert(1)> <!-- @headline@ é😀"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


def follow(page, text, then):
    page.ask(f"[...document.links].find(a => a.textContent.startsWith({text!r})).click()")
    wait_until(lambda: page.texts(then), f"the page shows {then}")


def test_browsing(repo, page):
    odd = "lib/<img src=x onerror=alert(1)>#&.c"
    repo.write(odd, "x\n")
    repo.write("shop/core/cart.c", f"one\n{HOSTILE}\n\nfour\n")
    repo.write("shop/core/till.c", "x\n")
    repo.sh("git add . && git commit -qm base && sed -i 4s/$/!/ shop/core/cart.c")
    files = {
        "shop/core/cart.c": {1: 2500, 2: (3, [3, 0]), 4: 0},
        "shop/core/till.c": {1: 1, 9: 1},
        odd: {1: 0},
        "/usr/include/a.h": {5: 1},
    }
    assert merge(repo, {"r": lcov(files)}, "--out", "out", "--base", "HEAD").code == 0
    page.open(repo.root / "out/index.html")
    assert page.texts("h1") == ["71.4% of lines (5 of 7), 50.0% of branches (1 of 2)"]
    assert page.texts(".meaning") == ["Changed since HEAD: 0.0% of lines (0 of 1)"]
    assert page.texts("a.entry .name") == ["shop/core/cart.c"]

    page.press("2")
    assert page.texts("a.entry .name") == ["/usr/include/", "lib/", "shop/core/"]
    follow(page, "shop/core/", ".trail")
    follow(page, "cart.c", ".code")
    assert page.each(".code", "[e.classList[1], ...[...e.children].map(c => c.textContent)]") == [
        ["covered", "1", "2.5K×", "", "one"],
        ["partial", "2", "3×", "1/2", HOSTILE],
        ["plain", "3", "", "", ""],
        ["missed", "4", "0×", "", "four!"],
    ]
    assert page.each(".code.changed", "e.id") == ["line-4"]
    page.press("j", "j")
    assert page.ask("document.activeElement.id") == "line-4"

    page.press("3")
    page.click("#sort-lines")
    assert page.texts("a.entry .name")[:2] == [odd, "shop/core/cart.c"]
    page.press("/", *"till")
    assert page.texts("a.entry .name") == ["shop/core/till.c"]
    follow(page, "shop/core/till.c", ".code")
    assert "it has changed since" in page.texts("#view")[0]
    assert len([url for url in page.requests if not url.startswith("data:")]) == 1

    page.open(repo.root / "out/index.html", "file=/usr/include/a.h")
    assert "The source is not shown: it is outside the project." in page.texts("#view")[0]
    assert page.each(".code", "e.id") == ["line-5"]
    assert not page.complaints


def test_the_source_of_a_large_project_is_loaded_in_parts(project, page):
    for name in "ab":
        (project.root / f"{name}.c").write_text("x" * (13 << 20))
    project.write("c.c", "é last\n")
    reports = {"r": lcov({f"{name}.c": {1: 1} for name in "abc"})}
    merge(project, reports, "--report", "html=out/a #1.html")
    assert (project.root / "out/a #1.html").stat().st_size < 100_000
    page.open(project.root / "out/a #1.html", "file=c.c")
    assert wait_until(lambda: page.texts(".code > :last-child"), "it loads") == ["é last"]
    assert not page.complaints

    merge(project, reports, "--report", "html=out/a #1.html", "--include", "c.c")
    assert [file.name for file in (project.root / "out").iterdir()] == ["a #1.html"]
