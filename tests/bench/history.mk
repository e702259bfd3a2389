# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

BENCH_NEEDS += $(BUILD)/tests/bench/made_up_history

$(BUILD)/tests/bench/made_up_history: $(BUILD)/tests/bench/made_up_history.o $(CORE)
	$(LINK) $^ $(BW_LIBS) -o $@
