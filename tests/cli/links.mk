# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

programs test-needs: $(BUILD)/tests/cli/tc_programs

$(BUILD)/tests/cli/tc_programs: $(BUILD)/tests/cli/tc_programs.o $(CORE)
	$(LINK) $^ $(BW_LIBS) -o $@
