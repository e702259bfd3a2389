# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The packages, and the real fail2ban and CrowdSec. A sanitizer build changes none of that.

ifeq ($(SANITIZE),)
SUITES += $(wildcard tests/packaging/*.bats)
TEST_NEEDS += man $(BUILD)/deb/built unpack-integrations
endif
BENCH_NEEDS += unpack-integrations

.PHONY: unpack-integrations
unpack-integrations:
	tests/support/unpack fail2ban crowdsec crowdsec-custom-bouncer >/dev/null
