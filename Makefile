# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The command and the XDP object. Each *.mk below adds the targets of its own folder.

VERSION := 0.3.0
BUILD ?= build
BPF_BUILD ?= $(BUILD)
CLANG ?= clang

# On a fresh machine there is no compiler until `make demo` or `make test` has installed one.
MULTIARCH := $(shell gcc -print-multiarch 2>/dev/null)

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wmissing-prototypes -Wvla
# SANITIZE=address,undefined, with a BUILD of its own, builds the userspace under the sanitizers.
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -DBW_SANITIZED)
BW_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -DBLOOMWALL_VERSION='"$(VERSION)"' \
	-Ibpf -Ikmod -Iuserspace -Itests -DBPF_BUILD='"$(BPF_BUILD)"'
COMPILE = $(CC) $(BW_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) -fno-strict-aliasing $(SANITIZERS) \
	$(CFLAGS) -MD -MP
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
BW_LIBS := -lbpf -lxdp -lmnl -lyajl -linih -lmaxminddb -lz -lpcap -lm -pthread
BPF_FLAGS = -std=gnu11 -target bpf -mcpu=v3 -O2 -g -Wall -Wextra -Werror -fno-strict-aliasing \
	-fdebug-prefix-map=$(CURDIR)=. -Ibpf -idirafter /usr/include/$(MULTIARCH)

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
CLI_SOURCES := $(wildcard userspace/cli/*.c)
CORE_PARTS := base lists image limits client specialize kernel links host bans config feeds generations policy upgrade report
CORE_SOURCES := $(wildcard $(CORE_PARTS:%=userspace/%/*.c) $(CORE_PARTS:%=userspace/%/*/*.c))
CORE := $(BUILD)/libcore.a

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
all: $(BUILD)/bloomwall $(BPF_BUILD)/bloomwall.bpf.o

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(CORE): $(call objects,$(CORE_SOURCES))
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/bloomwall: $(call objects,$(CLI_SOURCES)) $(CORE)
	$(LINK) $^ $(BW_LIBS) -o $@

$(BUILD)/%.bpf.o: %.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_FLAGS) -MD -MP -c $< -o $@

clean:
	$(RM) -r $(BUILD)

include $(wildcard bpf/*.mk kmod/*.mk userspace/*/*.mk packaging/*.mk tests/*.mk tests/*/*.mk)
-include $(shell find $(addprefix $(BUILD)/,bpf userspace tests) -name '*.d' 2>/dev/null)
