/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Answering a batch of keys in any format of uapi/bloomwall.h, in the module and in the library.
 *
 * Texts, and keys that their source alone decides, go through the columns of steps.h. Those answer
 * a key that nothing holds, or only one thing. Every other key gets the plain lookup, which alone
 * knows what wins over what.
 */
#pragma once

#include "classify.h"
#include "filter/uses.h"
#include "sort.h"
#include "texts.h"

/* With fewer keys, the loops cost more than they save, and the scratch space is not touched. */
#define BW_BATCH_FEWEST 8

/* The answer for no class, a plain one or BW_IN_ROWS. */
BW_INLINE __u32 bw_class_answer(__s32 class)
{
	const __u32 in_rows = bw_answer_word((struct bw_evidence){ .found = BW_FOUND_APPROXIMATE });
	const __u32 first = bw_answer_word((struct bw_evidence){ .hits = 1 });
	const __u32 step = bw_answer_word((struct bw_evidence){ .hits = 2 }) - first;

	return (class & 0xffff) * step | (class > 0 ? first - step : 0) | (class < 0 ? in_rows : 0);
}

/* Turns classes into answers, at the positions @origin or with NULL in order. */
BW_INLINE void bw_batch_answer_classes(struct bw_batch *batch, const struct bw_filter *filter,
				       const struct bw_request *request, const __u8 *origin)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);
	const __s32 plain = header ? (__u16)header->ranges.classes.plain : 0;
	const __u32 count = batch->count;
	struct bloomwall_answer *answers = request->answers;
	char *words = origin ? (char *)batch->word : (char *)answers;
	__s32 highest = 0;

	if (!batch->has_classes) {
		if (!origin)
			memset(answers, 0, count * sizeof(*answers));
		return;
	}
	BW_NO_OVERLAP
	for (size_t i = 0; i < count; i++) {
		const __s32 class = batch->class[i];
		const __u32 word = bw_class_answer(class);

		memcpy(words + i * sizeof(word), &word, sizeof(word));
		highest = class > highest ? class : highest;
	}
	BW_UNROLL(4)
	for (__u32 i = 0; origin && i < count; i++)
		memcpy(&answers[origin[i]], &batch->word[i], sizeof(*answers));
	for (__u32 i = 0; highest > plain && i < count; i++) {
		if (BW_UNLIKELY((__s32)batch->class[i] > plain))
			bw_answer_one(filter, request, origin ? origin[i] : i);
	}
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
	bw_batch_answer_classes(batch, filter, request,
				batch->count == request->count ? NULL : batch->origin[family]);
}

BW_INLINE int bw_answer_texts(const struct bw_steps *steps, struct bw_batch *batch,
			      const struct bw_filter *filter, const struct bw_request *request)
{
	const int err = bw_batch_check_texts(steps, batch, request->keys);

	if (err)
		return err;
	bw_batch_texts(steps, batch, &filter->slot[BW_SLOT_LISTS], request->keys);
	bw_batch_answer_classes(batch, filter, request, NULL);
	return 0;
}

BW_INLINE bool bw_sources_decide(const struct bw_filter *filter, const struct bw_sorted *sorted)
{
	return !sorted->has_tuples ||
	       (!sorted->has_dhcp_port &&
		!(bw_filter_features(filter) & ~(BW_SOURCE_FEATURES | BW_FEATURE_LIMITS)));
}

/* @batch is scratch space, and there are at most BW_CHUNK keys. Returns 0 or a negative errno. */
BW_INLINE int bw_answer_batch(const struct bw_steps *steps, struct bw_batch *batch,
			      const struct bw_filter *filter, const struct bw_request *request)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);
	struct bw_sorted sorted = { .count[BW_IPV4] = request->count };

	if (request->count < BW_BATCH_FEWEST)
		return bw_answer_each(filter, request);
	if (header && header->approx.kinds && BW_UNLIKELY(header->approx.scattered))
		return bw_answer_prefetched(filter, request, batch->flows);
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
		if (!bw_sources_decide(filter, &sorted))
			return bw_answer_prefetched(filter, request, batch->flows);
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
