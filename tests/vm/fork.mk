# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# fork_test also runs on the host, and there a second time with the library under ThreadSanitizer.

FORK_TESTS := $(BUILD)/tests/vm/fork_test $(BUILD)/threads/fork_test
THREADS_OBJECTS := $(patsubst %.c,$(BUILD)/threads/%.o,$(wildcard userspace/client/*.c))
ifeq ($(SANITIZE),)
SUITES += $(FORK_TESTS)
TEST_NEEDS += $(FORK_TESTS)
endif

# gcc warns that the sanitizer ignores fences. It could only report more for that.
$(BUILD)/threads/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -O1 -g1 -fsanitize=thread -DBW_SANITIZED \
		$(if $(findstring clang,$(CC)),,-Wno-tsan) -c $< -o $@

$(BUILD)/threads/fork_test: $(BUILD)/tests/vm/fork_test.o $(THREADS_OBJECTS) $(TEST_SUPPORT) $(CORE)
	$(LINK) -fsanitize=thread $^ $(BW_LIBS) -lcmocka -o $@

.PHONY: test-forks
test-soak: test-forks
test-forks: all $(FORK_TESTS)
	BUILD=$(BUILD) BLOOMWALL_TEST_SOAK=1 tests/run $(FORK_TESTS)

-include $(wildcard $(THREADS_OBJECTS:.o=.d))
