# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# tests/xdp/shapes_test again, with the BPF objects of each other clang that is installed.

OTHER_CLANGS := $(filter-out clang-$(shell $(CLANG) -dumpversion 2>/dev/null | cut -d. -f1),\
	$(notdir $(wildcard /usr/bin/clang-[0-9][0-9])))
TEST_NEEDS += $(OTHER_CLANGS:%=$(BUILD)/%/shapes_test)

$(BUILD)/clang-%/userspace/kernel/objects.o: $(BPF_OBJECTS) userspace/kernel/objects.c
	$(MAKE) --no-print-directory BUILD=$(BUILD)/clang-$* BPF_BUILD=$(BUILD)/clang-$* CLANG=clang-$* $@

$(BUILD)/clang-%/shapes_test: $(BUILD)/tests/xdp/shapes_test.o \
	$(BUILD)/clang-%/userspace/kernel/objects.o $(TEST_SUPPORT) $(CORE)
	$(LINK) $^ $(BW_LIBS) -lcmocka -o $@
