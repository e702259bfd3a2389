# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The tests run with no route out, so the SSH servers are fetched before them.

TEST_NEEDS += ssh-servers

.PHONY: ssh-servers
ssh-servers:
	tests/support/ssh-servers >/dev/null
	tests/support/mosh >/dev/null
