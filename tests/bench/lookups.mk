# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# What tests/bench/approximate, tests/bench/library and tests/bench/ioctl run.

LOOKUPS := $(BUILD)/tests/bench/lookups
HAS_DPDK = $(shell pkg-config --exists libdpdk && echo yes)
BENCH_NEEDS += all $(addprefix $(LOOKUPS)/,approximate hosts prefixes calls ioctl) $(BUILD)/module/6.12/bloomwall.ko

$(LOOKUPS)/approximate $(LOOKUPS)/hosts: PEER_LIBS = -lbloom
$(LOOKUPS)/prefixes: PEER_LIBS = $(if $(HAS_DPDK),-lrte_fib -lrte_eal)
$(LOOKUPS)/prefixes.o: BW_CPPFLAGS += \
	$(if $(HAS_DPDK),$(patsubst -I%,-isystem %,$(shell pkg-config --cflags libdpdk)))

$(addprefix $(LOOKUPS)/,approximate hosts prefixes calls ioctl): %: %.o $(LOOKUPS)/race.o $(CORE)
	$(LINK) $^ $(BW_LIBS) $(PEER_LIBS) -o $@
