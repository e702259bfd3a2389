/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What is blocked by address, as merged spans. */
#pragma once

#include "base/error.h"
#include "lists/spans.h"

/* Start from BLOCKED_EMPTY. */
struct blocked {
	struct spans spans[BW_FAMILIES];
	uint64_t left_out; /* entries that are about more than an address */
};

#define BLOCKED_EMPTY                            \
	{                                        \
		.spans[BW_IPV6].family = BW_IPV6 \
	}

/* The lists in force with these names, or of these directories, without the spared local blocks. */
int blocked_by_lists(struct blocked *blocked, const char *const *names, size_t count,
		     struct error *error);

/*
 * Every address that is blocked now: lists and live bans, less allowances and spared hosts. It
 * leaves out the bans that limits have made.
 */
int blocked_now(struct blocked *blocked, struct error *error);

void blocked_free(struct blocked *blocked);
#define AUTO_BLOCKED __attribute__((cleanup(blocked_free)))
