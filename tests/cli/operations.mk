# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The tests run with no route out, so promtool is fetched before them.

TEST_NEEDS += promtool

.PHONY: promtool
promtool:
	tests/support/promtool --version >/dev/null
