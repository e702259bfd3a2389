# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
obj-m := bloomwall.o
bloomwall-y := kmod/main.o kmod/binding.o kmod/maps.o kmod/mmap.o kmod/notice.o kmod/query.o
ccflags-y := -I$(src)/bpf -I$(src)/kmod
