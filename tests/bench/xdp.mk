# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The programs that time XDP.

XDP_BENCH := $(BUILD)/tests/bench/xdp
BENCH_NEEDS += $(addprefix $(XDP_BENCH)/,costs flood race.bpf.o)

BW_CPPFLAGS += -DXDP_TOOLS_OBJECTS='"/usr/lib/$(MULTIARCH)/bpf"'

$(addprefix $(XDP_BENCH)/,costs flood): %: %.o $(XDP_BENCH)/rig.o $(XDP_BENCH)/traffic.o \
		$(BUILD)/tests/bench/lookups/race.o $(CORE)
	$(LINK) $^ $(BW_LIBS) -o $@
