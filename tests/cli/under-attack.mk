# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# What sends the floods, and a good client beside them.

SIEGE := $(BUILD)/tests/cli/siege
GUEST_NEEDS += $(SIEGE)
programs test-needs: $(SIEGE)

$(SIEGE): $(SIEGE).o $(BUILD)/tests/libsupport.a $(CORE)
	$(LINK) $^ $(BW_LIBS) -lcmocka -o $@
