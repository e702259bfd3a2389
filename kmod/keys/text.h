/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Text keys, which no packet has: their hashes and their lookup. */
#pragma once

#include "filter/lookup.h"

/*
 * A text is hashed with one bw_mix() each for its length, each word but the last, and the last 1 to
 * 8 bytes. The two folds between mixes cancel, so these steps leave the final one to their caller.
 */
#define BW_TEXT_STEP 8

BW_INLINE __u64 bw_text_first(__u32 length, __u64 seed)
{
	return bw_stir(bw_fold(seed + length));
}

BW_INLINE __u64 bw_text_next(__u64 hash, __u64 word)
{
	return bw_stir(hash ^ bw_fold(word));
}

BW_INLINE __u64 bw_text_word(const char *bytes)
{
	__u64 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

BW_INLINE __u64 bw_text_last_word(const char *text, __u32 length)
{
	const __u32 unused = -length % BW_TEXT_STEP * 8;
	__u64 word;

	if (BW_UNLIKELY(length < BW_TEXT_STEP)) {
		char bytes[BW_TEXT_STEP] = { 0 };

		memcpy(bytes, text, length);
		return bw_text_word(bytes);
	}
	word = bw_text_word(text + length - sizeof(word));
	return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word >> unused : word << unused;
}

BW_INLINE struct bw_key bw_key_text(const void *text, __u32 length, __u64 seed)
{
	__u64 hash = bw_text_first(length, seed);

	for (__u32 offset = 0; offset + BW_TEXT_STEP < length; offset += BW_TEXT_STEP)
		hash = bw_text_next(hash, bw_text_word((const char *)text + offset));
	return (struct bw_key){ bw_fold(bw_text_next(hash, bw_text_last_word(text, length))), 0 };
}

/* A text key's slot holds its byte offset in the image, above its length. */
#define BW_TEXT_LENGTH_BITS 16

/*
 * For texts of one length and one hash. Each step of the hash is a permutation, so their last words
 * are equal if the others are. Three cover most texts, where memcmp() would branch on the length.
 */
BW_INLINE bool bw_text_equal(const char *a, const char *b, __u32 length)
{
	const __u32 last = length - BW_TEXT_STEP;
	__u64 differences;

	if (BW_UNLIKELY(last > 3 * BW_TEXT_STEP))
		return length < BW_TEXT_STEP || !memcmp(a, b, length);
	differences = bw_text_word(a) ^ bw_text_word(b);
	BW_UNROLL(2)
	for (__u32 word = 1; word < 3; word++) {
		const __u32 at = word * BW_TEXT_STEP < last ? word * BW_TEXT_STEP : last;

		differences |= bw_text_word(a + at) ^ bw_text_word(b + at);
	}
	return !differences;
}

/* The text that a slot's @rest points to, or NULL unless it has this @length. */
BW_INLINE const char *bw_text_stored(const struct bw_view *view, __u64 rest, __u32 length)
{
	__u64 offset;

#ifdef __KERNEL__
	OPTIMIZER_HIDE_VAR(rest);
#endif
	offset = rest >> BW_TEXT_LENGTH_BITS;
	if ((__u16)rest != length || offset + length > (__u64)view->lines * BW_LINE_BYTES)
		return NULL;
	return (const char *)view->base + offset;
}

BW_INLINE __u32 bw_table_find_text(const struct bw_view *view, const void *text, __u32 length,
				   struct bw_key key)
{
	__u64 rest = 0;
	const __u32 class =
		bw_wide_find(view, &bw_view_header(view)->table[BW_TEXT], key.hash, &rest);
	const char *stored = class ? bw_text_stored(view, rest, length) : NULL;

	return stored && bw_text_equal(stored, text, length) ? class : 0;
}

/* Each bit of the result depends on most bits of both. */
BW_INLINE __u64 bw_text_product(__u64 a, __u64 b)
{
	const unsigned __int128 product = (unsigned __int128)a * b;

	return (__u64)(product >> 64) ^ (__u64)product;
}

/* The secrets of bw_text_digest(), as a copy that a loop can keep in registers. */
struct bw_text_secrets {
	__u64 seed;
	__u64 salt[3];
};

BW_INLINE struct bw_text_secrets bw_text_secrets(const struct bw_header *header)
{
	struct bw_text_secrets secrets = { .seed = header->seed };

	memcpy(secrets.salt, header->salt, sizeof(secrets.salt));
	return secrets;
}

/*
 * The number that stands for a text in the approximate filter's rows. It need not be a permutation,
 * and so can be quicker than bw_key_text(). It reads the last 8 to 32 bytes as four words that may
 * overlap, with no branch on their number.
 */
BW_INLINE __u64 bw_text_digest(const struct bw_text_secrets *secrets, const char *text,
			       __u64 length)
{
	const __u64 *salt = secrets->salt, of_length = length * salt[0];
	__u64 state = secrets->seed, last = length - BW_TEXT_STEP, second;

	if (BW_UNLIKELY(last > 3 * BW_TEXT_STEP)) {
		if (length < BW_TEXT_STEP)
			return bw_text_last_word(text, length) + of_length;
		for (; last > 3 * BW_TEXT_STEP; last -= 2 * BW_TEXT_STEP) {
			state = bw_text_product(bw_text_word(text) ^ salt[0],
						bw_text_word(text + BW_TEXT_STEP) ^ state);
			text += 2 * BW_TEXT_STEP;
		}
	}
	second = (last + 1) * 11 / 32; /* a third of the way, and at most a word */
	return bw_text_product(bw_text_word(text) ^ salt[0], bw_text_word(text + second) ^ state) +
	       bw_text_product(bw_text_word(text + last - second) ^ salt[1],
			       bw_text_word(text + last) ^ salt[2]) +
	       of_length;
}

BW_INLINE __u64 bw_rows_hash_text(const struct bw_header *header, const char *text, __u32 length)
{
	const struct bw_text_secrets secrets = bw_text_secrets(header);

	return bw_rows_hash(bw_text_digest(&secrets, text, length), BW_TEXT, secrets.seed);
}

/* As bw_approx_hash(). */
BW_INLINE __u64 bw_approx_hash_text(const struct bw_header *header, const void *text, __u32 length)
{
	if (BW_UNLIKELY(header->approx.scattered))
		return bw_key_text(text, length, header->seed).hash;
	return bw_rows_hash_text(header, text, length);
}

/* Each enum bw_feature that a lookup of texts needs beside those of bw_filter_features(). */
static inline __u32 bw_text_features(const struct bw_filter *filter)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);

	if (!header)
		return 0;
	return (header->table[BW_TEXT].line ? BW_FEATURE_HOSTS : 0) |
	       (header->approx.kinds & 1U << BW_TEXT ? BW_FEATURE_APPROXIMATE : 0);
}

/* @length is at most BW_TEXT_BYTES_MAX. Bans and allowances do not apply to text. */
static inline struct bw_verdict bw_lookup_text(const struct bw_filter *filter, const void *text,
					       __u32 length)
{
	const struct bw_view *view = &filter->slot[BW_SLOT_LISTS];
	const struct bw_header *header = bw_view_header(view);
	struct bw_evidence evidence = { .hits = 0 };
	const struct bw_flow no_flow = { .flags = 0 };

	if (BW_HAS(HOSTS) && header && header->table[BW_TEXT].line) {
		const struct bw_key key = bw_key_text(text, length, header->seed);

		if (bw_bloom_test(view, &header->bloom, key.hash >> 32)) {
			const __u32 class = bw_table_find_text(view, text, length, key);

			evidence.found = class ? 0 : BW_FOUND_FALSE_POSITIVE;
			evidence.hits = bw_class_apply(view, &header->ranges.classes, class,
						       &no_flow, 0, 0);
		}
	}
	if (BW_HAS(APPROXIMATE) && header && header->approx.kinds & 1U << BW_TEXT &&
	    bw_approx_holds(view, &header->approx, bw_approx_hash_text(header, text, length),
			    BW_TEXT))
		evidence.found |= BW_FOUND_APPROXIMATE;
	return bw_decide(&evidence, &no_flow);
}
