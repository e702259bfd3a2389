# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The module for each guest kernel, the programs that run there, and the module's linters.

GUESTS := 6.1 6.12
MODULE_SOURCES := Kbuild $(wildcard kmod/*.[ch] kmod/*/*.h bpf/filter/*.h)
guest_kernel = $(shell tests/vm/kernel $(1))
VM_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/vm/*_test.c))
DEBUG_TESTS := $(patsubst %,$(BUILD)/tests/vm/%_test,\
	debug/stress abuse layouts refusal lifetime debug/fault)

LONG_SUITES += tests/vm/guests
GUEST_NEEDS += all $(BUILD)/doorman $(XDP_TESTS) $(VM_TESTS) $(BUILD)/tests/vm/verdicts.bpf.o
TEST_NEEDS += $(GUEST_NEEDS) $(GUESTS:%=$(BUILD)/module/%/bloomwall.ko)

$(BUILD)/module/%/bloomwall.ko: $(MODULE_SOURCES)
	$(call kbuild,$(call guest_kernel,$*)/headers,$(@D),KCFLAGS=-Werror $(KBUILD_OPTIONS))
	@touch $@

.PHONY: test-debug
test-debug:
	tests/install-packages Build Demo Test Debug
	$(MAKE) $(JOBS) --silent all $(DEBUG_TESTS) $(BUILD)/module/debug/bloomwall.ko
	BUILD=$(BUILD) BLOOMWALL_VM_SECONDS=3600 BLOOMWALL_VM_OPTIONS=panic_on_warn=1 \
		tests/vm/boot debug tests/run $(DEBUG_TESTS) tests/vm/debug/checkers

.PHONY: lint-module checkpatch
lint-module: checkpatch $(GUESTS:%=sparse-module-%)

sparse-module-%:
	$(call kbuild,$(call guest_kernel,$*)/headers,$(BUILD)/module/$*,C=2 CF=-Wsparse-error)

# Supporting two kernels takes one test of the version, which code in the kernel's tree never has.
# kmod/keys/ and kmod/batch/ are the library's too, and cannot use the kernel's macros.
checkpatch:
	$(call guest_kernel,scripts)/scripts/checkpatch.pl --no-tree --terse --no-summary \
		--show-types --ignore LINUX_VERSION_CODE --file $(wildcard kmod/*.[ch] kmod/uapi/*.h)
