# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# `make install` and `make uninstall`, which take PREFIX and DESTDIR, and `make deb`.

SYSTEM_PREFIX = $(filter /usr /usr/local,$(PREFIX))
SYSCONFDIR ?= $(if $(SYSTEM_PREFIX),/etc,$(PREFIX)/etc)
UNITDIR ?= $(PREFIX)/lib/systemd/system
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
ROOT = $(DESTDIR)$(PREFIX)
CONFIG = $(DESTDIR)$(SYSCONFDIR)/bloomwall/bloomwall.conf
UNITS := $(notdir $(wildcard packaging/systemd/*))
LDCONFIG = $(if $(DESTDIR),,$(if $(SYSTEM_PREFIX),/sbin/ldconfig))

# MODE:SOURCE:TARGET
INSTALLED = \
	755:$(BUILD)/bloomwall:$(PREFIX)/sbin/bloomwall \
	755:$(BUILD)/bloomwall-fetch:$(PREFIX)/libexec/bloomwall/bloomwall-fetch \
	755:$(BUILD)/bloomwall-serve:$(PREFIX)/libexec/bloomwall/bloomwall-serve \
	755:packaging/crowdsec/crowdsec-adapter:$(PREFIX)/libexec/bloomwall/crowdsec-adapter \
	644:$(BUILD)/bloomwall.bpf.o:$(PREFIX)/lib/bloomwall/bloomwall.bpf.o \
	644:packaging/bloomwall.sysusers:$(PREFIX)/lib/sysusers.d/bloomwall.conf \
	644:kmod/60-bloomwall.rules:$(UDEVDIR)/60-bloomwall.rules \
	644:packaging/udev/90-bloomwall-interfaces.rules:$(UDEVDIR)/90-bloomwall-interfaces.rules \
	644:packaging/bloomwall.bash:$(PREFIX)/share/bash-completion/completions/bloomwall \
	644:$(BUILD)/man/bloomwall.conf.5:$(PREFIX)/share/man/man5/bloomwall.conf.5 \
	644:packaging/fail2ban/bloomwall.conf:$(SYSCONFDIR)/fail2ban/action.d/bloomwall.conf \
	644:packaging/fail2ban/bloomwall-ports.conf:$(SYSCONFDIR)/fail2ban/action.d/bloomwall-ports.conf \
	$(foreach page,$(wildcard README.md docs/*.*),644:$(page):$(PREFIX)/share/doc/bloomwall/$(page))

field = $(word $(1),$(subst :, ,$(2)))
define install_file
install -Dm$(call field,1,$(1)) $(call field,2,$(1)) $(DESTDIR)$(call field,3,$(1))

endef

$(BUILD)/man/bloomwall.8: $(BUILD)/bloomwall $(wildcard packaging/man/*)
	packaging/man/generate $< $(@D)

.PHONY: man install uninstall deb
man: $(BUILD)/man/bloomwall.8

install: all man install-library
	$(foreach file,$(INSTALLED),$(call install_file,$(file)))
	install -Dm644 -t $(ROOT)/share/man/man8 $(BUILD)/man/*.8
	install -Dm644 -t $(DESTDIR)$(UNITDIR) $(UNITS:%=packaging/systemd/%)
	sed -i 's|/usr/sbin/bloomwall|$(PREFIX)/sbin/bloomwall|g' $(UNITS:%=$(DESTDIR)$(UNITDIR)/%)
	test -e $(CONFIG) || install -Dm644 packaging/bloomwall.conf $(CONFIG)
	$(LDCONFIG)

# An edited configuration file stays, and so does /var/lib/bloomwall.
uninstall:
	$(RM) $(foreach file,$(INSTALLED),$(DESTDIR)$(call field,3,$(file)))
	$(RM) $(ROOT)/share/man/man8/bloomwall.8 $(ROOT)/share/man/man8/bloomwall-*.8
	$(RM) $(ROOT)/share/man/man3/libbloomwall.3
	$(RM) $(UNITS:%=$(DESTDIR)$(UNITDIR)/%)
	$(RM) $(addprefix $(DESTDIR)$(LIBDIR)/,$(SONAME) libbloomwall.so libbloomwall.a \
		pkgconfig/libbloomwall.pc)
	$(RM) -r $(DESTDIR)$(INCLUDEDIR)/bloomwall \
		$(addprefix $(ROOT)/,lib/bloomwall libexec/bloomwall share/doc/bloomwall)
	! cmp -s packaging/bloomwall.conf $(CONFIG) || \
		{ rm $(CONFIG) && rmdir --ignore-fail-on-non-empty $(dir $(CONFIG)); }
	$(LDCONFIG)

# dpkg-buildpackage writes to the source's parent, so it gets a copy. The packages land beside that.
DEB_PARTS := Makefile Kbuild $(wildcard README.md LICENSE*) bpf kmod userspace packaging docs debian
DEB_STAMP := $(BUILD)/deb/built

deb: $(DEB_STAMP)
	@ls $(BUILD)/deb/*.deb

$(DEB_STAMP): $(shell find $(DEB_PARTS) -type f)
	$(RM) -r $(@D)
	mkdir -p $(@D)/source
	cp -R $(DEB_PARTS) $(@D)/source
	cd $(@D)/source && env -i PATH="$$PATH" DEB_BUILD_OPTIONS="$$DEB_BUILD_OPTIONS" \
		dpkg-buildpackage --build=binary --no-sign --no-pre-clean >../log 2>&1 || \
		{ tail -n 40 ../log >&2; exit 1; }
	touch $@
