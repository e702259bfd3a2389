# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# `make module` builds $(BUILD)/bloomwall.ko for KDIR.

KDIR ?= /lib/modules/$(shell uname -r)/build
MODULE_BUILD = $(BUILD)/module/$(subst /,_,$(realpath $(KDIR)))

# $(call kbuild,KDIR,FOLDER,OPTIONS). Kbuild writes beside the source, so it gets a tree of links.
define kbuild
@test -e $(1)/Makefile || { echo "No kernel headers in $(1): install them or set KDIR" >&2; exit 1; }
@mkdir -p $(2)
@cp -rsf $(abspath Kbuild kmod bpf) $(2)
+$(MAKE) -C $(1) M=$(abspath $(2)) MAKEOVERRIDES= $(3) modules
endef

.PHONY: module
module:
	$(call kbuild,$(KDIR),$(MODULE_BUILD))
	cp $(MODULE_BUILD)/bloomwall.ko $(BUILD)/
