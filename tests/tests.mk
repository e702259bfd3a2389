# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# `make test` builds $(TEST_NEEDS), and runs $(LONG_SUITES) beside $(SUITES), which often wait. The
# folders' own *.mk add to all three.

TEST_SUPPORT := $(BUILD)/tests/libsupport.a
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
XDP_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/xdp/*_test.c))
SUITES += $(UNIT_TESTS) $(XDP_TESTS) $(wildcard tests/cli/*.bats)
LONG_SUITES += tests/sanitized
TEST_NEEDS += all $(UNIT_TESTS) $(XDP_TESTS) sanitized
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

$(TEST_SUPPORT): $(call objects,$(wildcard tests/support/*.c))
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(TEST_SUPPORT) $(CORE)
	$(LINK) $^ $(BW_LIBS) -lcmocka -o $@

.PHONY: test test-needs demo sanitized programs
programs: all $(UNIT_TESTS) $(XDP_TESTS)

# The BPF objects are the same in every build, so the sanitized ones take them from this one.
sanitized: $(BPF_OBJECTS)
	$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized BPF_BUILD=$(BUILD) CFLAGS='-O1 -g1' \
		SANITIZE=address,undefined programs

test:
	tests/install-packages Build Demo Test
	$(MAKE) $(JOBS) --silent test-needs
	@BUILD=$(BUILD) tests/run -j$$(($$(nproc) + 1)) $(LONG_SUITES) $(SUITES)

.SECONDEXPANSION:
test-needs: $$(TEST_NEEDS)

demo:
	@tests/install-packages Build Demo
	@$(MAKE) $(JOBS) --silent all
	@PATH=$(abspath $(BUILD)):$$PATH tests/isolate tests/demo/run
