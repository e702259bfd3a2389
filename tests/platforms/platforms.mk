# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# `make test-platforms`: the slow runs on other systems, each of which is also a target.

PLATFORMS := debian13 newest arm64 systemd lacking proxies
IN_DEBIAN13 = tests/platforms/debian trixie make --no-print-directory BUILD=$(BUILD)/debian13
ARM64_BUILD = $(BUILD)/arm64
ARM64_TOOL := aarch64-linux-gnu-
in_build = $(patsubst $(BUILD)/%,$(1)/%,$(2))

.PHONY: test-platforms $(PLATFORMS:%=test-%) platform-packages newest-guest systemd-guest
test-platforms:
	@status=0; for platform in $(PLATFORMS); do \
		if [ $$platform = proxies ] && ! command -v micromamba >/dev/null; then result='skipped, for lack of micromamba'; \
		elif $(MAKE) --no-print-directory test-$$platform; then result=passed; else result=FAILED status=1; fi; \
		results="$$results$$platform: $$result\n"; \
	done; printf "$$results"; exit $$status

$(PLATFORMS:%=test-%): platform-packages
platform-packages:
	tests/install-packages Build Demo Test Platforms

test-debian13:
	$(IN_DEBIAN13) demo
	$(IN_DEBIAN13) test

# That kernel's headers need Debian 13's compiler.
test-newest:
	$(IN_DEBIAN13) newest-guest

newest-guest:
	tests/install-packages Build Demo Test
	$(MAKE) $(JOBS) --silent $(GUEST_NEEDS) $(BUILD)/module/newest/bloomwall.ko
	@BUILD=$(BUILD) GUESTS=newest tests/run tests/vm/guests

$(BUILD)/module/arm64/bloomwall.ko: KBUILD_OPTIONS = CROSS_COMPILE=$(ARM64_TOOL)

test-arm64:
	$(MAKE) $(JOBS) --silent all
	root=$$(tests/platforms/arm64-root) && \
	$(MAKE) $(JOBS) --silent BUILD=$(ARM64_BUILD) MULTIARCH=$(MULTIARCH) \
		CC="$(ARM64_TOOL)gcc-12 --sysroot=$$root" \
		LDFLAGS="-L$$root/usr/lib/aarch64-linux-gnu" \
		AR=$(ARM64_TOOL)ar LD=$(ARM64_TOOL)ld OBJCOPY=$(ARM64_TOOL)objcopy \
		$(call in_build,$(ARM64_BUILD),$(GUEST_NEEDS))
	$(MAKE) --silent BUILD=$(ARM64_BUILD) $(ARM64_BUILD)/module/arm64/bloomwall.ko
	@BUILD=$(BUILD) tests/run tests/platforms/arm64

test-systemd:
	$(IN_DEBIAN13) systemd-guest OLD_PACKAGES=$$(tests/support/released 7e4c4ee packages)

systemd-guest:
	tests/install-packages Build Demo Test
	tests/vm/kernel 6.1 && tests/vm/kernel 6.12
	DEB_BUILD_OPTIONS=parallel=$$(nproc) $(MAKE) --silent deb
	@BUILD=$(BUILD) BLOOMWALL_OLD_PACKAGES=$(OLD_PACKAGES) tests/run tests/platforms/systemd

test-lacking:
	tests/vm/kernel 5.10
	$(MAKE) $(JOBS) --silent all $(BUILD)/module/6.1/bloomwall.ko
	@BUILD=$(BUILD) tests/run tests/platforms/lacking

test-proxies:
	$(MAKE) $(JOBS) --silent all unpack-servers
	tests/platforms/conda-proxies >/dev/null
	@BUILD=$(BUILD) tests/run tests/platforms/proxies.bats
