/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What agreement_test.c and verdicts.bpf.c share. */
#pragma once

#include <linux/types.h>

#define VERDICTS_FRAMES 65536

struct verdicts_frame {
	__u64 word[10];
};

struct verdicts_run {
	struct verdicts_frame frame[VERDICTS_FRAMES];
	__u8 action[VERDICTS_FRAMES];
	__u32 next;
};
