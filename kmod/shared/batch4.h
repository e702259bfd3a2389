/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A batch of IPv4 addresses. It takes all keys through one short loop before the next, so that the
 * arithmetic can use vectors and the cache misses overlap. It settles only the two common cases,
 * that nothing holds a key or that lists without conditions do, and leaves the rest to bw_lookup().
 */
#pragma once

#include "shared/steps.h"

#define BW_CHUNK 512
#define BW_CROWD 5

/* In place of a class: only bw_lookup() can tell. */
#define BW_UNSETTLED (~0U)

struct bw_keys4 {
	const __be32 *addr;
	__u32 count;
};

struct bw_batch4 {
	/* For each key. */
	_Alignas(BW_LINE_BYTES) __u32 addr[BW_CHUNK];
	__u32 class[BW_CHUNK];
	__u32 word[BW_CHUNK];
	/* For each picked key: its position, its hash, and where it has got to. */
	__u32 at[BW_CHUNK];
	__u32 key[BW_CHUNK];
	__u32 ref[BW_CHUNK];

	const struct bw_steps *steps;
	__u32 count;
	bool any; /* whether @class is filled in; until then no key has one */
};

BW_INLINE void bw_batch4_begin_classes(struct bw_batch4 *batch)
{
	if (!batch->any)
		memset(batch->class, 0, batch->count * sizeof(batch->class[0]));
	batch->any = true;
}

/* The @count words at @line. If they leave the image, it is NULL and no key is settled. */
BW_INLINE const __u32 *bw_batch4_array(struct bw_batch4 *batch, const struct bw_view *view,
				       __u32 line, __u64 count)
{
	if (count && line + (count + 15) / 16 <= view->lines)
		return view->base[line].word;
	memset(batch->class, 0xff, batch->count * sizeof(batch->class[0]));
	batch->any = true;
	return NULL;
}

/* Replaces each index by that element. Plain loads are as fast as the gather instructions. */
BW_INLINE void bw_batch4_gather(struct bw_batch4 *batch, const __u32 *array)
{
	const __u32 count = batch->count;

#pragma GCC unroll 8
	for (__u32 i = 0; i < count; i++)
		batch->word[i] = __atomic_load_n(&array[batch->word[i]], __ATOMIC_RELAXED);
}

/* Whether the first few keys all pass the Bloom filter, which would then hardly clear the rest. */
BW_INLINE bool bw_batch4_crowded(const struct bw_batch4 *batch, const __u32 *words)
{
	__u32 i = 0;

	while (i < batch->count && i < BW_CROWD &&
	       bw_bloom_word_holds(BW_ACQUIRE(words[batch->word[i]]), batch->key[i]))
		i++;
	return i == BW_CROWD;
}

/* From each key's hash in @batch->key to its index in @batch->word. Returns the Bloom words. */
BW_INLINE const __u32 *bw_batch4_aim(struct bw_batch4 *batch, const struct bw_view *view,
				     const struct bw_bloom *bloom)
{
	const __u32 count = batch->count, size = BW_ACQUIRE(bloom->words);

	for (__u32 i = 0; i < count; i++)
		batch->word[i] = bw_scale(batch->key[i], size);
	return bw_batch4_array(batch, view, BW_ACQUIRE(bloom->line), size);
}

/* After bw_batch4_aim(), picks the keys whose Bloom bits are all set. */
BW_INLINE __u32 bw_batch4_sift(struct bw_batch4 *batch, const __u32 *words)
{
	const __u32 count = batch->count;

	bw_batch4_gather(batch, words);
	for (__u32 i = 0; i < count; i++)
		batch->word[i] = bw_bloom_word_holds(batch->word[i], batch->key[i]);
	return batch->steps->pick(batch->word, NULL, count, batch->at);
}

/* bw_tree_enter() for every key. One that has no grid reads its directory cell twice. */
BW_INLINE void bw_batch4_enter(struct bw_batch4 *batch, const __u32 *directory, __u32 shift,
			       __u32 last)
{
	const __u32 count = batch->count;
	__u32 grids = 0;

	for (__u32 i = 0; i < count; i++)
		batch->word[i] = batch->addr[i] >> shift;
	bw_batch4_gather(batch, directory);
	for (__u32 i = 0; i < count; i++)
		grids += bw_ref_is_grid(batch->word[i]);
	if (!grids)
		return;
	for (__u32 i = 0; i < count; i++) {
		const __u32 ref = batch->word[i], addr = batch->addr[i];
		const __u32 index =
			bw_ref_is_grid(ref) ? bw_grid_index(ref, shift, addr) : addr >> shift;

		batch->word[i] = index < last ? index : last;
	}
	bw_batch4_gather(batch, directory);
}

/* Leaves each key's last reference in @batch->word. False if there is no tree to walk. */
BW_INLINE bool bw_batch4_walk(struct bw_batch4 *batch, const struct bw_view *view,
			      const struct bw_tree *tree)
{
	const __u32 line = BW_ACQUIRE(tree->line), shift = BW_ACQUIRE(tree->shift) % 32;
	const __u32 last = BW_ACQUIRE(tree->words) - 1;
	const __u32 *directory = NULL;
	const struct bw_steps *steps = batch->steps;
	__u32 left;

	if (line)
		directory =
			bw_batch4_array(batch, view, line, last < ~0U >> shift ? 0 : last + 1ULL);
	if (!directory)
		return false;
	bw_batch4_enter(batch, directory, shift, last);
	left = steps->pick(batch->word, NULL, batch->count, batch->at);
	for (__u32 depth = 0; left && depth < BW_TREE4_DEPTH; depth++) {
		steps->descend(*view, batch->addr, batch->word, batch->at, batch->ref, left);
		left = steps->pick(batch->ref, batch->at, left, batch->at);
	}
	while (left)
		batch->word[batch->at[--left]] = 0;
	return true;
}

/* The earlier of two plain classes. A class with rules wins, and so leaves the key unsettled. */
BW_INLINE __u32 bw_class_merge(__u32 a, __u32 b, __u32 plain)
{
	const __u32 later = a > b ? a : b, earlier = a - 1 < b - 1 ? a : b;

	return later > plain ? later : earlier;
}

/* Leaves in @batch->ref the class of each of @count addresses. */
BW_INLINE void bw_batch4_probe(struct bw_batch4 *batch, const struct bw_view *view,
			       const __u32 *addr, __u32 count)
{
	const struct bw_header *header = bw_view_header(view);

	for (__u32 i = 0; i < count * 2; i++) {
		const __u32 hash = bw_host4_hash(&header->lanes, addr[i / 2], i % 2);

		__builtin_prefetch(bw_view_at(
			view, bw_host4_offset(&header->table[BW_HOST4], hash, i % 2), 1));
	}
	for (__u32 i = 0; i < count; i++)
		batch->ref[i] = bw_host4_find(view, addr[i]);
}

BW_INLINE void bw_batch4_hosts(struct bw_batch4 *batch, const struct bw_view *view, __u32 plain)
{
	const struct bw_header *header = bw_view_header(view);
	const struct bw_lanes lanes = header->lanes;
	__u32 count = batch->count, found = 0;
	const __u32 *words;

	for (__u32 i = 0; i < count; i++)
		batch->key[i] = bw_host4_hash(&lanes, batch->addr[i], 0);
	words = bw_batch4_aim(batch, view, &header->bloom);
	if (!words)
		return;
	if (bw_batch4_crowded(batch, words)) {
		bw_batch4_probe(batch, view, batch->addr, count);
		bw_batch4_begin_classes(batch);
		for (__u32 i = 0; i < count; i++)
			batch->class[i] = bw_class_merge(batch->ref[i], batch->class[i], plain);
		return;
	}
	count = bw_batch4_sift(batch, words);
	for (__u32 i = 0; i < count; i++)
		batch->key[i] = batch->addr[batch->at[i]];
	bw_batch4_probe(batch, view, batch->key, count);
	for (__u32 i = 0; i < count; i++)
		found |= batch->ref[i];
	if (!found)
		return;
	bw_batch4_begin_classes(batch);
	for (__u32 i = 0; i < count; i++) {
		__u32 *known = &batch->class[batch->at[i]];

		*known = bw_class_merge(*known, batch->ref[i], plain);
	}
}

BW_INLINE __u64 bw_batch4_hash(const struct bw_batch4 *batch, __u32 i, __u64 seed)
{
	const struct bw_flow flow = { .src = { { batch->addr[i] } } };

	return bw_key_flow(&flow, BW_HOST4, seed).hash;
}

BW_INLINE void bw_batch4_approximate(struct bw_batch4 *batch, const struct bw_view *view)
{
	const struct bw_approx approx = bw_view_header(view)->approx;
	const __u64 seed = bw_view_header(view)->seed;

	bw_batch4_begin_classes(batch);
	for (__u32 i = 0; i < batch->count; i++) {
		const __u64 hash = bw_batch4_hash(batch, i, seed);
		const __u32 block = bw_approx_probe(&approx, hash, BW_HOST4, 0).block;

		__builtin_prefetch(bw_view_line(view, approx.line + block));
	}
	for (__u32 i = 0; i < batch->count; i++) {
		if (bw_approx_test(view, &approx, bw_batch4_hash(batch, i, seed), BW_HOST4))
			batch->class[i] = BW_UNSETTLED;
	}
}

BW_INLINE void bw_batch4_lists(struct bw_batch4 *batch, const struct bw_view *view, __u32 plain)
{
	const struct bw_header *header = bw_view_header(view);
	const __u32 count = batch->count;

	if (bw_batch4_walk(batch, view, &header->ranges.tree[BW_IPV4])) {
		for (__u32 i = 0; i < count; i++)
			batch->class[i] = bw_ref_class(batch->word[i]);
		batch->any = true;
	}
	if (header->table[BW_HOST4].line)
		bw_batch4_hosts(batch, view, plain);
	if (header->approx.kinds & 1U << BW_HOST4)
		bw_batch4_approximate(batch, view);
	if (batch->any && bw_batch4_walk(batch, view, &header->allow.tree[BW_IPV4])) {
		for (__u32 i = 0; i < count; i++) {
			const __u32 class = batch->class[i];

			batch->class[i] = batch->word[i] && class ? BW_UNSETTLED : class;
		}
	}
}

BW_INLINE void bw_batch4_live_hosts(struct bw_batch4 *batch, const struct bw_view *view)
{
	const struct bw_live_header *header = bw_view_live_header(view);
	const __u32 count = batch->count;
	const __u64 seed = header->seed;
	const __u32 *words;
	__u32 picked;

	if (!(BW_ACQUIRE(header->kinds) & 1U << BW_HOST4))
		return;
	for (__u32 i = 0; i < count; i++)
		batch->key[i] = bw_hash_ipv4(batch->addr[i], seed);
	words = bw_batch4_aim(batch, view, &header->bloom);
	picked = words ? bw_batch4_sift(batch, words) : 0;
	if (picked)
		bw_batch4_begin_classes(batch);
	while (picked)
		batch->class[batch->at[--picked]] = BW_UNSETTLED;
}

/* Leaves to bw_lookup() each key whose cell of the directory names a length. */
BW_INLINE void bw_batch4_live_prefixes(struct bw_batch4 *batch, const struct bw_view *view)
{
	const struct bw_live_header *header = bw_view_live_header(view);
	const __u32 count = batch->count, shift = BW_ACQUIRE(header->directory_shift) % 32;
	const __u32 *cells;

	if (!(BW_ACQUIRE(header->kinds) & 1U << BW_LIVE_PREFIX))
		return;
	cells = bw_batch4_array(batch, view, BW_ACQUIRE(header->directories_line),
				1ULL << (32 - shift));
	if (!cells)
		return;
	for (__u32 i = 0; i < count; i++)
		batch->word[i] = batch->addr[i] >> shift;
	bw_batch4_gather(batch, cells);
	bw_batch4_begin_classes(batch);
	for (__u32 i = 0; i < count; i++)
		batch->class[i] |= batch->word[i] ? BW_UNSETTLED : 0;
}

/* An answer as one word, because compilers make poor vector code of its fields. */
BW_INLINE __u32 bw_answer_word(struct bloomwall_answer answer)
{
	__u32 word;

	memcpy(&word, &answer, sizeof(word));
	return word;
}

BW_INLINE void bw_batch4_settle(const struct bw_batch4 *batch, const struct bw_filter *filter,
				__u32 plain, struct bloomwall_answer *restrict answers)
{
	const __u32 blocked = bw_answer_word((struct bloomwall_answer){ BLOOMWALL_BLOCKED, 0, 0 });
	const __u32 list = bw_answer_word((struct bloomwall_answer){ .list = 1 });
	const __u32 count = batch->count;
	__u32 highest = 0;

	for (__u32 i = 0; i < count; i++) {
		const __u32 class = batch->class[i];
		const __u32 word = (class & 0xffff) * list | (class ? blocked : 0);

		memcpy(&answers[i], &word, sizeof(word));
		highest = class > highest ? class : highest;
	}
	for (__u32 i = 0; highest > plain && i < count; i++) {
		if (batch->class[i] > plain) {
			const struct bw_flow flow = { .src = { { batch->addr[i] } } };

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
	batch->count = keys.count;
	batch->any = false;
	for (__u32 i = 0; i < keys.count; i++)
		batch->addr[i] = __be32_to_cpu(keys.addr[i]);
	if (slot[BW_SLOT_LISTS].base) {
		plain = bw_view_header(&slot[BW_SLOT_LISTS])->ranges.classes.plain;
		bw_batch4_lists(batch, &slot[BW_SLOT_LISTS], plain);
	}
	if (slot[BW_SLOT_LIVE].base) {
		bw_batch4_live_hosts(batch, &slot[BW_SLOT_LIVE]);
		bw_batch4_live_prefixes(batch, &slot[BW_SLOT_LIVE]);
	}
	if (batch->any)
		bw_batch4_settle(batch, filter, plain, answers);
	else
		memset(answers, 0, keys.count * sizeof(*answers));
}
