#!/bin/bash
# Runs every static check, and fails if any did. clang-tidy needs a configured build/.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
python=tools/python.sh
status=0

check() {
    echo "lint: $1"
    "${@:2}" || { echo "lint: $1 FAILED"; status=1; }
}

# usage: on_files PATTERN... -- COMMAND...
on_files() {
    local patterns=()
    while [ "$1" != -- ]; do patterns+=("$1"); shift; done
    git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" | xargs -0 -r "${@:2}"
}

tidy() {
    "$python" -c 'import json, sys; print(*{c["file"] for c in json.load(sys.stdin)}, sep="\n")' \
        <build/compile_commands.json | grep -v "^$PWD/build/" |
        xargs -d '\n' -r -P "$(nproc)" -n 4 clang-tidy -p build --quiet 2>&1 |
        sed '/ warnings\? generated\.$/d'
}

csharp() {
    local part
    for part in Runtime MSTest NUnit Xunit2 Xunit3; do
        dotnet build tools/csharp --artifacts-path "build/csharp/$part" "-p:Part=$part" \
            --verbosity quiet || return
    done
}

check layers "$python" tools/layers.py src
check clang-format on_files '*.[ch]' ':!tests/projects' ':!tests/data' -- clang-format --dry-run -Werror
runtime=src/mutation/schemata/native/runtime.inc
check "clang-format (runtime)" clang-format --dry-run -Werror "${runtime%/*}"/*.inc
check "clang-tidy (runtime)" clang-tidy --quiet "$runtime" -- \
    -x c -std=c89 -Wall -Wextra -DPROCTOR_STRAND_COUNT=1 '-DPROCTOR_STRAYS=""'
check ruff ruff check --quiet
check "ruff format" ruff format --quiet --diff
check mypy on_files '*.py' ':!tests' ':!*/test_*.py' ':!tools/package' -- mypy --no-error-summary
check "mypy (package)" mypy --no-error-summary tools/package
check eslint on_files '*.js' '*.[cm]js' ':!tests/data' -- eslint --config tools/eslint.config.mjs
check prettier on_files '*.js' '*.[cm]js' 'src/*.css' 'src/*.html' ':!tests/data' -- prettier --print-width 100 --check --log-level warn
check tsc tsc --project tools
check "tsc (page)" tsc --project tools/tsconfig.page.json
check "dotnet format" dotnet format whitespace --folder --verify-no-changes . --include src tests/projects/schemata
check "dotnet build" csharp
check shellcheck on_files 'tools/*.sh' 'tests/packages/*.sh' 'tests/windows/*.sh' .ci/run -- shellcheck --external-sources --exclude=SC2317
check clang-tidy tidy
exit $status
