/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How much of the Internet a list holds. */
#pragma once

#include "lists/list.h"

#define COVERAGE_REGIONS 64

struct coverage {
	double of[BW_FAMILIES];		  /* the share of the family's public space, from 0 to 1 */
	uint8_t region[COVERAGE_REGIONS]; /* how full each IPv4 /6 is, up to UINT8_MAX */
};

static inline const char *family_name(enum bw_family family)
{
	return family == BW_IPV4 ? "IPv4" : "IPv6";
}

/*
 * A flow entry of a feed counts as all of its sources. In the operator's own list, where port rules
 * from anywhere are usual, it does so only if it takes most of their packets.
 */
struct coverage coverage_of(const struct list *list);

/* The share of IPv4 that @now has gained in some regions, whatever it has lost in others. */
double coverage_moved(const struct coverage *now, const struct coverage *before);
