/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Answering a batch of keys in any format of uapi/bloomwall.h. */
#pragma once

#include "answer.h"
#include "classify.h"

/* With fewer keys, the loops cost more than they save, and the scratch space is not touched. */
#define BW_BATCH_FEWEST 8

/* The texts' pointers are ones that the caller can follow itself, even in the kernel. */
struct bw_request {
	enum bloomwall_format format;
	__u32 count;
	const void *keys;
	struct bloomwall_answer *answers;
};

BW_INLINE const char *bw_text_bytes(const struct bloomwall_text *text)
{
	return (const char *)(unsigned long)text->bytes;
}

/* Where key @i starts: with its source address, unless it is a text. */
BW_INLINE const void *bw_request_key(const struct bw_request *request, __u32 i)
{
	return (const char *)request->keys + i * bw_format_bytes(request->format);
}

static inline int bw_answer_one(const struct bw_filter *filter, const struct bw_request *request,
				__u32 i)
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

/* Turns classes into answers, at the positions @origin or with NULL in order. */
BW_INLINE void bw_batch_settle(struct bw_batch *batch, const struct bw_filter *filter,
			       const struct bw_request *request, const __u16 *origin)
{
	const __u32 blocked = bw_answer_word((struct bloomwall_answer){ BLOOMWALL_BLOCKED, 0, 0 });
	const __u32 list = bw_answer_word((struct bloomwall_answer){ .list = 1 });
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);
	const __u32 plain = header ? header->ranges.classes.plain : 0;
	const __u32 count = batch->count, length = bw_batch_length(batch);
	struct bloomwall_answer *answers = request->answers;
	__u32 highest = 0;

	for (__u32 i = 0; i < length; i++) {
		const __u32 class = batch->class[i];

		batch->word[i] = (class & 0xffff) * list | (class ? blocked : 0);
		highest = class > highest ? class : highest;
	}
	if (!origin)
		memcpy(answers, batch->word, count * sizeof(*answers));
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
	bw_batch_prefetch(batch, picked, *view, header->table[BW_TUPLE4 + family]);
	bw_batch_unsettle(batch, picked);
}

/* What sorting a request's keys by family found out. */
struct bw_sorted {
	__u32 count[BW_FAMILIES];
	bool has_tuples;
	bool has_invalid;
};

/* @format repeats the request's as a constant. */
BW_INLINE struct bw_sorted bw_batch_sort(struct bw_batch *batch, const struct bw_request *request,
					 enum bloomwall_format format)
{
	const __u32 count = request->count;
	const char *at = request->keys;
	__u32 ipv4 = 0, protocols = 0;
	bool valid = true;

	for (__u32 i = 0; i < count; i++, at += bw_format_bytes(format)) {
		const struct bloomwall_key *key = (const void *)at;
		bool is_ipv4 = bw_wire_is_mapped((const void *)at);

		__builtin_prefetch(at + BW_CHUNK * bw_format_bytes(format));
		if (format == BLOOMWALL_FORMAT_KEY) {
			valid &= bw_key_is_valid(key);
			is_ipv4 |= key->family == AF_INET;
			protocols |= key->protocol;
		}
		batch->origin[BW_IPV4][ipv4] = i;
		batch->origin[BW_IPV6][i - ipv4] = i;
		ipv4 += is_ipv4;
	}
	return (struct bw_sorted){ { ipv4, count - ipv4 }, protocols, !valid };
}

BW_INLINE void bw_batch_load(struct bw_batch *batch, const struct bw_request *request,
			     enum bw_family family)
{
	const size_t size = bw_format_bytes(request->format);
	const __u32 count = batch->count, length = bw_batch_length(batch);
	const __u32 words = family == BW_IPV4 ? 1 : 4;
	const char *keys = request->keys;

	for (__u32 word = 0; word < words; word++)
		memset(&batch->addr[word][length - BW_WIDEST_VECTOR], 0,
		       BW_WIDEST_VECTOR * sizeof(__u32));
	if (request->format == BLOOMWALL_FORMAT_IPV4) {
		/* These are read in too short a burst for the processor to fetch the next by
		 * itself. */
		for (size_t at = 0; at < count * size; at += BW_LINE_BYTES)
			__builtin_prefetch(keys + BW_CHUNK * size + at);
#pragma GCC ivdep
		for (__u32 i = 0; i < count; i++)
			batch->addr[0][i] = __be32_to_cpu(((const __be32 *)keys)[i]);
		return;
	}
	for (__u32 i = 0; i < count; i++) {
		const __be32 *from = (const void *)(keys + batch->origin[family][i] * size);

		/* IPv4 is in the first word or, if mapped, in the last. The other is zero. */
		if (family == BW_IPV4)
			batch->addr[0][i] = __be32_to_cpu(from[0] | from[3]);
#pragma GCC unroll 4
		for (__u32 word = 0; family == BW_IPV6 && word < 4; word++)
			batch->addr[word][i] = __be32_to_cpu(from[word]);
	}
}

BW_INLINE void bw_answer_family(const struct bw_steps *steps, struct bw_batch *batch,
				const struct bw_filter *filter, const struct bw_request *request,
				const struct bw_sorted *sorted, enum bw_family family)
{
	batch->count = sorted->count[family];
	if (!batch->count)
		return;
	bw_batch_load(batch, request, family);
	bw_batch_classify(steps, batch, filter, family);
	if (sorted->has_tuples)
		bw_batch_tuples(steps, batch, filter, request->keys, family);
	if (batch->has_classes)
		bw_batch_settle(batch, filter, request,
				batch->count == request->count ? NULL : batch->origin[family]);
}

/* bw_key_text() for all @texts, a word of each at a time. */
BW_INLINE void bw_batch_hash_texts(struct bw_batch *batch, const struct bloomwall_text *texts,
				   __u64 seed)
{
	const __u32 count = batch->count;
	__u64 *hash = batch->wide[0];
	__u32 left = 0;

	for (__u32 i = 0; i < count; i++) {
		hash[i] = bw_text_first(texts[i].length, seed);
		batch->at[left] = i;
		left += texts[i].length > BW_TEXT_STEP;
	}
	for (__u32 offset = 0; left; offset += BW_TEXT_STEP) {
		const __u32 now = left;

		left = 0;
		for (__u32 i = 0; i < now; i++) {
			const __u32 key = batch->at[i];

			hash[key] = bw_text_next(hash[key], bw_text_bytes(&texts[key]) + offset);
			batch->at[left] = key;
			left += texts[key].length > offset + 2 * BW_TEXT_STEP;
		}
	}
	memset(batch->hash, 0, sizeof(batch->hash));
	for (__u32 i = 0; i < count; i++) {
		hash[i] = bw_text_last(hash[i], bw_text_bytes(&texts[i]), texts[i].length);
		batch->hash[i] = hash[i] >> 32;
	}
}

BW_INLINE void bw_batch_texts(const struct bw_steps *steps, struct bw_batch *batch,
			      struct bw_view view, const struct bloomwall_text *texts)
{
	const struct bw_header *header = bw_view_header(&view);
	const struct bw_table table = header->table[BW_TEXT];
	__u32 picked;

	bw_batch_hash_texts(batch, texts, header->seed);
	picked = bw_batch_sift(steps, batch, &view, &header->bloom, true);
	bw_batch_prefetch(batch, picked, view, table);
	bw_batch_need_classes(batch);
	for (__u32 i = 0; i < picked; i++) {
		__u64 *hash = &batch->wide[0][batch->at[i]], rest = 0;

		batch->found[i] = bw_wide_find(&view, &table, *hash, &rest);
		__builtin_prefetch(bw_view_at(&view, rest >> BW_TEXT_LENGTH_BITS, 1));
		*hash = rest;
	}
	for (__u32 i = 0; i < picked; i++) {
		const __u32 key = batch->at[i];

		if (batch->found[i] &&
		    bw_text_is_stored(&view, batch->wide[0][key], bw_text_bytes(&texts[key]),
				      texts[key].length))
			batch->class[key] = batch->found[i];
	}
}

BW_INLINE int bw_answer_texts(const struct bw_steps *steps, struct bw_batch *batch,
			      const struct bw_filter *filter, const struct bw_request *request)
{
	const struct bloomwall_text *texts = request->keys;

	for (__u32 i = 0; i < request->count; i++) {
		if (bw_text_check(&texts[i]))
			return bw_text_check(&texts[i]);
	}
	batch->count = request->count;
	batch->has_classes = false;
	bw_batch_texts(steps, batch, filter->slot[BW_SLOT_LISTS], texts);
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
	if (request->format == BLOOMWALL_FORMAT_TEXT)
		return bw_answer_texts(steps, batch, filter, request);
	if (request->format == BLOOMWALL_FORMAT_KEY)
		sorted = bw_batch_sort(batch, request, BLOOMWALL_FORMAT_KEY);
	if (request->format == BLOOMWALL_FORMAT_IPV6)
		sorted = bw_batch_sort(batch, request, BLOOMWALL_FORMAT_IPV6);
	if (sorted.has_invalid)
		return -EINVAL;
	memset(request->answers, 0, request->count * sizeof(*request->answers));
	bw_answer_family(steps, batch, filter, request, &sorted, BW_IPV4);
	bw_answer_family(steps, batch, filter, request, &sorted, BW_IPV6);
	return 0;
}
