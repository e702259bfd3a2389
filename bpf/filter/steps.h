/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What batches are made of. A batch takes all its keys through one short loop before the next, so
 * that the arithmetic can use vectors, the cache misses overlap, and no branch depends on a key.
 */
#pragma once

#include "lookup.h"

#define BW_CHUNK 256
#define BW_WIDEST_VECTOR 16

/* In place of a class: only the lookup of this one key can tell. */
#define BW_UNSETTLED (~0U)

/* The loops that a compiler cannot vectorise. The library also has them for AVX2 and AVX-512. */
struct bw_steps {
	/*
	 * Writes to @picked the @values, or with NULL the positions, at which @odd is odd, and
	 * returns how many. It may overwrite all @count elements, and may work in place.
	 */
	__u32 (*pick)(const __u32 *odd, const __u32 *values, __u32 count, __u32 *picked);
	/* As bw_node_descend(). */
	__u32 (*child)(const struct bw_node *node, __u32 value);
};

/* Scratch space, with an element for each key. */
struct bw_batch {
	_Alignas(BW_LINE_BYTES) __u32 addr[4][BW_CHUNK]; /* word by word */
	__u64 wide[2][BW_CHUNK]; /* whole hashes and their rests, or a host's two buckets */
	__u32 class[BW_CHUNK];
	__u32 hash[BW_CHUNK];
	__u32 word[BW_CHUNK]; /* an index, and then what was found there */
	__u32 at[BW_CHUNK];   /* the positions of the keys that a step has picked */
	__u32 found[BW_CHUNK];
	__u16 origin[BW_FAMILIES][BW_CHUNK]; /* where each family's keys are in the request */
	__u32 count;
	bool has_classes; /* until then every class is 0, and @class is not filled in */
};

/* Loops run on to a whole vector, so that they need no code for a remainder. */
BW_INLINE __u32 bw_whole_vectors(__u32 count)
{
	return (count + BW_WIDEST_VECTOR - 1) & -BW_WIDEST_VECTOR;
}

BW_INLINE __u32 bw_batch_length(const struct bw_batch *batch)
{
	return bw_whole_vectors(batch->count);
}

BW_INLINE void bw_batch_need_classes(struct bw_batch *batch)
{
	if (!batch->has_classes)
		memset(batch->class, 0, bw_batch_length(batch) * sizeof(batch->class[0]));
	batch->has_classes = true;
}

/* The @count words at @line. If they leave the image, it is NULL and no key is settled. */
BW_INLINE const __u32 *bw_batch_array(struct bw_batch *batch, const struct bw_view *view,
				      __u32 line, __u64 count)
{
	if (count && line + (count + 15) / 16 <= view->lines)
		return view->base[line].word;
	memset(batch->class, 0xff, sizeof(batch->class));
	batch->has_classes = true;
	return NULL;
}

/* Replaces each index by that element. Plain loads are as fast as the gather instructions. */
BW_INLINE void bw_batch_gather(struct bw_batch *batch, const __u32 *array)
{
	const __u32 length = bw_batch_length(batch);

	for (__u32 *word = batch->word; word < batch->word + length; word += 8) {
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++)
			word[i] = BW_RELAXED(array[word[i]]);
	}
}

/* The union of the bits that were gathered. */
BW_INLINE __u32 bw_batch_any(const struct bw_batch *batch)
{
	const __u32 length = bw_batch_length(batch);
	__u32 any = 0;

	for (__u32 i = 0; i < length; i++)
		any |= batch->word[i];
	return any;
}

/* Whether the first few keys all pass a Bloom filter, which would then hardly clear the rest. */
BW_INLINE bool bw_batch_is_flood(const struct bw_batch *batch, const __u32 *words)
{
	for (__u32 i = 0; i < 5; i++) {
		if (!bw_bloom_word_holds(BW_ACQUIRE(words[batch->word[i]]), batch->hash[i]))
			return false;
	}
	return true;
}

/* Picks the keys whose @hash passes @bloom. With @may_skip, it may pick them all instead. */
BW_INLINE __u32 bw_batch_sift(const struct bw_steps *steps, struct bw_batch *batch,
			      const struct bw_view *view, const struct bw_bloom *bloom,
			      bool may_skip)
{
	const __u32 length = bw_batch_length(batch), size = BW_ACQUIRE(bloom->words);
	const __u32 *words = bw_batch_array(batch, view, BW_ACQUIRE(bloom->line), size);

	if (!words)
		return 0;
	for (__u32 i = 0; i < length; i++)
		batch->word[i] = bw_scale(batch->hash[i], size);
	if (may_skip && bw_batch_is_flood(batch, words)) {
		for (__u32 i = 0; i < length; i++)
			batch->at[i] = i;
		return batch->count;
	}
	bw_batch_gather(batch, words);
	for (__u32 i = 0; i < length; i++)
		batch->word[i] = bw_bloom_word_holds(batch->word[i], batch->hash[i]);
	return steps->pick(batch->word, NULL, batch->count, batch->at);
}

/* The lines at which the searches for the @picked keys begin, in a table of wide buckets. */
BW_INLINE void bw_batch_prefetch(const struct bw_batch *batch, __u32 picked, struct bw_view view,
				 struct bw_table table)
{
	for (__u32 i = 0; i < picked; i++)
		__builtin_prefetch(bw_view_line(
			&view, table.line + bw_scale(batch->hash[batch->at[i]], table.buckets)));
}

BW_INLINE void bw_batch_unsettle(struct bw_batch *batch, __u32 picked)
{
	if (picked)
		bw_batch_need_classes(batch);
	while (picked)
		batch->class[batch->at[--picked]] = BW_UNSETTLED;
}

/* Goes on from @first, with @kept picked so far, so that a vector loop can leave it the rest. */
BW_INLINE __u32 bw_pick_from(__u32 first, __u32 kept, const __u32 *odd, const __u32 *values,
			     __u32 count, __u32 *picked)
{
	for (__u32 i = first; i < count; i++) {
		const __u32 keep = odd[i] & 1;

		picked[kept] = values ? values[i] : i;
		kept += keep;
	}
	return kept;
}

static inline __u32 bw_plain_pick(const __u32 *odd, const __u32 *values, __u32 count, __u32 *picked)
{
	return bw_pick_from(0, 0, odd, values, count, picked);
}

static inline __u32 bw_plain_child(const struct bw_node *node, __u32 value)
{
	return bw_node_descend(node, value);
}

static const struct bw_steps bw_plain_steps = { bw_plain_pick, bw_plain_child };
