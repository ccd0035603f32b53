#!/bin/bash
# usage: tests/fuzz/run.sh SECONDS
# Runs each target that `make fuzz` built. Inputs and crashes stay in build/fuzz/FORMAT/.
set -euo pipefail
cd "$(dirname "$0")/../.."
export G_SLICE=always-malloc G_DEBUG=fatal-criticals

for target in build/fuzz/tests/fuzz/fuzz_*; do
    folder=build/fuzz/${target##*_}
    mkdir -p "$folder/inputs"
    seeds=tests/fuzz/seeds/${target##*_}
    [ -d "$seeds" ] || seeds=tests/reports
    if ! "$target" -max_total_time="$1" -timeout=10 -artifact_prefix="$folder/" \
        "$folder/inputs" "$seeds" >"$folder/log" 2>&1; then
        tail -n 60 "$folder/log"
        exit 1
    fi
    echo "${target##*_}: $(tail -n 1 "$folder/log")"
done
