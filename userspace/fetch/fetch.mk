# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The one program that links libcurl.

all: $(BUILD)/bloomwall-fetch

$(BUILD)/bloomwall-fetch: $(call objects,$(wildcard userspace/fetch/*.c)) $(CORE)
	$(LINK) $^ -lcurl -lz -lm -o $@
