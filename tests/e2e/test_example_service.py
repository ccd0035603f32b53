"""examples/service, built once. Its only provider is a server of this test's own."""

import json
import os
import re
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from covering import hits_of
from manual import follow
from test_dotnet import changed, compiler_servers, dotnet_project

pytestmark = pytest.mark.heavy

ACCIDENTS = """
namespace Orders.Tests;

[TestClass]
public sealed class Accidents
{
    private static async Task Swallow(Func<Task> work)
    {
        var attempt = Task.Run(work);
        await Task.WhenAny(attempt);
        Assert.IsTrue(attempt.IsFaulted);
    }

    [TestMethod]
    public Task Child() => Swallow(() => Task.FromResult(Receipts.Sort("")));

    [TestMethod]
    public Task Host() => Swallow(Api.StartAsync);

    [TestMethod]
    public Task Store() => Swallow(() => Task.FromResult(new OrderStore("orders.db")));

    [TestMethod]
    public Task Remote() => Swallow(() => Api.AskAsync(Environment.GetEnvironmentVariable("URL")!));
}
"""


class Rates(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"108")


@pytest.fixture
def provider():
    with HTTPServer(("127.0.0.1", 0), Rates) as server:
        server.requests = 0
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    project = dotnet_project(tmp_path_factory.mktemp("service"))
    project.copy("examples/service")
    project.env.pop("RATES_URL", None)
    try:
        project.typed = follow(project, "service")
        project.first = project.typed["proctor run"]
        yield project
    finally:
        for pid in compiler_servers(project):
            os.kill(pid, signal.SIGTERM)


def test_the_healthy_lanes_pass(service):
    assert service.first.verdict == (0, []), service.first
    lanes = {suite["name"]: suite["lane"] for suite in service.first.json["suites"]}
    assert lanes == {
        "unit/Pricing.Tests": "fast",
        "unit/Receipts.Tests": "fast",
        "hosted/Api.Tests": "integration",
        "hosted/Storage.Tests": "integration",
    }
    assert service.first.counts[:2] == (11, 0)


def test_a_test_project_in_no_lane_is_named(service):
    file = "Tests.Fast.slnx"
    with changed(
        service, {file: re.sub(".*Pricing.Tests.*", "", (service.root / file).read_text())}
    ):
        outcome = service.proctor("check")
    assert outcome.code == 2 and "Pricing.Tests.csproj (dotnet) is in no lane" in outcome.stderr


def test_collecting_coverage_crosses_no_boundary(service):
    outcome = service.run("--no-build", "--coverage", "unit/Pricing.Tests")
    assert outcome.verdict == (0, []), outcome
    hits = hits_of(outcome)
    assert all(path.startswith("src/Orders/") for path in hits)
    assert any(hits["src/Orders/Pricing.cs"].values())
    assert not any(hits["src/Orders/OrderStore.cs"].values())


def test_two_shards_collect_coverage_and_merge(service):
    parts = [outcome for command, outcome in service.typed.items() if "--shard" in command]
    merged = service.typed["proctor merge ../shards"]
    assert (merged.verdict, merged.counts) == ((0, []), service.first.counts), merged
    first, second, both = [
        {(path, line) for path, lines in hits_of(it).items() for line, n in lines.items() if n}
        for it in (*parts, merged)
    ]
    assert first < both > second
    assert both == first | second
    assert all(path.startswith("src/Orders/") for path, _ in both)
    for name in ("Cobertura.xml", "summary.md", "index.html"):
        assert (merged.bundle / "coverage" / name).stat().st_size > 0
        assert (service.root / "artifacts/coverage" / name).exists()
    assert len(json.loads((service.root / "proctor-timings.json").read_text())["suites"]) == 4


def test_memory_is_published_without_output(service):
    suites = json.loads((service.first.bundle / "diagnostics.json").read_text())["suites"]
    assert all(suite["peak_private_bytes"] > 0 for suite in suites)
    assert len(list(service.first.bundle.rglob("results.trx"))) == 2


def test_the_live_test_runs_once_its_variable_is_set(service, provider):
    outcome = service.run("--no-build", "hosted/Api.Tests", env={"RATES_URL": provider.url})
    assert (outcome.verdict, outcome.counts, provider.requests) == ((0, []), (3, 0, 0), 1), outcome


def test_the_performance_lane_runs_when_named_and_is_gated(service):
    outcome = service.typed["proctor run performance"]
    assert outcome.verdict == (0, []), outcome
    strict = (
        (service.root / "proctor.yaml").read_text().replace("errors: {max: 0}", "errors: {min: 1}")
    )
    with changed(service, {"proctor.yaml": strict}):
        assert service.run("--no-build", "performance").verdict == (1, ["metric"])


@pytest.mark.parametrize(
    ("mode", "keys"),
    [
        ("Microsoft.Testing.Platform", {"args": ["--report-trx"]}),
        ("VSTest", {}),
        ("VSTest", {"args": ["--logger", "console"], "case-timeout": "5m"}),
    ],
    ids=["mtp-with-controller", "vstest", "vstest-console"],
)
def test_no_other_way_to_host_the_tests_crosses_a_boundary(service, mode, keys):
    suite = {
        "runner": "dotnet",
        "path": "tests/Pricing.Tests/bin/Debug/net10.0/Pricing.Tests.dll",
        "forbid": ["spawn", "network", "listen", "database"],
    }
    files = {
        "proctor.yaml": json.dumps({"suites": {"it": {**suite, **keys}}}),
        "global.json": json.dumps({"test": {"runner": mode}}),
    }
    with changed(service, files):
        outcome = service.run()
    assert (outcome.code, outcome.counts) == (0, (5, 0, 0)), outcome


def test_four_swallowed_accidents_in_the_fast_lane_are_each_caught(service, provider):
    with changed(service, {"tests/Receipts.Tests/Accidents.cs": ACCIDENTS}):
        outcome = service.run("unit/Receipts.Tests", env={"URL": provider.url})
    assert (outcome.verdict, outcome.counts) == ((1, ["boundary"]), (6, 0, 0)), outcome
    beside_the_module = "tests/Receipts.Tests/bin/Debug/net10.0"
    assert sorted(finding["message"] for finding in outcome.json["findings"]) == [
        f"Orders.Tests.Accidents.{test} tried to {deed}, and `{boundary}` is forbidden"
        for test, deed, boundary in [
            ("Child", "start sort", "spawn"),
            ("Host", "listen on a port of 127.0.0.1", "listen"),
            ("Remote", f"connect to 127.0.0.1:{provider.server_port}", "network"),
            ("Store", f"open the SQLite file {beside_the_module}/orders.db", "database"),
        ]
    ]
    assert provider.requests == 0
