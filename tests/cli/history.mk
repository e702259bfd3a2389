# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

programs test-needs: $(BUILD)/tests/cli/clock_ahead.so

# Without the sanitizers, as it is loaded into `env` and the workers too.
$(BUILD)/tests/cli/clock_ahead.so: tests/cli/clock_ahead.c
	@mkdir -p $(@D)
	$(CC) $(BW_CPPFLAGS) $(WARNINGS) $(CFLAGS) -shared -fPIC $< -o $@
