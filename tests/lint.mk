# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# `make lint`: format, clang-tidy and shellcheck on all code; sparse and the order of includes on the
# source.

LINTED := bpf kmod userspace tests
C_FILES = $(shell find $(LINTED) -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^(.!/(usr/)?bin/(env |busybox )?(ba|da)?(sh|ts)|. shellcheck shell)' \
	.ci debian packaging $(LINTED) --exclude='*.mk')
# clang cannot read a kernel's headers with gcc's flags; checkpatch and sparse cover the module.
TIDY_FILES = $(filter-out kmod/%,$(filter %.c,$(C_FILES)))
# sparse cannot read the vector intrinsics.
SPARSE_FILES = $(filter-out userspace/client/avx%,$(filter userspace/%.c,$(C_FILES)))

.PHONY: lint lint-all lint-format lint-shell lint-includes
lint:
	tests/install-packages Build Test Lint Bench
	$(MAKE) $(JOBS) --silent lint-all

lint-all: lint-format lint-shell lint-includes lint-module $(TIDY_FILES:%=$(BUILD)/lint/%.tidy) \
	$(SPARSE_FILES:%=$(BUILD)/lint/%.sparse)

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	shellcheck --external-sources $(SHELL_FILES)

lint-includes:
	tests/includes

$(BUILD)/lint/%.bpf.c.tidy: %.bpf.c
	clang-tidy --quiet $< -- $(BPF_FLAGS) -fno-caret-diagnostics

$(BUILD)/lint/%.tidy: %
	clang-tidy --quiet $< -- $(BW_CPPFLAGS) -Iuserspace/client -fno-caret-diagnostics

$(BUILD)/lint/%.sparse: %
	sparse -Wsparse-error -Wno-universal-initializer -D__STDC_NO_VLA__ -include tests/sparse.h \
		-Iuserspace/client $(filter-out -std=%,$(BW_CPPFLAGS)) $<
