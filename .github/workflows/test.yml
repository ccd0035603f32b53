name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      image: debian:12
      options: --privileged # The tests make namespaces and mounts.
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl git make
      - uses: actions/checkout@v4
      - run: git config --global safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: brew install cmake ninja pkgconf node glib expat json-c libyaml sqlite xxhash
      - run: npm --prefix tools/grammars ci --ignore-scripts
      - run: cmake -S . -B build -G Ninja -DPROCTOR_STATIC=OFF
      - run: cmake --build build --target proctor units
      - run: build/proctor run unit
      - run: python -m pip install pytest pytest-xdist
      - run: >-
          python -m pytest -n auto tests/e2e/test_scope.py tests/e2e/test_gauntlet.py
          tests/e2e/test_run.py tests/e2e/test_locks.py tests/e2e/test_workspace_restore.py

  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    defaults:
      run: {shell: "msys2 {0}"}
    steps:
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          install: git
          pacboy: >-
            gcc:p cmake:p ninja:p pkgconf:p nodejs:p glib2:p expat:p json-c:p libyaml:p sqlite3:p
            xxhash:p python-pytest:p python-pytest-xdist:p
      - run: npm --prefix tools/grammars ci --ignore-scripts
      - run: cmake -S . -B build/windows-tested -G Ninja
      - run: cmake --build build/windows-tested --target proctor actor test_scope
      - run: python -m pytest tests/windows
        env: {PYTHONUTF8: "1"}
