using System.Diagnostics;
using System.Text.Json;

[assembly: DoNotParallelize]

namespace Orders.Benchmarks;

[TestClass]
public sealed class StoreBenchmark
{
    private const int Writes = 500;

    [TestMethod]
    public void WritesOrders()
    {
        var file = Path.GetTempFileName();
        var milliseconds = new double[Writes];
        var conflicts = 0;
        long lost;
        using (var store = new OrderStore(file))
        {
            for (var id = 0; id < Writes; id++)
            {
                var began = Stopwatch.GetTimestamp();
                conflicts += store.Add(id, 1) ? 0 : 1;
                milliseconds[id] = Stopwatch.GetElapsedTime(began).TotalMilliseconds;
            }
            lost = Writes - conflicts - store.Revenue();
        }
        File.Delete(file);

        Array.Sort(milliseconds);
        var report = new
        {
            throughput = Writes * 1000 / milliseconds.Sum(),
            medianMilliseconds = milliseconds[Writes / 2],
            p95Milliseconds = milliseconds[Writes * 95 / 100],
            errors = lost,
            conflicts,
        };
        var path = Environment.GetEnvironmentVariable("BENCHMARK_REPORT") ?? "storage.json";
        File.WriteAllText(path, JsonSerializer.Serialize(report));
        Assert.IsGreaterThan(0, milliseconds.Sum(), "the clock did not move");
    }
}
