/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Answering a batch of keys in any format of uapi/bloomwall.h. */
#pragma once

#include "classify.h"
#include "sort.h"
#include "texts.h"
#include "filter/uses.h"

/* With fewer keys, the loops cost more than they save, and the scratch space is not touched. */
#define BW_BATCH_FEWEST 8

/* The texts' pointers are ones that the caller can follow itself, even in the kernel. */
struct bw_request {
	enum bloomwall_format format;
	__u32 count;
	const void *keys;
	struct bloomwall_answer *answers;
};

/* Where key @i starts: with its source address, unless it is a text. */
BW_INLINE const void *bw_request_key(const struct bw_request *request, __u32 i)
{
	return (const char *)request->keys + i * bw_format_bytes(request->format);
}

/* Not inline: sparse would take minutes over a copy of the whole lookup for each caller. */
static __attribute__((__unused__)) int bw_answer_one(const struct bw_filter *filter,
						     const struct bw_request *request, __u32 i)
{
	const struct bloomwall_text *text = bw_request_key(request, i);
	const __be32 *addr = bw_request_key(request, i);
	struct bw_flow flow = { .family = BW_IPV4 };
	int err = 0;

	switch (request->format) {
	case BLOOMWALL_FORMAT_TEXT:
		err = bw_text_check(text);
		if (!err)
			request->answers[i] = bw_answer(
				bw_lookup_text(filter, bw_text_bytes(text), text->length));
		return err;
	case BLOOMWALL_FORMAT_KEY:
		err = bw_flow_from_key(&flow, bw_request_key(request, i));
		break;
	case BLOOMWALL_FORMAT_IPV4:
		flow.src.word[0] = __be32_to_cpu(*addr);
		break;
	case BLOOMWALL_FORMAT_IPV6:
		flow = (struct bw_flow){ .src = bw_addr_from_wire(addr), .family = BW_IPV6 };
		bw_flow_unmap(&flow);
		break;
	}
	request->answers[i] = bw_answer(bw_lookup(filter, &flow));
	return err;
}

/* An answer as one word, because compilers make poor vector code of its fields. */
BW_INLINE __u32 bw_answer_word(struct bloomwall_answer answer)
{
	__u32 word;

	memcpy(&word, &answer, sizeof(word));
	return word;
}

/* The answer for a class that is settled. */
BW_INLINE __u32 bw_class_answer(__u32 class)
{
	const __u32 blocked = bw_answer_word((struct bloomwall_answer){ BLOOMWALL_BLOCKED, 0, 0 });
	const __u32 list = bw_answer_word((struct bloomwall_answer){ .list = 1 });

	return (class & 0xffff) * list | (class ? blocked : 0);
}

/* Turns classes into answers, at the positions @origin or with NULL in order. */
BW_INLINE void bw_batch_settle(struct bw_batch *batch, const struct bw_filter *filter,
			       const struct bw_request *request, const __u8 *origin)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);
	const __u32 plain = header ? header->ranges.classes.plain : 0, count = batch->count;
	struct bloomwall_answer *answers = request->answers;
	char *words = origin ? (char *)batch->word : (char *)answers;
	__u32 highest = 0;

	if (!batch->has_classes) {
		if (!origin)
			memset(answers, 0, count * sizeof(*answers));
		return;
	}
	BW_NO_OVERLAP
	for (size_t i = 0; i < count; i++) {
		const __u32 class = batch->class[i], word = bw_class_answer(class);

		memcpy(words + i * sizeof(word), &word, sizeof(word));
		highest = class > highest ? class : highest;
	}
	BW_UNROLL(4)
	for (__u32 i = 0; origin && i < count; i++)
		memcpy(&answers[origin[i]], &batch->word[i], sizeof(*answers));
	for (__u32 i = 0; highest > plain && i < count; i++) {
		if (BW_UNLIKELY(batch->class[i] > plain))
			bw_answer_one(filter, request, origin ? origin[i] : i);
	}
}

/* Whether anything but the tables of tuples could judge @flow otherwise than its source. */
BW_INLINE bool bw_flow_is_special(const struct bw_filter *filter, const struct bw_flow *flow,
				  __u32 live_kinds, enum bw_family family)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);

	if (bw_flow_is_essential(flow) || live_kinds & 1U << (BW_LIVE_TUPLE + family))
		return true;
	if (live_kinds & 1U << (BW_LIVE_RULES + family) &&
	    bw_live_rules_may_hold(&filter->slot[BW_SLOT_LIVE], flow))
		return true;
	return header &&
	       (header->destinations.count || header->approx.kinds & 1U << (BW_TUPLE4 + family) ||
		(header->scoped.tree[family].line && bw_scoped_may_hold(&header->scoped, flow)));
}

/* Leaves unsettled the tuples that may not share the class of their source. */
BW_INLINE void bw_batch_tuples(const struct bw_steps *steps, struct bw_batch *batch,
			       const struct bw_filter *filter, const struct bloomwall_key *keys,
			       enum bw_family family)
{
	const struct bw_view *view = &filter->slot[BW_SLOT_LISTS];
	const struct bw_header *header = bw_view_header(view);
	const bool has_table = header && header->table[BW_TUPLE4 + family].line;
	const __u32 live_kinds = bw_filter_live_kinds(filter);
	__u32 picked;

	bw_batch_need_classes(batch);
	memset(batch->hash, 0, sizeof(batch->hash));
	for (__u32 i = 0; i < batch->count; i++) {
		struct bw_flow flow = bw_flow_of_key(&keys[batch->origin[family][i]]);

		if (family == BW_IPV4)
			bw_flow_unmap_source(&flow);
		if (flow.protocol && bw_flow_is_special(filter, &flow, live_kinds, family))
			batch->class[i] = BW_UNSETTLED;
		if (has_table)
			batch->hash[i] = bw_key_exact(header, &flow, BW_TUPLE4 + family).hash >> 32;
	}
	if (!has_table)
		return;
	picked = bw_batch_sift(steps, batch, view, &header->bloom, false);
	bw_batch_homes(batch, picked, header->table[BW_TUPLE4 + family].buckets);
	for (__u32 i = 0; i < picked; i++)
		__builtin_prefetch(view->base + header->table[BW_TUPLE4 + family].line +
				   batch->word[i]);
	bw_batch_unsettle(batch, picked);
}

/* Whether any of the tuples could be judged otherwise than its source. */
BW_INLINE bool bw_tuples_matter(const struct bw_filter *filter, const struct bw_sorted *sorted)
{
	return sorted->has_tuples &&
	       (sorted->has_dhcp_port ||
		bw_filter_features(filter) & (BW_FEATURE_FLOWS | BW_FEATURE_ROUTING));
}

/* For the sources in @batch->addr. */
BW_INLINE void bw_answer_family(const struct bw_steps *steps, struct bw_batch *batch,
				const struct bw_filter *filter, const struct bw_request *request,
				const struct bw_sorted *sorted, enum bw_family family)
{
	batch->count = sorted->count[family];
	if (!batch->count)
		return;
	for (__u32 word = 0; word < (family == BW_IPV4 ? 1 : 4); word++)
		bw_batch_pad(batch, batch->addr[word]);
	bw_batch_read_ahead(batch);
	bw_batch_classify(steps, batch, filter, family);
	bw_batch_read_ahead(batch);
	if (bw_tuples_matter(filter, sorted))
		bw_batch_tuples(steps, batch, filter, request->keys, family);
	bw_batch_settle(batch, filter, request,
			batch->count == request->count ? NULL : batch->origin[family]);
}

BW_INLINE int bw_answer_texts(const struct bw_steps *steps, struct bw_batch *batch,
			      const struct bw_filter *filter, const struct bw_request *request)
{
	const int err = bw_batch_check_texts(steps, batch, request->keys);

	if (err)
		return err;
	bw_batch_texts(steps, batch, filter->slot[BW_SLOT_LISTS], request->keys);
	bw_batch_settle(batch, filter, request, NULL);
	return 0;
}

BW_INLINE bool bw_batch_pays(const struct bw_filter *filter, const struct bw_request *request)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);

	if (request->count < BW_BATCH_FEWEST)
		return false;
	return request->format != BLOOMWALL_FORMAT_TEXT ||
	       (header && header->table[BW_TEXT].line && !(header->approx.kinds & 1U << BW_TEXT));
}

/* @batch is scratch space, and there are at most BW_CHUNK keys. Returns 0 or a negative errno. */
BW_INLINE int bw_answer_batch(const struct bw_steps *steps, struct bw_batch *batch,
			      const struct bw_filter *filter, const struct bw_request *request)
{
	struct bw_sorted sorted = { .count[BW_IPV4] = request->count };
	int err = 0;

	if (!bw_batch_pays(filter, request)) {
		for (__u32 i = 0; !err && i < request->count; i++)
			err = bw_answer_one(filter, request, i);
		return err;
	}
	batch->count = request->count;
	bw_batch_look_beyond(batch, request->keys,
			     request->count * bw_format_bytes(request->format));
	if (request->format == BLOOMWALL_FORMAT_TEXT)
		return bw_answer_texts(steps, batch, filter, request);
	if (request->format == BLOOMWALL_FORMAT_IPV4) {
		bw_batch_load_ipv4(batch, request->keys);
	} else {
		sorted = request->format == BLOOMWALL_FORMAT_KEY ?
				 bw_batch_sort(steps, batch, request->keys, BLOOMWALL_FORMAT_KEY) :
				 bw_batch_sort(steps, batch, request->keys, BLOOMWALL_FORMAT_IPV6);
		if (sorted.has_invalid)
			return -EINVAL;
		if (sorted.count[BW_IPV4] && sorted.count[BW_IPV6])
			memset(request->answers, 0, request->count * sizeof(*request->answers));
		bw_answer_family(steps, batch, filter, request, &sorted, BW_IPV6);
		if (sorted.count[BW_IPV6])
			bw_compact(batch->origin[BW_IPV4], sorted.count[BW_IPV4], batch->ipv4,
				   batch->addr[0]);
		else
			memcpy(batch->addr[0], batch->ipv4, request->count * sizeof(*batch->ipv4));
	}
	bw_answer_family(steps, batch, filter, request, &sorted, BW_IPV4);
	return 0;
}
