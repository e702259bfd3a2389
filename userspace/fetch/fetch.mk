# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The one program that links libcurl.

all: $(BUILD)/bloomwall-fetch

$(BUILD)/bloomwall-fetch: $(BUILD)/userspace/fetch/main.o
	$(LINK) $^ -lcurl -o $@
