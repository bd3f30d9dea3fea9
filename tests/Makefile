# SPDX-License-Identifier: GPL-2.0
# The tests, linters, benchmarks and demo, and the packages that each needs: see
# docs/testing.md. The top-level Makefile includes this, and paths are relative to that.

# The stock kernels that the module is built for. "make test" runs every guest test on MAIN,
# and those marked "smoke" on each of SMOKE. "make test-full" runs every test on each of FULL.
SERIES := 6.1 6.12
MAIN := 6.12
SMOKE := 6.1 6.12-probe newest 6.1-arm64
FULL := $(SERIES) $(SERIES:%=%-probe) $(SERIES:%=%-cloud) 6.12-debug 6.12-debug-probe \
	newest 6.1-arm64 6.12-arm64 5.10 6.12-rt 6.12-clang-rt

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/provcap
KERNELS := $(CACHE)/kernels
# Only Debian's own Python sees the modules that apt installs.
PYTHON := PYTHONPATH=tests/vm:tests/host:tests/tools:tests/story PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# "make needs-TARGET" installs what TARGET needs, which is these lists of tests/tools/packages.
LISTS.build := build libraries
LISTS.deb := $(LISTS.build) deb
LISTS.demo := $(LISTS.build) kernels guest
LISTS.rig := $(LISTS.demo) guest-programs
LISTS.lint := $(LISTS.build) kernels guest-programs lint
LISTS.test-quick := $(LISTS.build) test-quick
LISTS.test := $(LISTS.rig) test-quick test filesystems protocols docker logins arm64
LISTS.test-full := $(LISTS.test) deb test-full
LISTS.story := $(LISTS.test) story
LISTS.scale := $(LISTS.build) scale
LISTS.workloads := $(LISTS.rig) workloads
LISTS.services := $(LISTS.workloads) services
LISTS.bench := $(LISTS.services) bench

needs-%:
	@tests/tools/install-packages $(or $(LISTS.$*),$(error No lists of packages for $*))

# The headers of the running kernel are wanted only if no others were named.
deps:
	@tests/tools/install-packages $(LISTS.build)
ifeq ($(origin KDIR),file)
	@[ -f "$(KDIR)/Makefile" ] || tests/tools/install-packages running-kernel || \
		echo "The running kernel's headers were not installed. 'make programs' and" \
			"'make deb' work without them; for the module, give KDIR=HEADERS." >&2
endif

# Each target below installs first, and leaves the rest to a second make. So even under -j,
# nothing is built before its tools are there.
build = $(MAKE) -s $(JOBS) $(1) >/dev/null
unpack-kernels = for series in $(1); do \
	tests/tools/unpack-kernel $$series "$(KERNELS)/$$series" || exit; done

# Only these parts of the kernels' source are unpacked.
sources:
	@for series in $(SERIES); do \
		tests/tools/unpack-source $$series "$(CACHE)/sources/$$series" \
			arch/x86/kernel/cpu/sgx fs/9p net/9p || exit; \
	done

cloud-kernels: sources
	@$(call unpack-kernels,$(SERIES:%=%-cloud))
	@for series in $(SERIES); do \
		tests/tools/add-9p "$(KERNELS)/$$series-cloud" "$(CACHE)/sources/$$series" || exit; \
	done
	+@$(call build,$(SERIES:%=module-%-cloud) $(SERIES:%=sgx-%-cloud))

debug-kernel: sources
	@tests/tools/build-debug-kernel "$(KERNELS)/6.12-debug" gcc debug.config
	+@$(call build,module-6.12-debug sgx-6.12-debug)

clang-rt-kernel:
	@tests/tools/build-debug-kernel "$(KERNELS)/6.12-clang-rt" clang-16 debug.config clang-rt.config
	+@$(call build,module-6.12-clang-rt)

# Debian's ClickHouse is old, so the fleet's SQL is also run on its makers' current engine.
chdb:
	@[ -d "$(CACHE)/chdb/node_modules/chdb" ] || npm install --prefix "$(CACHE)/chdb" chdb

herd:
	@tests/tools/unpack-herd "$(CACHE)/herd"

opensearch:
	@[ -d "$(CACHE)/opensearch" ] || micromamba create -y -p "$(CACHE)/opensearch" -c conda-forge opensearch

# The kernels, modules and programs that guests run.
rig: needs-rig
	@$(call unpack-kernels,$(SERIES))
	@echo "Building provcap, and its module for Linux $(subst $() , and ,$(SERIES))"
	+@$(call build,programs guest-programs $(SERIES:%=module-%))

# The newest kernel's headers need the compiler and the C library of Debian 13.
make-for.newest := tests/tools/in-trixie make
make-for.5.10 := make CC=gcc
make-for.6.12-clang-rt := make CC=clang-16
make-for.6.1-arm64 := make CROSS_COMPILE=aarch64-linux-gnu-

# "make kernel-SERIES" unpacks one of Debian's kernels, and builds all that its guests need.
kernel-%:
	@$(call unpack-kernels,$*)
	@$(if $(filter newest,$*),tests/tools/in-trixie --make)
	+@$(call build,module-$*)
	@$(if $(findstring arm64,$*),$(MAKE) arm64-programs)

ARM64_ROOT := $(CACHE)/arm64

arm64-programs:
	@tests/tools/unpack-arm64-root "$(ARM64_ROOT)" libraries guest-programs arm64-guest workloads
	+@PKG_CONFIG_SYSROOT_DIR="$(ARM64_ROOT)" \
		PKG_CONFIG_LIBDIR="$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(ARM64_ROOT)/usr/share/pkgconfig" \
		$(call build,BUILD=$(BUILD)/arm64 AR=aarch64-linux-gnu-ar \
			CC="aarch64-linux-gnu-gcc --sysroot=$(ARM64_ROOT)" programs portable-guest-programs)

newest-sgx:
	@tests/tools/unpack-source newest "$(CACHE)/sources/newest" arch/x86/kernel/cpu/sgx
	+@$(call build,sgx-newest)

module-%:
	+$(call kbuild,"$(KERNELS)/$*/headers",$(BUILD)/kernels/$*,,$(make-for.$*))

# Builds the kernel's own SGX driver, from its unpacked source, on the CPU model of tests/sgx.
sgx-%:
	@mkdir -p $(BUILD)/kernels/$*/sgx
	@cp -u tests/sgx/Kbuild tests/sgx/model.[ch] \
		"$(CACHE)/sources/$(firstword $(subst -, ,$*))"/arch/x86/kernel/cpu/sgx/*.[ch] \
		$(BUILD)/kernels/$*/sgx
	@$(or $(make-for.$*),$(MAKE)) -s -C "$(KERNELS)/$*/headers" M="$(abspath $(BUILD))/kernels/$*/sgx" \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules

GUEST_SOURCES := $(filter-out %/legacy.c,$(wildcard tests/vm/programs/*.c))
HOST_PROGRAMS := $(addprefix $(BUILD)/,synthesize rewrite multiply)
TEST_CFLAGS := -std=gnu11 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE -Iinclude

portable-guest-programs: $(GUEST_SOURCES:tests/vm/programs/%.c=$(BUILD)/guest/%) \
	$(addprefix $(BUILD)/guest/,channels select-shim.so manual-example window)

guest-programs: portable-guest-programs $(addprefix $(BUILD)/guest/,legacy-32 legacy-64) \
	$(HOST_PROGRAMS) $(BUILD)/tally

$(BUILD)/guest/%: tests/vm/programs/%.c $(wildcard tests/vm/programs/*.h include/*/*.h)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -O2 -static -pthread -o $@ $< -luring

$(BUILD)/guest/channels: $(wildcard tests/vm/programs/channels/*) tests/vm/programs/must.h
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -O2 -static -o $@ $(filter %.c,$^) -luring

$(BUILD)/guest/legacy-%: tests/vm/programs/legacy.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -m$* -O1 -static -nostdlib -fno-pic -e start \
		-I/usr/include/x86_64-linux-gnu -o $@ $<

$(BUILD)/guest/manual-example: docs/man/provcap.4 $(wildcard include/*/*.h)
	@mkdir -p $(@D)
	sed -e '1,/^\.Bd/d' -e '/^\.Ed/,$$d' -e 's/\\e/\\/g' $< | \
		$(CC) $(TEST_CFLAGS) -Werror -O2 -static -x c -o $@ -

$(BUILD)/guest/select-shim.so: tests/bench/select-shim.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -O2 -shared -fPIC -o $@ $<

# Test programs that are linked with the library.
$(BUILD)/synthesize: $(call objects,tests/host/synthesize.c)
$(BUILD)/tally: $(call objects,tests/host/tally.c)
$(BUILD)/rewrite: $(call objects,tests/host/rewrite.c)
$(BUILD)/guest/window: $(call objects,tests/bench/window.c)
$(BUILD)/seeds: $(call objects,tests/fuzz/seeds.c)
$(BUILD)/contention: $(call objects,tests/bench/contention.c)
$(BUILD)/downgrade: $(call objects,tests/bench/downgrade.c)
$(BUILD)/multiply: $(call objects,tests/bench/multiply.c)
$(addprefix $(BUILD)/,synthesize tally guest/window seeds contention downgrade multiply rewrite): \
		$(BUILD)/libprovcap.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(USER_LIBS)

# The unit tests, and the provcap that tests run on the host, are built with sanitizers.
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_SOURCES := $(wildcard tests/unit/*.c)

sanitized:
	@$(MAKE) -s $(JOBS) BUILD=$(BUILD)/sanitized CFLAGS="$(SANITIZE)" \
		programs $(BUILD)/sanitized/unit-tests >/dev/null

$(BUILD)/unit-tests: $(call objects,$(UNIT_SOURCES)) $(BUILD)/libprovcap.a
	$(CC) $(CFLAGS) -o $@ $^ $(USER_LIBS) $(shell pkg-config --libs check)

threads:
	@$(MAKE) -s $(JOBS) BUILD=$(BUILD)/threads CFLAGS="-O1 -g -fsanitize=thread" CC=clang \
		$(BUILD)/threads/unit-tests >/dev/null

FUZZERS := record graph journal policy rules container ssa

fuzzers:
	@$(MAKE) -s $(JOBS) BUILD=$(BUILD)/fuzz CFLAGS="$(SANITIZE) -fsanitize=fuzzer-no-link" \
		CC=clang $(addprefix $(BUILD)/fuzz/,$(FUZZERS) seeds) >/dev/null

$(BUILD)/container: LDFLAGS += -Wl,--wrap=open
$(FUZZERS:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/objects/tests/fuzz/%.o \
		$(call objects,tests/fuzz/fuzz.c) $(BUILD)/libprovcap.a
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(USER_LIBS)

-include $(wildcard $(BUILD)/objects/tests/*/*.d)

# T picks tests by name, and K the kernels to run them on: make test T=test_exec_of_script K=6.1
PYTEST = $(PYTHON) -m pytest -c tests/pytest.ini $(if $(T),-k "$(T)")
HOST_TESTS := tests/unit tests/host tests/compat
ALL_TESTS := tests/vm $(HOST_TESTS) tests/model tests/fuzz

test-quick: needs-test-quick
	@echo "Building provcap, with and without sanitizers"
	+@$(call build,programs $(HOST_PROGRAMS) sanitized)
	@$(PYTEST) -m "not full and not heavy" $(HOST_TESTS)

# Earlier releases are built once, from git history, for the tests in tests/compat.
releases:
	@$(PYTHON) tests/tools/releases.py $(or $(K),$(MAIN))

test-rig: needs-test
	@$(MAKE) rig sources $(if $(filter newest,$(K)),kernel-newest newest-sgx) \
		$(addprefix kernel-,$(filter newest 5.10 6.12-rt %-arm64,$(or $(K),$(SMOKE))))
	@$(MAKE) releases
	@echo "Building the SGX model, the fuzzers, and provcap with sanitizers"
	+@$(call build,$(SERIES:%=sgx-%) sanitized threads fuzzers)

test: test-rig
	@$(PYTEST) -m "not full" $(ALL_TESTS) $(addprefix --kernel=,$(or $(K),$(MAIN))) \
		$(if $(K),,$(SMOKE:%=--smoke-kernel=%))

test-full: needs-test-full
	@$(MAKE) test-rig K="$(or $(K),$(FULL))"
	@$(MAKE) chdb herd opensearch $(if $(findstring -cloud,$(or $(K),$(FULL))),cloud-kernels) \
		$(if $(findstring -debug,$(or $(K),$(FULL))),debug-kernel) \
		$(if $(findstring -clang-rt,$(or $(K),$(FULL))),clang-rt-kernel)
	@$(PYTEST) $(ALL_TESTS) $(addprefix --kernel=,$(or $(K),$(FULL)))

demo: needs-demo
	@$(call unpack-kernels,$(MAIN))
	@echo "Building provcap, and its module for Linux $(MAIN)"
	+@$(call build,programs module-$(MAIN))
	@$(PYTHON) tests/story/demo.py $(MAIN) $(BUILD)/demo-journal

# $(call bench,SCRIPT,MORE ARGUMENTS) runs a script on each kernel.
bench = for series in $(or $(K),$(SERIES)); do \
	$(PYTHON) tests/bench/$(1).py $$series $(2) || exit; done

peers: needs-bench
	@$(MAKE) rig
	@for series in $(SERIES); do \
		tests/bench/peers "$(KERNELS)/$$series" "$(CACHE)/packages" \
			"$(KERNELS)/$$series/peers" || exit; \
	done

bench: peers
	+@$(call build,$(BUILD)/contention)
	@$(call bench,compare)
	@[ ! -e $(BUILD)/compare-6.1.txt ] || gnuplot tests/bench/plot.gnuplot >$(BUILD)/cost.svg
	@$(call bench,services)
	@$(call bench,costs)
	@$(call bench,wall)
	@$(BUILD)/contention

# W picks workloads by name.
bench-services bench-hotspots: bench-%: needs-services
	@$(MAKE) rig
	@$(call bench,$*,$(W))

# N is the number of operations of each kind, which is 50,000 by default.
bench-full: needs-workloads
	@$(MAKE) rig
	@$(call bench,wall,full $(N))

bench-latency: needs-workloads
	@$(MAKE) rig
	@$(call bench,latency)

bench-preemption: needs-workloads
	@$(MAKE) rig kernel-6.12-rt
	@$(PYTHON) tests/bench/preemption.py 6.12-rt

# S picks scenarios by name.
bench-story: needs-story
	@$(MAKE) rig
	@rm -rf $(BUILD)/story
	@$(PYTHON) tests/story/measure.py $(or $(K),$(MAIN)) $(BUILD)/story $(S)

# SOURCE is the recording that is multiplied, and MILLIONS the numbers of records.
bench-scale: needs-scale
	+@$(call build,programs $(HOST_PROGRAMS) $(BUILD)/downgrade)
	@$(PYTHON) tests/tools/releases.py
	@$(PYTHON) tests/bench/scale.py $(or $(SOURCE),tests/story/journals/authorized-keys) \
		$(or $(MILLIONS),10 100)

# RULES are folders of Sigma rules, which are used beside the shipped ones.
bench-detect: needs-scale
	@$(MAKE) rig
	@$(PYTHON) tests/bench/detect.py $(or $(K),$(MAIN)) \
		$(or $(SOURCE),tests/story/journals/authorized-keys) $(RULES)

fixtures: rig
	@$(if $(RELEASE),$(MAKE) releases)
	@$(PYTHON) tests/tools/fixtures.py $(RELEASE)

reference:
	@$(PYTHON) tests/tools/reference.py >docs/events.md

C_FILES = $(shell find include module userspace tests -name '*.[ch]')
SHELL_FILES = .ci/run $(shell grep -rlE '^(\#!/bin/(ba)?sh|\# shellcheck shell)' module tests userspace)
TEST_SOURCES = $(shell find tests -name '*.c' ! -path 'tests/sgx/*')

lint: needs-lint
	@$(call unpack-kernels,$(SERIES))
	@$(MAKE) $(JOBS) -O lint-format lint-scripts lint-types $(SERIES:%=lint-module-%) \
		$(addprefix tidy/,$(USER_SOURCES) $(TEST_SOURCES))
	@echo "Lint and type checks passed"

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-scripts:
	@shellcheck -x $(SHELL_FILES)
	@NODE_PATH=/usr/share/nodejs eslint -f unix userspace/render/page.js
	@mandoc -T lint -W warning docs/man/*
	@$(PYTHON) -m flake8 --max-line-length 100 tests

lint-types:
	@$(MAKE) -s BUILD=$(BUILD)/strict CFLAGS="-O2 -Werror" programs >/dev/null
	@tests/tools/check-arrows $(USER_SOURCES:%.c=$(BUILD)/strict/objects/%.o)
	@$(PYTHON) -m mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy \
		tests/vm/machine.py tests/vm/guests.py tests/host/story.py tests/story tests/bench tests/tools

$(SERIES:%=lint-module-%): lint-module-%:
	+$(call kbuild,"$(KERNELS)/$*/headers",$(BUILD)/strict/$*,W=1 KCFLAGS=-Werror \
		C=2 CHECK="$(CURDIR)/tests/tools/sparse-strict")
	@cd $(BUILD)/strict/$*/module && xargs "$(CURDIR)/tests/tools/check-arrows" <provcap.mod

tidy/%:
	@clang-tidy --quiet $* -- $(USER_CFLAGS) -Iuserspace/api -Werror -fno-caret-diagnostics

format:
	clang-format -i $(C_FILES)

.PHONY: chdb herd opensearch deps sources cloud-kernels debug-kernel clang-rt-kernel newest-sgx \
	arm64-programs portable-guest-programs rig guest-programs sanitized threads fuzzers \
	releases test-quick test-rig test test-full demo peers bench bench-full bench-latency \
	bench-services bench-hotspots bench-preemption bench-story bench-scale bench-detect fixtures reference lint lint-format lint-scripts lint-types format \
	$(SERIES:%=lint-module-%)
