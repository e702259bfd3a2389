/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A request of many keys, and answering them with the plain lookup. */
#pragma once

#include "keys/answer.h"
#include "prefetch.h"

/* The texts' pointers are ones that the caller can follow itself, even in the kernel. */
struct bw_request {
	enum bloomwall_format format;
	__u32 count;
	const void *keys;
	struct bloomwall_answer *answers;
};

BW_INLINE const void *bw_request_key(const struct bw_request *request, __u32 i)
{
	return (const char *)request->keys + i * bw_format_bytes(request->format);
}

BW_INLINE const char *bw_text_bytes(const struct bloomwall_text *text)
{
	return (const char *)(unsigned long)text->bytes;
}

/* Key @i, which is no text. Returns 0 or -EINVAL. */
BW_INLINE int bw_request_flow(const struct bw_request *request, __u32 i, struct bw_flow *flow)
{
	const __be32 *addr = bw_request_key(request, i);

	if (request->format == BLOOMWALL_FORMAT_KEY)
		return bw_flow_from_key(flow, bw_request_key(request, i));
	if (request->format == BLOOMWALL_FORMAT_IPV4) {
		*flow = (struct bw_flow){ .src = { { __be32_to_cpu(*addr) } }, .family = BW_IPV4 };
		return 0;
	}
	*flow = (struct bw_flow){ .src = bw_addr_from_wire(addr), .family = BW_IPV6 };
	bw_flow_unmap(flow);
	return 0;
}

/* One copy of the whole lookup serves every caller, or sparse would take minutes. */
static __attribute__((__unused__)) struct bloomwall_answer
bw_answer_flow(const struct bw_filter *filter, const struct bw_flow *flow)
{
	return bw_answer(bw_lookup(filter, flow));
}

static __attribute__((__unused__)) int bw_answer_one(const struct bw_filter *filter,
						     const struct bw_request *request, __u32 i)
{
	const struct bloomwall_text *text = bw_request_key(request, i);
	struct bw_flow flow;
	int err;

	if (request->format == BLOOMWALL_FORMAT_TEXT) {
		err = bw_text_check(text);
		if (!err)
			request->answers[i] = bw_answer(
				bw_lookup_text(filter, bw_text_bytes(text), text->length));
		return err;
	}
	err = bw_request_flow(request, i, &flow);
	if (!err)
		request->answers[i] = bw_answer_flow(filter, &flow);
	return err;
}

BW_INLINE int bw_answer_each(const struct bw_filter *filter, const struct bw_request *request)
{
	int err = 0;

	for (__u32 i = 0; !err && i < request->count; i++)
		err = bw_answer_one(filter, request, i);
	return err;
}

/* The same, with cache misses that overlap. @flows is scratch space. */
static __attribute__((__unused__)) int bw_answer_prefetched(const struct bw_filter *filter,
							    const struct bw_request *request,
							    struct bw_flow flows[BW_PREFETCH_FLOWS])
{
	if (request->format == BLOOMWALL_FORMAT_TEXT)
		return bw_answer_each(filter, request);
	for (__u32 first = 0; first < request->count; first += BW_PREFETCH_FLOWS) {
		const __u32 left = request->count - first;
		const __u32 count = left < BW_PREFETCH_FLOWS ? left : BW_PREFETCH_FLOWS;

		for (__u32 i = 0; i < count; i++) {
			if (bw_request_flow(request, first + i, &flows[i]))
				return -EINVAL;
		}
		bw_prefetch_flows(&filter->slot[BW_SLOT_LISTS], flows, count);
		for (__u32 i = 0; i < count; i++)
			request->answers[first + i] = bw_answer_flow(filter, &flows[i]);
	}
	return 0;
}
