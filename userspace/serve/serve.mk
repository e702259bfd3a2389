# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The one program that links libevent.

all: $(BUILD)/bloomwall-serve

$(BUILD)/bloomwall-serve: $(call objects,$(wildcard userspace/serve/*.c)) $(CORE)
	$(LINK) $^ -levent_extra -levent_core -lm -o $@
