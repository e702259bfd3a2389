# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# What plays both ends of the exchanges across a router.

PROBE := $(BUILD)/tests/cli/probe
GUEST_NEEDS += $(PROBE)
programs test-needs: $(PROBE)

$(PROBE): $(PROBE).o
	$(LINK) $^ -o $@

programs test-needs: $(BUILD)/tests/cli/nat.bpf.o
