# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# GCC would load a slice as one vector just after storing its pointers one by one. The processor
# cannot forward such stores, and stalls on every line.
$(BUILD)/userspace/lists/%.o: COMPILE += -fno-tree-slp-vectorize
