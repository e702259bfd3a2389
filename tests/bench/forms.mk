# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# `make bench-forms` times the list reader on every form.

$(BUILD)/tests/bench/read_time: $(BUILD)/tests/bench/read_time.o $(CORE)
	$(LINK) $^ $(BW_LIBS) -o $@

.PHONY: bench-forms
bench-forms: $(BUILD)/tests/bench/read_time
	@BUILD=$(BUILD) tests/bench/forms
