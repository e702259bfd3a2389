/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

struct file;
struct vm_area_struct;

int bw_mmap(struct file *file, struct vm_area_struct *vma);
