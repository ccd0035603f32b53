# make         build/proctor
# make demo    a real example
# make test    the tests; RETRIES=1 gives a failed one a second try
# make quick   those of them that take under a minute together
# make lint    format, linters, types and layers
# make bench   the benchmarks; ONLY=name picks some
# make fuzz    the readers of reports, binaries and source under libFuzzer, for FUZZ_SECONDS
# make corpus  `verify` and `coverage` on a corpus of real reports, if there is one (tools/check_corpus.py)
# make mutate  mutation testing of the judge and the journal
# make windows       build/windows/proctor.exe, cross-built with mingw-w64
# make test-windows  its tests, under Wine
# make package       every package, in build/
# make test-packages    installs and tries each
# make test-clean-root  the same in a bare Debian; needs root
#
# Each installs what it lacks (tools/install.sh). OPTIONS go to CMake.

PYTHON = tools/python.sh
RETRIES = 0
PYTEST = $(PYTHON) -m pytest --reruns $(RETRIES) -rfER
export PATH := $(PATH):$(CURDIR)/build/tools/bin:$(CURDIR)/tools/node_modules/.bin

.PHONY: all demo test quick sanitized test-sanitized lint bench fuzz corpus clean

all:
	@tools/install.sh build
	@cmake -S . -B build -G Ninja --log-level=WARNING $(OPTIONS)
	@cmake --build build

demo: all
	@tools/install.sh demo
	@$(PYTHON) examples/demo/show.py build/proctor

HEAVY_BINARY = build/proctor
test: all test-tools
	@cmake --build build --target units
	build/proctor run -p binary=$(HEAVY_BINARY) --retries $(RETRIES) --report junit=build/tests.xml

quick: all test-tools
	@cmake --build build --target units
	build/proctor run unit quick

sanitized:
	@tools/install.sh build
	@cmake -S . -B build/asan -G Ninja --log-level=WARNING -DPROCTOR_SANITIZE=ON $(OPTIONS)
	@cmake --build build/asan --target proctor units

# Without proctor, so that a proctor that passes everything cannot pass itself.
# Many tests wait for a timeout or a signal, which leaves room for one more worker than cores.
test-sanitized: sanitized test-tools
	PROCTOR_BINARY=build/asan/proctor $(PYTEST) -n $$(($$(nproc) + 1)) -m '$(MARKS)' \
		--junitxml=build/asan/tests.xml

lint: all
	@tools/install.sh lint
	@tools/lint.sh

bench: all test-tools
	@$(PYTHON) bench $(ONLY)

.PHONY: windows windows-tested test-windows
windows:
	@tools/install.sh build windows
	@tools/windows/build.sh build/windows -O2 $(OPTIONS)

# Not optimised, which takes a third of the time to build.
windows-tested:
	@tools/install.sh build windows wine
	@tools/windows/build.sh build/windows-tested -O0 $(OPTIONS)
	@cmake --build build/windows-tested --target actor
	@tests/windows/tools.sh

test-windows: all windows-tested test-tools
	$(PYTEST) tests/windows --junitxml=build/windows-tested/tests.xml

.PHONY: package test-packages test-clean-root
package: all windows
	@$(PYTHON) tools/package build build/windows/proctor.exe build

test-packages: all windows-tested test-tools
	@tools/install.sh packages
	$(PYTEST) tests/packages --junitxml=build/packages.xml

test-clean-root: package
	@tools/install.sh packages
	tests/packages/clean_root.sh build

.PHONY: mutate
mutate: all
	build/proctor mutate src/verdict --lane verdict
	build/proctor mutate src/journal --lane journal

FUZZ_SECONDS = 15
fuzz:
	@tools/install.sh build fuzz
	@cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang \
		-DPROCTOR_SANITIZE=ON -DPROCTOR_FUZZ=ON $(OPTIONS)
	@cmake --build build/fuzz --target fuzzers
	@tests/fuzz/run.sh $(FUZZ_SECONDS)

corpus: all
	@$(PYTHON) tools/check_corpus.py

clean:
	rm -rf build tools/node_modules

.PHONY: test-tools
test-tools:
	@tools/install.sh build test
