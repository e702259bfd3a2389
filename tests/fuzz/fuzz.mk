# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Each NAME_fuzz.c here is a libFuzzer target, built with the core under ASan and UBSan. Its seeds,
# if any, are in seeds/NAME/, and its dictionary is NAME.dict.

FUZZ_SECONDS ?= 600
FUZZ_NAMES ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
SUITES += tests/fuzz/run
TEST_NEEDS += fuzzers

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(CORE)
	$(LINK) -fsanitize=fuzzer $^ $(BW_LIBS) -o $@

.PHONY: fuzzers fuzz
fuzzers: $(BPF_OBJECTS)
	$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz BPF_BUILD=$(BUILD) \
		CC=$(CLANG) CFLAGS='-O1 -g' WARNINGS= \
		SANITIZE=fuzzer-no-link,address,undefined \
		$(FUZZ_NAMES:%=$(BUILD)/fuzz/tests/fuzz/%_fuzz)

fuzz: fuzzers
	@BUILD=$(BUILD) tests/fuzz/run --seconds $(FUZZ_SECONDS) $(FUZZ_NAMES)
