/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The verdicts within a prefix, a range or a flow with wildcards. */
#pragma once

#include "base/error.h"
#include "policy/reasons.h"

/* All zero is empty. */
struct span_verdict {
	struct bw_verdict gravest;
	bool has_clear; /* some of it passes, such as @clear */
	struct entry clear;
	/* Of flows: the destination ports on which all of them drop, and only some. */
	struct vec ports, partial_ports; /* struct port_range */
};

/*
 * Adds the verdicts within @subject. @reasons are its own, or those of its addresses alone. Fails
 * if it is too wide to try.
 */
int span_verdict_find(struct span_verdict *verdict, const struct slots *slots,
		      const struct entry *subject, const struct reasons *reasons,
		      struct error *error);

void span_verdict_free(struct span_verdict *verdict);
#define AUTO_SPAN_VERDICT __attribute__((cleanup(span_verdict_free)))
