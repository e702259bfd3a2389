# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

BENCH_NEEDS += $(BUILD)/tests/bench/egress_send

$(BUILD)/tests/bench/egress_send: %: %.o $(BUILD)/tests/bench/lookups/race.o $(CORE)
	$(LINK) $^ $(BW_LIBS) -o $@
