# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The stubs' object, and one of the policy's program for each shape. The command embeds them all.

LLVM_STRIP ?= llvm-strip
SHAPES := $(shell sed -n 's/^\tBW_SHAPE_\([a-z_]*\) =.*/\1/p' bpf/filter/features.h)
BPF_OBJECTS := $(BPF_BUILD)/bloomwall.bpf.o $(SHAPES:%=$(BPF_BUILD)/bpf/%.shape.o)

# Stripping drops the DWARF and keeps the BTF.
define compile_bpf
@mkdir -p $(@D)
$(CLANG) $(BPF_FLAGS) $(1) -MD -MP -MF $(BPF_BUILD)/bpf/$(@F).d -c $< -o $@
$(LLVM_STRIP) -g $@
endef

$(BPF_BUILD)/bloomwall.bpf.o: bpf/stubs.bpf.c
	@mkdir -p $(BPF_BUILD)/bpf
	$(call compile_bpf)

$(BPF_BUILD)/bpf/%.shape.o: bpf/policy.bpf.c
	$(call compile_bpf,-DBW_SHAPE=BW_SHAPE_$* $(if $(filter tc_%,$*),-DBW_TC))

$(BUILD)/userspace/kernel/objects.o: $(BPF_OBJECTS)
