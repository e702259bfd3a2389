# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The module for each guest kernel, the programs that run there, and the module's linters.

GUESTS := 6.1 6.12
MODULE_SOURCES := Kbuild $(wildcard kmod/*.[ch] kmod/*/*.h bpf/filter/*.h)
guest_kernel = $(shell tests/vm/kernel $(1))

$(BUILD)/module/%/bloomwall.ko: $(MODULE_SOURCES)
	$(call kbuild,$(call guest_kernel,$*)/headers,$(@D),KCFLAGS=-Werror)
	@touch $@

.PHONY: lint-module checkpatch
lint-module: checkpatch $(GUESTS:%=sparse-module-%)

sparse-module-%:
	$(call kbuild,$(call guest_kernel,$*)/headers,$(BUILD)/module/$*,C=2 CF=-Wsparse-error)

# Supporting two kernels takes one test of the version, which code in the kernel's tree never has.
checkpatch:
	$(call guest_kernel,scripts)/scripts/checkpatch.pl --no-tree --terse --no-summary \
		--show-types --ignore LINUX_VERSION_CODE --file $(filter kmod/%,$(MODULE_SOURCES))
