#include <benchmark/benchmark.h>

// Reports as many milliseconds as its argument, whatever the load of the machine.
static void Fixed(benchmark::State &state)
{
    for (auto _ : state)
        state.SetIterationTime(static_cast<double>(state.range(0)) / 1000);
    state.counters["rows"] = 7;
}
BENCHMARK(Fixed)->Arg(1)->Arg(3)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);

static void Broken(benchmark::State &state)
{
    state.SkipWithError("no database");
}
BENCHMARK(Broken);

BENCHMARK_MAIN();
