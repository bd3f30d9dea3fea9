# SPDX-License-Identifier: GPL-2.0
# Included by the top-level Makefile; paths are relative to that.

SERIES := 6.1 6.12
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/provcap
KERNELS := $(CACHE)/kernels
# Debian's own, which sees the packages that "make deps" installs.
PYTHON := PYTHONPATH=tests/vm:tests/tools PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

deps:
	@tests/tools/install-packages
	@for series in $(SERIES); do \
		tests/tools/unpack-kernel $$series "$(KERNELS)/$$series" || exit; \
	done

full-deps: deps
	@tests/tools/install-packages packages-full.txt

# Only these parts of the kernels' source are unpacked.
sources: deps
	@for series in $(SERIES); do \
		tests/tools/unpack-source $$series "$(CACHE)/sources/$$series" \
			arch/x86/kernel/cpu/sgx fs/9p net/9p || exit; \
	done

cloud-kernels: sources
	@for series in $(SERIES); do \
		tests/tools/unpack-kernel $$series-cloud "$(KERNELS)/$$series-cloud" && \
		tests/tools/add-9p "$(KERNELS)/$$series-cloud" "$(CACHE)/sources/$$series" || exit; \
	done
	@$(MAKE) -s $(JOBS) $(SERIES:%=module-%-cloud) $(SERIES:%=sgx-%-cloud) >/dev/null

debug-kernel: full-deps sources
	@tests/tools/build-debug-kernel "$(KERNELS)/6.12-debug"
	@$(MAKE) -s $(JOBS) module-6.12-debug sgx-6.12-debug >/dev/null

# Everything that a guest needs. A second make runs only after deps is done.
rig: deps
	@echo "Building provcap, and its module for Linux $(subst $() , and ,$(SERIES))"
	@$(MAKE) -s $(JOBS) programs guest-programs $(SERIES:%=module-%) >/dev/null

module-%:
	+$(call kbuild,"$(KERNELS)/$*/headers",$(BUILD)/kernels/$*)

# The kernel's own SGX driver, over tests/sgx. None of its source is kept here.
sgx-%:
	@mkdir -p $(BUILD)/kernels/$*/sgx
	@cp -u tests/sgx/Kbuild tests/sgx/model.[ch] \
		"$(CACHE)/sources/$(firstword $(subst -, ,$*))"/arch/x86/kernel/cpu/sgx/*.[ch] \
		$(BUILD)/kernels/$*/sgx
	@$(MAKE) -s -C "$(KERNELS)/$*/headers" M="$(abspath $(BUILD))/kernels/$*/sgx" \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules

GUEST_SOURCES := $(filter-out %/legacy.c,$(wildcard tests/vm/programs/*.c))
TEST_CFLAGS := -std=gnu11 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE -Iinclude

guest-programs: $(GUEST_SOURCES:tests/vm/programs/%.c=$(BUILD)/guest/%) \
	$(addprefix $(BUILD)/guest/,channels legacy-32 legacy-64 select-shim.so manual-example window) \
	$(BUILD)/synthesize $(BUILD)/tally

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
$(BUILD)/guest/window: $(call objects,tests/bench/window.c)
$(BUILD)/seeds: $(call objects,tests/fuzz/seeds.c)
$(BUILD)/contention: $(call objects,tests/bench/contention.c)
$(addprefix $(BUILD)/,synthesize tally guest/window seeds contention): $(BUILD)/libprovcap.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(USER_LIBS)

# The unit tests, and a provcap for reading the guests' journals, with sanitizers.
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

FUZZERS := record graph journal policy container ssa

fuzzers:
	@$(MAKE) -s $(JOBS) BUILD=$(BUILD)/fuzz CFLAGS="$(SANITIZE) -fsanitize=fuzzer-no-link" \
		CC=clang $(addprefix $(BUILD)/fuzz/,$(FUZZERS) seeds) >/dev/null

$(BUILD)/container: LDFLAGS += -Wl,--wrap=open
$(FUZZERS:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/objects/tests/fuzz/%.o \
		$(call objects,tests/fuzz/fuzz.c) $(BUILD)/libprovcap.a
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(USER_LIBS)

-include $(wildcard $(BUILD)/objects/tests/*/*.d)

# T picks tests by name, and K kernels: make test T=test_exec_of_script K=6.12
pytest = $(PYTHON) -m pytest -c tests/pytest.ini $(if $(T),-k "$(T)") \
	$(addprefix --kernel=,$(or $(K),$(1))) tests/vm tests/unit tests/host tests/model tests/fuzz

servers: deps
	@tests/tools/unpack-packages "$(CACHE)/packages" prometheus clickhouse-server \
		postgresql-15 postgresql-client-15

test-rig: rig servers sources
	@$(MAKE) -s $(JOBS) $(SERIES:%=sgx-%) >/dev/null
	@$(MAKE) sanitized threads fuzzers

test: test-rig
	@$(call pytest,$(SERIES)) -m "not full"

test-full: test-rig cloud-kernels debug-kernel
	@$(call pytest,$(SERIES) $(SERIES:%=%-probe) $(SERIES:%=%-cloud) 6.12-debug 6.12-debug-probe)

demo: rig
	@$(PYTHON) tests/demo/demo.py $(BUILD)/demo-journal

# $(call bench,SCRIPT,MORE ARGUMENTS) runs a script on each kernel.
bench = for series in $(or $(K),$(SERIES)); do \
	$(PYTHON) tests/bench/$(1).py $$series $(2) || exit; done

peers: rig full-deps
	@tests/tools/unpack-packages "$(CACHE)/packages" auditd falcosecurity-scap-dkms \
		lttng-modules-dkms lttng-tools sysdig
	@for series in $(SERIES); do \
		tests/bench/peers "$(KERNELS)/$$series" "$(CACHE)/packages" \
			"$(KERNELS)/$$series/peers" || exit; \
	done

bench: peers $(BUILD)/contention
	@$(call bench,compare)
	@[ ! -e $(BUILD)/compare-6.1.txt ] || gnuplot tests/bench/plot.gnuplot >$(BUILD)/cost.svg
	@$(call bench,costs)
	@$(call bench,wall)
	@$(BUILD)/contention

bench-full: rig full-deps
	@$(call bench,wall,full)

bench-latency: rig full-deps
	@$(call bench,latency)

bench-scale: rig
	@$(PYTHON) tests/bench/scale.py

fixtures: rig
	@$(PYTHON) tests/tools/fixtures.py

reference: deps
	@$(PYTHON) tests/tools/reference.py >docs/events.md

C_FILES = $(shell find include module userspace tests -name '*.[ch]')
SHELL_FILES = .ci/run $(shell grep -rlE '^(\#!/bin/(ba)?sh|\# shellcheck shell)' tests userspace)
TEST_SOURCES = $(shell find tests -name '*.c' ! -path 'tests/sgx/*')

lint: deps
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
		tests/vm/machine.py tests/demo tests/bench tests/tools

$(SERIES:%=lint-module-%): lint-module-%:
	+$(call kbuild,"$(KERNELS)/$*/headers",$(BUILD)/strict/$*,W=1 KCFLAGS=-Werror \
		C=2 CHECK="$(CURDIR)/tests/tools/sparse-strict")
	@cd $(BUILD)/strict/$*/module && xargs "$(CURDIR)/tests/tools/check-arrows" <provcap.mod

tidy/%:
	@clang-tidy --quiet $* -- $(USER_CFLAGS) -Werror -fno-caret-diagnostics

format:
	clang-format -i $(C_FILES)

.PHONY: peers bench-full bench-latency bench-scale debug-kernel \
	threads fuzzers fixtures test-rig deps rig servers guest-programs sanitized test test-full demo bench reference \
	lint lint-format lint-scripts lint-types format full-deps sources cloud-kernels \
	$(SERIES:%=lint-module-%)
