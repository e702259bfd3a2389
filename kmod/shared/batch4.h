/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A batch of IPv4 addresses. It takes all keys through one part of the filter before the next, so
 * that their cache misses overlap. It settles only the two common cases, that nothing holds a key
 * or that lists without conditions do, and hands every other key to bw_lookup().
 */
#pragma once

#include "shared/steps.h"

/* In place of a class: only bw_lookup() can tell. */
#define BW_UNSETTLED (~0U)

struct bw_batch4 {
	__u32 class[BW_CHUNK + BW_CHUNK_SLACK];
	__u32 ref[BW_CHUNK + BW_CHUNK_SLACK];
	__u32 at[BW_CHUNK + BW_CHUNK_SLACK];
	const struct bw_steps *steps;
	struct bw_keys4 keys;
	bool any; /* whether @class is filled in; until then no key has one */
};

/* The array of @count words at @line, if it lies inside the image and has 31-bit indexes. */
BW_INLINE const __u32 *bw_view_words(const struct bw_view *view, __u32 line, __u64 count)
{
	if (!count || count >> 31 || line + (count + 15) / 16 > view->lines)
		return NULL;
	return view->base[line].word;
}

BW_INLINE void bw_batch4_begin_classes(struct bw_batch4 *batch)
{
	if (!batch->any)
		memset(batch->class, 0, batch->keys.count * sizeof(batch->class[0]));
	batch->any = true;
}

BW_INLINE void bw_batch4_give_up(struct bw_batch4 *batch)
{
	memset(batch->class, 0xff, batch->keys.count * sizeof(batch->class[0]));
	batch->any = true;
}

BW_INLINE __u32 bw_batch4_sift(struct bw_batch4 *batch, const struct bw_view *view,
			       const struct bw_bloom *bloom, __u64 seed)
{
	struct bw_sieve sieve = { .count = BW_ACQUIRE(bloom->words), .seed = seed };

	sieve.words = bw_view_words(view, BW_ACQUIRE(bloom->line), sieve.count);
	if (sieve.words)
		return batch->steps->sift(sieve, batch->keys, batch->at);
	bw_batch4_give_up(batch);
	return 0;
}

/* Leaves each key's last reference in @batch->ref. False if there is no tree to walk. */
BW_INLINE bool bw_batch4_walk(struct bw_batch4 *batch, const struct bw_view *view,
			      const struct bw_tree *tree)
{
	const __u32 line = BW_ACQUIRE(tree->line), shift = BW_ACQUIRE(tree->shift) % 32;
	const __u32 *directory = bw_view_words(view, line, 1ULL << (32 - shift));
	__u32 left;

	if (!line)
		return false;
	if (!directory) {
		bw_batch4_give_up(batch);
		return false;
	}
	left = batch->steps->enter(directory, shift, batch->keys, batch->ref, batch->at);
	for (__u32 depth = 0; left && depth < BW_TREE4_DEPTH; depth++)
		left = batch->steps->descend(*view, batch->keys.addr, batch->ref, batch->at, left);
	while (left)
		batch->ref[batch->at[--left]] = 0;
	return true;
}

/* The earlier of two plain classes. A class with rules wins, and so leaves the key unsettled. */
BW_INLINE __u32 bw_class_merge(__u32 a, __u32 b, __u32 plain)
{
	const __u32 later = a > b ? a : b, earlier = a - 1 < b - 1 ? a : b;

	return later > plain ? later : earlier;
}

BW_INLINE void bw_batch4_hosts(struct bw_batch4 *batch, const struct bw_view *view, __u32 plain)
{
	const struct bw_header *header = bw_view_header(view);
	const struct bw_table table = header->table[BW_HOST4];
	const __u64 seed = header->seed;
	const __u32 picked = table.line ? bw_batch4_sift(batch, view, &header->bloom, seed) : 0;
	__u32 *hash = batch->ref;

	for (__u32 i = 0; i < picked; i++) {
		hash[i] = bw_hash_ipv4(__be32_to_cpu(batch->keys.addr[batch->at[i]]), seed);
		__builtin_prefetch(
			bw_view_line(view, table.line + bw_scale(hash[i], table.buckets)));
	}
	for (__u32 i = 0; i < picked; i++) {
		const __u32 class = bw_narrow_find(view, &table, hash[i]);
		__u32 *known = &batch->class[batch->at[i]];

		if (class) {
			bw_batch4_begin_classes(batch);
			*known = bw_class_merge(*known, class, plain);
		}
	}
}

BW_INLINE void bw_batch4_lists(struct bw_batch4 *batch, const struct bw_view *view, __u32 plain)
{
	const struct bw_header *header = bw_view_header(view);
	const __u32 count = batch->keys.count;

	if (header->approx.kinds & 1U << BW_HOST4) {
		bw_batch4_give_up(batch);
		return;
	}
	if (bw_batch4_walk(batch, view, &header->ranges.tree[BW_IPV4])) {
		for (__u32 i = 0; i < count; i++)
			batch->class[i] = bw_ref_class(batch->ref[i]);
		batch->any = true;
	}
	bw_batch4_hosts(batch, view, plain);
	if (batch->any && bw_batch4_walk(batch, view, &header->allow.tree[BW_IPV4])) {
		for (__u32 i = 0; i < count; i++)
			batch->class[i] |= batch->ref[i] ? -(__u32) !!batch->class[i] : 0;
	}
}

BW_INLINE void bw_batch4_live(struct bw_batch4 *batch, const struct bw_view *view)
{
	const struct bw_live_header *header = bw_view_live_header(view);
	__u32 picked;

	if (!(BW_ACQUIRE(header->kinds) & 1U << BW_HOST4))
		return;
	picked = bw_batch4_sift(batch, view, &header->bloom, header->seed);
	if (picked)
		bw_batch4_begin_classes(batch);
	while (picked)
		batch->class[batch->at[--picked]] = BW_UNSETTLED;
}

BW_INLINE void bw_batch4_live_ranges(struct bw_batch4 *batch, const struct bw_view *view)
{
	const __u32 count = batch->keys.count;

	if (!bw_batch4_walk(batch, view, &bw_view_header(view)->ranges.tree[BW_IPV4]))
		return;
	bw_batch4_begin_classes(batch);
	for (__u32 i = 0; i < count; i++)
		batch->class[i] |= -(__u32) !!batch->ref[i];
}

BW_INLINE void bw_batch4_settle(const struct bw_batch4 *batch, const struct bw_filter *filter,
				__u32 plain, struct bloomwall_answer *restrict answers)
{
	const __u32 count = batch->keys.count;
	__u32 highest = 0;

	for (__u32 i = 0; i < count; i++) {
		const __u32 class = batch->class[i];

		answers[i] = (struct bloomwall_answer){ class ? BLOOMWALL_BLOCKED : 0, 0, class };
		highest = class > highest ? class : highest;
	}
	for (__u32 i = 0; highest > plain && i < count; i++) {
		if (batch->class[i] > plain) {
			const struct bw_flow flow = {
				.src = { { __be32_to_cpu(batch->keys.addr[i]) } }
			};

			answers[i] = bw_answer(bw_lookup(filter, &flow));
		}
	}
}

/* @batch is scratch space. There are at most BW_CHUNK @keys. */
BW_INLINE void bw_answer_ipv4(const struct bw_steps *steps, struct bw_batch4 *batch,
			      const struct bw_filter *filter, struct bw_keys4 keys,
			      struct bloomwall_answer *answers)
{
	const struct bw_view *slot = filter->slot;
	__u32 plain = 0;

	batch->steps = steps;
	batch->keys = keys;
	batch->any = false;
	if (slot[BW_SLOT_LISTS].base) {
		plain = bw_view_header(&slot[BW_SLOT_LISTS])->ranges.classes.plain;
		bw_batch4_lists(batch, &slot[BW_SLOT_LISTS], plain);
	}
	if (slot[BW_SLOT_LIVE].base)
		bw_batch4_live(batch, &slot[BW_SLOT_LIVE]);
	if (slot[BW_SLOT_LIVE_RANGES].base)
		bw_batch4_live_ranges(batch, &slot[BW_SLOT_LIVE_RANGES]);
	if (batch->any)
		bw_batch4_settle(batch, filter, plain, answers);
	else
		memset(answers, 0, keys.count * sizeof(*answers));
}
