/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which of the processes that share one open file have yet to hear of the last reload. */
#pragma once

#include <linux/types.h>

struct bw_notice;

/* Nothing is pending at first. NULL without memory. */
struct bw_notice *bw_notice_new(void);
void bw_notice_free(struct bw_notice *notice);

/* Both are about the calling process. */
bool bw_notice_is_pending(struct bw_notice *notice);
int bw_notice_take(struct bw_notice *notice);
