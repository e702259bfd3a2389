/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What batches are made of. A batch takes all its keys through one short loop before the next, so
 * that the arithmetic can use vectors, the cache misses overlap, and no branch depends on a key.
 */
#pragma once

#include "plain.h"

#define BW_CHUNK 256 /* so a key's position fits a byte */
#define BW_WIDEST_VECTOR 16
/* Keys whose loads and arithmetic share a turn of a loop, so that one hides the other. */
#define BW_GROUP 8
/* An array of scratch space has room for a vector after its last key. */
#define BW_COLUMN (BW_CHUNK + BW_WIDEST_VECTOR)
/* How many keys ahead a search fetches its line. */
#define BW_AHEAD 24
/* About as many misses as a core can have under way. */
#define BW_AHEAD_LINES 16
/* A chunk of IPv4 addresses is answered sooner than memory could bring the very next one. */
#define BW_AHEAD_BYTES_MIN 4096

/*
 * Two marks in place of a class: only the plain lookup can tell, and only the approximate filter
 * holds the key. As signed numbers, the first is above every class and the second below.
 */
#define BW_DOUBTFUL 0x7f7f7f7fU
#define BW_IN_ROWS 0x80000000U

/* The loops that a compiler cannot vectorise. The library also has them for AVX2 and AVX-512. */
struct bw_steps {
	/* Writes to @at the positions at which @odd is odd, and returns how many. */
	__u32 (*pick)(const __u32 *odd, __u32 count, __u8 *at);
	/* Reads the BW_GROUP elements of @array at @index. It may work in place. */
	void (*gather)(const __u32 *array, const __u32 *index, __u32 *to);
	/* As bw_node_descend(). */
	__u32 (*child)(const struct bw_node *node, __u32 value);
	/* As bw_wide_rank(). */
	__u64 (*rank)(const __u64 *slot, __u64 wanted);
	/* Copies four words of BW_GROUP rows, which lie @stride bytes apart, to four columns. */
	void (*transpose)(const char *rows, size_t stride, __u32 *first_column);
	/* As bw_text_equal(). */
	bool (*equal)(const char *a, const char *b, __u32 length);
	/* As bw_row_holds(). */
	bool (*holds)(const struct bw_approx *approx, const union bw_line *row, __u64 places);
};

/* Scratch space, with an element for each key. */
struct bw_batch {
	_Alignas(BW_LINE_BYTES) __u32 addr[4][BW_COLUMN]; /* word by word */
	union {
		struct {
			__u64 wide[2][BW_COLUMN]; /* whole hashes, or what was read from a table */
			__u32 hash[BW_COLUMN];
			__u32 class[BW_COLUMN];
		};
		__u32 rest[6][BW_COLUMN]; /* the words of keys after their source */
		struct bw_flow flows[BW_PREFETCH_FLOWS];
	};
	__u32 word[BW_COLUMN]; /* an index, and then what was found there */
	__u32 found[BW_COLUMN];
	__u32 ipv4[BW_COLUMN];		     /* the IPv4 sources, while IPv6 has its turn */
	__u8 at[BW_COLUMN];		     /* the positions of the keys that a step has picked */
	__u8 origin[BW_FAMILIES][BW_COLUMN]; /* where each family's keys are in the request */
	const char *ahead; /* the part of a later chunk that is yet to be fetched */
	const char *ahead_end;
	__u32 count;
	bool has_classes; /* until then every class is 0, and @class is not filled in */
};

/* Loops run on to a whole vector, so that they need no code for a remainder. */
BW_INLINE __u32 bw_whole_vectors(__u32 count)
{
	return (count + BW_WIDEST_VECTOR - 1) & -BW_WIDEST_VECTOR;
}

#define bw_for_each_group(first, length) \
	for (size_t first = 0; (first) < (length); (first) += BW_GROUP)
#define bw_for_each_in_group(i) for (size_t i = 0; (i) < BW_GROUP; (i)++)

/* Before a loop: what it writes does not overlap what it reads. */
#ifdef __clang__
#define BW_NO_OVERLAP
#else
#define BW_NO_OVERLAP BW_PRAGMA(GCC ivdep)
#endif

BW_INLINE __u32 bw_batch_length(const struct bw_batch *batch)
{
	return bw_whole_vectors(batch->count);
}

/* Chooses the later chunk to fetch, for one that has @bytes of @keys. */
BW_INLINE void bw_batch_look_beyond(struct bw_batch *batch, const char *keys, size_t bytes)
{
	batch->ahead = keys + (bytes > BW_AHEAD_BYTES_MIN ? bytes : BW_AHEAD_BYTES_MIN);
	batch->ahead_end = batch->ahead + bytes;
}

/*
 * Fetches a little more of that chunk. Steps call it between their loops, so that memory works
 * while they do. Nothing need be there.
 */
BW_INLINE void bw_batch_read_ahead(struct bw_batch *batch)
{
	const char *at = batch->ahead;

	if (at >= batch->ahead_end)
		return;
	BW_UNROLL(BW_AHEAD_LINES)
	for (size_t line = 0; line < BW_AHEAD_LINES; line++)
		__builtin_prefetch(at + line * BW_LINE_BYTES);
	batch->ahead = at + BW_AHEAD_LINES * BW_LINE_BYTES;
}

/* Fills a column up to bw_batch_length(). */
BW_INLINE void bw_batch_pad(const struct bw_batch *batch, __u32 *column)
{
	memset(column + batch->count, 0, BW_WIDEST_VECTOR * sizeof(*column));
}

BW_INLINE __u32 *bw_batch_column(struct bw_batch *batch, size_t word)
{
	return word < 4 ? batch->addr[word] : batch->rest[word - 4];
}

/* Puts the first four words of each of the @keys in @batch->addr, and any others in @batch->rest.
 */
BW_INLINE void bw_batch_transpose(const struct bw_steps *steps, struct bw_batch *batch,
				  const char *keys, size_t size)
{
	const size_t words = size / sizeof(__u32), count = batch->count;
	size_t i;

	for (i = 0; i + BW_GROUP <= count; i += BW_GROUP) {
		BW_UNROLL(3)
		for (size_t word = 0; word < words; word += 4) {
			const size_t from = word < words - 4 ? word : words - 4;

			steps->transpose(keys + i * size + from * sizeof(__u32), size,
					 bw_batch_column(batch, from) + i);
		}
	}
	for (; i < count; i++) {
		for (size_t word = 0; word < words; word++)
			bw_batch_column(batch, word)[i] = ((const __u32 *)keys)[i * words + word];
	}
	bw_batch_read_ahead(batch);
}

BW_INLINE void bw_batch_need_classes(struct bw_batch *batch)
{
	if (!batch->has_classes)
		memset(batch->class, 0, bw_batch_length(batch) * sizeof(batch->class[0]));
	batch->has_classes = true;
}

/* The @count words at @line. If they leave the image, it is NULL and every key is doubtful. */
BW_INLINE const __u32 *bw_batch_array(struct bw_batch *batch, const struct bw_view *view,
				      __u32 line, __u64 count)
{
	if (count && line + (count + 15) / 16 <= view->lines)
		return view->base[line].word;
	memset(batch->class, BW_DOUBTFUL & 0xff, sizeof(batch->class));
	batch->has_classes = true;
	return NULL;
}

/* Whether the first few keys all pass a Bloom filter, which would then hardly clear the rest. */
BW_INLINE bool bw_batch_is_flood(const struct bw_batch *batch, const __u32 *words, __u32 size)
{
	bool all = true;

	BW_UNROLL(5)
	for (__u32 i = 0; i < 5; i++)
		all &= bw_bloom_word_holds(BW_RELAXED(words[bw_scale(batch->hash[i], size)]),
					   batch->hash[i]);
	return all;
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
	bw_batch_read_ahead(batch);
	if (may_skip && bw_batch_is_flood(batch, words, size)) {
		for (__u32 i = 0; i < BW_CHUNK; i++)
			batch->at[i] = i;
		return batch->count;
	}
	for (__u32 i = 0; i < length; i++)
		batch->word[i] = bw_scale(batch->hash[i], size);
	bw_for_each_group(first, length) {
		__u32 word[BW_GROUP];

		steps->gather(words, batch->word + first, word);
		bw_for_each_in_group(i) batch->word[first + i] =
			bw_bloom_word_holds(word[i], batch->hash[first + i]);
	}
	bw_batch_read_ahead(batch);
	return steps->pick(batch->word, batch->count, batch->at);
}

/* Copies the @count elements at the positions @at to the front of @to. It may work in place. */
BW_INLINE void bw_compact(const __u8 *at, __u32 count, const __u32 *from, __u32 *to)
{
	BW_UNROLL(4)
	for (size_t i = 0; i < count; i++)
		to[i] = from[at[i]];
}

/* Puts in @batch->word the buckets of the @picked keys, in a table of wide ones. */
BW_INLINE void bw_batch_homes(struct bw_batch *batch, __u32 picked, __u32 buckets)
{
	const __u32 length = bw_whole_vectors(picked);

	if (picked < batch->count)
		bw_compact(batch->at, picked, batch->hash, batch->hash);
	for (__u32 i = 0; i < length; i++)
		batch->word[i] = bw_scale(batch->hash[i], buckets);
}

/*
 * bw_wide_find() for the hashes in @batch->wide[0]. Classes go to @batch->found and rests to
 * @batch->wide[1], in the order of the @picked keys.
 */
BW_INLINE void bw_batch_find_wide(const struct bw_steps *steps, struct bw_batch *batch,
				  __u32 picked, const struct bw_view *view, enum bw_kind kind)
{
	const struct bw_table table = bw_view_header(view)->table[kind];
	const union bw_line *lines =
		(const void *)bw_batch_array(batch, view, table.line, 16ULL * table.buckets);
	const __u32 class_bits = table.class_bits % 32;

	if (!lines) {
		memset(batch->found, 0, sizeof(batch->found));
		return;
	}
	bw_batch_homes(batch, picked, table.buckets);
	for (__u32 i = 0; i < picked && i < BW_AHEAD; i++)
		__builtin_prefetch(lines + batch->word[i]);
	for (size_t i = 0; i < picked; i++) {
		const struct bw_wide_bucket *home = &lines[batch->word[i]].wide;
		const __u64 hash = batch->wide[0][batch->at[i]], wanted = hash << class_bits;
		const __u64 at = steps->rank(home->slot, wanted), excess = home->slot[at] - wanted;

		if (BW_LIKELY(i + BW_AHEAD < picked))
			__builtin_prefetch(lines + batch->word[i + BW_AHEAD]);
		batch->wide[1][i] = home->rest[at];
		batch->found[i] = bw_wide_class(excess, class_bits);
		if (BW_UNLIKELY((__s64)excess < 0))
			batch->found[i] = bw_wide_find(view, &table, hash, &batch->wide[1][i]);
	}
	bw_batch_read_ahead(batch);
}
