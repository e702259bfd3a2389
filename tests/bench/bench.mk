# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# `make bench` races the peers and prints the table. BENCH names the parts to run.

BENCH ?= packets approximate split veth limits egress fallback commands growth library ioctl serve feeds
XDP_BENCH := $(BUILD)/tests/bench/xdp
RACE := $(BUILD)/tests/bench/lookups/race.o
BENCH_NEEDS += all $(addprefix $(XDP_BENCH)/,costs flood limits race.bpf.o lru.bpf.o) $(BUILD)/tests/bench/made_up
BW_CPPFLAGS += -DXDP_TOOLS_OBJECTS='"/usr/lib/$(MULTIARCH)/bpf"'

$(addprefix $(XDP_BENCH)/,costs flood limits): %: %.o \
		$(addprefix $(XDP_BENCH)/,contest.o senders.o traffic.o) $(RACE) $(CORE)
	$(LINK) $^ $(BW_LIBS) -o $@

$(BUILD)/tests/bench/made_up: $(BUILD)/tests/bench/made_up.o $(RACE) $(CORE)
	$(LINK) $^ $(BW_LIBS) -o $@

$(BUILD)/tests/bench/rates: $(BUILD)/tests/bench/rates.o $(BUILD)/tests/support/rates.o $(CORE)
	$(LINK) $^ $(BW_LIBS) -o $@

.PHONY: bench bench-lookup bench-needs bench-rates bench-huge
bench:
	tests/install-packages Build Demo Test Bench
	$(MAKE) $(JOBS) --silent bench-needs
	@BUILD=$(BUILD) tests/bench/run $(BENCH)

# Only the races of the lookup, which need no guest. It installs nothing.
bench-lookup: all $(XDP_BENCH)/costs $(XDP_BENCH)/race.bpf.o $(BUILD)/tests/bench/lookups/approximate
	@BUILD=$(BUILD) tests/bench/run packets approximate

.SECONDEXPANSION:
bench-needs: $$(BENCH_NEEDS)

bench-rates: $(BUILD)/tests/bench/rates
	@$<

bench-huge: all $(BUILD)/tests/bench/made_up
	@BUILD=$(BUILD) tests/isolate tests/bench/huge
