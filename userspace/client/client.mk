# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# libbloomwall, shared and static. `make install-library` takes DESTDIR, PREFIX and LIBDIR.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
OBJCOPY ?= objcopy
SONAME := libbloomwall.so.1
CLIENT_OBJECTS := $(call objects,$(wildcard userspace/client/*.c) \
	userspace/image/migrate.c userspace/image/tables.c)
LIBRARY := $(BUILD)/libbloomwall.so $(BUILD)/libbloomwall.a

all: $(LIBRARY)

# Without the macro, <asm/byteorder.h> swaps bytes in assembly, which no compiler can vectorize.
$(CLIENT_OBJECTS): BW_CPPFLAGS += -fPIC -fvisibility=hidden -ftree-vectorize -D__HAVE_BUILTIN_BSWAP32__

$(BUILD)/$(SONAME): $(CLIENT_OBJECTS) userspace/client/libbloomwall.map
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,$(filter %.map,$^) \
		$(CLIENT_OBJECTS) -o $@

$(BUILD)/libbloomwall.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

# One object, in which only the API stays global.
$(BUILD)/libbloomwall.a: $(CLIENT_OBJECTS)
	$(LD) -r $^ -o $(BUILD)/libbloomwall.o
	$(OBJCOPY) --localize-hidden $(BUILD)/libbloomwall.o
	$(AR) rcs $@ $(BUILD)/libbloomwall.o

.PHONY: install-library
install-library: $(LIBRARY)
	install -Dm644 -t $(DESTDIR)$(LIBDIR) $(BUILD)/$(SONAME) $(BUILD)/libbloomwall.a
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libbloomwall.so
	install -Dm644 -t $(DESTDIR)$(INCLUDEDIR)/bloomwall userspace/client/bloomwall.h
	install -Dm644 -t $(DESTDIR)$(INCLUDEDIR)/bloomwall/uapi kmod/uapi/bloomwall.h
	install -Dm644 -t $(DESTDIR)$(PREFIX)/share/man/man3 userspace/client/libbloomwall.3
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	sed 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		userspace/client/libbloomwall.pc.in > $(DESTDIR)$(LIBDIR)/pkgconfig/libbloomwall.pc
