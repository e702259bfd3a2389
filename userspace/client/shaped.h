/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The body of a shape. Define BW_SHAPE, SHAPE_NAME and SHAPE_TARGET before including it. */
#pragma once

#include "client/handle.h"

/* Each of these gets a copy of the lookup, from which the compiler drops what its key rules out. */
#define SPECIALISED static BW_FLATTEN SHAPE_TARGET

/* A shape that defines SHAPE_ANSWERS has these two of its own. */
#ifndef SHAPE_ANSWERS
#define answer_flow(filter, flow) bw_answer(bw_lookup(filter, flow))
#define answer_text(filter, text, length) bw_answer(bw_lookup_text(filter, text, length))
#endif

/* False if the mappings are not current. */
BW_INLINE bool look_up(const struct bloomwall *handle, unsigned long version,
		       const struct bw_flow *flow, struct bloomwall_answer *found)
{
	struct bw_filter filter;

	if (BW_UNLIKELY(!bw_read_begin(handle, version, &filter)))
		return false;
	*found = answer_flow(&filter, flow);
	return bw_version_holds(handle, version);
}

SPECIALISED int test_ipv4(struct bloomwall *handle, __be32 addr, struct bloomwall_answer *answer,
			  unsigned long version)
{
	const struct bw_flow flow = { .src = { { __be32_to_cpu(addr) } }, .family = BW_IPV4 };
	struct bloomwall_answer found;

	if (BW_LIKELY(look_up(handle, version, &flow, &found)))
		return bw_deliver(found, answer);
	return bw_test_ipv4_after_remap(handle, addr, answer);
}

SPECIALISED int test_ipv6(struct bloomwall *handle, const __be32 addr[4],
			  struct bloomwall_answer *answer, unsigned long version)
{
	const struct bw_flow flow = { .src = bw_addr_from_wire(addr), .family = BW_IPV6 };
	struct bloomwall_answer found;

	if (BW_LIKELY(look_up(handle, version, &flow, &found)))
		return bw_deliver(found, answer);
	return bw_test_ipv6_after_remap(handle, addr, answer);
}

SPECIALISED int test_tuple(struct bloomwall *handle, const struct bloomwall_key *key,
			   struct bloomwall_answer *answer, unsigned long version)
{
	struct bw_flow flow = bw_flow_of_key(key);
	struct bloomwall_answer found;

	bw_flow_unmap(&flow);
	if (BW_LIKELY(look_up(handle, version, &flow, &found)))
		return bw_deliver(found, answer);
	return bw_test_after_remap(handle, key, answer);
}

SPECIALISED int test_text(struct bloomwall *handle, const void *text, __u32 length,
			  struct bloomwall_answer *answer, unsigned long version)
{
	struct bloomwall_answer found;
	struct bw_filter filter;

	if (BW_LIKELY(bw_read_begin(handle, version, &filter))) {
		found = answer_text(&filter, text, length);
		if (BW_LIKELY(bw_version_holds(handle, version)))
			return bw_deliver(found, answer);
	}
	return bw_test_text_after_remap(handle, text, length, answer);
}

const struct bw_client_shape SHAPE_NAME = { test_ipv4, test_ipv6, test_tuple, test_text, BW_SHAPE };
