/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Arithmetic on addresses of either family. */
#pragma once

#include <stdint.h>

#include "filter/flow.h"

__extension__ typedef unsigned __int128 u128;

static inline unsigned int family_bits(enum bw_family family)
{
	return family == BW_IPV4 ? 32 : 128;
}

/* The address as a number: 0 to 2^32 - 1 for IPv4. */
static inline u128 addr_number(const struct bw_addr *addr, enum bw_family family)
{
	return family == BW_IPV4 ? addr->word[0] :
				   (u128)bw_addr_high(addr) << 64 | bw_addr_low(addr);
}

static inline struct bw_addr addr_from_number(u128 number, enum bw_family family)
{
	if (family == BW_IPV4)
		return (struct bw_addr){ { (uint32_t)number } };
	return (struct bw_addr){ { (uint32_t)(number >> 96), (uint32_t)(number >> 64),
				   (uint32_t)(number >> 32), (uint32_t)number } };
}

/* The host bits of a prefix of this length, all set. Length 0 gives the family's last address. */
static inline u128 prefix_host_bits(unsigned int length, enum bw_family family)
{
	const unsigned int bits = family_bits(family) - length;

	return bits ? ~(u128)0 >> (128 - bits) : 0;
}

/* The host bits of the widest prefix that starts at @first and ends by @last. */
static inline u128 widest_host_bits(u128 first, u128 last)
{
	u128 host = (first - 1) & ~first;

	while (host > last - first)
		host >>= 1;
	return host;
}

/* The prefix of this length that holds @addr. */
static inline struct bw_span prefix_span(const struct bw_addr *addr, unsigned int length,
					 enum bw_family family)
{
	const u128 number = addr_number(addr, family), host = prefix_host_bits(length, family);

	return (struct bw_span){ addr_from_number(number & ~host, family),
				 addr_from_number(number | host, family) };
}

static inline bool span_is_host(const struct bw_span *span)
{
	return bw_addr_equal(&span->first, &span->last);
}

static inline bool span_covers(const struct bw_span *outer, const struct bw_span *inner)
{
	return bw_span_holds(outer, &inner->first) && bw_span_holds(outer, &inner->last);
}

static inline bool span_overlaps(const struct bw_span *a, const struct bw_span *b)
{
	return !bw_addr_less(&a->last, &b->first) && !bw_addr_less(&b->last, &a->first);
}

/* The length of the prefix that @span is, or -1 if it is none. */
static inline int span_prefix_length(const struct bw_span *span, enum bw_family family)
{
	const u128 first = addr_number(&span->first, family);
	const u128 host = first ^ addr_number(&span->last, family);

	if (host & (host + 1) || host & first)
		return -1;
	return (int)family_bits(family) - __builtin_popcountll((uint64_t)host) -
	       __builtin_popcountll((uint64_t)(host >> 64));
}

/* One less than the number of addresses, so that it always fits. */
static inline u128 span_width(const struct bw_span *span, enum bw_family family)
{
	return addr_number(&span->last, family) - addr_number(&span->first, family);
}
