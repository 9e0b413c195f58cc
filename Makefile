# make          build the library, the tests and the examples; programs land in build/bin
# make run      compress a directory with pooled contexts and buffers (ARGS=DIR)
# make top      build tarn-top, and list the programs that it can watch (ARGS=PID watches one)
# make test     run the tests (ARGS go to ctest; SANITIZE=address,undefined or SANITIZE=thread)
# make cross    run the tests on musl, i686, aarch64, windows and windows-dll (TARGETS=... picks)
# make soak     run random programs, plain and under the sanitizers (MINUTES=30 in all)
# make fuzz     fuzz the parsers (FUZZ_SECONDS=60 each)
# make coverage run the tests, and report the lines of src/ that they reach
# make bench    run the benchmarks (ARGS go to them)
# make routes   use tarn from outside, by each route that the manual gives (ARGS=... picks)
# make package  build a .deb and a source archive, in build/package (make archive: only that)
# make docs     generate the reference, in build/docs/html
# make model    model-check the library, and its seeded bugs (ARGS=--quick, or names)
# make lint     check format, clang-tidy and warnings (FILES=... for only those files)
# make format   format the code (FILES=... likewise)
# make clean    remove everything built
#
# Each installs the packages that it lacks, from scripts/packages.txt.
# CMAKE_ARGS go to CMake. WERROR=ON makes warnings errors.

comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
WERROR ?= OFF
MINUTES ?= 30
FUZZ_SECONDS ?= 60
export ARGS # The bench target reads it.

configure = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING \
	-DTARN_SANITIZE=$(SANITIZE) -DTARN_WERROR=$(WERROR) $(CMAKE_ARGS)

.PHONY: all run top test cross soak bench model lint format clean
.PHONY: fuzz coverage routes package archive docs
.NOTPARALLEL:

all: need-build need-uv need-top need-examples
	@$(configure) -DTARN_BENCH=OFF -DTARN_UV=ON
	@cmake --build $(BUILD)

run: need-build
	@$(configure) -DTARN_BENCH=OFF -DTARN_UV=OFF
	@cmake --build $(BUILD) --target pack
	$(BUILD)/bin/pack $(ARGS)

top: need-build need-top
	@$(configure) -DTARN_BENCH=OFF
	@cmake --build $(BUILD) --target tarn-top
	$(BUILD)/bin/tarn-top $(ARGS)

test: need-test all
	@scripts/unpack promtool promtool prometheus
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --timeout 120 -j $$(nproc) $(ARGS)

cross: need-build
	@scripts/cross $(TARGETS)

soak:
	@$(MAKE) -s build-test_stress_programs SANITIZE=
	@$(MAKE) -s build-test_stress_programs SANITIZE=address,undefined
	@$(MAKE) -s build-test_stress_programs SANITIZE=thread
	@scripts/soak $(MINUTES) $(addsuffix /bin/test_stress_programs,build build/address-undefined build/thread)

fuzz: need-top need-fuzz
	@CC=clang CXX=clang++ $(MAKE) -s build-fuzzers BUILD=build/fuzz \
		SANITIZE=fuzzer-no-link,address,undefined
	@scripts/fuzz build/fuzz $(FUZZ_SECONDS)

# The counters keep plugins from unloading, and make single-stepping slow. A fork in the middle of
# another thread's function can leave a branch with a negative count, which gcovr has to pass over.
coverage: need-coverage
	@rm -rf build/coverage
	@CFLAGS='--coverage -fprofile-update=atomic -DUNDER_COVERAGE' LDFLAGS=--coverage \
		$(MAKE) -s test BUILD=build/coverage CMAKE_ARGS=-DCMAKE_BUILD_TYPE=Debug \
		ARGS="--timeout 900 -R '^(pool|task|sync|inspect|checked|stress)_' \
		-E 'plugin|freezing|takeover'"
	gcovr --filter src/ --gcov-ignore-parse-errors --fail-under-line 95 build/coverage

# To Ninja, plain "bench" is the program bin/bench, not the target that runs it.
bench: need-build need-uv need-bench
	@$(configure) -DTARN_BENCH=ON -DTARN_UV=ON
	@cmake --build $(BUILD) --target bench/bench

routes: need-build need-uv need-top need-package need-routes
	@tests/routes/run $(BUILD)/routes $(ARGS)

version = $(shell scripts/version)

package: archive need-build need-uv need-top need-package
	@cmake -S . -B $(BUILD)/package -G Ninja --log-level=WARNING -DCMAKE_INSTALL_PREFIX=/usr \
		-DTARN_SHARED=ON -DTARN_TESTS=OFF -DTARN_EXAMPLES=OFF $(CMAKE_ARGS)
	@cmake --build $(BUILD)/package --target package

archive:
	@mkdir -p $(BUILD)/package
	tar -czf $(BUILD)/package/tarn-$(version).tar.gz --transform='s,^,tarn-$(version)/,S' \
		--owner=0 --group=0 --numeric-owner --sort=name .ci .clang-* .gitignore \
		$(filter-out build build-% compile_commands.json $(BUILD),$(wildcard *))

docs: need-docs
	@mkdir -p $(BUILD)/docs
	TARN_VERSION=$(version) TARN_DOCS=$(BUILD)/docs doxygen docs/Doxyfile

model: need-build need-model
	@CC=clang CXX=clang++ cmake -S . -B $(BUILD)/model -G Ninja --log-level=WARNING \
		-DTARN_WERROR=$(WERROR) -DTARN_MODEL=ON -DTARN_TESTS=OFF -DTARN_EXAMPLES=OFF \
		-DTARN_TOOLS=OFF -DTARN_UV=OFF
	@cmake --build $(BUILD)/model --target model/all
	$(BUILD)/model/bin/model $(ARGS)

lint: need-build need-uv need-top need-bench need-model need-lint need-examples
	@scripts/layers
	@scripts/lint $(FILES)

format: need-lint
	@scripts/lint --format $(FILES)

clean:
	rm -rf build

build-%: need-build
	@$(configure) -DTARN_BENCH=OFF -DTARN_UV=OFF
	@cmake --build $(BUILD) --target $*

need-%:
	@scripts/need $*
