# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

TEST_NEEDS += $(BUILD)/doorman

$(BUILD)/userspace/example/doorman.o: BW_CPPFLAGS += -Iuserspace/client

$(BUILD)/doorman: $(BUILD)/userspace/example/doorman.o $(BUILD)/libbloomwall.a
	$(LINK) $^ -o $@
