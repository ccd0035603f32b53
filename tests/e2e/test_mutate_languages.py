"""`proctor mutate` finds the planted weak tests of six languages, with their real tools."""

import os
from pathlib import Path

import pytest
from harness import REPOSITORY
from mutants import contents, statuses

pytestmark = pytest.mark.heavy

HOME = Path.home()
ENVIRONMENTS = {
    "csharp": {
        "NUGET_PACKAGES": os.environ.get("NUGET_PACKAGES") or str(HOME / ".nuget" / "packages"),
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    },
    "go": {"GOCACHE": str(REPOSITORY / "build/go-cache"), "GOPROXY": "off"},
    "rust": {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(HOME / ".rustup"))},
}


@pytest.mark.parametrize(
    ("language", "weak", "strong", "survivor"),
    [
        ("c", "weak.c", "strong.c", "boundary"),
        ("csharp", "Weak.cs", "Strong.cs", "statement"),
        ("python", "weak.py", "strong.py", "return"),
        ("javascript", "weak.js", "strong.js", "statement"),
        ("go", "weak.go", "strong.go", "statement"),
        ("rust", "src/weak.rs", "src/strong.rs", "boundary"),
    ],
)
def test_the_weak_test_is_found_and_its_twin_is_clean(project, language, weak, strong, survivor):
    project.copy(f"tests/projects/planted/{language}")
    project.env.update(ENVIRONMENTS.get(language, {}))
    before = contents(project.root)

    outcome = project.proctor("--json", "mutate", weak, strong)

    assert outcome.verdict == (1, []), outcome
    escaped = [mutant for mutant in outcome.json["mutants"] if mutant["status"] != "killed"]
    assert [(each["file"], each["operator"], each["status"]) for each in escaped] == [
        (weak, survivor, "survived")
    ]
    assert set(statuses(outcome, strong)) == {"killed"}
    for mutant in outcome.json["mutants"]:
        if mutant["file"] == strong:
            assert "strong" in mutant["killed_by"][0].lower()
    if language == "python":
        assert "passed, and then was skipped" in escaped[0]["reason"]
    assert contents(project.root) == before
    assert not list(project.home.iterdir())
