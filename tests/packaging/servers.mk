# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The real servers that ask `bloomwall serve`.

ifeq ($(SANITIZE),)
TEST_NEEDS += unpack-servers
endif
BENCH_NEEDS += unpack-servers

.PHONY: unpack-servers
unpack-servers:
	tests/support/unpack nginx postfix >/dev/null
