# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# `make test` runs these briefly. `make test-soak` runs them and the model's tests at full length.

SOAK_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/soak/*_test.c))
SUITES += $(SOAK_TESTS)
TEST_NEEDS += $(SOAK_TESTS)

# Only in a guest does nothing else move the kernel's own count of its memory.
.PHONY: test-soak
test-soak: export BLOOMWALL_TEST_SOAK := 1
test-soak:
	tests/install-packages Build Demo Test
	$(MAKE) $(JOBS) --silent all $(SOAK_TESTS) $(XDP_TESTS) $(BUILD)/tests/unit/live_table_test
	BUILD=$(BUILD) tests/run $(XDP_TESTS) $(BUILD)/tests/unit/live_table_test $(SOAK_TESTS) \
		tests/soak/limits.bats
	BUILD=$(BUILD) BLOOMWALL_TEST_SMALL= BLOOMWALL_VM_SECONDS=3600 \
		tests/vm/boot 6.12 tests/run $(BUILD)/tests/soak/memory_test
