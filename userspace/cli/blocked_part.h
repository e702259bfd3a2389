/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For `why`: which part of a key is blocked, where that is not all or none of it. */
#pragma once

#include "cli/query.h"
#include "lists/syntax.h"
#include "policy/reasons.h"

/* All zero is empty. */
struct blocked_part {
	struct entry_text clear; /* what passes, for one, of a key that is blocked; or empty */
	/* As "tcp/22,25", or NULL: the ports on which all flows drop, and only some. */
	char *ports, *partial_ports;
};

/* Also gives @query the gravest verdict within its key. */
int blocked_part_find(struct blocked_part *part, struct query *query,
		      const struct reasons *reasons);

/* Prints the key and its verdict, with @part. */
void blocked_part_report(const struct blocked_part *part, const struct query *query);

void blocked_part_free(struct blocked_part *part);
#define AUTO_BLOCKED_PART __attribute__((cleanup(blocked_part_free)))
