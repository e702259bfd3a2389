/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The verdicts within a prefix or a range. */
#pragma once

#include "policy/reasons.h"

struct span_verdict {
	struct bw_verdict gravest;
	bool has_clear; /* some address passes, such as @clear */
	struct bw_addr clear;
};

/* @reasons are those of @subject. Fails if they are incomplete and it is too wide to try whole. */
int span_verdict_find(struct span_verdict *verdict, const struct bw_filter *filter,
		      const struct entry *subject, const struct reasons *reasons);
